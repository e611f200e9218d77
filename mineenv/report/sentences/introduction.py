"""What a report must tell a reader who has never heard of mineenv."""

import math

from mineenv.plugins.specs import split_spec
from mineenv.report.sentences import exam, measures
from mineenv.report.sentences.phrases import FEW, listed, plural
from mineenv.report.statistics import agents
from mineenv.report.summary import Summary
from mineenv.solver.levels import LEVELS

_LEVELS = {
    "trivial": "One clue that has all its mines, or needs all its cells.",
    "domination": "One clue whose hidden cells lie inside another's.",
    "gradient": "Two overlapping clues whose difference settles the cells that they do not share.",
    "multistep": "A chain of several clues.",
    "complete": "All the clues at once, with the number of mines.",
    "beyond": "What only a model of unusual rules proves.",
}


def introduction(summary: Summary) -> str:
    if summary.is_exam:
        return exam.introduction(summary)
    players = {sample.agent for sample in summary.samples}
    mechanics = dict.fromkeys(mechanic for _, mechanic in summary.groups)
    games = sum(row["games"] for row in summary.results)
    early, goal = summary.early_goals, "won by opening every cell that holds no mine"
    if len(early) == len(mechanics):
        goal = "Here the goal is not simply to clear the board"
    else:
        goal = f"Except under {listed(early)}, a game is {goal}" if early else f"A game is {goal}"
    return (
        f"{plural(len(players), 'agent')} played {plural(games, 'game')} of Minesweeper on "
        f"{_boards(summary)}, under {plural(len(mechanics), 'mechanic')}. An agent is a program "
        f"that plays, and a mechanic is a version of the rules. {goal}. The numbers in open cells "
        "are the clues."
    )


def agent_descriptions(summary: Summary) -> dict[str, str]:
    """Agents that differ only in their options share one entry."""
    kinds: dict[tuple[str, str], dict[str, str]] = {}
    for sample in summary.samples:
        words = agents.introduction(sample) or "The run holds no description."
        shown = sample.agent
        if agents.role(sample) and split_spec(sample.spec)[0] != shown.partition(":")[0]:
            shown += f" ({sample.spec})"
        kinds.setdefault((split_spec(sample.spec)[0], words), {})[sample.agent] = shown
    described = {}
    for (name, words), names in kinds.items():
        many = f"{name.rpartition(':')[2]}, in {len(names)} variants"
        described[many if len(names) > FEW else "; ".join(names.values())] = words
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
    if summary.is_exam:
        names = {"Agents": agent_descriptions(summary), "Measures": exam.TERMS}
        return names | {"Rules": exam.rules(summary)}
    found = {
        "Agents": agent_descriptions(summary),
        "Mechanics": mechanic_descriptions(summary),
        "Measures": _terms(summary),
    }
    used = {level for row in summary.moves for level in row["by_level"]}
    used |= {split_spec(sample.spec)[1].get("level") for sample in summary.samples}
    if levels := {level: _LEVELS[level] for level in LEVELS if level in used}:
        found["Levels of reasoning"] = levels
    return found


def _terms(summary: Summary) -> dict[str, str]:
    found = {}
    if any(sample.headline == "progress" for sample in summary.samples):
        found["Progress"] = "The share of the safe cells that a game opened, from 0 to 1."
    for measure in (*measures.spreads(summary), *measures.lifts(summary)):
        if measure.rows:
            found[measure.name] = f"{measure.meaning[0].upper()}{measure.meaning[1:]}."
    if any(sample.repeats for sample in summary.samples):
        found["Repeat"] = "One of several copies of an agent, such as those of its training seeds."
    if any("x" in board and "/" in board for board, _ in summary.groups):
        found["Board names"] = "Rows x columns / mines, or their share of the cells, as in 9x9/10."
    if swept := [name for row in summary.results for name in summary.sweeps.place(row).values]:
        found[listed(swept)] = "What was varied, one value at a time. Braces mark where it stands."
    found["[low, high]"] = (
        "A 95% interval. A difference whose interval holds 0 could be chance. Paired agents were "
        "dealt the same games."
    )
    return found


def _boards(summary: Summary) -> str:
    mines: dict[tuple[int, int], set[int]] = {}
    for sample in summary.samples:
        series = sample.sources[0].series
        mines.setdefault((series.rows, series.cols), set()).add(series.mines)
    if len(mines) > FEW:
        ends = (min(mines, key=math.prod), max(mines, key=math.prod))
        return "boards from {} by {} to {} by {} cells".format(*ends[0], *ends[1])
    sizes = []
    for (rows, cols), counts in mines.items():
        amount = plural(max(counts), "mine")
        if len(counts) > 1:
            amount = f"{min(counts):,} {'or' if len(counts) == 2 else 'to'} {amount}"
        sizes.append(f"{rows} by {cols} cells with {amount}")
    return f"boards of {listed(sizes)}"
