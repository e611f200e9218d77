"""Replies on disk, a JSON file for each, so that a rerun is free and identical."""

import hashlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from mineenv.llm.answers import is_blank
from mineenv.support.errors import InputError, MineenvError

FORMAT = 1


class Reply(NamedTuple):
    text: str
    is_cut_off: bool  # by the token limit
    usage: dict[str, Any]
    reasoning: str = ""  # that the server sent apart from the text


class Cache:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder or user_cache_path("mineenv") / "llm"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise InputError(self._unwritable(error)) from None

    def get(self, key: Any) -> Reply | None:
        """An entry that is damaged, or that holds no answer, is a miss."""
        try:
            entry = json.loads(self._path(key).read_bytes())
            is_sound = entry["format"] == FORMAT and isinstance(entry["text"], str)
            usage = entry["usage"] if is_sound and isinstance(entry.get("usage"), dict) else {}
            reply = Reply(
                entry["text"], bool(entry["is_cut_off"]), usage, str(entry.get("reasoning", ""))
            )
            return reply if is_sound and not is_blank(reply.text, reply.is_cut_off) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: Any, reply: Reply) -> Reply:
        """Returns the reply to go on with: of two for one key, the first to be stored."""
        path = self._path(key)
        draft = path.with_suffix(f".{os.urandom(4).hex()}.unfinished")
        try:
            path.parent.mkdir(exist_ok=True)
            draft.write_text(json.dumps({"format": FORMAT, **reply._asdict()}))
            try:
                os.link(draft, path)  # unlike a rename, it never replaces a file
            except OSError:
                if earlier := self.get(key):
                    return earlier._replace(usage=reply.usage)
                draft.replace(path)
        except OSError as error:
            raise MineenvError(self._unwritable(error)) from None
        finally:
            draft.unlink(missing_ok=True)
        return reply

    def _path(self, key: Any) -> Path:
        name = hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()
        return self._folder / name[:2] / f"{name}.json"

    def _unwritable(self, error: OSError) -> str:
        return f"Cannot write to the cache {self._folder}: {error.strerror}. Set cache=FOLDER."
