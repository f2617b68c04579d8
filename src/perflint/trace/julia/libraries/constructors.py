"""Calls that make an array: `zeros`, `similar`, `copy`, `Matrix{T}(undef, ...)` and the like."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from perflint.core.values import UNKNOWN, Value, number_of
from perflint.models.julia import Call
from perflint.trace.julia.domains import heap, inference
from perflint.trace.julia.evaluation import expressions
from perflint.trace.julia.evaluation.functions import Arguments
from perflint.trace.julia.machine.objects import (
    DRAWN,
    SOME_NUMBER,
    Kind,
    Passes,
    Thing,
    cells_of,
    varying,
)
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import Form

_HOIST = "allocate `{name}` once before the loop and overwrite it on each pass"


def shape_of(given: Sequence[Thing]) -> tuple[Value, ...] | None:
    """The dimensions that some arguments spell, one by one or as a tuple."""
    if len(given) == 1 and given[0].kind is not Kind.NUMBER:
        given = given[0].items or () if given[0].kind is Kind.TUPLE else ()
    return tuple(each.value if each.kind is Kind.NUMBER else UNKNOWN for each in given) or None


def allocate(m: Machine, model: Call, arguments: Arguments) -> Thing:
    given, node = arguments.given[model.shape_from :], arguments.node
    if model.allocates in ("like", "copy"):
        return _duplicate(m, model, arguments)
    width, element = model.width, arguments.at(0) if model.shape_from else SOME_NUMBER
    if model.shape_from:
        width = element.width if element.kind is Kind.NUMBER else 0
        heap.keep([element] if element.cell else [], m.loops)
    while given and given[0].kind not in (Kind.NUMBER, Kind.TUPLE):
        source = given[0]
        heap.read(m, source)  # `rand(choices)` draws from it
        name = m.models.canonical(source.name)
        if name in m.models.static_arrays or source.kind is Kind.FUNCTION:
            return Thing(Kind.STATIC) if source.kind is not Kind.FUNCTION else m.unknown(given)
        is_type = name in m.models.numbers or (source.kind is Kind.LIBRARY and not name)
        if model.allocates == "shape" and not is_type:
            break
        width = m.models.numbers.get(name, source.width) if is_type else width
        element = (
            expressions.item_of(m, source) if source.kind in (Kind.ARRAY, Kind.RANGE) else element
        )
        given = given[1:]
        if not given and source.kind is Kind.UNKNOWN:  # a generator, a collection or a size
            loops = frozenset(m.loops)
            return replace(m.unknown(), varies=loops, shape_varies=loops, name=DRAWN)
    if not given:
        element = element if element.kind is Kind.NUMBER else replace(element, name=DRAWN)
        return replace(element, value=UNKNOWN) if model.allocates == "random" else m.unknown()
    bits = arguments.spelling.endswith(("falses", "trues", "bitrand"))
    made = Thing(
        Kind.ARRAY, varies=varying(given), shape_varies=varying(given), width=0 if bits else width,
        dims=None if arguments.more_given else shape_of(given), holds=cells_of([element]),
        element=replace(element, value=UNKNOWN), data=element.data,
    )  # fmt: skip
    if arguments.at(0).kind is Kind.RANGE or arguments.at(1).kind is Kind.RANGE:
        made = replace(made, passes=Passes.POSITIONS)  # `rand(1:n, k)`
    purpose = model.allocates == "shape" and number_of(expressions.length_of(made)) != 0
    return heap.allocate(m, node, made, model.remedy, "buffer" if purpose else "fresh")


def _duplicate(m: Machine, model: Call, arguments: Arguments) -> Thing:
    source, name = arguments.at(0), arguments.spelling.rpartition(".")[2]
    if name == "zero" and source.kind is not Kind.ARRAY:
        is_type = source.kind is Kind.LIBRARY and source.name not in m.models.static_arrays
        return SOME_NUMBER if is_type or source.kind is Kind.NUMBER else m.unknown()
    if source.kind in (Kind.NUMBER, Kind.TEXT, Kind.STATIC, Kind.TUPLE):
        return source
    heap.hand_out(m, [source] if name == "collect" else [])
    shallow = name in ("copy", "collect")
    made = replace(
        source, shared=False, updates=(), extends=(), holds=source.holds if shallow else ()
    )
    if shape := [each for each in arguments.given[1:] if each.kind is not Kind.LIBRARY]:
        made = replace(made, dims=shape_of(shape), shape_varies=varying(shape))
    if name in ("similar", "collect"):
        made = replace(made, kind=Kind.ARRAY, items=None, name="")
    if name == "deepcopy":  # the items of a collection of objects are as a rule alike
        made = replace(made, shape_varies=frozenset())
    made = heap.allocate(m, arguments.node, made, model.remedy, _purpose(name, source))
    if made.cell and source.cell and made.kind is Kind.RECORD:
        made.cell.parts.update({k: v for k, v in source.cell.parts.items() if v.cell is None})
    return made if made.dims else replace(made, data=source.data or made.data)


def _purpose(name: str, source: Thing) -> heap.Purpose:
    short = source.passes is Passes.FEW and name != "deepcopy"
    if short or (source.cell and source.cell.resized):
        return "fresh"
    if name == "collect":
        return "buffer" if source.kind is Kind.RANGE or source.name == "column" else "fresh"
    if name == "copy" and source.kind is not Kind.ARRAY:
        return "unsure" if source.kind is Kind.UNKNOWN else "fresh"
    return "buffer"


def construct(m: Machine, name: str, arguments: Arguments, scope: Scope) -> Thing | None:
    """A call of a number's or an array's type; None for any other name."""
    node, first = arguments.node, arguments.at(0)
    if name in m.models.numbers:
        value = first.value if first.kind is Kind.NUMBER else UNKNOWN
        return Thing(
            Kind.NUMBER, value, first.varies, width=m.models.numbers[name], passes=first.passes
        )
    if name in m.models.static_arrays:
        m.process.uses_gpu |= name.startswith("Cu")
        return Thing(Kind.STATIC, varies=varying(arguments.given))
    if name not in m.models.arrays or node.form is not Form.CALL:
        return None
    example = inference.instance(m, node.args[0], scope) or Thing(Kind.ARRAY)
    sized = len(arguments.given) > 1 and arguments.at(1).kind is Kind.NUMBER  # `Matrix(2I, n, n)`
    if not sized and (first.kind is not Kind.LIBRARY or first.name not in ("undef", "I")):
        made = replace(m.unknown(arguments.given), kind=Kind.ARRAY, dims=first.dims or example.dims)
        made = replace(made, extends=first.extends)
        return replace(made, data=first.data, element=example.element, width=example.width)
    shape = arguments.given[1:]
    dims = None if arguments.more_given else shape_of(shape)
    made = replace(example, dims=dims, varies=varying(shape), shape_varies=varying(shape), name="")
    nested = made.element is not None and made.element.kind is not Kind.NUMBER
    container = nested or number_of(expressions.length_of(made)) == 0
    return heap.allocate(m, node, made, _HOIST, "fresh" if container else "buffer")
