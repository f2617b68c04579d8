"""Data that a program reads from files, and what it weighs in memory."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from perflint.core.data import Data, DataKind, Size
from perflint.core.events import Allocate, Load, Loop, Retain, Retained
from perflint.core.spans import Span
from perflint.core.units import format_bytes
from perflint.core.values import UNKNOWN, Bounds, Const, Trait, Value, at_least
from perflint.models import library as models
from perflint.models.datasets import well_known, well_known_folder
from perflint.models.roles import ROLES
from perflint.trace.python.domains.data import (
    file_contents,
    graphs,
    live_heaps,
    records,
    tensors,
    weights,
)
from perflint.trace.python.domains.data.arrays import Array, arrays_in
from perflint.trace.python.domains.data.buffers import DEFAULT_DEVICE
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Iteration,
    Native,
    Obj,
    Object,
    Pattern,
    options_of,
    scalar,
    string,
    unknown_from,
)
from perflint.trace.python.parsing import syntax
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.containers import SliceKey, exact_items
from perflint.trace.python.semantics.externals import LibraryObject, new_object
from perflint.trace.python.semantics.passes import varying_passes

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

FAKE_TENSORS = Const("meta")  # the default device under FakeTensorMode, which files obey too
_DECODE = "decode the samples once into one file before the launch, and open that memory-mapped"
_KINDS = {"frame": DataKind.FRAME, "dataset": DataKind.DATASET, "other": DataKind.OTHER}


@dataclass(slots=True)
class _LastRead:
    loop: Loop | None = None
    is_common: bool = False  # every rank reads the same file


class OnDisk(Object):
    """An array that stays in its file until it is sliced or converted."""

    def read_all(self, vm: Interpreter, span: Span) -> Obj:
        return self.item(vm, SliceKey(NONE, NONE, NONE), span)


class OpenFile(Object):
    """A file object, or with `is_content` the whole text or bytes read from one."""

    def __init__(self, path: Value, is_content: bool = False) -> None:
        self.path, self.is_content, self.origin = path, is_content, unknown_from(path).origin

    def describe(self) -> str:
        return "the content of a file"

    def truth(self) -> bool | None:
        return None

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "read":
            return Native(
                lambda vm, call: UNKNOWN if call.args else read_whole(vm, self.path, call.span)
            )
        if name in ("decode", "strip", "rstrip"):
            return Native(lambda vm, call: OpenFile(self.path, is_content=True))
        if name in ("readlines", "splitlines") or (name == "split" and self.is_content):
            return Native(self._lines)
        return self.path if name == "name" else unknown_from(self)

    def _lines(self, vm: Interpreter, call: Call) -> Obj:
        if call.args and not self.is_content:
            return unknown_from(self)  # only so many bytes of them
        source = describe(vm, DataKind.OBJECTS, self.path, call.span)
        lines = records.listed(vm, source, records.BYTES_PER_STRING, call.span)
        if (data := lines.content.data) is not None:
            records.weigh_as_lines(data, source)
            record(vm, data, self.path, "readlines", deserialises=False)
        return lines

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        source = describe(vm, DataKind.OBJECTS, self.path, span)
        stream = vm.state(records.Stream)
        stream.source, stream.varies_with = source, _varies_with(vm, self.path)
        return Iteration((unknown_from(self),), source.records, source=source)


def path_in(value: Obj) -> Value:
    """The path behind a path, an open file or its content."""
    first = options_of(value)[0] if isinstance(value, Object) else value
    return first.path if isinstance(first, OpenFile) else scalar(first)


def size_of(vm: Interpreter, path: Value) -> Size | None:
    spelt = text.spelling(path)
    if not spelt.strip("*/.") or not isinstance(path, Const | Pattern):
        return None
    folders = dict.fromkeys((vm.cwd, vm.files.root, os.path.dirname(vm.path)))
    return next((size for folder in folders if (size := vm.files.size(spelt, folder))), None)


def describe(
    vm: Interpreter,
    kind: DataKind,
    path: Value,
    span: Span,
    growth: float = 1,
    size: Size | None = None,
) -> Data:
    size = size or size_of(vm, path) or Size()
    count: Value = UNKNOWN if size.records is None else Const(size.records)
    if kind is DataKind.OBJECTS and size.records:
        data = records.objects(span, count, records.BYTES_PER_RECORD)
        data.size_note += f", {size.source}"
    else:
        data = Data(kind, span, records=count)
    if size.bytes is not None and not (data.size_note and growth != 1):
        data.bytes = Const(round(size.bytes * growth))
        factor = "" if growth == 1 else f" x about {growth:g} in memory"
        data.size_note = f"{format_bytes(size.bytes)} {size.source}{factor}"
    spelt = text.spelling(path)
    data.source = "" if spelt == "*" else spelt.removeprefix(vm.files.root + "/")
    data.stock, data.varies = size.stock, Trait.RANK in path.origin.traits
    return data


def _varies_with(vm: Interpreter, path: Value) -> tuple[Loop, ...]:
    passes = varying_passes(vm, path)
    if not isinstance(path, Const) and not passes:
        passes = vm.passes  # a path that we cannot follow may well differ each time
    return tuple(each.loop for each in (*passes, *(p for p in vm.passes if p.unrolled)))


def record(vm: Interpreter, data: Data, path: Value, label: str, deserialises: bool) -> Load:
    varies_with = _varies_with(vm, path)
    _note_read(vm, path)
    event = Load(
        span=data.span, label=label, data=data, deserialises=deserialises, varies_with=varies_with
    )
    event.remedy = data.remedy if not deserialises else ""
    live_heaps.note(vm, vm.timeline.emit(event))
    if vm.importing and vm.process.parent is None:
        vm.process.loads_on_import.append(event)
    if vm.process.sample_sources is not None:
        vm.process.sample_sources.append(data)
    return event


def whole_folder(vm: Interpreter, piece: Array) -> Data | None:
    """All the files of the glob that a piece was read through, as their folder is said to weigh."""
    data, load = piece.data, piece.source
    if data is None or not isinstance(load, Load) or load.data is not data:
        return None
    folder, name = os.path.split(data.source)
    folder = re.sub(r"(/\*)+$", "", folder)  # one subfolder for each class
    if at_least(data.bytes) or os.path.splitext(name)[0] != "*":
        return None
    size = None if "*" in folder else size_of(vm, Const(folder))
    size = size if size and size.source == "declared" else well_known_folder(folder)
    return size and describe(vm, data.kind, Const(folder), data.span, size=size)


def weigh_as_folder(vm: Interpreter, piece: Array) -> None:
    """A container keeps every file that the piece stands for."""
    if (data := piece.data) and (whole := whole_folder(vm, piece)):
        data.bytes, data.records, data.size_note = whole.bytes, whole.records, whole.size_note
        piece.born = piece.born._replace(loops=piece.born.loops[:-1])  # it outlives its loop


def read_map(vm: Interpreter, array: Array, span: Span) -> Array:
    """A copy of an array, which for a memory map brings the whole file into memory."""
    if array.kind is not DataKind.MEMORY_MAP or array.data is None:
        return array
    remedy = "keep the memory map, and convert each batch as it is read"
    data = replace(array.data, kind=DataKind.ARRAY, span=span, label="", remedy=remedy)
    copy = Array(vm, DataKind.ARRAY, data)
    copy.source = record(vm, data, UNKNOWN, "a copy of a memory map", deserialises=False)
    return copy


def read_whole(vm: Interpreter, path: Value, span: Span) -> OpenFile:
    """A file's content. It counts as a load where its size is known and a variable keeps it."""
    line = vm.frame.statement
    if isinstance(line, syntax.Assign) and line.value.at == span[1:]:
        data = describe(vm, DataKind.OTHER, path, span)
        if at_least(data.bytes):
            data.remedy = ROLES.mapping_remedy
            record(vm, data, path, "read", deserialises=False)
    return OpenFile(path, is_content=True)


def graph_from_edges(vm: Interpreter, kind: str, edges: list[Obj], span: Span) -> graphs.Graph:
    """A graph is as large as the file that its edges came from is declared to be."""
    loaded = [array.source.data for array in arrays_in(edges) if array.source is not None]
    source = next((data.source for data in loaded if data.source), "")
    size = size_of(vm, Const(source)) or Size()
    data = Data(DataKind.GRAPH, span, source=source)
    graphs.size_up(data, size, 2 * graphs.BYTES_PER_ID)
    return graphs.Graph(vm, (kind,), data, size)


def _note_read(vm: Interpreter, path: Obj = UNKNOWN) -> None:
    if vm.passes:
        last = vm.state(_LastRead)
        last.loop, last.is_common = vm.passes[-1].loop, Trait.RANK not in path.origin.traits


def note_row(vm: Interpreter, array: Array, key: Obj) -> None:
    """`array[key] = ...` in a loop that reads a file for each of its rows loads all of them."""
    made, last, loop = array.source, vm.state(_LastRead), vm.passes[-1].loop
    if not (last.is_common and array.is_blank and array.shape and isinstance(made, Allocate)):
        return
    rows, row = at_least(array.shape[0]), (exact_items(key) or (key,))[0]
    if (
        loop is last.loop
        and array.process is vm.process
        and array.born.loops == vm.timeline.place.loops[:-1] == ()
        and isinstance(row, Bounds)
        and Trait.RANK not in row.origin.traits
        and at_least(loop.trips) >= rows > 1
    ):
        vm.timeline.emit(Load(span=made.span, data=made.data, varies_with=(loop,), remedy=_DECODE))


def note_reading(vm: Interpreter, model: models.Call, arguments: Arguments) -> None:
    """What a call shows of how a data set gets its samples."""
    span, sources = arguments.call.span, vm.process.sample_sources
    if model.reads_sample:
        _note_read(vm, *arguments.call.args[:1])
    if model.reads_sample and sources is not None:
        sources.append(Data(DataKind.OBJECTS, span))
    count = arguments.setting(model.buffer.count) if model.buffer else None
    if model.buffer is None or count is None or not (kept := at_least(count.value)):
        return
    given = arguments.first(model.buffer.path)
    size = (size_of(vm, path_in(given.value)) if given else None) or Size()
    each = size.bytes // size.records if size.bytes and size.records else records.BYTES_PER_RECORD
    data = records.objects(count.site or span, Const(min(kept, size.records or kept)), each)
    remedy = "shuffle the shards, and keep a smaller buffer: every worker has its own"
    vm.timeline.emit(Retain(span=data.span, what=Retained.CACHE, data=data, remedy=remedy))


def note_decoded(model: models.Call, result: Obj | None) -> None:
    if model.reads_sample and isinstance(result, Array):
        result.is_decoded = True


def _picks_rows(kind: DataKind, arguments: Arguments) -> bool:
    """Whether a table's reader skips rows by a function, or by the rank."""
    skipped = arguments.value("skiprows")
    return kind is DataKind.FRAME and skipped is not None and not isinstance(skipped, Const)


def load(
    vm: Interpreter, name: str, whole: models.Call, arguments: Arguments, owner: Object | None
) -> Obj:
    model, span = whole.load, arguments.call.span
    assert model is not None
    given = arguments.first(model.path)
    path = path_in(given.value) if given else UNKNOWN
    kind = _KINDS.get(model.kind) or DataKind(model.kind)
    size = size_of(vm, path)
    if (size is None or size.source != "declared") and (known := arguments.first(model.known_as)):
        size = size_of(vm, scalar(known.value)) or well_known(text.spelling(known.value)) or size
        path = scalar(known.value) if text.spelling(path) == "*" else path
    if (
        kind is DataKind.OTHER
        and model.deserialises
        and not (size and size.bytes and not size.records)
    ):
        kind = DataKind.OBJECTS
    data = describe(vm, kind, path, span, model.growth, size)
    if kind is DataKind.MODEL:
        weights.weigh(vm, data, size, name, arguments.call)
    if model.kind == "objects" and size and size.edges and not at_least(data.bytes):
        graphs.size_up(data, size, records.BYTES_PER_EDGE)
    data.remedy = model.remedy or data.remedy
    place = arguments.first(model.device)
    device = tensors.device_of(vm, place.value) if place else "cpu"
    if place is None and model.device and kind is DataKind.MODEL:
        device = tensors.device_of(vm, vm.process.state.get(DEFAULT_DEVICE, Const("cpu")))
    if model.device and vm.process.state.get(DEFAULT_DEVICE) is FAKE_TENSORS:
        device = None
    # Unknown flags count as set: a copy is reported only when it is certainly made.
    mapped = model.mapped or arguments.holds(model.mapped_if) is not False
    mapped |= bool(model.mapped_unless) and not arguments.holds(model.mapped_unless)
    all_rows = arguments.holds(model.partial_if) is False and not _picks_rows(kind, arguments)
    whole_file = all_rows and arguments.holds(model.some_columns_if) is False
    if member := arguments.first(model.member):
        data.varies |= Trait.RANK in member.value.origin.traits
        whole_file &= not file_contents.is_side_member(vm, string(member.value), span)
    whole_file &= not (kind is DataKind.MODEL and vm.rules.builds_in_shards(vm))
    # `loads` of one line, one message or a slice of a buffer reads no file.
    streamed = name.endswith("loads") and not (given and isinstance(given.value, OpenFile))
    event = None
    if mapped and kind is DataKind.ARRAY:
        data.kind = DataKind.MEMORY_MAP
    elif not mapped and whole_file and not streamed:
        event = record(vm, data, path, name, model.deserialises)
        event.kept = device == "cpu"
    vm.process.off_host |= device != "cpu" and kind is DataKind.MODEL
    held = data if event is not None or data.kind is DataKind.MEMORY_MAP else None
    if kind is DataKind.GRAPH:
        graphs.size_up(data, size or Size(), 2 * graphs.BYTES_PER_ID)
        types = LibraryObject.of_types(vm, [whole.returns.type or name]).types
        graph = graphs.Graph(vm, types, data, size or Size())
        graph.remember(arguments)
        return graph
    if kind in (DataKind.MODEL, DataKind.DATASET):
        made = new_object(vm, name, arguments, owner)
        made.data, made.table = held, data if all_rows and kind is DataKind.DATASET else None
        return made
    array = Array(vm, data.kind, held)
    array.source, array.origin, array.device = event, unknown_from(path).origin, device
    array.is_arrow = kind is DataKind.FRAME and file_contents.asks_for_arrow(arguments.call)
    array.is_mapped = mapped and kind is not DataKind.ARRAY
    array.table = data if all_rows and kind is DataKind.FRAME else None
    return array
