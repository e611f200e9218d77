"""The engine around the extended kernel."""

from typing import Any, ClassVar

import numpy as np

from mineenv.game.clue_tables import packed, zero_codes
from mineenv.game.engines.engine import Engine
from mineenv.game.engines.extended import state
from mineenv.game.engines.extended.known import BEHAVIORS, CLUES, GOALS
from mineenv.game.engines.extended.moves import play_plans, set_flags, settle_moves
from mineenv.game.learning.diagrams import Diagrams
from mineenv.game.mechanic.parts.clues import ARROWS
from mineenv.game.rules import Rules, alphabet, clue_table, tables_of
from mineenv.jit.cache import compiled_for

_INT64 = np.dtype(np.int64)
_NEW_GAME = np.zeros((), state.RULE_STATE)
_NO_TABLE = packed(Diagrams([], [], [], []), [])


class ExtendedEngine(Engine):
    _play_single: ClassVar[Any] = None  # as in `CompiledEngine`

    def __init__(self, rules: Rules, size: int, keep_moves: bool, is_capped: bool) -> None:
        super().__init__(rules, size, keep_moves, is_capped)
        self._parts = _parts_of(rules)
        self._arrays = state.new_rule_arrays(self._parts, size)

    def begin(self, slots: np.ndarray) -> None:
        self._arrays.state[slots] = _NEW_GAME
        self._arrays.warned[slots] = False

    def play(
        self, slots: np.ndarray, plans: np.ndarray, by_player: bool, settle: bool = True
    ) -> None:
        parts, arrays = self._parts, self._arrays
        arguments = self.tables, parts, self.boards, arrays, slots, plans, by_player, settle
        if plans.size != 1 or slots.dtype is not _INT64 or plans.dtype is not _INT64:
            play_plans(*arguments)
            return
        if ExtendedEngine._play_single is None:
            ExtendedEngine._play_single = compiled_for(play_plans, arguments)
        ExtendedEngine._play_single(*arguments)

    def safe_moves(self, slot: int) -> int:
        return int(self._arrays.state["moves"][slot])

    def settle(self, slots: np.ndarray) -> None:
        settle_moves(self.tables, self._parts, self.boards, self._arrays, slots)

    def set_flags(self, slots: np.ndarray, cells: np.ndarray, flagged: bool) -> None:
        cells = np.ascontiguousarray(cells, np.int64)
        set_flags(self.tables.grid, self._parts, self.boards, self._arrays, slots, cells, flagged)


def _parts_of(rules: Rules) -> state.Parts:
    """Each field has the same type under every mechanic, so that the kernel is compiled once."""
    mechanic = rules.mechanic
    clues: Any = mechanic.clues
    behavior: Any = mechanic.behavior
    goal: Any = mechanic.goal
    clue_code = (
        state.BY_COUNT if clues.is_function_of_count else CLUES.get(type(clues), state.BY_TABLE)
    )
    behavior_code, goal_code = BEHAVIORS[type(behavior)], GOALS[type(goal)]
    share, target = 0.0, rules.cells - rules.mines
    if behavior_code in (state.DRIFTING, state.TELEGRAPHED):
        share = behavior.chance if behavior_code == state.DRIFTING else behavior.share
    if goal_code in (state.QUOTA, state.SURVIVE):
        target = goal.needed(target) if goal_code == state.QUOTA else goal.moves
    table = (clue_code == state.BY_TABLE and clue_table(rules)) or _NO_TABLE
    return state.Parts(
        clues=clue_code,
        clue_chance=float(clues.chance if clue_code in (state.NOISY, state.LIAR) else 0),
        arrows=_arrow_codes(rules),
        table=table,
        zero_codes=zero_codes(table, tables_of(rules).grid),
        behavior=behavior_code,
        behavior_share=float(share),
        goal=goal_code,
        goal_target=int(target),
        damage=mechanic.damage,
        flag_limit=rules.cells if mechanic.flag_limit is None else mechanic.flag_limit,
        rows=rules.rows,
        cols=rules.cols,
        wrap=mechanic.wrap,
    )


def _arrow_codes(rules: Rules) -> np.ndarray:
    return np.array([[alphabet(rules).code(text) for text in row] for row in ARROWS], np.int8)
