"""A folder of fixed layouts: `.mbf` files, and an index of their start cells."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from mineenv.game.board import PRESETS, Board, parse_board
from mineenv.game.codes import NO_MOVE
from mineenv.game.files.layout_file import LARGEST, mbf_bytes, parse_mbf
from mineenv.game.files.other_formats import check_format_is_read
from mineenv.game.layout import Layout
from mineenv.support.errors import InputError
from mineenv.support.files import read_bytes, read_text, user_path, write_atomically

INDEX = "index.csv"
_COLUMNS = ("file", "start_row", "start_col")

Start = tuple[int, int] | None


class Layouts(NamedTuple):
    board: Board
    games: list[Layout]

    @property
    def has_starts(self) -> bool:
        return any(layout.start != NO_MOVE for layout in self.games)

    @property
    def digest(self) -> str:
        whole = hashlib.sha256()
        for mines, start in self.games:
            whole.update(mbf_bytes(self.board, mines) + f"{start};".encode())
        return whole.hexdigest()[:16]

    def under(self, first_click: str) -> list[Layout]:
        """Only the rule `given` clicks a start for the player."""
        is_given = first_click == "given"
        return self.games if is_given else [each._replace(start=NO_MOVE) for each in self.games]


def read_layouts(folder: Path) -> Layouts:
    """In the order of the index, or without one, of the files' names."""
    folder = user_path(folder)
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}. Give a folder.") from None
    files = {path.name: path for path in paths if path.suffix.lower() in (".mbf", ".abf")}
    if not files:
        for path in sorted(paths):
            check_format_is_read(str(path))
        raise InputError(f"{folder} holds no .mbf file. Make some with `mineenv generate`.")
    index = next((path for path in paths if path.name.lower() == INDEX), None)
    starts = _read_index(index, files) if index else dict.fromkeys(sorted(files, key=_natural))
    boards: dict[Board, str] = {}
    games = []
    for name, start in starts.items():
        board, mines = parse_mbf(read_bytes(files[name], LARGEST), str(files[name]))
        boards.setdefault(board, name)
        if len(boards) > 1:
            sizes = " and ".join(f"{file} is {each.name}" for each, file in boards.items())
            raise InputError(f"In {folder}, {sizes}. Keep each size in a folder of its own.")
        cell = NO_MOVE if start is None else start[0] * board.cols + start[1]
        if start and (start[0] >= board.rows or start[1] >= board.cols or cell in mines):
            raise InputError(f"{index}: the start {start} of {name} is no safe cell. Correct it.")
        games.append(Layout(mines, cell))
    return Layouts(next((p for p in map(parse_board, PRESETS) if p == board), board), games)


def write_layouts(folder: Path, board: Board, layouts: Iterable[Layout]) -> None:
    """The index comes last, so a folder that has one is whole."""
    lines = [",".join(_COLUMNS)]
    for number, (mines, start) in enumerate(layouts):
        name = f"board-{number:06}.mbf"
        write_atomically(folder / name, mbf_bytes(board, mines))
        row, col = ("", "") if start == NO_MOVE else divmod(start, board.cols)
        lines.append(f"{name},{row},{col}")
    write_atomically(folder / INDEX, "".join(f"{line}\n" for line in lines).encode())


def _read_index(path: Path, files: dict[str, Path]) -> dict[str, Start]:
    any_case = {name.lower(): name for name in files}
    starts: dict[str, Start] = {}
    for line, (written, row, col) in _index_rows(path):
        name = written if written in files else any_case.get(written.lower())
        if name is None or name in starts:
            fault = "is not in the folder" if name is None else "is listed twice"
            raise InputError(f"{path}, line {line}: {written!r:.80} {fault}. Correct that line.")
        numbers = [re.fullmatch(r"\+?(\d{1,9})([.,]0+)?", text) for text in (row, col)]
        if numbers[0] and numbers[1]:
            starts[name] = int(numbers[0][1]), int(numbers[1][1])
        elif row or col:
            raise InputError(f"{path}, line {line}: the start must be two whole numbers, or blank.")
        else:
            starts[name] = None
    if unlisted := files.keys() - starts.keys():
        raise InputError(f"{path} does not list {min(unlisted)}. Add it, or move the file away.")
    return starts


def _index_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and its three fields. The header may have lines above it."""
    text = read_text(path, limit=1 << 27)
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        places = None
        try:
            for row in reader:
                fields = [field.strip() for field in row]
                names = [re.sub(r"[\s_-]+", "_", field.lower()) for field in fields]
                if set(_COLUMNS) <= set(names):
                    places = [names.index(column) for column in _COLUMNS]
                elif places and any(fields):
                    if len(fields) <= max(places):
                        raise csv.Error("it has too few fields")
                    yield reader.line_num, [fields[place] for place in places]
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}. Correct it.") from None
        if places:
            return
    raise InputError(f"{path} has no header. Start it with the line {','.join(_COLUMNS)}.")


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
