"""Plays stored games again from their seeds and moves, and judges each move."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.errors import InputError, MineenvError, unknown_name, whole_number
from mineenv.game.codes import EXPLODED, FLAG, HIDDEN
from mineenv.game.identity import first_identity_of, identity_of
from mineenv.game.parts.base import Cell
from mineenv.game.rules import Rules
from mineenv.game.seeding import stream_key
from mineenv.game.specs import split_mechanic
from mineenv.plugins.loading import is_code_reference
from mineenv.plugins.specs import split_spec
from mineenv.report.statistics.sample import Source
from mineenv.solver.solver import Solver
from mineenv.storage.layouts import read_layouts
from mineenv.storage.stored import LAYOUTS, StoredRun

_SLOT = np.zeros(1, np.int64)
_COLUMNS = ("game", "outcome", "progress", "opened", "moves", "detail", "transcript")


class Step(NamedTuple):
    cell: Cell
    before: np.ndarray
    after: np.ndarray
    verdict: str  # opening, safe, forced guess, blunder, flag, dead click or not judged
    risk: float | None = None
    lowest_risk: float | None = None
    safe_cell: Cell | None = None  # one that could be proved safe
    exact: bool = True

    def describe(self) -> str:
        if self.verdict == "flag":
            return f"{'Flags' if self.after[self.cell] == FLAG else 'Unflags'} {self.cell}."
        hit = self.after[self.cell] == EXPLODED != self.before[self.cell]
        return f"Opens {self.cell}{' and hits a mine' * bool(hit)}: {self._judgement()}."

    def _judgement(self) -> str:
        if not self.risk:
            words = {"opening": "the protected first click", "safe": "provably safe"}
            return f"risk 0%, {words[self.verdict]}" if self.verdict in words else self.verdict
        risk = f"risk {'' if self.exact else 'about '}{self.risk:.1%}"
        if self.safe_cell:
            return f"{risk}, a blunder, as {self.safe_cell} was provably safe"
        if self.verdict == "blunder":
            return f"{risk}, a blunder, as it was provably a mine"
        kind = "a forced guess; no cell was" if self.exact else "a guess; no cell was found to be"
        return f"{risk}, {kind} provably safe, and the lowest risk was {self.lowest_risk:.1%}"


def find_source(run: StoredRun, agent: str, mechanic: str | None, board: str | None) -> Source:
    """The first series that matches, by label or by spec, in any letter case."""
    found = [Source(run, place) for place in range(len(run.shards))]
    for kind, asked in (("agent", agent), ("mechanic", mechanic), ("board", board)):
        if asked is not None:
            exact = [source for source in found if getattr(source.series, kind) == asked]
            alike = [source for source in found if asked.lower() in _spellings(source, kind)]
            if not exact + alike:
                known = dict.fromkeys(getattr(source.series, kind) for source in found)
                raise unknown_name(f"{kind} in this run", asked, known)
            found = exact or alike
    return found[0]


def _spellings(source: Source, kind: str) -> set[str]:
    series = source.series
    spec = series.size if kind == "board" else getattr(series, f"{kind}_spec")
    target, _ = split_spec(spec)
    # A file may be named by its last parts, as it was on the command line.
    tails = {"/".join(spec.split("/")[cut:]) for cut in range(1, target.count("/") + 1)}
    return {name.lower() for name in {getattr(series, kind), spec, target, *tails}}


def stored_game(source: Source, game: int) -> dict[str, Any]:
    whole_number("The game", game, 0)
    for shard in source.run.shards[source.place]:
        if game in shard.games:
            return (
                source.run.read(shard, _COLUMNS).slice(game - shard.games.start, 1).to_pylist()[0]
            )
    held = source.run.played(source.place)
    raise InputError(
        f"The run has no game {game} of {source.series.agent}. It holds {held:,}, numbered from 0."
    )


def names_users_code(source: Source) -> bool:
    """Judged by the spec that would be loaded, since a manifest may have come from anyone."""
    target, options = split_mechanic(source.series.mechanic_spec)
    return source.series.users_rules or any(map(is_code_reference, [target, *options.values()]))


def stored_rules(source: Source, trust_code: bool = False) -> Rules:
    series = source.series
    if names_users_code(source) and not trust_code:
        raise InputError(
            f"Replaying {series.mechanic} would run the code in {series.mechanic_spec}. "
            "If you trust it, add --trust-code."
        )
    rules = Rules(series.size, series.mechanic_spec, source.run.manifest.first_click)
    if series.mechanic_change(first_identity_of(rules.mechanic), identity_of(rules.mechanic)):
        raise InputError(f"{series.mechanic_spec} has changed since the run. Restore it to replay.")
    return rules


def dealt(source: Source, rules: Rules, games: Sequence[int]) -> Arena:
    """An arena with these games at their start, in order."""
    manifest, chosen = source.run.manifest, None
    if manifest.layouts is not None:
        layouts = read_layouts(source.run.folder / LAYOUTS)
        if layouts.digest != manifest.layouts:
            raise InputError(f"{source.run.folder / LAYOUTS} has changed. Restore it to replay.")
        every = layouts.under(manifest.first_click)
        chosen = [every[game] for game in games]
    arena, key = Arena(rules, len(games)), stream_key(manifest.seed, "board")
    arena.deal(np.arange(len(games)), key, np.array(games, np.int64), chosen)
    return arena


def checked_moves(rules: Rules, moves: Sequence[int]) -> Sequence[int]:
    if not all(0 <= move < 2 * rules.cells for move in moves):
        raise InputError("A stored move is off the board, so the run is damaged. Play it again.")
    return moves


def why_not_judged(rules: Rules, source: Source) -> str:
    if names_users_code(source):
        return "a user's rule may show more or less than the counts do"
    return "" if rules.plain_counts else "its clues are not plain counts"


class Replay:
    def __init__(self, source: Source, game: int, trust_code: bool = False) -> None:
        self.record = stored_game(source, game)
        self.rules = stored_rules(source, trust_code)
        self.not_judged = why_not_judged(self.rules, source)
        self._arena = dealt(source, self.rules, [game])
        self._solver = Solver(self.rules)
        self.start = self._arena.observe(0)

    @property
    def mines(self) -> list[Cell]:
        """Known once the first move is made."""
        return [divmod(mine, self.rules.cols) for mine in self._arena.layout(0).mines.tolist()]

    def steps(self) -> Iterator[Step]:
        """Can be read once."""
        arena, rules, view = self._arena, self.rules, self.start
        for action in checked_moves(rules, self.record["moves"]):
            is_protected = not arena.status(0).dealt and rules.first_click != "any"
            arena.move(0, action)
            cell = divmod(action % rules.cells, rules.cols)
            step = Step(cell, view, view := arena.observe(0), "not judged")
            if action >= rules.cells:
                yield step._replace(verdict="flag")
            elif step.before[cell] != HIDDEN:
                yield step._replace(verdict="dead click")
            elif is_protected:
                yield step._replace(verdict="opening", risk=0.0)
            else:
                yield step if self.not_judged else self._judged(step)
        is_cut_short = self.record["outcome"] in ("error", "timeout")
        if arena.status(0).opened != self.record["opened"] and not is_cut_short:
            raise MineenvError("The replay does not end as the stored game did. Do not rely on it.")

    def _judged(self, step: Step) -> Step:
        solver = self._solver
        solver.observe(step.before, _SLOT)
        approximations = int(solver.approximations[0])
        is_safe = solver.proved(_SLOT)[0][0][step.cell]
        risks = np.zeros(step.before.shape) if is_safe else solver.probabilities(_SLOT)[0]
        risk = float(risks[step.cell])
        if risk == 0:
            return step._replace(verdict="safe", risk=0.0, lowest_risk=0.0, safe_cell=step.cell)
        risks[~np.isin(step.before, (HIDDEN, FLAG))] = np.inf
        lowest = float(risks.min())
        return step._replace(
            verdict="blunder" if lowest == 0 or risk == 1 else "forced guess",
            risk=risk,
            lowest_risk=lowest,
            safe_cell=None if lowest else divmod(int(risks.argmin()), self.rules.cols),
            exact=bool(solver.approximations[0] == approximations),
        )
