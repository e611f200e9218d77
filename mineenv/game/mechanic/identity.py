"""A mechanic's identity: equal for two mechanics only if they play alike, whatever their labels."""

from collections.abc import Callable
from typing import Any

from mineenv.game.mechanic.parts.options import options_of
from mineenv.game.mechanic.sandboxed import Sandboxed
from mineenv.game.mechanic.slots import SETTINGS, SLOTS
from mineenv.plugins.content import content_of, digest_of
from mineenv.plugins.references import References
from mineenv.plugins.sources import code_of

VERSION = 2


def identity_of(mechanic: Any) -> dict[str, str]:
    return settings_of(mechanic) | {
        f"{key} source": content_of(
            [sorted(code_of(type(part), options_of(part)).values()), References(type(part)).named]
        )
        for key, part in imported_parts(mechanic).items()
    }


def imported_parts(mechanic: Any) -> dict[str, Any]:
    """The user's parts that run outside the sandbox, by their slots."""
    parts = {key: getattr(mechanic, key) for key in SLOTS}
    return {
        key: part
        for key, part in parts.items()
        if not (SLOTS[key].name_of(part) or isinstance(part, Sandboxed))
    }


def settings_of(mechanic: Any, content: Callable[[Any], str] = content_of) -> dict[str, str]:
    """Leaves out all that is at its default, so that a new slot or option changes no identity."""
    identity = {"version": str(VERSION)}
    for key, slot in SLOTS.items():
        part = getattr(mechanic, key)
        name = slot.name_of(part)
        if isinstance(part, Sandboxed):
            identity |= {key: part.name, f"{key} source": digest_of(part.source.encode())}
            identity |= {f"{key}.{name}": content_of(v) for name, v in part.options.items()}
            continue
        if name != slot.default:
            identity[key] = name or type(part).__name__
        if name and part.revision is not None:
            identity[f"{key} revision"] = str(part.revision)
        identity |= {f"{key}.{name}": content(v) for name, v in options_of(part).items()}
    for key, setting in SETTINGS.items():
        if getattr(mechanic, key) != setting.default:
            identity[key] = content_of(getattr(mechanic, key))
    return identity
