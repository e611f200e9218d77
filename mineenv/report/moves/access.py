"""Whether a report may replay a sample's games and judge them."""

from collections.abc import Mapping

from mineenv.game.rules import Rules
from mineenv.replay import replay
from mineenv.report.statistics.sample import Sample, Setting
from mineenv.solver.explain.limits import limits_of
from mineenv.storage.stored import Source
from mineenv.support.errors import InputError


class JudgedRules:
    """`played` has the rules that this process has just run, whose code needs no further trust."""

    def __init__(self, trust_code: bool, played: Mapping[Setting, Rules] | None) -> None:
        self._trust_code, self._known = trust_code, dict(played or {})

    def of(self, sample: Sample) -> Rules:
        """Raises an error whose text is a clause, if the sample's moves cannot be judged."""
        setting = sample.board, sample.mechanic
        if setting not in self._known:
            if not self._trust_code and any(map(replay.names_users_code, sample.sources)):
                raise InputError("replaying it would run a user's code, which needs --trust-code")
            self._known[setting] = replay.stored_rules(sample.sources[0], self._trust_code)
        rules = self._known[setting]
        if why_not := limits_of(rules).no_grades:
            raise InputError(why_not)
        return rules


def deal_of(source: Source) -> tuple[object, ...]:
    """Within one sample, games with the same deal and number are one game, stored twice."""
    manifest = source.run.manifest
    repeat = (source.series.agent_spec,) if manifest.replicates else ()
    return (manifest.seed, manifest.layouts, *repeat)
