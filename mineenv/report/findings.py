"""What a summary shows, in plain sentences. A large run gets no more of them than a small one."""

from collections import Counter
from collections.abc import Iterator

from mineenv.plugins.specs import split_spec
from mineenv.report import tables
from mineenv.report.introduction import BUILT_IN_AGENTS, listed, plural
from mineenv.report.statistics.ignored import ignored_by
from mineenv.report.statistics.sample import Sample, well_played
from mineenv.report.statistics.summary import Row, Summary

FEW = 4  # up to this many of a kind get a sentence each

Setting = tuple[str, str]  # a board and a mechanic


def findings(summary: Summary) -> list[str]:
    pairs = by_setting(summary.head_to_head)
    results = by_setting(_without_small_runs(summary, summary.results))
    ranks = {setting: _ranking(rows) for setting, rows in results.items()}
    found = _capped(list(_trends(summary)), "curves are in the tables")
    if len(ranks) <= FEW:
        found += [_leader(summary, ranks[each], pairs.get(each, [])) for each in ranks]
    else:
        found += _leaders(ranks, pairs) + _overall(summary)
    found += _capped(list(_own_agents(summary, ranks)), "agents are in the tables")
    small = [
        _small(summary, row)
        for row in summary.results
        if row["small_run"] or (row["board"], row["mechanic"]) not in ranks
    ]
    found += _capped(small, "results have too few games to rank")
    found += _pooled(summary) + _spreads(summary) + _spread_differences(summary)
    found += _early_goals(summary) + _capped(_win_spreads(summary), "win spreads are in the tables")
    found += (
        _ignored(summary) + _cleared_without_win(summary) + _identical(summary) + _no_model(summary)
    )
    lifts = [_lift(summary, row) for row in summary.llm_lift if not row["identical"]]
    found += _capped(lifts, "lifts are in the tables")
    failures = [
        f"{row['agent']} did not finish every game on {_where(summary, row)}: "
        f"{tables.counted(row['counts'])}. Those games count against it."
        for row in summary.failures
    ]
    return found + _capped(failures, "results include games that went wrong")


def cautions(summary: Summary) -> list[str]:
    """The findings without which the tables alone would mislead."""
    rows = summary.spread_differences
    found = []
    if moved := [_where(summary, row) for row in rows if _is_from_baseline_alone(row)]:
        found.append(
            f"On {listed(moved)} the skill spread differs only because {summary.baseline}'s "
            "progress does."
        )
    found += _ignored(summary) + _early_goals(summary) + _cleared_without_win(summary)
    return found + _identical(summary) + _no_model(summary)


def by_setting(rows: list[Row]) -> dict[Setting, list[Row]]:
    found: dict[Setting, list[Row]] = {}
    for row in rows:
        found.setdefault((row["board"], row["mechanic"]), []).append(row)
    return found


def _without_small_runs(summary: Summary, rows: list[Row]) -> list[Row]:
    """Leaves out the boards and mechanics that only a small run played."""
    large = {(sample.board, sample.mechanic) for sample in well_played(summary.samples)}
    return [row for row in rows if (row["board"], row["mechanic"]) in large]


def _capped(sentences: list[str], rest: str) -> list[str]:
    if len(sentences) <= FEW + 1:
        return sentences
    return [*sentences[:FEW], f"{len(sentences) - FEW:,} more {rest}."]


def _where(summary: Summary, row: Row) -> str:
    has_one_board = len({board for board, _ in summary.groups}) == 1
    return str(row["mechanic"]) if has_one_board else f"{row['board']} {row['mechanic']}"


def _won(row: Row) -> str:
    repeats = f" over {row['replicates']} repeats" * (row["replicates"] > 1)
    return f"{tables.percent(row, 'win_rate')} of {plural(row['games'], 'game')}{repeats}"


def _ranking(rows: list[Row]) -> list[Row]:
    kept = [row for row in rows if not row["small_run"]]
    return sorted(kept, key=lambda row: (-row["win_rate"], -row["progress"]))


def _runner_up(ranks: list[Row], pairs: list[Row]) -> Row | None:
    """The leader against the next agent that played differently."""
    own = {row["rival"]: row for row in pairs if row["agent"] == ranks[0]["agent"]}
    rows = (own[row["agent"]] for row in ranks[1:] if row["agent"] in own)
    return next((row for row in rows if not row["identical"]), None)


def _leader(summary: Summary, ranks: list[Row], pairs: list[Row]) -> str:
    best, pair = ranks[0], _runner_up(ranks, pairs)
    where = f"On {_where(summary, best)}"
    if not best["wins"]:
        is_ahead = pair is not None and pair["progress_difference"] > 0
        opening = (
            f"{where}, {best['agent']} won none of {plural(best['games'], 'game')}"
            f"{' but got furthest' * is_ahead}, with progress {tables.share(best, 'progress')}"
        )
        if pair is None:
            return f"{opening}."
        gap = f"{tables.share(pair, 'progress_difference', '+')} against {pair['rival']}"
        doubt = " That could be chance." * _holds_zero(pair["progress_difference_ci"])
        return f"{opening}, {gap}{_basis(pair)}.{doubt}"
    opening = f"{where}, {best['agent']} won {_won(best)}"
    if pair is None:
        return f"{opening}."
    rival = next(row for row in ranks if row["agent"] == pair["rival"])
    points = tables.percent(pair, "win_difference", "+")
    opening += f", and {rival['agent']} {tables.percent(rival, 'win_rate')}"
    opening += f" of {rival['games']:,}" * (rival["games"] != best["games"])
    opening += f". The difference{_basis(pair)}, {points} points,"
    if pair["decided"]:
        return f"{opening} is too much to be chance."
    doubt = "could be chance"
    if len(pairs) > 1 and not _holds_zero(pair["win_difference_ci"]):
        doubt += f" among {len(pairs):,} comparisons"
    if pair["games_needed"] is not None:
        return f"{opening} {doubt}; about {pair['games_needed']:,} games would decide it."
    return f"{opening} {doubt}." if pair["win_difference"] else f"{opening} leaves them level."


def _basis(pair: Row) -> str:
    """Said when a difference is not simply one figure of the leaderboard less another."""
    if not pair["paired"]:
        return " on other games"
    return f" on the {plural(pair['games'], 'game')} that they share" * pair["shared_only"]


def _leaders(ranks: dict[Setting, list[Row]], pairs: dict[Setting, list[Row]]) -> list[str]:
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


def _overall(summary: Summary) -> list[str]:
    if not summary.overall:
        return []
    best, *others = sorted(summary.overall, key=_score, reverse=True)
    opening = f"With equal weight on each of {best['series']} pairings of board and mechanic"
    if not best["win_rate"]:
        progress = tables.share(best, "progress")
        return [f"{opening}, {best['agent']} won no game, with progress {progress}."]
    then = [f" Next is {row['agent']}, with {tables.percent(row, 'win_rate')}." for row in others]
    return [f"{opening}, {best['agent']} won most: {_won(best)}.{''.join(then[:1])}"]


def _trends(summary: Summary) -> Iterator[str]:
    """The two ends of each curve over one numeric sweep."""
    templates = {(s.board, s.mechanic, s.agent): s.templates for s in summary.samples}
    curves: dict[tuple[str, ...], list[Row]] = {}
    for row in _without_small_runs(summary, summary.results):
        template = templates[row["board"], row["mechanic"], row["agent"]]
        if template and [isinstance(value, str) for value in row["sweep"].values()] == [False]:
            curves.setdefault((*row["sweep"], *template), []).append(row)
    for (name, board, mechanic, agent), rows in curves.items():
        first, *_, last = sorted(rows * 2, key=lambda row: row["sweep"][name])
        if first is not last and agent != summary.baseline:
            yield (
                f"On {board} {mechanic}, {agent} won {_won(first)} at {name} = "
                f"{first['sweep'][name]}, and {_won(last)} at {name} = {last['sweep'][name]}."
            )


def _own_agents(summary: Summary, ranks: dict[Setting, list[Row]]) -> Iterator[str]:
    """The agents that users wrote are the ones that they look for, wherever those rank."""
    own = (s.agent for s in summary.samples if split_spec(s.spec)[0] not in BUILT_IN_AGENTS)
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
            rates = [f" Overall it won {_won(r)}." for r in summary.overall if r["agent"] == agent]
            yield f"{agent} ranks {extent} over {len(places)} pairings.{''.join(rates)}"
        elif places and (len(ranks) > FEW or any(row not in leaders for row, _, _ in places)):
            each = "; ".join(
                f"{place} of {count} on {_where(summary, row)}, where it won {_won(row)} with "
                f"progress {tables.share(row, 'progress')}"
                for row, place, count in places
            )
            yield f"{agent} ranks {each}."


def _score(row: Row) -> tuple[float, float]:
    return row["win_rate"], row["progress"]


def _small(summary: Summary, row: Row) -> str:
    return (
        f"{row['agent']} won {_won(row)} on {_where(summary, row)}, in {listed(row['runs'])}: "
        "too few games to rank it beside the others."
    )


def _pooled(summary: Summary) -> list[str]:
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
        f"{_where(summary, low)}: it won {_won(low)} in {low['run']}, and {_won(high)} in "
        f"{high['run']}."
    ]


def _spreads(summary: Summary) -> list[str]:
    def described(row: Row) -> str:
        basis = f"{row['best_agent']}, {plural(row['games'], 'game')}"
        return f"{tables.share(row, 'value')} on {_where(summary, row)} ({basis})"

    if not (rows := _without_small_runs(summary, summary.skill_spread)):
        return []
    lowest, *_, highest = sorted(rows * 2, key=lambda row: row["value"])
    extent = f"runs from {described(lowest)} to" if len(rows) > 1 else "is"
    doubtful = sum(_holds_zero(row["ci"]) for row in rows)
    doubt = (
        f" In {doubtful} of {len(rows)} it could be chance."
        if len(rows) > 1
        else " That could be chance."
    )
    return [
        f"Skill spread, how much further the best agent gets than {summary.baseline}, {extent} "
        f"{described(highest)}.{doubt * bool(doubtful)}"
    ]


def _ignored(summary: Summary) -> list[str]:
    """Who plays without part of the rules, and where no agent that learns them stands beside."""
    rows = [row for row in summary.results if row["ignores"]]
    places: dict[tuple[str, str], list[str]] = {}
    for group in by_setting(rows).values():
        agents = [row["agent"] for row in group]
        who = f"{listed(agents)} {'ignores' if len(agents) == 1 else 'ignore'}"
        places.setdefault((who, group[0]["ignores"]), []).append(_where(summary, group[0]))
    sentences = [f"On {listed(where)}, {who} {what}." for (who, what), where in places.items()]
    sentences = _capped(sentences, "such cases are in the tables")
    if understated := [_where(summary, row) for row in summary.understated_spreads]:
        sentences.append(
            f"Skill spread may be far too low on {listed(understated)}, since its best agent "
            "makes no full use of the rules. The agent bayes learns them."
        )
    if unchecked := [
        _where(summary, row)
        for row in summary.llm_lift
        if row["over_bayes"] is None and (row["board"], row["mechanic"]) in by_setting(rows)
    ]:
        sentences.append(
            f"To see how much of the lift on {listed(unchecked)} needs no model, play bayes too."
        )
    return sentences


def _early_goals(summary: Summary) -> list[str]:
    early = [
        row["mechanic"] for row in summary.win_spread if row["mechanic"] in summary.early_goals
    ]
    if not early:
        return []
    return [
        f"Under {listed(early)} a game can be won before the board is clear, so read win spread "
        "there, and not skill spread."
    ]


def _cleared_without_win(summary: Summary) -> list[str]:
    """The solvers never flag, so under such a goal the better one can be the one that wins less."""
    counts: dict[str, list[str]] = {}
    for sample in summary.samples:
        if count := sample.cleared_without_win:
            where = _where(summary, {"board": sample.board, "mechanic": sample.mechanic})
            counts.setdefault(where, []).append(f"{sample.agent} in {count:,} of {sample.games:,}")
    sentences = [
        f"On {where}, some games had every safe cell open and were still not won: {listed(each)}. "
        "The goal asks for more, such as flags, so win rates there do not measure deduction alone."
        for where, each in counts.items()
    ]
    return _capped(sentences, "pairings of board and mechanic have such games")


def _win_spreads(summary: Summary) -> list[str]:
    return [
        f"Win spread on {_where(summary, row)} is {tables.percent(row, 'value', '+')} points "
        f"({row['best_agent']}, {plural(row['games'], 'game')})."
        + " That could be chance."
        * _holds_zero(row["ci"])
        for row in _without_small_runs(summary, summary.win_spread)
        if row["mechanic"] in summary.early_goals
    ]


def _spread_differences(summary: Summary) -> list[str]:
    rows = _without_small_runs(summary, summary.spread_differences)
    if len(rows) <= 2:
        return [_spread_difference(summary, row, "") for row in rows]
    lowest, *_, highest = sorted(rows, key=lambda row: row["value"])
    return [
        _spread_difference(summary, row, f", the {extreme} of {len(rows)} differences")
        for row, extreme in ((highest, "highest"), (lowest, "lowest"))
    ]


def _spread_difference(summary: Summary, row: Row, aside: str) -> str:
    opening = (
        f"On {_where(summary, row)} the spread differs from {row['baseline']}'s by "
        f"{tables.share(row, 'value', '+')} over {plural(row['games'], 'game')}{aside}."
    )
    if _holds_zero(row["ci"]):
        return f"{opening} That could be chance."
    from_best, from_luck = (tables.share(row, part, "+") for part in ("from_best", "from_random"))
    parts = f"{from_luck} comes from {summary.baseline}, and {from_best} from the best agent"
    if not _is_from_baseline_alone(row):
        return f"{opening} Of that, {parts}."
    verb, how = ("rose", "worse") if row["value"] > 0 else ("fell", "better")
    return f"{opening} It {verb} only because {summary.baseline} did {how}: {parts}."


def _is_from_baseline_alone(row: Row) -> bool:
    if _holds_zero(row["ci"]):
        return False
    best, baseline = (
        not _holds_zero(row[f"{part}_ci"]) and (row[part] > 0) == (row["value"] > 0)
        for part in ("from_best", "from_random")
    )
    # The best agent's part must be small too: a wide interval alone does not show that it is nil.
    return baseline and not best and row["from_best"] / row["value"] < 0.1


def _identical(summary: Summary) -> list[str]:
    places: dict[tuple[tuple[str, ...], bool], list[str]] = {}
    for setting, pairs in by_setting(summary.head_to_head).items():
        twins: dict[str, list[str]] = {}
        seen: set[str] = set()
        shared: dict[str, int] = {}
        for row in pairs:
            if row["identical"] and row["agent"] not in seen:
                twins.setdefault(row["agent"], [row["agent"]]).append(row["rival"])
                seen.add(row["rival"])
                if row["shared_only"]:
                    games: int = row["games"]
                    shared[row["agent"]] = min(games, shared.get(row["agent"], games))
        for first, agents in twins.items():
            where = _where(summary, pairs[0])
            if first in shared:
                where += f" (the {plural(shared[first], 'game')} that they share)"
            is_unadapted = _has_nothing_to_adapt(summary.groups[setting], agents)
            places.setdefault((tuple(agents), is_unadapted), []).append(where)
    sentences = [
        f"{listed(agents)} played identical games on {listed(where)}, "
        + (
            "where there is nothing to adapt."
            if is_unadapted
            else "so nothing there tells them apart."
        )
        for (agents, is_unadapted), where in places.items()
    ]
    if len(sentences) <= 2:
        return sentences
    return [sentences[0], f"{len(sentences) - 1} more sets of agents played identical games."]


def _has_nothing_to_adapt(group: list[Sample], twins: list[str]) -> bool:
    """Only a bundled example changes nothing on purpose. A model may just have failed."""
    samples = {split_spec(each.spec)[0]: each for each in group if each.agent in twins}
    if len(twins) != 2 or samples.keys() != {"pafg", "pafg-llm"}:
        return False
    return bool(samples["pafg-llm"].prepared.get("bundled")) and not ignored_by(samples["pafg"])


def _no_model(summary: Summary) -> list[str]:
    adapted = [s for s in summary.samples if split_spec(s.spec)[0] == "pafg-llm"]
    unasked = [s for s in adapted if "model" not in split_spec(s.spec)[1]]
    found = []
    if bundled := [s.agent for s in unasked if s.prepared.get("bundled")]:
        found.append(
            f"No language model was called for {listed(bundled)}: it ran example code that comes "
            "with mineenv, so its results measure no model."
        )
    if replayed := [s.agent for s in unasked if not s.prepared.get("bundled")]:
        found.append(f"No language model was called for {listed(replayed)}: it ran stored code.")
    return found


def _lift(summary: Summary, row: Row) -> str:
    where = f"on {_where(summary, row)}"
    lift = f"{tables.share(row, 'value', '+')} in progress, over {plural(row['games'], 'game')}"
    gains = [f"over {name} is {g}" for name in ("random", "bayes") if (g := tables.gain(row, name))]
    beside = f" Its gain {', and '.join(gains)}." * bool(gains)
    if _holds_zero(row["ci"]):
        return f"{row['agent']} shows no clear lift over pafg {where}: {lift}.{beside}"
    verb = "gets further than" if row["value"] > 0 else "gets less far than"
    return f"{row['agent']} {verb} pafg {where}: a lift of {lift}.{beside}"


def _holds_zero(interval: list[float]) -> bool:
    return interval[0] <= 0 <= interval[1]
