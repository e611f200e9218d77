import numpy as np
import pytest

from mineenv.game.mechanic.parts.reveal import Vanilla
from mineenv.game.mechanic.slots import SLOTS
from mineenv.search.space import Space, refusal

WIDE = """
import mineenv
class Wide(mineenv.Neighborhood):
    '''Cells along the row.'''
    def __init__(self, reach: int = 2):
        self.offsets = [(0, c) for c in range(-reach, reach + 1) if c]
"""


def walk(space, steps=200):
    generator, seen = np.random.default_rng(0), [space.start()]
    for step in range(steps):
        seen.append(space.mutated(step, seen[-1], 1, generator))
    return seen


def test_a_new_built_in_part_and_its_option_join_by_themselves(monkeypatch):
    class Shallow(Vanilla):
        def __init__(self, rings: int = 2):
            self.rings = rings

    monkeypatch.setitem(SLOTS["reveal"].built_in, "shallow", Shallow)
    seen = walk(Space.of_flags("9x9/10", [], []), 500)
    for key, slot in SLOTS.items():
        names = {each.mechanic.get(key, {"name": slot.default})["name"] for each in seen}
        assert names == set(slot.built_in)
    varied = next(each for each in seen if each.mechanic.get("reveal", {}).get("options"))
    assert varied.rules().mechanic.reveal.rings != 2
    assert {each.mechanic.get("lives", 1) for each in seen} == {1, 2, 3, 4, 5}
    assert len({each.board for each in seen}) > 8


def test_what_is_fixed_stays_and_a_users_part_joins(tmp_path):
    (tmp_path / "wide.py").write_text(WIDE)
    fixes = ["clues=noisy:chance=0.1", "lives=2", "mines=7", "goal=clear"]
    space = Space.of_flags("9x9/10", [f"{tmp_path}/wide.py:Wide"], fixes)
    seen = walk(space)
    for each in seen + [simpler for one in seen for _, simpler in space.simpler(one)]:
        assert each.mechanic["clues"] == {"name": "noisy", "options": {"chance": 0.1}}
        assert (each.mechanic["lives"], each.board, "goal" in each.mechanic) == (2, "9x9/7", False)
    wide = next(
        e for e in seen if e.mechanic.get("neighborhood", {}).get("options") == {"reach": 3}
    )
    assert not refusal(wide)
    assert wide.rules().max_count == 6


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--fix", "goal"], "KEY=VALUE"),
        (["--fix", "gaol=clear"], "goal"),
        (["--fix", "lives=2", "--fix", "lives=3"], "twice"),
        (["--fix", "no_guess=true", "--fix", "behavior=drifting"], "no_guess"),
        (["--part", "ripple"], "FILE.py:Class"),
        (["--part", "absent.py:Rule"], "Cannot read"),
        (["--iterations", "0"], "iterations"),
        (["--jobs", "0"], "jobs"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, tmp_path, words, said):
    cli("search", *words).refused(said)
    assert not list(tmp_path.iterdir())
