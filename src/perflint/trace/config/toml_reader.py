"""TOML with positions: tomllib says what the values are, and tree-sitter says where."""

from __future__ import annotations

import tomllib
from typing import Any

from perflint.core.errors import Unreadable
from perflint.core.reading.toml_places import Keys, TomlPlaces
from perflint.core.spans import Span
from perflint.trace.config.nodes import MOST_DEPTH, TOO_DEEP, Items, Node, Table, dotted, leaf


def parse_toml(path: str, text: str) -> list[Node]:
    # tomllib needs quadratic memory for a key of thousands of parts.
    if any(line.partition("=")[0].count(".") > 2000 for line in text.split("\n")):
        raise Unreadable(path, TOO_DEEP)
    try:
        document = tomllib.loads(text)
        return [_Places(path, text).build(document, (), "", Span(path, 1, 1, 1, 1))]
    except RecursionError as error:
        raise Unreadable(path, TOO_DEEP) from error
    except ValueError as error:
        raise Unreadable(path, f"invalid TOML: {error}") from error


class _Places(TomlPlaces):
    def build(self, value: Any, keys: Keys, label: str, around: Span) -> Node:
        if len(keys) > MOST_DEPTH:
            raise Unreadable(self.path, TOO_DEEP)
        span = self.values.get(keys) or self.keys.get(keys, around)
        if isinstance(value, dict):
            entries = {
                k: self.build(v, (*keys, k), dotted(label, k), span) for k, v in value.items()
            }
            return Table(entries, span, {key: self.keys.get((*keys, key), span) for key in value})
        if isinstance(value, list):
            items = [self.build(v, (*keys, i), dotted(label, i), span) for i, v in enumerate(value)]
            return Items(items, span)
        scalar = value if isinstance(value, int | float) else str(value)
        # Where the two parsers disagree the place is only near the value, so no fix may use it.
        return leaf(scalar, span, label, editable=keys in self.values)
