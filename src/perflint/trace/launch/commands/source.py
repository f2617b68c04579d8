"""Text to be parsed, which knows where each of its characters is written."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate

from perflint.core.lines import Lines
from perflint.core.spans import Span
from perflint.core.values import Const, Origin, Value
from perflint.project.files import Files
from perflint.trace.launch.commands.words import Text, part_of

# Stands for an unknown piece, and parses as an ordinary letter.
HOLE = "\ue000"
NO_BREAK_SPACE = "\xa0"  # pasted from a web page, and meant as a blank
TOKENS = re.compile(r"[\w./+-]+|\s+|.", re.DOTALL)


class Source:
    """The whole of a file."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._lines = Lines(path, text)

    def span(self, start: int, end: int) -> Span:
        return self._lines.span(start, end)

    def pieces(self, start: int, end: int) -> Text:
        return (Const(self.text[start:end], Origin(self.span(start, end), editable=True)),)

    def offset(self, line: int, column: int) -> int:
        starts = self._lines.starts
        return starts[min(line, len(starts)) - 1] + column - 1


class Spliced(Source):
    """Text that was put together at run time, as for `eval` and `sh -c`."""

    def __init__(self, pieces: Text, site: Span) -> None:
        spelt = [str(piece.value) if isinstance(piece, Const) else HOLE for piece in pieces]
        self.path, self.text = site.path, "".join(spelt)
        self._site, self._pieces = site, pieces
        self._starts = [0, *accumulate(map(len, spelt))]

    def span(self, start: int, end: int) -> Span:
        site = self._site
        spans = [
            span
            for piece in self.pieces(start, end)
            if (span := piece.origin.span) and span.path == site.path
        ]
        inside = [span for span in spans if site[1:3] <= span[1:3] and span[3:] <= site[3:]]
        if inside:
            return Span(site.path, *min(s[1:3] for s in inside), *max(s[3:] for s in inside))
        return spans[0] if len(spans) == 1 else site

    def pieces(self, start: int, end: int) -> Text:
        found: list[Value] = []
        for index in range(bisect_right(self._starts, start) - 1, len(self._pieces)):
            begins, piece = self._starts[index], self._pieces[index]
            if begins >= end:
                break
            if isinstance(piece, Const):
                stop = min(end, self._starts[index + 1])
                piece = part_of(piece, max(0, start - begins), stop - begins)
            found.append(piece)
        return tuple(found)


def file_text(path: str, text: str) -> Text | None:
    """A short file in pieces, as `cat` would print it."""
    if len(text) > 20_000:
        return None
    source = Source(path, text)
    return tuple(piece for token in TOKENS.finditer(text) for piece in source.pieces(*token.span()))


def located(value: Value, files: Files) -> Text:
    """A string from another language, cut into pieces that lie where the file has them.

    Quotes, escapes and indentation stand between a string and its stored form, so each token is
    looked for in turn within the string's span.
    """
    span = value.origin.span
    if not isinstance(value, Const) or not isinstance(value.value, str) or span is None:
        return (value,)
    tokens = TOKENS.findall(value.value)
    if len(tokens) < 2:
        return (value,)
    source = files.parse(span.path, Source) if files.is_file(span.path) else None
    if source is None:
        return (value,)
    at, end = source.offset(span.line, span.column), source.offset(span.end_line, span.end_column)
    vague = value.origin._replace(editable=False)
    pieces: list[Value] = []
    for token in tokens:
        if token.isspace():
            pieces.append(Const(token.replace(NO_BREAK_SPACE, " ")))
        elif (found := source.text.find(token, at, end)) < 0:
            pieces.append(Const(token, vague))
        else:
            at = found + len(token)
            origin = value.origin._replace(span=source.span(found, at), label="", editable=True)
            pieces.append(Const(token, origin))
    return tuple(pieces)
