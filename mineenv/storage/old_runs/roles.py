"""What the built-in agents of formats 1 and 2 would have declared."""

from mineenv.storage.manifest import Manifest

_ROLES = {"random": "luck", "pafg": "fixed", "pafg-llm": "adapted", "bayes": "general"}
_ROLES |= dict.fromkeys(("ladder", "lookahead", "llm", "program"), "other")


def fill_in_roles(manifest: Manifest) -> None:
    for series in manifest.series:
        if series.agent_role is None:
            name = series.agent_spec.partition(":")[0]
            series.agent_role = _ROLES.get(name, "")
            series.agent_ignores = series.unread_by_pafg if name in ("pafg", "lookahead") else []
