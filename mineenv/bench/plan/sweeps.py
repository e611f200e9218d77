"""Sweeps: reads their values, and fills each `{NAME}` with them. See docs/guides/experiments.md."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mineenv.plugins.specs import IN_QUOTES, Numeral, plain_number
from mineenv.support.errors import InputError
from mineenv.support.notices import tell

MAX_SERIES = 2000
_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_PLACEHOLDER = re.compile(rf"\{{({_NAME})\}}")
_NUMBER = r"[-+]?(?:[0-9]{1,18}(?:\.[0-9]{1,18})?|\.[0-9]{1,18})(?:[eE][-+]?[0-9]{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.(?!\.)\s*({_NUMBER})(?:\s*:\s*({_NUMBER}))?")
_ITEM = re.compile(rf"(\s*(?:{IN_QUOTES})\s*|[^,]*),")
_EXAMPLE = "as in n=1,2,3 or n=20..80:10"


class Value(NamedTuple):
    text: str  # what fills a spec, so that 007 still names the file weights-007.pt
    value: int | float | str  # what results hold


def sweeps_of_flags(flags: list[str] | None) -> dict[str, str] | None:
    sweeps: dict[str, str] = {}
    for flag in flags or []:
        name, equals, values = (part.strip() for part in flag.partition("="))
        if not (equals and name):
            raise InputError(f"The sweep {flag!r:.60} needs a name and values, {_EXAMPLE}.")
        if name in sweeps:
            raise InputError(f"The sweep {name!r} is given twice. List all its values at once.")
        sweeps[name] = values
    return sweeps or None


def sweep_table(given: Any) -> Mapping[Any, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise InputError(
            f"The sweep must be a table of names and their values, such as n and '20..80:10'; "
            f"got {given!r:.60}."
        )
    return given or {}


def read_sweeps(given: Any) -> dict[str, list[Value]]:
    """Each name's values, from text as on the command line or from any iterable."""
    return {name: _values(name, values) for name, values in sweep_table(given).items()}


def as_text(values: list[Value]) -> list[Value]:
    return [Value(each.text, each.text) for each in values]


def names_in(given: Any) -> list[str]:
    """The name in each `{NAME}`, whether or not it is swept, in text or in a table of options."""
    if isinstance(given, str | Path):
        return _PLACEHOLDER.findall(str(given))
    if type(given) in (dict, list, tuple):
        items = given.values() if isinstance(given, dict) else given
        return [name for item in items for name in names_in(item)]
    return []


def filled_text(text: str, values: Mapping[str, Value]) -> str:
    return _PLACEHOLDER.sub(lambda m: values[m[1]].text if m[1] in values else m[0], text)


def filled_option(given: Any, values: Mapping[str, Value]) -> Any:
    """An option that is `{NAME}` and no more becomes the number itself, unless it takes text."""
    if not values.keys() & names_in(given):
        return given
    if isinstance(given, Path):
        return Path(filled_text(str(given), values))
    if isinstance(given, str):
        whole = _PLACEHOLDER.fullmatch(given)
        if whole and not isinstance(values[whole[1]].value, str):
            return Numeral(values[whole[1]].text)
        return filled_text(given, values)
    if isinstance(given, dict):
        return {key: plain_number(filled_option(item, values)) for key, item in given.items()}
    return type(given)(plain_number(filled_option(item, values)) for item in given)


def too_many(what: str) -> InputError:
    return InputError(
        f"{what}, and a sweep may have up to {MAX_SERIES:,} series. "
        "Take fewer values, or split it into several runs."
    )


def _values(name: Any, given: Any) -> list[Value]:
    if not (isinstance(name, str) and re.fullmatch(_NAME, name)):
        raise InputError(
            f"{name!r:.60} cannot name a sweep. Use letters, digits and _, {_EXAMPLE}."
        )
    found: Iterable[Value]
    if isinstance(given, str):
        items = _ITEM.findall(given + ",") if given.strip() else []
        found = (value for item in items for value in _written(name, item.strip()))
    else:
        is_one = isinstance(given, Mapping) or not np.iterable(given)
        found = (_value(name, item) for item in ([given] if is_one else given))
    values = list(islice(found, MAX_SERIES + 1))
    if not values:
        raise InputError(f"The sweep {name!r} has no values. Give some, {_EXAMPLE}.")
    if len(values) > MAX_SERIES:
        raise too_many(f"The sweep {name!r} has over {MAX_SERIES:,} values")
    decimals = [each for each in values if "." in each.text]
    if len({each.value for each in decimals}) < len({each.text for each in decimals}):  # 3.1, 3.10
        values = as_text(values)
    value, times = Counter(each.value for each in values).most_common(1)[0]
    if times > 1:
        raise InputError(f"The sweep {name!r} has the value {value!r} twice. Give it once.")
    return values


def _written(name: str, text: str) -> Iterator[Value]:
    """One value, or those of a range. Steps are decimal, so 0.1..0.3:0.1 ends at exactly 0.3."""
    if re.fullmatch(IN_QUOTES, text):
        text = text[1:-1].replace(text[0] * 2, text[0])
        yield Value(_value(name, text).text, text)
        return
    if not (found := _RANGE.fullmatch(text)):
        if ".." in text and re.match(r"[-+]?\.?[0-9]|\.\.[0-9]", text) and "/" not in text:
            raise InputError(
                f"The sweep {name!r} has {text!r:.60}, which is no range. "
                "Write FIRST..LAST or FIRST..LAST:STEP."
            )
        yield _value(name, text)
        return
    first, last, step = (Decimal(number or 1) for number in found.groups())
    if step <= 0 or last < first:
        raise InputError(
            f"The range {text} of sweep {name!r} is empty. "
            "Put the lower end first, and use a step above 0."
        )
    if (last - first) / step >= MAX_SERIES:
        raise too_many(f"The sweep {name!r} has over {MAX_SERIES:,} values")
    numbers = [first + i * step for i in range(int((last - first) / step) + 1)]
    if numbers[-1] != last:
        tell(f"The sweep {name!r} ends at {numbers[-1]}, since steps of {step} miss {last}.")
    for number in numbers:
        yield _value(name, f"{number.normalize():f}")


def _value(name: str, given: Any) -> Value:
    if isinstance(given, bool | np.bool_):
        given = str(given).lower()
    if isinstance(given, Integral) and abs(int(given)) < 2**63:
        return Value(str(given), int(given))
    if isinstance(given, Real) and not isinstance(given, Integral) and math.isfinite(given):
        # Fifteen digits drop the noise of arithmetic, as in 0.30000000000000004.
        text = f"{float(given):.15g}"
        return Value(text, float(text))
    if isinstance(given, str | Path) and (text := str(given)).strip() and text.isprintable():
        if not re.fullmatch(_NUMBER, text):
            return Value(text, text)
        return Value(text, int(text) if text.lstrip("+-").isdigit() else float(text))
    raise InputError(
        f"The sweep {name!r} cannot take {given!r:.60}. Each value is a number or a line of text."
    )
