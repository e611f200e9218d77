"""The summary's numbers as text, rounded once for every format."""

from typing import NamedTuple

from mineenv.report.statistics.rows import Row

_MANY_GAMES = 100_000  # from this many games, estimates get one more digit


class FormattedEstimate(NamedTuple):
    """A number and its interval, as text."""

    value: str
    interval: str

    def __str__(self) -> str:
        return f"{self.value} {self.interval}".strip()


def percent(row: Row, key: str, sign: str = "") -> FormattedEstimate:
    return _formatted(row, key, 100, 1 + (row["games"] >= _MANY_GAMES), sign, "" if sign else "%")


def share(row: Row, key: str, sign: str = "") -> FormattedEstimate:
    return _formatted(row, key, 1, 3 + (row["games"] >= _MANY_GAMES), sign, "")


def score(row: Row, key: str, sign: str = "") -> FormattedEstimate:
    """Of an exam."""
    low, high = row["ci"]
    return FormattedEstimate(score_text(row[key], sign), f"[{low:{sign}z.2f}, {high:{sign}z.2f}]")


def score_text(value: float, sign: str = "") -> str:
    """Only a perfect score, or none at all, is written as 1 or 0."""
    text = f"{value:{sign}z.2f}"
    return {"0.00": "<0.01", "1.00": ">0.99"}.get(text, text) if 0 < value < 1 else text


def duration(row: Row) -> FormattedEstimate:
    seconds = row["seconds"]
    scale, unit = (1, " s") if seconds >= 1 else (1e3, " ms") if seconds >= 1e-3 else (1e6, " µs")
    return _formatted(row, "seconds", scale, 1, "", unit)


def counted(counts: dict[str, float]) -> str:
    """Ten digits hide the rounding errors of a sum of floats."""
    return ", ".join(
        f"{count:{',' if isinstance(count, int) else ',.10g'}} {name.replace('_', ' ')}"
        for name, count in counts.items()
    )


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _formatted(
    row: Row, key: str, scale: float, digits: int, sign: str, unit: str
) -> FormattedEstimate:
    def text(number: float) -> str:
        return f"{number * scale:{sign}z.{digits}f}"  # z: never "-0.000"

    ends = row["ci" if key == "value" else f"{key}_ci"]
    if row.get("identical"):
        return FormattedEstimate("0" + unit, "[0, 0]")
    value = text(row[key])
    if key in ("win_rate", "progress", "safe_move_rate"):  # do not round to exactly 0% or 100%
        step = 10**-digits / scale
        ends = [min(ends[0], 1 - step), max(ends[1], step)]
        if 0 < row[key] < 1:
            value = {text(0): f"<{text(step)}", text(1): f">{text(1 - step)}"}.get(value, value)
    return FormattedEstimate(
        value + unit, "" if None in ends else f"[{text(ends[0])}, {text(ends[1])}]"
    )
