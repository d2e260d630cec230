"""Reads the text files that people edit by hand, and points at the line that is wrong."""

import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic_core import ErrorDetails

from hostline.support.errors import HostlineError

MAX_FILE_BYTES = 1_000_000
MAX_MENDED_LINES = 100
EDITOR_ENCODINGS = ["utf-8", "windows-1252"]
"""Tried in this order, after any that a byte order mark names."""


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """The file's text with plain newlines, in whichever encoding an editor saved it."""
    try:
        if path.stat().st_size > max_bytes:
            raise HostlineError(f"{path} is over {max_bytes:,} bytes. Check that it is the right file.")
        content = path.read_bytes()
    except OSError as error:
        raise HostlineError(f"Cannot read {path}: {error.strerror}. Check the path and permissions.") from error
    if (text := decode_text(content)) is None:
        raise HostlineError(f"{path} is not a text file. Save it as UTF-8 text.")
    return text


def decode_text(content: bytes) -> str | None:
    """None if it is not text."""
    from bs4 import UnicodeDammit  # It is slow to import, and `--help` reads no file.

    text = UnicodeDammit(content, user_encodings=EDITOR_ENCODINGS).unicode_markup if content else ""
    return None if text is None or "\0" in text else re.sub(r"\r\n?", "\n", text.lstrip("\ufeff"))


class TomlFile:
    """With `mend`, a line that is not TOML is read as `mend` rewrites it, or else is passed over, into `mistakes`."""

    def __init__(self, path: Path, mend: Callable[[str], str] | None = None) -> None:
        self.path = path
        self.mistakes: list[str] = []
        self._text = read_text(path).replace("\xa0", " ")  # Text pasted from the web has no-break spaces.
        lines = self._text.split("\n")
        for _attempt in range(MAX_MENDED_LINES):
            try:
                self.values: dict[str, Any] = tomllib.loads(text := "\n".join(lines))
                self.text = text
                return
            except tomllib.TOMLDecodeError as error:
                cause, _, place = str(error).rpartition(" (at ")
                number = re.search(r"line (\d+)", place)
                at = int(number[1]) - 1 if number else len(self._text.splitlines()) - 1
                if mend and (mended := mend(lines[at])) != lines[at]:
                    lines[at] = mended
                    continue
                self.mistakes.append(f"{path}, line {at + 1}: {cause}. Correct the TOML there.")
                # Past a broken heading or an open list, what follows would be misread.
                if not (mend and "=" in lines[at]) or "array" in cause:
                    break
                lines[at] = ""
            except (RecursionError, ValueError) as error:
                raise HostlineError(f"{path} holds a value too large to read. Correct the TOML.") from error
        raise HostlineError("\n".join(self.mistakes) or f"{path} is not TOML. Put quotes around its values.")

    def place_of(self, keys: Sequence[str | int]) -> str:
        """The file and line of a nested key, or of the nearest table above it when the key is absent."""
        lines = self._text.splitlines()
        found = 0
        for key in keys:
            name = re.compile(rf"""(^|[\[{{,.])\s*["']?{re.escape(str(key))}["']?\s*[=\].]""")
            matches = (n for n in range(found, len(lines)) if name.search(lines[n].partition("#")[0]))
            found = next(matches, found)
        return f"{self.path}, line {found + 1}"


def explain(problem: ErrorDetails, known_keys: Iterable[str] = ()) -> str:
    """One of pydantic's complaints, in words for the person who typed the value."""
    if problem["type"] == "missing":
        return "is missing. Add it."
    if problem["type"] == "extra_forbidden":
        near = get_close_matches(str(problem["loc"][-1]).lower(), list(known_keys), n=1)
        return "is not a known key. " + (f"Did you mean {near[0]}?" if near else "Remove it.")
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ").removeprefix("String ").rstrip(".")
    return f"is invalid: {message}{'.' * (not message.endswith('?'))}"
