"""An exam as the plan of an ordinary run: which agent plays what under each rule."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mineenv.agent.base import Agent
from mineenv.agent.lifecycle import close_agent
from mineenv.agent.registry import ResolvedAgent, labelled_apart, resolve_agent
from mineenv.agent.roles import agent_for
from mineenv.bench.plan.experiment import MAX_GAMES, Plan
from mineenv.bench.series import Series
from mineenv.exam.rules import VERSION, drawn_rules
from mineenv.game.rules import Rules
from mineenv.storage.exam_item import PARTS, ExamItem
from mineenv.storage.folders import make_folder
from mineenv.support.errors import InputError, match_name, whole_number

RULES_FOLDER = "rules"
MOST_RULES = 1000
# With 24 rules, a model that plays the puzzles makes 288 requests.
DEFAULT_RULES, DEFAULT_GAMES, DEFAULT_PUZZLES = 24, 10, 3


class Exam:
    """`games` is the number of games of each rule, and of puzzles at each depth."""

    def __init__(
        self,
        agents: Sequence[str],
        part: str | None,
        rules: int | None,
        games: int | None,
        seed: int,
    ) -> None:
        parts = PARTS if part is None else (match_name("part", part, PARTS),)
        count = whole_number("--rules", DEFAULT_RULES if rules is None else rules, 1, MOST_RULES)
        if games is not None:
            whole_number("--games", games, 1, MAX_GAMES)
        candidates = _with_scale(agents)
        self._rules = list(drawn_rules(count, seed, for_exam=True))
        asked = []
        for number, (mechanic, tier, ways) in enumerate(self._rules):
            for depth, played in ways.items():
                item = ExamItem(version=VERSION, rule=number, tier=tier, depth=depth)
                label = f"{mechanic.file.name}:{f'puzzle={depth}' if depth else 'no_guess=true'}"
                size = games or (DEFAULT_PUZZLES if depth else DEFAULT_GAMES)
                asked += [(played, label, item, size)] if item.part in parts else []
        #: By the agent's label.
        self.requests = Counter[str]()
        series = []
        for agent in candidates:
            requests = _requests(agent, [(played, size) for played, _, _, size in asked])
            # What an agent pays for, it does only in the part that suits it, unless it is asked.
            suited = "puzzles" if agent.cls.pays_per_move else "games" if any(requests) else None
            for (played, label, item, size), cost in zip(asked, requests, strict=True):
                if part or suited in (None, item.part):
                    series.append(Series(played, label, agent, seed, games=size, exam=item))
                    self.requests[agent.label] += cost
        self.plan = Plan(series, max(size for *_, size in asked), "given", None)

    def save_rules(self, folder: Path) -> None:
        make_folder(folder / RULES_FOLDER, exist_ok=True)
        for mechanic, _, _ in self._rules:
            mechanic.save(folder / RULES_FOLDER / f"{mechanic.file.name}.toml")


def _with_scale(specs: Sequence[str]) -> list[ResolvedAgent]:
    scale = [resolve_agent(agent_for(role)) for role in ("luck", "trivial", "general")]
    named = [agent for agent in map(resolve_agent, specs) if agent not in scale]
    apart = labelled_apart(agents := scale + named)
    agents = [old if old.has_own_label else new for old, new in zip(agents, apart, strict=True)]
    label, times = Counter(agent.label for agent in agents).most_common(1)[0]
    if times > 1:
        raise InputError(f"The agent {label!r} is named twice. Name it once, or give it a label.")
    return agents


def _requests(agent: ResolvedAgent, asked: list[tuple[Rules, int]]) -> list[int]:
    if agent.cls.expected_requests is Agent.expected_requests:  # it may be slow to build
        return [0] * len(asked)
    built = agent.build()
    try:
        return [built.expected_requests(rules, games) for rules, games in asked]
    finally:
        close_agent(built)
