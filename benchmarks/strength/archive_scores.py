"""Scores the RuleSweeper paper's mechanics again, and writes our figures beside the published ones.

    python -m benchmarks.strength.archive_scores ARCHIVE.json

The games go to results/archive, from which a second call resumes. The table goes to
results/published. It holds entry numbers and figures alone, since the archive has no licence.
"""

import json
import sys
from pathlib import Path

import pandas as pd

import mineenv
from benchmarks.measuring import command_cost

RESULTS = Path(__file__).parents[2] / "results"
AGENTS, GAMES, SEED = ("random", "pafg", "bayes"), 200, 2026
INTRODUCTION = f"""\
# RuleSweeper's mechanics, scored again

From `python -m benchmarks.strength.archive_scores`: {GAMES} games of each agent, on seed {SEED}.
Brackets hold 95% intervals. Published figures are those of Fleishman et al. (IEEE CoG 2026).
[Results](../../docs/results.md#the-papers-51-mechanics) gives the method.

"""


def play(archive):
    folder = RESULTS / "archive"
    folder.mkdir(parents=True, exist_ok=True)
    command_cost("mechanics", "import", archive, "--out", "rules", folder=folder)
    files = sorted(file.relative_to(folder) for file in folder.glob("rules/[0-9]*.toml"))
    words = [f"--mechanic={file}" for file in files] + [f"--agent={name}" for name in AGENTS]
    words += ["--games", GAMES, "--seed", SEED, "--no-report", "--out", "run"]
    command_cost("run", *words, folder=folder, watch_memory=False)
    return folder / "run"


def verdict(published, gaps):
    """Whether chance, in their few games and in ours, can explain the difference."""
    reach = 1.96 * gaps.std() * (1 / published["n_games"] + 1 / len(gaps)) ** 0.5
    excess = published["skill_spread"] - gaps.mean()
    return "holds" if abs(excess) <= reach else "too high" if excess > 0 else "too low"


def table(run, entries):
    progress = mineenv.load(run).set_index(["mechanic", "agent", "game"])["progress"].sort_index()
    results = mineenv.summarize(run).set_index(["mechanic", "agent"])
    rows = []
    for spread in mineenv.skill_spread(run).itertuples():
        name, published = spread.mechanic, entries[int(spread.mechanic)]["fitness"]
        theirs = {a: each["avg_progress_fraction"] for a, each in published["per_agent"].items()}
        gaps = progress[name, spread.best_agent] - progress[name, "random"]
        rows.append(
            {"entry": int(name)}
            | {f"{agent}_progress": results.progress[name, agent] for agent in AGENTS}
            | {f"{agent}_win_rate": results.win_rate[name, agent] for agent in AGENTS}
            | {"bayes_approximate_games": results.approximate_games[name, "bayes"]}
            | {"skill_spread": spread.value, "low": spread.low, "high": spread.high}
            | {"published_random": theirs.pop("random"), "published_best": max(theirs.values())}
            | {"published_spread": published["skill_spread"], "verdict": verdict(published, gaps)}
        )
    return pd.DataFrame(rows).sort_values("entry")


def markdown(rows):
    lines = [
        "| Entry | Progress: `random` | `pafg` | `bayes` | `bayes` wins, % | Skill spread "
        "| Published: random | best | Skill spread | Verdict |",
        "|--:" * 9 + "|---|",
    ]
    lines += [
        f"| {r.entry} | {r.random_progress:.3f} | {r.pafg_progress:.3f} | {r.bayes_progress:.3f} "
        f"| {100 * r.bayes_win_rate:.1f} | {r.skill_spread:.3f} [{r.low:.3f}, {r.high:.3f}] "
        f"| {r.published_random:.3f} | {r.published_best:.3f} | {r.published_spread:.3f} "
        f"| {r.verdict} |"
        for r in rows.itertuples()
    ]
    return INTRODUCTION + "\n".join(lines) + "\n"


def main(archive):
    archive = Path(archive).resolve()
    rows = table(play(archive), json.loads(archive.read_bytes()))
    rows.round(4).to_csv(RESULTS / "published/rulesweeper-archive.csv", index=False)
    (RESULTS / "published/rulesweeper-archive.md").write_text(markdown(rows), "utf-8")
    print(rows.drop(columns="entry").mean(numeric_only=True).round(3).to_string())
    for name, alike in rows.groupby("verdict"):
        print(f"{name} ({len(alike)}):", *alike.entry)
    agreement = rows.skill_spread.corr(rows.published_spread, method="spearman")
    print(f"Rank correlation of the two skill spreads: {agreement:.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
