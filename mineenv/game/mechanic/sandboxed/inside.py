"""What a rule finds in the sandbox. This file is read as text, and runs in Monty before the rule.

It shares its globals with the rule, so its own names start with `_me`. The rule can change any of
them, which is why the host checks all that comes back.
"""

import random
from collections import deque  # rules use it with no import
from typing import Any

_me_written: set[int] = set()


class _me_Part:
    def __init__(self, seed: Any = None) -> None:
        self._seed = seed or 0
        self._rng = random.Random(_me_seed(seed))

    def summary(self) -> dict[str, Any]:
        return {}

    def _draw(self, index: int) -> float:
        mask = (1 << 64) - 1
        word = (self._seed + (index + 1) * 0x9E3779B97F4A7C15) & mask
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & mask
        word = (word ^ word >> 27) * 0x94D049BB133111EB & mask
        return ((word ^ word >> 31) >> 11) * 2.0**-53


class RevealStrategy(_me_Part):
    pass


class MineBehavior(_me_Part):
    pass


class WinCondition(_me_Part):
    pass


class InfoStrategy(_me_Part):
    pass


class ClueEncoding(_me_Part):
    pass


class Neighborhood(_me_Part):
    offsets: Any = ()

    def neighbors(self, r: int, c: int, rows: int, cols: int) -> Any:
        is_method = type(self.offsets) is type(_me_seed)
        return [(r + dr, c + dc) for dr, dc in (self.offsets() if is_method else self.offsets)]


class Cell:
    def __init__(self, index: int) -> None:
        self._me_index = index
        self.is_mine = self.is_revealed = self.is_flagged = False
        self.adjacent_mines = 0


class Config:
    def __init__(self, settings: dict[str, Any]) -> None:
        for name, value in settings.items():
            setattr(self, name, value)


class Player:
    def _me_load(self, numbers: Any, damage: int) -> None:
        self.health, self.mines_hit, self.moves, self.cells_revealed = numbers
        self._damage = damage

    def take_damage(self) -> None:
        self.health = max(self.health - self._damage, 0)
        self.mines_hit += 1

    def is_alive(self) -> bool:
        return self.health > 0

    def metrics(self) -> dict[str, int]:
        return {
            "moves": self.moves,
            "cells_revealed": self.cells_revealed,
            "mines_hit": self.mines_hit,
            "health_remaining": self.health,
        }


class Game:
    def __init__(self, board: Any) -> None:
        self.board, self.config, self.player = board, board.config, Player()


class Board:
    """A copy of `PlainBoard`. A test holds the two equal."""

    def __init__(self, settings: dict[str, Any], wrap: bool, around: list[list[int]]) -> None:
        self.config: Any = Config(settings)
        rows, cols = settings["rows"], settings["cols"]
        self._rows, self._cols, self._wrap = rows, cols, wrap
        self.cells = [Cell(index) for index in range(rows * cols)]
        self.grid = tuple([tuple(self.cells[r * cols : (r + 1) * cols]) for r in range(rows)])
        places = [divmod(index, cols) for index in range(rows * cols)]
        self._around = [[places[index] for index in each] for each in around]
        self.warnings: set[Any] = set()

    def neighbors(self, r: int, c: int) -> list[Any]:
        if 0 <= r < self._rows and 0 <= c < self._cols:
            return self._around[r * self._cols + c].copy()
        raise IndexError(f"cell ({r}, {c}) is off the board")

    def in_bounds(self, r: int, c: int) -> bool:
        return 0 <= r < self._rows and 0 <= c < self._cols

    def offset(self, start: Any, end: Any) -> Any:
        down, across = end[0] - start[0], end[1] - start[1]
        if not self._wrap:
            return down, across
        rows, cols = self._rows, self._cols
        return (down + rows // 2) % rows - rows // 2, (across + cols // 2) % cols - cols // 2

    def mines(self) -> list[Any]:
        return [divmod(cell._me_index, self._cols) for cell in self.cells if cell.is_mine]

    def is_free(self, r: int, c: int) -> bool:
        if not self.in_bounds(r, c):
            return False
        cell = self.grid[r][c]
        return not (cell.is_mine or cell.is_revealed or cell.is_flagged)

    def is_solved(self) -> bool:
        return not [cell for cell in self.cells if not (cell.is_revealed or cell.is_mine)]

    def flags_placed(self) -> int:
        return len([cell for cell in self.cells if cell.is_flagged and not cell.is_revealed])

    def reveal(self, r: int, c: int) -> Any:
        if not self.is_free(r, c):
            return []
        if isinstance(_me.part, RevealStrategy):
            return _me.part.reveal(self, r, c)  # type: ignore[attr-defined]
        changes, opened = _me_reveal(_me_writes(), r, c)  # type: ignore[name-defined]  # noqa: F821
        _me_update(changes)
        return opened

    def reveal_mine(self, r: int, c: int) -> None:
        _me_write(self.grid[r][c]).is_revealed = True

    def move_mine(self, src: Any, dst: Any) -> bool:
        if not (self.in_bounds(*src) and self.grid[src[0]][src[1]].is_mine and self.is_free(*dst)):
            return False
        _me_write(self.grid[src[0]][src[1]]).is_mine = False
        _me_write(self.grid[dst[0]][dst[1]]).is_mine = True
        return True

    def toggle_flag(self, r: int, c: int) -> bool:
        cell, limit = self.grid[r][c], self.config.flag_limit
        is_full = limit is not None and self.flags_placed() >= limit
        if cell.is_revealed or (is_full and not cell.is_flagged):
            return False
        _me_write(cell).is_flagged = not cell.is_flagged
        return True

    def recompute_adjacency(self) -> None:
        mines = set(self.mines())
        for cell in self.cells:
            if not cell.is_mine:
                count = len(mines.intersection(self._around[cell._me_index]))
                if cell.adjacent_mines != count:
                    _me_write(cell).adjacent_mines = count


class _me:
    part: Any = None
    board: Any = None
    game: Any = None


# What the rewritten source calls.


class _me_Static:
    """Stands for a static or class method: unlike a function, it is not bound to an instance."""

    def __init__(self, function: Any, *first: Any) -> None:
        self.function, self.first = function, first

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.function(*self.first, *args, **keywords)


class _me_Property:
    def __init__(self, function: Any) -> None:
        self.function = function


def _me_cached(function: Any, maxsize: Any) -> Any:
    answers: dict[Any, Any] = {}

    def cached(*args: Any, **keywords: Any) -> Any:
        key = args, tuple(keywords.items())
        answer = answers.pop(key) if key in answers else function(*args, **keywords)
        answers[key] = answer
        if maxsize is not None and len(answers) > maxsize:
            answers.pop(next(iter(answers)))
        return answer

    return cached


def _me_read(owner: Any, name: str) -> Any:
    value = getattr(owner, name)
    return value.function(owner) if isinstance(value, _me_Property) else value


def _me_getattr(owner: Any, name: str, *default: Any) -> Any:
    value = getattr(owner, name, *default)
    return value.function(owner) if isinstance(value, _me_Property) else value


def _me_method(owner: Any, name: str, call: Any) -> Any:
    """Monty can call a method of a built-in type, but cannot hand it over."""
    if hasattr(owner, name):
        return getattr(owner, name)
    if owner in (str, list, set, dict):
        return call
    if isinstance(owner, (str, list, tuple, set, frozenset, dict, deque, random.Random)):
        return lambda *args, **keywords: call(owner, *args, **keywords)
    return getattr(owner, name)


def _me_fold(method: Any, owner: Any, *others: Any) -> Any:
    """Monty's sets take one other set at a time."""
    if owner is set or owner is frozenset:
        owner, others = others[0], others[1:]
    if not isinstance(owner, (set, frozenset)):
        return method(owner, *others)
    for other in others:
        owner = method(owner, other)
    return owner if others else owner.copy()


def _me_refill(change: Any, values: Any, *others: Any) -> None:
    for other in others:
        changed = change(values, other)
        values.clear()
        values.update(changed)


def _me_cut(values: Any, start: Any, stop: Any, step: Any) -> None:
    for index in sorted(range(len(values))[start:stop:step], reverse=True):
        values.pop(index)


def _me_hash(value: Any) -> int:
    """CPython's, for whole numbers and tuples of them. Rules seed generators with it."""
    if isinstance(value, int):
        size = abs(value) % ((1 << 61) - 1)
        return size if value >= 0 else -2 if size == 1 else -size
    if not isinstance(value, tuple):
        return hash(value)
    mask, word = (1 << 64) - 1, 2870177450012600261  # the constants are xxHash's
    for each in value:
        word = (word + _me_hash(each) * 14029467366897019727) & mask
        word = (word << 31 & mask | word >> 33) * 11400714785074694791 & mask
    word = (word + (len(value) ^ 2870177450012600261 ^ 3527539)) & mask
    return word - (word >> 63 << 64)


class _me_heapq:
    """A sorted list is a heap."""

    heapify = _me_Static(lambda heap: heap.sort())
    heappush = _me_Static(lambda heap, item: heap.append(item) or heap.sort())
    heappop = _me_Static(lambda heap: heap.pop(0))
    nsmallest = _me_Static(lambda n, values, key=None: sorted(values, key=key)[: max(n, 0)])
    nlargest = _me_Static(
        lambda n, values, key=None: sorted(values, key=key, reverse=True)[: max(n, 0)]
    )


class _me_operator:
    itemgetter = _me_Static(
        lambda *keys: lambda x: x[keys[0]] if len(keys) == 1 else tuple([x[k] for k in keys])
    )
    add = _me_Static(lambda a, b: a + b)
    mul = _me_Static(lambda a, b: a * b)
    xor = _me_Static(lambda a, b: a ^ b)


class _me_string:
    ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
    ascii_uppercase = ascii_lowercase.upper()
    ascii_letters = ascii_lowercase + ascii_uppercase
    digits = "0123456789"


def _me_write(owner: Any) -> Any:
    if isinstance(owner, Cell):
        _me_written.add(owner._me_index)
    return owner


def _me_seed(seed: Any = None) -> Any:
    """A generator that is given no seed follows the game's."""
    return random.getrandbits(64) if seed is None else seed


def _me_iterator(values: Any) -> Any:
    """Monty makes a list of a generator expression."""
    return iter(values) if isinstance(values, list) else values


# What the host calls.


def _me_build(cls: Any, keywords: dict[str, Any], seed: int) -> None:
    part = _me.part = cls(**keywords)
    part._seed = seed
    if "seed" not in keywords or not hasattr(part, "_rng"):
        part._rng = random.Random(seed)


def _me_update(changes: list[Any]) -> None:
    cells = _me.board.cells
    for index, state in changes:
        cell = cells[index]
        cell.is_mine, cell.is_revealed, cell.is_flagged, cell.adjacent_mines = state


def _me_writes() -> list[Any]:
    cells = [_me.board.cells[index] for index in sorted(_me_written)]
    _me_written.clear()
    return [
        (c._me_index, bool(c.is_mine), bool(c.is_revealed), bool(c.is_flagged), c.adjacent_mines)
        for c in cells
    ]


def _me_play(task: Any, changes: list[Any], warnings: Any, arguments: Any) -> Any:
    _me_update(changes)
    _me.board.warnings = set(warnings)
    answer = task(_me.part, _me.board, *arguments)
    return answer, _me_writes(), list(_me.board.warnings)


def _me_open(part: Any, board: Any, r: int, c: int) -> Any:
    return list(part.reveal(board, r, c) or ())


def _me_clues(part: Any, board: Any, cells: Any) -> Any:
    return [part.encode(board, r, c) for r, c in cells]


def _me_game(board: Any, player: Any) -> Any:
    """It lasts as long as the board, since a rule may keep its notes on it."""
    if _me.game is None or _me.game.board is not board:
        _me.game = Game(board)
    _me.game.player._me_load(player, board.config.mine_damage)
    return _me.game


def _me_act(part: Any, board: Any, player: Any, action: Any) -> Any:
    game = _me_game(board, player)
    part.on_post_action(board, game, action)
    return list(action["newly_revealed"]), game.player.health, game.player.mines_hit


def _me_judge(part: Any, board: Any, player: Any, action: Any) -> Any:
    game = _me_game(board, player)
    return part.evaluate(board, game, action), game.player.health, game.player.mines_hit


def _me_listed(values: Any) -> Any:
    return None if values is None else list(values)
