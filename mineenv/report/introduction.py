"""What a report must tell a reader who has never heard of mineenv."""

from collections.abc import Iterable

from mineenv.plugins.specs import split_spec
from mineenv.report.statistics.sample import Sample
from mineenv.report.statistics.summary import Summary

# Kept here because a report imports no agent, and runs of format 1 store no descriptions.
BUILT_IN_AGENTS = {
    "random": "Opens a hidden cell at random. It shows how far luck alone gets.",
    "pafg": "A fixed solver, with no learning and no language model. It opens every cell that it "
    "can prove safe, and otherwise the one least likely to be a mine (Liu et al., 2022).",
    "pafg-llm": "The pafg solver, with code that a language model wrote beforehand to adapt it "
    "to the mechanic. No model chooses its moves.",
    "ladder": "A solver that reasons only up to a chosen level, and then guesses at random or "
    "resigns.",
    "lookahead": "A solver that looks ahead when it must guess, and searches the endgame exactly.",
    "llm": "A language model that is shown the board as text and chooses the moves.",
}
_NAMES_LISTED = 4


def introduction(summary: Summary) -> str:
    agents = dict.fromkeys(sample.agent for sample in summary.samples)
    mechanics = dict.fromkeys(mechanic for _, mechanic in summary.groups)
    sizes = list(dict.fromkeys(map(_size, summary.samples)))
    boards = f"boards of {listed(sizes)}" if len(sizes) <= 2 else plural(len(sizes), "board")
    games = sum(row["games"] for row in summary.results)
    return (
        f"{plural(len(agents), 'agent')} played {plural(games, 'game')} of Minesweeper on "
        f"{boards}, under {plural(len(mechanics), 'mechanic')}. An agent is a program that plays, "
        "and a mechanic is a version of the rules. A game is won by opening every cell that holds "
        "no mine; the numbers in open cells are the clues."
    )


def agent_descriptions(summary: Summary) -> dict[str, str]:
    """Agents that differ only in their options share one entry."""
    kinds: dict[tuple[str, str], dict[str, str]] = {}
    for sample in summary.samples:
        name = split_spec(sample.spec)[0]
        words = BUILT_IN_AGENTS.get(name) or sample.description or "The run holds no description."
        kinds.setdefault((name, words), {})[sample.agent] = sample.spec
    described = {}
    for (name, words), specs in kinds.items():
        if len(specs) > _NAMES_LISTED:
            described[f"{name}, in {len(specs)} variants"] = words
        else:
            names = [
                a if spec == a or name not in BUILT_IN_AGENTS else f"{a} ({spec})"
                for a, spec in specs.items()
            ]
            described["; ".join(names)] = words
    return described


def mechanic_descriptions(summary: Summary) -> dict[str, str]:
    """The first in full, and the others by what sets them apart from it."""
    rules = {
        sample.mechanic: sample.sources[0].series.mechanic_description.splitlines()
        for sample in summary.samples
    }
    (first, usual), *others = rules.items()
    described = {first: "The classic rules. " * (first == "vanilla") + " ".join(usual)}
    for name, lines in others:
        own = [line for line in lines if line not in usual]
        is_variant = 0 < len(own) < len(lines) and len(lines) >= len(usual)
        described[name] = " ".join([f"As {first}, except:", *own] if is_variant else lines)
    return described


def terms(summary: Summary) -> dict[str, str]:
    found = {"Progress": "The share of the safe cells that a game opened, from 0 to 1 (a win)."}
    if summary.skill_spread:
        found["Skill spread"] = (
            f"The best agent's progress less that of {summary.baseline}: how much a mechanic "
            f"rewards skill. It also grows when {summary.baseline} does worse."
        )
    if summary.llm_lift:
        found["LLM lift"] = "The progress of pafg-llm less that of pafg: what adapting it gained."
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


def _size(sample: Sample) -> str:
    series = sample.sources[0].series
    return f"{series.rows} by {series.cols} cells with {plural(series.mines, 'mine')}"
