"""The page's settings form and its answers, derived from the description of a mechanic."""

import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from mineenv.bench.plan.experiment import MAX_SEED
from mineenv.game.mechanic.mechanic import Mechanic, built_mechanic
from mineenv.game.mechanic.parts.options import options_of, options_taken
from mineenv.game.mechanic.record import Record
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.plugins.specs import convert, format_value
from mineenv.support.errors import InputError, match_name, unknown_name, whole_number

# The reveal rule is chosen together with the whole mechanics on offer, in the field `mechanic`.
_FIELD_OF_SLOT = {key: "mechanic" if key == "reveal" else key for key in SLOTS}
_LABELS = {
    "reveal": "Mechanic",
    "neighborhood": "Neighbourhood",
    "no_guess": "No-guess",
    "behavior": "Mines",
    "of": "Formula",
}


class Choice(BaseModel):
    """The settings of a game, as the page's address records them. Others are `mechanic_fields`."""

    model_config = ConfigDict(extra="allow", str_max_length=300)
    __pydantic_extra__: dict[str, str | bool | int | float] = Field(init=False)

    board: str = "intermediate"
    mechanic: str = "vanilla"
    first_click: str = "zero"
    seed: int | None = Field(default=None, ge=0, le=MAX_SEED)


def mechanic_fields(mechanics: list[str]) -> list[dict[str, Any]]:
    """A field for each slot, each option of a built-in part and each setting.

    An option's field has `when`: another field's name, and its values that take the option.
    """
    fields: dict[str, dict[str, Any]] = {}
    for key, slot in SLOTS.items():
        field = _FIELD_OF_SLOT[key]
        choices = mechanics if key == "reveal" else list(slot.built_in)
        fields[field] = {"label": label_for(key), "default": slot.default, "choices": choices}
        for part, cls in slot.built_in.items():
            for name, parameter in options_taken(cls).items():
                blank = {"label": label_for(name), "default": None, "when": [field, {}]}
                defaults = fields.setdefault(f"{key}.{name}", blank)["when"][1]
                defaults[part] = format_value(parameter.default)
    for key, setting in SETTINGS.items():
        fields[key] = {"label": label_for(key), "default": setting.default, "least": setting.least}
    return [{"name": name} | field for name, field in fields.items()]


def chosen_mechanic(base: Mechanic, choice: Choice) -> Mechanic:
    """A field left at its default keeps what `base` has. Only built-in parts can be chosen."""
    known = dict.fromkeys([*Choice.model_fields, *(each["name"] for each in mechanic_fields([]))])
    pairs: list[tuple[str, Any]] = []
    for key, value in (choice.model_extra or {}).items():
        if key not in known:
            raise unknown_name("setting", key, known)
        if key in SLOTS:
            value, default = (
                match_name(SLOTS[key].kind, value, SLOTS[key].built_in),
                SLOTS[key].default,
            )
        elif key in SETTINGS:
            value, default = _setting(key, value), SETTINGS[key].default
        else:
            default = None
        if value != default:
            pairs.append((key, value))
    record = Record.of(base)
    record.update(pairs)
    chosen = built_mechanic(record)
    return base if chosen == base else chosen  # a file's description is true of `base` alone


def settings_of(mechanic: Mechanic) -> dict[str, str]:
    """What each field reads under this mechanic, but for `mechanic` and those at their default."""
    found = {}
    for key, slot in SLOTS.items():
        part = getattr(mechanic, key)
        name = slot.name_of(part)
        if key != "reveal" and name != slot.default:
            found[key] = name or part.class_name()
        if name:
            found |= {f"{key}.{k}": format_value(v) for k, v in options_of(part).items()}
    for key, setting in SETTINGS.items():
        if (value := getattr(mechanic, key)) != setting.default:
            found[key] = str(value).lower()
    return found


def in_form_words(message: str) -> str:
    """A refusal that was worded for a spec, with the names that the form shows."""
    message = re.sub(r"^Option (\w+) of \w+", lambda found: label_for(found[1]), message)
    message = re.sub(
        r"\b(no_guess|flag_limit|first_click|turbo)\b", lambda f: label_for(f[1]), message
    )
    return message.replace("Input should be a valid", "Give a").replace(
        "Leave out one", "Change one"
    )


def malformed_words(field: object) -> str:
    if field == "seed":
        return f"The seed must be a whole number from 0 to {MAX_SEED:,}. Clear it for a random one."
    return f"The server cannot read the {str(field)[:50]!r} of this request. Check the address."


def _setting(key: str, written: Any) -> Any:
    setting = SETTINGS[key]
    try:
        value = convert(key, written, setting.annotation)
    except InputError:
        if setting.type is bool:
            raise InputError(f"{label_for(key)} must be true or false; got {written!r}.") from None
        value = written
    if setting.type is bool or value is None:
        return value
    return whole_number(label_for(key), value, setting.least, setting.most)


def label_for(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " ").capitalize())
