"""Joins what is asked to what a folder holds, and keeps that record true while games come in."""

import sys
import time
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from mineenv.agent.base import Agent
from mineenv.bench.plan.experiment_file import experiment_text
from mineenv.bench.run.identity_check import IdentityCheck, rules_vary
from mineenv.bench.run.inputs import Inputs
from mineenv.bench.run.preparation import prepare
from mineenv.bench.series import Series
from mineenv.bench.workers.backlog import EARLY_STOP_GAMES, Backlog
from mineenv.bench.workers.broken_rules import BrokenRules
from mineenv.bench.workers.dispatch import Job, dispatch
from mineenv.bench.workers.executors import Executor
from mineenv.game.codes import FAILURES, OUTCOMES
from mineenv.game.mechanic.mechanic import changed
from mineenv.game.mechanic.sandboxed import taken_as_written
from mineenv.game.rules import Rules, check_texts_have_codes
from mineenv.plugins.reads import Reads
from mineenv.storage.identity import COMPARED, first_unlike, game_digests
from mineenv.storage.manifest import FILE_NAME, Manifest, read_manifest
from mineenv.storage.old_runs.identities import stored_label
from mineenv.storage.resume import refusal
from mineenv.storage.shard import Shard, read_table
from mineenv.storage.store import Store
from mineenv.storage.stored import Source, StoredRun
from mineenv.support.errors import InputError, MineenvError
from mineenv.support.notices import tell

_SAVE_SECONDS = 2.0


class Ledger:
    """Series go by their index in the list that was asked for. The folder must be locked."""

    def __init__(
        self,
        folder: Path,
        series: list[Series],
        agents: list[Agent],
        reads: list[Reads],
        broken: BrokenRules,
    ) -> None:
        """`agents` and `reads` have one entry for each series."""
        self.store, self._series, self._broken = Store(folder), series, broken
        self._agents, self._reads = agents, reads
        self._inputs = [Inputs(*pair) for pair in zip(series, reads, strict=True)]
        self._saved: Manifest | None = None
        self._has_unsaved_moves, self._moves_due = False, 0.0

    def merge(self, asked: Manifest, command: str, games_given: bool) -> None:
        """Refuses what differs from the stored run, and prepares each series."""
        folder = self.store.folder
        if (folder / FILE_NAME).exists():
            self._keep_stored_labels(earlier := read_manifest(folder), asked)
            if earlier.had_old_sandbox:
                self._keep_old_reading()
        before = []
        for each, inputs in zip(asked.series, self._inputs, strict=True):
            assert each.identity is not None
            each.identity.files, each.identity.at_start = inputs.files, inputs.at_start
            before.append(each.identity.model_copy(deep=True))
        mechanics = {each.mechanic_label: each.rules.mechanic for each in self._series}
        self._places = self.store.merge_manifest(asked, mechanics, command, games_given)
        self.stored = [self.store.manifest.series[place] for place in self._places]
        self._check_clues(asked)
        self.checks = []
        for i, (series, stored) in enumerate(zip(self._series, self.stored, strict=True)):
            agent, inputs, reads = self._agents[i], self._inputs[i], Reads()
            if i not in self._broken:
                with self._broken.catch(i):
                    prepare(series, agent, stored, reads)
            inputs.add(reads)
            self.checks.append(IdentityCheck(series, agent, inputs, stored, before[i], folder))
        self.supported = [i for i, each in enumerate(self.stored) if not each.unsupported_reason]

    def _check_clues(self, asked: Manifest) -> None:
        """This also learns each user's clue, once for all workers. A stored run may still grow."""
        pairs = zip(self.stored, asked.series, strict=True)
        begun = {stored.labels[:2] for stored, new in pairs if stored is not new}
        for rules, i in {each.labels[:2]: i for i, each in enumerate(self._series)}.items():
            with self._broken.catch(i), suppress(InputError) if rules in begun else nullcontext():
                check_texts_have_codes(self._series[i].rules)

    def _keep_old_reading(self) -> None:
        """In a run of format 1 or 2, agents knew from a file's source that its mines stay."""
        for series in self._series:
            board, mechanic = series.rules.board, series.rules.mechanic
            if (behavior := taken_as_written(mechanic.behavior)) is not mechanic.behavior:
                mechanic = changed(mechanic, behavior=behavior)
                series.rules = Rules(board, mechanic, series.rules.first_click)

    def _keep_stored_labels(self, earlier: Manifest, asked: Manifest) -> None:
        stored, labels = ({each.agent for each in run.series} for run in (earlier, asked))
        for series, record in zip(self._series, asked.series, strict=True):
            record.agent = stored_label(series.agent, stored, labels)
            series.agent = replace(series.agent, label=record.agent)

    def check_stored_games(self, executors: list[Executor]) -> None:
        run, rules = self.store.clean_up_and_read(), {id(s.rules): s.rules for s in self._series}
        vary = cache(lambda key: rules_vary(rules[key]))  # comparing rules costs more than this
        for i in self.supported:
            if self._places[i] in self.store.revised:
                self._check_revision(run, i, executors[i])
            if i not in self._broken:
                with self._broken.catch(i):
                    self.stored[i].unrepeatable |= vary(id(self._series[i].rules))
                    self.checks[i].check_stored_games(Source(run, self._places[i]), executors[i], i)

    def _check_revision(self, run: StoredRun, i: int, executor: Executor) -> None:
        """Stored games stand for a revised agent only if it plays every one in the same way."""
        series, files = self._series[i], run.files[self._places[i]]
        cure = "Name the other agents with --agent, or choose another --out"
        refused = refusal(
            run.folder, f"{series} was stored by an earlier revision, which plays otherwise", cure
        )
        stored: dict[int, str] = {}
        for file in files:
            stored.update(zip(file.games, game_digests(run.read(file, COMPARED)), strict=True))

        def compare(_: int, shard: Shard) -> None:
            digests = game_digests(read_table(shard.data, COMPARED))
            if first_unlike([stored.get(game, "") for game in shard.games], digests) is not None:
                raise refused

        is_paid = self.checks[i].identity.paid
        if stored and not is_paid:
            tell(f"{series} has been revised, so its {len(stored):,} games are checked again.")
            dispatch([Job(i, Backlog(max(stored) + 1), executor)], compare, self._broken, False)
        if stored and (is_paid or i in self._broken):
            raise refused

    def check_repeats(self, played: list[Job]) -> None:
        run = self._run()
        for i, _, executor in played:
            if i not in self._broken:
                with self._broken.catch(i):
                    self.checks[i].check_repeats(Source(run, self._places[i]), executor, i)
        for each in self.stored:
            if each.unrepeatable:
                tell(each.repeat_warning)

    def backlogs(self) -> dict[int, Backlog]:
        run = self._run()
        backlogs = {i: _backlog(run, self._places[i]) for i in self.supported}
        if held := sum(len(file.games) for place in self._places for file in run.files[place]):
            due = sum(map(len, backlogs.values()))
            tell(f"{run.folder} holds {held:,} of these games already; {due:,} are left to play.")
        return backlogs

    def keep(self, i: int, shard: Shard, executor: Executor) -> None:
        check = self.checks[i]
        before = check.identity.model_copy()
        check.before_keeping(shard, executor, i)
        # No game is stored before the files that it read. Moves can wait, which spares a large run
        # writing its whole manifest for each series.
        self._has_unsaved_moves |= check.identity.moves != before.moves
        before.moves = check.identity.moves
        is_due = self._has_unsaved_moves and time.monotonic() > self._moves_due
        if is_due or check.identity != before:
            self.store.save_manifest()
            self._has_unsaved_moves, self._moves_due = False, time.monotonic() + _SAVE_SECONDS
        self.store.add(self._places[i], shard)

    def note_stops(self, jobs: list[Job]) -> None:
        for i, backlog, _ in jobs:
            if backlog.failed_all_first_games:
                self.stored[i].stopped = f"It failed all of its first {EARLY_STOP_GAMES} games."
            self.stored[i].rule_error = self._broken.error(i) if i in self._broken else ""

    def save(self) -> None:
        store, state = self.store, self.store.manifest.model_copy(deep=True)
        if state != self._saved:
            store.save(experiment_text(store.manifest, store.folder.resolve()))
            self._saved = state

    def close(self) -> None:
        """Once the agents are closed, and however the run ended."""
        if self._saved:
            for i, check in enumerate(self.checks):
                self._inputs[i].add(Reads(written=self._reads[i].written))
                check.finish()
            with suppress(MineenvError) if sys.exception() else nullcontext():
                self.save()

    def _run(self) -> StoredRun:
        return StoredRun(self.store.folder, self.store.manifest)


def _backlog(run: StoredRun, place: int) -> Backlog:
    shards = run.files[place]
    early = [
        OUTCOMES.index(outcome) in FAILURES
        for shard in shards
        if shard.games.start < EARLY_STOP_GAMES
        for outcome in run.read(shard, ["outcome"])["outcome"].to_pylist()
    ]
    games = run.manifest.series[place].games
    return Backlog(
        games, [s.games for s in shards], min(len(early), EARLY_STOP_GAMES) if all(early) else None
    )
