"""`mineenv replay`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from mineenv.cli.output import TrustCode, prints_aside, save, wants_color
from mineenv.support.errors import InputError
from mineenv.support.notices import printable

if TYPE_CHECKING:
    from collections.abc import Iterable

    from mineenv.replay.replay import Replay
    from mineenv.replay.transcript import Passage
    from mineenv.storage.stored import Source


def replay(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder.")],
    agent: Annotated[str, Option(metavar="SPEC", help="The agent's label or spec.")],
    game: Annotated[
        int | None,
        Option(metavar="I", help="The game's number, from 0; or where a search starts."),
    ] = None,
    blunders: Annotated[
        bool, Option("--blunders", help="Find the next game with blunders, and show just those.")
    ] = False,
    failures: Annotated[
        bool,
        Option(
            "--failures", help="Show the end of the next stalled, illegal, error or timeout game."
        ),
    ] = False,
    mechanic: Annotated[str | None, Option(metavar="SPEC", help="Default: the first.")] = None,
    board: Annotated[
        str | None, Option("--board", metavar="BOARD", help="Default: the first.")
    ] = None,
    gif: Annotated[Path | None, Option(metavar="PATH", help="Write an animation.")] = None,
    trust_code: TrustCode = False,
) -> None:
    """Step through a stored game, with the risk of each move."""
    from mineenv.replay.replay import Replay, find_source
    from mineenv.storage.stored import StoredRun

    if blunders and failures:
        raise InputError("Search for one thing at a time: --blunders or --failures.")
    sought = "blunders" if blunders else "failures" if failures else ""
    if game is None and not sought:
        raise InputError("Choose a game with --game I, or find one with --blunders or --failures.")
    source, game = find_source(StoredRun(run), agent, mechanic, board), game or 0
    with prints_aside():
        found = _search(source, sought, game, trust_code) if sought else game
    if found is None:
        print(printable(f"No {sought} by {source.series.name} from game {game} on."))
        return
    game = found
    with prints_aside():
        replayed = Replay(source, game, trust_code)
    print(printable(f"Game {game} of {source.series.name}."))
    if replayed.not_judged:
        print(f"Risks and blunders cannot be judged here: {replayed.not_judged}.")
    if replayed.model_gap:
        print(printable(f"Risks are estimates here: {replayed.model_gap}."))
    if gif is None:
        _step_through(replayed, sought)
    else:
        from mineenv.replay.animation import as_gif

        save(gif, as_gif(replayed))
        print(gif)
    if sought and game + 1 < source.run.shards[source.place][-1].games.stop:
        print(f"For more {sought}, repeat the command with --game {game + 1}.")


def _search(source: "Source", sought: str, start: int, trust_code: bool) -> int | None:
    from mineenv.replay.mistakes import failed_games, games_with_blunders
    from mineenv.replay.replay import stored_game, stored_rules

    stored_game(source, start)  # refuses a number that the run does not hold
    if sought == "failures":
        return next(failed_games(source, start), None)
    return next(games_with_blunders(source, stored_rules(source, trust_code), start), None)


def _step_through(replayed: "Replay", sought: str) -> None:
    """At a terminal it waits at each move. Otherwise it shows the board at the risky ones, and
    wherever the agent said something."""
    from mineenv.replay.transcript import instructions, passages
    from mineenv.solver.explain.judge import Verdict
    from mineenv.text.board import board_text

    record, draw = replayed.record, partial(board_text, color=wants_color(), rules=replayed.rules)
    waits = sys.stdin.isatty() and sys.stdout.isatty()
    said = passages(record["transcript"])
    _print_passages(instructions(record["transcript"]))
    view, number = replayed.start, 0
    for number, step in enumerate(replayed.steps(), 1):
        view, is_last = step.after, number == len(record["moves"])
        is_sought = step.judgement.verdict is Verdict.BLUNDER if sought == "blunders" else is_last
        if sought and not is_sought:
            said.pop(number - 1, None)
            continue
        is_risky = step.judgement.risk or step.judgement.verdict is Verdict.NOT_JUDGED
        if waits or is_risky or number - 1 in said:
            print("\n" + draw(step.before, [step.cell], texts=step.texts), end="")
        _print_passages(said.pop(number - 1, []))
        print(f"Move {number}. {step.describe()}")
        try:
            answer = input("Enter: next move; a: all the rest; q: quit. ") if waits else ""
        except EOFError:
            answer = "q"
        if answer.strip().lower() == "q":
            return
        waits = waits and answer.strip().lower() != "a"
    _print_passages(passage for rest in said.values() for passage in rest)
    print("\n" + draw(view, mines=replayed.mines, texts=replayed.texts), end="")
    print(f"Outcome: {record['outcome']}, after {number} moves, progress {record['progress']:.3f}.")
    if record["detail"]:
        print(printable(record["detail"]))


def _print_passages(said: "Iterable[Passage]") -> None:
    """Further lines are indented, so that a model's words cannot pass for ours."""
    for heading, text in said:
        lines = text.splitlines()
        if len(lines) > 1:
            print(f"{heading}:", *(f"  | {line}" for line in lines), sep="\n")
        else:
            print(f"{heading}:", *lines)
