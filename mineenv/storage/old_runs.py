"""All that runs of formats 1 and 2 need."""

from mineenv.game.mechanic.identity import identity_of
from mineenv.game.mechanic.mechanic import Mechanic
from mineenv.game.mechanic.specs import label_of
from mineenv.plugins.first_identity import first_fingerprint


def first_identity_of(mechanic: Mechanic) -> str:
    """Version 1, which is all that a run of format 1 holds: the label, with fingerprints."""
    revised = [
        f"{key} {n}" for key, n in identity_of(mechanic).items() if key.endswith(" revision")
    ]
    label = label_of(mechanic, lambda cls: f"{cls.__name__}@{first_fingerprint(cls)}")
    return ", ".join([label, *revised])
