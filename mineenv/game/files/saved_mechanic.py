"""A mechanic as a position's comment names it. A file may be a stranger's, so it loads no code."""

from mineenv.game.mechanic.mechanic import Mechanic, parse_mechanic, user_parts
from mineenv.game.mechanic.slots import SLOTS
from mineenv.game.mechanic.specs import mechanic_spec, split_mechanic
from mineenv.support.errors import InputError, match_name


def name_to_save(mechanic: Mechanic) -> str:
    """Its spec or, if it has a user's part, a label that cannot be taken for a spec."""
    if user_parts(mechanic):
        return " ".join(["custom", *mechanic.name.split()])
    return " ".join(mechanic_spec(mechanic).split())  # a formula may have several lines


def built_in_mechanic(name: str) -> Mechanic:
    try:
        head, options = split_mechanic(name)
        for key, value in [("reveal", head), *options.items()]:
            if slot := SLOTS.get(key.strip().lower()):
                match_name(slot.kind, value, slot.built_in)
    except InputError:
        raise InputError(
            f"The position was saved under {name!r}, which is not built in. "
            "Give that mechanic with --mechanic."
        ) from None
    return parse_mechanic(name)
