"""Stored runs, for browsing: their series, the games of one, and a game move by move."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np

from mineenv.game.codes import FLAG, OUTCOMES
from mineenv.game.mechanic.parts.base import Cell
from mineenv.replay.mistakes import games_with_blunders
from mineenv.replay.replay import Replay, Step, stored_game, stored_rules
from mineenv.replay.transcript import instructions, passages
from mineenv.solver.explain.judge import Verdict
from mineenv.solver.explain.limits import limits_of
from mineenv.storage.shard import outcome_codes
from mineenv.storage.stored import Source, StoredRun, name_apart
from mineenv.support.errors import InputError, match_name, whole_number
from mineenv.support.notices import printable
from mineenv.web.board_view import board_facts
from mineenv.web.play.catalogue import check_size

PAGE = 50
_SEARCHED_AT_ONCE = 200  # games, since a search for blunders grades each of their moves
_ENDINGS = {
    "resigned": "The agent resigned.",
    "stalled": "The agent ran out of moves.",
    "illegal": "The agent's next answer was not a legal move.",
    "error": "The agent failed.",
    "timeout": "The agent ran out of time.",
}


class Archive:
    """The series of all the runs are numbered in one row, in the order of the folders.

    A run may grow while it is served, so each request reads it anew. New series go last.
    """

    def __init__(self, folders: Sequence[Path], trust_code: bool) -> None:
        runs = list({run.folder.resolve(): run for run in map(StoredRun, folders)}.values())
        name_apart(runs)
        self._names, self._trust_code = {run.folder: run.name for run in runs}, trust_code
        self._places: list[tuple[Path, int]] = []
        self.contents()

    def contents(self) -> dict[str, Any]:
        runs = {folder: StoredRun(folder) for folder in self._names}
        places = [(folder, n) for folder, run in runs.items() for n in range(len(run.shards))]
        now = set(places)
        self._places = [each for each in dict.fromkeys(self._places + places) if each in now]
        sources = [Source(runs[folder], place) for folder, place in self._places]
        series = [
            {
                "run": self._names[source.run.folder],
                "board": source.series.board,
                "mechanic": source.series.mechanic,
                "agent": source.series.agent,
            }
            for source in sources
        ]
        return {"name": ", ".join(self._names.values()), "series": series, "outcomes": OUTCOMES[1:]}

    def link(self, name: str) -> str:
        """The end of the address of a game, which is named as SERIES:GAME."""
        series, colon, game = name.rpartition(":")
        if not (game.isdecimal() and (series.isdecimal() or not colon)):
            raise InputError(f"{name!r} names no game. Write SERIES:GAME, as in --game 0:17.")
        stored_game(self._source(int(series or 0)), int(game))
        return "#" + urlencode({"series": int(series or 0), "game": int(game)})

    def totals(self, series: int) -> dict[str, int]:
        """The games with each outcome that occurs."""
        source, counts = self._source(series), np.zeros(len(OUTCOMES), np.int64)
        for _, table in source.run.tables(source.place, ["outcome"]):
            counts += np.bincount(outcome_codes(table["outcome"]), minlength=len(OUTCOMES))
        return {name: n for name, n in zip(OUTCOMES, counts.tolist(), strict=True) if n}

    def games(self, series: int, outcome: str | None, start: int) -> dict[str, Any]:
        """A page of games from number `start`, and where the next page starts.

        The outcome may be "blunder". Such a page may be empty and still have a next.
        """
        source, start = self._source(series), max(start, 0)
        kind = match_name("outcome", outcome, [*OUTCOMES, "blunder"]) if outcome else None
        blundered, later = self._blundered(source, start) if kind == "blunder" else (None, None)
        rows: list[dict[str, Any]] = []
        for shard in source.run.shards[source.place]:
            is_in_reach = later is None or shard.games.start < later
            if shard.games.stop > start and is_in_reach and len(rows) <= PAGE:
                table = source.run.read(shard, ["game", "outcome", "progress", "clicks"])
                fits = np.array(shard.games) >= start
                if blundered is not None:
                    fits &= np.isin(shard.games, blundered)
                elif kind:
                    fits &= outcome_codes(table["outcome"]) == OUTCOMES.index(kind)
                for row in np.flatnonzero(fits)[: PAGE + 1]:
                    rows += table.slice(row, 1).to_pylist()
        return {"games": rows[:PAGE], "next": rows[PAGE]["game"] if len(rows) > PAGE else later}

    def replay(self, series: int, game: int) -> dict[str, Any]:
        source = self._source(series)
        check_size(source.series.rows, source.series.cols)
        replay = Replay(source, game, self._trust_code)
        cols, record, steps = replay.rules.cols, replay.record, []
        first_texts, said = _by_number(replay.texts, cols), passages(record["transcript"])
        for number, step in enumerate(replay.steps()):
            more = {"texts": _by_number(replay.texts, cols), "passages": said.pop(number, [])}
            steps.append(_step(step, cols) | more)
        ending = [_ENDINGS.get(record["outcome"], ""), _cause(record["detail"] or "")]
        return board_facts(replay.rules) | {
            "start": replay.start.ravel().tolist(),
            "texts": first_texts,
            "steps": steps,
            "outcome": record["outcome"],
            "ending": " ".join(ending).strip() if record["outcome"] in _ENDINGS else None,
            "instructions": instructions(record["transcript"]),
            "last_passages": [passage for rest in said.values() for passage in rest],
            "not_judged": replay.not_judged,
            "model_gap": replay.model_gap,
            "mines": [row * cols + col for row, col in replay.mines],
        }

    def _blundered(self, source: Source, start: int) -> tuple[list[int], int | None]:
        """The games with a blunder among the next few, and where the search would go on."""
        rules = stored_rules(source, self._trust_code)
        if why_not := limits_of(rules).no_verdicts:
            raise InputError(f"No move under this mechanic can be called a blunder: {why_not}.")
        found = list(games_with_blunders(source, rules, start, _SEARCHED_AT_ONCE))
        return found, next(islice(_numbers(source, start), _SEARCHED_AT_ONCE, None), None)

    def _source(self, series: int) -> Source:
        folder, place = self._places[whole_number("The series", series, 0, len(self._places) - 1)]
        if place >= len((run := StoredRun(folder)).shards):
            raise InputError(f"{folder} holds another run by now. Reload the page.")
        return Source(run, place)


def _numbers(source: Source, start: int) -> Iterable[int]:
    for shard in source.run.shards[source.place]:
        yield from range(max(shard.games.start, start), shard.games.stop)


def _step(step: Step, cols: int) -> dict[str, Any]:
    is_blunder = step.judgement.verdict is Verdict.BLUNDER
    changed = np.flatnonzero(step.before != step.after).tolist()
    safe = step.judgement.safe_cells if is_blunder else ()
    return {
        "cell": step.cell[0] * cols + step.cell[1],
        "changes": [(cell, step.after.item(cell)) for cell in changed],
        "said": step.describe(),
        "is_blunder": is_blunder,
        "safe": [cell for cell in safe if step.after.item(cell) != FLAG],
    }


def _cause(detail: str) -> str:
    """Of a traceback, the error and the place that raised it."""
    lines = printable(detail).splitlines()
    places = [i for i, line in enumerate(lines) if line.startswith('  File "')]
    if not places:
        return " ".join(lines)
    error = [line for line in lines[places[-1] :] if not line.startswith(" ")]
    return f"{' '.join(error)} ({lines[places[-1]].strip()})"


def _by_number(texts: dict[Cell, str], cols: int) -> dict[int, str]:
    return {row * cols + col: text for (row, col), text in texts.items()}
