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
    wins_of,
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

    @property
    def has_winner(self) -> bool:
        return bool(self.rivals) and not self.undecided

    @property
    def comparisons(self) -> int:
        return len(self._pairs)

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
    if len(contests) <= FEW:
        found = [_leader(summary, contest) for contest in contests]
    else:
        found = _winners(summary, contests) + _overall(summary)
    return found + capped(_users_agents(summary, contests), "agents are in the tables")


def _leader(summary: Summary, contest: Contest) -> str:
    best, where = contest.leader, f"On {place_of(summary, contest.leader)}"
    if len(contest.results) > 1 and not any(row["wins"] for row in contest.results.values()):
        return f"{where}, no agent won a game.{_furthest(contest)}"
    verb = "won" if len(contest.leaders) == 1 else "each won"
    who = listed(a for a in contest.leaders if contest.results[a]["games"] == best["games"])
    opening = f"{where}, {who} {verb if who != best['agent'] else 'won'} {wins_of(best)}"
    if not contest.rivals:
        return f"{opening}."
    rival = contest.results[(contest.undecided or contest.rivals)[0]]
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


def _overall(summary: Summary) -> list[str]:
    scope = summary.overall_scope
    if scope.left_out or len(scope.settings) < len(summary.groups):
        return []
    best = max(summary.overall, key=lambda row: row["win_rate"])
    if not scope.beats_all(best["agent"]):
        return []
    noun = settings_noun(summary)
    return [f"Over all {best['series']} {noun}, {best['agent']} won most: {wins_of(best)}."]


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
                if len(contests) > FEW or not _is_in_leaders_sentence(contest, agent)
            ]
        elif row := overall.get(agent):
            noun = settings_noun(summary)
            found.append(f"Over {row['series']} {noun}, {agent} won {wins_of(row)}.")
    return found


def _is_in_leaders_sentence(contest: Contest, agent: str) -> bool:
    return agent in (*contest.leaders, *(contest.undecided or contest.rivals)[:1])


def _against_others(summary: Summary, contest: Contest, agent: str) -> str:
    row = contest.results[agent]
    sides = {
        "fewer": [other for other in contest.results if contest.beats(other, agent)],
        "more": [other for other in contest.results if contest.beats(agent, other)],
    }
    clauses = [f"clearly {side} than {listed(others)}" for side, others in sides.items() if others]
    ending = f": {', and '.join(clauses)}" if clauses else ""
    return f"On {place_of(summary, row)}, {agent} won {wins_of(row)}{ending}."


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
        if first["agent"] != last["agent"]:
            ends = [f"{row['agent']} won {wins_of(row)}" for row in (first, last)]
            here, there = place_of(summary, first), place_of(summary, last)
            elsewhere = "" if here == there else f" on {there}"
            found.append(f"On {here}, {ends[0]}, and {ends[1]}{elsewhere}.")
        elif first is not last:
            ends = [f"{wins_of(row)} on {place_of(summary, row)}" for row in (first, last)]
            found.append(f"{first['agent']} won {ends[0]}, and {ends[1]}.")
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
        f"{place_of(summary, low)}: it won {wins_of(low)} in {low['run']}, and {wins_of(high)} in "
        f"{high['run']}."
    ]
