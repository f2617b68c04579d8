"""JSON with positions. Comments and trailing commas pass, as they do for DeepSpeed's reader."""

from __future__ import annotations

import json

from perflint.core.errors import Unreadable
from perflint.core.reading.json_scanner import JsonScanner
from perflint.core.values import text_of
from perflint.trace.config.nodes import (
    MOST_DEPTH,
    MOST_NODES,
    TOO_DEEP,
    TOO_MANY,
    Items,
    Leaf,
    Node,
    Table,
    dotted,
    leaf,
)


def parse_json(path: str, text: str) -> list[Node]:
    reader = _Reader(path, text)
    try:
        documents = [reader.node("", 0)] if reader.peek() else []
        if reader.peek():
            raise reader.invalid("more follows the document")
    except json.JSONDecodeError as error:
        raise Unreadable(path, f"invalid JSON at line {error.lineno}: {error.msg}") from error
    return documents


class _Reader(JsonScanner):
    size = 0

    def node(self, label: str, depth: int) -> Node:
        self.size += 1
        if depth > MOST_DEPTH or self.size > MOST_NODES:
            raise Unreadable(self.lines.path, TOO_DEEP if depth > MOST_DEPTH else TOO_MANY)
        opening, start = self.peek(), self.offset
        if opening == "[":
            items = [self.node(dotted(label, index), depth + 1) for index in self.members("]")]
            return Items(items, self.lines.span(start, self.offset))
        if opening != "{":
            return self._scalar(label)
        entries, key_spans = {}, {}
        for _ in self.members("}"):
            if self.peek() != '"':
                raise self.invalid("expected a quoted key")
            key = self._scalar("")
            name = text_of(key.value) or ""
            self.expect(":")
            entries[name], key_spans[name] = self.node(dotted(label, name), depth + 1), key.span
        return Table(entries, self.lines.span(start, self.offset), key_spans)

    def _scalar(self, label: str) -> Leaf:
        start = self.offset
        try:
            value = self.value()
        except ValueError as error:
            raise self.invalid("expected a value") from error
        quote = isinstance(value, str)
        return leaf(value, self.lines.span(start + quote, self.offset - quote), label)
