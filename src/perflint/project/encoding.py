"""A project's file as text, and edited text as that file's bytes."""

import io
import re
import tokenize
from contextlib import suppress
from typing import NamedTuple

from perflint.core.reading.decoding import decoded

_LINE_END = re.compile(r"\r\n?|\n")
_HIGH_BYTES = bytes(range(128, 256))


class Stored(NamedTuple):
    """A file's characters with their own line ends, and how they were stored."""

    characters: str
    codec: str
    data: bytes

    @property
    def text(self) -> str:
        if "\r" not in self.characters:
            return self.characters
        return self.characters.replace("\r\n", "\n").replace("\r", "\n")


def decode(path: str, data: bytes, cut: bool = False) -> Stored:
    """Raises ValueError for bytes that are not text. If `cut`, they may end within a character."""
    whole = data.rstrip(_HIGH_BYTES) if cut else data
    return Stored(*decoded(whole, _declared(path, data) or "latin-1"), data)


def encode(original: Stored, text: str) -> bytes:
    """Edited text in the original's encoding. Lines that it keeps also keep their line ends."""
    ends = _LINE_END.findall(original.characters)
    if len(set(ends)) > 1:
        characters = _with_mixed_ends(original.text.split("\n"), ends, text.split("\n"))
    else:
        characters = text.replace("\n", ends[0]) if ends else text
    # Written without a mark and in the original's byte order, it follows the original's mark.
    orders = ("_le", "_be") if original.codec in ("utf_16", "utf_32") else ("",)
    for codec in (original.codec + order for order in orders):
        if original.data.endswith(before := original.characters.encode(codec)):
            return original.data.removesuffix(before) + characters.encode(codec)
    raise UnicodeError(f"{original.codec} would change other bytes")


def _declared(path: str, data: bytes) -> str | None:
    """The codec that a Python file names, if it names one that Python accepts."""
    with suppress(SyntaxError):
        codec, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        if not codec.startswith("utf") and re.search(r"(\.pyw?|[/\\][^./\\]*)$", path):
            return codec
    return None


def _with_mixed_ends(old: list[str], ends: list[str], new: list[str]) -> str:
    import difflib

    new_ends: list[str] = []
    for _, start, stop, new_start, new_stop in difflib.SequenceMatcher(a=old, b=new).get_opcodes():
        last = min(max(start, stop - 1), len(ends) - 1)
        new_ends += [ends[min(start + n, last)] for n in range(new_stop - new_start)]
    return "".join(line + end for line, end in zip(new[:-1], new_ends, strict=False)) + new[-1]
