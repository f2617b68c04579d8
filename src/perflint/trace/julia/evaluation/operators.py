"""Arithmetic on numbers and on arrays. A chain of dotted operations makes one array."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from perflint.core.arithmetic import calculate, compare
from perflint.core.values import UNKNOWN, Const, OneOf, Value, at_least, derived, range_of
from perflint.trace.julia.domains import heap, inference
from perflint.trace.julia.evaluation import expressions
from perflint.trace.julia.machine.objects import (
    SCALARS,
    SOME_NUMBER,
    VAGUE,
    Cell,
    Kind,
    Passes,
    Thing,
    shape_varying,
    truth_of,
    tuple_of,
    varying,
    verdict,
)
from perflint.trace.julia.machine.process import BLAS, FFTW
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.desugaring import COMPARISONS
from perflint.trace.julia.parsing.syntax import EMPTY, Form, Node

COMPOSED = "∘"
ARITHMETIC = {
    **{"+": "+", "-": "-", "*": "*", "/": "/", "÷": "//", "%": "%", "^": "**"},
    **{"<<": "<<", ">>": ">>", "&": "&", "|": "|"},
}
_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "===": "==", "!==": "!=", "≡": "==", "≢": "!="}
_SMALLEST_THREADED = 64  # OpenBLAS works on smaller matrices with one thread
_PRODUCT = "allocate `{name}` once before the loop and compute into it with `mul!`"
_SOLUTION = "allocate `{name}` once before the loop and solve into it with `ldiv!`"
_TEMPORARY = "allocate `{name}` once before the loop and compute into it with `.=`"


def is_dotted(node: Node) -> bool:
    return node.form in (Form.OPERATOR, Form.CALL) and node.text[:1] == "." and node.text != ".."


def operator(m: Machine, node: Node, scope: Scope) -> Thing:
    if is_dotted(node):
        return broadcast(m, node, scope)
    if node.text == "isa":
        thing = m.evaluate(node.args[0], scope)
        return verdict(inference.fits(m, thing, node.args[1], scope), [thing])
    return operate(m, node, node.text, [m.evaluate(each, scope) for each in node.args])


def operate(m: Machine, node: Node, op: str, operands: Sequence[Thing]) -> Thing:
    first, last = operands[0], operands[-1]
    if op == "'":
        flipped = first.dims[::-1] if first.dims and len(first.dims) == 2 else None
        name = "sparse" if first.name == "sparse" else "adjoint"
        return replace(first, dims=flipped, items=None, name=name, updates=(), extends=())
    if op == "!":
        holds = truth_of(first)
        return verdict(None if holds is None else not holds, operands)
    if op == "=>":
        return tuple_of(operands)
    if op in COMPARISONS or op in _SPELLINGS:
        for array in (each for each in operands if each.kind is Kind.ARRAY):
            heap.read(m, array)
        return verdict(_compare(_SPELLINGS.get(op, op), first, last), operands)
    if op in ("in", "∈", "∉", "≈", "⋅", "√"):
        for operand in operands:
            heap.read(m, operand)
        heap.meet_as_vectors(operands if op == "⋅" else ())
        held = _holds_text(first, last) if op in ("in", "∈", "∉") else None
        return verdict(None if held is None else held != (op == "∉"), operands)
    if op == "*" and Kind.TEXT in (first.kind, last.kind):
        return expressions.text_from(operands, node)
    if op in ARITHMETIC or op == "\\":
        if op in "*\\" and first.name == "plan":
            m.compute(node.span, m.text(node), FFTW)
            return replace(m.unknown(operands), kind=Kind.ARRAY, holds=())
        sites = node.args[1:] if node.form is Form.CALL else node.args
        operands = [
            inference.as_operand(m, operand, site)
            for operand, site in zip(operands, (*sites, EMPTY, EMPTY), strict=False)
        ]
        if _needs_a_matrix(m, node, op, operands):
            operands = [replace(each, kind=Kind.ARRAY) for each in operands]
        kinds = {operand.kind for operand in operands}
        if op in "+-" and Kind.NUMBER in kinds:  # which cannot be added to an array
            return _on_numbers(m, node, op, operands)
        if kinds & {Kind.ARRAY, Kind.STATIC} or (op == "\\" and kinds <= set(VAGUE)):
            return _on_arrays(m, node, op, operands)
        return _on_numbers(m, node, op, operands)
    heap.hand_out(m, operands)
    made = m.unknown(operands)
    return replace(made, kind=Kind.RECORD, name=op, items=(first, last)) if op == COMPOSED else made


def _needs_a_matrix(m: Machine, node: Node, op: str, operands: Sequence[Thing]) -> bool:
    """`K + I` and `X' * X`, of a value that is otherwise unknown."""
    first, last = operands[0], operands[-1]
    if first.kind is not Kind.UNKNOWN or first.foreign or inference.uses_static_arrays(m):
        return False
    if op in "+-":
        return last.kind is Kind.LIBRARY and last.name == "I"
    sides = [m.text(each) for each in node.args]
    return op == "*" and sides[0] == f"{sides[-1]}'"


def product_runtime(operands: Sequence[Thing]) -> str:
    """What multiplies these; nothing, where Julia's own loops do."""
    names = {operand.name for operand in operands}
    return FFTW if "plan" in names else "" if "sparse" in names else BLAS


def _compare(op: str, left: Thing, right: Thing) -> bool | None:
    if op in ("==", "!="):
        kinds = {left.kind, right.kind}
        if Kind.NOTHING in kinds and not kinds & set(VAGUE):
            return (len(kinds) == 1) == (op == "==")
        texts = [_options(side.value) for side in (left, right)]
        if kinds == {Kind.TEXT} and all(texts):
            if not texts[0] & texts[1]:
                return op == "!="
            return op == "==" if len(texts[0] | texts[1]) == 1 else None
    if left.kind is right.kind is Kind.NUMBER:
        return compare(op, left.value, right.value)
    return None


def _holds_text(text: Thing, collection: Thing) -> bool | None:
    changed = collection.cell and (collection.cell.resized or collection.cell.needs_copy)
    if collection.kind not in (Kind.ARRAY, Kind.TUPLE) or collection.items is None or changed:
        return None
    verdicts = [_compare("==", text, item) for item in collection.items]
    return True if True in verdicts else None if None in verdicts else False


def _options(value: Value) -> set[object]:
    options = value.options if isinstance(value, OneOf) else (value,)
    return {option.value for option in options if isinstance(option, Const)}


def _on_numbers(m: Machine, node: Node, op: str, operands: Sequence[Thing]) -> Thing:
    kinds = [operand.kind for operand in operands]
    values = [operand.value for operand in operands]
    origin = derived(node.span, *values)
    left, right = values if len(values) == 2 else (Const(0), values[0])
    # Only numbers can be added to numbers, while an array can be scaled.
    numeric = all(kind is Kind.NUMBER for kind in kinds) or op not in "+-*/^"
    if numeric or (op in "+-" and Kind.NUMBER in kinds):
        value = calculate(ARITHMETIC.get(op, op), left, right, origin)
        counted = {operand.passes for operand in operands if not isinstance(operand.value, Const)}
        few = counted.pop() if counted in ({Passes.FEW}, {Passes.POSITIONS}) else Passes.ANY
        threads = op in "+-*" and any(operand.passes is Passes.THREADS for operand in operands)
        return Thing(
            Kind.NUMBER, value, varying(operands), passes=Passes.THREADS if threads else few
        )
    for operand in operands:
        heap.read(m, operand)
        if operand.cell and op == "*" and Kind.NUMBER not in kinds:
            operand.cell.multiplied = True
    scaled = op in "+-" or Kind.NUMBER in kinds
    return replace(
        m.unknown(operands), value=replace(UNKNOWN, origin=origin), holds=(),
        shape_varies=shape_varying(operands), updates=_sources(operands) if scaled else (),
        may_index=all(operand.may_index or operand.kind is Kind.NUMBER for operand in operands),
    )  # fmt: skip


def _on_arrays(m: Machine, node: Node, op: str, operands: Sequence[Thing]) -> Thing:
    first, last = operands[0], operands[-1]
    if Kind.STATIC in (first.kind, last.kind):
        return Thing(Kind.STATIC, varies=varying(operands))
    arrays = [operand for operand in operands if operand.kind is Kind.ARRAY]
    if op in "+-" or (op == "*" and Kind.NUMBER in (first.kind, last.kind)):
        return _elementwise(m, node, operands, arrays[0])
    if op == "/" and last.kind is not Kind.ARRAY:
        return _elementwise(m, node, operands, first)
    leading_matrix = first.kind is Kind.ARRAY and len(first.dims or ()) == 2 and not last.may_index
    leading_matrix |= first.name == "loaded"
    if op == "*" and len(arrays) == 1 and arrays[0].name != "adjoint" and not leading_matrix:
        # A scaling or a product: either way an array, of a shape that we cannot tell.
        made = _elementwise(m, node, operands, arrays[0], certain=False)
        for operand in operands:
            if operand.cell:
                operand.cell.multiplied = True
        scaled = any(operand.may_index for operand in operands)
        made = _as_product(m, made, first) if first.name == "sparse" else made
        return replace(made, dims=None, updates=_sources(arrays) if scaled else ())
    return product(m, node, op, operands)


def product(m: Machine, node: Node, label: str, operands: Sequence[Thing]) -> Thing:
    """A matrix product, or the solution of a system."""
    first, last = operands[0], operands[-1]
    for operand in operands:
        heap.read(m, operand)
        if operand.cell:
            operand.cell.multiplied = True
        heap.work_through(m, operand)
    ranks = [len(operand.dims or ()) for operand in operands]
    if first.name == "adjoint" and all(each.cell and each.cell.column for each in operands):
        heap.meet_as_vectors(operands)
        return Thing(Kind.NUMBER, varies=varying(operands))
    if first.name == "adjoint" and ranks == [0, 1] and label == "*":
        return m.unknown([])  # an inner product, or a matrix times a vector
    outer = ranks[0] == 1
    may_be_row = first.name == "adjoint" and not ranks[0]  # as `x' * A` is, in `x' * A * x`
    # With few terms in each sum, allocating the result costs as much as computing it.
    is_thin = range_of(first.dims[-1] if first.dims else UNKNOWN)[1] < _SMALLEST_THREADED
    was_heavy = bool(m.loops) and m.passes[m.loops[-1]].heavy
    if not (outer or is_small(operands)) and (label != "*" or product_runtime(operands)):
        too_small = ranks[0] == 2 and is_small([first])
        m.compute(node.span, m.text(node), BLAS, solves=label != "*", too_small=too_small)
    if is_thin and m.loops:
        m.passes[m.loops[-1]].heavy = was_heavy
    dims = None
    if first.dims and last.dims and (label == "*" or (label == "\\" and ranks[0] == 2)):
        dims = (first.dims[0 if label == "*" else 1], *last.dims[1:])
    made = Thing(
        Kind.ARRAY, varies=varying(operands), shape_varies=shape_varying(operands), dims=dims,
        width=max(first.width, last.width), element=SOME_NUMBER,
        name="outer" if outer and last.name == "adjoint" else "adjoint" if may_be_row else "",
    )  # fmt: skip
    steady = last if ranks == [2, 2] and not last.varies else first  # as in `power = power * P`
    remedy = _PRODUCT if label == "*" else _SOLUTION
    is_large = at_least(heap.size_of(dims, made.width)) >= heap.LARGE_BYTES
    purpose: heap.Purpose = "temporary" if is_thin and is_large else "fresh"
    return _as_product(m, heap.allocate(m, node, made, remedy, purpose), steady)


def _as_product(m: Machine, made: Thing, matrix: Thing) -> Thing:
    may_be_row = matrix.name == "adjoint" and not matrix.dims
    if made.cell and m.loops:
        made.cell.is_product = m.loops[-1] not in matrix.varies and not may_be_row
    return made


def is_small(operands: Sequence[Thing]) -> bool:
    """Whether no operand can be a matrix large enough for several threads."""
    arrays = [operand for operand in operands if operand.kind not in SCALARS]
    small = [
        array
        for array in arrays
        if array.kind is Kind.STATIC or (array.kind is not Kind.TUPLE and _is_narrow(array))
    ]
    # Two of a product's three matrices hold all of its dimensions.
    return bool(small) and len(small) >= min(len(arrays), 2)


def _is_narrow(array: Thing) -> bool:
    return all(range_of(size)[1] < _SMALLEST_THREADED for size in array.dims or (UNKNOWN,))


def _sources(operands: Sequence[Thing]) -> tuple[Cell, ...]:
    cells = (cell for t in operands if t.name != "adjoint" for cell in (t.cell, *t.updates) if cell)
    return tuple(dict.fromkeys(cells))[:16]


def _elementwise(
    m: Machine, node: Node, operands: Sequence[Thing], like: Thing, certain: bool = True
) -> Thing:
    heap.compare_columns(operands)
    if any(len(operand.dims or ()) == 1 and operand.width for operand in operands):
        heap.meet_as_vectors(operands if node.text in ("+", "-") else ())
    for operand in operands:
        heap.read(m, operand)
        if (cell := operand.cell) and cell.born == m.loops and not (cell.named or cell.is_slice):
            cell.covered = True  # in `ones(n) ./ n` the result is the array to speak of
    made = Thing(
        Kind.ARRAY, varies=varying(operands), shape_varies=shape_varying(operands), dims=like.dims,
        width=like.width, element=like.element and SOME_NUMBER, updates=_sources(operands),
    )  # fmt: skip
    if like.element and like.element.kind is not Kind.NUMBER:
        made = replace(made, element=None)
    return heap.allocate(m, node, made, _TEMPORARY, "temporary" if certain else "fresh")


def fused_operands(m: Machine, node: Node, scope: Scope) -> list[Thing]:
    """The values that one fused broadcast runs over."""
    if not is_dotted(node):
        return [m.evaluate(node.args[0] if node.form is Form.SPLAT else node, scope)]
    given = node.args[1:] if node.form is Form.CALL else node.args
    given = tuple(each for each in given if each.form is not Form.KEYWORD)
    return [thing for each in given for thing in fused_operands(m, each, scope)]


def broadcast(m: Machine, node: Node, scope: Scope) -> Thing:
    return fuse(m, node, fused_operands(m, node, scope))


def _is_container(thing: Thing) -> bool:
    nested = thing.element is not None and thing.element.kind is not Kind.NUMBER
    return thing.kind is Kind.TUPLE or nested


def _gives_a_tuple(operands: Sequence[Thing]) -> bool:
    """Tuples of numbers, with nothing that is known to be an array, need no heap."""
    kinds = {operand.kind for operand in operands}
    holds_objects = any(each.items and each.holds for each in operands if each.kind is Kind.TUPLE)
    return Kind.TUPLE in kinds and not (holds_objects or kinds & {Kind.ARRAY, Kind.RANGE})


def fuse(m: Machine, node: Node, operands: Sequence[Thing]) -> Thing:
    arrays = [operand for operand in operands if operand.kind is Kind.ARRAY]
    for operand in operands if m.loops and node.text.lstrip(".") in COMPARISONS else ():
        heap.work_through(m, operand)  # a search of a whole column
    if any(operand.kind is Kind.STATIC for operand in operands):
        return Thing(Kind.STATIC, varies=varying(operands))
    if all(operand.kind is Kind.NUMBER for operand in operands):
        return Thing(Kind.NUMBER, varies=varying(operands))
    if _gives_a_tuple(operands):
        return Thing(Kind.STATIC, varies=varying(operands), passes=Passes.FEW)
    if any(operand.holds and _is_container(operand) for operand in operands):
        return m.unknown(operands)
    if not arrays:
        ranges = [operand for operand in operands if operand.kind is Kind.RANGE]
        if len(ranges) == 1 and node.text in (".+", ".-"):
            return replace(ranges[0], varies=varying(operands))
        for operand in operands:
            heap.read(m, operand)
        made = m.unknown(operands)
        if ranges and all(operand.kind in (Kind.RANGE, Kind.NUMBER) for operand in operands):
            made = replace(made, dims=ranges[0].dims, passes=ranges[0].passes)
        # Nobody writes dots for numbers alone.
        vague = [t for t in operands if t.kind is Kind.UNKNOWN and not t.foreign]
        if len(vague) == 1 and m.loops:
            heap.work_through(m, vague[0])
        tuples = any(operand.kind is Kind.TUPLE for operand in operands)
        if vague and not tuples and not inference.uses_static_arrays(m):
            made = replace(made, kind=Kind.ARRAY)
        return replace(
            made, holds=(), shape_varies=shape_varying(operands), updates=_sources(operands)
        )
    widest = max(arrays, key=lambda array: len(array.dims or ()))
    if any(array.dims is None for array in arrays):
        widest = replace(widest, dims=None)
    if node.text.lstrip(".") in COMPARISONS:  # a mask, of one bit for each element
        return replace(_elementwise(m, node, operands, widest, certain=False), updates=(), width=0)
    return _elementwise(m, node, operands, widest)
