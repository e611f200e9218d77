"""Sentences without which a table would mislead."""

from mineenv.plugins.specs import split_spec
from mineenv.report.sentences.introduction import listed, plural
from mineenv.report.sentences.phrases import by_setting, capped, place_of
from mineenv.report.statistics.agents import ignored_by
from mineenv.report.statistics.sample import Sample
from mineenv.report.summary import Summary


def ignored_rules(summary: Summary) -> list[str]:
    """Who plays without part of the rules, and where no agent that learns them stands beside."""
    rows = [row for row in summary.results if row["ignores"]]
    places: dict[tuple[str, str], list[str]] = {}
    for group in by_setting(rows).values():
        agents = [row["agent"] for row in group]
        who = f"{listed(agents)} {'ignores' if len(agents) == 1 else 'ignore'}"
        places.setdefault((who, group[0]["ignores"]), []).append(place_of(summary, group[0]))
    sentences = [f"On {listed(where)}, {who} {what}." for (who, what), where in places.items()]
    sentences = capped(sentences, "such cases are in the tables")
    if understated := [place_of(summary, row) for row in summary.understated_spreads]:
        sentences.append(
            f"Skill spread may be far too low on {listed(understated)}, since its best agent "
            "makes no full use of the rules. The agent bayes learns them."
        )
    if unchecked := [
        place_of(summary, row)
        for row in summary.llm_lift
        if row["over_bayes"] is None and (row["board"], row["mechanic"]) in by_setting(rows)
    ]:
        sentences.append(
            f"To see how much of the lift on {listed(unchecked)} needs no model, play bayes too."
        )
    return sentences


def early_goals(summary: Summary) -> list[str]:
    early = [
        row["mechanic"] for row in summary.win_spread if row["mechanic"] in summary.early_goals
    ]
    if not early:
        return []
    return [
        f"Under {listed(early)} a game can be won before the board is clear, so read win spread "
        "there, and not skill spread."
    ]


def cleared_without_win(summary: Summary) -> list[str]:
    """The solvers never flag, so under such a goal the better one can be the one that wins less."""
    counts: dict[str, list[str]] = {}
    for sample in summary.samples:
        if count := sample.cleared_without_win:
            where = place_of(summary, {"board": sample.board, "mechanic": sample.mechanic})
            counts.setdefault(where, []).append(f"{sample.agent} in {count:,} of {sample.games:,}")
    sentences = [
        f"On {where}, some games had every safe cell open and were still not won: {listed(each)}. "
        "The goal asks for more, such as flags, so win rates there do not measure deduction alone."
        for where, each in counts.items()
    ]
    return capped(sentences, "pairings of board and mechanic have such games")


def identical_games(summary: Summary) -> list[str]:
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
            where = place_of(summary, pairs[0])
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


def no_model(summary: Summary) -> list[str]:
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
