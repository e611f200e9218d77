"""MAP-Elites, in generations of a fixed size, so that the number of jobs changes nothing."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mineenv.bench.plan.experiment import MAX_SEED
from mineenv.bench.run.runner import ExecutionOptions
from mineenv.report.sentences.phrases import plural
from mineenv.search.journal import Journal, opened_journal
from mineenv.search.records import Candidate, Elite, Proposer, Score, SearchResult, SetAside
from mineenv.search.scoring import REASONING, Cell, Scoring
from mineenv.search.space import Space, refusal
from mineenv.search.trials import BROKEN, Trial, digest, play
from mineenv.support.errors import InputError, whole_number
from mineenv.support.notices import tell

GENERATION = 40
MOST_ITERATIONS = 100_000
_CHALLENGERS = 2  # of one cell, in one generation
_FEWEST_GAMES = 8
_DRAWS = 100  # in which to find a mutation that is new and allowed
_PROPOSING, _SCREENING, _CONTEST, _FINAL = range(4)


@dataclass(frozen=True)
class Settings:
    """All that decides a search's result, but for its length."""

    space: Space
    seed: int
    games: int  # of each agent on each final elite
    model: dict[str, Any] | None = None  # whatever decides a model's proposals
    scoring: Scoring = REASONING

    def __post_init__(self) -> None:
        whole_number("The seed", self.seed, 0, MAX_SEED)
        whole_number("The number of games", self.games, _FEWEST_GAMES, 1_000_000)

    def as_json(self) -> dict[str, Any]:
        own = {"score": self.scoring.name, "seed": self.seed, "games": self.games}
        return own | asdict(self.space) | {"model": self.model}

    def seed_for(self, stage: int, generation: int = 0) -> int:
        """Only the final run's is odd, so no other stage can share its games."""
        drawn = np.random.SeedSequence([stage, generation, self.seed]).generate_state(1)[0]
        return 2 * int(drawn) + (stage == _FINAL)


def check_iterations(iterations: int) -> None:
    whole_number("The number of iterations", iterations, 1, MOST_ITERATIONS)


def run_search(
    settings: Settings,
    iterations: int,
    folder: Path,
    options: ExecutionOptions,
    model: Proposer | None = None,
) -> SearchResult:
    """Starts, resumes or extends the search in `folder`. `model` proposes at iterations 1,
    1 + `model.every` and so on."""
    with opened_journal(folder, settings.as_json()) as journal:
        if iterations < (made := len(journal.proposals)):
            raise InputError(
                f"The search in {folder} has {made:,} iterations, more than {iterations:,}. "
                "Ask for at least as many, or choose another --out."
            )
        search = _Search(settings, journal, folder, options, model)
        for first in range(0, iterations, GENERATION):
            last = min(first + GENERATION, iterations)
            search.generation(range(first, last))
            if options.progress:
                tell(f"{last:,} of {iterations:,} iterations: {search.standing()}.")
        return search.result(iterations)


@dataclass
class _Contender:
    """Its scores leave out the screening, which it may have passed by luck."""

    candidate: Candidate
    scores: list[Score]  # each from equally many games

    @property
    def score(self) -> float:
        return float(np.mean([each.score for each in self.scores]))

    @property
    def measures(self) -> list[float]:
        return list(np.mean([each.measures for each in self.scores], axis=0))


class _Twin(NamedTuple):
    candidate: Candidate
    name: str  # of the slot, option or setting that `simpler` has at its default
    simpler: Candidate


class _Search:
    def __init__(
        self,
        settings: Settings,
        journal: Journal,
        folder: Path,
        options: ExecutionOptions,
        model: Proposer | None,
    ) -> None:
        self._settings, self._space, self._journal = settings, settings.space, journal
        self._folder, self._options = folder, options
        self._model, self._scoring = model, settings.scoring
        self._contenders: dict[int, _Contender] = {}  # by iteration
        self._set_aside: list[SetAside] = []
        self._tried: dict[str, int] = {}  # the iteration of each mechanic and board

    def generation(self, iterations: range) -> None:
        number, holders = iterations.start // GENERATION, self._map()
        parents = [each.candidate for each in holders.values()] or [self._space.start()]
        candidates = [found for i in iterations if (found := self._candidate(i, parents))]
        self._journal.save(self._folder)
        challengers: dict[Cell, list[Candidate]] = {}
        screened = self._sound(candidates, self._screen(candidates))
        for candidate, score in sorted(screened, key=lambda pair: -pair[1].score):
            cell = self._scoring.cell_of(score.measures)
            if cell not in holders or score.score_ci[1] >= holders[cell].score:
                challengers.setdefault(cell, []).append(candidate)
        promising = [each for cell in challengers.values() for each in cell[:_CHALLENGERS]]
        # A challenged holder plays the same new games, so a lucky score can fall.
        entrants = [holders[cell].candidate for cell in challengers if cell in holders]
        entrants += promising
        twins = self._twins(promising)
        games = max(self._settings.games // 4, _FEWEST_GAMES)
        seed = self._settings.seed_for(_CONTEST, number)
        trials = self._trials([*entrants, *(twin.simpler for twin in twins)], games, seed)
        own = {each.iteration: trial for each, trial in zip(entrants, trials, strict=False)}
        for (candidate, name, _), trial in zip(twins, trials[len(entrants) :], strict=True):
            if own[candidate.iteration].plays_like(trial):
                reason = f"With {name} at its default, {games:,} games went alike."
                own[candidate.iteration] = Trial(fault=("plays like a simpler one", reason))
        for candidate, score in self._sound(entrants, list(own.values())):
            entry = self._contenders.setdefault(candidate.iteration, _Contender(candidate, []))
            entry.scores.append(score)

    def standing(self) -> str:
        return f"{plural(len(self._map()), 'cell')} filled, {len(self._set_aside):,} set aside"

    def result(self, iterations: int) -> SearchResult:
        """The final games choose nothing by score, or the lucky would win again."""
        finalists = [each.candidate for each in self._map().values()]
        seed, games = self._settings.seed_for(_FINAL), self._settings.games
        folder = self._folder / "runs" / f"final-{iterations}"
        trials = {}
        if finalists:
            if self._options.progress:
                tell(f"Scoring {plural(len(finalists), 'finalist')} afresh on {games:,} games.")
            labelled = {each.label: each for each in finalists}
            trials = play(labelled, games, seed, folder, self._options, self._scoring)
        elites: dict[Cell, Elite] = {}
        for candidate, score in self._sound(finalists, [trials[each.label] for each in finalists]):
            cell = self._scoring.cell_of(score.measures)
            holder = elites.setdefault(cell, Elite(candidate, score, cell)).candidate
            if holder is not candidate:
                reason = f"Its final games put it in the cell of {holder.label}, which had led it."
                self._drop(candidate, "shares a cell", reason)
        return SearchResult(
            elites=tuple(sorted(elites.values(), key=lambda each: -each.score.score)),
            set_aside=tuple(sorted(self._set_aside, key=lambda each: each.iteration)),
            scoring=self._scoring,
            iterations=iterations,
            settings=self._settings.as_json(),
            final_run=folder,
            final_seed=seed,
            final_games=games,
        )

    def _map(self) -> dict[Cell, _Contender]:
        """The leader of each cell, the best first."""
        holders: dict[Cell, _Contender] = {}
        for each in sorted(self._contenders.values(), key=lambda each: -each.score):
            holders.setdefault(self._scoring.cell_of(each.measures), each)
        return holders

    def _candidate(self, iteration: int, parents: list[Candidate]) -> Candidate | None:
        proposals = self._journal.proposals
        if iteration == len(proposals):
            generator = np.random.default_rng([_PROPOSING, iteration, self._settings.seed])
            parent = parents[generator.integers(len(parents))]
            if not iteration:
                proposals.append(parent)
            elif self._model and (iteration - 1) % self._model.every == 0:
                proposals.append(self._model.propose(iteration, parent, generator))
                self._journal.save(self._folder)  # it may have been paid for
            else:
                proposals.append(self._mutation(iteration, parent, generator))
        if isinstance(found := proposals[iteration], str):
            self._set_aside.append(SetAside(iteration, "no candidate", found))
        elif (first := self._tried.setdefault(_identity(found), iteration)) != iteration:
            self._drop(found, "repeats another", f"It is the mechanic of iteration {first}.")
        elif found.origin == "model" and (why := refusal(found)):
            self._drop(found, BROKEN, why)
        else:
            return found
        return None

    def _mutation(
        self, iteration: int, parent: Candidate, generator: np.random.Generator
    ) -> Candidate | str:
        for child in self._space.first_tries(iteration, self._scoring.first_slots):
            if self._is_new_and_allowed(child):
                return child
        # The first generation has one parent, so it takes longer steps.
        most_changes = 4 if iteration < GENERATION else 2
        for _ in range(_DRAWS):
            changes = int(generator.integers(most_changes)) + 1
            child = self._space.mutated(iteration, parent, changes, generator)
            if self._is_new_and_allowed(child):
                return child
        return f"No change to {parent.label} gave a mechanic that is new and allowed."

    def _is_new_and_allowed(self, candidate: Candidate) -> bool:
        return _identity(candidate) not in self._tried and not refusal(candidate)

    def _twins(self, candidates: list[Candidate]) -> list[_Twin]:
        """The simpler mechanics that the few games of a screening cannot tell from these."""
        pairs = [
            _Twin(candidate, name, simpler)
            for candidate in candidates
            for name, simpler in self._space.simpler(candidate)
            if not refusal(simpler)
        ]
        ours = self._screen([pair.candidate for pair in pairs])
        theirs = self._screen([pair.simpler for pair in pairs])
        return [pair for pair, a, b in zip(pairs, ours, theirs, strict=True) if a.plays_like(b)]

    def _screen(self, candidates: Sequence[Candidate]) -> list[Trial]:
        games = max(self._settings.games // 16, _FEWEST_GAMES)
        return self._trials(candidates, games, self._settings.seed_for(_SCREENING))

    def _trials(self, candidates: Sequence[Candidate], games: int, seed: int) -> list[Trial]:
        """A stored trial is never played again, so the clock cannot change a verdict later."""
        known = self._journal.trials
        keys = [digest([_identity(each), games, seed]) for each in candidates]
        if due := {k: each for k, each in zip(keys, candidates, strict=True) if k not in known}:
            run = self._folder / "runs" / "current"
            known |= play(due, games, seed, run / digest(list(due)), self._options, self._scoring)
            self._journal.save(self._folder)
            shutil.rmtree(run)
        return [known[key] for key in keys]

    def _sound(
        self, candidates: Sequence[Candidate], trials: Sequence[Trial]
    ) -> list[tuple[Candidate, Score]]:
        """Sets aside each whose trial shows a fault."""
        sound = []
        for candidate, trial in zip(candidates, trials, strict=True):
            if trial.fault:
                self._drop(candidate, *trial.fault)
            elif trial.score:
                sound.append((candidate, trial.score))
        return sound

    def _drop(self, candidate: Candidate, kind: str, reason: str) -> None:
        self._contenders.pop(candidate.iteration, None)
        self._set_aside.append(SetAside(candidate.iteration, kind, reason, candidate))


def _identity(candidate: Candidate) -> str:
    return digest([candidate.mechanic, candidate.board])
