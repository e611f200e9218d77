"""Lets agents make moves in a live game, one at a time."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

import numpy as np
from fastapi import HTTPException

from mineenv.agent.base import Agent, action_count
from mineenv.agent.lifecycle import call_on_end, find_hook
from mineenv.agent.loop import Ending, ask_for_move, reset_agent
from mineenv.agent.streams import agent_seeds
from mineenv.game.codes import FLAG, OUTCOMES, RESIGNED
from mineenv.plugins.loading import error_with_location
from mineenv.plugins.reads import OURS
from mineenv.plugins.snapshot import edited_files
from mineenv.support.errors import MineenvError, RuleError
from mineenv.support.notices import tell
from mineenv.web.play.agent_odds import AgentOdds
from mineenv.web.play.answers import move_verdict
from mineenv.web.play.catalogue import Catalogue
from mineenv.web.play.entrants import Entrants
from mineenv.web.play.live_game import LiveGame

Turn = dict[str, Any]

_GRACE_SECONDS = 2  # for which the page waits for a cancelled move, or for `on_end`
_agent_threads = threading.BoundedSemaphore(64)


class AgentSession:
    """Each move is thought about in a thread of its own, without the game's lock. So the person
    can always take the game back, and an agent that hangs holds up nothing else."""

    def __init__(self, game: LiveGame, catalogue: Catalogue) -> None:
        self._game, self._catalogue = game, catalogue
        self._lock = threading.Lock()
        self._player: _Player | None = None

    def step(self, name: str) -> Future[Turn]:
        """Starts one move. The result says which and why; `stop` is set if the agent cannot go on.

        A move that is still being thought about is cancelled.
        """
        name = self._catalogue.agents.match(name)
        with self._lock:
            if not (self._player and self._player.can_go_on(name)):
                self._dismiss()
            self._player = self._player or _Player(name, self._game, self._catalogue.agents)
            return self._player.start_move()

    def cancel_move(self) -> None:
        """Discards a move that is still being thought about, and answers its request at once."""
        with self._lock:
            if self._player and self._player.is_thinking:
                self._dismiss()

    def close(self) -> None:
        with self._lock:
            self._dismiss()

    def _dismiss(self) -> None:
        player, self._player = self._player, None
        if player:
            player.dismiss()


class _Player:
    """One agent, for as long as nobody else moves."""

    def __init__(self, name: str, game: LiveGame, entrants: Entrants) -> None:
        self._name, self._game, self._entrants = name, game, entrants
        self._lock = threading.Lock()
        self._agent: Agent | None = None
        self._odds: AgentOdds | None = None
        self._moves: int | None = None  # the game's moves, if the last one was this agent's
        self._turn: Future[Turn] = Future()
        self._asking_thread: int | None = None  # set while the agent's own code runs
        self._ending: tuple[np.ndarray, int] | None = None  # what `on_end` is yet to be told
        self._is_dismissed = self.is_thinking = False

    def can_go_on(self, name: str) -> bool:
        return not self.is_thinking and (name, self._game.moves) == (self._name, self._moves)

    def start_move(self) -> Future[Turn]:
        if not _agent_threads.acquire(blocking=False):
            raise HTTPException(
                429, "Too many agents are thinking. Try again when some have moved."
            )
        self._turn, self._moves, self.is_thinking = Future(), None, True
        self._turn.set_running_or_notify_cancel()
        threading.Thread(target=self._think, daemon=True).start()
        return self._turn

    def dismiss(self) -> None:
        """Closes the agent now or, if it is thinking, when it has stopped."""
        with self._lock:
            self._is_dismissed, was_thinking = True, self.is_thinking
        if not was_thinking:
            self._close_agent()
            return
        _answer(self._turn, _stop("You took the game back."))
        # The built-in agents share compiled code with later games, and have deadlines of their own.
        if self._entrants.agent_class(self._name).__module__.partition(".")[0] not in OURS:
            if self._agent is None:
                self._entrants.stop_waiting_for(self._name)
            _after_grace(self._interrupt)

    def _interrupt(self) -> None:
        """An endless loop would slow every later click. A call that blocks ends when it returns."""
        with self._lock:
            shares_a_client = self._agent is not None and self._agent.concurrency
            if self._asking_thread is not None and not shares_a_client:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._asking_thread), ctypes.py_object(SystemExit)
                )

    def _think(self) -> None:
        future = self._turn
        try:
            turn = self._move()
        except BaseException as error:  # Ctrl-C goes to the main thread, and never to this one
            turn = _stop(_why_failed(self._name, error))
        turn["note"] = self._note()
        _agent_threads.release()
        ending, self._ending = self._ending, None
        if ending and self._agent:
            _after_grace(lambda: _answer(future, turn))  # in case `on_end` blocks
            _call_on_end(self._agent, *ending)
        with self._lock:
            self.is_thinking, is_dismissed = False, self._is_dismissed
        _answer(future, turn)
        if is_dismissed:
            self._close_agent()

    def _move(self) -> Turn:
        game, name = self._game, self._name
        with game.lock:
            view, moves = game.agents_view(), game.moves
            if game.is_over:
                return _stop("The game is over.")
        agent, action = self._ask(view, moves)
        reason = str(agent.reason)
        if self._is_dismissed:
            return _stop("You took the game back.")
        if isinstance(action, Ending):
            self._ending = view, action.outcome
            if action.error:
                return _stop(_why_failed(name, action.error))
            if action.outcome == RESIGNED:
                return _stop(f"{name} resigns. {reason}")
            return _stop(f"{name} made no legal move. {action.detail}")
        with game.lock:
            if game.moves != moves or self._is_dismissed:
                return _stop("You took the game back.")
            if not game.play_for_agent(action):
                return _stop(f"{name} made a move that changes nothing.")
            self._moves, opened = game.moves, game.last_opened
            is_over, after, outcome = game.is_over, game.agents_view(), game.outcome
        if is_over:
            self._ending = after, OUTCOMES.index(outcome)
        cell = action % game.rules.cells
        did = "Opens" if cell == action else "Unflags" if view.flat[cell] == FLAG else "Flags"
        said = f"{did} {divmod(cell, game.rules.cols)}."
        turn = {"cell": cell, "said": f"{said} It says: “{reason}”" if reason else said}
        try:
            turn["marks"] = move_verdict(*opened) if opened and cell == action else {}
            self._odds = self._odds or AgentOdds.of(agent, view)
            turn["odds"] = self._odds.after(action, after) if self._odds and not is_over else None
        except MineenvError as error:  # the move stands, and the agent is not to blame
            turn["marks"] = {"title": "Not judged", "text": str(error)}
        return turn | {"stop": False}

    def _ask(self, view: np.ndarray, moves: int) -> tuple[Agent, int | Ending]:
        rules, failure = self._game.rules, None
        self._asking_thread = threading.get_ident()
        try:
            if self._agent is None:
                self._agent = self._entrants.agent(self._name, rules)
                seed = agent_seeds(self._game.seed, moves).flat[0]
                failure = reset_agent(self._agent, rules, seed)
            agent = self._agent
            return agent, failure or ask_for_move(agent.act, view, action_count(agent, rules))
        finally:
            with self._lock:
                self._asking_thread = None

    def _note(self) -> str:
        """What a watcher should know of the agent, whatever its move."""
        if edited := edited_files(self._entrants.agent_class(self._name).__module__):
            return f"{edited[0].name} has changed. Restart “mineenv play” to use the new code."
        prepared = self._agent.prepared if self._agent else None
        note = prepared.get("note") if isinstance(prepared, dict) else None
        is_bundled = isinstance(prepared, dict) and prepared.get("bundled")
        return f"{self._name}: {note}" if note and is_bundled else ""

    def _close_agent(self) -> None:
        agent, self._agent = self._agent, None
        if agent is not None:
            self._entrants.release(agent)


def _after_grace(work: Callable[[], None]) -> None:
    timer = threading.Timer(_GRACE_SECONDS, work)
    timer.daemon = True
    timer.start()


def _answer(future: Future[Turn], turn: Turn) -> None:
    """The first answer stands: the agent's move, or the news that it was cancelled."""
    with suppress(InvalidStateError):
        future.set_result(turn)


def _call_on_end(agent: Agent, view: np.ndarray, outcome: int) -> None:
    on_end = find_hook(agent, "on_end")
    try:
        warning = on_end and call_on_end(on_end, view, outcome)
    except MineenvError as error:
        warning = str(error)
    if warning:
        tell(f"{type(agent).__name__}: {warning}")


def _why_failed(name: str, error: BaseException) -> str:
    if isinstance(error, RuleError):
        return str(error)
    if isinstance(error, MineenvError):
        return f"{name} cannot play. {error}"
    return f"{name} failed with {error_with_location(error)}."


def _stop(why: str) -> Turn:
    return {"cell": None, "said": why, "stop": True}
