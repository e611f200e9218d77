"""A search's report: one HTML file that needs nothing else."""

import base64
import io
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from mineenv.agent.roles import agent_for, built_in_agents
from mineenv.game.mechanic.mechanic import Mechanic
from mineenv.game.mechanic.slots import SLOTS
from mineenv.plugins.specs import format_value, join_label
from mineenv.render.picture import board_picture
from mineenv.replay.replay import dealt, find_source, stored_game, stored_rules
from mineenv.report.formats.page import templates
from mineenv.report.sentences import estimates
from mineenv.report.sentences.phrases import plural
from mineenv.search.records import Candidate, Elite, SearchResult, SetAside
from mineenv.storage.stored import StoredRun
from mineenv.support.notices import printable, shell_command

_GAMES_TO_PICK_FROM = 15


class Picture(NamedTuple):
    address: str  # a data: URL
    caption: str


class Entry(NamedTuple):
    """An elite as the page shows it."""

    rank: int
    elite: Elite
    name: str
    board: str
    rules: list[str]  # those that differ from the classic game's
    source: str
    spread: estimates.FormattedEstimate
    picture: Picture
    command: str


def as_html(result: SearchResult, files: Sequence[Path], experiment: Path) -> str:
    run = StoredRun(result.final_run) if result.elites else None
    entries = [
        _entry(rank, elite, file, run)
        for rank, (elite, file) in enumerate(zip(result.elites, files, strict=True), 1)
        if run is not None
    ]
    kinds: dict[str, list[SetAside]] = {}
    for each in result.set_aside:
        kinds.setdefault(each.kind, []).append(each)
    agents = result.scoring.agents.values()
    page = templates("mineenv.search").get_template("search.html")
    text = page.render(
        result=result,
        entries=entries,
        by_cell={tuple(entry.elite.cell): entry for entry in entries},
        bins=[axis.bin_names() for axis in result.scoring.axes],
        set_aside=sorted(kinds.items(), key=lambda item: -len(item[1])),
        settings={key: _in_brief(value) or "none" for key, value in result.settings.items()},
        rerun=shell_command(["mineenv", "run", experiment.absolute()]),
        best=agent_for("general"),
        players={name: built_in_agents()[name].introduction for name in agents},
        plural=plural,
        short_name=short_name,
    )
    return printable(text).encode(errors="replace").decode()


def short_name(candidate: Candidate) -> str:
    """Like a spec, with a class's name for source. It runs nothing, since a part may be broken."""
    options = {}
    for key, value in candidate.mechanic.items():
        if key in SLOTS and isinstance(value, dict):
            options[key] = value.get("name") or value["class"]
            options |= {f"{key}.{name}": each for name, each in value.get("options", {}).items()}
        else:
            options[key] = value
    return join_label(options.pop("reveal", SLOTS["reveal"].default), options)


def _in_brief(setting: Any) -> str:
    """Without the source of any part, which stands beside the elites that use it."""
    if isinstance(setting, dict):
        rest = {key: _in_brief(value) for key, value in setting.items() if key != "source"}
        name = rest.pop("name", "") or rest.pop("class", "")
        pairs = ", ".join(f"{key}={value}" for key, value in rest.items() if value)
        return f"{name} ({pairs})" if name and pairs else name or pairs
    if isinstance(setting, list):
        return "; ".join(map(_in_brief, setting))
    return format_value(setting)


def _entry(rank: int, elite: Elite, file: Path, run: StoredRun) -> Entry:
    rules, score = elite.candidate.rules(), elite.score
    classic = Mechanic().describe().splitlines()
    return Entry(
        rank,
        elite,
        short_name(elite.candidate),
        f"{rules.rows} by {rules.cols} cells with {plural(rules.mines, 'mine')}",
        [line for line in rules.mechanic.describe().splitlines() if line not in classic],
        rules.mechanic.source(),
        estimates.share(
            {"value": score.score, "ci": score.score_ci, "games": score.games}, "value"
        ),
        _picture(elite.candidate, run),
        shell_command(["mineenv", "play", "--mechanic", file.absolute()]),
    )


def _picture(candidate: Candidate, run: StoredRun) -> Picture:
    """The middle of a typical game from the final run: of the first few, the median in progress."""
    source = find_source(run, agent_for("general"), candidate.label, None)
    rules = stored_rules(source)
    first = range(min(run.played(source.place), _GAMES_TO_PICK_FROM))
    games = sorted((stored_game(source, game) for game in first), key=lambda game: game["progress"])
    game = games[len(games) // 2]
    moves, arena = game["moves"], dealt(source, rules, [game["game"]])
    played = math.ceil(len(moves) / 2)
    for move in moves[:played]:
        arena.move(0, move)
    view, texts = arena.observe(0), arena.unlisted_texts(0)
    ringed = [divmod(move % rules.cells, rules.cols) for move in moves[played : played + 1]]
    image = Image.fromarray(board_picture(view, ringed, rules=rules, texts=texts))
    file = io.BytesIO()
    image.quantize(128, Image.Quantize.FASTOCTREE).save(file, "PNG")
    return Picture(
        "data:image/png;base64," + base64.b64encode(file.getvalue()).decode(),
        f"Game {game['game']} of {source.series.agent}, after {played} of "
        f"{plural(len(moves), 'move')}{', with the next one ringed' if ringed else ''}. "
        f"It ended as {game['outcome']}.",
    )
