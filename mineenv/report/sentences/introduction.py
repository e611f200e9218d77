"""What a report must tell a reader who has never heard of mineenv."""

import math
from collections.abc import Iterable

from mineenv.agent.base import Agent
from mineenv.agent.roles import built_in_agents
from mineenv.plugins.specs import split_spec
from mineenv.report.summary import Summary

_NAMES_LISTED = 4


def introduction(summary: Summary) -> str:
    agents = dict.fromkeys(sample.agent for sample in summary.samples)
    mechanics = dict.fromkeys(mechanic for _, mechanic in summary.groups)
    games = sum(row["games"] for row in summary.results)
    early = summary.early_goals
    other_goals = f" Under {listed(early)}, another goal wins the game." if early else ""
    return (
        f"{plural(len(agents), 'agent')} played {plural(games, 'game')} of Minesweeper on "
        f"{_boards(summary)}, under {plural(len(mechanics), 'mechanic')}. An agent is a program "
        "that plays, and a mechanic is a version of the rules. A game is won by opening every cell "
        "that holds no mine; the numbers in open cells are the clues." + other_goals
    )


def agent_descriptions(summary: Summary) -> dict[str, str]:
    """Agents that differ only in their options share one entry."""
    kinds: dict[tuple[str, str], dict[str, str]] = {}
    for sample in summary.samples:
        name = split_spec(sample.spec)[0]
        own = built_in_agents().get(name, Agent).introduction
        words = own or sample.description or "The run holds no description."
        kinds.setdefault((name, words), {})[sample.agent] = sample.spec
    described = {}
    for (name, words), specs in kinds.items():
        if len(specs) > _NAMES_LISTED:
            described[f"{name.rpartition(':')[2]}, in {len(specs)} variants"] = words
        else:
            names = [
                a if spec == a or name not in built_in_agents() else f"{a} ({spec})"
                for a, spec in specs.items()
            ]
            described["; ".join(names)] = words
    return described


def mechanic_descriptions(summary: Summary) -> dict[str, str]:
    """Beside vanilla, the others are described by what sets them apart from it."""
    series = {sample.mechanic: sample.sources[0].series for sample in summary.samples}
    rules = {name: each.mechanic_description.splitlines() for name, each in series.items()}
    # Only vanilla has no rule that another mechanic could simply lack.
    plain = next((name for name, each in series.items() if each.mechanic_spec == "vanilla"), None)
    if plain is None:
        return {name: " ".join(lines) for name, lines in rules.items()}
    described = {plain: " ".join(["The classic rules.", *rules[plain]])}
    for name, lines in rules.items():
        own = [line for line in lines if line not in rules[plain]]
        words = [f"As {plain}, except:", *own] if 0 < len(own) < len(lines) else lines
        described.setdefault(name, " ".join(words))
    return described


def glossary(summary: Summary) -> dict[str, dict[str, str]]:
    return {
        "Agents": agent_descriptions(summary),
        "Mechanics": mechanic_descriptions(summary),
        "Measures": terms(summary),
    }


def terms(summary: Summary) -> dict[str, str]:
    full = "" if summary.early_goals else " (a win)"
    found = {"Progress": f"The share of the safe cells that a game opened, from 0 to 1{full}."}
    if any(sample.repeats for sample in summary.samples):
        found["Repeat"] = "One of several copies of an agent, such as those of its training seeds."
    if summary.skill_spread:
        found["Skill spread"] = (
            f"The best agent's progress less that of {summary.baseline}: how much a mechanic "
            f"rewards skill. It also grows when {summary.baseline} does worse."
        )
    if summary.win_spread:
        found["Win spread"] = (
            f"The best win rate less that of {summary.baseline}. Read it in place of skill spread "
            "where a goal ends the game before the board is clear, since that cuts progress short."
        )
    if summary.llm_lift:
        found["LLM lift"] = (
            "The progress of pafg-llm less that of pafg: what adapting it gained. Where pafg "
            "ignores the clues, any reading of them earns a large lift, so the gains over random "
            "and over bayes, which adapts with no model, stand beside it if those played."
        )
    if any("x" in board and "/" in board for board, _ in summary.groups):
        found["Board names"] = "Rows x columns / mines, as in 9x9/10."
    if swept := [name for row in summary.results for name in row["sweep"]]:
        names = listed(f"{{{name}}}" for name in swept)
        found[names] = "A setting that was varied: each of its values was played in turn."
    found["[low, high]"] = (
        "A 95% interval. A difference whose interval holds 0 could be chance. Paired agents were "
        "dealt the same games."
    )
    return found


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[str]) -> str:
    *first, last = every = list(dict.fromkeys(names))
    if len(every) > _NAMES_LISTED:
        first, last = every[: _NAMES_LISTED - 1], f"{len(every) - _NAMES_LISTED + 1} more"
    return f"{', '.join(first)} and {last}" if first else last


def _boards(summary: Summary) -> str:
    mines: dict[tuple[int, int], set[int]] = {}
    for sample in summary.samples:
        series = sample.sources[0].series
        mines.setdefault((series.rows, series.cols), set()).add(series.mines)
    if len(mines) > _NAMES_LISTED:
        ends = (min(mines, key=math.prod), max(mines, key=math.prod))
        return "boards from {} by {} to {} by {} cells".format(*ends[0], *ends[1])
    sizes = []
    for (rows, cols), counts in mines.items():
        fewest = f"{min(counts):,} {'or' if len(counts) == 2 else 'to'} " * (len(counts) > 1)
        sizes.append(f"{rows} by {cols} cells with {fewest}{plural(max(counts), 'mine')}")
    return f"boards of {listed(sizes)}"
