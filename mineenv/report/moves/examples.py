"""Example losses of an agent that keeps a transcript: the last board, beside what was said."""

from collections import deque
from collections.abc import Container
from typing import NamedTuple

import numpy as np

from mineenv.game.codes import LOST
from mineenv.replay.replay import Replay, play_command
from mineenv.replay.transcript import Passage, instructions, passages
from mineenv.report.statistics.sample import Sample
from mineenv.report.summary import Summary
from mineenv.storage.shard import outcome_codes
from mineenv.storage.stored import Source
from mineenv.support.errors import MineenvError
from mineenv.support.notices import printable
from mineenv.text.board import board_text

_EXAMPLES, _MOST_SERIES = 2, 12
_LONGEST = 6000  # characters of one passage
_MOST_PASSAGES = 12


class Example(NamedTuple):
    title: str
    board: str
    verdict: str
    instructions: list[Passage]
    passages: list[Passage]
    command: str = ""  # opens the game in the browser


def example_losses(
    summary: Summary, trust_code: bool = False, played: Container[tuple[str, str]] = ()
) -> list[Example]:
    """`played` has the boards and mechanics that this process has just run, and so trusts."""
    found: list[list[tuple[Sample, Source, int]]] = []
    for sample in summary.samples:
        if len(found) < _MOST_SERIES and sample.outcomes["lost"]:
            losses = [(sample, *loss) for loss in _first_losses(sample)]
            found += [losses] if losses else []
    return [
        _example(sample, source, game, trust_code or (sample.board, sample.mechanic) in played)
        for losses in found
        for sample, source, game in losses
    ]


def _first_losses(sample: Sample) -> list[tuple[Source, int]]:
    found: list[tuple[Source, int]] = []
    for source in sample.sources:
        for games, table in source.run.tables(source.place, ("outcome", "transcript")):
            for row in np.flatnonzero(outcome_codes(table["outcome"]) == LOST).tolist():
                if not table["transcript"][row].is_valid:
                    return found  # so an agent that keeps none costs one read
                found.append((source, games[row]))
                if len(found) == _EXAMPLES:
                    return found
    return found


def _example(sample: Sample, source: Source, game: int, trust_code: bool) -> Example:
    title = f"{source.series.agent} on {sample.board} {sample.mechanic}, game {game}"
    try:
        replayed = Replay(source, game, trust_code)
        last = deque(replayed.steps(), maxlen=1)
    except MineenvError as error:
        return Example(title, "", f"It cannot be shown. {error}", [], [])
    if not last:
        return Example(title, "", "It was lost before any move.", [], [])
    step, moves = last[0], len(replayed.record["moves"])
    transcript = replayed.record["transcript"]
    said = passages(transcript)
    # One reply may name several moves, so the last of them may have no entry of its own.
    asked_at = max((move for move in said if move is not None and move < moves), default=None)
    verdict = f"Move {moves}. {step.describe()}"
    if asked_at is not None and asked_at < moves - 1:
        verdict += f" The agent's last reply came before move {asked_at + 1}."
    board = board_text(step.before, [step.cell], rules=replayed.rules, texts=step.texts)
    return Example(
        title,
        printable(board),
        verdict,
        _shortened(instructions(transcript)),
        _shortened(said.get(asked_at, [])),
        play_command(source, game),
    )


def _shortened(said: list[Passage]) -> list[Passage]:
    """Keeps the ends, where answers stand, and says what it leaves out."""
    kept = [
        Passage(f"{heading} (the last {_LONGEST:,} of {len(text):,} characters)", text[-_LONGEST:])
        if len(text) > _LONGEST
        else Passage(heading, text)
        for heading, text in said[-_MOST_PASSAGES:]
    ]
    if left_out := len(said) - len(kept):
        kept.insert(0, Passage("Left out", f"{left_out:,} earlier passages. Replay the game."))
    return kept
