"""Agents and rules as a user would write them."""

import numpy as np

import mineenv


class Plain(mineenv.Agent):
    """Opens a hidden cell at random, so that nearly all the time is the harness's."""

    def __init__(self, number: int = 0):
        self.number = number

    def act(self, observation):
        hidden = np.flatnonzero(observation == mineenv.HIDDEN)
        return hidden[(self.rng.bit_generator.random_raw() + self.number) % len(hidden)]


class IdleGoal(mineenv.WinCondition):
    """The game is won when every safe cell is open."""

    def evaluate(self, board, game, action):
        return "won" if board.is_solved() else None


class IdleBehavior(mineenv.MineBehavior):
    """Mines stay where they are."""

    def on_post_action(self, board, game, action):
        pass


class Flood(mineenv.RevealStrategy):
    """A click on a zero opens its neighbours, and so on."""

    def reveal(self, board, r, c):
        opened, waiting = [], [(r, c)]
        while waiting:
            row, col = waiting.pop()
            cell = board.grid[row][col]
            if not (cell.is_revealed or cell.is_flagged):
                cell.is_revealed = True
                opened.append((row, col))
                if cell.adjacent_mines == 0:
                    waiting += board.neighbors(row, col)
        return opened
