"""The live games, each under a name that only its own tab knows."""

import secrets
import threading
import time

from fastapi import HTTPException

from mineenv.web.live_game import LiveGame
from mineenv.web.seat import AgentSession

MOST_GAMES = 200
_ABANDONED = 30 * 60  # seconds


class Lobby:
    def __init__(self) -> None:
        self._games: dict[str, tuple[LiveGame, AgentSession]] = {}
        self._lock = threading.Lock()

    def add(self, game: LiveGame, seat: AgentSession, replaces: str | None) -> str:
        with self._lock:
            self._games.pop(replaces or "", None)
            if len(self._games) >= MOST_GAMES:
                self._make_room()
            name = secrets.token_urlsafe(12)
            self._games[name] = game, seat
        return name

    def find(self, name: str) -> tuple[LiveGame, AgentSession]:
        if (found := self._games.get(name)) is None:
            raise HTTPException(404, "The server no longer has this game. Start a new one.")
        found[0].touched = time.monotonic()
        return found

    def _make_room(self) -> None:
        """A game that someone is in the middle of is never dropped for a new one."""
        spare = {
            name: game.touched
            for name, (game, _) in self._games.items()
            if game.is_over or not game.moves or time.monotonic() - game.touched > _ABANDONED
        }
        if not spare:
            raise HTTPException(429, f"{MOST_GAMES} games are in progress. Finish one first.")
        del self._games[min(spare, key=spare.__getitem__)]
