"""Rules that a run must cope with: they fail, dawdle, add mines or show endless texts."""

import time

import mineenv


class Fails(mineenv.MineBehavior):
    """Raises once the last cell is clicked, which only some games come to."""

    def on_post_action(self, board, game, action):
        if action["coords"] == (board.config.rows - 1, board.config.cols - 1):
            raise ValueError("the corner")


class Dawdles(mineenv.MineBehavior):
    """Changes nothing, slowly."""

    def on_post_action(self, board, game, action):
        time.sleep(0.1)


class Breeds(mineenv.MineBehavior):
    """The first hidden safe cell becomes a mine."""

    def on_post_action(self, board, game, action):
        for cell in (cell for row in board.grid for cell in row):
            if not (cell.is_mine or cell.is_revealed):
                cell.is_mine = True
                board.recompute_adjacency()
                return


class Place(mineenv.InfoStrategy):
    """A cell shows its own place, which makes more texts than there are codes."""

    def encode(self, board, r, c):
        return f"{r}:{c}"
