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
    def part(self) -> str:
        return PARTS[self.depth is not None]
