"""The two faults that show in an assignment: growth by joining, and an update that copies."""

from __future__ import annotations

from dataclasses import replace

from perflint.core.events import Grow, Loop, LoopKind, UnfusedUpdate
from perflint.core.spans import Span
from perflint.trace.julia.domains import heap
from perflint.trace.julia.domains.aliases import Held, how_held
from perflint.trace.julia.machine.objects import SCALARS, TREE, VAGUE, Cell, Kind, Thing, varying
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.lowering import lower
from perflint.trace.julia.parsing.syntax import Form, Node, descendants, dotted_name, names_in


def looks_up(m: Machine, call: Node, item: Node) -> bool:
    """Whether a call is `get(d, k, ...)` or `haskey(d, k)` for the item `d[k]`."""
    if call.form is not Form.CALL or dotted_name(call.args[0]) not in ("get", "get!", "haskey"):
        return False
    return [m.text(each) for each in call.args[1:3]] == [m.text(each) for each in item.args]


def _path_to(m: Machine, target: Node) -> list[str]:
    """The variables that choose an accumulator, apart from a key that passes come back to."""
    if target.form is Form.NAME:
        return []
    if target.form is Form.INDEX and len(target.args) == 2:
        body = descendants(m.body or target)
        is_label = target.args[1].form in (Form.INDEX, Form.FIELD)
        if is_label or any(looks_up(m, node, target) for node in body):
            return names_in(target.args[0])
    return names_in(target)


def judge(m: Machine, node: Node, old: Thing, new: Thing, scope: Scope) -> None:
    cell, target = old.cell, node.args[0]
    if cell is None or old.kind in SCALARS:
        return
    # In `groups[key].rows = ...` each pass may reach another accumulator.
    path = _path_to(m, target)
    moving = varying(thing for name in path if (thing := scope.find(name)))
    carried = tuple(loop for loop in m.loops if loop not in cell.born and loop not in moving)
    if cell in new.extends and carried:
        _claim_growth(m, node, cell, new, carried, is_vector=len(old.dims or ()) == 1)
    elif old.kind is new.kind is Kind.RECORD and carried:
        _judge_fields(m, node, cell, new, carried)
    elif _is_next_value(m, node, old, new, scope):
        heap.add_to(m, old)
        if target.form is not Form.NAME or scope.home(target.text).loops[-1:] != m.loops[-1:]:
            claim_update(m, node, cell, new, scope=scope)
    elif (carried or cell.grown_from) and not m.first_pass:
        for accumulator in cell.grown_from or (cell,):
            accumulator.dropped_in.update(m.loops)


def _is_next_value(m: Machine, node: Node, old: Thing, new: Thing, scope: Scope) -> bool:
    """Whether a new array was computed from an old one, and has its shape."""
    if new.kind is not Kind.ARRAY or old.kind not in (Kind.ARRAY, *VAGUE):
        return new.name == TREE and old.cell in new.updates
    if old.cell in new.updates:
        is_array = old.kind is Kind.ARRAY or (old.cell is not None and old.cell.multiplied)
        return is_array or not _has_inner_product(node.args[1], scope)
    # In a learning program `h = f.(W * h)` is a recurrent layer, which `gradient` may be given.
    if m.process.imported & m.models.differentiating or node.args[0].form is not Form.NAME:
        return False
    multiplied = old.cell is not None and old.cell.multiplied and old.cell.born != m.loops
    return multiplied and any(cell and cell.is_product for cell in (new.cell, *new.updates))


def _has_inner_product(expression: Node, scope: Scope) -> bool:
    """Whether it multiplies by `x'` from the left, which gives a number unless `x` is a matrix."""
    for node in descendants(expression):
        if node.form is Form.OPERATOR and node.text == "*":
            for factor in node.args[:-1]:
                while factor.form is Form.OPERATOR and factor.text == "*":
                    factor = factor.args[-1]
                if (turned := _transposed(factor)) is not None:
                    known = scope.find(turned.text) if turned.form is Form.NAME else None
                    if known is None or len(known.dims or ()) != 2:
                        return True
    return False


def _transposed(node: Node) -> Node | None:
    if node.form is Form.CALL and dotted_name(node.args[0]) in ("transpose", "adjoint"):
        return node.args[-1]
    return node.args[0] if node.form is Form.OPERATOR and node.text == "'" else None


def _judge_fields(m: Machine, node: Node, old: Cell, new: Thing, loops: tuple[Loop, ...]) -> None:
    """`state = State(state.w - g, ...)` replaces an array along with the record that holds it."""
    for key, after in new.cell.parts.items() if new.cell else ():
        before = old.parts.get(key)
        name = f"{m.text(node.args[0])}.{key}"
        if before and before.cell and before.cell in after.extends:
            _claim_growth(m, node, before.cell, after, loops, name)
        elif before and before.cell in after.updates and after.kind is Kind.ARRAY:
            claim_update(m, node, new.cell or old, after, name)


def _claim_growth(
    m: Machine,
    node: Node,
    old: Cell,
    new: Thing,
    loops: tuple[Loop, ...],
    name: str = "",
    is_vector: bool = False,
) -> None:
    name = name or m.text(node.args[0])
    remedy = f"push the pieces to a vector and call `reduce({new.name or 'vcat'}, pieces)` once"
    if new.name not in ("hcat", "vcat", ""):
        remedy = "push the pieces to a vector and join them once"
    remedy += " after the loop"
    if new.name == "vcat" and new.dims:
        remedy = f"add to it in place with `append!({name}, ...)` or `push!`"
    event = Grow(
        span=node.span,
        label=f"`{new.name or 'vcat'}` onto `{name}`",
        carried_by=loops,
        remedy=f"{remedy}; {heap.CONFIRM}",
    )
    if _gathers_scores(m, node, new, is_vector):
        event.width = 1
    place = m.timeline.place
    if new.data and not is_within(new.data.span, node.span):  # joined in a helper
        event.span, place = new.data.span, place._replace(calls=(*place.calls, node.span))
    if new.cell:
        new.cell.covered = True
        new.cell.grown_from = (old,)

    epoch, innermost = heap.is_epoch(m), m.loops[-1:]

    def stands() -> bool:
        # A pass that hands the whole accumulator to a model, as generation does, reads it anyway.
        fed = old.handed_out.union(*(window.handed_out for window in old.slices))
        event.carried_by = tuple(x for x in loops if x not in old.dropped_in | fed)
        return bool(event.carried_by) and not (epoch() and event.carried_by == innermost)

    with m.timeline.at(place):
        heap.claim(m, event, stands)


def _gathers_scores(m: Machine, node: Node, new: Thing, is_vector: bool) -> bool:
    """Whether batches add to a vector of numbers, which then has one for each sample."""
    if not any(loop.kind is LoopKind.BATCHES for loop in m.loops):
        return False
    options = (each for each in node.args[1].args if each.form is Form.KEYWORD)
    along_first = any(each.text == "dims" and each.args[0].value == 1 for each in options)
    joins_ends = new.name == "vcat" or (new.name == "cat" and along_first)
    return joins_ends and is_vector and not new.holds


def is_within(inner: Span, outer: Span) -> bool:
    return outer[:2] <= inner[:2] <= (outer.path, outer.end_line)


def _may_repeat(index: Node, scope: Scope | None) -> bool:
    """Whether an index may be a list of positions, and not one position or a range."""
    if index.form is Form.OPERATOR:
        return any(_may_repeat(each, scope) for each in index.args)
    if index.form is not Form.NAME:
        return index.form not in (Form.RANGE, Form.LITERAL)
    known = scope.find(index.text) if scope else None
    is_plain = known is not None and known.kind in (Kind.NUMBER, Kind.RANGE)
    return not is_plain and index.text not in (":", "begin", "end")


def claim_update(
    m: Machine, node: Node, old: Cell, new: Thing, name: str = "", scope: Scope | None = None
) -> None:
    name, made = name or m.text(node.args[0]), new.cell
    op = node.text if node.text.startswith(".") else f".{node.text}"
    remedy = f"update it in place, with a dot on every operator: `{name} {op} ...`"
    remedy += " (a matrix product needs `mul!`, into an array that is not one of its factors)"
    if node.args[0].form is Form.INDEX and node.args[0].text != "view" and ":" in name:
        # Through a view, a position that an index repeats is updated twice, and not once.
        lists = [f"`{m.text(i)}`" for i in node.args[0].args[1:] if _may_repeat(i, scope)]
        if lists:
            remedy += f"; add `@views` only if no position repeats in {' or '.join(lists)}"
        else:
            remedy = remedy.replace(f"`{name} ", f"`@views {name} ")
    if new.name == TREE:
        remedy = "have the function update its first argument with `.=`, and keep the same model"
    elif node.text == "=" and node.args[1].form is Form.NAME:
        remedy = f"allocate `{node.args[1].text}` once, compute into it with `.=` or `mul!`"
        remedy += f", and swap it with `{name}`"
    source = m.tracing.files.parse(node.span.path, lower)
    held = how_held(m.frame.node or (source.tree if source else node), node)
    if held is Held.AT_FIRST:
        remedy += f", after `{name} = copy({name})` above the loop, as another name holds it"
    temporaries = [c for c in (made, *new.updates) if c and c.born == m.loops and not c.named]
    for temporary in temporaries:
        temporary.covered = True
    old.covered |= old.is_slice and node.args[0].form is Form.INDEX

    data = replace(heap.describe(new, new.data.span if new.data else node.span), label=name)
    negligible = heap.is_negligible(m, data)

    def stands() -> bool:
        # Whoever holds an earlier value would see an update in place.
        is_stored = held is Held.EACH_PASS or any(cell and cell.stored for cell in (old, made))
        return not negligible() and not is_stored

    event = UnfusedUpdate(
        span=node.span,
        label=m.text(node),
        data=data,
        temporaries=max(1, len(temporaries)),
        remedy=f"{remedy}; {heap.CONFIRM}",
    )
    heap.claim(m, event, stands)
