"""The live games, each under a name that only its own tab knows."""

import secrets
import threading
import time

from fastapi import HTTPException

from mineenv.web.play.agent_session import AgentSession
from mineenv.web.play.live_game import LiveGame

MOST_GAMES = 200
_ABANDONED_SECONDS = 30 * 60


class Lobby:
    def __init__(self) -> None:
        self._games: dict[str, tuple[LiveGame, AgentSession]] = {}
        self._lock = threading.Lock()

    def add(self, game: LiveGame, session: AgentSession, replaces: str | None) -> str:
        with self._lock:
            dropped = self._games.pop(replaces or "", None)
            if len(self._games) >= MOST_GAMES:
                dropped = self._games.pop(self._least_needed())
            name = secrets.token_urlsafe(12)
            self._games[name] = game, session
        if dropped:
            dropped[1].close()
        return name

    def close(self) -> None:
        for _, session in list(self._games.values()):
            session.close()

    def holds(self, name: str, like: LiveGame) -> bool:
        """Whether the game of that name is still here, and was dealt as `like` was."""
        found = self._games.get(name)
        return found is not None and (found[0].rules, found[0].seed) == (like.rules, like.seed)

    def find(self, name: str) -> tuple[LiveGame, AgentSession]:
        if (found := self._games.get(name)) is None:
            raise HTTPException(404, "The server no longer has this game. Reload to bring it back.")
        found[0].touched = time.monotonic()
        return found

    def _least_needed(self) -> str:
        """A game that someone is in the middle of is never dropped for a new one."""
        spare = {
            name: game.touched
            for name, (game, _) in self._games.items()
            if game.is_over
            or not game.moves
            or time.monotonic() - game.touched > _ABANDONED_SECONDS
        }
        if not spare:
            raise HTTPException(429, f"{MOST_GAMES} games are in progress. Finish one first.")
        return min(spare, key=spare.__getitem__)
