"""Command-line words, kept in pieces so that a partly known word still says what it can."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from perflint.core.spans import Span
from perflint.core.values import (
    NOWHERE,
    UNKNOWN,
    Const,
    OneOf,
    Origin,
    Trait,
    Unknown,
    Value,
    derived,
    join,
    labelled,
    number_of,
    with_origin,
)

Text: TypeAlias = tuple[Value, ...]
# Doubling a variable in a loop must not exhaust memory.
MOST_PIECES = 5_000
_BLANK: Text = (Const(" "),)
_TOKEN = re.compile(r"""\s+|['";&|=]|[^\s'";&|=]+""")
_COMMAND_LINE = re.compile(r"(?:python[\d.]*|julia|torchrun|launch|\.py|\.sh|\.jl)\s")
_KEY = re.compile(r"[-+~\w./@]+=")


@dataclass(slots=True, unsafe_hash=True)
class Unset(Unknown):
    """An argument or variable left to the caller: unknown if required, else not given."""


@dataclass(slots=True, unsafe_hash=True)
class Flags(Unknown):
    """Unread text that may hold any number of options."""


@dataclass(slots=True, unsafe_hash=True)
class Either(Unknown):
    """Text that depends on which arm of a branch ran."""

    branch: int = 0
    options: tuple[Text, ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Varied(Unknown):
    """Text that differs between the members of a group."""

    options: tuple[Text, ...] = ()


@dataclass(slots=True, unsafe_hash=True)
class Lines(Unknown):
    """Unread output of which only the number of lines is known."""

    count: Value = UNKNOWN


class Word(NamedTuple):
    pieces: Text
    site: Span | None = None  # where the word is written, which its value may only pass through

    @property
    def text(self) -> str | None:
        return spelling(self.pieces)

    @property
    def outline(self) -> str:
        return outline(self.pieces)

    @property
    def prefix(self) -> str:
        """The known text that the word starts with."""
        return "".join(_leading(self.pieces))

    @property
    def suffix(self) -> str:
        return "".join(reversed(list(_leading(reversed(self.pieces)))))

    @property
    def program(self) -> str:
        """The last part of a path; empty if that is not known."""
        return self.suffix.rpartition("/")[2] if self.text or "/" in self.suffix else ""

    @property
    def is_flags(self) -> bool:
        return len(self.pieces) == 1 and isinstance(self.pieces[0], Flags)

    @property
    def value(self) -> Value:
        """The word as one value. For `key=VALUE` the origin is that of VALUE."""
        key = _KEY.match(self.prefix)
        if key is None or len(self.pieces) == 1:
            return value_of(self.pieces, self.site)
        rest = labelled(self.after(key.end()).value, key[0][:-1])
        if isinstance(rest, Const):
            return Const(f"{key[0]}{rest.value}", rest.origin)
        if isinstance(rest, OneOf):
            options = (Const(f"{key[0]}{one.value}", one.origin) for one in rest.options)
            return OneOf(tuple(options), rest.origin)
        whole = value_of(self.pieces, self.site)
        return with_origin(whole, whole.origin._replace(label=key[0]))

    def after(self, length: int) -> Word:
        """The word without its first characters, which must be known."""
        pieces, site = list(self.pieces), self.site
        while length and pieces and isinstance(first := pieces[0], Const):
            size = len(str(first.value))
            dropped = part_of(first, 0, min(size, length)).origin.span
            pieces[:1] = [part_of(first, length, size)] if size > length else []
            length = max(0, length - size)
            if site and dropped and _within(dropped, site):
                site = site._replace(line=dropped.end_line, column=dropped.end_column)
        return Word(tuple(pieces), site)

    def split(self, separator: str) -> list[Word]:
        return [Word(text, self.site) for text in split_text(self.pieces, re.escape(separator))]


def word(value: Value | str) -> Word:
    piece = Const(value) if isinstance(value, str) else value
    return Word((piece,), piece.origin.span)


def spelling(text: Text) -> str | None:
    known = list(_leading(text))
    return "".join(known) if len(known) == len(text) else None


def outline(text: Text) -> str:
    """The text with NUL for each piece that is not known."""
    return "".join(str(piece.value) if isinstance(piece, Const) else "\0" for piece in text)


def value_of(text: Text, site: Span | None = None) -> Value:
    if len(text) == 1:
        return _plain(text[0])
    if not text:
        return Const("", Origin(site, editable=site is not None))
    origin = derived(site or text[0].origin.span, *text)._replace(editable=False)
    if (known := spelling(text)) is not None:
        return Const(known, origin)
    reason = next((piece.reason for piece in text if isinstance(piece, Unknown)), "")
    return Unknown(reason, origin._replace(label="".join(_leading(text))))


def count_of(given: Word | Value, label: str = "") -> Value:
    """A word as a whole number, named after its option if nothing named it before."""
    value = given.value if isinstance(given, Word) else given
    value = labelled(value, label) if label else value
    if isinstance(value, OneOf):
        return with_origin(join(map(count_of, value.options)), value.origin)
    if not isinstance(value, Const):
        return value
    number = number_of(value)
    if number is None or number != int(number) or abs(number) > 2**63:
        return Unknown(f"`{str(value.value)[:40]}` is not a whole number", value.origin)
    return Const(int(number), value.origin)


def part_of(piece: Const, start: int, end: int) -> Const:
    """Some characters of a piece, at their exact place if the piece is written out in full."""
    text, origin = str(piece.value), piece.origin
    if start == 0 and end >= len(text):
        return piece
    span = origin.span
    if span and span.line == span.end_line and span.end_column - span.column == len(text):
        span = span._replace(column=span.column + start, end_column=span.column + end)
        return Const(text[start:end], origin._replace(span=span))
    return Const(text[start:end], origin if origin is NOWHERE else origin._replace(editable=False))


def split_text(text: Text, separator: str) -> list[Text]:
    """Split at a regular expression, keeping empty fields."""
    fields: list[list[Value]] = [[]]
    for piece in text:
        if not isinstance(piece, Const):
            fields[-1].append(piece)
            continue
        spelt, start = str(piece.value), 0
        for match in re.finditer(separator, spelt):
            if match.start() > start:
                fields[-1].append(part_of(piece, start, match.start()))
            fields.append([])
            start = match.end()
        if start < len(spelt):
            fields[-1].append(part_of(piece, start, len(spelt)))
    return [tuple(field) for field in fields]


def fields_of(text: Text, separator: str = r"\s+") -> list[Text]:
    return [field for field in split_text(text, separator) if field]


def count_items(text: Text, separator: str) -> Value:
    """How many fields a text has. An unread piece may hold any number."""
    fields = fields_of(text, separator)
    if len(fields) == 1 and isinstance(only := fields[0][0], Lines):
        return only.count
    if len(text) == 1 and isinstance(text[0], Either):
        return join(count_items(option, separator) for option in text[0].options)
    origin = derived(None, *text[:1])._replace(traits=Trait.NONE)
    if len(spellings := alternatives(text)) > 1:
        return join(count_items(spelt, separator) for spelt in spellings)
    for piece in text:
        one_each = Trait.RANK in piece.origin.traits and not isinstance(piece, Flags | Lines)
        if isinstance(piece, Unknown) and not one_each:
            return Unknown(piece.reason, origin)
    return Const(len(fields), origin)


def joined(texts: Iterable[Text], separator: Text = _BLANK) -> Text:
    pieces: list[Value] = []
    for index, text in enumerate(texts):
        pieces += (*separator, *text) if index else text
    return tuple(pieces)


def replaced(text: Text, pattern: str, by: Text) -> Text:
    """Replace each match of a regular expression, which may run over several pieces."""
    spelt, pieces, at = outline(text), list[Value](), 0
    for match in re.finditer(pattern, spelt):
        pieces += (*stretch(text, at, match.start()), *by)
        at = match.end()
        if len(pieces) > MOST_PIECES:
            return (Flags("the text is too long"),)
    return (*pieces, *stretch(text, at, len(spelt)))


def stretch(text: Text, start: int, end: int) -> Text:
    """The pieces between two offsets of the outline."""
    pieces, at = list[Value](), 0
    for piece in text if start < end else ():
        size = len(str(piece.value)) if isinstance(piece, Const) else 1
        if at < end and at + size > start:
            known = isinstance(piece, Const) and part_of(
                piece, max(0, start - at), min(size, end - at)
            )
            pieces.append(known or piece)
        at += size
    return tuple(pieces)


def varied(options: Iterable[Text]) -> Text:
    """What the members of a group have in one place, as one text."""
    distinct = list({outline(text): text for text in options}.values())
    if len(distinct) == 1:
        return distinct[0]
    shared = 0
    while all(len(t) > shared + 1 and t[shared] == distinct[0][shared] for t in distinct):
        shared += 1
    rest = tuple(text[shared:] for text in distinct)
    origin = Origin(rest[0][0].origin.span if rest[0] else None, traits=Trait.RANK)
    return (*distinct[0][:shared], Varied("it differs from run to run", origin, rest))


def varied_line(options: Iterable[Text]) -> Text:
    """As `varied`, for text that a shell may read again: only the tokens that differ are lost."""
    texts = list({outline(text): text for text in options}.values())
    if len(texts) == 1 or not all(_COMMAND_LINE.search(outline(text)) for text in texts):
        return varied(texts)
    lines = [[stretch(t, *m.span()) for m in _TOKEN.finditer(outline(t))] for t in texts]
    if len({len(line) for line in lines}) == 1:
        columns = list(zip(*lines, strict=True))
        if not any(map(_changes_meaning, columns)):
            return joined(map(varied, columns), ())
    head = list(takewhile(_agree, zip(*lines, strict=False)))
    tail = list(takewhile(_agree, zip(*(line[len(head) :][::-1] for line in lines), strict=False)))
    middle: Text = (Flags("it differs from run to run"),)
    return joined([*(same[0] for same in head), middle, *(same[0] for same in tail[::-1])], ())


def _agree(tokens: tuple[Text, ...]) -> bool:
    return len(set(map(outline, tokens))) == 1


def _changes_meaning(tokens: tuple[Text, ...]) -> bool:
    """Whether the tokens in one place are different options, or different syntax."""
    return not _agree(tokens) and any(re.match(r"-\D|[\s'\";&|=]", outline(t)) for t in tokens)


def alternatives(text: Text) -> list[Text]:
    """Each spelling that a text has among the members of a group."""
    sizes = {len(piece.options) for piece in text if isinstance(piece, Varied)}
    if len(sizes) != 1 or 0 in sizes:
        return [text]
    return [
        joined((p.options[member] if isinstance(p, Varied) else (p,) for p in text), ())
        for member in range(sizes.pop())
    ]


def _leading(pieces: Iterable[Value]) -> Iterator[str]:
    for piece in pieces:
        if not isinstance(piece, Const):
            return
        yield str(piece.value)


def _plain(piece: Value) -> Value:
    if isinstance(piece, Either):
        return join(value_of(option) for option in piece.options)
    if isinstance(piece, Unknown) and type(piece) is not Unknown:
        return Unknown(piece.reason, piece.origin)
    return piece


def _within(inner: Span, outer: Span) -> bool:
    return inner.path == outer.path and outer[1:3] <= inner[1:3] and inner[3:] <= outer[3:]
