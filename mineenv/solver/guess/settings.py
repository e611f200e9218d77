"""How many moves and candidates the choice of a guess considers."""

from typing import NamedTuple


class Settings(NamedTuple):
    """Chosen on tuning seeds. `benchmarks/strength/lookahead.py` turns each idea off in turn."""

    candidates: int  # cells scored one move ahead
    finalists: int  # the best of those, scored two moves ahead
    second_moves: int  # guesses tried as the second move
    max_fifty_fifties: int  # possible 50/50s whose chance is counted
    layouts: int  # the most that an exact search starts from
    work: int  # layouts that one search may visit
    fifty_fifties: bool = True  # whether to look for 50/50s
    skips_dead: bool = True  # whether to pass over cells that can show only one number
    fifty_fifty_bonus: float = 0.4  # for settling a 50/50, multiplied by its chance
    tolerance: float = 0.8  # a candidate's least safety, as a share of the best
    margin: float = 0.96  # a finalist's least score, as a share of the best
    lowest_weight: float = 0.75  # how much the next move's risk counts
    second_weight: float = 0.25  # and that of the next safest
    neighbor_penalty: float = 0.002  # for each undecided neighbour, when ordering second moves


def settings_for(effort: int, cells: int) -> Settings:
    # Every count reads the whole board, so a large board affords fewer of them.
    share = min(1.0, 1000 / cells)
    return Settings(
        candidates=int(16 * effort * share),
        finalists=int(2 * effort * share) if effort > 1 else 0,
        second_moves=2 * effort,
        # A cell starts at most three 50/50 patterns, so up to 1,000 cells all are counted.
        max_fifty_fifties=int(3000 * share),
        layouts=250 * effort**2,
        work=20_000 * effort**3,
    )
