from dataclasses import replace

import pytest

from mineenv.search import loop, trials


@pytest.fixture
def few_workers(monkeypatch):
    """Only a final or resumed run starts workers, since each takes seconds to start."""

    def play(candidates, games, seed, folder, options, scoring):
        with monkeypatch.context() as patch:
            if not (folder.name.startswith("final") or folder.exists()):
                patch.setattr(trials, "_GAME_SECONDS", None)  # only a worker can be timed out
                options = replace(options, jobs=1, inline=True)
            return trials.play(candidates, games, seed, folder, options, scoring)

    monkeypatch.setattr(loop, "play", play)
