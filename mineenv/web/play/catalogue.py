"""What a request may choose from. It picks by name: never a spec, a file or an address."""

import copy
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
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
from mineenv.game.board import PRESETS, Board, parse_board
from mineenv.game.codes import FIRST_CLICKS
from mineenv.game.files.saved_mechanic import built_in_mechanic, name_to_save
from mineenv.game.mechanic.mechanic import Mechanic, labelled_mechanic
from mineenv.game.mechanic.slots import SLOTS
from mineenv.game.mechanic.specs import mechanic_spec
from mineenv.game.rules import Rules
from mineenv.plugins.specs import parameters, short_specs
from mineenv.search.result import ELITES, EXPERIMENT
from mineenv.support.errors import InputError, match_name
from mineenv.support.files import read_toml, user_path
from mineenv.support.notices import tell
from mineenv.web.play.form import Choice, chosen_mechanic, mechanic_fields, settings_of

LONGEST_SIDE = 64


class Catalogue:
    def __init__(self, agents: list[str], mechanics: list[str]) -> None:
        named = labelled_apart([resolve_agent(spec) for spec in dict.fromkeys(agents)])
        self._entrants = {each.label: each for each in [*_ready_agents(), *named]}
        self._prepared: dict[tuple[str, Rules], Any] = {}
        self._preparing = {label: threading.Lock() for label in self._entrants}
        specs = list(dict.fromkeys(each for spec in mechanics for each in _unfolded(spec)))
        labelled = [labelled_mechanic(spec) for spec in specs]
        whole, labels = (
            [m for m, _ in labelled],
            [label or m.file.name or m.name for m, label in labelled],
        )
        names = short_specs([mechanic_spec(m) for m in whole], labels)
        names = [_apart_from_built_in(*each) for each in zip(names, whole, strict=True)]
        self._mechanics = dict(zip(names, whole, strict=True))
        self._named_singly = [n for n, spec in zip(names, specs, strict=True) if spec in mechanics]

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
        """The query of each offered mechanic. Those of a folder are left to the gallery."""
        offered = self.offered()
        return {name: "?" + urlencode(offered[name]) for name in self._named_singly}

    def offered(self) -> dict[str, dict[str, str]]:
        """For each mechanic that was offered, the settings that start it as its file intends."""
        found = {}
        for name, mechanic in self._mechanics.items():
            notes = mechanic.file
            choice = {"mechanic": name, "board": notes.board, "first_click": notes.first_click}
            found[name] = {key: value for key, value in choice.items() if value}
        return found

    def options(self) -> dict[str, Any]:
        reveals = list(dict.fromkeys([*SLOTS["reveal"].built_in, *self._mechanics]))
        fields = mechanic_fields(reveals)
        return {
            "boards": {name: "{}×{}, {} mines".format(*size) for name, size in PRESETS.items()},
            "fields": fields,
            "mechanics": reveals,
            "offered": self.offered(),
            "neighborhoods": list(SLOTS["neighborhood"].built_in),
            "clues": list(SLOTS["clues"].built_in),
            "first_clicks": FIRST_CLICKS,
            "agents": list(self._entrants),
            "defaults": Choice().model_dump() | {each["name"]: each["default"] for each in fields},
        }

    def rules(self, choice: Choice, fixed: Board | None = None) -> Rules:
        board = fixed or parse_board(choice.board)
        check_size(board.rows, board.cols)
        return Rules(board, self.mechanic(choice), "any" if fixed else choice.first_click)

    def mechanic(self, choice: Choice) -> Mechanic:
        return chosen_mechanic(self._base(choice)[1], choice)

    def form(self, choice: Choice, rules: Rules, is_from_file: bool) -> dict[str, Any]:
        """`shown` is what the fields read under these rules, and `choice` asks for them again.

        The fields in `locked` are decided by a file, by an offered mechanic or by no-guess.
        """
        name, base = self._base(choice)
        own, defaults = settings_of(base), Choice().model_dump()
        shown = {"board": rules.board.name, "mechanic": name, "first_click": rules.first_click}
        shown |= settings_of(rules.mechanic)
        locked = [key for key in own if shown.get(key) == own[key]]  # an address may override one
        locked += ["first_click"] if is_from_file or rules.mechanic.no_guess else []
        unsaid = {"first_click", "board" if is_from_file else ""} if "first_click" in locked else ()
        asked = {k: v for k, v in shown.items() if v != (defaults | own).get(k) and k not in unsaid}
        return {"shown": shown, "choice": asked, "locked": locked}

    def settings_saved_as(self, saved: str) -> dict[str, str]:
        """The settings of the mechanic that a position's comment names."""
        for name, mechanic in self._mechanics.items():
            if name_to_save(mechanic) == saved:
                return {"mechanic": name}
        mechanic = built_in_mechanic(saved)
        return {"mechanic": str(SLOTS["reveal"].name_of(mechanic.reveal))} | settings_of(mechanic)

    def _base(self, choice: Choice) -> tuple[str, Mechanic]:
        known = dict.fromkeys([*SLOTS["reveal"].built_in, *self._mechanics])
        name = match_name("mechanic", choice.mechanic, known)
        return name, self._mechanics.get(name) or Mechanic(name)

    def agent_name(self, name: str) -> str:
        return match_name("agent", name, self._entrants)

    def agent_class(self, name: str) -> type[Agent]:
        return self._entrants[name].cls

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


def _unfolded(spec: str) -> list[str]:
    """A folder stands for its mechanic files: a search's finds, the best first, or any others."""
    folder, is_folder = Path(), False
    with suppress(OSError, ValueError):  # a spec need not be a possible path
        is_folder = (folder := user_path(Path(spec))).is_dir()
    if not (spec and is_folder) or spec.lower() in SLOTS["reveal"].built_in:
        return [spec]
    files = sorted(
        {*folder.glob("*.toml"), *folder.glob(f"{ELITES}/*.toml")} - {folder / EXPERIMENT}
    )
    if not files:
        raise InputError(f"{spec} holds no mechanic file. Give the folder of a finished search.")
    # The experiment gives only the order: an entry of its own could name code to load.
    listed = (
        read_toml(folder / EXPERIMENT).get("mechanics") if (folder / EXPERIMENT).is_file() else []
    )
    places = {
        folder / str(each): n for n, each in enumerate(listed if isinstance(listed, list) else [])
    }
    return [str(file) for file in sorted(files, key=lambda file: places.get(file, len(places)))]


def _apart_from_built_in(name: str, mechanic: Mechanic) -> str:
    is_taken = name in SLOTS["reveal"].built_in and mechanic != Mechanic(name)
    return f"{name} (yours)" if is_taken else name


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
