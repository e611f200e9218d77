"""Compares a stored series' mechanic with one that is built, and builds its rules again."""

from mineenv.game.mechanic.identity import imported_parts, settings_of
from mineenv.game.mechanic.mechanic import Mechanic
from mineenv.game.mechanic.parts.options import options_of
from mineenv.game.rules import Rules
from mineenv.plugins.content import option_content
from mineenv.plugins.sources import code_of
from mineenv.storage.identity import Identity, Signature, signature_change
from mineenv.storage.manifest import Manifest, StoredSeries
from mineenv.storage.old_runs.identities import current_spec, old_mechanic_change
from mineenv.support.errors import InputError


def mechanic_signature(mechanic: Mechanic) -> Signature:
    code: dict[str, str] = {}
    for part in imported_parts(mechanic).values():
        for name, digest in code_of(type(part), options_of(part)).items():
            is_taken = code.get(name, digest) != digest
            code[f"{name} ({type(part).__name__})" if is_taken else name] = digest
    return Signature(settings=settings_of(mechanic, option_content), code=code)


def mechanic_change(series: StoredSeries, mechanic: Mechanic) -> str:
    if series.identity is None:
        return old_mechanic_change(series, mechanic)
    now = Identity(agent=series.identity.agent, mechanic=mechanic_signature(mechanic))
    return signature_change("mechanic", series.identity, now)


def rebuilt_rules(manifest: Manifest, series: StoredSeries) -> Rules:
    """This runs any code that the mechanic's spec names."""
    rules = Rules(series.size, current_spec(series), series.first_click or manifest.first_click)
    if mechanic_change(series, rules.mechanic):
        raise InputError(f"{series.mechanic_spec} has changed since the run. Restore it to replay.")
    return rules
