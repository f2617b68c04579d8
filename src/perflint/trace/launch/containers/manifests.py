"""Reads manifests leniently: a node of the wrong shape is one that is not there."""

from __future__ import annotations

from dataclasses import dataclass

from perflint.core.values import Const, text_of, with_origin
from perflint.project.files import Files
from perflint.trace.config.nodes import Items, Leaf, Node, Table, value_at
from perflint.trace.launch.commands.source import located
from perflint.trace.launch.commands.words import Text, Word


@dataclass(slots=True, frozen=True)
class Spelt(Leaf):
    """Text whose pieces come from several places, or are not all known."""

    pieces: Text


def word_of(node: Node | None, files: Files) -> Word | None:
    if isinstance(node, Spelt):
        return Word(node.pieces, node.span)
    if not isinstance(node, Leaf) or (isinstance(node.value, Const) and node.value.value is None):
        return None
    # The label would be the node's path, which is no name that a user knows.
    value = with_origin(node.value, node.value.origin._replace(label=""))
    return Word(located(value, files), node.span)


def text_at(node: Node | None, *keys: str) -> str:
    return text_of(value_at(node, *keys)) or ""


def items_of(node: Node | None) -> list[Node]:
    """One node stands for a list of one."""
    return node.items if isinstance(node, Items) else [node] if node else []


def entries_of(node: Node | None) -> dict[str, Node]:
    return node.entries if isinstance(node, Table) else {}
