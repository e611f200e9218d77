"""What makes a run an exam: each of its series says where it stands in one."""

from dataclasses import dataclass

PARTS = ("games", "puzzles")


@dataclass(frozen=True)
class ExamItem:
    version: int  # of the exam: with the run's seed, it decides the rules
    rule: int  # its number in the exam, from 0
    tier: int
    depth: int | None  # of its puzzles; None for no-guess games

    @property
    def first_draw(self) -> int:
        """Where its agents' seeds start. Luck that rules shared would be missed by the interval."""
        return (8 * self.rule + (self.depth or 0)) << 40

    @property
    def part(self) -> str:
        return PARTS[self.depth is not None]
