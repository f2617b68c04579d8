"""Checked files as their authors see them: a notebook is its cells, not the JSON that stores it."""

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from perflint.core.errors import Unreadable
from perflint.core.spans import Span
from perflint.project.files import Files
from perflint.project.notebook_cells import read_notebook
from perflint.report.masking.lines import hidden_on_line
from perflint.report.masking.public import Public
from perflint.report.masking.ranges import Range, pieces, syntax_of
from perflint.report.masking.suspects import MOST_EXAMINED

_MOST_SIGHTINGS = 20
Place = tuple[int, int]  # a line and column of the stored file


class Row(NamedTuple):
    """A line of a file, or of a notebook's code cell."""

    position: int  # among the file's rows, from 0
    cell: int | None
    number: int  # in the file or the cell, from 1
    text: str


class Spot(NamedTuple):
    row: Row
    offset: int


class _File(NamedTuple):
    rows: list[Row]
    places: list[list[Place]] | None = None  # in a notebook, of each character of each row


class Sources:
    def __init__(self, text_of: Callable[[str], str] | None = None) -> None:
        self._text_of = text_of or _from_disk
        self._files: dict[str, _File] = {}
        self._shown: dict[tuple[str, str], bool | None] = {}

    def text(self, path: str) -> str:
        """Empty if the file can no longer be read."""
        try:
            return self._text_of(path)
        except Unreadable:
            return ""

    def rows(self, path: str) -> list[Row]:
        return self._file(path).rows

    def locate(self, path: str, line: int, column: int) -> Spot | None:
        rows, places = self._file(path)
        if places is None:
            return Spot(rows[line - 1], column - 1) if 0 < line <= len(rows) else None
        index = bisect_right(places, (line, column), key=lambda row: row[0]) - 1
        if index < 0 or places[index][-1][0] < line:
            index += 1  # the place is on the quote that opens the next row
        if index >= len(rows) or places[index][0][0] > line:
            return None
        return Spot(rows[index], bisect_left(places[index], (line, column)))

    def notebook_spot(self, span: Span) -> Spot | None:
        is_notebook = span.path.endswith(".ipynb")
        return self.locate(span.path, span.line, span.column) if is_notebook else None

    def span(self, path: str, row: Row, start: int, end: int) -> Span:
        """Where a stretch of a row is stored."""
        places = self._file(path).places
        if places is None:
            return Span(path, row.number, start + 1, row.number, end + 1)
        return Span(path, *places[row.position][start], *places[row.position][end])

    def pieces(self, path: str, row: Row) -> list[str]:
        """What to show for each character of a row, with secrets masked."""
        return pieces(row.text[: MOST_EXAMINED + 1], self.hidden(path, row))

    def hidden(self, path: str, row: Row, public: Public | None = None) -> list[Range]:
        rows = self.rows(path)[: row.position]
        start = sum(len(other.text) + 1 for other in rows if other.cell == row.cell)
        text = "\n".join([*(other.text for other in rows if other.cell == row.cell), row.text])
        public = public or Public(os.path.dirname(path))
        return hidden_on_line(text, (start, len(text)), syntax_of(path), public)

    def hidden_as_stored(self, path: str, line: int) -> list[Range]:
        """For a line of the file itself, which in a notebook is JSON."""
        rows, places = self._file(path)
        if places is None:
            return self.hidden(path, rows[line - 1])
        stored = self.text(path).split("\n")[line - 1]
        own = [(row, at) for row, at in zip(rows, places, strict=True) if at[0][0] == line]
        if len(own) != 1 or not re.fullmatch(r'\s*"(?:[^"\\]|\\.)*",?', stored):
            return hidden_on_line(stored, (0, len(stored)), "data", Public())
        row, at = own[0]
        return [(at[start][1] - 1, at[end][1] - 1) for start, end in self.hidden(path, row)]

    def shows(self, word: str, paths: Iterable[str]) -> bool | None:
        """Whether a snippet of some file would show a word. None if none of them holds it."""
        answer = None
        for path in paths:
            if (word, path) not in self._shown:
                self._shown[word, path] = self._shows(word, path)
            if self._shown[word, path]:
                return True
            answer = answer if self._shown[word, path] is None else False
        return answer

    def _shows(self, word: str, path: str) -> bool | None:
        if word not in path and word not in self.text(path):
            return None
        pattern = re.compile(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])")
        rows = [row for row in self.rows(path) if word in row.text][:_MOST_SIGHTINGS]
        shown = ("".join(self.pieces(path, row)) for row in rows)
        return bool(pattern.search(path)) or (any(map(pattern.search, shown)) if rows else None)

    def _file(self, path: str) -> _File:
        if path not in self._files:
            read = _notebook if path.endswith(".ipynb") else _plain
            self._files[path] = read(self.text(path))
        return self._files[path]


def _from_disk(path: str) -> str:
    real = os.path.realpath(path)
    return Files(os.path.dirname(real)).text(real)


def _plain(text: str) -> _File:
    lines = text.split("\n") if text else []
    return _File([Row(index, None, index + 1, line) for index, line in enumerate(lines)])


def _notebook(text: str) -> _File:
    try:
        cells = read_notebook("", text).cells
    except Unreadable:
        return _File([])
    rows: list[Row] = []
    places = []
    for cell in cells:
        for number, line in enumerate(cell.lines, start=1):
            rows.append(Row(len(rows), cell.number, number, line.text))
            places.append(line.places)
    return _File(rows, places)
