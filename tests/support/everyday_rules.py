"""Model-written rules, in everyday Python."""

import mineenv

SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]


class QueueFlood(mineenv.RevealStrategy):
    """A flood of at most 30 cells."""

    def reveal(self, board, r, c):
        queue = [(r, c)]
        for _, (row, col) in enumerate(queue):
            if board.grid[row][col].adjacent_mines == 0:
                for near in board.neighbors(row, col):
                    if near not in queue and len(queue) < 30 and board.is_free(*near):
                        queue.append(near)
        for row, col in queue:
            board.grid[row][col].is_revealed = True
        return queue


class Downhill(mineenv.RevealStrategy):
    """A click also opens the neighbour with the lowest count, unless that is a mine."""

    def reveal(self, board, r, c):
        board.grid[r][c].is_revealed = True
        near = [(a, b) for a, b in board.neighbors(r, c) if not board.grid[a][b].is_revealed]
        if near:
            a, b = min(near, key=lambda cell: board.grid[cell[0]][cell[1]].adjacent_mines)
            if board.is_free(a, b):
                board.grid[a][b].is_revealed = True
                return [(r, c), (a, b)]
        return [(r, c)]


class Rays(mineenv.RevealStrategy):
    """A click opens cells in four directions, each up to the first mine."""

    def reveal(self, board, r, c):
        opened = [(r, c)]
        for down, right in SIDES:
            a, b = r + down, c + right
            while board.in_bounds(a, b) and board.is_free(a, b):
                opened.append((a, b))
                a, b = a + down, b + right
        for a, b in opened:
            board.grid[a][b].is_revealed = True
        return opened


class FiveFlags(mineenv.WinCondition):
    """The game is won when five mines are flagged."""

    needs_flags = True

    def evaluate(self, board, game, action):
        flagged = sum(cell.is_flagged and cell.is_mine for row in board.grid for cell in row)
        return "won" if flagged >= 5 else None


class Streak(mineenv.MineBehavior):
    """After three clicks running, each beside the last, the neighbouring mines step aside."""

    def __init__(self):
        self.last, self.run = None, 0

    def on_post_action(self, board, game, action):
        here = action["coords"]
        self.run = self.run + 1 if self.last in board.neighbors(*here) else 0
        self.last = here
        if self.run >= 3:
            for a, b in board.neighbors(*here):
                free = [cell for cell in board.neighbors(a, b) if board.is_free(*cell)]
                if board.grid[a][b].is_mine and not board.grid[a][b].is_flagged and free:
                    board.move_mine((a, b), self._rng.choice(free))
            board.recompute_adjacency()


class Tired(mineenv.InfoStrategy):
    """After 30 moves, new clues above 1 are one too low."""

    def __init__(self):
        self.moves, self.opened, self.shown = 0, 0, {}

    def encode(self, board, r, c):
        if (r, c) not in self.shown:
            opened = sum(cell.is_revealed for row in board.grid for cell in row)
            self.moves += opened != self.opened
            self.opened, count = opened, board.grid[r][c].adjacent_mines
            self.shown[r, c] = count - (self.moves > 30 and count > 1)
        return self.shown[r, c]


class FirstOfSet(mineenv.MineBehavior):
    """After each move, one safe cell is flagged: the first in a set of the board's own cells."""

    def on_post_action(self, board, game, action):
        safe = {cell for row in board.grid for cell in row if not cell.is_mine}
        for cell in [cell for cell in safe if not (cell.is_revealed or cell.is_flagged)][:1]:
            cell.is_flagged = True
