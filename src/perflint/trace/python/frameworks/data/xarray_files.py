"""xarray's data sets, which stay in their files until they are indexed or loaded."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.trace.python.frameworks.parallel.dask_schedulers import Collection
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    is_none,
    string,
    unknown_from,
)
from perflint.trace.python.machine.registry import CALLS, intrinsic
from perflint.trace.python.semantics import externals
from perflint.trace.python.semantics.containers import Dictionary

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_PATHS = ("filename_or_obj", "store", "paths")
_SELECTORS = ("drop_variables", "group", "preprocess")
_KEEP_ALL = ("transpose", "rename", "fillna", "assign_coords", "to_array", "to_dataarray")


class Opened(Collection):
    """All of a file. Whatever may be only a part of it is `rest`, and has no size."""

    def __init__(self, path: Obj, rest: Obj, is_array: bool) -> None:
        super().__init__()
        self.path, self.rest, self.is_array, self.origin = path, rest, is_array, rest.origin

    def describe(self) -> str:
        return "an xarray data set"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("load", "compute") or (self.is_array and name == "to_numpy"):
            return Native(self._load)
        if self.is_array and name == "values":
            return self._load(vm, Call(span))
        if name in _KEEP_ALL:
            is_array = self.is_array or name.startswith("to_")
            return Native(lambda vm, call: Opened(self.path, self.rest, is_array))
        return vm.attribute(self.rest, name, span)

    def _load(self, vm: Interpreter, call: Call) -> Obj:
        if isinstance(self.rest, Collection):
            vm.call_method(self.rest, "compute", call)
        return externals.construct(vm, "xarray.Dataset.load", Call(call.span, [self.path]))

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        return vm.item(self.rest, key, span)

    def operate(self, vm: Interpreter, op: str, left: Obj, right: Obj, span: Span) -> Obj | None:
        if isinstance(self.rest, Collection):
            return self.rest.operate(vm, op, left, right, span)
        return unknown_from(left, right)


def _open(name: str, vm: Interpreter, call: Call) -> Obj:
    chunks = call.arg(None, "chunks", NONE)
    in_chunks = name in ("mfdataset", "zarr") or isinstance(chunks, Dictionary) or string(chunks)
    rest = Collection() if in_chunks else call.unknown()
    path = next(filter(None, (call.get(0, each) for each in _PATHS)), None)
    selects = call.more_keywords or not all(is_none(call.arg(None, k, NONE)) for k in _SELECTORS)
    return rest if path is None or selects else Opened(path, rest, name == "dataarray")


for _name in ("dataset", "dataarray", "mfdataset", "zarr"):
    CALLS[f"xarray.open_{_name}"] = partial(_open, _name)


@intrinsic("xarray.apply_ufunc", "xarray.map_blocks")
def _apply_to_blocks(vm: Interpreter, call: Call) -> Obj:
    lazy = string(call.get(None, "dask")) == "parallelized"
    operands = (each.rest if isinstance(each, Opened) else each for each in call.args)
    if lazy or any(isinstance(each, Collection) for each in operands):
        return Collection().call(vm, call)
    return call.unknown()
