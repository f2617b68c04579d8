"""Arithmetic on the numbers of a graph's edges and nodes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.data import Data, Size
from perflint.core.values import Const, Unknown, Value, number_of
from perflint.trace.python.machine.objects import unknown_from

if TYPE_CHECKING:
    pass


@dataclass(slots=True, unsafe_hash=True)
class GraphCount(Unknown):
    """A number that is a known multiple of a graph's edges and nodes."""

    size: Size | None = None  # of the graph
    structure: Data | None = None
    per_edge: float = 0
    per_node: float = 0


def scale(op: str, left: Value, right: Value) -> Value:
    if not isinstance(left, GraphCount):
        swapped = op in ("+", "*") and isinstance(right, GraphCount)
        if swapped or (op == "-" and number_of(left) == 0):
            return scale(op if swapped else "*", right, left if swapped else Const(-1))
        return unknown_from(left, right)
    number = number_of(right)
    if isinstance(right, GraphCount) and op in ("+", "-"):
        sign = 1 if op == "+" else -1
        edges, nodes = left.per_edge + sign * right.per_edge, left.per_node + sign * right.per_node
    elif number is not None and op in ("+", "-"):
        return left
    elif number and op in ("*", "/", "//"):
        factor = number if op == "*" else 1 / number
        edges, nodes = left.per_edge * factor, left.per_node * factor
    else:
        return unknown_from(left, right)
    return GraphCount(left.reason, left.origin, left.size, left.structure, edges, nodes)
