"""A reveal rule as a user would write it."""

import mineenv


class DepthFirst(mineenv.RevealStrategy):
    """The vanilla flood, or with `one_color` the checkerboard one."""

    def __init__(self, one_color: bool = False):
        self.one_color = one_color

    def reveal(self, board, r, c):
        return list(self.flood(board, r, c, (r + c) % 2))

    def flood(self, board, r, c, color):
        cell = board.grid[r][c]
        if not (cell.is_revealed or cell.is_flagged):
            cell.is_revealed = True
            yield r, c
            if cell.adjacent_mines == 0 and not (self.one_color and (r + c) % 2 != color):
                for near in board.neighbors(r, c):
                    yield from self.flood(board, *near, color)
