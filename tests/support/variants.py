"""The clues of the game 14 Minesweeper Variants, as a user would write them. Its Liar is `liar`."""

from itertools import groupby

import mineenv

RING = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def has_mine(board, r, c):
    return board.in_bounds(r, c) and board.grid[r][c].is_mine


def runs(board, r, c):
    """The lengths of the runs of mines in the ring of eight."""
    ring = [has_mine(board, r + a, c + b) for a, b in RING]
    gap = ring.index(False) if False in ring else 0
    return sorted(len([*run]) for is_mine, run in groupby(ring[gap:] + ring[:gap]) if is_mine)


class Multiple(mineenv.InfoStrategy):
    """A clue counts the neighbouring mines, and those on odd squares twice."""

    def encode(self, board, r, c):
        return sum(1 + (a + b) % 2 for a, b in board.neighbors(r, c) if board.grid[a][b].is_mine)


class Negation(mineenv.InfoStrategy):
    """A clue is the difference between the neighbouring mines on odd and on even squares."""

    def encode(self, board, r, c):
        mines = [(a, b) for a, b in board.neighbors(r, c) if board.grid[a][b].is_mine]
        return abs(sum((-1) ** (a + b) for a, b in mines))


class Wall(mineenv.InfoStrategy):
    """A clue lists the lengths of the runs of mines in the ring around it."""

    def encode(self, board, r, c):
        return " ".join(map(str, runs(board, r, c))) or 0


class Partition(mineenv.InfoStrategy):
    """A clue counts the runs of mines in the ring around it."""

    def encode(self, board, r, c):
        return len(runs(board, r, c))


class Cross(mineenv.InfoStrategy):
    """A clue counts the mines up to two cells away in a straight line."""

    def encode(self, board, r, c):
        return sum(has_mine(board, r + n * a, c + n * b) for a, b in SIDES for n in (1, 2))


class Eyesight(mineenv.InfoStrategy):
    """A clue counts the safe cells seen in four directions, itself included. Mines block sight."""

    def encode(self, board, r, c):
        seen = 1
        for down, right in SIDES:
            a, b = r + down, c + right
            while board.in_bounds(a, b) and not board.grid[a][b].is_mine:
                seen, a, b = seen + 1, a + down, b + right
        return seen


class Mask(mineenv.InfoStrategy):
    """A clue shows which of its neighbours are mines: more texts than there are codes."""

    def encode(self, board, r, c):
        return "".join("1" if has_mine(board, r + a, c + b) else "0" for a, b in RING)


VARIANTS = [Multiple, Negation, Wall, Partition, Cross, Eyesight]
