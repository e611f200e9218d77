"""What a request may choose from. It picks by name: never a spec, a file or an address."""

import copy
import threading
from contextlib import ExitStack
from typing import Any
from urllib.parse import urlencode

from mineenv.agent.base import Agent
from mineenv.agent.lifecycle import close_agent
from mineenv.agent.registry import (
    ResolvedAgent,
    agent_class,
    agent_names,
    labelled_apart,
    resolve_agent,
)
from mineenv.errors import InputError, match_name
from mineenv.game.board import PRESETS, Board, parse_board
from mineenv.game.codes import FIRST_CLICKS
from mineenv.game.mechanic import Mechanic, file_notes, labelled_mechanic
from mineenv.game.rules import Rules
from mineenv.game.slots import SLOTS
from mineenv.game.specs import mechanic_spec
from mineenv.notices import tell
from mineenv.plugins.specs import parameters, short_specs
from mineenv.web.form import Choice, chosen_mechanic, mechanic_fields

LONGEST_SIDE = 64


class Catalogue:
    def __init__(self, agents: list[str], mechanics: list[str]) -> None:
        named = labelled_apart([resolve_agent(spec) for spec in dict.fromkeys(agents)])
        self._entrants = {each.label: each for each in [*_ready_agents(), *named]}
        self._prepared: dict[tuple[str, Rules], Any] = {}
        self._preparing = {label: threading.Lock() for label in self._entrants}
        labelled = [labelled_mechanic(spec) for spec in dict.fromkeys(mechanics)]
        whole, labels = (
            [m for m, _ in labelled],
            [label or file_notes(m).name or m.name for m, label in labelled],
        )
        names = short_specs([mechanic_spec(m) for m in whole], labels)
        self._mechanics = dict(zip(names, whole, strict=True))

        self._built: dict[str, Agent] = {}
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            for label, resolved in {each.label: each for each in named}.items():
                self._built[label] = resolved.build()  # refuses bad options now
            on_failure.pop_all()

    def close(self) -> None:
        while self._built:
            close_agent(self._built.popitem()[1])

    def links(self) -> dict[str, str]:
        """For each mechanic that was offered, the query that starts it as its file intends."""
        found = {}
        for name, mechanic in self._mechanics.items():
            notes = file_notes(mechanic)
            choice = {"mechanic": name, "board": notes.board, "first_click": notes.first_click}
            found[name] = "?" + urlencode({key: value for key, value in choice.items() if value})
        return found

    def options(self) -> dict[str, Any]:
        reveals = list(dict.fromkeys([*SLOTS["reveal"].built_in, *self._mechanics]))
        fields = mechanic_fields(reveals)
        return {
            "boards": {name: "{}×{}, {} mines".format(*size) for name, size in PRESETS.items()},
            "fields": fields,
            "mechanics": reveals,
            "neighborhoods": list(SLOTS["neighborhood"].built_in),
            "clues": list(SLOTS["clues"].built_in),
            "first_clicks": FIRST_CLICKS,
            "agents": list(self._entrants),
            "defaults": Choice().model_dump() | {each["name"]: each["default"] for each in fields},
        }

    def rules(self, choice: Choice, fixed: Board | None = None) -> Rules:
        board = fixed or parse_board(choice.board)
        check_size(board.rows, board.cols)
        name = match_name("mechanic", choice.mechanic, self.options()["mechanics"])
        mechanic = chosen_mechanic(self._mechanics.get(name) or Mechanic(name), choice)
        if fixed and mechanic.no_guess:
            raise InputError("A loaded layout is played as it is. Turn no-guess off.")
        return Rules(board, mechanic, "any" if fixed else choice.first_click)

    def agent_name(self, name: str) -> str:
        return match_name("agent", name, self._entrants)

    def agent(self, name: str, rules: Rules) -> Agent:
        """A new agent for one game. Copies of one that waits on a server share its budget."""
        with self._preparing[name]:
            if name not in self._built:
                self._built[name] = self._entrants[name].build()
            first = self._built[name]
            if (name, rules) not in self._prepared:
                if len(self._prepared) > 256:
                    self._prepared.clear()
                self._prepared[name, rules] = first.prepare(rules)
            prepared = self._prepared[name, rules]
        agent = copy.copy(first) if first.concurrency else self._entrants[name].build()
        agent.prepared = prepared
        return agent


def check_size(rows: int, cols: int) -> None:
    if max(rows, cols) > LONGEST_SIDE:
        raise InputError(
            f"The page shows boards up to {LONGEST_SIDE} a side. Choose a smaller one."
        )


def _ready_agents() -> list[ResolvedAgent]:
    """Those that need no option. One that is broken does not keep the others from playing."""
    ready = []
    for name in agent_names():
        try:
            if all(p.default is not p.empty for p in parameters(agent_class(name)).values()):
                ready.append(resolve_agent(name))
        except InputError as error:
            tell(f"Leaving out {name}. {error}")
    return ready
