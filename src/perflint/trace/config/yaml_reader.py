"""Builds YAML documents from parser events, which keeps positions and never recurses."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from perflint.core.errors import Unreadable
from perflint.core.lines import Lines
from perflint.core.spans import Span
from perflint.core.values import Origin, Scalar, Unknown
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
from perflint.trace.config.scalars import plain_scalar

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_STANDARD = "tag:yaml.org,2002:"
# Tags that leave a value as written. Compose's two say how it merges.
_INERT_TAGS = (None, "!", "!override", "!reset")
_TEMPLATE = "a Helm or Jinja template; render it to have it checked"
_HELM = re.compile(r"^[^#\n]*\{\{-?\s*(?:\$?\.(?:Values|Release|Chart)\b|include \")", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\$?\{\{[^{}]*\}\}")
# YAML 1.1 ends a line at these, and editors do not.
_FALSE_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")
_BLOCK_HEADER = re.compile(r".*\n(?=(?: *\n)*( *))")


def parse_yaml(path: str, text: str) -> list[Node]:
    if "{{" in text and _HELM.search(text):
        raise Unreadable(path, _TEMPLATE)
    text = _FALSE_LINE_ENDS.sub("\ufffd", text)
    builder = _Builder(path, text)
    try:
        for event in yaml.parse(text, _LOADER):
            builder.take(event)
    except (yaml.YAMLError, UnicodeError) as error:
        if "{{" in text or "{%" in text:
            raise Unreadable(path, _TEMPLATE) from error
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise Unreadable(path, f"invalid YAML{where}: {problem}") from error
    return builder.documents


class _Built(NamedTuple):
    node: Node
    size: int = 1  # nodes, with aliases written out
    depth: int = 0
    spelt: str = ""  # a scalar's text, for use as a key


@dataclass(slots=True)
class _Open:
    """A collection whose end is still to come."""

    start: Any
    label: str
    is_table: bool
    children: list[_Built] = field(default_factory=list)  # in a table, keys and values in turn


class _Builder:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.lines = Lines(path, text)
        self.documents: list[Node] = []
        self.open: list[_Open] = []
        self.anchors: dict[str, _Built] = {}
        self.size = 0

    def take(self, event: Any) -> None:
        if isinstance(event, yaml.ScalarEvent):
            self._add(_Built(self._scalar(event), spelt=event.value), event.anchor)
        elif isinstance(event, yaml.CollectionStartEvent):
            self._begin(event)
        elif isinstance(event, yaml.CollectionEndEvent):
            self._end(event)
        elif isinstance(event, yaml.AliasEvent):
            self._alias(event)

    def _label(self) -> str:
        if not self.open:
            return ""
        parent = self.open[-1]
        if not parent.is_table:
            return dotted(parent.label, len(parent.children))
        key = parent.children[-1].spelt if len(parent.children) % 2 else "<<"
        return parent.label if key == "<<" else dotted(parent.label, key)

    def _add(self, built: _Built, anchor: str | None, new_nodes: int = 1) -> None:
        self.size += new_nodes
        if self.size > MOST_NODES:
            raise Unreadable(self.path, f"{TOO_MANY} once its aliases are written out")
        if len(self.open) + built.depth > MOST_DEPTH:
            raise Unreadable(self.path, TOO_DEEP)
        if anchor:
            self.anchors[anchor] = built
        if self.open:
            self.open[-1].children.append(built)
        elif built.spelt or not isinstance(built.node, Leaf):
            self.documents.append(built.node)

    def _alias(self, event: Any) -> None:
        built = self.anchors.get(event.anchor)
        if built is None:
            span = _between(self.path, event, event)
            if all(parent.start.anchor != event.anchor for parent in self.open):
                problem = f"invalid YAML at line {span.line}: an alias names no anchor"
                raise Unreadable(self.path, problem)
            built = _Built(self._unknown(f"*{event.anchor} contains itself", span))
        self._add(built, None, built.size)

    def _begin(self, event: Any) -> None:
        if len(self.open) >= MOST_DEPTH:
            raise Unreadable(self.path, TOO_DEEP)
        is_table = isinstance(event, yaml.MappingStartEvent)
        if is_table and self.open and not self.open[-1].children:
            offset = self._offset(event.start_mark)
            if self.text[offset - 1 : offset + 1] == "{{":
                raise Unreadable(self.path, _TEMPLATE)
        self.open.append(_Open(event, self._label(), is_table))

    def _end(self, event: Any) -> None:
        ended = self.open.pop()
        children, tag = ended.children, ended.start.tag
        span = _between(self.path, ended.start, event)
        if not ended.start.flow_style:
            # The parser ends a block at the next token, which may be many comments later.
            last = max(child.node.span[3:] for child in children[-2:])
            span = Span(*span[:3], *max(last, span[1:3]))
        node: Node
        if ended.is_table:
            node = _table(children, span)
        elif tag in _INERT_TAGS or tag.startswith(_STANDARD):
            node = Items([child.node for child in children], span)
        else:
            node = self._unknown(f"the tag {tag} computes it", span)
        size = 1 + sum(child.size for child in children)
        depth = 1 + max((child.depth for child in children), default=0)
        self._add(_Built(node, size, depth), ended.start.anchor)

    def _scalar(self, event: Any) -> Leaf:
        span, text, tag = self._content_span(event), event.value, event.tag
        value: Scalar
        if tag in _INERT_TAGS:
            value = text if event.style else plain_scalar(text)
        elif tag.removeprefix(_STANDARD) in ("int", "float", "bool", "null"):
            value = plain_scalar(text)
        elif tag == _STANDARD + "str":
            value = text
        else:
            return self._unknown(f"the tag {tag.replace(_STANDARD, '!!')} computes it", span)
        if text.endswith("}}") and _PLACEHOLDER.fullmatch(text):
            return self._unknown(f"{text} is filled in by a template", span)
        return leaf(value, span, self._label())

    def _unknown(self, reason: str, span: Span) -> Leaf:
        return Leaf(Unknown(reason, Origin(span, self._label())), span)

    def _offset(self, mark: Any) -> int:
        return min(self.lines.starts[mark.line] + int(mark.column), len(self.text))

    def _content_span(self, event: Any) -> Span:
        """A scalar's place without its anchor, tag, quotes or block header."""
        if not (event.style or event.anchor or event.tag):
            return _between(self.path, event, event)
        start, end = self._offset(event.start_mark), self._offset(event.end_mark)
        if properties := _PROPERTIES.match(self.text, start, end):
            start = properties.end()
        if event.style in ("'", '"'):
            start, end = start + 1, end - 1
        elif event.style and (header := _BLOCK_HEADER.match(self.text, start, end)):
            start = header.end()
            end = start + len(self.text[start:end].rstrip())
            line, _ = self.lines.place(start)
            first = (line, len(header[1]) + 1)
            return Span(self.path, *first, *max(first, self.lines.place(end)))
        return self.lines.span(start, end)


def _between(path: str, first: Any, last: Any) -> Span:
    start, end = first.start_mark, last.end_mark
    return Span(path, start.line + 1, start.column + 1, end.line + 1, end.column + 1)


def _table(children: list[_Built], span: Span) -> Table:
    """A table's own keys win over merged ones, and an earlier merge over a later one."""
    table = Table({}, span)
    for key, value in zip(children[::2], children[1::2], strict=True):
        if key.spelt == "<<":
            sources = value.node.items if isinstance(value.node, Items) else [value.node]
            for source in sources:
                if isinstance(source, Table):
                    for name, node in source.entries.items():
                        table.entries.setdefault(name, node)
                        table.key_spans.setdefault(name, source.key_spans[name])
        elif isinstance(key.node, Leaf):
            table.entries[key.spelt] = value.node
            table.key_spans[key.spelt] = key.node.span
    return table
