"""Brace expansion: `{a,b}` and `{1..8}`."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

from perflint.core.values import Const, Origin, Value
from perflint.trace.launch.commands.syntax import Literal, Part, Token
from perflint.trace.launch.commands.words import Lines, outline, part_of

MOST_ITEMS = 512
_RANGE = re.compile(r"(-?\d{1,18})\.\.(-?\d{1,18})(?:\.\.-?(\d{1,18}))?")


def expand_braces(token: Token) -> list[tuple[Part, ...]]:
    if not 0 < token.raw.count("{") < 100 or not ("," in token.raw or ".." in token.raw):
        return [token.parts]
    pending = [tuple(cut for part in token.parts for cut in _cut(part))]
    done: list[tuple[Part, ...]] = []
    while pending:
        parts = pending.pop()
        expanded = _first_brace(parts, token)
        if len(done) + len(pending) > MOST_ITEMS:
            return [(Literal((Lines("too many words", Origin(token.span)),), True),)]
        if expanded is None:
            done.append(parts)
        else:
            pending += reversed(expanded)
    return done


def counted(first: int, last: int, step: int, origin: Origin) -> Sequence[Value]:
    """The numbers of a range, or only how many they are."""
    size = max(0, (last - first) // step + 1)
    if size > MOST_ITEMS:
        return [Lines("one of many numbers", origin, Const(size, origin))]
    return [Const(str(first + step * index), origin) for index in range(size)]


def _cut(part: Part) -> list[Part]:
    """Give each unquoted brace and comma a part of its own."""
    if not isinstance(part, Literal) or part.quoted:
        return [part]
    cuts: list[Part] = []
    for piece in part.pieces:
        if isinstance(piece, Const):
            runs = re.finditer(r"[{},]|[^{},]+", str(piece.value))
            cuts += (Literal((part_of(piece, *run.span()),), False) for run in runs)
        else:
            cuts.append(Literal((piece,), False))
    return cuts


def _mark(part: Part) -> str:
    return outline(part.pieces) if isinstance(part, Literal) and not part.quoted else "\0"


def _first_brace(parts: tuple[Part, ...], token: Token) -> list[tuple[Part, ...]] | None:
    opened: list[list[int]] = []
    closed: list[list[int]] = []  # the places of each brace's opening, commas and end
    for at, mark in enumerate(map(_mark, parts)):
        if mark == "{":
            opened.append([at])
        elif mark == "," and opened:
            opened[-1].append(at)
        elif mark == "}" and opened:
            closed.append([*opened.pop(), at])
    for marks in sorted(closed):
        options = [parts[a + 1 : b] for a, b in itertools.pairwise(marks)]
        if len(options) == 1:
            options = _range("".join(map(_mark, options[0])), token)
        if options:
            return [(*parts[: marks[0]], *option, *parts[marks[-1] + 1 :]) for option in options]
    return None


def _range(spelt: str, token: Token) -> list[tuple[Part, ...]]:
    match = _RANGE.fullmatch(spelt)
    if match is None:
        return []
    first, last, step = int(match[1]), int(match[2]), int(match[3] or 1) or 1
    numbers = counted(first, last, step if first <= last else -step, Origin(token.span))
    return [(Literal((number,), True),) for number in numbers]
