"""Sentences on which agents lead, and by how much."""

from collections import Counter
from collections.abc import Iterator

from mineenv.agent.roles import built_in_agents
from mineenv.plugins.specs import split_spec
from mineenv.report.sentences import estimates
from mineenv.report.sentences.introduction import listed, plural
from mineenv.report.sentences.phrases import (
    FEW,
    holds_zero,
    place_of,
    wins_of,
    without_small_runs,
)
from mineenv.report.statistics.sample import Setting
from mineenv.report.summary import Row, Summary


def ranking(rows: list[Row]) -> list[Row]:
    kept = [row for row in rows if not row["small_run"]]
    return sorted(kept, key=lambda row: (-row["win_rate"], -row["progress"]))


def _runner_up(ranks: list[Row], pairs: list[Row]) -> Row | None:
    """The leader against the next agent that played differently."""
    own = {row["rival"]: row for row in pairs if row["agent"] == ranks[0]["agent"]}
    rows = (own[row["agent"]] for row in ranks[1:] if row["agent"] in own)
    return next((row for row in rows if not row["identical"]), None)


def leader(summary: Summary, ranks: list[Row], pairs: list[Row]) -> str:
    best, pair = ranks[0], _runner_up(ranks, pairs)
    where = f"On {place_of(summary, best)}"
    if not best["wins"]:
        is_ahead = pair is not None and pair["progress_difference"] > 0
        opening = (
            f"{where}, {best['agent']} won none of {plural(best['games'], 'game')}"
            f"{' but got furthest' * is_ahead}, with progress {estimates.share(best, 'progress')}"
        )
        if pair is None:
            return f"{opening}."
        gap = f"{estimates.share(pair, 'progress_difference', '+')} against {pair['rival']}"
        doubt = " That could be chance." * holds_zero(pair["progress_difference_ci"])
        return f"{opening}, {gap}{_basis(pair)}.{doubt}"
    opening = f"{where}, {best['agent']} won {wins_of(best)}"
    if pair is None:
        return f"{opening}."
    rival = next(row for row in ranks if row["agent"] == pair["rival"])
    points = estimates.percent(pair, "win_difference", "+")
    opening += f", and {rival['agent']} {estimates.percent(rival, 'win_rate')}"
    opening += f" of {rival['games']:,}" * (rival["games"] != best["games"])
    opening += f". The difference{_basis(pair)}, {points} points,"
    if pair["decided"]:
        return f"{opening} is too much to be chance."
    doubt = "could be chance"
    if len(pairs) > 1 and not holds_zero(pair["win_difference_ci"]):
        doubt += f" among {len(pairs):,} comparisons"
    if pair["games_needed"] is not None:
        return f"{opening} {doubt}; about {pair['games_needed']:,} games would decide it."
    return f"{opening} {doubt}." if pair["win_difference"] else f"{opening} leaves them level."


def _basis(pair: Row) -> str:
    """Said when a difference is not simply one figure of the leaderboard less another."""
    if not pair["paired"]:
        return " on other games"
    return f" on the {plural(pair['games'], 'game')} that they share" * pair["shared_only"]


def leaders(ranks: dict[Setting, list[Row]], pairs: dict[Setting, list[Row]]) -> list[str]:
    contests = {setting: rows for setting, rows in ranks.items() if len(rows) > 1}
    won = {setting: rows for setting, rows in contests.items() if rows[0]["wins"]}
    if not contests:
        return []
    opening = f"Of {plural(len(contests), 'pairing')} of board and mechanic,"
    if not won:
        return [f"{opening} none had a win."]
    firsts = Counter(
        row["agent"]
        for rows in won.values()
        for row in rows
        if row["win_rate"] == rows[0]["win_rate"]
    )
    places = [f"{agent} in {count}" for agent, count in firsts.most_common()]
    if len(places) > FEW:
        places[FEW - 1 :] = [f"{len(places) - FEW + 1} other agents"]
    gaps = [_runner_up(rows, pairs[setting]) for setting, rows in won.items()]
    decided = sum(bool(gap and gap["decided"]) for gap in gaps)
    return [
        f"{opening} the highest win rate, alone or tied, went to {listed(places)}."
        + f" Nobody won in {len(contests) - len(won)}." * (len(won) < len(contests))
        + f" In {decided or 'none'} of them the lead over the next agent that played "
        "differently is too much to be chance."
    ]


def overall(summary: Summary) -> list[str]:
    if not summary.overall:
        return []
    best, *others = sorted(summary.overall, key=_score, reverse=True)
    opening = f"With equal weight on each of {best['series']} pairings of board and mechanic"
    if not best["win_rate"]:
        progress = estimates.share(best, "progress")
        return [f"{opening}, {best['agent']} won no game, with progress {progress}."]
    then = [
        f" Next is {row['agent']}, with {estimates.percent(row, 'win_rate')}." for row in others
    ]
    return [f"{opening}, {best['agent']} won most: {wins_of(best)}.{''.join(then[:1])}"]


def trends(summary: Summary) -> Iterator[str]:
    """The two ends of each curve over one numeric sweep."""
    templates = {(s.board, s.mechanic, s.agent): s.templates for s in summary.samples}
    curves: dict[tuple[str, ...], list[Row]] = {}
    for row in without_small_runs(summary, summary.results):
        template = templates[row["board"], row["mechanic"], row["agent"]]
        if template and [isinstance(value, str) for value in row["sweep"].values()] == [False]:
            curves.setdefault((*row["sweep"], *template), []).append(row)
    for (name, board, mechanic, agent), rows in curves.items():
        first, *_, last = sorted(rows * 2, key=lambda row: row["sweep"][name])
        if first is not last and agent != summary.baseline:
            yield (
                f"On {board} {mechanic}, {agent} won {wins_of(first)} at {name} = "
                f"{first['sweep'][name]}, and {wins_of(last)} at {name} = {last['sweep'][name]}."
            )


def own_agents(summary: Summary, ranks: dict[Setting, list[Row]]) -> Iterator[str]:
    """The agents that users wrote are the ones that they look for, wherever those rank."""
    own = (s.agent for s in summary.samples if split_spec(s.spec)[0] not in built_in_agents())
    leaders = [rows[0] for rows in ranks.values()]
    order = {row["agent"]: place for place, row in enumerate(summary.overall)}
    for agent in sorted(dict.fromkeys(own), key=lambda agent: order.get(agent, len(order))):
        places = [
            (row, 1 + sum(_score(other) > _score(row) for other in rows), len(rows))
            for rows in ranks.values()
            for row in rows
            if row["agent"] == agent and len(rows) > 1
        ]
        if len(places) > FEW:
            low, *_, high = sorted(place for _, place, _ in places)
            extent = f"{low}" if low == high else f"from {low} to {high}"
            rates = [
                f" Overall it won {wins_of(r)}." for r in summary.overall if r["agent"] == agent
            ]
            yield f"{agent} ranks {extent} over {len(places)} pairings.{''.join(rates)}"
        elif places and (len(ranks) > FEW or any(row not in leaders for row, _, _ in places)):
            each = "; ".join(
                f"{place} of {count} on {place_of(summary, row)}, where it won {wins_of(row)} with "
                f"progress {estimates.share(row, 'progress')}"
                for row, place, count in places
            )
            yield f"{agent} ranks {each}."


def _score(row: Row) -> tuple[float, float]:
    return row["win_rate"], row["progress"]


def too_few_games(summary: Summary, row: Row) -> str:
    return (
        f"{row['agent']} won {wins_of(row)} on {place_of(summary, row)}, in {listed(row['runs'])}: "
        "too few games to rank it beside the others."
    )


def pooled(summary: Summary) -> list[str]:
    """The pooled result whose runs disagree most."""
    pools: dict[tuple[str, str, str], list[Row]] = {}
    for row in summary.by_run:
        if row["replicates"] == 1:
            pools.setdefault((row["board"], row["mechanic"], row["agent"]), []).append(row)
    ends = [sorted(rows, key=_score) for rows in pools.values()]
    if not ends:
        return []
    low, *_, high = max(ends, key=lambda rows: rows[-1]["win_rate"] - rows[0]["win_rate"])
    if low["win_rate"] == high["win_rate"]:
        return []
    return [
        f"Results pool several runs. They differ most for {low['agent']} on "
        f"{place_of(summary, low)}: it won {wins_of(low)} in {low['run']}, and {wins_of(high)} in "
        f"{high['run']}."
    ]
