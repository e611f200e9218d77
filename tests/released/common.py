"""What the tests of the released behaviour share. Like them, it uses public names alone."""

import hashlib
import json
from pathlib import Path

import numpy as np

from support.commands import ROOT

EXPECTED = Path(__file__).with_name("expected")
DATA = ROOT / "tests/data/released"
CODE = DATA / "code"


def expected(name):
    return json.loads((EXPECTED / f"{name}.json").read_text(encoding="utf-8"))


def located(spec, folder=CODE):
    """A spec, with each @ standing for the folder of the users' files."""
    return spec.replace("@", f"{folder.as_posix()}/")


def digest(value):
    text = json.dumps(value, default=lambda array: array.tolist())
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def millionths(shares):
    return np.rint(np.asarray(shares, float) * 1e6).astype(int)


def games_digest(games):
    games = games.sort_values("game")
    columns = [list(games[name]) for name in ("game", "moves", "outcome", "clicks")]
    return digest([*columns, millionths(games["progress"])])


def series_digests(games):
    series = games.groupby(["mechanic", "agent"], observed=True)
    return {" | ".join(labels): games_digest(rows) for labels, rows in series}


def key_paths(value, path=""):
    """Every key of a JSON value, as in `results[].agent`."""
    if isinstance(value, dict):
        below = [[f"{path}.{key}", *key_paths(value[key], f"{path}.{key}")] for key in value]
    else:
        below = [key_paths(each, f"{path}[]") for each in value] if isinstance(value, list) else []
    return sorted({each.removeprefix(".") for paths in below for each in paths})


def missing(released, now):
    """For each list of names, those that are gone. A later release may add names."""
    gone = {key: sorted(set(names) - set(now.get(key, ()))) for key, names in released.items()}
    return {key: names for key, names in gone.items() if names}
