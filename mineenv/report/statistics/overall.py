"""One win rate and progress for each agent, over several boards and mechanics."""

from mineenv.report.statistics import rows
from mineenv.report.statistics.rows import Row
from mineenv.report.statistics.sample import Sample, Setting, well_played


class Overall:
    """Every board and mechanic weighs the same.

    It covers all of them, for the agents that played them all. If that leaves nobody to compare,
    it covers those that every agent played.
    """

    def __init__(self, samples: list[Sample]) -> None:
        played: dict[str, dict[Setting, Sample]] = {}
        for each in samples:
            played.setdefault(each.agent, {})[each.setting] = each
        large = well_played(samples) if samples else []
        self._large = {each.agent for each in large}
        settings = list(dict.fromkeys(each.setting for each in large))
        if sum(own.keys() >= set(settings) for own in played.values()) < 2:
            common = [each for each in settings if all(each in own for own in played.values())]
            settings = common if len(common) > 1 else settings
        self.settings = settings if len(settings) > 1 else []
        self._samples = {
            agent: [own[each] for each in settings]
            for agent, own in played.items()
            if self.settings and own.keys() >= set(settings)
        }
        self.left_out = [agent for agent in played if agent not in self._samples]

    def rows(self) -> list[Row]:
        """The best first, and those from a small run last."""
        found = [
            {"agent": agent}
            | rows.mean_scores(own)
            | {"games": sum(each.games for each in own), "series": len(own)}
            | rows.origin(*own)
            | rows.common_sweep(*own)
            | {"small_run": agent not in self._large}
            for agent, own in self._samples.items()
        ]
        return sorted(found, key=lambda row: (row["small_run"], -row["win_rate"], -row["progress"]))
