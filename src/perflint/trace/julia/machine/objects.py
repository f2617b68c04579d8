"""What the interpreter knows about Julia values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, TypeAlias

from perflint.core import values
from perflint.core.data import Data
from perflint.core.events import Loop, LoopKind
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Origin, Scalar, Value

if TYPE_CHECKING:
    from perflint.trace.julia.machine.scopes import Function, Scope

Loops: TypeAlias = frozenset[Loop]
NO_LOOPS: Loops = frozenset()
# Stands among a value's loops when it differs from process to process.
RANKS = Loop(Span("", 0, 0, 0, 0), UNKNOWN, LoopKind.TASKS)


class Kind(Enum):
    UNKNOWN = auto()
    NUMBER = auto()
    TEXT = auto()
    NOTHING = auto()
    RANGE = auto()
    ARRAY = auto()  # on the host's heap
    STATIC = auto()  # an array whose copies cost the heap nothing: static, or on a GPU
    TUPLE = auto()
    RECORD = auto()  # a struct, a named tuple or a dictionary
    ITERATOR = auto()
    FUNCTION = auto()  # the project's own, a type's constructors included
    MODULE = auto()
    LIBRARY = auto()  # a name that the project does not define


class Passes(Enum):
    """What a loop over a value runs through."""

    ANY = auto()
    FEW = auto()  # settings, layers, dimensions
    POSITIONS = auto()  # the elements of an array, or their indices
    SAMPLES = auto()  # the columns or rows of an array
    PARTS = auto()  # the chunks of a collection, or where each starts
    BATCHES = auto()  # a loader
    THREADS = auto()  # one item for each thread


@dataclass(slots=True, eq=False)
class Cell:
    """The identity of a heap object, and what has happened to it."""

    born: tuple[Loop, ...] = ()
    parts: dict[str, Thing] = field(default_factory=dict)
    complete: bool = False  # a key that `parts` lacks is certainly absent
    kept: bool = False  # something may hold it beyond the pass that made it
    lent: bool = False  # an unseen `!` function may have stored it, and nothing read it since
    consumed: bool = False  # a library function that mutates nothing took it
    resized: bool = False
    covered: bool = False  # another event already accounts for its allocation
    reads: set[tuple[Loop, ...]] = field(default_factory=set)  # by code that accepts a view
    handed_out: set[Loop] = field(default_factory=set)  # loops that give it to unseen code
    multiplied: bool = False  # an operand of a matrix product
    named: bool = False
    is_array: bool = False  # some function treated it as one, though its type is not known
    is_vector: bool = False  # it met a vector, so the index that cut it out was one position
    slices: list[Cell] = field(default_factory=list)  # copies taken from it
    of_network: bool = False  # a network, a part of one or its gradient
    is_slice: bool = False
    column: str = ""  # the `j` of the slice `A[:, j]`, which may be a vector after all
    is_product: bool = False  # of a matrix that is the same on every pass
    stale: bool = False  # a slice whose parent has changed since
    needs_copy: bool = False  # a slice for which a view would give other results
    stored: bool = False  # a container or a second variable refers to it
    summed: bool = False  # a loop that began after it was made adds to it
    pushed: Thing | None = None  # some array that was added to this list
    each_pass: Callable[[Thing], object] | None = None  # what makes each sample of a data set
    replay: Callable[[], object] | None = None  # a generator's work, done again by each reader
    grown_from: tuple[Cell, ...] = ()
    dropped_in: set[Loop] = field(default_factory=set)  # loops that trim or reset this accumulator


@dataclass(frozen=True, slots=True, eq=False)
class Thing:
    kind: Kind = Kind.UNKNOWN
    value: Value = UNKNOWN  # of a number or a text
    varies: Loops = NO_LOOPS  # the loops from one pass of which to the next it may differ
    shape_varies: Loops = NO_LOOPS
    cell: Cell | None = None
    holds: tuple[Cell, ...] = ()  # other objects that it may contain or share memory with
    dims: tuple[Value, ...] | None = None
    width: int = 0  # bytes in each element
    element: Thing | None = None
    items: tuple[Thing, ...] | None = None  # every item; for a range, its start and step
    leaves: int = 1  # how many values `items` holds at all depths
    passes: Passes = Passes.ANY
    data: Data | None = None
    shared: bool = False  # other processes can use it without a copy
    foreign: bool = False  # of a library's own type, such as a data frame or a sparse matrix
    may_index: bool = False  # unknown, but as an index most likely a single position
    name: str = ""  # of a library's function or type, or of a record's type
    function: Function | None = None
    scope: Scope | None = None  # of a module
    updates: tuple[Cell, ...] = ()  # arrays that it was computed from, element by element
    extends: tuple[Cell, ...] = ()  # arrays that it holds a whole copy of, and more


ANYTHING = Thing()
SOME_NUMBER = Thing(Kind.NUMBER)
NOTHING = Thing(Kind.NOTHING, Const(None))
SCALARS = (Kind.NUMBER, Kind.TEXT, Kind.NOTHING)
VAGUE = (Kind.UNKNOWN, Kind.LIBRARY)
PIECES = (Passes.SAMPLES, Passes.PARTS)
GRADIENTS = "gradients"  # the name of a table that has one for each parameter
LINE = "line"  # the name of a line of a file, whose only item is the path
SOURCE = "source"  # the part of a loader that it draws from
TREE = "tree"  # the name of a model whose arrays were each computed anew
WHOLE_FILE = "file"  # the name of all that a file held
DRAWN = "drawn"  # the name of an item that later passes will pick again
_MOST_HELD = 32
_MOST_LEAVES = 256


def scalar(value: Value, varies: Loops = NO_LOOPS) -> Thing:
    held = value.value if isinstance(value, Const) else 0
    kind = Kind.TEXT if isinstance(held, str) else Kind.NOTHING if held is None else Kind.NUMBER
    return Thing(kind, value, varies)


def constant(value: Scalar, origin: Origin = values.NOWHERE) -> Thing:
    return scalar(Const(value, origin))


def truth_of(thing: Thing) -> bool | None:
    held = thing.value.value if isinstance(thing.value, Const) else None
    return held if isinstance(held, bool) else None


def verdict(holds: bool | None, operands: Iterable[Thing] = ()) -> Thing:
    return Thing(Kind.NUMBER, UNKNOWN if holds is None else Const(holds), varying(operands))


def varying(things: Iterable[Thing]) -> Loops:
    return NO_LOOPS.union(*(thing.varies for thing in things))


def shape_varying(things: Iterable[Thing]) -> Loops:
    return NO_LOOPS.union(*(thing.shape_varies for thing in things))


def tuple_of(items: Sequence[Thing]) -> Thing:
    leaves = sum(item.leaves for item in items)
    listed = leaves <= _MOST_LEAVES
    return Thing(
        Kind.TUPLE,
        varies=varying(items),
        holds=cells_of(items),
        dims=(Const(len(items)),),
        items=tuple(items) if listed else None,
        leaves=leaves + 1 if listed else 1,
        passes=Passes.FEW,
    )


def cells_of(things: Iterable[Thing]) -> tuple[Cell, ...]:
    """The objects that values are or hold; of very many, the newest."""
    cells = (cell for thing in things for cell in (*thing.holds, thing.cell) if cell)
    return tuple(dict.fromkeys(cells))[-_MOST_HELD:]


def contents(thing: Thing, depth: int = 3) -> Iterator[Thing]:
    """A value and what its fields and items hold."""
    yield thing
    if depth and thing.kind is not Kind.RANGE:
        for part in (*(thing.items or ()), *(thing.cell.parts.values() if thing.cell else ())):
            yield from contents(part, depth - 1)


def join(things: Sequence[Thing]) -> Thing:
    """A value that covers each of several alternatives."""
    first = things[0]
    if all(thing is first for thing in things):
        return first
    kinds = {thing.kind for thing in things}
    if kinds == {Kind.LIBRARY} and all(thing.name == first.name for thing in things):
        return first
    if kinds <= set(SCALARS):
        kind = first.kind if len(kinds) == 1 else Kind.UNKNOWN
        return Thing(kind, values.join(thing.value for thing in things), varying(things))
    if kinds == {Kind.TUPLE} and len({len(thing.items or ()) for thing in things}) == 1:
        columns = zip(*(thing.items or () for thing in things), strict=True)
        return tuple_of([join(column) for column in columns]) if first.items else first
    merged = Thing(
        varies=varying(things),
        shape_varies=shape_varying(things),
        cell=next((thing.cell for thing in things if thing.cell), None),
        holds=cells_of(things),
        data=next((thing.data for thing in things if thing.data), None),
        shared=any(thing.shared for thing in things),
        updates=tuple(cell for thing in things for cell in thing.updates),
        extends=tuple(cell for thing in things for cell in thing.extends),
    )
    functions = [thing.function for thing in things if thing.function and not thing.function.struct]
    if kinds == {Kind.FUNCTION} and len(functions) == len(things):
        methods = {id(method.node): method for each in functions for method in each.methods}
        either = replace(functions[0], name="", methods=list(methods.values()))
        return replace(merged, kind=Kind.FUNCTION, function=either)
    if len(kinds) > 1 or first.kind in (Kind.FUNCTION, Kind.MODULE, Kind.LIBRARY):
        return merged
    if first.kind is Kind.RECORD and any(thing.cell is not first.cell for thing in things):
        merged = replace(merged, cell=Cell(first.cell.born if first.cell else (), _arrays(things)))
        one_type = first.function and all(thing.name == first.name for thing in things)
        typed = replace(merged, kind=Kind.RECORD, name=first.name, function=first.function)
        return typed if one_type else merged
    elements = [thing.element for thing in things if thing.element]
    return replace(
        merged,
        kind=first.kind,
        name=first.name,
        dims=_common_dims(things),
        width=min(thing.width for thing in things),
        element=join(elements) if len(elements) == len(things) else None,
        passes=first.passes if all(t.passes is first.passes for t in things) else Passes.ANY,
    )


def _arrays(records: Sequence[Thing]) -> dict[str, Thing]:
    """The fields that hold an array of numbers in each of some records."""
    tables = [record.cell.parts if record.cell else {} for record in records]
    fields = {key: [table.get(key, ANYTHING) for table in tables] for key in tables[0]}
    return {
        key: join(options)
        for key, options in fields.items()
        if all(option.kind is Kind.ARRAY and option.width for option in options)
    }


def _common_dims(things: Sequence[Thing]) -> tuple[Value, ...] | None:
    shapes = [thing.dims for thing in things if thing.dims is not None]
    if len(shapes) < len(things) or len({len(shape) for shape in shapes}) > 1:
        return None
    return tuple(values.join(sizes) for sizes in zip(*shapes, strict=True))
