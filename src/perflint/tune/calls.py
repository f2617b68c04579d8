"""Finds in the source the calls and statements that a run names only by their lines."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from perflint.advice.edits.python_module import PythonModule, python_module
from perflint.core.spans import Span
from perflint.project.files import Files
from perflint.runs.record import Line
from perflint.trace.python.parsing import queries, syntax

# Where a count stands when it is passed without its name.
_POSITIONS = {"num_workers": 5}
_CALLEES = {"joblib": "Parallel", "BLAS": "threadpool_limits"}


class Argument(NamedTuple):
    call: Span
    value: Span | None  # None: the call leaves it out


def module_of(path: str) -> PythonModule | None:
    return python_module(path, Files(os.path.dirname(path)))


def argument_at(line: Line, label: str, parameter: str) -> Argument | None:
    """None if no call on the line plainly takes the count, as when a library passes it on."""
    module = module_of(line.path)
    if module is None:
        return None
    nodes = (node for node in module.nodes() if isinstance(node, syntax.Call))
    calls = [call for call in nodes if call.at[0] <= line.line <= call.at[2]]
    for call in calls:
        if given := dict(call.keywords).get(parameter):
            return Argument(module.span(call), module.span(given))
    callee = parameter.rpartition(".")[2] if "." in parameter else _CALLEES.get(label, label)
    for call in calls:
        is_open = None in dict(call.keywords) or any(
            isinstance(a, syntax.Starred) for a in call.args
        )
        if queries.called_name(call) == callee and not is_open:
            value = call.args[_POSITIONS.get(parameter, 0) :][:1]
            return Argument(module.span(call), module.span(value[0]) if value else None)
    return None


def statement_lines(line: Line) -> tuple[int, int] | None:
    """The first and last lines of the statement that holds a line, with any loops around it."""
    module = module_of(line.path)
    if module is None:
        return None
    kinds = (syntax.Assign, syntax.Evaluate, syntax.Update, syntax.For, syntax.While)
    extents = [_extent(node) for node in module.nodes() if isinstance(node, kinds)]
    around = [extent for extent in extents if extent[0] <= line.line <= extent[1]]
    return min(around, key=lambda extent: (extent[0], -extent[1]), default=None)


def _extent(node: syntax.Statement) -> tuple[int, int]:
    return node.at[0], max(_last_lines(node))


def _last_lines(node: tuple[object, ...]) -> Iterator[int]:
    if (at := getattr(node, "at", None)) is not None:
        yield at[2]
    for part in node:
        if isinstance(part, tuple):
            yield from _last_lines(part)
