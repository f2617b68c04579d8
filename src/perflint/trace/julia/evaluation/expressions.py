"""Names, literals, fields, ranges and collections."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from perflint.core.arithmetic import calculate
from perflint.core.values import (
    UNKNOWN,
    Const,
    Origin,
    Unknown,
    Value,
    derived,
    number_of,
    range_of,
    text_of,
)
from perflint.trace.julia.domains import heap, inference
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    LINE,
    NOTHING,
    PIECES,
    SCALARS,
    SOME_NUMBER,
    VAGUE,
    WHOLE_FILE,
    Cell,
    Kind,
    Passes,
    Thing,
    cells_of,
    constant,
    join,
    shape_varying,
    tuple_of,
    varying,
)
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import Form, Node, dotted_name, names_in, rebound_in

_SMALLEST_CHUNK = 8
_NUMBERS = ("Inf", "Inf32", "NaN", "NaN32", "pi", "π", "ℯ", "im")  # noqa: RUF001


def literal(m: Machine, node: Node, scope: Scope) -> Thing:
    made = constant(node.value, Origin(node.span, editable=True))
    return replace(made, width=8) if made.kind is Kind.NUMBER else made


def name(m: Machine, node: Node, scope: Scope) -> Thing:
    if node.text in ("end", "begin") and m.frame.ends:
        base, position, count = m.frame.ends[-1]
        last = base.dims[position] if base.dims and len(base.dims) == count else UNKNOWN
        last = length_of(base) if base.kind is Kind.TEXT else last
        return Thing(Kind.NUMBER, last if node.text == "end" else Const(1), base.shape_varies)
    holder = scope.holder(node.text)
    if holder is None:
        return library_name(m, node.text, node)
    thing = holder.variables[node.text]
    if thing.kind is Kind.LIBRARY and thing.name:
        return library_name(m, thing.name, node)
    if holder.parent is None and node.text in m.unstable:
        thing = unsettled(m, thing, ())
    return inference.used_as_array(m, thing, node.text)


def library_name(m: Machine, spelt: str, node: Node) -> Thing:
    canonical = m.models.canonical(spelt)
    if canonical == "nothing":
        return NOTHING
    if canonical == "ARGS":
        return m.process.arguments
    if (model := m.models.call(canonical)) and model.to_gpu:
        m.process.uses_gpu = True  # as in `device = has_cuda() ? gpu : cpu`
    if canonical == "CPU_THREADS":
        chosen = m.process.started.env.variables.get("JULIA_CPU_THREADS")
        count = as_number(chosen.value) if chosen else m.process.resources.host_cpus()
        return Thing(Kind.NUMBER, replace(count, origin=derived(node.span, count)))
    return SOME_NUMBER if canonical in _NUMBERS else Thing(Kind.LIBRARY, name=spelt)


def as_number(value: Value) -> Value:
    """The number that a text spells."""
    return calculate("+", value, Const(0), value.origin)


def unsettled(m: Machine, thing: Thing, born: Sequence[object]) -> Thing:
    """A value that some statement reassigns, as seen in loops that began after its holder."""
    loops = frozenset(loop for loop in m.loops if loop not in born)
    if not loops or thing.kind in (Kind.FUNCTION, Kind.MODULE):
        return thing
    if thing.kind in (Kind.NUMBER, Kind.TEXT):
        return Thing(thing.kind, Unknown("a loop changes it"), thing.varies | loops)
    if thing.kind is Kind.ARRAY:
        return replace(thing, varies=thing.varies | loops, items=None, updates=(), extends=())
    varies = thing.varies | loops
    cell = thing.cell or Cell(tuple(loop for loop in m.loops if loop in born))
    if thing.kind is Kind.TUPLE and thing.items:
        return tuple_of([unsettled(m, item, born) for item in thing.items])
    if thing.kind in (Kind.RECORD, Kind.STATIC):
        return replace(thing, varies=varies, cell=cell)
    if thing.kind is Kind.TUPLE and thing.dims != (Const(0),):
        return replace(thing, varies=varies, shape_varies=varies, dims=None)
    if thing.kind is Kind.RANGE:
        return Thing(Kind.RANGE, varies=varies, shape_varies=varies, dims=(UNKNOWN,))
    name = thing.name if thing.name == WHOLE_FILE else ""
    return Thing(varies=varies, shape_varies=varies, cell=cell, data=thing.data, name=name)


def field(m: Machine, node: Node, scope: Scope) -> Thing:
    owner = m.evaluate(node.args[0], scope)
    if owner.kind is Kind.LIBRARY and owner.name:
        if owner.name == "Main" and (found := m.process.main.find(node.text)):
            return found
        return library_name(m, f"{owner.name}.{node.text}", node)
    if owner.scope:
        return owner.scope.find(node.text) or library_name(m, node.text, node)
    return inference.used_as_array(m, part(m, owner, node.text), dotted_name(node))


def part(m: Machine, owner: Thing, key: str) -> Thing:
    """A field or an entry. An unknown one is made up once, so that it has an identity."""
    cell = owner.cell
    if cell is None:
        return m.unknown([owner])
    if key not in cell.parts:
        made = Thing(
            cell=Cell(cell.born, of_network=cell.of_network),
            holds=(cell,),
            data=owner.data,
            shared=owner.shared,
        )
        struct = owner.function.struct if owner.function else None
        for member in struct.node.args[1:] if struct else ():
            if struct and member.form is Form.PARAMETER and member.args[0].text == key:
                made = inference.refined(m, made, member.args[1], struct.scope)
        on_gpu = owner.kind is Kind.STATIC
        if cell.of_network and key in m.models.layer_fields and not m.process.uses_gpu:
            made = replace(made, kind=Kind.ARRAY, element=SOME_NUMBER)
        cell.parts[key] = replace(made, kind=Kind.UNKNOWN) if on_gpu else made
    thing = cell.parts[key]
    if key in m.unstable:
        thing = unsettled(m, thing, cell.born)
    if owner.varies <= thing.varies and owner.shape_varies <= thing.shape_varies:
        return thing
    shape_varies = thing.shape_varies | owner.shape_varies
    # A known object that a loop mutates keeps its settings.
    steady = isinstance(thing.value, Const)
    varies = thing.varies | (owner.shape_varies if steady else owner.varies)
    return replace(thing, varies=varies, shape_varies=shape_varies)


def string(m: Machine, node: Node, scope: Scope) -> Thing:
    made = text_from([m.evaluate(piece, scope) for piece in node.args], node)
    return replace(made, name="pattern") if node.text else made


def text_from(pieces: Sequence[Thing], node: Node, separator: str = "") -> Thing:
    """Pieces joined into one text. They stay in `items`, for a text that is only partly known."""
    words = [text_of(piece.value) for piece in pieces]
    origin = derived(node.span, *(piece.value for piece in pieces))
    known = [word for word in words if word is not None]
    value: Value = Unknown("part of the text is not known", origin)
    if len(known) == len(words) and sum(map(len, known)) < 10_000:
        same = pieces[0].value.origin if len(pieces) == 1 else origin._replace(editable=False)
        value = Const(separator.join(known), same)
    return Thing(Kind.TEXT, value, varying(pieces), items=None if separator else tuple(pieces))


def range_expression(m: Machine, node: Node, scope: Scope) -> Thing:
    start, stop, *step = (m.evaluate(argument, scope) for argument in node.args)
    made = make_range(start, stop, step[0] if step else constant(1))
    # `i:i+k` slides along and keeps its length.
    first, last = node.args[:2]
    if m.text(first) and m.text(last).replace(" ", "").startswith(m.text(first).replace(" ", "")):
        rest = set(names_in(last)) - set(names_in(first))
        others = [thing for each in rest if (thing := scope.find(each))]
        return replace(made, shape_varies=varying(others))
    return made


def make_range(start: Thing, stop: Thing, step: Thing) -> Thing:
    origin = stop.value.origin
    length = stop.value
    if number_of(start.value) != 1 or number_of(step.value) != 1:
        origin = derived(origin.span, stop.value)._replace(editable=False)
        span = calculate("-", stop.value, start.value, origin)
        length = calculate("+", calculate("//", span, step.value, origin), Const(1), origin)
    if range_of(length)[1] < 0:
        length = Const(0)
    varies = varying((start, stop, step))
    passes = next((t.passes for t in (stop, start) if t.passes is not Passes.ANY), Passes.ANY)
    stride = number_of(step.value)
    strides = stride is None or (isinstance(stride, int) and stride >= _SMALLEST_CHUNK)
    if strides and passes in (Passes.ANY, Passes.POSITIONS) and not start.varies:
        passes = Passes.PARTS if stride or passes is Passes.POSITIONS else passes
    return Thing(
        Kind.RANGE, varies=varies, shape_varies=varies, dims=(length,), width=8,
        element=SOME_NUMBER, items=(start, step), passes=passes,
    )  # fmt: skip


def length_of(thing: Thing) -> Value:
    """How many items a loop over it visits."""
    if thing.kind is Kind.TEXT and (text := text_of(thing.value)) is not None:
        return Const(len(text))
    if thing.dims is None or (thing.cell and thing.cell.resized):
        return UNKNOWN
    return thing.dims[0] if len(thing.dims) == 1 else heap.size_of(thing.dims, 1)


def item_of(m: Machine, collection: Thing, chosen_by: Sequence[Thing] = ()) -> Thing:
    """Some item of a collection."""
    varies = collection.varies | varying(chosen_by)
    listed = collection.items if collection.kind not in (Kind.RANGE, Kind.TEXT) else None
    resized = collection.cell is not None and collection.cell.resized
    element = join(listed) if listed and not resized else collection.element
    element = element or (collection.cell.pushed if collection.cell else None)
    if element and element.name == LINE:
        return replace(element, varies=varies, shape_varies=varies)
    if element and element.kind in SCALARS:
        return Thing(element.kind, element.value if listed else UNKNOWN, varies)
    born = collection.cell.born if collection.cell else m.loops
    if element is None or element.kind in VAGUE:
        holds = cells_of([collection])
        shape_varies = collection.shape_varies if collection.passes is Passes.BATCHES else varies
        cell = Cell(born, of_network=collection.cell is not None and collection.cell.of_network)
        return Thing(varies=varies, shape_varies=shape_varies, cell=cell, holds=holds)
    if element.kind is Kind.TUPLE and element.items:
        items = (replace(collection, items=None, element=item) for item in element.items)
        return tuple_of([item_of(m, item, chosen_by) for item in items])
    alike = collection.passes in (*PIECES, Passes.BATCHES)
    shape_varies = element.shape_varies | collection.shape_varies if alike else varies
    fields = dict(element.cell.parts) if element.cell else {}
    return replace(
        element, varies=varies, shape_varies=shape_varies, cell=Cell(born, fields),
        holds=cells_of([collection]), data=None, updates=(), extends=(),
    )  # fmt: skip


def spread(m: Machine, nodes: Sequence[Node], scope: Scope) -> tuple[list[Thing], bool]:
    """The values of some items, and whether a splat hid how many there are."""
    things: list[Thing] = []
    open_ended = False
    for node in nodes:
        if node.form is not Form.SPLAT:
            things.append(m.evaluate(node, scope))
        elif (whole := m.evaluate(node.args[0], scope)).kind is Kind.TUPLE and whole.items:
            things += whole.items
        elif whole.kind is not Kind.TUPLE or whole.items is None:
            things.append(item_of(m, whole))
            open_ended = True
    return things[:64], open_ended or len(things) > 64


def record(m: Machine, fields: dict[str, Thing], complete: bool = True) -> Thing:
    things = list(fields.values())
    return Thing(
        Kind.RECORD, varies=varying(things), cell=Cell(m.loops, fields, complete),
        holds=cells_of(things), passes=Passes.FEW if fields else Passes.ANY,
    )  # fmt: skip


def tuple_expression(m: Machine, node: Node, scope: Scope) -> Thing:
    if any(item.form is Form.KEYWORD or item.text == ";" for item in node.args):
        fields, complete = keywords(m, node.args, scope)
        return record(m, fields, complete)
    items, open_ended = spread(m, node.args, scope)
    made = tuple_of(items)
    return replace(made, items=None, dims=None) if open_ended else made


def keywords(m: Machine, nodes: Sequence[Node], scope: Scope) -> tuple[dict[str, Thing], bool]:
    """The keywords among some arguments, and whether there can be no others."""
    given: dict[str, Thing] = {}
    complete = True
    for node in nodes:
        if node.form is Form.KEYWORD:
            given[node.text] = m.evaluate(node.args[0], scope)
        elif node.form is Form.SPLAT and node.text:
            more = m.evaluate(node.args[0], scope)
            known = more.kind is Kind.RECORD and more.cell and more.cell.complete
            if known and more.cell:
                given.update(more.cell.parts)
            elif more.items != ():
                complete = False
                given = {key: m.unknown([thing]) for key, thing in given.items()}
    return given, complete


def vector(m: Machine, node: Node, scope: Scope) -> Thing:
    if len(node.args) > 1 and any(item.form is Form.SPLAT for item in node.args):
        pieces = [m.evaluate(n.args[0] if n.form is Form.SPLAT else n, scope) for n in node.args]
        whole = [piece for piece, n in zip(pieces, node.args, strict=True) if n.form is Form.SPLAT]
        joined = concatenate(m, node, pieces, "vcat")
        return replace(
            joined, holds=cells_of(pieces), extends=tuple(p.cell for p in whole if p.cell)
        )
    items, open_ended = spread(m, node.args, scope)
    if not items or open_ended:
        return replace(m.unknown(items), kind=Kind.ARRAY, dims=(UNKNOWN,))
    made = replace(tuple_of(items), kind=Kind.ARRAY, element=join(items))
    remedy = "use a tuple, or an `SVector` from StaticArrays.jl, which need no heap"
    purpose: heap.Purpose = "fresh"
    if len(items) > 1 and heap.is_inner_sweep(m) and all(map(_may_be_number, items)):
        purpose = "point"
    elif all(item.kind is Kind.NUMBER for item in items):
        purpose = "temporary"
    return heap.allocate(m, node, made, remedy, purpose)


def _may_be_number(item: Thing) -> bool:
    return item.kind is Kind.NUMBER or (item.kind is Kind.UNKNOWN and item.may_index)


def concat(m: Machine, node: Node, scope: Scope) -> Thing:
    pieces = spread(m, node.args, scope)[0]
    if heap.is_inner_sweep(m) and all(piece.kind is Kind.NUMBER for piece in pieces):
        made = Thing(Kind.ARRAY, varies=varying(pieces), element=SOME_NUMBER, name=node.text)
        remedy = "use an `@SMatrix` or `@SVector` from StaticArrays.jl, which need no heap"
        return heap.allocate(m, node, made, remedy, "point")
    return concatenate(m, node, pieces, node.text)


def concatenate(m: Machine, node: Node, pieces: Sequence[Thing], function: str) -> Thing:
    if any(piece.kind is Kind.STATIC for piece in pieces):
        return Thing(Kind.STATIC, varies=varying(pieces))
    for piece in pieces:
        if piece.cell and piece.cell.is_slice:
            piece.cell.covered = True  # as in a rolling window: the join copies it in any case
    numeric = any(Kind.NUMBER in (p.kind, p.element and p.element.kind) for p in pieces)
    whole = [piece for piece in pieces if piece.name != "window"]
    # One piece that may be a matrix makes a matrix, to which nothing can be appended.
    vectors = [len(piece.dims or ()) == 1 for piece in pieces if piece.kind not in SCALARS]
    flat = function == "vcat" and any(vectors) and all(vectors)
    made = Thing(
        Kind.ARRAY, varies=varying(pieces), shape_varies=shape_varying(pieces),
        element=SOME_NUMBER if numeric else None, name=function, dims=(UNKNOWN,) if flat else None,
        holds=() if numeric else tuple(cell for piece in pieces for cell in piece.holds),
        extends=tuple(cell for p in whole for cell in (p.cell, *p.extends) if cell),
    )  # fmt: skip
    remedy = "allocate `{name}` once before the loop and copy the pieces into views of it"
    return heap.allocate(m, node, made, remedy, "temporary")


def typed(m: Machine, node: Node, scope: Scope) -> Thing:
    return inference.refined(m, m.evaluate(node.args[0], scope), node.args[1], scope)


def first_argument(m: Machine, node: Node, scope: Scope) -> Thing:
    return m.evaluate(node.args[0], scope) if node.args else ANYTHING


def opaque(m: Machine, node: Node, scope: Scope) -> Thing:
    """Code that we cannot follow may keep or change whatever it names."""
    things = [thing for each in names_in(node) if (thing := scope.find(each))]
    heap.keep(things)
    for thing in things:
        heap.write(m, thing)
    for each in rebound_in(node):
        m.write(scope.home(each).variables, each, m.unknown(things))
    return m.unknown(things)
