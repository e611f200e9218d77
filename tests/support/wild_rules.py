"""Users' rules that break what a solver would like to assume."""

import mineenv


class Breeding(mineenv.MineBehavior):
    """Lays a new mine on some moves, and never brings the counts up to date."""

    def on_post_action(self, board, game, action):
        r, c = self._rng.randrange(board.config.rows), self._rng.randrange(board.config.cols)
        if board.is_free(r, c):
            board.grid[r][c].is_mine = True


class Address(mineenv.InfoStrategy):
    """Shows a text that is not among its symbols."""

    symbols = ("F",)

    def encode(self, board, r, c):
        return f"r{r}c{c}" if c else "F"
