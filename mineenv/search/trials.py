"""Plays candidates in an ordinary run, and reads from it a score or a fault for each."""

import hashlib
import json
import shutil
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mineenv.bench.plan.entries import RequestedSpec
from mineenv.bench.plan.experiment import Experiment
from mineenv.bench.run.runner import ExecutionOptions, Runner
from mineenv.game.rules import Rules
from mineenv.report.statistics.sample import Sample
from mineenv.report.statistics.summary import Row, Summary
from mineenv.search.records import BASELINE, BEST, Axis, Candidate, Cell, Score
from mineenv.solver.weighted.odds import Odds
from mineenv.storage.manifest import FILE_NAME
from mineenv.storage.stored import StoredRun
from mineenv.support.errors import RuleError

AXES = (
    Axis(
        "Luck",
        f"The share of the safe cells that {BASELINE} opens.",
        (0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 1),
    ),
    Axis(
        "Guesses",
        f"The clicks of {BEST} on a cell that it could not prove safe, for each 100 cells opened.",
        (0, 0.1, 0.25, 0.5, 1, 2, 4, 8, 100),
    ),
)
BROKEN, TOO_SLOW, UNWINNABLE = "broken", "too slow", "cannot be won"
BLIND = "won without reading a clue"
_GAME_SECONDS = 10
_MOST_APPROXIMATIONS = 3  # in a game, on average; each is a count that spent its whole budget
_BLIND_WIN_RATE = 0.25
_AGENTS = (RequestedSpec(BASELINE), RequestedSpec(f"{BEST}:count_guesses=true", label=BEST))


@dataclass(frozen=True)
class Trial:
    """What some games of one candidate showed."""

    score: Score | None = None
    fault: tuple[str, str] | None = None  # its kind and its reason
    games_digest: str = ""  # of both agents' moves, outcome and progress in every game

    def plays_like(self, other: "Trial") -> bool:
        return self.score is not None and not self.fault and self.games_digest == other.games_digest


def digest(value: Any) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=8).hexdigest()


def cell_of(measures: Sequence[float]) -> Cell:
    luck, guesses = (bisect_right(a.edges[1:-1], x) for a, x in zip(AXES, measures, strict=True))
    return luck, guesses


def play(
    candidates: Mapping[str, Candidate],
    games: int,
    seed: int,
    folder: Path,
    options: ExecutionOptions,
) -> dict[str, Trial]:
    """By the labels given. A run that is in the folder already is resumed."""
    rules = {label: candidate.rules() for label, candidate in candidates.items()}
    experiment = Experiment(
        agents=_AGENTS,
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
        spreads = {(row["board"], row["mechanic"]): row for row in summary.skill_spread}
        wins = {(row["board"], row["mechanic"]): row for row in summary.win_spread}
        for setting, samples in summary.groups.items():
            if (label := samples[0].sources[0].series.mechanic) not in trials:
                best, luck = sorted(samples, key=lambda sample: sample.agent != BEST)
                score = _score(best, luck, spreads[setting], wins.get(setting))
                fault = _fault(rules[label], best, luck)
                trials[label] = Trial(score, fault, _games_digest(best, luck))
    return trials


def _score(best: Sample, luck: Sample, spread: Row, wins: Row | None) -> Score:
    notes = [f"{BEST}: {note}"] if (note := best.prepared.get("note")) else []
    if best.approximate_games:
        notes.append(f"{BEST} approximated in {best.approximate_games:,} of {best.games:,} games.")
    if stalled := best.outcomes["stalled"]:
        notes.append(f"{BEST} ran out of moves in {stalled:,} of {best.games:,} games.")
    if best.ends_early and wins:
        notes.append(
            "Its goal can end a game before the board is clear, which cuts progress short. Its "
            "win spread is {:.3f} [{:.3f}, {:.3f}].".format(wins["value"], *wins["ci"])
        )
    opened = sum(_column(best, "opened"))
    return Score(
        skill_spread=float(spread["value"]),
        ci=(float(spread["ci"][0]), float(spread["ci"][1])),
        games=best.games,
        measures=(float(luck.mean_progress), 100 * best.usage["guesses"] / max(opened, 1)),
        win_rate=best.win_rate,
        notes=tuple(notes),
    )


def _fault(rules: Rules, best: Sample, luck: Sample) -> tuple[str, str] | None:
    for each in (best, luck):
        if each.outcomes["timeout"]:
            return TOO_SLOW, f"A game took {each.agent} more than {_GAME_SECONDS} s."
        if each.outcomes["error"] or each.outcomes["illegal"]:
            return BROKEN, f"{each.agent} failed in it: {each.failure and each.failure.detail}"
        if each.sources[0].series.unrepeatable:
            return BROKEN, "Its games do not repeat for a seed."
    spent = sum(_column(best, "approximations")) / best.games
    if spent > _MOST_APPROXIMATIONS:
        return TOO_SLOW, f"{BEST} could not count the layouts exactly {spent:.1f} times a game."
    if not (best.wins or luck.wins):
        return UNWINNABLE, f"Neither {BEST} nor {BASELINE} won any of {best.games:,} games."
    if luck.win_rate >= _BLIND_WIN_RATE or luck.wins >= best.wins:
        return BLIND, f"{BASELINE} won {luck.wins:,} of {luck.games:,}, and {BEST} {best.wins:,}."
    if best.ends_early and Odds(rules).goal == "pass":
        return BLIND, "Placing a flag and taking it off, again and again, meets its goal."
    return None


def _games_digest(*samples: Sample) -> str:
    """Outcomes alone would make all mechanics alike in which bayes wins every game."""
    games = (each.chunk(seed, slice(None)) for each in samples for seed in each.blocks)
    moves = [digest(game) for each in samples for game in _column(each, "moves")]
    return digest([moves, [[column.tolist() for column in each] for each in games]])


def _column(sample: Sample, name: str) -> Iterator[Any]:
    """A stored value of each game, in order."""
    source = sample.sources[0]
    for _, table in source.run.tables(source.place, [name]):
        yield from table[name].to_pylist()
