"""Plays a candidate on practice games, and keeps the positions where it went wrong."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

import mineenv
from mineenv_agents.llm.hooked import Hooked
from mineenv_agents.llm.hooks import Cell, Hooks
from mineenv_agents.llm.sandbox import HookError

_MOST_LOSSES_KEPT = 200


class Claim(NamedTuple):
    """What a hook answered in one position."""

    hook: str
    view: np.ndarray
    answer: Any


@dataclass
class Game:
    """A practice game, up to its last move."""

    number: int
    claims: list[Claim] = field(default_factory=list)
    view: np.ndarray | None = None  # before the last move
    opened: Cell | None = None  # by the last move
    reason: str = ""
    was_proved: bool = False
    hit_mine: bool = False
    mines: np.ndarray | None = None  # the truth, once the game is over
    safer: Cell | None = None  # than the cell opened, by all that the rules give away
    risks: tuple[float, float] = 0.0, 0.0  # of the cell opened, and of the safer one


class Trial(NamedTuple):
    """`example` is the game that shows the fault, or else the most avoidable loss."""

    fault: HookError | None
    example: Game | None = None
    wins: int = 0
    progress: float = 0.0


class _OnTrial(Hooked):
    """Plays singly, to see which move ends each game. After one fault it gives up the rest."""

    def __init__(self, hooks: Hooks) -> None:
        super().__init__()
        self.hooks = hooks
        self.fault: HookError | None = None
        self.blunders = 0
        self.first_game: dict[str, Game] = {}  # of each outcome, and of "fault" and "blunder"
        self.losses: list[Game] = []
        self._game = Game(-1)

    def reset(self, rules: mineenv.Rules, rng: np.random.Generator) -> None:
        self._game = Game(self._game.number + 1)
        super().reset(rules, rng)

    def act(self, observation: np.ndarray) -> int | None:
        if self.fault:
            return None
        game = self._game
        game.view, game.opened = observation, None
        try:
            action = super().act(observation)
        except HookError as error:
            self.fault, self.first_game["fault"] = error, game
            return None
        if action is not None and action < self.rules.cells:
            game.opened = divmod(action, self.rules.cols)
        game.was_proved, game.reason = self.moves_are_proved, self.reason
        return action

    def act_batch(self, observations: np.ndarray, games: np.ndarray) -> np.ndarray:
        if self.rules.mechanic.traits.mines_move:
            self._game.claims.clear()  # they were about mines that may be elsewhere now
        if self.hooks.counts is not None:
            self._game.claims.append(Claim("allowed_counts", observations[0], self.hooks.counts))
        return super().act_batch(observations, games)

    def ask(self, game: int, hook: Callable[..., Any], view: np.ndarray, *more: Any) -> Any:
        answer = super().ask(game, hook, view, *more)
        self._game.claims.append(Claim(hook.__name__, view, answer))
        return answer

    def on_end(self, observation: np.ndarray, outcome: str) -> None:
        game = self._game
        game.hit_mine = game.opened is not None and observation[game.opened] == mineenv.EXPLODED
        self.first_game.setdefault(outcome, game)
        if outcome != "won" and len(self.losses) < _MOST_LOSSES_KEPT:
            self.losses.append(game)
        # Where a rule may leave counts wrong, a false proof need not be the hooks' fault.
        is_theirs = self.rules.mechanic.traits.counts_are_true
        if outcome == "lost" and game.hit_mine and game.was_proved and is_theirs:
            self.blunders += 1
            self.first_game.setdefault("blunder", game)


def try_out(code: str, rules: mineenv.Rules, games: int) -> Trial:
    try:
        agent = _OnTrial(Hooks(code, rules))
    except HookError as error:
        return Trial(error)
    played = mineenv.practice(agent, rules, games, with_mines=True)
    for game in [*agent.first_game.values(), *agent.losses]:
        game.mines = played["mines"][game.number]
    if agent.fault:
        return Trial(agent.fault, agent.first_game["fault"])
    if agent.blunders:
        why = (
            f"In {agent.blunders} of {games} games a cell that the hooks proved safe was a mine, "
            "so they rule out something that is possible."
        )
        return Trial(HookError("contradictory", why), agent.first_game["blunder"])
    ends, traits = played["outcome"], rules.mechanic.traits
    fair_ends = ["won", "lost"]
    if traits.mines_move or not traits.ends_when_clear:
        fair_ends += ["resigned", "stalled"]  # sound play can run out of cells, or of moves
    if odd := [end for end in ends if end not in fair_ends]:
        fault = HookError("wrong", f"A practice game ended as {odd[0]}.")
        return Trial(fault, agent.first_game.get(odd[0]))
    for game in agent.losses:
        _find_safer_cell(game, rules)
    example = max(agent.losses, key=lambda game: game.risks[0] - game.risks[1], default=None)
    return Trial(None, example, int((ends == "won").sum()), float(played["progress"].mean()))


def _find_safer_cell(game: Game, rules: mineenv.Rules) -> None:
    if game.view is None or game.opened is None:
        return
    try:
        analysis = mineenv.analyze(game.view, rules.mines, rules.mechanic)
    except mineenv.InputError:
        return  # nothing can be proved under these rules
    risks = np.where(game.view == mineenv.HIDDEN, analysis.probabilities, np.inf).round(6)
    # A risk of 0 is a proof even where the other risks are not exact.
    if (analysis.exact or risks.min() == 0) and risks[game.opened] > risks.min():
        game.safer = divmod(int(risks.argmin()), rules.cols)
        game.risks = float(risks[game.opened]), float(risks.min())
