"""Plays stored games again from their seeds and moves, and judges each move."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mineenv.arena.arena import Arena
from mineenv.game.codes import FLAG, HIDDEN, LOST, OUTCOMES, WON
from mineenv.game.mechanic.mechanic import is_built_in, user_parts
from mineenv.game.mechanic.parts.base import Cell
from mineenv.game.mechanic.sandboxed import Sandboxed
from mineenv.game.mechanic.specs import split_mechanic
from mineenv.game.rules import Rules, as_first_coded
from mineenv.game.seeding import stream_key
from mineenv.plugins.loading import is_code_reference
from mineenv.plugins.specs import split_spec
from mineenv.solver.explain.judge import Judge, Judgement, Verdict
from mineenv.solver.explain.limits import limits_of
from mineenv.storage.layouts import read_layouts
from mineenv.storage.rebuild import rebuilt_rules
from mineenv.storage.shard import NO_CHECKSUM, checksums
from mineenv.storage.stored import LAYOUTS, Source, StoredRun
from mineenv.support.errors import InputError, MineenvError, unknown_name, whole_number

_COLUMNS = ("game", "outcome", "progress", "opened", "moves", "detail", "transcript", "checksum")
_WORDS = {
    Verdict.OPENING: "risk 0%, the protected first click",
    Verdict.SAFE: "risk 0%, provably safe",
    Verdict.DEAD_CLICK: "dead click",
    Verdict.NOT_JUDGED: "not judged",
}


class Step(NamedTuple):
    cell: Cell
    before: np.ndarray
    after: np.ndarray
    judgement: Judgement
    hit_mine: bool
    texts: dict[Cell, str]  # before the move, the clues that have no code

    def describe(self) -> str:
        if self.judgement.verdict is Verdict.FLAG:
            was, now = (view[self.cell] == FLAG for view in (self.before, self.after))
            if not (was or now):
                return f"Flags {self.cell}, but no flag stands there afterwards."
            return f"{'Unflags' if was else 'Flags'} {self.cell}."
        hit = " and hits a mine" if self.hit_mine else ""
        return f"Opens {self.cell}{hit}: {self._verdict_in_words()}."

    def _verdict_in_words(self) -> str:
        found = self.judgement
        if found.verdict in _WORDS or found.risk is None or found.lowest_risk is None:
            return _WORDS[found.verdict]
        risk = f"{'' if found.exact else 'estimated '}risk {_percent(found.risk)}"
        if found.safe_cells:
            safe_cell = divmod(found.safe_cells[0], self.before.shape[1])
            return f"{risk}, a blunder, as {safe_cell} was provably safe"
        if found.verdict is Verdict.BLUNDER:
            return f"{risk}, a blunder, as it was provably a mine"
        kind = "a forced guess; no cell was" if found.exact else "a guess; no cell was found to be"
        return (
            f"{risk}, {kind} provably safe, and the lowest risk was {_percent(found.lowest_risk)}"
        )


def _percent(risk: float) -> str:
    """Only a proof reads 0.0% or 100.0%."""
    if 0 < risk < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < risk < 1 else f"{risk:.1%}"


def find_source(run: StoredRun, agent: str, mechanic: str | None, board: str | None) -> Source:
    return find_sources(run, agent, mechanic, board)[0]


def find_sources(
    run: StoredRun, agent: str | None, mechanic: str | None, board: str | None
) -> list[Source]:
    """The series that match, by label or by spec, in any letter case."""
    found = [Source(run, place) for place in range(len(run.shards))]
    for kind, asked in (("agent", agent), ("mechanic", mechanic), ("board", board)):
        if asked is not None:
            exact = [source for source in found if getattr(source.series, kind) == asked]
            alike = [source for source in found if asked.lower() in _spellings(source, kind)]
            if not exact + alike:
                known = dict.fromkeys(getattr(source.series, kind) for source in found)
                raise unknown_name(f"{kind} in this run", asked, known)
            found = exact or alike
    return found


def _spellings(source: Source, kind: str) -> set[str]:
    series = source.series
    spec = series.size if kind == "board" else getattr(series, f"{kind}_spec")
    target, _ = split_mechanic(spec) if kind == "mechanic" else split_spec(spec)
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
    """It checks the spec that would be loaded too, since a manifest may have come from anyone."""
    target, options = split_mechanic(source.series.mechanic_spec)
    # A sandboxed part's source and options hold colons, but are never taken for a part's name.
    named = [v for key, v in options.items() if key.split(".")[-1] not in ("source", "options")]
    return source.series.users_rules or any(map(is_code_reference, [target, *named]))


def stored_rules(source: Source, trust_code: bool = False) -> Rules:
    series = source.series
    if names_users_code(source) and not trust_code:
        raise InputError(
            f"Replaying {series.mechanic} would run the code in {series.mechanic_spec}. "
            "If you trust it, add --trust-code."
        )
    return rebuilt_rules(source.run.manifest, series)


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


class Replay:
    def __init__(self, source: Source, game: int, trust_code: bool = False) -> None:
        self._source, self.record = source, stored_game(source, game)
        self.rules = stored_rules(source, trust_code)
        limits = limits_of(self.rules)
        self.not_judged = limits.no_verdicts
        self.model_gap = "" if self.not_judged else limits.no_grades
        self._arena = dealt(source, self.rules, [game])
        self._judge = Judge(self.rules)
        self.start = self._arena.observe(0)

    @property
    def mines(self) -> list[Cell]:
        """Where they are now. Empty until they are dealt, which may be at the first click."""
        return [divmod(mine, self.rules.cols) for mine in self._arena.layout(0).mines.tolist()]

    @property
    def texts(self) -> dict[Cell, str]:
        """The clues on show now that have no code."""
        return self._arena.unlisted_texts(0)

    def steps(self) -> Iterator[Step]:
        """Plays the game, so it can be iterated only once."""
        arena, rules, view = self._arena, self.rules, self.start
        for action in checked_moves(rules, self.record["moves"]):
            was, mines, texts = arena.status(0), arena.layout(0).mines, self.texts
            is_protected = not was.dealt and rules.first_click != "any"
            (judgement,) = self._judge.judge(view, [action], is_protected)
            arena.move(0, action)
            before, view = view, arena.observe(0)
            # The view need not show a hit, since the mine may have moved on.
            is_mine = action in mines if was.dealt else arena.status(0).lives < was.lives
            cell = divmod(action % rules.cells, rules.cols)
            yield Step(
                cell, before, view, judgement, bool(is_mine and before[cell] == HIDDEN), texts
            )
        if not ends_as_stored(arena, 0, self.record):
            cause = cause_of_mismatch(self._source, rules) or "Do not rely on it."
            raise MineenvError(f"The replay does not end as the stored game did. {cause}")


def cause_of_mismatch(source: Source, rules: Rules) -> str:
    """Why a game that the first release stored may not replay; empty if no cause is known."""
    if not source.run.manifest.had_old_sandbox:
        return ""
    if any(isinstance(part, Sandboxed) for part in user_parts(rules.mechanic)):
        return (
            "This game no longer replays, because the old sandbox had played it wrongly. "
            "Play the run again."
        )
    if not is_built_in(rules.mechanic, "reveal"):
        return "Its reveal rule may have read a mine's own count, which is 0. Play the run again."
    return ""


def ends_as_stored(arena: Arena, slot: int, record: dict[str, Any]) -> bool:
    final = arena.status(slot)
    if (checksum := record.get("checksum", NO_CHECKSUM)) != NO_CHECKSUM:
        view = arena.observe(slot)
        if checksum not in checksums(np.stack([view, as_first_coded(arena.rules, view)])):
            return False
    elif record["outcome"] in ("error", "timeout"):
        return True  # its worker may have died between a move and the record of it
    is_decided = final.outcome in (WON, LOST) or record["outcome"] in ("won", "lost")
    # An agent's `reset` can fail in a game that its given start has already won.
    is_other_outcome = OUTCOMES[final.outcome] != record["outcome"] != "error"
    return final.opened == record["opened"] and not (is_decided and is_other_outcome)
