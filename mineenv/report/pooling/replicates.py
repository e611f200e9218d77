"""Makes the repeats of an agent, such as its training seeds, into one sample."""

import re
from collections import Counter
from functools import reduce

import numpy as np

from mineenv.report.statistics import stats
from mineenv.report.statistics.sample import Sample


def join_repeats(samples: list[Sample], notes: list[str]) -> list[Sample]:
    names = _agent_names([sample for sample in samples if sample.replicate])
    taken = {sample.agent for sample in samples if not sample.replicate}
    for sample, name in names.items():
        if (short := _unnumbered(name, sample)) not in taken:
            names[sample] = short
    groups: dict[tuple[str, str, str] | Sample, list[Sample]] = {}
    for each in samples:
        key = (each.board, each.mechanic, names[each]) if each.replicate else each
        groups.setdefault(key, []).append(each)
    joined = [key if isinstance(key, Sample) else _joined(key, of) for key, of in groups.items()]
    for agent, count in dict.fromkeys((s.agent, len(s.repeats)) for s in joined if s.repeats):
        notes.append(
            f"{agent} is the mean of {count} repeats; its intervals cover the variation between "
            "repeats as well as between games."
            if count > 1
            else f"{agent} has only one repeat, so its intervals leave out how repeats vary."
        )
    return joined


def _agent_names(repeats: list[Sample]) -> dict[Sample, str]:
    """Two runs' repeats are one agent's only if they share one, which shows the code unchanged."""
    runs_of: dict[str, list[set[str]]] = {}
    for sample in repeats:
        families, runs = runs_of.setdefault(_template(sample), []), set(sample.by_run)
        linked = runs.union(*(family for family in families if family & runs))
        families[:] = [*(family for family in families if not family & runs), linked]
    names = {}
    for sample in repeats:
        families = runs_of[template := _template(sample)]
        own = next(family for family in families if family.intersection(sample.by_run))
        names[sample] = f"{template} ({min(own)})" if len(families) > 1 else template
    return names


def _template(sample: Sample) -> str:
    label = sample.templates[2] if sample.templates else sample.agent
    for name, value in _other_values(sample).items():
        label = label.replace(f"{{{name}}}", str(value))
    return label


def _unnumbered(label: str, sample: Sample) -> str:
    """`Net` for `Net (s={s})`: the sweep added that to tell apart what is now joined."""
    added = re.escape(f"{sample.replicate}={{{sample.replicate}}}")
    return re.sub(rf" \({added}\)|(?<= \(){added}, |, {added}(?=[,)])", "", label)


def _other_values(sample: Sample) -> dict[str, int | float | str]:
    return {name: value for name, value in sample.sweep.items() if name != sample.replicate}


def _joined(labels: tuple[str, str, str], repeats: list[Sample]) -> Sample:
    first = repeats[0]
    clicks = np.zeros(max(len(each.clicks) for each in repeats), np.int64)
    usage: Counter[str] = Counter()
    for each in repeats:
        clicks[: len(each.clicks)] += each.clicks
        usage.update(each.usage)
    return Sample(
        *labels,
        spec=first.spec,
        safe_cells=first.safe_cells,
        sources=[source for each in repeats for source in each.sources],
        clicks=clicks,
        seconds=reduce(stats.merge, (each.seconds for each in repeats)),
        approximate_games=sum(each.approximate_games for each in repeats),
        unlisted=sum(each.unlisted for each in repeats),
        ends_early=first.ends_early,
        usage=usage,
        failure=next((each.failure for each in repeats if each.failure), None),
        sweep=_other_values(first),
        templates=first.templates
        and (*first.templates[:2], _unnumbered(first.templates[2], first)),
        description=first.description,
        repeats=repeats,
    )
