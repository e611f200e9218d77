"""A fair player for any rules: it learns what they mean, and plays by the odds."""

from typing import Any

import numpy as np

import mineenv
from mineenv_agents.reasons import chance_of_mine

_LONGEST_WAIT = 50
_MOVES_PER_CELL = 4  # after so many, a game has stalled
_TIE = 1e-9  # odds that differ by less are equal but for rounding


class Bayes(mineenv.BatchAgent):
    """Learns what the rules mean, and opens the cell least likely to be a mine.

    It pins moving mines with flags, and plays toward the goal. With `wait=true` it passes turns
    rather than guess, where that can bring news. `count_guesses=true` reports its guesses as usage.
    """

    revision = 2
    role = "general"
    introduction = (
        "A solver with no language model, which learns what the rules' clues mean, and "
        "opens the cell least likely to be a mine."
    )
    odds: mineenv.Odds
    _one_clue = False
    _safe_reason = "Every layout that fits the clues leaves this cell safe."
    _guess_reason = "Guess: the safest cell, with {}."

    def __init__(self, wait: bool = False, count_guesses: bool = False) -> None:
        self.wait, self.count_guesses = wait, count_guesses
        self._capacity = 0

    def prepare(self, rules: mineenv.Rules) -> dict[str, Any] | None:
        odds = mineenv.Odds(rules)
        self._choose_flags(odds)  # so that an environment without them is refused before a game
        return {"note": " ".join(odds.ignores)} if odds.ignores else None

    def _choose_flags(self, odds: mineenv.Odds) -> None:
        traits = odds.rules.mechanic.traits
        self._pins = odds.mines_move and odds.flags_pin
        self._waits = self.wait and (odds.mines_move or traits.warns)
        is_puzzle = odds.rules.mechanic.puzzle
        self.uses_flags = self._pins or self._waits or not (traits.ends_when_clear or is_puzzle)

    def reset_batch(self, rules: mineenv.Rules, streams: mineenv.Streams) -> None:
        games = len(streams)
        if games > self._capacity or rules is not self.odds.rules:
            self._capacity = games
            self._learn(rules)
        super().reset_batch(rules, streams)
        self.odds.forget(np.arange(games))
        self.approximations = self.odds.approximations[:games]
        self._clicked = np.full(games, -1)
        self._moves, self._waited = np.zeros((2, games), np.int64)
        self._counts = {"guesses": 0}
        if self.count_guesses:
            self.usage = self._counts

    def _learn(self, rules: mineenv.Rules) -> None:
        mechanic = rules.mechanic
        odds = self.odds = mineenv.Odds(
            rules,
            self._capacity,
            one_clue=self._one_clue,
            floods=not mechanic.no_guess,  # the clues are enough there
        )
        self._choose_flags(odds)
        # Mines that may move are watched for, even if no sample showed one moving.
        self._needs_each_view = mechanic.traits.mines_move or odds.reads_clicks or odds.clues_change
        self._neighbors = np.full((rules.cells, rules.max_count), -1)
        for cell in range(rules.cells):
            near = [r * rules.cols + c for r, c in rules.neighbors(*divmod(cell, rules.cols))]
            self._neighbors[cell, : len(near)] = near
        self._is_neighbor = self._neighbors >= 0

    def act_batch(self, observations: np.ndarray, games: np.ndarray) -> np.ndarray:
        cells, views = self.rules.cells, observations.reshape(len(games), -1)
        self.odds.observe(observations, games, self._clicked[games])
        safe, mines = (each.reshape(views.shape) for each in self.odds.decided(games))
        hidden = views == mineenv.HIDDEN
        safe &= hidden
        moves = np.full(len(games), -1)

        def offer(allowed: np.ndarray, offset: int, reason: str) -> None:
            """Gives each game that has no move yet the first of its allowed cells."""
            first = allowed.argmax(axis=1)
            rows = np.flatnonzero((moves < 0) & allowed[np.arange(len(games)), first])
            if len(rows):
                moves[rows], self.reason = first[rows] + offset, reason

        if not self._moves[games].all():
            moves[hidden.all(axis=1)], self.reason = self._opening(), "The opening move."
        if self.uses_flags:
            flagged = views == mineenv.FLAG
            has_flag = np.ones(len(games), bool)
            if (limit := self.rules.mechanic.flag_limit) is not None:
                has_flag = _count(flagged) < limit
            # Flags that only help are given up while there are still moves enough to finish.
            needed = self._moves[games] + 2 * _count(views < 0)
            can_spare = has_flag & (needed < _MOVES_PER_CELL * cells)
            unflagged = mines & (hidden | (views == mineenv.WARNING))
            if self.odds.goal == "flag":
                offer(unflagged & has_flag[:, None], cells, "The goal is to flag this proved mine.")
            if self._pins:
                if self.odds.mines_mask:  # a pinned mine silences the clues around it for good
                    offer(safe, 0, self._safe_reason)
                offer(unflagged & can_spare[:, None], cells, "A flag pins this proved mine.")
        may_open = moves < 0
        offer(safe, 0, self._safe_reason)
        self._waited[games[moves >= 0]] = 0
        if self.uses_flags and (moves < 0).any():
            offer(flagged & ~mines, cells, "This flag is on no proved mine, so it comes off.")
        if len(rows := np.flatnonzero(moves < 0)):
            risks = self.odds.probabilities(games[rows]).reshape(len(rows), cells)
            if self.odds.ignores:
                risks[mines[rows]] = 1  # even where only samples say so
            if self.uses_flags:
                # A flag goes on the likeliest mine or, if none is to spare, comes off one.
                may_toggle = (hidden[rows] & has_flag[rows, None]) | flagged[rows]
                passes = self._passes(games[rows], can_spare[rows], may_toggle.any(axis=1))
                likeliest = np.where(may_toggle, risks + 2 * hidden[rows], -1).argmax(axis=1)
                moves[rows[passes]] = cells + likeliest[passes]
                self.reason = "No cell is proved safe, so this flag passes a turn."
                rows, risks = rows[~passes], risks[~passes]
            if len(rows):
                moves[rows] = self._guess(games[rows], risks, hidden[rows])
            if self.uses_flags:
                offer(
                    unflagged & has_flag[:, None], cells, "Only mines are left, so it flags them."
                )
        plans = moves[:, None]
        if not self._needs_each_view:
            safe[~may_open] = False
            plans = _with_all_safe_cells(moves, safe)
        lengths = _count(plans >= 0)
        self._moves[games] += lengths
        self._clicked[games] = np.where((moves < cells) & (lengths == 1), moves, -1)
        return plans

    def _opening(self) -> int:
        """Where a zero is not promised, a corner is likeliest to be one.

        A cell further in pays only on a large board, and only if it clears a solid block.
        """
        rows, cols, inset = self.rules.rows, self.rules.cols, 0
        if self.rules.first_click == "zero":
            block = {(row, col) for row in (2, 3, 4) for col in (2, 3, 4)} - {(3, 3)}
            inset = 3 if min(rows, cols) > 9 and block <= {*self.rules.neighbors(3, 3)} else 2
        return min(inset, rows - 1) * cols + min(inset, cols - 1)

    def _passes(self, games: np.ndarray, can_spare: np.ndarray, is_able: np.ndarray) -> np.ndarray:
        """Which of these stuck games pass a turn. Taking the flag off again passes a second."""
        if self.odds.goal == "pass":
            return is_able
        passes = is_able & can_spare & (self._waited[games] < _LONGEST_WAIT) & self._waits
        self._waited[games] = np.where(passes, self._waited[games] + 2, 0)
        return passes

    def _guess(self, games: np.ndarray, risks: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        offered = risks + np.uint8(2) * ~hidden
        least = offered.min(axis=1)
        cells = self._break_tie(games, risks, offered <= least[:, None] * (1 + _TIE))
        # If the game goes on with only proved mines left, a proof was wrong or the goal needs more.
        is_open_to_guess = least < (2 if self.rules.mechanic.traits.ends_when_clear else 1)
        self._counts["guesses"] += int((is_open_to_guess & (least > 0)).sum())
        self.reason = (
            self._guess_reason.format(chance_of_mine(least[0]))
            if is_open_to_guess[0]
            else "No safe cell is left to open."
        )
        return np.where(is_open_to_guess, cells, -1)

    def _break_tie(self, games: np.ndarray, risks: np.ndarray, safest: np.ndarray) -> np.ndarray:
        """Of the safest cells, it takes the one that is likeliest to have no mine around it."""
        rows, cells = np.divmod(np.flatnonzero(safest), safest.shape[1])
        around = self._neighbors[cells]
        clear = 1 - risks.take(around + (rows * safest.shape[1])[:, None])
        scores = np.where(self._is_neighbor[cells], clear, 1).prod(axis=1)
        best = np.maximum.reduceat(scores, np.searchsorted(rows, np.arange(len(games))))
        is_best = scores == best[rows]
        return cells[is_best][np.searchsorted(rows[is_best], np.arange(len(games)))]


def _count(masks: np.ndarray) -> np.ndarray:
    """The true cells of each row, at several times the speed of `sum`."""
    return np.bitwise_count(np.packbits(masks, axis=1)).sum(axis=1, dtype=np.int64)


def _with_all_safe_cells(moves: np.ndarray, safe: np.ndarray) -> np.ndarray:
    """Plans that open these cells; a game that has none makes its one move."""
    rows, cells = np.divmod(np.flatnonzero(safe), safe.shape[1])
    places = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(moves)))[rows]
    plans = np.full((len(moves), places.max(initial=0) + 1), -1)
    plans[:, 0] = moves
    plans[rows, places] = cells
    return plans
