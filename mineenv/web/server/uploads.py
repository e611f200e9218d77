"""Turns a file that the player has picked into the parameters of an address."""

import base64

from mineenv.game.files.layout_file import parse_mbf
from mineenv.game.files.other_formats import check_format_is_read
from mineenv.game.files.position_file import is_position, mine_text, parse_position, saved_mechanic
from mineenv.support.errors import InputError
from mineenv.support.files import decode_text
from mineenv.web.play.catalogue import Catalogue


def read_upload(catalogue: Catalogue, name: str, data: bytes) -> dict[str, str]:
    """Goes by what the file holds, whatever its name says."""
    try:
        parse_mbf(data, name)
    except InputError as error:
        text = _as_text(data)
        if text is None and name.lower().endswith((".mbf", ".abf")):
            raise
        if text is None or not is_position(text):
            check_format_is_read(name)
            raise InputError(
                f"{name} is not an .mbf file or a .mine position. Pick one of those; "
                "`mineenv explain` reads plain grids."
            ) from error
        position = mine_text(*parse_position(text, name)).strip().replace("\n", ".")
        return catalogue.settings_saved_as(saved_mechanic(text)) | {"position": position}
    return {"layout": base64.urlsafe_b64encode(data).decode().rstrip("=")}


def _as_text(data: bytes) -> str | None:
    try:
        text = decode_text(data, "")
    except InputError:
        return None
    return text if "".join(text.split()).isprintable() else None
