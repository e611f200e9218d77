from enum import Enum
from pathlib import Path
from typing import Literal

import pytest

from mineenv import InputError
from mineenv.plugins.specs import convert_options, join_spec, split_spec

pytestmark = pytest.mark.quick


class Color(Enum):
    RED = "red"


class Tunable:
    def __init__(
        self,
        depth: int = 1,
        rate: float | None = None,
        read_zeros: bool = True,
        opening: Literal["corner", "centre"] = "corner",
        sizes: tuple[int, ...] = (),
        extra: dict[str, int] | None = None,
        model: str = "",
        weights: Path | None = None,
        color: Color = Color.RED,
        plain=0.5,
    ):
        pass


@pytest.mark.parametrize(
    ("spec", "target", "options"),
    [
        ("pafg", "pafg", {}),
        (" pafg: a = 1 , b=x ", "pafg", {"a": "1", "b": "x"}),
        ("pkg.mod:Class", "pkg.mod:Class", {}),
        (r"C:\my bots\a.py:Bot:w=D:\w.zip", r"C:\my bots\a.py:Bot", {"w": r"D:\w.zip"}),
        ("llm:model=org/name:8b,n=2", "llm", {"model": "org/name:8b", "n": "2"}),
        (
            'bot:extra={"a":1,"b":2},sizes=[1,2]',
            "bot",
            {"extra": '{"a":1,"b":2}', "sizes": "[1,2]"},
        ),
    ],
)
def test_splitting(spec, target, options):
    assert split_spec(spec) == (target, options)


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("depth=3", "depth", 3),
        ("rate=1e-3", "rate", 0.001),
        ("rate=None", "rate", None),
        ("Read-Zeros=False", "read_zeros", False),
        ("opening=CENTRE", "opening", "centre"),
        ("sizes=[1, 2]", "sizes", (1, 2)),
        ('extra={"a": 1}', "extra", {"a": 1}),
        ("model=007", "model", "007"),
        ("model=none", "model", "none"),
        ("model=[a]", "model", "[a]"),
        ("weights=a/b.zip", "weights", Path("a/b.zip")),
        ("color=red", "color", Color.RED),
        ("plain=2", "plain", 2.0),
    ],
)
def test_options_follow_their_annotations_and_survive_being_spelt(text, key, value):
    for spec in (f"bot:{text}", join_spec("bot", {key: value})):
        converted = convert_options("bot", Tunable, split_spec(spec)[1])
        assert converted == {key: value}
        assert type(converted[key]) is type(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dept=1", "Did you mean 'depth'"),
        ("depth=1.5", "depth of bot cannot be '1.5'"),
        ("depth=", "depth of bot cannot be ''"),
        ("depth=none", "depth of bot cannot be 'none'"),
        ("read_zeros=maybe", "valid boolean"),
        ("opening=center", "Did you mean 'centre'"),
        ("sizes=[1,", "not valid JSON"),
        ("depth=1,depth=2", "twice"),
        ("depth=1,DEPTH=2", "twice"),
    ],
)
def test_bad_options(text, message):
    with pytest.raises(InputError, match=message):
        convert_options("bot", Tunable, split_spec(f"bot:{text}")[1])


def test_a_required_option_is_asked_for():
    with pytest.raises(InputError, match="Write bot:path=VALUE"):
        convert_options("bot", lambda path: None, {})


def test_unnamed_keywords_pass_as_text():
    assert convert_options("bot", lambda n=1, **rest: 0, {"x": "2", "n": "2"}) == {"n": 2, "x": "2"}


def test_an_annotation_that_cannot_be_resolved_does_not_spoil_the_others():
    class Typed:
        def __init__(self, depth: "int", folder: "Path | None" = None, net: "Absent" = None):  # noqa: F821
            pass

    converted = convert_options("bot", Typed, {"depth": "3", "folder": "x"})
    assert converted == {"depth": 3, "folder": Path("x")}
