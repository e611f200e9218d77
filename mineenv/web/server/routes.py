"""The routes of the play page. They serve that page alone, and are no public interface."""

import asyncio
import mimetypes
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import FastAPI, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from mineenv.game.codes import FLAG, WARNING
from mineenv.game.files.position_file import mine_text
from mineenv.support.errors import InputError, MineenvError
from mineenv.web.board_view import board_facts
from mineenv.web.play import answers, deals, gallery
from mineenv.web.play.agent_session import AgentSession
from mineenv.web.play.catalogue import Catalogue
from mineenv.web.play.form import Choice, in_form_words, malformed_words
from mineenv.web.play.introductions import introduction
from mineenv.web.play.live_game import Seen
from mineenv.web.play.lobby import Lobby
from mineenv.web.server.gate import Gate
from mineenv.web.server.uploads import read_upload
from mineenv.web.stored.archive import Archive

Json = dict[str, Any]

# Some systems map these to text/plain, and a browser then refuses to load them.
_FILE_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".html": "text/html",
    ".svg": "image/svg+xml",
}


class Move(BaseModel):
    kind: Literal["click", "flag"]
    cell: int


class Turn(BaseModel):
    agent: str = Field(max_length=1000)


class Position(BaseModel):
    cells: list[Annotated[int, Field(ge=WARNING, le=127)]] = Field(min_length=1)
    cols: int = Field(ge=1)
    mine_total: int = Field(ge=0)
    mechanic: str = Field(default="vanilla", pattern=r"^[^\r\n]+$")


class Upload(BaseModel):
    name: str = Field(max_length=300)
    data: deals.Bytes


class Sheet(BaseModel):
    choice: Choice = Choice()
    position: str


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
        return catalogue.options() | {"has_run": archive is not None}

    @app.post("/api/position")
    def position(asked: Position) -> Json:
        if len(asked.cells) % asked.cols:
            raise InputError("The cells do not fill whole rows.")
        view = np.reshape(asked.cells, (-1, asked.cols))
        view[view == WARNING] = FLAG  # a .mine file has no other mark for a known mine
        return {"text": mine_text(view, asked.mine_total, asked.mechanic)}

    @app.post("/api/upload")
    def upload(asked: Upload) -> Json:
        return read_upload(catalogue, asked.name, bytes(asked.data))

    @app.post("/api/sheet")
    def sheet(asked: Sheet) -> Json:
        rules, view = deals.read_position(catalogue, asked.choice, asked.position)
        return (
            board_facts(rules)
            | deals.position_state(rules, view)
            | {
                "answer": answers.next_answer(Seen(rules, view)),
                "form": catalogue.form(asked.choice, rules, True),
                "introduction": introduction(rules.mechanic),
            }
        )

    @app.get("/api/gallery")
    def cards() -> Json:
        return {"cards": gallery.cards(catalogue)}

    @app.get("/api/gallery/{card}")
    def picture(card: int) -> Json:
        return gallery.picture(catalogue, card)

    for suffix, kind in _FILE_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app.mount("/", StaticFiles(directory=Path(__file__).parents[1] / "static", html=True))
    return app


def _add_games(app: FastAPI, catalogue: Catalogue, lobby: Lobby) -> None:
    @app.post("/api/games")
    def new_game(asked: deals.NewGame) -> Json:
        game, name = deals.deal(catalogue, asked), asked.resumes
        if name is None or not lobby.holds(name, game):
            deals.replay(game, asked.moves, asked.seconds)
            name = lobby.add(game, AgentSession(game, catalogue), asked.replaces)
        whole = whole_game(name)
        return whole | {
            "form": catalogue.form(asked.choice, game.rules, asked.layout is not None),
            "introduction": introduction(game.rules.mechanic),
            "remark": "" if whole["moves"] else deals.remark(game),
        }

    @app.get("/api/games/{name}")
    def whole_game(name: str) -> Json:
        game, _ = lobby.find(name)
        with game.lock:  # the seed is text, as JavaScript would round a large number
            return {"id": name, "seed": str(game.seed)} | board_facts(game.rules) | game.state()

    @app.post("/api/games/{name}/move")
    def move(name: str, asked: Move) -> Json:
        game, _ = lobby.find(name)
        with game.lock:
            game.play_for_person(asked.kind, asked.cell)
            return game.state()

    @app.post("/api/games/{name}/step")
    async def step(name: str, asked: Turn) -> Json:
        game, session = lobby.find(name)
        turn = await asyncio.wrap_future(await run_in_threadpool(session.step, asked.agent))

        def state() -> Json:
            with game.lock:
                return game.state() | {"turn": turn}

        return await run_in_threadpool(state)

    @app.post("/api/games/{name}/recall")
    def recall(name: str) -> Json:
        game, session = lobby.find(name)
        session.cancel_move()
        with game.lock:
            return game.state()

    @app.get("/api/games/{name}/answer")
    def answer(name: str, rest: Annotated[list[int] | None, Query()] = None) -> Json:
        game, _ = lobby.find(name)
        with game.lock:
            seen, outcome, last = game.seen(), game.outcome, game.last_opened
        if game.rules.mechanic.puzzle and last:
            return answers.puzzle_verdict(*last)
        if outcome == "won" and not game.rules.mechanic.traits.ends_when_clear:
            return {"title": "Won", "text": "The goal is reached."}
        if outcome == "won":
            return {"title": "Cleared", "text": "Every safe cell is open."}
        if outcome == "lost" and last:
            return answers.loss_verdict(*last)
        return answers.next_answer(seen, rest or ())


def _add_archive(app: FastAPI, archive: Archive) -> None:
    @app.get("/api/run")
    def contents() -> Json:
        return archive.contents()

    @app.get("/api/totals/{series}")
    def totals(series: int) -> Json:
        return archive.totals(series)

    @app.get("/api/run/{series}")
    def games(series: int, outcome: str | None = None, start: int = 0) -> Json:
        return archive.games(series, outcome, start)

    @app.get("/api/run/{series}/{game}")
    def replay(series: int, game: int) -> Json:
        return archive.replay(series, game)


def _our_error(request: Request, error: Exception) -> JSONResponse:
    is_about_settings = request.url.path in ("/api/games", "/api/sheet")
    words = in_form_words(str(error)) if is_about_settings else str(error)
    return JSONResponse({"detail": words}, 400 if isinstance(error, InputError) else 409)


def _malformed(request: Request, error: Any) -> JSONResponse:
    names = [each for each in error.errors()[0]["loc"] if isinstance(each, str)]
    return JSONResponse({"detail": malformed_words(names[-1])}, 400)
