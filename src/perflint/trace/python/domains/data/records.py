"""Collections of very many small Python objects."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.data import Data, DataKind
from perflint.core.events import BuildObjects, Load, Loop
from perflint.core.spans import Span
from perflint.core.units import format_bytes, format_count
from perflint.core.values import NOWHERE, UNKNOWN, Const, Value, at_least
from perflint.models.roles import ROLES
from perflint.trace.python.domains.data import file_contents, live_heaps
from perflint.trace.python.machine.objects import Call, Iteration, Obj, Object, string, unknown_from
from perflint.trace.python.parsing import queries
from perflint.trace.python.semantics.containers import Content, Sequence, sequence

if TYPE_CHECKING:
    from perflint.trace.python.domains.data.arrays import Array
    from perflint.trace.python.machine.frames import Pass
    from perflint.trace.python.machine.interpreter import Interpreter

# Measured as the private memory of a forked worker that reads a list of each.
BYTES_PER_RECORD, BYTES_PER_STRING = 420, 100
BYTES_PER_EDGE = 150  # of a graph of Python objects with no attributes, measured with tracemalloc
# These give all of the same data again; most are a sparse matrix's.
_CONVERSIONS = ("copy", "tocsr", "tocsc", "tocoo")
MANY = 10_000
REMEDY = ROLES.records_remedy


@dataclass(slots=True)
class Stream:
    """The last file whose lines a loop read."""

    source: Data | None = None
    varies_with: tuple[Loop, ...] = ()  # the loops that change which file it is


def objects(span: Span, count: Value, each: int, source: Data | None = None) -> Data:
    """The description of a number of small objects, perhaps made from loaded data."""
    if at_least(count) < 1 and source is not None:
        count = source.records
    data = Data(DataKind.OBJECTS, span, records=count, remedy=REMEDY)
    if at_least(count) > 0:
        data.bytes = calculate("*", count, Const(each), NOWHERE)
        data.size_note = f"{format_count(at_least(count))} records x about {each} bytes"
    elif source is not None:
        data.bytes, data.size_note = source.bytes, source.size_note
    if source is not None:
        data.source, data.varies, data.stock = source.source, source.varies, source.stock
    return data


def records_in(
    vm: Interpreter, item: Obj, count: Value, passes: list[Pass], span: Span
) -> Data | None:
    """What a container amounts to when an item is added on each pass of these loops."""
    kind = getattr(item, "kind", None)
    if isinstance(kind, DataKind) and kind is not DataKind.OBJECTS:
        return None  # a few large arrays are shared by a fork
    source = next((each.source for each in passes if each.source is not None), None)
    if source is None and at_least(count) < MANY:
        return None
    is_container = isinstance(item, Object)
    data = objects(span, count, BYTES_PER_RECORD if is_container else BYTES_PER_STRING, source)
    stream = vm.state(Stream)
    is_whole = source is stream.source and _keeps_every_line(source, count)
    if is_whole and not file_contents.is_lazy(vm, span) and not queries.breaks(passes[0].body):
        _, member = getattr(item, "member", None) or (None, None)
        parsed = kind is DataKind.OBJECTS and not file_contents.is_side_member(vm, member, span)
        if parsed or file_contents.keeps_the_line(vm, passes[0].loop.span, span):
            weigh_as_lines(data, source)
            read = Load(span=span, data=data, deserialises=parsed, varies_with=stream.varies_with)
            passes[0].at_end.append(lambda: _emit(vm, read))
    # The collector ignores strings and numbers, and what a generator yields dies young.
    if is_container and at_least(data.records) >= MANY and not file_contents.is_lazy(vm, span):
        passes[0].at_end.append(lambda: _built(vm, data))
    return data


def weigh_as_lines(data: Data, file: Data | None) -> None:
    """All the lines of a file weigh no less than the file does."""
    # A file of unknown size was itself weighed by its number of records.
    is_sized = file is not None and file.size_note.startswith(format_bytes(at_least(file.bytes)))
    if file and is_sized and at_least(file.bytes) > at_least(data.bytes):
        data.bytes, data.size_note = file.bytes, file.size_note


def note_collected(vm: Interpreter, data: Data, seen: Iteration) -> None:
    """`list(file)` reads all of it."""
    stream = vm.state(Stream)
    if seen.source is stream.source and _keeps_every_line(seen.source, seen.trips):
        weigh_as_lines(data, seen.source)
        _emit(vm, Load(span=data.span, data=data, varies_with=stream.varies_with))


def _keeps_every_line(source: Data | None, count: Value) -> bool:
    """Whether a loop over a file of known size skips nothing, as one over a shard's lines does."""
    return source is not None and count is source.records and at_least(source.bytes) > 0


def _emit(vm: Interpreter, event: Load) -> None:
    live_heaps.note(vm, vm.timeline.emit(event))


def _built(vm: Interpreter, data: Data) -> None:
    live_heaps.note(vm, vm.timeline.emit(BuildObjects(span=data.span, data=data)))


def listed(
    vm: Interpreter, source: Data | None, each: int, span: Span, count: Value = UNKNOWN
) -> Sequence:
    """A list with an object for each record of some data, as `tolist` or `readlines` makes."""
    data = objects(span, count, each, source) if source or at_least(count) >= MANY else None
    return Sequence(vm, Content((UNKNOWN,), data.records if data else count, data))


def _counted(table: Data | None) -> Data | None:
    """A column weighs an unknown part of its file, so only a count of the rows can size it."""
    if table is None or at_least(table.records) < MANY:
        return None
    return replace(table, bytes=UNKNOWN, size_note="")


def column_of(table: Data | None, span: Span) -> Data | None:
    """An object for each row of a table, if those are known to be many."""
    source = _counted(table)
    return source and objects(span, UNKNOWN, BYTES_PER_STRING, source)


def of_rows(vm: Interpreter, table: Obj | None, each: str, span: Span) -> Sequence:
    """The rows of a frame or an array, or of one of its columns, as a list of Python objects."""
    source = getattr(table, "data", None)
    size = BYTES_PER_RECORD if each == "containers" else BYTES_PER_STRING
    if source is None or each == "scalars":
        source = _counted(source or getattr(table, "table", None))
    rows = listed(vm, source, size, span)
    data = rows.content.data
    if each == "containers" and data is not None and at_least(data.records) >= MANY:
        _built(vm, data)
    return rows


def call_method(vm: Interpreter, loaded: Array, name: str, call: Call) -> Obj:
    """A method of something deserialised, which is most likely a dictionary or a list."""
    if name == "clear":
        live_heaps.empty(vm, loaded)
    if name in ("keys", "values", "items"):
        record = unknown_from(loaded)
        sample = sequence(vm, (record, record), "tuple") if name == "items" else record
        return Sequence(vm, Content((sample,), loaded.length(vm, call.span), loaded.data))
    if name in _CONVERSIONS or (name in ("get", "pop") and string(call.arg(0)) is not None):
        return loaded.view()
    return unknown_from(loaded, *call.args, reason="it is read from a file")
