"""Where the keys and values of a TOML document are written, which tomllib does not say."""

from __future__ import annotations

import tomllib
from typing import TypeAlias

import tree_sitter
import tree_sitter_toml

from perflint.core.spans import Span

Keys: TypeAlias = tuple[str | int, ...]


class TomlPlaces:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        source = text.encode()
        self.rows = source.split(b"\n")
        self.values: dict[Keys, Span] = {}
        self.keys: dict[Keys, Span] = {}
        self.lengths: dict[Keys, int] = {}  # of each [[array]] so far
        parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_toml.language()))
        self._visit(parser.parse(source).root_node, ())

    def _visit(self, node: tree_sitter.Node, keys: Keys) -> None:
        children = [child for child in node.named_children if child.type != "comment"]
        if node.type in ("pair", "table", "table_array_element") and children:
            keys = self._name(children.pop(0), keys)
        if node.type == "table_array_element":
            self.lengths[keys] = self.lengths.get(keys, 0) + 1
            keys = (*keys, self.lengths[keys] - 1)
        if node.type not in ("pair", "ERROR"):
            self.values[keys] = self._span(node)
        if node.type != "string":
            for index, child in enumerate(children):
                self._visit(child, (*keys, index) if node.type == "array" else keys)

    def _name(self, key: tree_sitter.Node, keys: Keys) -> Keys:
        """Extend a path by a key, which may be dotted and pass through an array of tables."""
        if key.type == "dotted_key":
            for part in key.named_children:
                keys = self._name(part, keys)
            return keys
        if keys in self.lengths:
            keys = (*keys, self.lengths[keys] - 1)
        name = (key.text or b"").decode()
        if key.type == "quoted_key":
            name = tomllib.loads(f"key = {name}")["key"]
        self.keys.setdefault((*keys, name), self._span(key))
        return (*keys, name)

    def _span(self, node: tree_sitter.Node) -> Span:
        (row, column), (end_row, end_column) = node.start_point, node.end_point
        if node.type in ("string", "quoted_key"):
            quotes = 3 if self.rows[row][column : column + 3] in (b'"""', b"'''") else 1
            column, end_column = column + quotes, end_column - quotes
            if quotes == 3 and column == len(self.rows[row]):  # a first newline is dropped
                row, column = row + 1, 0
        return Span(self.path, *self._place(row, column), *self._place(end_row, end_column))

    def _place(self, row: int, byte: int) -> tuple[int, int]:
        line = self.rows[row]
        return row + 1, (byte if line.isascii() else len(line[:byte].decode(errors="replace"))) + 1
