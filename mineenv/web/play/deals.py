"""Turns what the page's address holds into a game: settings, a seed or a layout, and moves."""

import re
import secrets
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from mineenv.arena.arena import Arena
from mineenv.game.codes import FLAG
from mineenv.game.files.layout_file import parse_mbf
from mineenv.game.files.position_file import parse_position
from mineenv.game.layout import Layout
from mineenv.game.rules import Rules
from mineenv.support.errors import InputError
from mineenv.web.play.catalogue import Catalogue
from mineenv.web.play.form import Choice
from mineenv.web.play.live_game import LiveGame

MOST_MOVES = 10_000
_MOVE = re.compile(r"([fa]?)([0-9]{1,5})")

Bytes = list[Annotated[int, Field(ge=0, le=255)]]


class NewGame(BaseModel):
    choice: Choice = Choice()
    layout: Bytes | None = None  # an .mbf file
    moves: str = ""  # as `LiveGame.record` has them, parted by dots
    seconds: float = Field(default=0, ge=0, le=1e9)  # how long those moves took
    replaces: str | None = None
    resumes: str | None = None  # goes on with this game instead, if the server still has it


def deal(catalogue: Catalogue, asked: NewGame) -> LiveGame:
    """The game before any move."""
    seed = secrets.randbelow(10**6) if asked.choice.seed is None else asked.choice.seed
    if asked.layout is None:
        return LiveGame(catalogue.rules(asked.choice), seed)
    board, mines = parse_mbf(bytes(asked.layout), "The layout")
    rules = catalogue.rules(asked.choice, board)
    if rules.mechanic.no_guess:
        return LiveGame(rules, seed, mines, _start_without_guess(rules, mines))
    return LiveGame(rules, seed, mines)


def replay(game: LiveGame, moves: str, seconds: float) -> None:
    written = moves.split(".") if moves else []
    if len(written) > MOST_MOVES:
        raise InputError(f"An address holds up to {MOST_MOVES:,} moves, and this one has more.")
    for number, text in enumerate(written, 1):
        move = _MOVE.fullmatch(text)
        actions = game.rules.cells * (2 if text.startswith("a") else 1)
        if not move or int(move[2]) >= actions or game.is_over:
            raise InputError(
                f"Move {number} of this address, {text[:20]!r}, cannot be made on its board. "
                "Check that the whole link was copied."
            )
        if move[1] == "a":
            game.play_for_agent(int(move[2]))
        else:
            game.play_for_person("flag" if move[1] else "click", int(move[2]))
    game.add_seconds(seconds)


def remark(game: LiveGame) -> str:
    """What a player needs to be told about a deal."""
    if not game.is_over or game.moves:
        return ""
    if game.rules.mechanic.turbo:
        return (
            "Turbo finished this game from its given start, before any move of yours. "
            "Turn Turbo off, or choose a harder board."
        )
    return "The given start finished this game, before any move of yours. Choose a harder board."


def read_position(catalogue: Catalogue, choice: Choice, position: str) -> tuple[Rules, np.ndarray]:
    """`position` is a `.mine` file, with a dot for each line break."""
    view, mines = parse_position(position.replace(".", "\n"), "The position")
    size = {"board": "{}x{}/{}".format(*view.shape, mines), "first_click": "any"}
    return catalogue.rules(choice.model_copy(update=size)), view


def position_state(rules: Rules, view: np.ndarray) -> dict[str, Any]:
    """A position has no known mines, so it stands in for the cells of an unplayed game."""
    flags = int(np.count_nonzero(view == FLAG))
    shown = {"cells": view.ravel().tolist(), "mines_left": rules.mines - flags}
    shown["goal"] = {"counts": "Cells open", "done": int((view >= 0).sum()), "needed": None}
    return LiveGame(rules, 0).state() | shown | {"outcome": "playing", "ending": "", "mines": None}


def _start_without_guess(rules: Rules, mines: np.ndarray) -> int:
    """An `.mbf` file names no start, so this finds a zero from which logic clears the board."""
    arena, mined = Arena(rules), {divmod(cell, rules.cols) for cell in mines.tolist()}
    cells = (divmod(cell, rules.cols) for cell in range(rules.cells))
    zeros = {cell for cell in cells if mined.isdisjoint([cell, *rules.neighbors(*cell)])}
    while zeros:
        row, col = start = min(zeros)
        with suppress(InputError):
            arena.deal(0, 0, 0, [Layout(mines, row * rules.cols + col)])
            return row * rules.cols + col
        # A zero that reads as one leads to the zeros around it, so those would fail as well.
        failed = {start}
        while failed:
            zeros -= failed
            around = {near for cell in failed for near in rules.neighbors(*cell)}
            failed = around & zeros if rules.plain_counts else set()
    raise InputError("This layout needs a guess from every zero. Play it with No-guess off.")
