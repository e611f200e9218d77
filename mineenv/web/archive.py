"""A stored run, for browsing: its series, their games, and a game move by move."""

from pathlib import Path
from typing import Any

import numpy as np

from mineenv.errors import match_name, whole_number
from mineenv.game.codes import OUTCOMES
from mineenv.game.parts.base import Cell
from mineenv.report.replays.replay import Replay
from mineenv.report.statistics.pooling import outcome_codes
from mineenv.report.statistics.sample import Source
from mineenv.storage.stored import StoredRun
from mineenv.web.board_view import board_facts
from mineenv.web.catalogue import check_size

PAGE = 50


class Archive:
    def __init__(self, folder: Path, trust_code: bool) -> None:
        self._run, self._trust_code = StoredRun(folder), trust_code

    def contents(self) -> dict[str, Any]:
        series = [
            {
                "board": s.board,
                "mechanic": s.mechanic,
                "agent": s.agent,
                "games": self._run.played(i),
            }
            for i, s in enumerate(self._run.manifest.series)
        ]
        return {"name": self._run.name, "series": series, "outcomes": OUTCOMES[1:]}

    def games(self, series: int, outcome: str | None, start: int) -> dict[str, Any]:
        """A page of games from number `start`, and where the next page starts."""
        wanted = OUTCOMES.index(match_name("outcome", outcome, OUTCOMES)) if outcome else None
        rows: list[dict[str, Any]] = []
        for shard in self._run.shards[self._source(series).place]:
            if shard.games.stop > start and len(rows) <= PAGE:
                table = self._run.read(shard, ["game", "outcome", "progress", "clicks"])
                fits = np.array(shard.games) >= start
                fits &= wanted is None or outcome_codes(table["outcome"]) == wanted
                for row in np.flatnonzero(fits)[: PAGE + 1]:
                    rows += table.slice(row, 1).to_pylist()
        return {"games": rows[:PAGE], "next": rows[PAGE]["game"] if len(rows) > PAGE else None}

    def replay(self, series: int, game: int) -> dict[str, Any]:
        source = self._source(series)
        check_size(source.series.rows, source.series.cols)
        replay = Replay(source, game, self._trust_code)
        cols, steps = replay.rules.cols, []
        first_texts = _by_number(replay.texts, cols)
        for step in replay.steps():
            changed = np.flatnonzero(step.before != step.after).tolist()
            changes = [(cell, step.after.item(cell)) for cell in changed]
            cell = step.cell[0] * cols + step.cell[1]
            steps.append({"cell": cell, "changes": changes, "said": step.describe()})
            steps[-1]["texts"] = _by_number(replay.texts, cols)
        return board_facts(replay.rules) | {
            "start": replay.start.ravel().tolist(),
            "texts": first_texts,
            "steps": steps,
            "outcome": replay.record["outcome"],
            "not_judged": replay.not_judged,
            "mines": [row * cols + col for row, col in replay.mines],
        }

    def _source(self, series: int) -> Source:
        return Source(self._run, whole_number("The series", series, 0, len(self._run.shards) - 1))


def _by_number(texts: dict[Cell, str], cols: int) -> dict[int, str]:
    return {row * cols + col: text for (row, col), text in texts.items()}
