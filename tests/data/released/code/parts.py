import mineenv


class Rings(mineenv.RevealStrategy):
    """A click on a zero starts a flood that stops after a few rings."""

    def __init__(self, rings: int = 1):
        self.rings = rings

    def reveal(self, board, r, c):
        board.grid[r][c].is_revealed = True
        opened, ring = [(r, c)], [(r, c)]
        for _ in range(self.rings):
            zeros = [(row, col) for row, col in ring if board.grid[row][col].adjacent_mines == 0]
            ring = []
            for zero in zeros:
                for row, col in board.neighbors(*zero):
                    cell = board.grid[row][col]
                    if not (cell.is_revealed or cell.is_flagged):
                        cell.is_revealed = True
                        ring.append((row, col))
            opened += ring
        return opened


class Rightward(mineenv.RevealStrategy):
    """A click opens cells to its right, up to the first mine or flag."""

    def reveal(self, board, r, c):
        opened = []
        while board.in_bounds(r, c) and len(opened) < board.config.cols:
            cell = board.grid[r][c]
            if cell.is_mine or cell.is_flagged:
                break
            if not cell.is_revealed:
                cell.is_revealed = True
                opened.append((r, c))
            c += 1
        return opened


class Torus(mineenv.Neighborhood):
    """A cell's neighbours are the 4 beside it, and the edges wrap round."""

    def neighbors(self, r, c, rows, cols):
        steps = [(0, 1), (1, 0), (0, -1), (-1, 0)]
        return [((r + dr) % rows, (c + dc) % cols) for dr, dc in steps]


class Lopsided(mineenv.Neighborhood):
    offsets = ((0, 1), (1, 0), (1, 1), (-1, 0), (0, -2))


class Capped(mineenv.ClueEncoding):
    """An open cell shows its count, up to a cap."""

    def __init__(self, cap: int = 2):
        self.cap = cap

    def encode(self, count):
        return min(count, self.cap)
