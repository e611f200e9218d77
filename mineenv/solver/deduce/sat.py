"""Proofs by SAT: which cells are forced, and by which clues.

Limits are counted in conflicts and propagations, never in time, so answers repeat exactly.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Self

TOTAL = -1  # stands for the mine total among clues
_MAX_LINKS = 60_000  # cells, summed over the clues of one formula
_MAX_TOTAL_CELLS = 1_000
_MAX_CONFLICTS = 20_000  # for one question
_MAX_PROPAGATIONS = 30_000_000  # for one formula


class Constraint(NamedTuple):
    """Bit n of `counts` is set if `cells` may hold n mines. A `diagram` takes its place.

    Each node of that is a cell, and the nodes that follow if it is safe and if it is a mine.
    Nodes 0 and 1 stand for no and yes, so those listed are numbered from 2. The last is the root.
    """

    clue: int
    cells: list[int]
    counts: int
    diagram: Sequence[Sequence[int]] = ()


class Core(NamedTuple):
    clues: list[int]
    irreducible: bool  # false if the limits ran out before every clue was shown to be needed


def total_constraint(cells: list[int], mines: int, elsewhere: int) -> Constraint:
    """`mines` lie among `cells` and `elsewhere` other cells, which no clue touches."""
    allowed = range(max(mines - elsewhere, 0), min(mines, len(cells)) + 1)
    return Constraint(TOTAL, cells, sum(1 << count for count in allowed))


def components(constraints: Sequence[Constraint]) -> list[list[Constraint]]:
    """Splits constraints into sets that share no cell."""
    touching = defaultdict(list)
    for constraint in constraints:
        for cell in constraint.cells:
            touching[cell].append(constraint)
    found, met = [], set()
    for first in constraints:
        if first.clue not in met:
            met.add(first.clue)
            found.append([first])
            for constraint in found[-1]:  # grows as it is read
                for other in (o for cell in constraint.cells for o in touching.pop(cell, ())):
                    if other.clue not in met:
                        met.add(other.clue)
                        found[-1].append(other)
    return found


class Formula:
    """Constraints that can each be switched off. One too large to encode is left out.

    Leaving one out only adds layouts, so proofs hold, though some may be missed.
    """

    def __init__(self, constraints: Sequence[Constraint]) -> None:
        from pysat.solvers import Solver

        self._sat = Solver(name="glucose4")
        cells = dict.fromkeys(cell for constraint in constraints for cell in constraint.cells)
        self._variables = {cell: number for number, cell in enumerate(cells, 1)}
        self._top = len(cells)
        self._switches: dict[int, int] = {}
        links = 0
        for constraint in constraints:
            links += len(constraint.cells)
            if links <= _MAX_LINKS and len(constraint.cells) <= _MAX_TOTAL_CELLS:
                self._add(constraint)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._sat.delete()

    def fits(self) -> bool | None:
        """Whether a layout fits; None if the limits ran out."""
        return self._ask(self._switches, [])

    def forced(self) -> Iterator[tuple[int, bool]]:
        """Each cell that is the same in every layout, and whether it is a mine."""
        if not self.fits():
            return
        cells = list(self._variables)
        unrefuted = set(self._sat.get_model()[: len(cells)])
        for literal in sorted(unrefuted, key=abs):
            if literal in unrefuted:
                self._sat.set_phases([-other for other in sorted(unrefuted)])  # refute many at once
                answer = self._ask(self._switches, [-literal])
                if answer:
                    unrefuted &= set(self._sat.get_model()[: len(cells)])
                elif answer is not None:
                    yield cells[abs(literal) - 1], literal > 0

    def core(self, claim: tuple[int, bool] | None = None) -> Core | None:
        """Clues that prove a (cell, is_mine) claim, or with no claim, that conflict.

        Constraints given later are dropped first, where there is a choice.
        """
        denial = [] if claim is None else [self._variables[claim[0]] * (-1 if claim[1] else 1)]
        if self._ask(self._switches, denial) is not False:
            return None
        clues, irreducible = self._unsat_core(self._switches), True
        for clue in reversed(clues):
            if clue in clues:
                rest = [other for other in clues if other != clue]
                answer = self._ask(rest, denial)
                clues = self._unsat_core(rest) if answer is False else clues
                irreducible &= answer is not None
        return Core(clues, irreducible)

    def _ask(self, clues: Collection[int], literals: list[int]) -> bool | None:
        spent = self._sat.accum_stats()["propagations"]
        if spent >= _MAX_PROPAGATIONS:
            return None
        self._sat.conf_budget(_MAX_CONFLICTS)
        self._sat.prop_budget(_MAX_PROPAGATIONS - spent)
        assumptions = [*literals, *(self._switches[clue] for clue in clues)]
        # Without `expect_interrupt`, python-sat takes over Ctrl-C, and may not survive it.
        return self._sat.solve_limited(assumptions, expect_interrupt=True)

    def _unsat_core(self, clues: Collection[int]) -> list[int]:
        core = set(self._sat.get_core() or ())
        return [clue for clue in clues if self._switches[clue] in core]

    def _add(self, constraint: Constraint) -> None:
        switch = self._switches[constraint.clue] = self._fresh(1)[0]
        if constraint.diagram:
            self._add_diagram(switch, constraint.diagram)
            return
        size = len(constraint.cells)
        banned = [n for n in range(size + 1) if not constraint.counts >> n & 1]
        if banned:
            cap = constraint.counts.bit_length()  # this count and all above are banned alike
            at_least = self._totalizer(
                [self._variables[cell] for cell in constraint.cells], cap or 1
            )
            for n in (n for n in banned if n <= cap):
                fewer = [-at_least[n - 1]] if n else []
                self._sat.add_clause([-switch, *fewer, *at_least[n : n + 1] * (n < cap)])

    def _add_diagram(self, switch: int, diagram: Sequence[Sequence[int]]) -> None:
        """A node's variable is true only if the cells lead from there to yes."""
        holds = self._fresh(2 + len(diagram))
        clauses = [[-holds[0]], [holds[1]], [-switch, holds[-1]]]
        for node, (cell, if_safe, if_mine) in zip(holds[2:], diagram, strict=True):
            mine, sides = self._variables[cell], [holds[if_safe], holds[if_mine]]
            clauses += [-node, mine, sides[0]], [-node, -mine, sides[1]], [-node, *sides]
        self._sat.append_formula(clauses)

    def _totalizer(self, variables: list[int], cap: int) -> list[int]:
        """A totalizer: output i is true exactly if more than i of `variables` are, up to `cap`."""
        if len(variables) <= 1:
            return variables
        half = len(variables) // 2
        left, right = self._totalizer(variables[:half], cap), self._totalizer(variables[half:], cap)
        sums = self._fresh(min(len(variables), cap))
        for i in range(len(left) + 1):
            for j in range(min(len(right), len(sums) - i) + 1):
                if i + j:
                    reached = [-side[n - 1] for side, n in ((left, i), (right, j)) if n]
                    self._sat.add_clause([*reached, sums[i + j - 1]])
                if i + j < len(sums):
                    self._sat.add_clause([*left[i : i + 1], *right[j : j + 1], -sums[i + j]])
        return sums

    def _fresh(self, count: int) -> list[int]:
        self._top += count
        return list(range(self._top - count + 1, self._top + 1))
