"""Plays candidates in an ordinary run, and reads from it a score or a fault for each."""

import hashlib
import json
import math
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import ascii_letters
from typing import Any

import numpy as np

from mineenv.agent.roles import Role, agent_for
from mineenv.bench.plan.entries import RequestedSpec
from mineenv.bench.plan.experiment import Experiment
from mineenv.bench.run.runner import ExecutionOptions, Runner
from mineenv.game.codes import WON
from mineenv.game.rules import Rules
from mineenv.report.statistics.sample import Games, Sample, Setting
from mineenv.report.summary import Row, Summary
from mineenv.search.records import Candidate, Score
from mineenv.search.scoring import SKILL, Scoring
from mineenv.solver.weighted.odds import Odds
from mineenv.storage.manifest import FILE_NAME
from mineenv.storage.stored import StoredRun
from mineenv.support.errors import RuleError

BROKEN, TOO_SLOW, UNWINNABLE = "broken", "too slow", "cannot be won"
BLIND, GUESSWORK = "won without reading a clue", "mostly guesswork"
_GAME_SECONDS = 10
_MOST_APPROXIMATIONS = 3  # in a game, on average; each is a count that spent its whole budget
_BLIND_WIN_RATE = 0.25
_MOST_GUESSES = 0.05  # in a game, for each cell of the board
_ALIKE_BUT_FOR = 0.05  # of the games, since a tie between guesses may fall another way

Players = dict[Role, Sample]


@dataclass(frozen=True)
class Trial:
    """What some games of one candidate showed."""

    score: Score | None = None
    fault: tuple[str, str] | None = None  # its kind and its reason
    games_digest: str = ""  # under skill: of both agents' moves, outcome and progress in each game
    endings: str = ""  # under reasoning: a letter a game, for how it ended for both players

    def plays_like(self, other: "Trial") -> bool:
        if self.score is None or other.score is None or self.fault:
            return False
        if not self.endings:
            return self.games_digest == other.games_digest
        differing = sum(map(str.__ne__, self.endings, other.endings))
        return differing <= math.ceil(len(self.endings) * _ALIKE_BUT_FOR)


def digest(value: Any) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=8).hexdigest()


def play(
    candidates: Mapping[str, Candidate],
    games: int,
    seed: int,
    folder: Path,
    options: ExecutionOptions,
    scoring: Scoring,
) -> dict[str, Trial]:
    """By the labels given. A run that is in the folder already is resumed."""
    rules = {label: candidate.rules() for label, candidate in candidates.items()}
    experiment = Experiment(
        agents=[_entrant(role) for role in scoring.roles],
        mechanics=[
            RequestedSpec(each.mechanic, label=label, board=each.board.name)
            for label, each in rules.items()
        ],
        games=games,
        seed=seed,
        timeout=_GAME_SECONDS,
    )
    runner = Runner(experiment, options)
    if not (folder / FILE_NAME).exists():
        shutil.rmtree(folder, ignore_errors=True)  # what is left of a run that was being removed
    with suppress(RuleError):  # every rule failed, and the run says why
        runner.run(folder, "mineenv search")
    run = StoredRun(folder)
    trials = {
        each.mechanic: Trial(fault=(BROKEN, why))
        for each in run.manifest.series
        if (why := each.rule_error or each.unsupported_reason)
    }
    if len(trials) < len(rules):
        summary = Summary.of_runs([folder])
        for setting, samples in summary.groups.items():
            if (label := samples[0].sources[0].series.mechanic) not in trials:
                by_name = {sample.agent: sample for sample in samples}
                players = {role: by_name[name] for role, name in scoring.agents.items()}
                score = _score(scoring, candidates[label], players, summary, setting)
                fault = _fault(scoring, rules[label], players)
                trials[label] = (
                    Trial(score, fault, _games_digest(players["general"], players["luck"]))
                    if scoring is SKILL
                    else Trial(
                        score, fault, endings=_endings(players["general"], players["trivial"])
                    )
                )
    return trials


def _entrant(role: Role) -> RequestedSpec:
    name = agent_for(role)
    return RequestedSpec(f"{name}:count_guesses=true" if role == "general" else name, label=name)


def _score(
    scoring: Scoring, candidate: Candidate, players: Players, summary: Summary, setting: Setting
) -> Score:
    def row(table: list[Row]) -> Row:
        return next(each for each in table if (each["board"], each["mechanic"]) == setting)

    best, luck = players["general"], players["luck"]
    skill, notes, guesses = row(summary.skill_spread), _notes(best), best.usage["guesses"]
    if scoring is SKILL:
        scored = skill
        measures = float(luck.mean_progress), 100 * guesses / max(sum(_column(best, "opened")), 1)
        if best.ends_early:
            wins = row(summary.win_spread)
            notes.append(
                "Its goal can end a game before the board is clear, which cuts progress short. Its "
                "win spread is {:.3f} [{:.3f}, {:.3f}].".format(wins["value"], *wins["ci"])
            )
    else:
        scored = row(summary.reasoning_spread)
        measures = len(candidate.mechanic), guesses / best.games
    return Score(
        *_estimate(scored), *_estimate(skill), best.games, measures, best.win_rate, tuple(notes)
    )


def _estimate(row: Row) -> tuple[float, tuple[float, float]]:
    return float(row["value"]), (float(row["ci"][0]), float(row["ci"][1]))


def _notes(best: Sample) -> list[str]:
    notes = [f"{best.agent}: {note}"] if (note := best.prepared.get("note")) else []
    if best.approximate_games:
        notes.append(
            f"{best.agent} approximated in {best.approximate_games:,} of {best.games:,} games."
        )
    if stalled := best.outcomes["stalled"]:
        notes.append(f"{best.agent} ran out of moves in {stalled:,} of {best.games:,} games.")
    return notes


def _fault(scoring: Scoring, rules: Rules, players: Players) -> tuple[str, str] | None:
    best, luck = players["general"], players["luck"]
    for each in players.values():
        if each.outcomes["timeout"]:
            return TOO_SLOW, f"A game took {each.agent} more than {_GAME_SECONDS} s."
        if each.outcomes["error"] or each.outcomes["illegal"]:
            return BROKEN, f"{each.agent} failed in it: {each.failure and each.failure.detail}"
        if each.sources[0].series.unrepeatable:
            return BROKEN, "Its games do not repeat for a seed."
    spent = sum(_column(best, "approximations")) / best.games
    if spent > _MOST_APPROXIMATIONS:
        return (
            TOO_SLOW,
            f"{best.agent} could not count the layouts exactly {spent:.1f} times a game.",
        )
    if not (best.wins or luck.wins):
        return UNWINNABLE, f"Neither {best.agent} nor {luck.agent} won any of {best.games:,} games."
    if luck.win_rate >= _BLIND_WIN_RATE or luck.wins >= best.wins:
        return (
            BLIND,
            f"{luck.agent} won {luck.wins:,} of {luck.games:,}, and {best.agent} {best.wins:,}.",
        )
    if best.ends_early and Odds(rules).goal == "pass":
        return BLIND, "Placing a flag and taking it off, again and again, meets its goal."
    # Where nothing can be proved, one clue at a time is blind play, and any odds at all beat it.
    guesses = best.usage["guesses"] / best.games
    if scoring is not SKILL and guesses > _MOST_GUESSES * rules.cells:
        return GUESSWORK, f"{best.agent} had no provably safe cell {guesses:.0f} times a game."
    return None


def _games_digest(*samples: Sample) -> str:
    """Outcomes alone would make all mechanics alike in which the solver wins every game."""
    moves = [digest(game) for each in samples for game in _column(each, "moves")]
    return digest([moves, [[column.tolist() for column in _games(each)] for each in samples]])


def _endings(*samples: Sample) -> str:
    """A rule that only changes who opens a safe cell, such as a weaker flood, changes the moves.
    But it leaves each player stuck in the same places, and so losing in the same places."""
    ends = [
        np.where(each.outcome == WON, 2, each.progress).tolist() for each in map(_games, samples)
    ]
    numbers = (int(digest(game), 16) for game in zip(*ends, strict=True))
    return "".join(ascii_letters[number % len(ascii_letters)] for number in numbers)


def _games(sample: Sample) -> Games:
    (seed,) = sample.blocks
    return sample.chunk(seed, slice(None))


def _column(sample: Sample, name: str) -> Iterator[Any]:
    """A stored value of each game, in order."""
    source = sample.sources[0]
    for _, table in source.run.tables(source.place, [name]):
        yield from table[name].to_pylist()
