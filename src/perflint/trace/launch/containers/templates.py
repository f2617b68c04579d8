"""Reads YAML that holds variables, or that a script put together from pieces."""

from __future__ import annotations

import re
from contextlib import suppress

from perflint.core.errors import Unreadable
from perflint.core.lines import Lines
from perflint.core.spans import Span
from perflint.core.values import Const, Value, with_origin
from perflint.project.files import Files
from perflint.trace.config.nodes import Items, Leaf, Node, Table
from perflint.trace.config.read import read_documents
from perflint.trace.config.yaml_reader import parse_yaml
from perflint.trace.launch.commands.source import HOLE, TOKENS, Source, Spliced
from perflint.trace.launch.commands.words import Text, value_of
from perflint.trace.launch.containers.manifests import Spelt
from perflint.trace.launch.kinds import text_or_empty

# Inside `[...]` or `{...}`, YAML would take the braces of `${NAME}` for its own.
_BRACED = re.compile(r"\$\{(\w+)\}")
_MASK = "$\ue001\\1\ue002"


def read_manifest(path: str, files: Files) -> list[Node]:
    if _BRACED.search(text_or_empty(path, files)):
        return files.parse(path, _parse_template) or []
    return read_documents(path, files)


def documents_in(text: Text, site: Span) -> list[Node]:
    """Empty if the text is not YAML."""
    with suppress(Unreadable):
        return _Reader(Spliced(text, site)).documents()
    return []


def extent(text: Text) -> Span | None:
    """From the first piece to the last that is written in the same file."""
    spans = [piece.origin.span for piece in text if piece.origin.span]
    own = [span for span in spans if span.path == spans[0].path]
    return Span(*own[0][:3], *max(span[3:] for span in own)) if own else None


def _parse_template(path: str, text: str) -> list[Node]:
    return _Reader(Source(path, text)).documents()


class _Reader:
    """Parses a source's text, and moves each node to where its characters came from."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = _BRACED.sub(_MASK, source.text)
        self._starts = Lines(source.path, self._text).starts

    def documents(self) -> list[Node]:
        return list(map(self._moved, parse_yaml(self._source.path, self._text)))

    def _offsets(self, span: Span) -> tuple[int, int]:
        starts = self._starts
        first, last = (starts[min(line, len(starts)) - 1] for line in (span.line, span.end_line))
        return first + span.column - 1, last + span.end_column - 1

    def _moved(self, node: Node) -> Node:
        start, end = self._offsets(node.span)
        span = self._source.span(start, end)
        if isinstance(node, Table):
            return Table({key: self._moved(entry) for key, entry in node.entries.items()}, span)
        if isinstance(node, Items):
            return Items(list(map(self._moved, node.items)), span)
        value = node.value
        if not isinstance(value, Const) or value.value is None:
            return Leaf(with_origin(value, value.origin._replace(span=span)), span)
        if isinstance(value.value, str):
            pieces = self._pieces(value.value, start, end)
            return Spelt(value_of(pieces, span), span, pieces)
        origin = value_of(self._source.pieces(start, end), span).origin
        return Leaf(Const(value.value, origin), span)

    def _pieces(self, spelt: str, at: int, end: int) -> Text:
        """Quotes and indentation stand between a string and its text, so tokens are sought."""
        pieces: list[Value] = []
        for token in TOKENS.findall(spelt):
            found = -1 if token.isspace() else self._text.find(token, at, end)
            if found >= 0:
                at = found + len(token)
                pieces += self._source.pieces(found, at)
            elif token != HOLE:
                pieces.append(Const(token))
        return tuple(pieces)
