"""Builds the rules of a stored series again."""

from mineenv.game.mechanic.identity import identity_of
from mineenv.game.rules import Rules
from mineenv.plugins.specs import join_spec, split_spec
from mineenv.storage.manifest import Manifest, StoredSeries
from mineenv.storage.old_runs import first_identity_of
from mineenv.support.errors import InputError


def rebuilt_rules(manifest: Manifest, series: StoredSeries) -> Rules:
    """This runs any code that the mechanic's spec names."""
    spec = series.mechanic_spec
    if series.mechanic_parts is None:  # in a run of format 1, quotes belong to their value
        spec = join_spec(*split_spec(spec, quotes=False))
    rules = Rules(series.size, spec, series.first_click or manifest.first_click)
    if series.mechanic_change(first_identity_of(rules.mechanic), identity_of(rules.mechanic)):
        raise InputError(f"{series.mechanic_spec} has changed since the run. Restore it to replay.")
    return rules
