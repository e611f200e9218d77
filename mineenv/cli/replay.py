"""`mineenv replay`."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from mineenv.cli.output import TrustCode, prints_aside, save, wants_color
from mineenv.notices import printable

if TYPE_CHECKING:
    from mineenv.report.replays.replay import Replay


def replay(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    agent: Annotated[str, Option(metavar="SPEC", help="The agent's label or spec.")],
    game: Annotated[int, Option(metavar="I", help="The game's number, from 0.")],
    mechanic: Annotated[str | None, Option(metavar="SPEC", help="Default: the first.")] = None,
    board: Annotated[
        str | None, Option("--board", metavar="BOARD", help="Default: the first.")
    ] = None,
    gif: Annotated[Path | None, Option(metavar="PATH", help="Write an animation.")] = None,
    trust_code: TrustCode = False,
) -> None:
    """Step through a stored game, with the risk of each move."""
    from mineenv.report.replays.replay import Replay, find_source
    from mineenv.storage.stored import StoredRun

    source = find_source(StoredRun(run), agent, mechanic, board)
    with prints_aside():
        replayed = Replay(source, game, trust_code)
    print(printable("Game {0} of {3} on {1} {2}.".format(game, *source.series.labels)))
    if replayed.not_judged:
        print(f"Risks and blunders cannot be judged here: {replayed.not_judged}.")
    if replayed.model_gap:
        print(printable(f"Risks are estimates here: {replayed.model_gap}."))
    if gif is None:
        _step_through(replayed)
    else:
        from mineenv.report.replays.animation import as_gif

        save(gif, as_gif(replayed))
        print(gif)


def _step_through(replayed: "Replay") -> None:
    """At a terminal it waits at each move. Otherwise it shows the board at the risky ones."""
    from mineenv.gym.text import board_text
    from mineenv.solver.explain.judge import Verdict

    record, draw = replayed.record, partial(board_text, color=wants_color(), rules=replayed.rules)
    waits = sys.stdin.isatty() and sys.stdout.isatty()
    replies_by_move = _replies(record["transcript"])
    view, number = replayed.start, 0
    for number, step in enumerate(replayed.steps(), 1):
        if waits or step.judgement.risk or step.judgement.verdict is Verdict.NOT_JUDGED:
            print("\n" + draw(step.before, [step.cell], texts=step.texts), end="")
        for reply in replies_by_move.pop(number - 1, []):
            print(reply)
        print(f"Move {number}. {step.describe()}")
        view = step.after
        try:
            answer = input("Enter: next move; a: all the rest; q: quit. ") if waits else ""
        except EOFError:
            answer = "q"
        if answer.strip().lower() == "q":
            return
        waits = waits and answer.strip().lower() != "a"
    for reply in (reply for replies in replies_by_move.values() for reply in replies):
        print(reply)
    print("\n" + draw(view, mines=replayed.mines, texts=replayed.texts), end="")
    print(f"Outcome: {record['outcome']}, after {number} moves, progress {record['progress']:.3f}.")
    if record["detail"]:
        print(printable(record["detail"]))


def _replies(transcript: str | None) -> dict[Any, list[str]]:
    """A transcript's entries by the move that they led to, where they name one."""
    entries = json.loads(transcript or "[]")
    said: dict[Any, list[str]] = {}
    for entry in entries if isinstance(entries, list) else [entries]:
        is_reply = (
            isinstance(entry, dict) and isinstance(entry.get("move"), int) and "reply" in entry
        )
        move, text = (entry["move"], entry["reply"]) if is_reply else (None, entry)
        said.setdefault(move, []).append(printable(f"The agent said: {text}"))
    return said
