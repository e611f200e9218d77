"""A command as a user types it: its words, whether it can start, and the files that it names."""

import os
import re
import shlex
import shutil
from pathlib import Path

import mineenv

_SHELL_WORD = re.compile(r"\|\|?|&&?|;|<|[12&]?>.*")
_MOST_WORDS_IN_PATH = 8
_SCRIPTS = (".py", ".js", ".mjs", ".ts", ".jar", ".java", ".sh", ".rb", ".pl", ".jl", ".lua", ".R")


def split_words(text: str, option: str = "command") -> list[str]:
    try:
        if "\0" in text:
            raise ValueError("it holds a null character")
        return [os.path.expanduser(word) for word in shlex.split(text)]  # noqa: PTH111
    except ValueError as error:
        raise mineenv.InputError(
            f"Cannot read the {option} {text!r}: {str(error).lower()}. Write it as in a shell."
        ) from None


def checked_words(command: str, folder: Path) -> list[str]:
    """Refuses a command that could play no game."""
    words = split_words(command)
    if not words:
        raise mineenv.InputError("The command is empty. Write program:command=./solver.")
    if not folder.is_dir():
        raise mineenv.InputError(f"There is no folder {folder} to run {words[0]} in. Correct it.")
    if operator := next(filter(_SHELL_WORD.fullmatch, words), None):
        raise mineenv.InputError(
            f"No shell reads the command, so {operator!r} would do nothing. Use sh -c '...'."
        )
    _check_spaces(words, folder)
    _check_interpreter(_executable(words[0], folder), folder)
    script = next((word for word in words[1:3] if word != "-u" and word != "-jar"), "")
    is_script = "/" not in words[0] or Path(words[0]).name.startswith(("python", "node", "java"))
    is_script = is_script and script.endswith(_SCRIPTS) and not script.startswith("-")
    if is_script and not _exists(folder / script):
        raise mineenv.InputError(f"There is no {script} in {folder}. Correct its path.")
    return words


def files_named(command: str, folder: Path, inputs: str, outputs: str) -> dict[str, Path]:
    """By the text that names each: a word, or a part of one, as in --net=a.bin or a.jar:b.jar."""
    words = checked_words(command, folder)
    parts = [part for word in words[1:] for part in (word, *re.split(r"[\s=:,;'\"]+", word))]
    written = {(folder / word).resolve() for word in split_words(outputs, "outputs")}
    found = {
        part: path
        for part in parts
        if _exists(path := folder / part)
        and path.resolve() not in written
        and not folder.resolve().is_relative_to(path.resolve())
    }
    for word in split_words(inputs, "inputs"):
        found[word] = folder / word
        if not _exists(found[word]):
            raise mineenv.InputError(f"There is no input {word} in {folder}. Correct its path.")
        if folder.resolve().is_relative_to(found[word].resolve()):
            raise mineenv.InputError(f"The input {word} holds the working folder. Name its files.")
    return found | {words[0]: _executable(words[0], folder)}


def _check_spaces(words: list[str], folder: Path) -> None:
    """A spec takes away the quotes around a value, so a path that was quoted once falls apart."""
    for start, first in enumerate(words):
        if _exists(folder / first) or (start == 0 and shutil.which(first)):
            continue
        for stop in range(start + 2, min(start + _MOST_WORDS_IN_PATH, len(words)) + 1):
            if _exists(folder / (path := " ".join(words[start:stop]))):
                command = shlex.join([*words[:start], path, *words[stop:]])
                raise mineenv.InputError(
                    f'The path {path!r} was split at its spaces. Write command="{command}".'
                )


def _executable(name: str, folder: Path) -> Path:
    if found := shutil.which(folder / name if "/" in name else name):
        return Path(found).absolute()
    if not (_exists(path := folder / name) and path.is_file()):
        where = f"in {folder}" if "/" in name else "on the PATH"
        raise mineenv.InputError(f"There is no program {name!r} {where}. Build it, or correct it.")
    if os.access(path, os.X_OK):
        raise mineenv.InputError(f"{name} is not on the PATH. Write ./{name}.")
    raise mineenv.InputError(f"{name} is not executable. Name its interpreter, or run chmod +x.")


def _check_interpreter(program: Path, folder: Path) -> None:
    if not os.access(program, os.R_OK):
        return
    with program.open("rb") as file:
        start = file.read(256)
    if start.startswith(b"#!"):
        line = os.fsdecode(start[2:].partition(b"\n")[0])
        interpreter = line.strip(" \t").replace("\t", " ").partition(" ")[0]
        if line.endswith("\r") or not (interpreter and shutil.which(folder / interpreter)):
            raise mineenv.InputError(f"{program} cannot start with {line!r}. Correct its #! line.")
    elif b"\0" not in start:
        raise mineenv.InputError(f"{program} is text with no #! line. Name its interpreter.")


def _exists(path: Path) -> bool:
    """Unlike `Path.exists`, this is false for a word that is too long to name a file."""
    return os.path.exists(path)  # noqa: PTH110
