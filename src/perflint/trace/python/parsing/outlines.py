"""A module as its outline and the bodies of its functions, which a result may rest on one by one.

The outline is the tree in which each outermost `def` holds the number of its body. Part 0 is the
outline, and the bodies count from 1.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from perflint.trace.python.parsing import syntax

_BLOCKS: dict[type, list[int]] = {
    kind: [at for at, name in enumerate(kind._fields) if name in names]
    for names in [("then", "otherwise", "body", "handlers", "final")]
    for kind in (syntax.Class, syntax.If, syntax.Try, syntax.Handler, syntax.With)
}
_DEEPEST = 20  # a function below so many blocks stays in the outline


def parts_of(tree: syntax.Block) -> list[syntax.Block]:
    parts: list[syntax.Block] = [()]

    def set_aside(body: syntax.Block) -> int:
        parts.append(body)
        return len(parts) - 1

    parts[0] = with_bodies(tree, set_aside)
    return parts


def with_bodies(
    block: syntax.Block, exchange: Callable[[Any], Any], depth: int = 0
) -> syntax.Block:
    """A block in which what each outermost function holds is exchanged for something else."""
    nodes: list[Any] = []
    for node in block:
        if type(node) is syntax.Function:
            node = tuple.__new__(syntax.Function, (*node[:3], exchange(node[3]), *node[4:]))
        elif type(node) in _BLOCKS and depth < _DEEPEST:
            fields: list[Any] = list(node)
            for at in _BLOCKS[type(node)]:
                fields[at] = with_bodies(fields[at], exchange, depth + 1)
            node = tuple.__new__(type(node), fields)
        nodes.append(node)
    return tuple(nodes)


def moved_lines(old: syntax.Block, new: syntax.Block) -> dict[int, int] | None:
    """Where each line of a part has gone, or None if more has changed than the lines' numbers."""
    lines: dict[int, int] = {}
    pending: list[tuple[Any, Any]] = [(old, new)]
    while pending:
        before, after = pending.pop()
        if type(before) is not type(after):
            return None
        if not isinstance(before, tuple):
            if before != after:
                return None
        elif len(before) != len(after):
            return None
        elif type(before) is tuple:
            pending += zip(before, after, strict=True)
        else:
            was, now = before[0], after[0]
            if was[1::2] != now[1::2]:
                return None
            if (lines.setdefault(was[0], now[0]), lines.setdefault(was[2], now[2])) != now[::2]:
                return None
            pending += zip(before[1:], after[1:], strict=True)
    return lines
