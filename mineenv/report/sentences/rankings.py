"""Sentences on which agents lead. One is named as a winner only if it beat every other."""

from mineenv.report.sentences import estimates
from mineenv.report.sentences.phrases import (
    FEW,
    by_setting,
    capped,
    listed,
    place_of,
    plural,
    settings_noun,
)
from mineenv.report.statistics import agents
from mineenv.report.summary import Row, Summary, standing
from mineenv.report.sweeps import are_numbers, values_by_name


class Contest:
    """The agents of one board and mechanic."""

    def __init__(self, results: list[Row], pairs: list[Row]) -> None:
        self.results = {row["agent"]: row for row in sorted(results, key=standing)}
        self._pairs = {frozenset((row["agent"], row["rival"])): row for row in pairs}
        unbeaten = (a for a in self.results if not any(self.beats(b, a) for b in self.results))
        first = next(unbeaten, next(iter(self.results)))
        # The leader, and those that played its very games.
        self.leaders = [a for a in self.results if a == first or self.pair(first, a)["identical"]]
        self.leader = self.results[first]
        self.rivals = [agent for agent in self.results if agent not in self.leaders]
        self.undecided = [rival for rival in self.rivals if not self.beats(first, rival)]
        self.has_winner, self.comparisons = bool(self.rivals) and not self.undecided, len(pairs)
        self.runner_up = next(iter(self.undecided or self.rivals), None)

    def pair(self, agent: str, rival: str) -> Row:
        """Its differences are `agent` less `rival`."""
        row = self._pairs[frozenset((agent, rival))]
        if row["agent"] == agent:
            return row
        turned: Row = {}
        for key in ("win_difference", "progress_difference"):
            turned |= {key: -row[key], f"{key}_ci": [-end for end in reversed(row[f"{key}_ci"])]}
        return row | turned

    def beats(self, agent: str, rival: str) -> bool:
        if agent == rival:
            return False
        row = self.pair(agent, rival)
        return row["decided"] and row["win_difference"] > 0


def comparison(summary: Summary) -> list[str]:
    pairs = by_setting(summary.head_to_head)
    contests = [
        Contest(rows, pairs.get(at, [])) for at, rows in by_setting(summary.results).items()
    ]
    are_few = len(contests) <= FEW
    found = [_leader(summary, c) for c in contests] if are_few else _winners(summary, contests)
    return found + capped(_users_agents(summary, contests), "agents are in the tables")


def _leader(summary: Summary, contest: Contest) -> str:
    best, where = contest.leader, f"On {place_of(summary, contest.leader)}"
    if len(contest.results) > 1 and not any(row["wins"] for row in contest.results.values()):
        return f"{where}, no agent won a game.{_furthest(contest)}"
    who = [a for a in contest.leaders if contest.results[a]["games"] == best["games"]]
    opening = f"{where}, {listed(who)} {'each won' if len(who) > 1 else 'won'} {_wins(best)}"
    if contest.runner_up is None:
        return f"{opening}."
    rival = contest.results[contest.runner_up]
    pair = contest.pair(best["agent"], rival["agent"])
    opening += f", and {rival['agent']} {estimates.percent(rival, 'win_rate')}"
    if rival["games"] != best["games"]:
        opening += f" of {rival['games']:,}"
    points = estimates.percent(pair, "win_difference", "+")
    opening += f". The difference{_basis(pair)}, {points} points,"
    if contest.has_winner:
        return f"{opening} is too much to be chance."
    if not pair["win_difference"]:
        return f"{opening} leaves them level."
    doubt = "could be chance"
    if contest.comparisons > 1 and pair["win_difference_ci"][0] > 0:
        doubt += f" among {contest.comparisons:,} comparisons"
    if pair["games_needed"] is not None:
        doubt += f"; about {pair['games_needed']:,} games would decide it"
    return f"{opening} {doubt}."


def _furthest(contest: Contest) -> str:
    best = contest.leader
    leads = [contest.pair(best["agent"], rival) for rival in contest.rivals]
    if best["headline"] != "progress" or not leads:
        return ""
    if any(lead["progress_difference_ci"][0] <= 0 for lead in leads):
        return " None is shown to get furthest."
    return f" {listed(contest.leaders)} got furthest: {estimates.share(best, 'progress')}."


def _basis(pair: Row) -> str:
    """Said when a difference is not simply one figure of the leaderboard less another."""
    if not pair["paired"]:
        return " on other games"
    return f" on the {plural(pair['games'], 'game')} that they share" if pair["shared_only"] else ""


def _winners(summary: Summary, contests: list[Contest]) -> list[str]:
    if not (contests := [contest for contest in contests if contest.rivals]):
        return []
    places: dict[str, list[str]] = {}
    for contest in contests:
        if contest.has_winner:
            places.setdefault(listed(contest.leaders), []).append(place_of(summary, contest.leader))
    count, noun = sum(map(len, places.values())), settings_noun(summary)
    if not places:
        return [f"On none of the {len(contests)} {noun} is one agent shown to win most."]
    most = sorted(places.items(), key=lambda item: -len(item[1]))
    each = capped([f"{who} on {listed(where)}" for who, where in most], "agents elsewhere")
    found = (
        f"On {count} of {len(contests)} {noun}, the lead over every other agent is too much to be "
        f"chance: {'; '.join(each).rstrip('.')}."
    )
    return [f"{found} On the rest no winner is shown." if count < len(contests) else found]


def _users_agents(summary: Summary, contests: list[Contest]) -> list[str]:
    """The agents that users wrote are the ones that they look for, wherever those rank.

    The settings of a swept one are left to its curve.
    """
    names = dict.fromkeys(sample.agent for sample in agents.with_role("", summary.samples))
    own = [name for name in names if not summary.sweeps.place({"agent": name}, ["agent"]).values]
    overall = {row["agent"]: row for row in summary.overall}
    found = []
    for agent in own:
        played = [contest for contest in contests if agent in contest.results]
        if len(played) <= FEW:
            found += [
                _against_others(summary, contest, agent)
                for contest in played
                if len(contests) > FEW or agent not in (*contest.leaders, contest.runner_up)
            ]
        elif row := overall.get(agent):
            noun = settings_noun(summary)
            found.append(f"Over {row['series']} {noun}, {agent} won {_wins(row)}.")
    return found


def _against_others(summary: Summary, contest: Contest, agent: str) -> str:
    row = contest.results[agent]
    sides = {
        "fewer": [other for other in contest.results if contest.beats(other, agent)],
        "more": [other for other in contest.results if contest.beats(agent, other)],
    }
    clauses = [f"clearly {side} than {listed(others)}" for side, others in sides.items() if others]
    ending = f": {', and '.join(clauses)}" if clauses else ""
    return f"On {place_of(summary, row)}, {agent} won {_wins(row)}{ending}."


def trends(summary: Summary) -> list[str]:
    """The two ends of each curve of a numeric sweep, if the curves are few."""
    luck = {sample.agent for sample in agents.with_role("luck", summary.samples)}
    placed = [(summary.sweeps.place(r), r) for r in summary.results if r["agent"] not in luck]
    x, steps = next(iter(values_by_name(place for place, _ in placed).items()), ("", [""]))
    curves: dict[object, list[tuple[float, Row]]] = {}
    for (families, values), row in placed:
        if x in values and are_numbers(steps):
            others = frozenset(item for item in values.items() if item[0] != x)
            curves.setdefault((families, others), []).append((float(values[x]), row))
    found = []
    for points in curves.values():
        (_, first), *_, (_, last) = sorted(points * 2, key=lambda point: point[0])
        if first is not last:
            start, end = (f"{_wins(row)} on {place_of(summary, row)}" for row in (first, last))
            other = "" if first["agent"] == last["agent"] else f"{last['agent']} "
            found.append(f"{first['agent']} won {start}, and {other}{end}.")
    return found if len(found) <= FEW else []


def pooled(summary: Summary) -> list[str]:
    """The pooled result whose runs disagree most."""
    pools: dict[tuple[str, str, str], list[Row]] = {}
    for row in summary.by_run:
        if row["replicates"] == 1:
            pools.setdefault((row["board"], row["mechanic"], row["agent"]), []).append(row)
    ends = [sorted(rows, key=lambda row: row["win_rate"]) for rows in pools.values()]
    if not ends:
        return []
    low, *_, high = max(ends, key=lambda rows: rows[-1]["win_rate"] - rows[0]["win_rate"])
    if low["win_rate"] == high["win_rate"]:
        return []
    return [
        f"Results pool several runs. They differ most for {low['agent']} on "
        f"{place_of(summary, low)}: it won {_wins(low)} in {low['run']}, and {_wins(high)} in "
        f"{high['run']}."
    ]


def _wins(row: Row) -> str:
    wins = f"{estimates.percent(row, 'win_rate')} of {plural(row['games'], 'game')}"
    return f"{wins} over {row['replicates']} repeats" if row["replicates"] > 1 else wins
