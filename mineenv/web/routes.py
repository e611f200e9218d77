"""The routes of the play page. They serve that page alone, and are no public interface."""

import asyncio
import mimetypes
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from mineenv.errors import InputError, MineenvError
from mineenv.game.codes import WARNING
from mineenv.game.files.layout_file import parse_mbf
from mineenv.game.files.position_file import mine_text
from mineenv.web import answers
from mineenv.web.agent_session import AgentSession
from mineenv.web.archive import Archive
from mineenv.web.board_view import board_facts
from mineenv.web.catalogue import Catalogue
from mineenv.web.form import Choice
from mineenv.web.gate import Gate
from mineenv.web.live_game import LiveGame
from mineenv.web.lobby import Lobby

Json = dict[str, Any]

# Some systems map these to text/plain, and a browser then refuses to load them.
_FILE_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".html": "text/html",
    ".svg": "image/svg+xml",
}


class NewGame(BaseModel):
    choice: Choice = Choice()
    layout: list[Annotated[int, Field(ge=0, le=255)]] | None = None  # the bytes of an .mbf file
    replaces: str | None = None


class Move(BaseModel):
    kind: Literal["click", "flag"]
    cell: int


class Turn(BaseModel):
    agent: str = Field(max_length=1000)


class Position(BaseModel):
    cells: list[Annotated[int, Field(ge=WARNING, le=127)]] = Field(min_length=1)
    cols: int = Field(ge=1)
    mine_total: int = Field(ge=0)


def build_app(catalogue: Catalogue, archive: Archive | None, host: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Gate, host=host)
    app.add_exception_handler(MineenvError, _our_error)
    app.add_exception_handler(RequestValidationError, _malformed)
    app.state.lobby = Lobby()
    _add_games(app, catalogue, app.state.lobby)
    if archive is not None:
        _add_archive(app, archive)

    @app.get("/api/options")
    def options() -> Json:
        return catalogue.options() | {"run": archive and archive.contents()}

    @app.post("/api/position")
    def position(asked: Position) -> Json:
        if WARNING in asked.cells:
            raise InputError("A position file cannot hold a warning. Save a position without one.")
        if len(asked.cells) % asked.cols:
            raise InputError("The cells do not fill whole rows.")
        return {"text": mine_text(np.reshape(asked.cells, (-1, asked.cols)), asked.mine_total)}

    for suffix, kind in _FILE_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _add_games(app: FastAPI, catalogue: Catalogue, lobby: Lobby) -> None:
    @app.post("/api/games")
    def new_game(asked: NewGame) -> Json:
        board, mines = None, None
        if asked.layout is not None:
            board, mines = parse_mbf(bytes(asked.layout), "The file")
        seed = secrets.randbelow(10**6) if asked.choice.seed is None else asked.choice.seed
        game = LiveGame(catalogue.rules(asked.choice, board), seed, mines)
        return whole_game(lobby.add(game, AgentSession(game, catalogue), asked.replaces))

    @app.get("/api/games/{name}")
    def whole_game(name: str) -> Json:
        game, _ = lobby.find(name)
        with game.lock:  # the seed is text, as JavaScript would round a large number
            return {"id": name, "seed": str(game.seed)} | board_facts(game.rules) | game.state()

    @app.post("/api/games/{name}/move")
    def move(name: str, asked: Move) -> Json:
        game, _ = lobby.find(name)
        with game.lock:
            (game.click if asked.kind == "click" else game.toggle_flag)(asked.cell)
            return game.state()

    @app.post("/api/games/{name}/step")
    async def step(name: str, asked: Turn) -> Json:
        game, session = lobby.find(name)

        def take_turn() -> Json:
            turn = session.step(asked.agent)
            with game.lock:
                return game.state() | {"turn": turn}

        return await _in_own_thread(take_turn)

    @app.post("/api/games/{name}/recall")
    def recall(name: str) -> Json:
        game, session = lobby.find(name)
        with game.lock:
            session.cancel_move()
            return game.state()

    @app.get("/api/games/{name}/answer")
    def answer(name: str) -> Json:
        game, _ = lobby.find(name)
        with game.lock:
            view, outcome, last = game.view, game.outcome, game.last_opened
        if outcome == "won" and not game.rules.mechanic.traits.ends_when_clear:
            return {"title": "Won", "text": "The goal is reached."}
        if outcome == "won":
            return {"title": "Cleared", "text": "Every safe cell is open."}
        if outcome == "lost" and last:
            return answers.loss_verdict(game.rules, *last)
        return answers.next_answer(game.rules, view)


def _add_archive(app: FastAPI, archive: Archive) -> None:
    @app.get("/api/run/{series}")
    def games(series: int, outcome: str | None = None, start: int = 0) -> Json:
        return archive.games(series, outcome, start)

    @app.get("/api/run/{series}/{game}")
    def replay(series: int, game: int) -> Json:
        return archive.replay(series, game)


_agent_threads = threading.BoundedSemaphore(64)


async def _in_own_thread(work: Callable[[], Json]) -> Json:
    """So that slow agents neither use up the server's threads nor keep it from stopping."""
    if not _agent_threads.acquire(blocking=False):
        raise HTTPException(429, "Too many agents are thinking. Try again when some have moved.")
    future: Future[Json] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)
        finally:
            _agent_threads.release()

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def _our_error(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 400 if isinstance(error, InputError) else 409)


def _malformed(request: Request, error: Any) -> JSONResponse:
    first = error.errors()[0]
    return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}."}, 400)
