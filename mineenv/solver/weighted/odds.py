"""The odds of a mine under any rules, for a batch of games."""

from typing import Any

import numpy as np

from mineenv.game.codes import EXPLODED, HIDDEN
from mineenv.game.pickling import OwnsArrays
from mineenv.game.rules import Rules
from mineenv.solver.clues import batch_of_views, game_slots
from mineenv.solver.model.certain import certain_model
from mineenv.solver.model.sampled import sampled_model
from mineenv.solver.model.tables import COMPARED, FLAG_MINES, NEAREST, OPEN, PASS_TURNS, ClueArrays
from mineenv.solver.weighted.counter import BUDGET, WeightedCounter
from mineenv.solver.weighted.evidence import MINE, SAFE, UNKNOWN
from mineenv.solver.weighted.weigh import LEAST_RISK, MOST_RISK
from mineenv.support.errors import InputError, whole_number

_GOALS = {OPEN: "open", FLAG_MINES: "flag", PASS_TURNS: "pass"}


class Odds(OwnsArrays):
    """Follows `games` games, numbered from 0, from what a player sees.

    Where mines move, each view is read alone, but for the proved mines that flags have pinned.

    Args:
        budget: the most states that a sweep may hold at one cell. Past it, odds are approximate.
        one_clue: apply one clue at a time and no more. Undecided cells then share one chance.
        samples: where the rules are not known exactly, go by imagined games. It then proves
            nothing. If false, it uses only what is certain.
        floods: read where floods stopped. It must then see every view in which a flag stood.

    Attributes:
        ignores: what the model leaves out, in sentences.
        goal: what wins: to "open" cells, to "flag" the mines, or to "pass" turns.
        mines_move, flags_pin: whether mines are known to move, and whether a flag holds one still.
        mines_mask: whether one mine beside a clue keeps it from telling of any other cell.
        clues_change: whether a clue tells more with each cell that opens, so every view counts.
        reads_clicks: whether knowing the cell that was clicked says more than the view does.
    """

    def __init__(
        self,
        rules: Rules,
        games: int = 1,
        *,
        budget: int = BUDGET,
        one_clue: bool = False,
        samples: bool = True,
        floods: bool = True,
    ) -> None:
        self.rules, self._one_clue = rules, one_clue
        self._size = whole_number("games", games, 1)
        budget = whole_number("budget", budget, 1, 1 << 16)
        model = sampled_model(rules) if samples else certain_model(rules)
        self._counter = WeightedCounter(rules, model, self._size, budget, floods=floods)
        self._is_sampled, self._is_exact = model.is_sampled, not model.ignores
        self.ignores = (*model.ignores, model.goal_gap) if model.goal_gap else model.ignores
        self.goal = _GOALS[model.goal]
        self.mines_move = bool(model.mines_move)
        self.flags_pin = bool(model.flags_pin or not model.mines_move)
        self._rays = model.mine_if_hidden if floods else ()
        self._decoder = model.decoder
        self.reads_clicks = bool(self._rays) or self._counter.reads_clicks
        self.mines_mask = _masks(model.clues, rules.rows // 2 * rules.cols + rules.cols // 2)
        self.clues_change = model.clues.kind == COMPARED

    @property
    def exact(self) -> bool:
        """Whether the model holds all that play tells of the mines, and no game contradicted it."""
        return self._is_exact

    def forget(self, games: Any) -> None:
        """Starts these games afresh."""
        self._counter.forget(game_slots(games, self._size))

    def observe(self, observations: np.ndarray, games: Any, clicked: Any = None) -> np.ndarray:
        """Reads one view for each game. Returns the games in which no hidden cell is decided safe.

        `clicked` may give, for each game, the only cell clicked since its last view, or -1.
        """
        slots, counter = game_slots(games, self._size), self._counter
        views = batch_of_views(self.rules, observations, len(slots))
        clicks = np.full(len(slots), -1) if clicked is None else np.array(clicked, np.int64)
        if clicks.shape != slots.shape or not ((clicks >= -1) & (clicks < self.rules.cells)).all():
            raise InputError(
                f"Give one clicked cell for each game, from 0 to {self.rules.cells - 1}, or -1."
            )
        if self._decoder is not None:
            views = self._decoder.decode(views)
        contradicted = counter.evidence.game["contradicted"]
        was_sound = ~contradicted[slots]
        counter.read(slots, views, clicks)
        if self._rays:
            self._follow_rays(slots, clicks)
        stuck = self._decide(slots)
        if (is_new := contradicted[slots] & was_sound).any():
            self._is_exact, again = False, slots[is_new]
            counter.read(again, views[is_new], clicks[is_new])  # which forgets all that came before
            stuck = slots[np.isin(slots, [*np.setdiff1d(stuck, again), *self._decide(again)])]
        return stuck

    def decided(self, games: Any) -> tuple[np.ndarray, np.ndarray]:
        """The cells that the model takes for safe and for mines: bool (games, rows, cols).

        Open ones are among them. While some hidden cell is safe, it may leave others undecided
        until `probabilities` is asked.
        """
        status = self._counter.evidence.status[game_slots(games, self._size)]
        status = status.reshape(-1, self.rules.rows, self.rules.cols)
        return status == SAFE, status == MINE

    def proved(self, games: Any) -> tuple[np.ndarray, np.ndarray]:
        """As `decided`, but only what is shown where the model is sampled or was contradicted."""
        safe, mines = self.decided(games)
        is_proved = ~self._in_doubt(game_slots(games, self._size)).reshape(safe.shape)
        return safe & is_proved, mines & is_proved

    def probabilities(self, games: Any) -> np.ndarray:
        """Each cell's chance of a mine, (games, rows, cols). Only a proof gives 0 or 1.

        In a game that is `contradicted` they are a best effort, with some clues in doubt.
        """
        slots, counter = game_slots(games, self._size), self._counter
        evidence = counter.evidence
        if self._one_clue:
            unknown, mines = evidence.status[slots] == UNKNOWN, evidence.status[slots] == MINE
            density = (self.rules.mines - mines.sum(1)) / np.maximum(unknown.sum(1), 1)
            evidence.risks[slots] = np.where(unknown, density.clip(0.01, 0.99)[:, None], mines)
        elif len(due := slots[~evidence.game["has_risks"][slots]]):
            counter.propagate(due)
            counter.weigh(due)
        risks, is_contradicted = evidence.risks[slots], evidence.game["contradicted"][slots].any()
        if self._is_sampled or is_contradicted:
            self._is_exact = False
            risks = np.where(self._in_doubt(slots), risks.clip(LEAST_RISK, MOST_RISK), risks)
        return risks.reshape(-1, self.rules.rows, self.rules.cols)

    @property
    def approximations(self) -> np.ndarray:
        """For each game, how many of its odds were approximate. It stays up to date."""
        return self._counter.evidence.game["approximations"]

    @property
    def contradicted(self) -> np.ndarray:
        """For each game, whether it showed something that the model rules out."""
        return self._counter.evidence.game["contradicted"].copy()

    def _doubt_start(self, slots: np.ndarray) -> None:
        """For fresh games on fixed mines, where the first click need not be a zero."""
        self._counter.evidence.game["has_begun"][slots] = True

    @property
    def _missed_a_flood(self) -> np.ndarray:
        return self._counter.evidence.game["missed_a_flood"]

    def _decide(self, slots: np.ndarray) -> np.ndarray:
        stuck = self._counter.propagate(slots)
        if self._one_clue:
            return stuck
        # Where the rules promise a provable cell, it is worth a costly search.
        is_promised = self.rules.mechanic.no_guess or self.rules.mechanic.puzzle
        return self._counter.search(stuck) if is_promised else self._counter.weigh(stuck)

    def _in_doubt(self, slots: np.ndarray) -> np.ndarray:
        evidence = self._counter.evidence
        seen, is_unsound = evidence.seen[slots], evidence.game["contradicted"][slots]
        return (is_unsound | self._is_sampled)[:, None] & (seen < 0) & (seen > EXPLODED)

    def _follow_rays(self, slots: np.ndarray, clicks: np.ndarray) -> None:
        """Marks the mines at which samples say that a reveal has stopped."""
        rows, cols, evidence = self.rules.rows, self.rules.cols, self._counter.evidence
        for slot, click in zip(slots.tolist(), clicks.tolist(), strict=True):
            if click < 0 or evidence.game["contradicted"][slot]:
                continue
            is_new = evidence.opened[slot] == evidence.game["views"][slot]
            for down, right in self._rays:
                row, col = divmod(click, cols)
                # A reveal may also stop at a cell that was open already, or has a flag.
                while 0 <= row < rows and 0 <= col < cols and is_new[row * cols + col]:
                    row, col = row + down, col + right
                if 0 <= row < rows and 0 <= col < cols:
                    end = slot, row * cols + col
                    if evidence.status[end] == UNKNOWN and evidence.seen[end] == HIDDEN:
                        evidence.status[end], evidence.is_due[slot] = MINE, 1


def _masks(clues: ClueArrays, cell: int) -> bool:
    """Whether a mine on either of the two nearest cells gives the same clue."""
    table = clues.table
    first_two = table.nodes[table.root[cell] : table.end[cell]][:2, 2]
    return bool(clues.kind == NEAREST and len(first_two) and first_two[0] == first_two[-1])
