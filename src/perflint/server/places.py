"""From spans in the texts that were analysed to ranges in the texts that the editor now holds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from difflib import SequenceMatcher

from lsprotocol import types
from pygls.workspace import PositionCodec

from perflint.core.spans import Span

Text = Callable[[str], str]


class Places:
    def __init__(self, analysed: Text, buffers: Mapping[str, str], codec: PositionCodec) -> None:
        self._analysed, self._buffers, self._codec = analysed, buffers, codec
        self._files: dict[str, tuple[list[str], dict[int, int]]] = {}

    def range(self, span: Span) -> types.Range | None:
        """None once its first line has been edited. A span of many lines is cut to that one."""
        lines, moved = self._file(span.path)
        row = moved.get(span.line - 1)
        if row is None:
            return None
        line = lines[row]
        end = span.end_column - 1 if span.end_line == span.line else len(line)
        return types.Range(self._at(row, line[: span.column - 1]), self._at(row, line[:end]))

    def edits(self, old: str, new: str) -> list[types.TextEdit]:
        """Whole lines, so that the cursor and marks elsewhere stay."""
        before, after = _with_ends(old), _with_ends(new)

        def start_of(row: int) -> types.Position:
            return self._at(row, "") if row < len(before) else self._at(row - 1, before[-1])

        return [
            types.TextEdit(types.Range(start_of(start), start_of(stop)), "".join(after[a:b]))
            for tag, start, stop, a, b in SequenceMatcher(a=before, b=after).get_opcodes()
            if tag != "equal"
        ]

    def _at(self, row: int, text_before: str) -> types.Position:
        return types.Position(row, self._codec.client_num_units(text_before))

    def _file(self, path: str) -> tuple[list[str], dict[int, int]]:
        if path not in self._files:
            old = self._analysed(path).split("\n")
            new = self._buffers[path].split("\n") if path in self._buffers else old
            self._files[path] = new, _moved_lines(old, new)
        return self._files[path]


def touches(first: types.Range, second: types.Range) -> bool:
    return first.start <= second.end and second.start <= first.end


def _moved_lines(old: list[str], new: list[str]) -> dict[int, int]:
    if old == new:
        return {row: row for row in range(len(old))}
    blocks = SequenceMatcher(a=old, b=new).get_matching_blocks()
    return {a + n: b + n for a, b, size in blocks for n in range(size)}


def _with_ends(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [*(line + "\n" for line in whole), last]
