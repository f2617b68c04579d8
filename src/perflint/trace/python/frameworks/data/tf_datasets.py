"""tf.data pipelines, whose caches and shuffle buffers are private to each process."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.data import Data, DataKind
from perflint.core.units import format_bytes, format_count
from perflint.core.values import Const, Value, at_least
from perflint.trace.python.domains.data import loading
from perflint.trace.python.machine.objects import Call, Obj, merge, scalar, string
from perflint.trace.python.machine.registry import CALLS, intrinsic
from perflint.trace.python.semantics.containers import Sequence
from perflint.trace.python.semantics.externals import LibraryObject, library_part

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_DATASET = "tensorflow.data.Dataset"
_RECORDS, _NAMES = "filenames", "file_pattern"  # the fields that say what a pipeline yields


def _link(vm: Interpreter, before: Obj, **fields: Obj) -> Obj:
    made = LibraryObject.of_types(vm, [_DATASET + ".batch"])
    made.fields.update(fields)
    made.origin = before.origin
    return made


def _field(pipeline: Obj, name: str) -> Obj | None:
    part = library_part(pipeline)
    return part.fields.get(name) if part else None


def _without_source(vm: Interpreter, call: Call) -> Obj:
    """What follows sees an unknown part of the files."""
    return _link(vm, call.arg(0))


def _expand(vm: Interpreter, call: Call) -> Obj:
    """Each file's name gives way to its records."""
    names = _field(call.arg(0), _NAMES)
    return _link(vm, call.arg(0), **({} if names is None else {_RECORDS: names}))


for _name in ("shard", "take", "skip", "filter", "take_while"):
    CALLS[f"{_DATASET}.{_name}"] = _without_source
for _name in ("interleave", "flat_map"):
    CALLS[f"{_DATASET}.{_name}"] = _expand


def _files(vm: Interpreter, call: Call) -> tuple[Data, Value] | None:
    """All the records that reach a stage, if their size is known."""
    files = _field(call.arg(0), _RECORDS)
    if files is None:
        return None
    files = merge(files.parts()) if isinstance(files, Sequence) else _field(files, _NAMES) or files
    path = scalar(files)
    data = loading.describe(vm, DataKind.DATASET, path, call.span)
    return (data, path) if at_least(data.bytes) else None


@intrinsic(f"{_DATASET}.cache")
def _cache(vm: Interpreter, call: Call) -> Obj:
    if string(call.arg(1, "filename", Const(""))) == "" and (found := _files(vm, call)):
        found[0].remedy = "call shard() before cache(), or give cache() a file name"
        loading.record(vm, *found, "cache", deserialises=False)
    return call.arg(0)


@intrinsic(f"{_DATASET}.shuffle")
def _shuffle(vm: Interpreter, call: Call) -> Obj:
    found, asked = _files(vm, call), at_least(scalar(call.arg(1, "buffer_size")))
    if found and asked and (total := at_least(found[0].records)):
        data, kept = found[0], min(asked, total)
        each = at_least(data.bytes) // total
        data.bytes, data.records = Const(kept * each), Const(kept)
        data.size_note = f"{format_count(kept)} records x {format_bytes(each)}"
        data.remedy = "shuffle the files, and keep a smaller buffer: every process has its own"
        loading.record(vm, *found, "shuffle", deserialises=False)
    return call.arg(0)
