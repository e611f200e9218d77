"""What a request may choose from. It picks by name: never a spec, a file or an address."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from mineenv.agent.roles import agent_for
from mineenv.bench.checks.watchdog import stopping_endless_calls
from mineenv.game.board import PRESETS, Board, parse_board
from mineenv.game.codes import FIRST_CLICKS
from mineenv.game.files.saved_mechanic import built_in_mechanic, name_to_save
from mineenv.game.mechanic.mechanic import Mechanic, labelled_mechanic, user_parts
from mineenv.game.mechanic.slots import SLOTS
from mineenv.game.mechanic.specs import mechanic_spec
from mineenv.game.rules import Rules
from mineenv.plugins.specs import short_specs
from mineenv.search.result import ELITES, EXPERIMENT
from mineenv.support.errors import InputError, match_name
from mineenv.support.files import read_toml, user_path
from mineenv.web.play.entrants import Entrants
from mineenv.web.play.form import Choice, chosen_mechanic, mechanic_fields, settings_of

MOST_CELLS = 4096


class Catalogue:
    def __init__(self, agents: list[str], mechanics: list[str]) -> None:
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
        self._specs = dict(zip(names, specs, strict=True))
        self.agents = Entrants(agents)

    def close(self) -> None:
        self.agents.close()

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
            "first_clicks": FIRST_CLICKS,
            "agents": self.agents.names,
            "agent_notes": {agent_for("adapted"): "bundled example, no model"},
            "first_agent": agent_for("fixed"),
            "defaults": Choice().model_dump() | {each["name"]: each["default"] for each in fields},
        }

    def rules(self, choice: Choice, fixed: Board | None = None) -> Rules:
        """An offered mechanic is read again, so a new game follows an edit to its file."""
        board = fixed or parse_board(choice.board)
        check_size(board.rows, board.cols)
        if (name := self._base(choice)[0]) in self._specs:
            self._mechanics[name] = labelled_mechanic(self._specs[name])[0]
        mechanic = self.mechanic(choice)
        with stopping_endless_calls(user_parts(mechanic)):
            return Rules(board, mechanic, "any" if fixed else choice.first_click)

    def mechanic(self, choice: Choice) -> Mechanic:
        return chosen_mechanic(self._base(choice)[1], choice)

    def form(self, choice: Choice, rules: Rules, is_from_file: bool) -> dict[str, Any]:
        """`shown` is what the fields read under these rules, and `choice` asks for them again.

        The fields in `locked` are decided by a file, by an offered mechanic, no-guess or a puzzle.
        """
        name, base = self._base(choice)
        own, defaults = settings_of(base), Choice().model_dump()
        shown = {"board": rules.board.name, "mechanic": name, "first_click": rules.first_click}
        shown |= settings_of(rules.mechanic)
        locked = [key for key in own if shown.get(key) == own[key]]  # an address may override one
        if is_from_file or rules.mechanic.no_guess or rules.mechanic.puzzle:
            locked.append("first_click")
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


def check_size(rows: int, cols: int) -> None:
    if rows * cols > MOST_CELLS:
        raise InputError(f"The page shows boards up to {MOST_CELLS:,} cells. Choose a smaller one.")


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
