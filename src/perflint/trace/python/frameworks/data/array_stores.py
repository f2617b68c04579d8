"""HDF5 and Zarr stores, which stay on disk until they are sliced."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.data import Data, DataKind
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Value
from perflint.trace.python.domains.data import file_contents, loading
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.machine.objects import Call, Native, Obj, string, unknown_from
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.containers import SliceKey, exact_items

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_REMEDY = "keep the store open and slice one sample at a time, in place of reading all of it"


@dataclass(slots=True)
class _Stores:
    # By file: the array that stands for it, or None if none may.
    reads: dict[str, Data | None] = field(default_factory=dict)


@intrinsic("h5py.File", "zarr.open", "zarr.open_array", "zarr.open_group")
def _open(vm: Interpreter, call: Call) -> Obj:
    given = call.get(0, "name") or call.arg(None, "store")
    path, mode = loading.path_in(given), string(call.arg(1, "mode", Const("r")))
    if string(call.get(2, "driver")) == "core" and mode in ("r", "r+", "a"):
        data = loading.describe(vm, DataKind.ARRAY, path, call.span)
        data.remedy = 'drop driver="core", which reads the whole file into memory'
        loading.record(vm, data, path, "h5py.File", deserialises=False)
        vm.state(_Stores).reads[text.spelling(path)] = None  # counted already
    return Store(path)


class Store(loading.OnDisk):
    """A file, or a group or an array inside it."""

    def __init__(self, path: Value, member: str = "") -> None:
        self.path, self.origin, self.member = path, path.origin, member

    def describe(self) -> str:
        return "an array store"

    def truth(self) -> bool | None:
        return None

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "get":
            return Native(lambda vm, call: self.item(vm, call.arg(0), call.span))
        if name in ("read_direct", "values", "items", "visititems"):
            return self.item(vm, UNKNOWN, span)
        return unknown_from(self)

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        if (member := string(key)) is not None:
            return Store(self.path, member)
        if _is_everything(key) and (
            file_contents.is_side_member(vm, self.member, span)
            or file_contents.is_used_as_scalar(vm, span)
        ):
            return Array(vm, DataKind.ARRAY)
        # Only the file's size is known. The first array that is read whole stands for the file,
        # unless another is read piece by piece: then that is the bulk, and this was its labels.
        reads = vm.state(_Stores).reads
        name = text.spelling(self.path)
        if not _is_everything(key):
            if (labels := reads.get(name)) is not None:
                labels.bytes, labels.size_note, labels.varies = UNKNOWN, "", True
            reads[name] = None
            if vm.process.sample_sources is not None:
                vm.process.sample_sources.append(Data(DataKind.MEMORY_MAP, span))
            return unknown_from(self, key, reason="it is read from a file")
        array = Array(vm, DataKind.ARRAY)
        first = reads.get(name)
        if name not in reads or (first is not None and first.span == span):
            data = array.data = reads[name] = loading.describe(vm, DataKind.ARRAY, self.path, span)
            data.remedy = _REMEDY
            array.source = loading.record(vm, data, self.path, "a full slice", deserialises=False)
        return array


def _is_everything(key: Obj) -> bool:
    if isinstance(key, SliceKey):
        return key.known() == slice(None)
    axes = exact_items(key)
    return axes is not None and all(map(_is_everything, axes))
