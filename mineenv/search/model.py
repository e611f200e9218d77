"""A model as a proposer: it writes a new part, and mends it until it passes the checks."""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np

from mineenv.bench.checks.rules import check_rules
from mineenv.game.mechanic.sandboxed import sandboxed_part
from mineenv.game.mechanic.sandboxed.program import UNDESCRIBED, read_program
from mineenv.game.mechanic.slots import SLOTS
from mineenv.llm.client import ChatClient
from mineenv.plugins.specs import convert, convert_options, parameters, split_spec
from mineenv.search import model_prompt
from mineenv.search.records import Candidate
from mineenv.support.errors import InputError, RuleError, match_name, shortened, whole_number
from mineenv.text.reply import read_code

_OWN_OPTIONS = {"every": (4, 1, 100_000), "repairs": (2, 0, 10)}  # default, least and most
_CHECK_SECONDS = 120.0
_LONGEST_FINDINGS = 6000
_CLASS = re.compile(r"^class\s+(\w+)", re.MULTILINE)


class ModelProposer:
    """`spec` is `NAME:option=...`, `fixed` the slots that stay, and `aim` the score in words."""

    def __init__(
        self,
        spec: str,
        fixed: Collection[str] = (),
        aim: str = "how much it rewards reasoning",
    ) -> None:
        self._instructions = model_prompt.instructions(aim)
        name, written = split_spec(spec)
        known = [*_OWN_OPTIONS, *(key for key in parameters(ChatClient) if key != "model")]
        given = {match_name("option of --model", key, known): v for key, v in written.items()}
        if len(given) < len(written):
            raise InputError("An option of --model appears twice. Give it once.")
        self.every, self._repairs = (
            whole_number(key, convert(key, given.pop(key, default), int), least, most)
            for key, (default, least, most) in _OWN_OPTIONS.items()
        )
        options = convert_options("--model", ChatClient, {"model": name, **given})
        self._slots = [key for key in SLOTS if key not in fixed]
        if not self._slots:
            raise InputError("Every slot is fixed, so a model has no part to write. Free one.")
        self._client = ChatClient(**options)
        #: What decides the proposals. A search may resume with another address or budget.
        self.settings = {
            "name": name,
            "params": options.get("params") or {},
            "every": self.every,
            "repairs": self._repairs,
        }
        self.usage = Counter[str]()

    def propose(
        self, iteration: int, parent: Candidate, generator: np.random.Generator
    ) -> Candidate | str:
        slot = self._slots[generator.integers(len(self._slots))]
        scope = f"search {iteration} {generator.integers(2**63)}"
        known = [cls().describe() for cls in SLOTS[slot].built_in.values()]
        theme = model_prompt.THEMES[generator.integers(len(model_prompt.THEMES))]
        rules = parent.rules().mechanic.describe()
        task = model_prompt.task(slot, rules, parent.board, known, theme)
        opening = [_said("system", self._instructions), _said("user", task)]
        messages = opening
        for attempt in range(self._repairs + 1):
            reply = self._ask(messages, f"{scope} {attempt}")
            source = read_code(reply.text)
            try:
                if not source:
                    lacks = "was cut off, and has no" if reply.is_cut_off else "has no"
                    raise InputError(f"The reply {lacks} whole ```python block with a class in it.")
                child = parent.child(iteration, "model", **{slot: _part(slot, source)})
                check_rules(child.rules(), _CHECK_SECONDS)
                return child
            except (AssertionError, InputError, RuleError) as error:
                findings = shortened(str(error), _LONGEST_FINDINGS)
            answer = f"```python\n{source}```" if source else reply.text[-1000:]
            repair = model_prompt.repair(findings)
            messages = [*opening, _said("assistant", answer), _said("user", repair)]
        tries = "only try" if not self._repairs else f"last of {self._repairs + 1} tries"
        return f"The model's part for the slot {slot} failed its checks at the {tries}. {findings}"

    def _ask(self, messages: list[dict[str, str]], scope: str) -> ChatClient.Reply:
        """A spent budget or a failed server raises, which stops the search until it is resumed."""
        reply = self._client.ask(messages, scope, readable=lambda text: bool(read_code(text)))
        self.usage.update(reply.usage)
        return reply


def _said(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def _part(slot: str, source: str) -> dict[str, Any]:
    """As a mechanic file holds it. The source may also define helper classes."""
    names = _CLASS.findall(source)
    parts = []
    for name in names:
        with suppress(InputError):
            parts.append(read_program(source, name).name)
    name = (parts or names)[-1]
    part = sandboxed_part(source, name)
    if not isinstance(part, SLOTS[slot].bases):
        bases = " or ".join(base.__name__ for base in SLOTS[slot].bases)
        raise InputError(f"{name} is another kind of part than was asked for. Subclass {bases}.")
    if read_program(source, name).description == UNDESCRIBED.format(name):
        raise InputError(f"{name} has no docstring. State its rule there, for players.")
    return {"class": name, "source": source}
