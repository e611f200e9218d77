"""Learns who plays a series from what it reads and how it moves, and holds it to the stored run."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from mineenv.agent.base import Agent
from mineenv.agent.lifecycle import defines_hook
from mineenv.bench.run.inputs import Inputs
from mineenv.bench.run.record import identity_before_play
from mineenv.bench.series import Series, Task
from mineenv.bench.workers.executors import Executor
from mineenv.game.mechanic.mechanic import user_parts
from mineenv.game.mechanic.sandboxed import Sandboxed
from mineenv.game.rules import Rules, tables_of
from mineenv.storage.identity import COMPARED, Identity, file_change, game_digests, value_change
from mineenv.storage.manifest import StoredSeries
from mineenv.storage.resume import refusal
from mineenv.storage.shard import FIXED_GAMES, FIXED_SEED, Shard, read_table
from mineenv.storage.stored import Source
from mineenv.support.errors import MineenvError

_MOST_REPEATS = 16
_MOST_OUTPUTS = 50
_REPEAT_SECONDS = 0.5  # no further game is chosen once those chosen took this long
# A client in C, or one that answers from its cache, makes no connection that Python can see.
_BILLED = re.compile("(?i)dollar|usd|cents|cost|price|credit|token|request|(?<!re)call|repl[yi]")
_connected: set[str] = set()  # classes, which may keep a connection from one series to the next

Games = dict[int, str]  # a digest of each, by its number


class IdentityCheck:
    """Fills in the identity of `stored` as its games come in."""

    def __init__(
        self,
        series: Series,
        agent: Agent,
        inputs: Inputs,
        stored: StoredSeries,
        before: Identity,
        folder: Path,
    ) -> None:
        """`before` is what this command found before any constructor ran."""
        assert stored.identity is not None
        self._before = before
        self._series, self._inputs, self._stored, self._folder = series, inputs, stored, folder
        self.identity: Identity = stored.identity
        self._earlier_files = dict(stored.identity.files)
        self._has_kept = False
        # Built-in agents and parts have revisions.
        self._is_users = series.runs_users_code or inputs.runs_a_program
        self._is_users |= bool(user_parts(series.rules.mechanic))
        self.identity.paid |= bool(
            agent.concurrency or agent.pays_per_move or inputs.reads.connected
        )

    @property
    def _may_play(self) -> bool:
        self.identity.paid |= self._series.agent.target in _connected
        return self._is_users and not (self.identity.paid or self._stored.unrepeatable)

    def note(self, shard: Shard) -> None:
        """Takes in what was read for any games, be they scored or not."""
        self.identity.paid |= shard.is_paid
        if shard.reads is not None:
            self._inputs.add(shard.reads)
            if shard.reads.connected:
                _connected.add(self._series.agent.target)
                self.identity.paid = True
        if self._is_users and not self.identity.paid:
            self._note_usage(shard.read("usage").drop_null().to_pylist())
        self._note_files()

    def before_keeping(self, shard: Shard, executor: Executor, index: int) -> None:
        """Only scored games show whether an agent is paid for, so the fixed games come after."""
        self.note(shard)
        is_first, self._has_kept = not self._has_kept, True
        # A log or a cache may be written only by `close`, which follows the fixed games.
        lacks_moves = self._series.seed != FIXED_SEED and not self.identity.moves
        is_due = is_first and (lacks_moves or defines_hook(self._series.agent.cls, "close"))
        if is_due and self._may_play and any(game_digests(read_table(shard.data, COMPARED))):
            self._play_fixed_games(executor, index)
        self._inputs.check_named(is_first)
        self._note_files()

    def check_stored_games(self, source: Source, executor: Executor, index: int) -> None:
        """Refuses to add to games that would now be played in another way."""
        stored = self._first_games(source)
        now = self._play_again(executor, index, stored)
        self._note_files(self.identity.outputs)  # the same games should read the same files
        if (game := _first_unlike(stored, now)) is None:
            return
        if _first_unlike(now, self._play_again(executor, index, now)) is None:
            change = f"{self._series} no longer plays game {game} as it is stored"
            parts = user_parts(self._series.rules.mechanic)
            if source.run.manifest.had_old_sandbox and any(isinstance(p, Sandboxed) for p in parts):
                change += ", because the old sandbox had played it wrongly, or misread its rule"
                raise refusal(self._folder, change, "Choose another --out")
            cause = value_change(self.identity, self._before) or "something it uses has changed"
            raise refusal(self._folder, f"{change}, and {cause}")
        self._stored.unrepeatable = True

    def check_repeats(self, source: Source, executor: Executor, index: int) -> None:
        stored = self._first_games(source)
        if not (self._series.runs_users_code or self._inputs.runs_a_program):
            stored = dict([*stored.items()][:2])  # a rule in the sandbox keeps nothing from a game
        if _first_unlike(stored, self._play_again(executor, index, stored)) is not None:
            self._stored.unrepeatable = True

    def finish(self) -> None:
        """Whatever has changed in this process since the start is the agent's own scratch."""
        self._inputs.finish()
        self._store_files()
        if self._series.runs_users_code:
            was, now = (
                each.agent.code | each.mechanic.code | each.values
                for each in (self._before, identity_before_play(self._series))
            )
            changed = {name for name in was if was[name] != now.get(name)}
            self.identity.scratch = sorted(changed.union(self.identity.scratch))

    def _note_usage(self, usages: Iterable[str | None]) -> None:
        spawns = self._inputs.reads.spawned
        self.identity.paid |= any(each and (spawns or _BILLED.search(each)) for each in usages)

    def _note_files(self, outputs: Collection[str] = ("*",)) -> None:
        if change := file_change(self._kept_files(), self._inputs.files, outputs):
            raise refusal(self._folder, f"{self._series} is not the same: {change}")
        self._store_files()

    def _kept_files(self) -> dict[str, str]:
        written = self._inputs.reads.written
        return {path: held for path, held in self._earlier_files.items() if path not in written}

    def _store_files(self) -> None:
        now = self._inputs.files
        known = set(now.values())  # a file that has moved is stored under its new path
        self.identity.files = now | {k: v for k, v in self._kept_files().items() if v not in known}
        written = tuple(Path(path).name for path in self._inputs.reads.written)
        outputs = {*self.identity.outputs, *written}
        is_many = len(outputs) > _MOST_OUTPUTS or "*" in outputs or self._inputs.runs_a_program
        self.identity.outputs = ["*"] if is_many or self._inputs.reads.spawned else sorted(outputs)
        if logs := [name for name in self.identity.values if name.endswith(written)]:
            self.identity.scratch = sorted({*self.identity.scratch, *logs})

    def _play_fixed_games(self, executor: Executor, index: int) -> None:
        games = range(min(FIXED_GAMES, len(self._series.layouts or range(FIXED_GAMES))))
        if shard := self._check(executor, Task(index, games, singly=True, check="fixed")):
            digests = game_digests(read_table(shard.data, COMPARED))
            self.identity.moves = self.identity.moves or [""] * shard.games.start + digests

    def _check(self, executor: Executor, task: Task) -> Shard | None:
        """None if these games could not be played, which need not hold of those that are scored."""
        try:
            shard = executor.submit(task).result()
        except MineenvError:
            if task.check == "fixed":
                return None
            raise
        self.note(shard)
        return shard if self._may_play else None

    def _first_games(self, source: Source) -> Games:
        games: Games = {}
        seconds = 0.0
        for shard in source.run.shards[source.place] if self._may_play else ():
            if (wanted := _MOST_REPEATS - shard.games.start) <= 0:
                break
            table = source.run.read(shard, [*COMPARED, "seconds", "usage"]).slice(0, wanted)
            self._note_usage(table["usage"].to_pylist())
            rows = zip(shard.games, game_digests(table), table["seconds"].to_pylist(), strict=False)
            for number, digest, spent in rows:
                if digest and seconds < _REPEAT_SECONDS:
                    games[number], seconds = digest, seconds + spent
        return games if self._may_play else {}

    def _play_again(self, executor: Executor, index: int, games: Games) -> Games:
        """Backwards, so that whatever an agent keeps from game to game shows."""
        again = {}
        for number in sorted(games, reverse=True):
            task = Task(index, range(number, number + 1), check="again")
            if not (shard := self._check(executor, task)):
                return {}
            table = read_table(shard.data, COMPARED)
            if (outcome := table["outcome"][0].as_py()) != "timeout":
                again[number] = game_digests(table)[0] or outcome
        return again


def _first_unlike(one: Games, other: Games) -> int | None:
    return min((game for game in other if one[game] != other[game]), default=None)


def rules_vary(rules: Rules) -> bool:
    """Parts are asked once, for a table that all games share, so games cannot show this."""

    def answers(each: Rules) -> tuple[bytes, bytes]:
        return tables_of(each).shown.tobytes(), tables_of(each).grid.neighbors.tobytes()

    tries = 3 if user_parts(rules.mechanic) else 0
    again = (Rules(rules.board, rules.mechanic, rules.first_click) for _ in range(tries))
    return any(answers(each) != answers(rules) for each in again)
