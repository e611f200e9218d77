"""Runs in the sandbox: builds rules from their source, and puts the plain game beside them."""

import ast
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any

from mineenv.game.mechanic.parts.base import Seeded
from mineenv.game.mechanic.parts.behaviors import MineBehavior
from mineenv.game.mechanic.parts.clues import ClueEncoding, InfoStrategy
from mineenv.game.mechanic.parts.goals import WinCondition
from mineenv.game.mechanic.parts.neighborhoods import Neighborhood
from mineenv.game.mechanic.parts.reveal import RevealStrategy
from mineenv.game.plain.board import PlainBoard
from mineenv.game.plain.cells import Shape, state_of
from mineenv.game.plain.game import PlainGame, Player, Setup
from mineenv.support.errors import InputError

#: In a file, a part of any kind has a seed.
BASES = {base.__name__: base for base in (InfoStrategy, MineBehavior, WinCondition)} | {
    base.__name__: type(base.__name__, (Seeded, base), {})
    for base in (RevealStrategy, Neighborhood, ClueEncoding)
}
_GIVEN = BASES | {"deque": deque, "ABC": ABC, "abstractmethod": abstractmethod}


def run_source(guest: Any, source: str, seed: int) -> dict[str, Any]:
    vars(mineenv := ModuleType("mineenv")).update(BASES, InputError=InputError)
    # The stream of `random` must differ from that of the part's own generator.
    return guest.load(source, _GIVEN | {"mineenv": mineenv}, seed + (1 << 64))


def build(guest: Any, recipe: dict[str, Any], seed: Any) -> Any:
    """`recipe` is `Sandboxed.recipe`."""
    options = {} if recipe["options"] == "{}" else ast.literal_eval(recipe["options"])
    options |= {"seed": seed} if recipe["takes_seed"] else {}
    stream = seed if type(seed) is int else 0  # the learner of clues gives a seed that it watches
    names = guest.watched(recipe["name"], run_source)(guest, recipe["source"], stream)
    part = names[recipe["name"]](**options)
    vars(part).update(recipe["declared"], _seed=seed)
    if not recipe["takes_seed"]:
        vars(part).pop("_rng", None)
    return part


def games(guest: Any, shape: Any, setup: Any, recipes: list[Any]) -> Callable[..., PlainGame]:
    """The recipe of a built-in part names its module."""
    new_game = partial(PlainGame, Shape(*shape), Setup(*setup), guest.explain)

    def make(recipe: dict[str, Any], method: str, seed: int) -> Any:
        if "module" in recipe:
            part = getattr(sys.modules[recipe["module"]], recipe["name"])(**recipe["options"])
            part._seed = seed
        else:
            part = build(guest, recipe, seed)
            vars(part)[method] = guest.watched(recipe["name"], getattr(part, method))
        return part

    methods = "reveal", "clues_at", "on_post_action", "evaluate"
    return lambda seeds, *position: new_game([*map(make, recipes, methods, seeds)], *position)


def beside(guest: Any, recipe: Any, module: str, name: str) -> Any:
    unwatched = SimpleNamespace(load=guest.load, watched=lambda name, function: function)
    run = partial(getattr(sys.modules[module], name), partial(build, unwatched, recipe))
    return lambda: SimpleNamespace(run=run)


def mirrors(guest: Any, recipe: Any, shape: Any) -> Any:
    return partial(Mirror, guest, recipe, Shape(*shape))


def cell_changes(board: Any, held: list[Any]) -> list[Any]:
    """The cells that differ from `held`, which it brings up to date."""
    now = [*map(state_of, board.cells)]
    changes = [[i, *map(bool, c[:3]), int(c[3])] for i, c in enumerate(now) if c != held[i]]
    held[:] = now
    return changes


def apply_changes(board: Any, held: list[Any], changes: list[Any]) -> None:
    for index, *state in changes:
        cell, held[index] = board.cells[index], tuple(state)
        cell.is_mine, cell.is_revealed, cell.is_flagged, cell.adjacent_mines = state


class Mirror:
    """One rule, for a game that is played outside because it also has a part that is a class."""

    def __init__(self, guest: Any, recipe: Any, shape: Shape, seed: int) -> None:
        self._guest, self._part = guest, build(guest, recipe, seed)
        self._board = board = PlainBoard(shape, explain=guest.explain)
        self._held = [*map(state_of, board.cells)]
        vars(board)["reveal"] = self._reveal
        player = Player(0, board.config.mine_damage)
        self._game = SimpleNamespace(board=board, config=board.config, player=player)

    def run(self, method: str, changes: Any, warnings: Any, player: Any, argument: Any) -> Any:
        board, part, game = self._board, self._part, self._game
        apply_changes(board, self._held, changes)
        board.keep_changes()
        board.warnings = {*map(tuple, warnings)}
        vars(game.player).update(player)
        if method == "reveal":
            answer = list(part.reveal(board, *argument) or ())
        elif method == "clues_at":
            answer = part.clues_at(board, [*map(tuple, argument)])
        else:
            opened = [*map(tuple, argument["newly_revealed"])]
            action = argument | {"coords": tuple(argument["coords"]), "newly_revealed": opened}
            answer = [getattr(part, method)(board, game, action), opened]
            answer[0] = answer[0] if method == "evaluate" else None
        numbers = game.player.health, game.player.mines_hit
        return answer, cell_changes(board, self._held), [*board.warnings], *numbers

    def _reveal(self, r: int, c: int) -> list[Any]:
        board = self._board
        if not board.is_free(r, c):
            return []
        if isinstance(self._part, RevealStrategy):
            return list(self._part.reveal(board, r, c))
        changes, opened = self._guest.ask(cell_changes(board, self._held), r, c)
        apply_changes(board, self._held, changes)
        return [*map(tuple, opened)]
