"""The odds that an agent holds, as marks for the board."""

from typing import Any

import numpy as np

from mineenv.agent.base import Agent
from mineenv.game.codes import FLAG, HIDDEN
from mineenv.solver.weighted.odds import Odds

_ONLY_GAME = np.zeros(1, np.int64)


class AgentOdds:
    """Follows the agent's game with an `Odds` of its own.

    The agent's has not yet seen the board on show, and showing it that board would change its play.
    """

    def __init__(self, odds: Odds, first_view: np.ndarray) -> None:
        self._odds = odds
        odds.observe(first_view[None], _ONLY_GAME)

    @classmethod
    def of(cls, agent: Agent, first_view: np.ndarray) -> "AgentOdds | None":
        """None for an agent that has no odds, or that uses them only for single clues."""
        theirs = None if getattr(agent, "role", "") == "trivial" else getattr(agent, "odds", None)
        return cls(Odds(theirs.rules), first_view) if isinstance(theirs, Odds) else None

    def after(self, action: int, view: np.ndarray) -> dict[str, Any]:
        odds = self._odds
        odds.observe(view[None], _ONLY_GAME, [action if action < view.size else -1])
        risks = odds.probabilities(_ONLY_GAME)[0].ravel()
        if odds.contradicted[0]:
            return {"text": "No layout fits its model of the rules, so it has no odds to show."}
        is_closed = np.isin(view.ravel(), (HIDDEN, FLAG))
        is_unsure = is_closed & (risks > 0) & (risks < 1)
        kind = "estimate of" if odds.approximations[0] or odds.ignores else "own figure for"
        return {
            "text": f"The board shows its {kind} each cell's chance of a mine, for its next move.",
            "risks": np.where(is_unsure, risks.astype(object), np.array(None)).tolist(),
            "safe": np.flatnonzero(is_closed & (risks == 0)).tolist(),
            "mines": np.flatnonzero(is_closed & (risks == 1)).tolist(),
        }
