"""A replay as a GIF, with each move's judgement under the board."""

import io
import textwrap
from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mineenv.render.picture import board_picture
from mineenv.replay.replay import Replay
from mineenv.solver.explain.judge import Verdict
from mineenv.support.errors import InputError

_MOST_PIXELS = 400_000_000  # over all frames, which are held in memory
_NARROWEST, _CAPTION = 400, 64
_MILLISECONDS = {Verdict.FORCED_GUESS: 1500, Verdict.BLUNDER: 1500}


def as_gif(replay: Replay) -> bytes:
    rules, moves = replay.rules, len(replay.record["moves"])
    size = min(28, int((_MOST_PIXELS / (moves + 1) / rules.cells) ** 0.5))
    if size < 8:
        raise InputError(f"{moves:,} moves on this board are too many for a GIF. Leave out --gif.")
    draw = partial(board_picture, cell_size=size, rules=rules)
    frames, durations, view = [], [], replay.start
    for number, step in enumerate(replay.steps(), 1):
        picture = draw(step.before, [step.cell], texts=step.texts)
        frames.append(_frame(picture, f"{number}. {step.describe()}"))
        durations.append(_MILLISECONDS.get(step.judgement.verdict, 250))
        view = step.after
    ending = "{outcome}, with progress {progress:.3f}.".format(**replay.record).capitalize()
    frames.append(_frame(draw(view, mines=replay.mines, texts=replay.texts), ending))
    file = io.BytesIO()
    timing = [*durations, 4000]
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=timing, loop=0)
    return file.getvalue()


def _frame(picture: np.ndarray, caption: str) -> Image.Image:
    board = Image.fromarray(picture)
    frame = Image.new("RGB", (max(board.width, _NARROWEST), board.height + _CAPTION), "white")
    frame.paste(board, ((frame.width - board.width) // 2, 0))
    text = textwrap.fill(caption, frame.width // 7)
    ImageDraw.Draw(frame).text((8, board.height + 6), text, "#1f2633", ImageFont.load_default(13))
    return frame.quantize(128, Image.Quantize.FASTOCTREE)
