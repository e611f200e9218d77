"""Plays imagined games with the mines in sight, to learn what moves do and what wins."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mineenv.game.codes import PLAYING, RIPPLE, SINGLE, VANILLA, WON
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.rules import tables_of
from mineenv.solver.model.samples import CASES, Sampler
from mineenv.solver.model.tables import FLAG_MINES, OPEN, PASS_TURNS

_MOST_MOVES = 2500
_LONGEST_GAME = 500  # so that a large board is still seen in several games
_LEAST_GAMES = 4
_SPARE_HITS = 1000
_OFFSETS = [(down, across) for down in range(-2, 3) for across in range(-2, 3) if down or across]


class _State(NamedTuple):
    mines: np.ndarray
    opened: np.ndarray
    flags: np.ndarray
    counts: np.ndarray  # as the rules keep them, which may be out of date


@dataclass
class _Claim:
    cases: int = 0
    is_refuted: bool = False

    def note(self, held: np.ndarray) -> None:
        self.cases += held.size
        self.is_refuted |= not held.all()

    @property
    def holds(self) -> bool:
        return self.cases >= CASES and not self.is_refuted

    @property
    def is_settled(self) -> bool:
        return self.cases >= CASES or self.is_refuted


class Effects:
    """What moves were seen to do."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self._clicked_floods, self._any_floods, self._pins = _Claim(), _Claim(), _Claim()
        self._rays = {offset: _Claim() for offset in _OFFSETS}
        self.mines_move = self.total_changes = self.counts_go_wrong = False
        self._moves = self._hits = 0

    @property
    def flood(self) -> int:
        """The built-in rule that promises as much: every zero floods, a clicked one, or none."""
        if self.mines_move or self.counts_go_wrong or not self._clicked_floods.holds:
            return SINGLE
        return VANILLA if self._any_floods.holds else RIPPLE

    @property
    def mine_if_hidden(self) -> tuple[Cell, ...]:
        return () if self.mines_move else tuple(k for k, ray in self._rays.items() if ray.holds)

    @property
    def flags_pin(self) -> bool:
        return self._pins.holds

    @property
    def has_open_ray(self) -> bool:
        return any(ray.cases and not ray.is_settled for ray in self._rays.values())

    @property
    def needs_whole_games(self) -> bool:
        """A part that is allowed to move mines is taken not to, only after many moves and hits."""
        mechanic = self._sampler.rules.mechanic
        cases = min(self._moves, self._hits) if mechanic.lives > mechanic.damage else self._moves
        is_in_doubt = mechanic.traits.mines_move and cases < CASES
        return self.mines_move or is_in_doubt

    @property
    def is_settled(self) -> bool:
        if self.needs_whole_games:
            return self.mines_move and self._pins.is_settled
        return self._clicked_floods.is_settled and not self.has_open_ray

    def note(self, before: _State, cell: int, after: _State) -> None:
        sampler, counts = self._sampler, self._sampler.counts(after.mines)
        is_clue = after.opened & ~after.mines
        self._moves += 1
        self._hits += bool(before.mines[cell] and after.opened[cell])
        self.counts_go_wrong |= bool((after.counts != counts)[is_clue].any())
        self.total_changes |= bool(before.mines.sum() != after.mines.sum())
        if (before.mines != after.mines).any() or (before.opened & ~after.opened).any():
            self.mines_move = True
            self._pins.note(after.mines[before.mines & before.flags & after.flags])
        if self.mines_move:
            return
        new, hidden = after.opened & ~before.opened, ~after.opened & ~after.flags
        zeros, has_flooded = new & is_clue & (counts == 0), sampler.counts(hidden) == 0
        had_work = zeros & (sampler.counts(~before.opened & ~before.flags) > 0)
        self._any_floods.note(has_flooded[had_work])
        if had_work[cell]:
            self._clicked_floods.note(has_flooded[[cell]])
        # With Turbo, a player cannot tell which of the cells that opened were clicked.
        is_turbo = sampler.rules.mechanic.turbo
        for start in np.flatnonzero(new & is_clue).tolist() if is_turbo else [cell]:
            if new[start] and is_clue[start]:
                self._follow_rays(start, new, hidden, after.mines)

    def _follow_rays(
        self, start: int, new: np.ndarray, hidden: np.ndarray, mines: np.ndarray
    ) -> None:
        rows, cols = self._sampler.rules.rows, self._sampler.rules.cols
        for (down, across), claim in self._rays.items():
            row, col = divmod(start, cols)
            while not claim.is_refuted and 0 <= row < rows and 0 <= col < cols:
                if not new[end := row * cols + col]:
                    claim.note(mines[[end] if hidden[end] else []])
                    break
                row, col = row + down, col + across


def probe_moves(sampler: Sampler) -> Effects:
    """The first games are played out, with flags and hits. Later ones seek missing cases."""
    effects, moves, games = Effects(sampler), 0, 0
    mechanic = sampler.rules.mechanic
    # At this density one cell in five is a zero, however wide the neighbourhood.
    with_zeros = 1 - 0.2 ** (1 / (sampler.rules.max_count + 1))
    while moves < _MOST_MOVES and not (games >= _LEAST_GAMES and effects.is_settled):
        is_whole = games < _LEAST_GAMES or effects.needs_whole_games
        density = None if is_whole else with_zeros * (1, 1, 1, 0.3)[games % 4]
        # Real lives allow too few hits to show what a hit does.
        is_reckless = games % 2 == 1 and mechanic.lives > mechanic.damage
        state = _deal(sampler, density, _SPARE_HITS * mechanic.damage if is_reckless else 0)
        games, moves = games + 1, moves + 1
        for turn in range(_LONGEST_GAME):
            if is_whole:
                move = _any_move(sampler, state, 0.3 if is_reckless else 0.05)
            elif effects.has_open_ray:
                # On a board that is mostly open, a ray seldom ends at a hidden cell.
                is_early = state.opened.mean() < 0.3
                move = _one_of(sampler, ~state.opened & ~state.mines) if is_early else None
            else:
                move = _click_on_zero(sampler, state)
            # Moving mines make each move slow, and show what they do early.
            if move is None or (effects.mines_move and effects.is_settled and turn >= 40):
                break
            sampler.game.move(*move)
            if sampler.game.outcome != PLAYING:  # nobody reasons from a game's last view
                break
            before, state, moves = state, _State(*sampler.game.state()), moves + 1
            effects.note(before, move[0], state)
    return effects


def probe_goal(sampler: Sampler) -> int | None:
    """The safest plan that wins: passing turns, opening cells or flagging mines. None if none."""
    wins = [_moves_to_win(sampler, flags=False) for _ in range(3)]
    longest = max(each or 0 for each in wins)
    if _wins_by_passing(sampler, longest + 1 if all(wins) else tables_of(sampler.rules).move_cap):
        return PASS_TURNS
    if all(wins):
        return OPEN
    if any(_moves_to_win(sampler, flags=True) for _ in range(3)):
        return OPEN if longest else FLAG_MINES
    return OPEN if longest else None


def wins_by_share(sampler: Sampler) -> bool:
    """Whether safe clicks always won at the same share of the safe cells, whichever they were."""
    too_little, enough = 0.0, 1.0
    for _ in range(_LEAST_GAMES):
        state, share = _deal(sampler), 0.0
        for _ in range(tables_of(sampler.rules).move_cap):
            move = _one_of(sampler, ~state.opened & ~state.flags & ~state.mines)
            if move is None or not sampler.game.move(*move):
                break
            state, too_little = _State(*sampler.game.state()), max(too_little, share)
            share = (state.opened & ~state.mines).sum() / max((~state.mines).sum(), 1)
        if sampler.game.outcome != WON:
            return False
        enough = min(enough, share)
    return bool(too_little < enough)


def _deal(sampler: Sampler, density: float | None = None, spare_lives: int = 0) -> _State:
    """By default, with the real number of mines."""
    rules = sampler.rules
    is_real = sampler.rng.permutation(rules.cells) < rules.mines
    mines, none = is_real if density is None else sampler.mask(density), np.zeros(rules.cells, bool)
    sampler.start(mines, none, none, spare_lives)
    return _State(mines, none, none, sampler.counts(mines))


def _one_of(sampler: Sampler, mask: np.ndarray, is_flag: bool = False) -> tuple[int, bool] | None:
    cells = np.flatnonzero(mask)
    return (int(cells[sampler.rng.integers(len(cells))]), is_flag) if len(cells) else None


def _any_move(sampler: Sampler, state: _State, hit_share: float) -> tuple[int, bool] | None:
    hidden, draw = ~state.opened & ~state.flags, sampler.rng.random()
    can_survive = sampler.game.health > sampler.rules.mechanic.damage
    is_hit = can_survive and draw < hit_share
    at_mine = _one_of(sampler, hidden & state.mines, not is_hit) if draw < 0.4 else None
    return at_mine or _one_of(sampler, hidden & ~state.mines)


def _click_on_zero(sampler: Sampler, state: _State) -> tuple[int, bool] | None:
    return _one_of(sampler, ~state.opened & ~state.flags & ~state.mines & (state.counts == 0))


def _safe_moves(sampler: Sampler, flags: bool) -> Iterator[tuple[int, bool]]:
    """Deals a game, and opens its safe cells; with `flags`, it then flags the mines."""
    state = _deal(sampler)
    for _ in range(tables_of(sampler.rules).move_cap):
        move = _one_of(sampler, ~state.opened & ~state.flags & ~state.mines)
        if flags:
            move = move or _one_of(sampler, ~state.opened & (state.flags != state.mines), True)
        if move is None:
            return
        yield move
        state = _State(*sampler.game.state())


def _moves_to_win(sampler: Sampler, flags: bool) -> int | None:
    for made, move in enumerate(_safe_moves(sampler, flags), 1):
        if not sampler.game.move(*move) or sampler.game.outcome != PLAYING:
            return made if sampler.game.outcome == WON else None
    return None


def _wins_by_passing(sampler: Sampler, most_moves: int) -> bool:
    """Whether one click, and then a flag that is placed and removed over and over, wins."""
    game = sampler.game
    for _ in range(2):  # twice, since one flag on a small board can win by luck
        state = _deal(sampler)
        is_safe = ~state.mines
        click = _one_of(sampler, is_safe & (state.counts > 0)) or _one_of(sampler, is_safe)
        if click is None or not game.move(*click):
            return False
        state = _State(*sampler.game.state())
        hidden = ~state.opened
        flag = _one_of(sampler, hidden & ~state.mines, True) or _one_of(sampler, hidden, True)
        passed = 0
        while flag and passed < most_moves and game.move(*flag):
            passed += 1
        if game.outcome != WON or not passed:
            return False
    return True
