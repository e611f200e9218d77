"""How far and how wide a guess looks ahead."""

from typing import NamedTuple


class Settings(NamedTuple):
    """Chosen on tuning seeds. `benchmarks/lookahead.py` turns each idea off in turn."""

    candidates: int  # cells scored one move ahead
    finalists: int  # the best of those, scored two moves ahead
    replies: int  # guesses tried as the second move
    swaps: int  # possible 50/50s whose chance is counted
    layouts: int  # the most that an exact search starts from
    work: int  # layouts that one search may visit
    coin_flips: bool = True
    skips_dead: bool = True
    averting: float = 0.4  # the worth of averting a 50/50, for each unit of its chance
    tolerance: float = 0.8  # a candidate's least safety, as a share of the best
    margin: float = 0.96  # a finalist's least score, as a share of the best
    lowest_weight: float = 0.75  # how much the next move's risk counts
    second_weight: float = 0.25  # and that of the next safest
    crowding: float = 0.002


def settings_for(effort: int, cells: int) -> Settings:
    # Every count reads the whole board, so a large board affords fewer of them.
    share = min(1.0, 1000 / cells)
    return Settings(
        candidates=int(16 * effort * share),
        finalists=int(2 * effort * share) if effort > 1 else 0,
        replies=2 * effort,
        swaps=int(3000 * share),  # a cell starts three at most, so this is all up to 1,000 cells
        layouts=250 * effort**2,
        work=20_000 * effort**3,
    )
