"""The commands that a report gives. Each works from any folder."""

from mineenv.replay.replay import names_users_code
from mineenv.storage.stored import Source, StoredRun
from mineenv.support.notices import shell_command


def replay(source: Source, game: int) -> str:
    series = source.series
    words = ["mineenv", "replay", source.run.folder.resolve(), "--agent", series.agent]
    for kind in ("mechanic", "board"):
        if len({getattr(each, kind) for each in source.run.manifest.series}) > 1:
            words += [f"--{kind}", getattr(series, kind)]
    return shell_command([*words, "--game", game, *_trust([source])])


def watch(source: Source, game: int) -> str:
    """Opens the play page at this game."""
    words = ["mineenv", "play", "--run", source.run.folder.resolve()]
    return shell_command([*words, "--game", f"{source.place}:{game}", *_trust([source])])


def browse(run: StoredRun) -> str:
    sources = [Source(run, place) for place in range(len(run.shards))]
    return shell_command(["mineenv", "play", "--run", run.folder.resolve(), *_trust(sources)])


def rerun(run: StoredRun) -> str:
    if run.manifest.exam_version:
        return run.manifest.invocations[-1].command
    return shell_command(["mineenv", "run", run.folder.resolve() / "experiment.toml"])


def _trust(sources: list[Source]) -> list[str]:
    return ["--trust-code"] if any(map(names_users_code, sources)) else []
