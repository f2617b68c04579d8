"""The cells of a Jupyter notebook, and where their text lies in the stored JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from perflint.core.errors import Unreadable
from perflint.core.reading.json_scanner import JsonScanner

_CHARACTER = re.compile(
    r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\r\\n|\\.|.", re.DOTALL
)  # one character of a JSON string, or a Windows line end


class SourceLine(NamedTuple):
    text: str
    # The stored line and column of each character, and then of the line's end.
    places: list[tuple[int, int]]


class Cell(NamedTuple):
    number: int  # from 1, counting every kind of cell
    lines: list[SourceLine]


class Notebook(NamedTuple):
    language: str  # in lower case; "python" unless the notebook says otherwise
    cells: list[Cell]  # those that hold code


def read_notebook(path: str, text: str) -> Notebook:
    """Raises Unreadable. Outputs are passed over at the speed of the JSON decoder."""
    try:
        return _Scanner(path, text).notebook()
    except json.JSONDecodeError as error:
        raise Unreadable(path, f"not a notebook: invalid JSON at line {error.lineno}") from error
    except (ValueError, RecursionError) as error:
        raise Unreadable(path, "not a notebook: its JSON is too deep or too large") from error


class _Scanner(JsonScanner):
    def __init__(self, path: str, text: str) -> None:
        super().__init__(path, text)
        self.cells: list[Cell] | None = None
        self.counted = 0

    def notebook(self) -> Notebook:
        metadata = self._sheet()
        if self.cells is None:
            raise Unreadable(self.lines.path, "not a notebook: it has no list of cells")
        return Notebook(_language(metadata), self.cells)

    def _sheet(self, is_top: bool = True) -> Any:
        """Reads the notebook, or one worksheet of format 3, and gives its metadata."""
        metadata = None
        for key in self._members("{}"):
            if key == "cells":
                self.cells = self.cells or []
                for _ in self._members("[]"):
                    self.cells += self._cell()
            elif key == "worksheets" and is_top:
                for _ in self._members("[]"):
                    self._sheet(is_top=False)
            elif key == "metadata":
                metadata = self.value()
            else:
                self.value()
        return metadata

    def _cell(self) -> list[Cell]:
        self.counted += 1
        is_code, strings = False, []
        for key in self._members("{}"):
            if key == "cell_type":
                is_code = self.value() == "code"
            elif key not in ("source", "input"):
                self.value()
            elif self.peek() == "[":
                strings = [self._string() for _ in self._members("[]")]
            else:
                strings = [self._string()]
        return [Cell(self.counted, self._source_lines(strings))] if is_code else []

    def _source_lines(self, strings: list[tuple[int, int]]) -> list[SourceLine]:
        lines: list[SourceLine] = []
        characters: list[str] = []
        places: list[tuple[int, int]] = []
        for start, end in strings:
            line, column = self.lines.place(start)
            for stored in _CHARACTER.findall(self.text, start, end):
                character = stored if len(stored) == 1 else json.loads(f'"{stored}"')
                places.append((line, column))
                column += len(stored)
                if character in ("\n", "\r", "\r\n"):
                    lines.append(SourceLine("".join(characters), places))
                    characters, places = [], []
                else:
                    characters.append("\ufffd" if "\ud800" <= character <= "\udfff" else character)
        if characters:
            last = self.lines.place(strings[-1][1])
            lines.append(SourceLine("".join(characters), [*places, last]))
        return lines

    def _string(self) -> tuple[int, int]:
        """The offsets inside the next string's quotes. Anything else is taken as empty."""
        self.peek()
        start = self.offset
        return (start + 1, self.offset - 1) if isinstance(self.value(), str) else (start, start)

    def _members(self, brackets: str) -> Iterator[Any]:
        """Stops before each value of a collection, giving its key, for the caller to read it."""
        if self.peek() != brackets[0]:
            self.value()
            return
        for _ in self.members(brackets[1]):
            key = None
            if brackets == "{}":
                key = self.value()
                self.expect(":")
            yield key


def _language(metadata: Any) -> str:
    for section, key in (("kernelspec", "language"), ("language_info", "name")):
        found = metadata.get(section) if isinstance(metadata, dict) else None
        if isinstance(found, dict) and isinstance(found.get(key), str) and found[key]:
            return str(found[key]).lower()
    return "python"
