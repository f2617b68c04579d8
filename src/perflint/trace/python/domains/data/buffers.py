"""New arrays and tensors, and their sizes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.data import Data, DataKind
from perflint.core.events import Allocate
from perflint.core.spans import Span
from perflint.core.values import NOWHERE, UNKNOWN, Const, Trait, Value, at_least
from perflint.models import library as models
from perflint.models.roles import ROLES
from perflint.trace.python.domains.data import graphs, tensors
from perflint.trace.python.domains.data.arrays import Array, arrays_in
from perflint.trace.python.machine.objects import Obj, Object, scalar, truth
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics import operators, text
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.containers import Sequence, exact_items
from perflint.trace.python.semantics.externals import External
from perflint.trace.python.semantics.graph_counts import GraphCount, scale
from perflint.trace.python.semantics.passes import varying_passes

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

# From here up, the allocator returns a tensor's pages to the system and faults them in again.
COSTLY_TENSOR_BYTES = 32 * 10**6
DEFAULT_DEVICE = "default device"  # a key of the process's state
_NAMED_SIZES = {"bool": 1, "byte": 1, "half": 2, "short": 2, "single": 4, "double": 8, "long": 8}
_REUSE = "allocate it once above the loop, and reuse it (clear it in place if it must start empty)"
_SHARE = "build it once in the parent and pass it to the ranks, or build only the rank's own range"


def item_size(dtype: Obj, default: int) -> int:
    name = dtype.name if isinstance(dtype, External) else text.spelling(dtype)
    word = name.rpartition(".")[2].rstrip("_")
    if bits := re.fullmatch(r"(?:b?float|u?int|complex)(\d+)\w*", word):
        return max(1, int(bits[1]) // 8)
    if code := re.fullmatch(r"[<>=|]?[fiuS](\d+)", word):
        return int(code[1])
    if word in ("int", "float"):
        return 4 if name.startswith(f"{ROLES.tensor_package}.") else 8
    return _NAMED_SIZES.get(word, 1 if word == "*" else default)  # unknown: the least it can be


def literal_shape(value: Obj, is_row: bool = False) -> tuple[Value, ...] | None:
    """The shape of an array made from nested lists that are written out."""
    items = exact_items(value)
    # In a matrix that is written out, what `cos(angle)` gives is a number.
    if not items or any(each.shape or not is_row for each in arrays_in(items, 0)):
        return None
    inner = literal_shape(items[0], True) if isinstance(items[0], Sequence) else ()
    return None if inner is None else (Const(len(items)), *inner)


def shape_from(value: Obj) -> tuple[Value, ...] | None:
    items = exact_items(value) if isinstance(value, Object) else (value,)
    return None if items is None else tuple(map(scalar, items))


def is_device(vm: Interpreter, manager: Value, source: syntax.Expr) -> bool:
    """Whether `with` is given a device, which we hold as the string that names it."""
    if isinstance(source, syntax.Call):
        named = queries.path_of(source.function) and queries.called_name(source) == "device"
        return bool(named) and vm.evaluate(source.function) == External(ROLES.device)
    return tensors.device_of(vm, manager) is not None


@contextmanager
def default_device(vm: Interpreter, device: Value) -> Iterator[None]:
    process = vm.process
    before = process.state.get(DEFAULT_DEVICE, Const("cpu"))
    process.put(DEFAULT_DEVICE, device)
    # What is built on the meta device has yet to be given a real one.
    process.off_host |= tensors.device_of(vm, device) != "cpu" and text.spelling(device) != "meta"
    try:
        yield
    finally:
        process.put(DEFAULT_DEVICE, before)


def allocate(vm: Interpreter, label: str, model: models.Allocate, arguments: Arguments) -> Array:
    call = arguments.call
    array = Array(vm, DataKind(model.kind))
    vm.process.crunches = True
    like = arguments.first([model.like]) if model.like else None
    if like is not None:
        template = like.value if isinstance(like.value, Array) else None
        array.device = template.device if template else None
        if template and model.shape and vm.process.off_host and not template.is_blank:
            array.device = None  # a framework may have moved the tensor that lends its type
        if template is not None:
            array.shape, array.itemsize = template.shape, template.itemsize
    if model.counts_up:
        array.shape, array.itemsize = (_range_length(call.args),), 8
    elif model.variadic and len(call.args) > 1:
        array.shape = None if call.more_args else tuple(map(scalar, call.args))
    elif model.shape is not None:
        given = arguments.first([model.shape])
        array.shape = shape_from(given.value) if given else None
        if array.shape and model.square:
            array.shape += (scalar(arguments.value("m") or array.shape[0]),)
    if dtype := arguments.first(model.dtype):
        array.itemsize = item_size(dtype.value, array.itemsize)
    array.is_whole = tensors.casts_to_whole(call) or label.endswith(("randint", "integers"))
    if place := arguments.first(model.device):
        array.device = tensors.device_of(vm, place.value)
        vm.process.off_host |= array.device != "cpu"
    elif like is None and array.kind is DataKind.TENSOR and DEFAULT_DEVICE in vm.process.state:
        array.device = tensors.device_of(vm, vm.process.state[DEFAULT_DEVICE])
    fresh = model.fresh or truth(call.keywords.get("requires_grad")) is not False
    array.is_blank = not fresh
    if not call.keywords.keys().isdisjoint(("out", "layout")):
        return array  # it fills another tensor, or is sparse
    if array.device == "cpu" or array.kind is DataKind.ARRAY:
        _record(vm, array, label, call.span, reusable=not fresh and not model.counts_up)
    return array


def _range_length(args: list[Obj]) -> Value:
    bounds = [scalar(argument) for argument in args]
    if len(bounds) < 2:
        return bounds[0] if bounds else UNKNOWN
    length = operators.numeric("-", bounds[1], bounds[0], None)
    return operators.numeric("//", length, bounds[2], None) if len(bounds) > 2 else length


def _record(vm: Interpreter, array: Array, label: str, span: Span, reusable: bool) -> None:
    shape = array.shape or (UNKNOWN,)
    data = Data(array.kind, span, remedy=_SHARE)
    data.bytes = calculate("*", array.elements(), Const(array.itemsize), NOWHERE)
    data.varies = any(Trait.RANK in extent.origin.traits for extent in shape)
    if not graphs.describe_array(data, shape, array.itemsize):
        if not at_least(data.bytes) or array.is_small():
            return
        extents = " x ".join(f"{at_least(extent):,}" for extent in shape)
        data.size_note = f"{extents} x {array.itemsize} bytes"
    fixed = not any(varying_passes(vm, extent) for extent in shape)
    costly_from = COSTLY_TENSOR_BYTES if array.kind is DataKind.TENSOR else None
    event = Allocate(span=span, label=label, data=data, costly_from=costly_from, remedy=_REUSE)
    event.reusable = reusable and fixed
    vm.memory.has_buffers |= event.reusable and at_least(data.bytes) >= COSTLY_TENSOR_BYTES
    if data.bytes_per_edge or data.bytes_per_node:
        event.remedy = _SHARE if vm.process.parent or not event.reusable else _REUSE
    array.data, array.source = data, vm.timeline.emit(event)


def note_join(vm: Interpreter, joined: Array, span: Span) -> None:
    """Halves that are made only to be joined count as the one array that stays."""
    pieces = [piece for piece in joined.joins if isinstance(piece, Array)]
    lengths = [piece.shape[0] for piece in pieces if piece.shape and len(piece.shape) == 1]
    if len(lengths) < len(joined.joins) or not all(isinstance(n, GraphCount) for n in lengths):
        return
    total = lengths[0]
    for length in lengths[1:]:
        total = scale("+", total, length)
    for piece in pieces:
        if piece.source is not None and not piece.source.data.label:
            vm.process.withdraw(piece.source)
    joined.shape, joined.itemsize = (total,), pieces[0].itemsize
    _record(vm, joined, "the concatenation", span, reusable=False)
