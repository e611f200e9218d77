"""A mechanic as data: its spec, its label and its identity."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mineenv
from mineenv import InputError, Mechanic
from mineenv.game.files.saved_mechanic import built_in_mechanic, name_to_save
from mineenv.game.mechanic.identity import identity_of
from mineenv.game.mechanic.mechanic import parse_mechanic
from mineenv.game.mechanic.parts.options import build_part
from mineenv.game.mechanic.parts.reveal import REVEALS, Vanilla
from mineenv.game.mechanic.specs import mechanic_spec
from mineenv.plugins.specs import join_spec, split_spec
from mineenv.web.play.catalogue import Catalogue
from mineenv.web.play.form import Choice
from support.commands import games_of, play

pytestmark = pytest.mark.quick

PARTS = """
import mineenv

class Row(mineenv.RevealStrategy):
    def __init__(self, size: int = 1, note: str = ""):
        self.size, self.note = size, note
    def reveal(self, board, r, c):
        opened = []
        for col in range(c, min(c + self.size, board.config.cols)):
            if not board.grid[r][col].is_mine:
                board.grid[r][col].is_revealed = True
                opened.append((r, col))
        return opened

class Cross(mineenv.Neighborhood):
    def __init__(self, size: int = 1):
        self.size = size
        self.offsets = [(0, size), (0, -size), (size, 0), (-size, 0)]

class Table(mineenv.ClueEncoding):
    def __init__(self, table=None, cap: int = 9, size: int = 0):
        self.table, self.cap, self.size = table, cap, size
    def encode(self, count):
        return min(count if self.table is None else int(self.table[count]), self.cap)
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "parts.py").write_text(PARTS)
    return tmp_path / "parts.py"


def test_an_option_goes_to_the_slot_it_names_or_the_head_or_its_only_taker(file):
    both = f"{file}:Row:neighborhood={file}:Cross,clues={file}:Table"
    mechanic = parse_mechanic(f"{both},size=2,neighborhood.size=3,cap=1")
    assert (mechanic.reveal.size, mechanic.neighborhood.size, mechanic.clues.cap) == (2, 3, 1)
    assert mechanic.name == "Row:neighborhood=Cross,clues=Table,size=2,neighborhood.size=3,cap=1"
    assert mechanic != parse_mechanic(f"{both},size=5,neighborhood.size=3,cap=1")
    with pytest.raises(InputError, match=r"Write neighborhood\.size or clues\.size"):
        parse_mechanic(f"neighborhood={file}:Cross,clues={file}:Table,size=2")
    with pytest.raises(InputError, match="twice"):
        parse_mechanic(f"{both},cap=1,clues.cap=2")


@pytest.mark.parametrize(
    "table",
    [
        {n: n // 2 for n in range(9)},
        tuple(range(9)),
        "001122334",
        np.arange(9, dtype=np.int8)[::-1],
    ],
)
def test_parts_with_options_of_any_type_round_trip(file, table, cli):
    loaded = parse_mechanic(f"{file}:Row:neighborhood={file}:Cross,clues={file}:Table")
    row, cross, clues = (type(part) for part in (loaded.reveal, loaded.neighborhood, loaded.clues))
    mechanic = Mechanic(row(3, ' a,b="c"'), neighborhood=cross(2), clues=clues(table, 3), lives=2)
    assert parse_mechanic(mechanic_spec(mechanic)) == mechanic != loaded
    games = play("ladder", [mechanic], "6x6/4", games=4, out="first")
    assert cli("run", "first/experiment.toml", "--out", "again", "--no-report").code == 0
    assert games_of(mineenv.load("again", details=True)) == games_of(games)
    assert cli("replay", "first", "--agent", "ladder", "--game", 1, "--trust-code").code == 0


def test_instances_that_differ_only_inside_an_attribute_are_told_apart(file):
    clues = type(parse_mechanic(f"{file}:Table").clues)
    tables = [np.zeros(1200, int), np.zeros(1200, int)]
    tables[1][600] = 1
    assert Mechanic(clues=clues(tables[0])) != Mechanic(clues=clues(tables[1]))
    patched = clues()
    patched.extra = {"a": 1}
    assert Mechanic(clues=patched) != Mechanic(clues=clues())
    with pytest.raises(InputError, match="Python object that text cannot give"):
        parse_mechanic(mechanic_spec(Mechanic(clues=patched)))


@dataclass
class Limits:
    cap: int = 3


class Ordinary(mineenv.ClueEncoding):
    def __init__(
        self,
        scale: float = 2.0,
        skipped: frozenset[int] = frozenset(),
        order: tuple[int, ...] = (),
        limits: Limits | None = None,
        path: str = "w.txt",
    ):
        self.scale, self.skipped, self.order, self.limits = scale, skipped, order, limits
        self.path, self.memo = Path(path), {}

    def encode(self, count):
        return self.memo.setdefault(count, count)


@pytest.mark.parametrize(
    "options",
    [{"scale": 1}, {"skipped": {1, 2}}, {"order": [1, 2]}, {"limits": Limits(2)}, {"path": "v"}],
)
def test_a_ready_made_part_round_trips_even_after_use(options):
    mechanic = mineenv.Rules(mechanic=Ordinary(**options)).mechanic
    written = split_spec(mechanic_spec(mechanic))[1]
    assert Mechanic(clues=build_part(Ordinary, written)) == mechanic != Mechanic(clues=Ordinary)


def test_identity_is_not_the_label(file):
    spelt_out, short = (parse_mechanic(f"{file}:Row{more}") for more in (":size=1", ""))
    assert spelt_out.name != short.name
    assert identity_of(spelt_out) == identity_of(short)
    assert identity_of(Mechanic("ripple", lives=2)) == {
        "version": "2",
        "reveal": "ripple",
        "lives": "2",
    }


def test_a_new_revision_of_a_built_in_part_is_not_pooled_with_the_old(tmp_path, monkeypatch):
    play("random", "vanilla", games=2, out=tmp_path / "run")
    monkeypatch.setattr(Vanilla, "revision", 2)
    with pytest.raises(InputError, match="changed in its reveal revision"):
        play("random", "vanilla", games=4, out=tmp_path / "run")


@given(st.dictionaries(st.sampled_from(["a", "b_2", "clues.c"]), st.text("a=,: \"'.\\\n")))
def test_any_text_survives_a_spec(options):
    assert split_spec(join_spec("x.py:Y", options), ["clues"]) == ("x.py:Y", options)


def test_quotes_keep_a_value_whole_and_a_dot_splits_only_after_a_slot():
    assert split_spec('p:command="./s --opts a=1,b=2",label=F')[1] == {
        "command": "./s --opts a=1,b=2",
        "label": "F",
    }
    assert split_spec("bot:set=net.depth=3,optim.lr=1")[1] == {"set": "net.depth=3,optim.lr=1"}


def test_a_new_part_and_its_option_appear_everywhere(monkeypatch, cli):
    class Shallow(Vanilla):
        """A flood stops after a few rings."""

        def __init__(self, rings: int = 2):
            self.rings = rings

        def goes_on(self, board, ring, depth):
            return depth < self.rings

    monkeypatch.setitem(REVEALS, "shallow", Shallow)
    assert "reveal.rings=INTEGER (default 2)" in cli("mechanics", "list").out
    catalogue = Catalogue([], [])
    fields = {field["name"]: field for field in catalogue.options()["fields"]}
    assert "shallow" in fields["mechanic"]["choices"]
    assert fields["reveal.rings"]["when"] == ["mechanic", {"shallow": "2"}]
    chosen = catalogue.rules(Choice(mechanic="shallow", **{"reveal.rings": "1"})).mechanic
    assert chosen == parse_mechanic(chosen.name) == parse_mechanic("shallow:reveal.rings=1")
    assert (chosen.name, parse_mechanic("shallow:rings=2").name) == ("shallow:rings=1", "shallow")
    clicks = play("pafg", ["shallow", chosen], games=3).groupby("mechanic")["clicks"].sum()
    assert clicks["shallow:rings=1"] > clicks["shallow"]


@pytest.mark.parametrize("spec", ["reveal=ripple", "single:lives=2,reveal=ripple"])
def test_a_reveal_rule_among_the_options_is_told_where_it_goes(spec):
    with pytest.raises(InputError, match=r"goes first, before any colon\. Write ripple there"):
        Mechanic(spec)


@pytest.mark.parametrize("gap", ["\n  ", "\N{NO-BREAK SPACE}"])
def test_a_formula_may_be_spaced_in_any_way_and_is_named_on_one_line(gap):
    plain = Mechanic(clues="formula", of="mines(knight) + mines(u, d)")
    spaced = Mechanic(clues="formula", of=f"mines(knight){gap}+ mines(u, d)")
    assert (spaced.name, spaced.describe()) == (plain.name, plain.describe())
    assert built_in_mechanic(name_to_save(spaced)) == plain


def test_a_comment_cannot_hide_the_rest_of_a_formula():
    with pytest.raises(InputError, match="comment"):
        Mechanic(clues="formula", of="mines(knight)  # far\n+ mines(u, d)")


def test_a_mechanic_made_in_python_keeps_its_label_in_results_and_in_its_file(tmp_path):
    Mechanic("ripple", label="Saved").save(tmp_path / "rule.toml")
    mechanics = [Mechanic("single:label=One"), tmp_path / "rule.toml"]
    games = mineenv.evaluate("random", mechanics, "beginner", games=1, jobs=1)
    assert list(games["mechanic"]) == ["One", "Saved"]


def test_two_mechanics_made_in_python_can_be_swept_side_by_side():
    swept = [{"spec": Mechanic(name), "options": {"lives": "{n}"}} for name in ("ripple", "single")]
    games = mineenv.evaluate("random", swept, "beginner", sweep={"n": [2]}, games=1, jobs=1)
    assert list(games["mechanic"]) == ["ripple:lives=2", "single:lives=2"]
