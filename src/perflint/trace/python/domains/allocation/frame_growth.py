"""Frames that grow by assignment to a row that they do not have yet."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.data import DataKind
from perflint.core.values import Bounds, Trait
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.containers import exact_items
from perflint.trace.python.semantics.passes import passes_since, varying_passes

if TYPE_CHECKING:
    from perflint.trace.python.machine.frames import Pass
    from perflint.trace.python.machine.interpreter import Interpreter

REMEDY = "append the rows to a list, and make the frame once after the loop"


@dataclass(slots=True)
class _Frames:
    without_rows: set[Array] = field(default_factory=set)


def note_frame(vm: Interpreter, frame: Array, call: Call) -> None:
    has_rows = call.args or call.more_args or call.more_keywords
    if not has_rows and call.keywords.keys() <= {"columns", "dtype"}:
        vm.state(_Frames).without_rows.add(frame)


def note_filled(vm: Interpreter, frame: Array) -> bool:
    """Something is assigned into a frame. Returns whether it had no rows till now."""
    empty = vm.state(_Frames).without_rows
    was_empty = frame in empty
    empty.discard(frame)
    return was_empty


def growing_passes(vm: Interpreter, indexer: Array, key: Obj) -> list[Pass]:
    """The loops on whose every pass `indexer[key] = ...` copies a frame to add a row to it."""
    frame, name = indexer.member or (indexer, "")
    if frame.kind is not DataKind.FRAME:
        return []
    was_empty, line = note_filled(vm, frame), vm.frame.statement
    target = line.targets[0] if isinstance(line, syntax.Assign) else None
    if name not in ("loc", "at") or not isinstance(target, syntax.Subscript):
        return []
    path, passes = (queries.path_of(target.value) or ())[:-1], passes_since(vm, frame.born)
    if not path or not passes or _is_read_whole(vm, passes[-1], path):
        return []
    row = target.key
    row = row.items[0] if isinstance(row, syntax.Display) and row.items else row
    row = row.left if isinstance(row, syntax.Binary) and row.op == "+" else row
    if _is_length(row, path):
        return passes
    # Only a counter is sure not to come round again.
    label = (exact_items(key) or (key,))[0]
    counts = isinstance(row, syntax.Name) and isinstance(label, Bounds)
    if was_empty and counts and Trait.REMAINDER not in label.origin.traits:
        return varying_passes(vm, label, passes)
    return []


def _is_length(row: syntax.Expr, frame: queries.Path) -> bool:
    if isinstance(row, syntax.Call) and queries.called_name(row) == "len" and row.args:
        return queries.path_of(row.args[0]) in (frame, (*frame, "index"))
    return queries.path_of(row) == (*frame, "shape", "0")


def _is_read_whole(vm: Interpreter, innermost: Pass, frame: queries.Path) -> bool:
    """Whether each pass also needs the frame itself, as one that saves a log does."""
    region = innermost.body if innermost.frame is vm.frame else vm.frame.body
    indexers = [(*frame, name) for name in ("loc", "at", "index")]
    starts = {each.at[:2] for each in queries.walk(region) if queries.path_of(each) in indexers}
    return any(at[:2] not in starts for at in queries.reads(region, frame))
