"""Games that are put together keep what tells them apart."""

import io

import pandas as pd
import pytest

import mineenv
from support.commands import play


class Tuned(mineenv.Agent):
    """Opens as many cells as `prepare` found best that day."""

    revision = 1
    today = 0

    def prepare(self, rules):
        return {"moves": Tuned.today}

    def act(self, observation):
        is_done = (observation != mineenv.HIDDEN).any() or not self.prepared["moves"]
        return None if is_done else 0


def test_a_runs_series_stay_together_when_an_agent_prepared_differently(tmp_path, monkeypatch):
    play(Tuned, "vanilla", games=5, out=tmp_path / "monday")
    monkeypatch.setattr(Tuned, "today", 1)
    play(Tuned, ["vanilla", "checkerboard"], games=5, out=tmp_path / "friday")
    runs = tmp_path / "monday", tmp_path / "friday"
    assert mineenv.summarize(*runs)[["mechanic", "agent"]].to_numpy().tolist() == [
        ["vanilla", "Tuned (monday)"],
        ["vanilla", "Tuned (friday)"],
        ["checkerboard", "Tuned (friday)"],
    ]
    together, alone = (mineenv.compare(*each, across="mechanics") for each in (runs, runs[1:]))
    assert list(together["progress_difference"]) == list(alone["progress_difference"])


def test_frames_of_different_first_clicks_are_not_pooled():
    zero = play("pafg", "vanilla", games=30)
    unprotected = play("pafg", "vanilla", games=30, first_click="any", seed=1)
    rows = mineenv.summarize(pd.concat([zero, unprotected]))
    assert dict(zip(rows["board"], rows["wins"], strict=True)) == {
        "intermediate (first click zero)": (zero["outcome"] == "won").sum(),
        "intermediate (first click any)": (unprotected["outcome"] == "won").sum(),
    }


def test_a_label_lost_in_a_csv_file_is_refused_and_the_cure_works():
    text = play(["random", {"spec": "pafg", "label": "None"}], "vanilla", games=5).to_csv()
    with pytest.raises(mineenv.InputError, match="5 of 10 games have no agent"):
        mineenv.summarize(pd.read_csv(io.StringIO(text)))
    read = pd.read_csv(io.StringIO(text), keep_default_na=False)
    assert list(mineenv.summarize(read)["games"]) == [5, 5]


@pytest.mark.parametrize(
    ("column", "value"), [("outcome", "Won"), ("progress", 88.1), ("game", -1), ("clicks", "x")]
)
def test_a_value_that_no_game_has_is_refused(column, value):
    with pytest.raises(mineenv.InputError, match=f"A game's {column} is"):
        mineenv.summarize(play("random", "vanilla", games=1).assign(**{column: value}))
