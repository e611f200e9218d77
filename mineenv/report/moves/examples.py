"""Example losses: the last board, beside what was said if the agent keeps a transcript."""

from collections import deque
from collections.abc import Container, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from mineenv.replay.replay import Replay
from mineenv.replay.transcript import Passage, instructions, passages
from mineenv.report.moves import commands
from mineenv.report.moves.access import first_games, lost_records
from mineenv.report.sentences.phrases import place_name
from mineenv.report.statistics import agents
from mineenv.report.statistics.sample import Sample
from mineenv.report.summary import Summary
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
    chosen = _exam_losses(summary) if summary.is_exam else {}
    for sample in () if summary.is_exam else summary.samples:
        if len(chosen) < _MOST_SERIES and (losses := _telling_losses(sample, chosen)):
            chosen[sample] = losses
    return [
        _example(
            f"{source.series.agent} on {place_name(summary, *sample.setting)}, game {game}",
            source,
            game,
            trust_code or sample.setting in played,
        )
        for sample, losses in chosen.items()
        for source, game in losses
    ]


def _exam_losses(summary: Summary) -> dict[Sample, list[tuple[Source, int]]]:
    """One in each tier for each agent and part. The scale gives them only if it stands alone."""
    losers = [s for s in summary.samples if s.outcomes["lost"] and agents.role(s) != "luck"]
    first: dict[tuple[str, str, int], Sample] = {}
    for sample in [s for s in losers if agents.role(s) != "trivial"] or losers:
        if item := sample.sources[0].series.exam:
            first.setdefault((sample.agent, item.part, item.tier), sample)
    return {each: [next(_losses(each))[:2]] for each in islice(first.values(), _MOST_SERIES)}


def _telling_losses(sample: Sample, shown: Iterable[Sample]) -> list[tuple[Source, int]]:
    """With no transcript, an agent gets one: a blunder, or for a user's agent any loss."""
    role = agents.role(sample)
    if role == "luck" or not sample.outcomes["lost"]:
        return []
    losses = list(islice(_losses(sample), _EXAMPLES))
    if losses and all(has_transcript for _, _, has_transcript in losses):
        return [(source, game) for source, game, _ in losses]
    if any(other.agent == sample.agent for other in shown):
        return []
    if sample.first_blunder:
        return [sample.first_blunder]
    return [] if role else [(source, game) for source, game, _ in losses[:1]]


def _losses(sample: Sample) -> Iterator[tuple[Source, int, bool]]:
    for source, lost in first_games(sample, partial(lost_records, column="transcript")):
        yield source, lost["game"], lost["transcript"] is not None


def _example(title: str, source: Source, game: int, trust_code: bool) -> Example:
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
    if source.series.exam:
        verdict += f" The rule: {replayed.rules.mechanic.clues.describe()}"
    if asked_at is not None and asked_at < moves - 1:
        verdict += f" The agent's last reply came before move {asked_at + 1}."
    board = board_text(step.before, [step.cell], rules=replayed.rules, texts=step.texts)
    return Example(
        title,
        printable(board),
        verdict,
        _shortened(instructions(transcript)),
        _shortened(said.get(asked_at, [])),
        commands.watch(source, game),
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
