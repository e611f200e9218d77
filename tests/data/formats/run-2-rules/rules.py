"""Rules that add mines, and show more texts than there are codes."""

import mineenv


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
