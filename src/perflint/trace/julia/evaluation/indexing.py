"""`A[...]`: an element, a view, or a slice, which in Julia is a copy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from perflint.core.events import CopySlice, Edit
from perflint.core.values import UNKNOWN, Unknown, Value, at_least, number_of, text_of
from perflint.trace.julia.domains import heap, inference
from perflint.trace.julia.evaluation import expressions, functions
from perflint.trace.julia.machine.objects import (
    DRAWN,
    GRADIENTS,
    VAGUE,
    Cell,
    Kind,
    Passes,
    Thing,
    cells_of,
    constant,
    scalar,
    shape_varying,
    tuple_of,
    varying,
)
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import Form, Node, descendants

REFERENT = "[]"  # the part of a `Ref` that holds what a file gave it
_MANY_ITEMS = 1_000_000


def index(
    m: Machine, node: Node, scope: Scope, read_entry: Callable[[Machine, Node, Thing, Thing], Thing]
) -> Thing:
    """`read_entry` reads one value of an open archive."""
    if m.updating and m.updating[0] == m.text(node):
        return m.updating[1]
    base = m.evaluate(node.args[0], scope)
    if base.kind is Kind.FUNCTION or (base.kind is Kind.LIBRARY and base.name != "ENV"):
        example = inference.instance(m, node.args[0], scope)
        if example and example.kind is Kind.STATIC and base.name.startswith("SA"):
            return example
        if example or len(node.args) == 1:  # Float32[1, 2]
            made = expressions.vector(m, node._replace(args=node.args[1:]), scope)
            return replace(made, element=example or made.element)
    indices = indices_of(m, node, base, scope)
    if base.name == "archive" and len(indices) == 1:
        return read_entry(m, node, base, indices[0])
    if base.name == "handle" and [each.kind for each in indices] == [Kind.TEXT]:
        return replace(base, varies=varying([base, *indices]), cell=m.cell())  # one of its arrays
    own = len(indices) == 1 and functions.call_protocol(m, "getindex", node.span, base, indices[0])
    return own or select(m, node, base, indices)


def indices_of(m: Machine, node: Node, base: Thing, scope: Scope) -> list[Thing]:
    found = []
    for position, each in enumerate(node.args[1:]):
        m.frame.ends.append((base, position, len(node.args) - 1))
        found.append(m.unknown() if each.form is Form.SPLAT else m.evaluate(each, scope))
        m.frame.ends.pop()
    return found


def is_colon(thing: Thing) -> bool:
    return thing.kind is Kind.LIBRARY and thing.name == ":"


def is_slice(indices: Sequence[Thing]) -> bool:
    return any(is_colon(i) or i.kind in (Kind.RANGE, Kind.ARRAY) for i in indices)


def variable(m: Machine, name: Thing) -> Value | None:
    """A variable of the process's environment; None if it is certainly not set."""
    key = text_of(name.value)
    return m.process.env.get(key) if key else Unknown("the variable's name is not known")


def as_text(value: Value) -> Thing:
    return replace(scalar(value), kind=Kind.TEXT)


def select(m: Machine, node: Node, base: Thing, indices: Sequence[Thing]) -> Thing:
    key = text_of(indices[0].value) if len(indices) == 1 else None
    if base.kind is Kind.LIBRARY and base.name == "ENV" and indices:
        return as_text(variable(m, indices[0]) or Unknown(f"nothing that was read sets {key}"))
    if base.kind is Kind.TEXT:
        return _substring(base, indices) or Thing(Kind.TEXT, varies=varying([base, *indices]))
    if key is not None and indices[0].kind is Kind.TEXT:
        return expressions.part(m, base, key)
    if base.name == GRADIENTS and base.element:
        return expressions.item_of(m, base, indices)
    if is_slice(indices) and not any(i.kind is Kind.TEXT for i in indices):
        return _slice(m, node, base, indices)
    heap.read(m, base)
    if not indices and base.cell and REFERENT in base.cell.parts:
        return base.cell.parts[REFERENT]
    heap.meet_as_vectors([base] if len(indices) == 1 else ())
    if _is_sweep(m, indices) or (
        len(indices) > 1 and not base.foreign and len(varying(indices)) > 1
    ):
        heap.work_through(m, base)
    position = number_of(indices[0].value) if len(indices) == 1 else None
    changed = base.cell is not None and (base.cell.resized or base.cell.needs_copy)
    listed = base.items if base.kind is not Kind.RANGE and not changed else None
    if listed and isinstance(position, int) and 0 < position <= len(listed):
        return listed[position - 1]
    if entry := _some_entry(m, base, indices):
        return entry
    if any(i.kind in VAGUE and not i.may_index for i in indices):
        made = m.unknown([base, *indices])  # the index may be a vector
        return replace(
            made, may_index=base.element is not None and base.element.kind is Kind.NUMBER
        )
    item = expressions.item_of(m, replace(base, items=listed), indices)
    if len(indices) > 1 and item.kind is Kind.UNKNOWN:
        return Thing(Kind.NUMBER, varies=item.varies)  # matrices of arrays are rare
    if len(indices) == 1 and _is_drawn(node):
        item = replace(item, name=DRAWN)
    if not indices:
        return replace(item, varies=frozenset(m.loops))  # a Ref, which any pass may have changed
    return replace(item, may_index=item.kind is Kind.UNKNOWN, data=base.data if position else None)


def _is_sweep(m: Machine, indices: Sequence[Thing]) -> bool:
    """Whether the innermost loop goes through the items, one on each pass."""
    if not m.loops or (loop := m.loops[-1]) not in varying(indices):
        return False
    return loop.over_data or at_least(loop.trips) >= _MANY_ITEMS


def _substring(text: Thing, indices: Sequence[Thing]) -> Thing | None:
    whole, span = text_of(text.value), indices[0] if len(indices) == 1 else text
    if whole is None or not whole.isascii() or span.kind is not Kind.RANGE or not span.items:
        return None
    start, step, length = map(
        number_of, (*(t.value for t in span.items), expressions.length_of(span))
    )
    if not (isinstance(start, int) and isinstance(length, int) and step == 1):
        return None
    origin = text.value.origin._replace(editable=False)
    return constant(whole[start - 1 : start - 1 + length], origin)


def _is_drawn(node: Node) -> bool:
    """`files[mod1(step, n)]` and `files[rand(1:n)]` come back to the same items."""
    names = (n.text for index in node.args[1:] for n in descendants(index))
    return any(name in ("%", "mod", "mod1", "rand") for name in names)


def _some_entry(m: Machine, base: Thing, indices: Sequence[Thing]) -> Thing | None:
    """An entry of a dictionary that holds only arrays."""
    entries = list(base.cell.parts.values()) if base.kind is Kind.RECORD and base.cell else []
    if base.function or not entries or any(each.kind is not Kind.ARRAY for each in entries):
        return None
    return expressions.item_of(m, replace(base, items=tuple(entries)), indices)


def note_samples(m: Machine, base: Thing, indices: Sequence[Thing]) -> None:
    """Whole columns or rows are picked by a loop or a vector, so the array is the data."""
    picks = [index for index in indices if not is_colon(index)]
    if len(indices) > 1 and varying(picks) and not base.foreign:
        heap.work_through(m, base)
    if len(picks) != 1 or len(indices) < 2:
        return
    swept = bool(m.loops) and m.loops[-1] in picks[0].varies
    if swept and len(m.loops) > 1 and m.loops[-2] not in base.varies | picks[0].shape_varies:
        made_before = base.cell is None or m.loops[-2] not in base.cell.born
        m.passes[m.loops[-2]].sweeps |= made_before and m.loops[-1].over_data
    # Single columns are as likely those of weights or settings, but only samples are drawn in lots.
    resampled = swept and picks[0].kind is Kind.ARRAY and picks[0].passes is Passes.POSITIONS
    if resampled and base.data and base.data.source and m.process.is_one_of_several:
        base.data.training_data = True


def view_of(base: Thing, indices: Sequence[Thing]) -> Thing:
    dims: list[Value] = []
    for position, each in enumerate(indices):
        if is_colon(each):
            whole = base.dims and len(base.dims) == len(indices)
            dims.append(base.dims[position] if base.dims and whole else UNKNOWN)
        elif each.kind in (Kind.RANGE, Kind.ARRAY):
            dims.append(expressions.length_of(each))
    vague = [i for i in indices if i.kind in VAGUE and not is_colon(i) and not i.may_index]
    # How many entries a mask selects depends on its contents.
    masks = [i for i in indices if i.kind is Kind.ARRAY]
    spans = shape_varying([base, *(i for i in indices if i.kind is Kind.RANGE)])
    array = base.kind is Kind.ARRAY or (
        base.kind in VAGUE and len(indices) > 1 and not base.foreign
    )
    return Thing(
        Kind.ARRAY if array else Kind.STATIC if base.kind is Kind.STATIC else Kind.UNKNOWN,
        varies=varying([base, *indices]), shape_varies=spans | varying([*vague, *masks]),
        cell=base.cell, holds=base.holds, dims=None if vague else tuple(dims), width=base.width,
        element=base.element, shared=base.shared, foreign=base.foreign,
        data=base.data if base.foreign and any(map(is_colon, indices[:1])) else None,
        name="" if all(map(is_colon, indices)) else "window",
        passes=Passes.FEW if base.passes is Passes.FEW else Passes.ANY,
    )  # fmt: skip


def _slice(m: Machine, node: Node, base: Thing, indices: Sequence[Thing]) -> Thing:
    if base.kind is Kind.TUPLE:
        return replace(tuple_of(base.items or ()), items=None, dims=None)
    if base.kind is Kind.RANGE:
        return replace(view_of(base, indices), kind=Kind.RANGE)
    note_samples(m, base, indices)
    piece = view_of(base, indices)
    if node.text == "view" or base.foreign or base.kind not in (Kind.ARRAY, *VAGUE):
        return piece
    heap.read(m, base)
    cell = Cell(m.loops, is_slice=True)
    if len(indices) == 2 and is_colon(indices[0]) and not is_slice(indices[1:]):
        cell.column = m.text(node.args[-1])
    if base.cell:
        base.cell.slices = [*base.cell.slices[-32:], cell]
    numeric = len(indices) > 1 or (base.element and base.element.kind is Kind.NUMBER)
    piece = replace(piece, cell=cell, holds=() if numeric else cells_of([base]), shared=False)
    piece = replace(piece, data=heap.describe(piece, node.span))
    if m.loops and (_is_contiguous(indices) or cell.column) and base.passes is not Passes.FEW:
        _claim_copy(m, node, piece, indices, cell)
    return piece


def _is_contiguous(indices: Sequence[Thing]) -> bool:
    """Colons, then at most one unit range, then single positions: Julia is column-major."""
    rest = list(indices)
    while rest and is_colon(rest[0]):
        del rest[0]
    if rest and rest[0].kind is Kind.RANGE and rest[0].items:
        if number_of(rest[0].items[1].value) != 1:
            return False
        del rest[0]
    return all(each.kind is Kind.NUMBER or (each.may_index and each.kind in VAGUE) for each in rest)


def _claim_copy(m: Machine, node: Node, piece: Thing, indices: Sequence[Thing], cell: Cell) -> None:
    text = m.text(node)
    event = CopySlice(
        span=node.span,
        label=text,
        data=piece.data or heap.describe(piece, node.span),
        remedy=f"write `@view({text})`, or put `@views` before the loop; {heap.CONFIRM}",
    )
    one_column = piece.dims is not None and len(piece.dims) == 1 and len(indices) > 1
    one_column &= all(each.kind is Kind.NUMBER for each in indices[1:])

    negligible, state = heap.is_negligible(m, event.data), m.passes[m.loops[-1]]

    # A range with a name selects a whole batch, which inner loops then work through.
    named = (index for index, n in zip(indices, node.args[1:], strict=False) if n.form is Form.NAME)
    is_batch = any(index.kind is Kind.RANGE for index in named)

    innermost = len(m.loops) > 1 or state.threaded or at_least(m.loops[-1].trips) >= 10_000

    def stands() -> bool:
        is_column = one_column or bool(cell.column and cell.is_vector)
        # Beside a product with a matrix, the copy of an operand costs nothing that can be measured.
        dwarfed = negligible() or state.solves or (cell.multiplied and not is_column)
        dwarfed |= not (_is_contiguous(indices) or is_column)
        dwarfed |= is_batch and state.nests > 0 and not state.threaded
        if piece.kind is Kind.ARRAY and not (cell.named or node.text or cell.handed_out):
            start = node.span._replace(end_line=node.span.line, end_column=node.span.column)
            end = node.span._replace(line=node.span.end_line, column=node.span.end_column)
            event.safe_edits = (Edit(start, "@view("), Edit(end, ")"))
        # By convention a function without `!` only reads. Its cost is unknown, so we speak up only
        # in an inner loop, where it must be small.
        read_unseen = (
            cell.consumed and one_column and innermost and not (state.nests or state.calls_back)
        )
        only_read = read_unseen or (cell.reads and not (cell.handed_out or cell.kept))
        return bool(only_read) and not (cell.needs_copy or cell.covered or dwarfed)

    heap.claim(m, event, stands)
