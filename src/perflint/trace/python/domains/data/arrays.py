"""Arrays, tensors, data frames and other bulk data: where they live and what they weigh."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from perflint.core.arithmetic import calculate
from perflint.core.data import Data, DataKind
from perflint.core.events import Allocate, Load
from perflint.core.spans import Span
from perflint.core.values import (
    NOWHERE,
    UNKNOWN,
    Const,
    Origin,
    Trait,
    Unknown,
    Value,
    at_least,
    range_of,
)
from perflint.models.conventions import is_named
from perflint.models.roles import ROLES
from perflint.trace.python.domains.data import file_contents, records
from perflint.trace.python.machine.frames import is_called
from perflint.trace.python.machine.objects import (
    TRUE,
    Call,
    Either,
    Iteration,
    Native,
    Obj,
    Object,
    is_none,
    string,
    unknown_from,
)
from perflint.trace.python.semantics.containers import (
    ANY_LENGTH,
    Content,
    Sequence,
    SliceKey,
    exact_items,
    note_read,
    sequence,
)

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

Device = Literal["cpu", "gpu"] | None
TYPES = {
    DataKind.ARRAY: ROLES.types["array"],
    DataKind.MEMORY_MAP: ROLES.types["array"],
    DataKind.TENSOR: ROLES.types["tensor"],
    DataKind.FRAME: ROLES.types["frame"],
}
KINDS = {name: kind for kind, name in TYPES.items() if kind is not DataKind.MEMORY_MAP}
# Libraries run an operation on fewer elements than this on one thread.
SMALL = 4096
BULKY_BYTES = 10**8  # a smaller file is settings or the like
MAP_WIDTH = 65_536  # stands for the width of a convolution's output
SAME_WIDTH = 0  # stands for that of a layer's input
_ABOUT_COLUMNS = ("columns", "dtypes", "axes", "attrs", "T")


@dataclass(slots=True, eq=False)
class Tape:
    """A tensor's place in the autograd graph."""

    parents: tuple[Tape, ...] = ()
    spent: bool = False  # backward() has passed through it
    released: bool = False  # some path keeps the tensor's value alone


@dataclass(slots=True)
class _TextColumns:
    by_table: dict[Data, Data | None] = field(default_factory=dict)


class Array(Object):
    is_whole = False  # known to hold integers or truth values
    is_mapped = False  # a tensor or a table whose pages are its file's
    is_arrow = False  # a frame whose text is in Arrow's buffers, and not in Python strings
    width = math.inf  # the most numbers for each sample, where the layer that made it shows that
    is_field = False  # a named member of what was loaded

    def __init__(self, vm: Interpreter, kind: DataKind, data: Data | None = None) -> None:
        self.kind, self.data = kind, data
        self.device: Device = "cpu"
        self.shape: tuple[Value, ...] | None = None
        self.itemsize = 4 if kind is DataKind.TENSOR else 8
        self.tape: Tape | None = None
        self.source: Load | Allocate | None = None  # the event behind the memory that it uses
        self.joins: tuple[Obj, ...] = ()  # the operands, if it is their concatenation
        self.joined_by: object = None  # the statement that concatenated them
        self.is_blank = False  # it was allocated to be filled in
        self.at_most = math.inf  # elements, where its shape is not known
        self.remedy = ""  # how to build it without copying on each pass
        self.member: tuple[Array, str] | None = None  # it is this attribute, which may be a method
        self.table: Data | None = None  # the file of whose every row it has some columns
        self.is_column = False
        self.is_decoded = False  # it comes straight from a sample's file, such as a photograph
        self.born, self.process = vm.timeline.place, vm.process

    def view(self, whole: bool = True) -> Array:
        """Another name for the same memory, or with `whole` false for a part of it."""
        other = object.__new__(Array)
        other.__dict__.update(self.__dict__)
        other.member, other.joins = None, ()
        if not whole:
            other.at_most = self.most_elements()
            other.data = other.shape = other.table = None
        return other

    def covering(self, other: Obj) -> Object | None:
        """Intermediate results are many, and nothing depends on which is which."""
        if self.data or self.joins or self.member:
            return None
        if not isinstance(other, Object):
            return None if is_none(other) or (self.tape and self.tape.released) else self
        if not isinstance(other, Array) or other.data or other.joins or other.member:
            return None
        if other is self or other.kind is not self.kind:
            return self if other is self else None
        both = (other if self.tape is None else self).view(whole=self.shape == other.shape)
        both.at_most = max(self.most_elements(), other.most_elements())
        both.width = max(self.width, other.width)
        both.device = self.device if self.device == other.device else None
        if self.tape and other.tape and self.tape is not other.tape:
            both.tape = Tape((self.tape, other.tape), self.tape.spent and other.tape.spent)
        elif both.tape and both.tape.released and not (self.tape and other.tape):
            both.tape = None  # a test that we cannot decide is there to catch it
        return both

    def elements(self) -> Value:
        total: Value = UNKNOWN if self.shape is None else Const(1)
        for extent in self.shape or ():
            total = calculate("*", total, extent, NOWHERE)
        return total

    def most_elements(self) -> float:
        return self.at_most if self.shape is None else range_of(self.elements())[1]

    def is_small(self) -> bool:
        return self.shape is not None and range_of(self.elements())[1] < SMALL

    def describe(self) -> str:
        return f"a value of the {self.kind.value}"

    def is_certain(self) -> bool:
        return self.member is None and (self.data is not None or self.shape is not None)

    def truth(self) -> bool | None:
        return None

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "shape":
            if self.shape is not None:
                return sequence(vm, self.shape, "tuple")
            return Sequence(vm, Content((self._extent(),), ANY_LENGTH), "tuple")
        if name == "files":
            self._note_member(is_bulk=False)
        if name == "device":
            return Const(self.device.replace("gpu", "cuda")) if self.device else UNKNOWN
        if name in ("requires_grad", "grad_fn") and self.tape is not None:
            return TRUE if name == "requires_grad" else Object()
        if name in ("dtype", "ndim", "requires_grad", "is_cuda", "nbytes"):
            return UNKNOWN
        if name in file_contents.GRAPH_COUNTS and isinstance(self.source, Load):
            count = vm.tensors.count_in_file(self.data, file_contents.GRAPH_COUNTS[name])
            if count is not None:
                return Native(lambda vm, call: count) if is_called(vm.frame, span) else count
        if self._is_pickled() and is_named("array_member", name):
            self._hold_array()
        if self.kind is DataKind.OBJECTS:
            note_read(vm, self.data, self.process, span)
        model = vm.model(f"{TYPES[self.kind]}.{name}") if self.kind in TYPES else None
        result = self.view(whole=bool(model and model.attribute and model.returns.view))
        if model and model.attribute and model.returns.detached:
            result.tape = None
        if model is None and self.kind is DataKind.FRAME and not self.is_column:
            # A column, unless it is called.
            result.table = None if name in _ABOUT_COLUMNS else self.table
            result.is_column = True
        result.member = (self, name)
        return result

    def call(self, vm: Interpreter, call: Call) -> Obj:
        if self.member and self.member[1] in ("items", "values", "get"):
            self._note_member(is_bulk=True)
        if self.member:
            return vm.tensors.call_method(*self.member, call)
        return vm.rules.call_unknown(vm, UNKNOWN, call)  # a pickle may hold a model

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        if self.member and self.member[1] in ("iloc", "loc"):
            picked = self.member[0].item(vm, key, span)
            if isinstance(picked, Array):
                picked.table = None
            return picked
        if self.kind is not DataKind.FRAME and string(key) is not None:
            return self._field(vm, key, span)
        self._note_member(is_bulk=True)
        if self.data is not None and self._is_archive():
            self.data.varies |= Trait.RANK in key.origin.traits  # only that member is read
        if self.data is not None and vm.process.sample_sources is not None:
            vm.process.sample_sources.append(self.data)
        if self._is_pickled() and file_contents.is_indexed_as_array(vm, span):
            self._hold_array()
        if self.kind in (DataKind.OBJECTS, DataKind.OTHER):
            if self.kind is DataKind.OBJECTS or getattr(self.source, "deserialises", True):
                note_read(vm, self.data, self.process, span)
            if isinstance(key, SliceKey) and key.known() == slice(None):
                return self.view()
            return unknown_from(self, key, reason="it is read from a file")
        part = self.view(whole=False)
        part.origin = unknown_from(self, key).origin
        if len(exact_items(key) or ()) > 2:  # a sequence, with that many at each position
            part.width = math.inf
        names = exact_items(key) if getattr(key, "kind", "") == "list" else (key,)
        if names and all(string(name) is not None for name in names):
            part.table, part.is_column = self.table, string(key) is not None
        elif self.table and self._is_bare() and file_contents.is_used_as_text(vm, span):
            self._read_strings(vm, span)
        part.kind = DataKind.ARRAY if part.kind is DataKind.MEMORY_MAP else part.kind
        if self.shape and isinstance(key, Const | Unknown) and self.kind is not DataKind.FRAME:
            part.shape = self.shape[1:] if isinstance(key, Const) or self.is_small() else None
        return part

    def set_item(self, vm: Interpreter, key: Obj, value: Obj, span: Span) -> None:
        if vm.passes and self.is_blank:
            vm.tensors.filling(self, key)

    def delete_item(self, vm: Interpreter, key: Obj, span: Span) -> None:
        if isinstance(key, SliceKey) and key.known() == slice(None):
            vm.memory.emptied(self)

    def part(self) -> Obj:
        return self.view(whole=False)

    def is_batch(self) -> bool:
        return self.is_certain()

    def summary_key(self) -> object:
        return (Array, self.tape is None, self.device) if self.data is None else self

    def is_anonymous(self) -> bool:
        return self.tape is None and self.data is None

    def _field(self, vm: Interpreter, key: Obj, span: Span) -> Array:
        """A field of what was loaded is taken to be the bulk of it, unless its name says not."""
        is_archive, size = self._is_archive(), at_least(self.data.bytes) if self.data else 0
        is_side = file_contents.is_side_member(
            vm, string(key), span, per_sample=is_archive, is_bulky=is_archive or size >= BULKY_BYTES
        )
        is_side |= is_archive and file_contents.is_used_as_scalar(vm, span)
        self._note_member(is_bulk=not is_side)
        member = self.view(whole=not is_side)
        member.is_field, member.source = True, None if is_side else self.source
        return member

    def _is_archive(self) -> bool:
        return not self.is_field and self.data is not None and self.data.source.endswith(".npz")

    def _note_member(self, is_bulk: bool) -> None:
        """An archive's members are read one by one, as they are asked for."""
        if self._is_archive() and isinstance(self.source, Load):
            self.source.kept = is_bulk or self.source.reads_bulk
            self.source.reads_bulk |= is_bulk

    def _is_bare(self) -> bool:
        is_values = (self.member or (self, ""))[1] == "values"
        return self.kind is DataKind.ARRAY or (is_values and not self.is_arrow)

    def _read_strings(self, vm: Interpreter, span: Span) -> None:
        """A column of text becomes an array of references to Python strings."""
        known, table = vm.state(_TextColumns).by_table, self.table
        if table is not None and table not in known:
            known[table] = records.column_of(table, table.span)
        note_read(vm, table and known[table], self.process, span)

    def _is_pickled(self) -> bool:
        is_opaque = self.kind in (DataKind.OBJECTS, DataKind.OTHER)
        return is_opaque and isinstance(self.source, Load) and "json" not in self.source.label

    def _hold_array(self) -> None:
        """What was deserialised turns out to be an array, which a fork shares."""
        if self.data is not None:
            self.data.kind = DataKind.ARRAY

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        rows = self.kind in (DataKind.OBJECTS, DataKind.OTHER, DataKind.FRAME)
        row = self.item(vm, UNKNOWN, span)
        if self.is_column and (cells := records.column_of(self.table, span)):
            return Iteration((unknown_from(self),), cells.records, source=cells)
        return Iteration((row,), self.length(vm, span), source=self.data if rows else None)

    def unpack(self, vm: Interpreter, count: int, span: Span) -> list[Obj] | None:
        return [self.view(whole=not position and self.shape is None) for position in range(count)]

    def length(self, vm: Interpreter, span: Span) -> Value:
        if self.shape:
            return self.shape[0]
        if self.data is not None and isinstance(self.data.records, Const):
            return self.data.records
        return self._extent()

    def _extent(self) -> Value:
        origin = Origin(parents=(self.origin,), traits=self.origin.traits | Trait.DATA)
        return Unknown("it depends on the data", origin)

    def operate(self, vm: Interpreter, op: str, left: Obj, right: Obj, span: Span) -> Obj | None:
        return vm.tensors.arithmetic(self, op, [left, right], span)


def arrays_in(values: Iterable[Obj], depth: int = 2) -> list[Array]:
    """The arrays among some arguments, and inside the lists among them."""
    found = []
    for value in values:
        if isinstance(value, Array):
            found.append(value)
        elif depth and isinstance(value, Sequence | Either):
            found += arrays_in(value.parts(), depth - 1)
    return found
