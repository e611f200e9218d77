import pickle
from itertools import product

import pytest

from mineenv import InputError, Mechanic, Rules
from mineenv.game.layout import fixed_layout
from mineenv.game.mechanic.mechanic import parse_mechanic
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.game.mechanic.specs import mechanic_spec
from support.engines import CLUES, EVERY_PART, FORMULA, MECHANICS, NEIGHBORHOODS, REVEALS
from support.reference import neighbors_by_name

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("board", "size"),
    [
        ("classic", (8, 8, 10)),
        ("beginner", (9, 9, 10)),
        (" Intermediate ", (16, 16, 40)),
        ("EXPERT", (16, 30, 99)),
        ("5 X 7 / 3", (5, 7, 3)),
        ("1×255/0", (1, 255, 0)),
        ("1x1/0", (1, 1, 0)),
    ],
)
def test_boards(board, size):
    rules = Rules(board)
    assert (rules.rows, rules.cols, rules.mines) == size


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("Checkerboard", "checkerboard"),
        ("vanilla:lives=1,clues=count,neighborhood=moore", "vanilla"),
        (" ripple: Lives = 2, clues=PARITY", "ripple:clues=parity,lives=2"),
        ("single:neighborhood=von_neumann", "single:neighborhood=von-neumann"),
    ],
)
def test_a_mechanic_has_one_name_however_it_is_spelt(spec, name):
    assert parse_mechanic(spec).name == name


@pytest.mark.slow
def test_every_mechanic_differs_from_the_rest_and_survives_its_spec_and_a_pickle():
    everyone = [Rules("6x6/3", f"{spec},lives={n}") for spec, n in product(MECHANICS, (1, 2))]
    assert len(set(everyone)) == len({rules.describe() for rules in everyone}) == len(everyone)
    for rules in everyone:
        assert Rules("6x6/3", mechanic_spec(rules.mechanic)) == rules
        assert pickle.loads(pickle.dumps(rules)) == rules


def test_the_contract_tests_meet_every_part_and_setting():
    mechanics = [parse_mechanic(spec) for spec in [*EVERY_PART, "puzzle=2", FORMULA]]
    for key, slot in SLOTS.items():
        assert {slot.name_of(getattr(each, key)) for each in mechanics} == set(slot.built_in)
    for key, setting in SETTINGS.items():
        assert any(getattr(each, key) != setting.default for each in mechanics)


def test_every_part_describes_itself():
    for cls in [*REVEALS.values(), *NEIGHBORHOODS.values(), *CLUES.values()]:
        assert cls().describe().endswith(".")
        assert "no description" not in cls().describe()


@pytest.mark.parametrize("name", NEIGHBORHOODS)
def test_neighbours(name):
    rules = Rules("5x6/1", Mechanic(neighborhood=name))
    for cell, around in neighbors_by_name(name, 5, 6).items():
        assert rules.neighbors(*cell) == sorted(around)
    with pytest.raises(InputError, match="off the 5x6 board"):
        rules.neighbors(-1, 0)


def test_only_counts_are_plain():
    plain = [name for name in CLUES if Rules(mechanic=Mechanic(clues=name)).plain_counts]
    assert plain == ["count"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"board": "expret"}, "Did you mean 'expert'"),
        ({"board": "9x9"}, "ROWSxCOLS/MINES"),
        ({"board": (9, 9, 10)}, "ROWSxCOLS/MINES"),
        ({"board": "256x9/1"}, "rows .* from 1 to 255"),
        ({"board": "9x0/1"}, "columns .* from 1 to 255"),
        ({"board": "9x9/-1"}, "mines .* from 0 to 80"),
        ({"board": "9x9/81", "first_click": "any"}, "mines .* from 0 to 80"),
        ({"board": "9x9/73"}, "at most 72"),
        ({"board": "9x9/78", "first_click": "given"}, "at most 77"),
        ({"first_click": "save"}, "Did you mean 'safe'"),
        ({"mechanic": "checkers"}, "Did you mean 'checkerboard'"),
        ({"mechanic": ""}, "Unknown mechanic"),
        ({"mechanic": None}, "no part of a mechanic"),
        ({"mechanic": "vanilla:neighbourhood=knight"}, "Did you mean 'neighborhood'"),
        ({"mechanic": "vanilla:clues=party"}, "Did you mean 'parity'"),
        ({"mechanic": "vanilla:lives"}, "Write vanilla:lives=VALUE"),
        ({"mechanic": "vanilla:lives=0"}, "lives must be a whole number"),
        ({"mechanic": "vanilla:lives=1.5"}, "cannot be '1.5'"),
        ({"mechanic": "vanilla:lives=99999999999"}, "lives must be a whole number"),
        ({"mechanic": "vanilla:lives=2,lives=3"}, "twice"),
    ],
)
def test_bad_input_gets_one_line(keywords, message):
    with pytest.raises(InputError, match=message) as caught:
        Rules(**keywords)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("mines", "message"),
    [
        ([(0, 0), (-1, 0)], "off the board"),
        ([(0, 0), (0, 4)], "off the board"),
        ([(0, 0), (0, 0)], "listed twice"),
        ([(0, 0)], "Use board='3x4/1'"),
        ([(0, 0), (1.0, 2)], "pair of integers"),
        ([3, 4], "pair of integers"),
        (2, "list of"),
    ],
)
def test_bad_layouts(mines, message):
    with pytest.raises(InputError, match=message):
        fixed_layout(Rules("3x4/2"), mines)


def test_options_alone_apply_to_vanilla():
    assert Rules(mechanic="clues=parity,lives=2") == Rules(mechanic="vanilla:lives=2,clues=parity")
