"""The lines that are sent to a program, and the reading of its answers."""

import numpy as np

import mineenv
from mineenv_agents.program.process import LONGEST_ANSWER

# The text of each code, padded with zero bytes. Looking these up is far quicker than formatting.
_CELL_TEXT = np.array([b" %d" % code for code in [*range(128), *range(-128, 0)]], "S4").view("u4")
_ANSWERS = (
    "Answer each view with one line: open R C [R C ...], flag R C or resign. "
    "Print anything else to standard error."
)


def game_line(rules: mineenv.Rules, seed: int) -> bytes:
    mechanic = " ".join(rules.mechanic.name.split())
    board = f"{rules.rows} {rules.cols} {rules.mines}"
    return f"game {board} {seed} {rules.first_click} {mechanic}\n".encode()


def view_line(observation: np.ndarray) -> bytes:
    return b"view%b\n" % _CELL_TEXT.take(observation).tobytes().translate(None, b"\0")


def end_line(outcome: str) -> bytes:
    return f"end {outcome}\n".encode()


def read_answer(answer: bytes, rules: mineenv.Rules) -> list[int]:
    """Its actions in order, or none if it resigns. A ValueError says why it is no answer."""
    if len(answer) > LONGEST_ANSWER:
        raise _wrong(answer, f"That is over {LONGEST_ANSWER:,} bytes. {_ANSWERS}")
    if b"\n" in answer.rstrip():
        raise _wrong(answer, _ANSWERS)
    verb, *numbers = answer.lower().split()
    if verb == b"resign" and not numbers:
        return []
    fits = verb == b"open" or (verb == b"flag" and len(numbers) == 2)
    are_numbers = all(len(each) < 20 and each.removeprefix(b"-").isdigit() for each in numbers)
    if not (fits and numbers and len(numbers) % 2 == 0 and are_numbers):
        raise _wrong(answer, _ANSWERS)
    actions = []
    for row, col in zip(map(int, numbers[::2]), map(int, numbers[1::2]), strict=True):
        if not (0 <= row < rules.rows and 0 <= col < rules.cols):
            last = f"{rules.rows - 1} {rules.cols - 1}"
            raise _wrong(answer, f"Cell {row} {col} is off the board, which is 0 0 to {last}.")
        actions.append(row * rules.cols + col + rules.cells * (verb == b"flag"))
    return actions


def _wrong(answer: bytes, why: str) -> ValueError:
    return ValueError(
        f"The program answered {answer[:200].decode(errors='replace').strip()!r}. {why}"
    )
