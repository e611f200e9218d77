"""Follows the user's files that one series reads, and refuses games that read other contents."""

import os
from contextlib import suppress
from pathlib import Path

from mineenv.bench.series import Series
from mineenv.game.mechanic.identity import imported_parts
from mineenv.game.mechanic.parts.options import options_of
from mineenv.plugins.content import PRIVATE
from mineenv.plugins.reads import Reads, changed_files, digest_now, is_users_file
from mineenv.plugins.snapshot import expire_import, gather, import_reads, source_in
from mineenv.plugins.sources import is_built_in
from mineenv.plugins.specs import all_options, deciding_options
from mineenv.storage.folders import files_in
from mineenv.support.errors import MineenvError


class Inputs:
    def __init__(self, series: Series, agent_reads: Reads) -> None:
        agent, parts = series.agent, imported_parts(series.rules.mechanic).values()
        owners = [(agent.cls, agent.options), *((type(part), options_of(part)) for part in parts)]
        self._modules, self.reads = [cls.__module__ for cls, _ in owners], Reads()
        for reads in (agent_reads, series.rule_reads, *map(import_reads, self._modules)):
            self.reads.update(reads)
        self._skips_code = any(
            vars(cls).get("revision") is not None and not is_built_in(cls) for cls, _ in owners
        )
        self._neutral = [
            Path(value).absolute()
            for name, value in all_options(agent.cls, agent.options).items()
            if name in agent.cls.neutral_options and name != agent.cls.folder_option
            if isinstance(value, str | Path) and not is_built_in(agent.cls)
            if not Path.cwd().is_relative_to(Path(value).absolute())
        ]
        # Code outside Python opens files unseen, so those that are named for it count as read.
        to_run = [
            f
            for path in agent.cls.files_to_run(agent.options).values()
            for f in _with_imports(path)
        ]
        options = (value for owner in owners for value in deciding_options(*owner).values())
        named = [value for value in options if isinstance(value, Path)]
        self._named = Reads()
        for path in {*map(os.path.abspath, [*to_run, *named])}:
            with suppress(OSError):
                if is_users_file(path) and is_users_file(os.path.realpath(path)):
                    self._named.files.add((path, digest_now(path)))
        self.runs_a_program = bool(to_run)
        self._is_read_once = not (to_run or series.runs_users_code)
        # A module that the program imported itself may hold what it read for an earlier run.
        names = sorted({Path(path).name for path in self.files if not path.endswith(".py")})
        self.at_start = names if agent.cls.__module__.startswith(PRIVATE) else None

    @property
    def files(self) -> dict[str, str]:
        seen = {
            path: digest
            for path, digest in self.reads.files
            if not any(map(Path(path).is_relative_to, self._neutral))
            and not (self._skips_code and path.endswith(".py"))
        }
        files = dict(self._named.files) | seen
        return {path: files[path] for path in sorted(files.keys() - self.reads.written)}

    def add(self, reads: Reads) -> None:
        known = self.files
        self.reads.update(reads)
        for module in self._modules:
            if self.reads.files - import_reads(module).files:  # it may keep what it has loaded
                expire_import(module)
        for path, digest in sorted(reads.files):
            if known.setdefault(path, digest) != digest and path in self.files:
                if not self._may_write(path):
                    raise _changed(path)
                self.reads.written.add(path)

    def check_named(self, is_first: bool) -> None:
        """A file of data that has changed by the end of the first games is an output."""
        seen = {path for path, _ in self.reads.files} | self.reads.written
        unseen = {(path, digest) for path, digest in self._named.files if path not in seen}
        for path in () if self._is_read_once else changed_files(Reads(unseen)):
            if not is_first or os.access(path, os.X_OK) or path.endswith(".py"):
                raise _changed(path)
            self.reads.written.add(path)

    def finish(self) -> None:
        self.reads.written |= set(filter(self._may_write, changed_files(self.reads)))
        if self.reads.spawned:  # what its processes left for it, and it then removed
            self.reads.written |= {path for path, _ in self.reads.files if not Path(path).exists()}

    def _may_write(self, path: str) -> bool:
        return self.reads.spawned or path in self.reads.writable


def _with_imports(path: Path) -> list[Path]:
    """A folder's files, or a file. A Python script comes with the modules that it imports."""
    modules = {}
    if path.suffix == ".py":
        modules = gather([path.stem], lambda name: source_in(path.resolve().parent, name))
    return [*files_in(path), *(source.path for source in modules.values())]


def _changed(path: str) -> MineenvError:
    return MineenvError(
        f"{path} changed during the run, so no later game is kept. Restore it to go on. If the "
        "agent writes it, name its option in neutral_options, or the file in a program's outputs."
    )
