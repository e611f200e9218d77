"""The answer sheet for one position: `mineenv.analyze`."""

import threading
from collections.abc import Set
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from mineenv.game.board import make_board
from mineenv.game.codes import EXPLODED, FLAG, HIDDEN
from mineenv.game.mechanic.mechanic import is_built_in, is_default
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.rules import Rules
from mineenv.solver.clues import as_views, warnings_as_mines
from mineenv.solver.deduce.sat import TOTAL
from mineenv.solver.explain.cores import find_core
from mineenv.solver.explain.deductions import Deduction, explain
from mineenv.solver.explain.limits import counts_are_known, limits_of, needs_model
from mineenv.solver.explain.position import Position
from mineenv.solver.explain.sentences import by_model, conflict
from mineenv.solver.solver import Solver
from mineenv.support.errors import InputError

if TYPE_CHECKING:
    from mineenv.solver.explain.by_model import GameReading, Past

_ONLY_GAME = np.zeros(1, np.int64)
_SOLVERS_IN_USE = threading.Lock()


class Analysis:
    """What follows from one position. Cells are (row, col), and flags count as hidden cells.

    Attributes:
        probabilities: float (rows, cols), each cell's chance of a mine; NaN where it is open.
        exact: whether the probabilities are exact. If not, a 0 or a 1 is still a proof.
    """

    def __init__(
        self,
        rules: Rules,
        view: np.ndarray,
        risks: np.ndarray,
        exact: bool,
        by_counts: np.ndarray,
        reading: "GameReading | None" = None,
    ) -> None:
        """`by_counts` has the classic solver's risks, and `reading` explains any other proofs."""
        self._rules, self._view, self._by_counts, self._reading = rules, view, by_counts, reading
        self.probabilities = np.where((view < 0) & (view != EXPLODED), risks, np.nan)
        self.exact = exact

    @property
    def safe(self) -> list[Cell]:
        """The hidden cells that are proved safe."""
        return _cells(self.probabilities == 0)

    @property
    def mines(self) -> list[Cell]:
        """The hidden cells that are proved to be mines."""
        return _cells(self.probabilities == 1)

    @property
    def wrong_flags(self) -> list[Cell]:
        """The flagged cells that are proved safe."""
        return _cells((self.probabilities == 0) & (self._view == FLAG))

    @property
    def guess_needed(self) -> bool:
        """Whether the game is unfinished and no cell is proved safe."""
        return bool((self.probabilities < 1).any()) and not self.safe

    @cached_property
    def deductions(self) -> list[Deduction]:
        """Why each proved cell is proved, simplest first. A step builds on those before it."""
        return self._deduce(Position(self._rules, self._view))

    def _deduce(self, position: Position, wanted: Set[int] = frozenset()) -> list[Deduction]:
        """It may stop as soon as one of the `wanted` cells is proved."""
        risks = self.probabilities.ravel()
        needs_proof = np.isin(position.view, (HIDDEN, FLAG))
        cells = np.flatnonzero(((risks == 0) | (risks == 1)) & needs_proof).tolist()
        certain = {cell: bool(risks[cell]) for cell in cells}
        # The ladder's rules explain what the counts alone prove. The model proves the rest.
        by_counts = {c: m for c, m in certain.items() if self._by_counts.flat[c] == m}
        steps = explain(position, by_counts, wanted) if counts_are_known(self._rules) else []
        if self._reading is None:
            return steps
        # The position shows as mines the flags that are known to be right.
        flags = np.flatnonzero(position.view != warnings_as_mines(self._view.ravel())).tolist()
        known = dict.fromkeys(flags, True) | position.deduced
        with _SOLVERS_IN_USE:
            for proved, core, given, uses_floods in self._reading.proofs(certain, known, wanted):
                clues = tuple(position.cell(clue) for clue in sorted(core.clues) if clue != TOTAL)
                earlier = tuple(position.cell(cell) for cell in sorted(given) if cell not in flags)
                sentence = by_model(position, core, proved, uses_floods)
                shared = "model", "complete", clues, earlier, TOTAL in core.clues, sentence
                steps += [Deduction(position.cell(c), m, *shared) for c, m in proved.items()]
                known.update(proved)
        return steps

    def __repr__(self) -> str:
        return f"Analysis(safe={self.safe}, mines={self.mines}, exact={self.exact})"


def analyze(observation: Any, mines: int, mechanic: Any = "vanilla") -> Analysis:
    """All that can be proved from an observation, on a board with `mines` mines in all."""
    view = as_views(observation, warns=True).copy()
    if view.ndim != 2:
        raise InputError(f"An observation has rows and columns; got the shape {view.shape}.")
    return analyze_game(_rules_for(*view.shape, mines, mechanic), view, None)


def analyze_game(rules: Rules, view: np.ndarray, past: "Past | None") -> Analysis:
    """`past` has every move of the game so far, with the view before it; None if not known."""
    if why_not := limits_of(rules).no_proofs:
        raise InputError(
            f"Nothing can be proved under {rules.mechanic.name}: {why_not}. "
            "Give a mechanic without that part."
        )
    by_counts, exact = np.full(view.shape, np.nan), True
    if counts_are_known(rules):
        by_counts, exact = _by_counts(rules, view)
    if needs_model(rules):
        return _by_model(rules, view, by_counts, None if rules.mechanic.traits.mines_move else past)
    return Analysis(rules, view, by_counts, exact and _moves_add_nothing(rules, view), by_counts)


def _by_counts(rules: Rules, view: np.ndarray) -> tuple[np.ndarray, bool]:
    with _SOLVERS_IN_USE:
        solver = _solver_for(id(rules), rules)
        solver.forget(_ONLY_GAME)
        solver.observe(view, _ONLY_GAME)
        risks = solver.probabilities(_ONLY_GAME)[0]
        if solver.approximations[0]:
            solver.complete(_ONLY_GAME)
            risks = solver.probabilities(_ONLY_GAME)[0]
        fits, exact = not solver.contradicted[0], not solver.approximations[0]
    if not fits:
        position = Position(rules, view)
        raise InputError(conflict(position, find_core(position, None)))
    return risks, exact


def _by_model(
    rules: Rules, view: np.ndarray, by_counts: np.ndarray, past: "Past | None"
) -> Analysis:
    # Classic games never load or compile these.
    from mineenv.solver.explain.by_model import GameReading
    from mineenv.solver.weighted.weigh import LEAST_RISK, MOST_RISK

    with _SOLVERS_IN_USE:
        reading = GameReading(rules, view, past)
        if not reading.fits and past is None:
            raise InputError(conflict(Position(rules, view), reading.conflict()))
    if not reading.fits:  # the game has contradicted the model
        risks = reading.risks.clip(LEAST_RISK, MOST_RISK)
        return Analysis(rules, view, risks, False, risks)
    risks, exact = reading.risks, reading.exact and _moves_add_nothing(rules, view)
    if past is None or not exact:
        likely, needs_past = _likely_risks(rules, view, past)
        if likely is not None and not np.allclose(likely, risks, rtol=0, atol=1e-9):
            is_proved = (risks == 0) | (risks == 1)
            risks, exact = np.where(is_proved, risks, likely.clip(LEAST_RISK, MOST_RISK)), False
        exact &= past is not None or not needs_past
    # Past its budget the model may miss a cell that the counts prove.
    risks = np.where((by_counts == 0) | (by_counts == 1), by_counts, risks)
    return Analysis(rules, view, risks, exact, by_counts, reading)


def _likely_risks(
    rules: Rules, view: np.ndarray, past: "Past | None"
) -> tuple[np.ndarray | None, bool]:
    """The odds if samples are right and no flag has gone unseen; None if they then fit nothing.

    Also whether earlier views could tell more.
    """
    from mineenv.solver.weighted.counter import budget_to_explain
    from mineenv.solver.weighted.odds import Odds

    odds, click = Odds(rules, budget=budget_to_explain(rules)), -1
    for seen, action in [*(past or ()), (view, -1)]:
        odds.observe(seen[None], _ONLY_GAME, [click])
        click = action if action < rules.cells else -1
    risks = odds.probabilities(_ONLY_GAME)[0]
    needs_past = odds.clues_change or odds.reads_clicks or bool(odds.approximations[0])
    return (None, True) if odds.contradicted[0] else (risks, needs_past)


def _moves_add_nothing(rules: Rules, view: np.ndarray) -> bool:
    """Whether what the moves have done so far tells a player nothing that is not read."""
    mechanic = rules.mechanic
    if mechanic.traits.mines_move or not is_built_in(mechanic, "reveal"):
        return False
    if is_default(mechanic, "behavior"):
        return True
    # Warnings pass over flagged mines, and a mine that is hit may have set off its neighbours.
    return is_built_in(mechanic, "behavior") and not np.isin(view, (FLAG, EXPLODED)).any()


@lru_cache(maxsize=4, typed=True)
def _rules_for(rows: int, cols: int, mines: int, mechanic: Any) -> Rules:
    return Rules(make_board(rows, cols, mines), mechanic, "any")


@lru_cache(maxsize=4)
def _solver_for(identity: int, rules: Rules) -> Solver:
    """Kept by identity, since naming or comparing rules takes longer than an analysis."""
    return Solver(rules)


def _cells(mask: np.ndarray) -> list[Cell]:
    return [(row, col) for row, col in np.argwhere(mask).tolist()]
