"""Binding, storing and updating."""

from __future__ import annotations

from dataclasses import replace

from perflint.core.command import Setting
from perflint.core.values import labelled, text_of
from perflint.trace.julia.domains import heap, inference
from perflint.trace.julia.domains.updates import claim_update, is_within, judge, looks_up
from perflint.trace.julia.evaluation import expressions, indexing, operators
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    SCALARS,
    Cell,
    Kind,
    Thing,
    join,
    tuple_of,
)
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import Form, Node, bound_by, descendants, dotted_name


def declare(m: Machine, node: Node, scope: Scope) -> Thing:
    result = ANYTHING
    for item in node.args:
        assigns = item.form is Form.ASSIGN
        names = bound_by(item.args[0] if assigns else item)
        if node.text == "global":
            scope.global_names.update(names)
        if node.text == "local":
            result = m.evaluate(item.args[1], scope) if assigns else m.unknown()
            bind(m, item.args[0] if assigns else item, result, scope)
        elif assigns or not names:
            result = m.evaluate(item, scope)
    return result


def bind(m: Machine, target: Node, thing: Thing, scope: Scope) -> None:
    """Make new variables in a scope: parameters, loop variables and `local` names."""
    for name in bound_by(target):
        scope.variables.setdefault(name, ANYTHING)
    store(m, target, thing, scope)


def assign(m: Machine, node: Node, scope: Scope) -> Thing:
    target, source = node.args
    op = node.text.removesuffix("=")
    if op.startswith("."):
        return _assign_in_place(m, node, scope)
    if not op and m.loops and _is_pairwise(target, source):
        return _assign_pairwise(m, node, scope)
    if not op and m.loops and target.form is Form.TUPLE:
        return _assign_results(m, node, scope)
    if not op:
        old = _peek(m, target, source, scope)
        with m.having(
            updating=(m.text(target), old) if old and target.form is Form.INDEX else None
        ):
            new = m.evaluate(source, scope)
        aliased = source.form is Form.NAME and not _is_handed_on(m, source, scope)
        if m.loops and new.cell and aliased and not _copies_into(target):
            new.cell.stored = True  # `previous = w` would follow `w` through an update in place
    else:
        old = m.evaluate(target, scope)
        new = operators.operate(m, node, op, [old, m.evaluate(source, scope)])
    if old and old.cell and m.loops:
        judge(m, node, old, new, scope)
    elif m.loops and _fills_whole(target) and new.kind is Kind.ARRAY:
        whole = m.evaluate(target.args[0], scope)
        if whole.cell in new.updates:
            claim_update(m, node._replace(args=(target.args[0], source)), Cell(), new)
    held_elsewhere = new.cell is not None and new.cell.stored
    store(m, target, new, scope)
    if old and new.cell and old.cell in new.updates:
        new.cell.stored = held_elsewhere  # it only takes the place of the old value
    return new


def _is_handed_on(m: Machine, source: Node, scope: Scope) -> bool:
    """`w = next` on every pass, where `next` is the pass's own variable and ends with it."""
    if not m.loops or len(m.timeline.place.arms) > m.passes[m.loops[-1]].arms:
        return False
    return scope.holder(source.text) is m.passes[m.loops[-1]].scope


def _copies_into(target: Node) -> bool:
    """`A[:, j] = x` takes the elements of `x`, and does not hold it."""
    spans = (index.text == ":" or index.form is Form.RANGE for index in target.args[1:])
    return target.form is Form.INDEX and any(spans)


def _is_one_column(indices: list[Thing]) -> bool:
    return len(indices) == 2 and indexing.is_colon(indices[0]) and indices[1].kind is Kind.NUMBER


def _fills_whole(target: Node) -> bool:
    """`w[:] = ...`, which keeps the array and still computes a new one."""
    if target.form is not Form.INDEX or not dotted_name(target.args[0]):
        return False
    return len(target.args) > 1 and all(index.text == ":" for index in target.args[1:])


def _is_pairwise(target: Node, source: Node) -> bool:
    if not target.form is source.form is Form.TUPLE or len(target.args) != len(source.args):
        return False
    return not any(item.form in (Form.SPLAT, Form.KEYWORD) for item in (*target.args, *source.args))


def _assign_pairwise(m: Machine, node: Node, scope: Scope) -> Thing:
    """`a, b = f(a), g(b)`: every value is computed before any is stored."""
    pairs = list(zip(node.args[0].args, node.args[1].args, strict=True))
    olds = [_peek(m, target, source, scope) for target, source in pairs]
    news = [m.evaluate(source, scope) for _, source in pairs]
    for (target, source), old, new in zip(pairs, olds, news, strict=True):
        if new.cell and source.form is Form.NAME:
            new.cell.stored = True
        if old:
            judge(m, node._replace(args=(target, source)), old, new, scope)
        store(m, target, new, scope)
    return tuple_of(news)


def _assign_results(m: Machine, node: Node, scope: Scope) -> Thing:
    """`w, v = step(w, v)`."""
    targets, source = node.args[0].args, node.args[1]
    olds = [_peek(m, t, source, scope) if t.form is not Form.INDEX else None for t in targets]
    results = m.evaluate(source, scope)
    news = results.items if results.kind is Kind.TUPLE else None
    for target, old, new in zip(targets, olds, news or (), strict=False):
        if old:
            judge(m, node._replace(args=(target, source)), old, new, scope)
    store(m, node.args[0], results, scope)
    return results


def _peek(m: Machine, target: Node, source: Node, scope: Scope) -> Thing | None:
    """What a variable, a field or an item holds before it is assigned."""
    if target.form in (Form.INDEX, Form.FIELD) and m.loops and not dotted_name(target):
        uses = (m.text(node) for node in descendants(source) if node.form is target.form)
        used = m.text(target) in uses or any(looks_up(m, n, target) for n in descendants(source))
        return _item_before(m, target, scope) if used else None
    if target.form is Form.NAME:
        held = target.text in scope.home(target.text).variables
        return m.evaluate(target, scope) if held else None
    return m.evaluate(target, scope) if target.form is Form.FIELD and dotted_name(target) else None


def _item_before(m: Machine, target: Node, scope: Scope) -> Thing:
    """An item is as old as its container, though we first hear of it in this pass."""
    item = m.evaluate(target, scope)
    owner = scope.find(target.args[0].text) if target.args[0].form is Form.NAME else None
    if owner and owner.cell and item.cell and item.kind is Kind.UNKNOWN and not item.cell.is_slice:
        return replace(item, cell=Cell(owner.cell.born))
    return item


def _assign_in_place(m: Machine, node: Node, scope: Scope) -> Thing:
    target, source = node.args
    operands = operators.fused_operands(m, source, scope)
    for operand in operands:
        heap.read(m, operand)
    if target.form is Form.INDEX:
        base = m.evaluate(target.args[0], scope)
        indices = indexing.indices_of(m, target, base, scope)
        heap.meet_as_vectors(operands if _is_one_column(indices) else ())
        if node.text != ".=" or not indexing.is_slice(indices):
            # `A[:, j] .*= s` reads a copy, though it writes through a view.
            heap.read(m, piece := indexing.select(m, target, base, indices))
            heap.compare_columns([piece, *operands])
            base = base if indexing.is_slice(indices) else piece
    else:
        base = m.evaluate(target, scope)
    made_here = [
        operand
        for operand in operands
        if operand.kind is Kind.ARRAY
        and (operand.updates or operand.name == "outer")
        and operand.cell
        if operand.cell.born == m.loops and not operand.cell.named and operand.data
        if is_within(operand.data.span, node.span)
    ]
    updates = node.text != ".=" or any(base.cell in operand.updates for operand in made_here)
    # `c .= 2 * a + 3 * b` was meant to work in place.
    updates |= target.form is not Form.INDEX and any(
        cell.born == m.loops and cell.covered for each in made_here for cell in each.updates
    )
    if len(base.dims or ()) == 1 and not (base.cell and base.cell.is_slice):
        heap.meet_as_vectors(operands)
    if node.text in (".+=", ".-="):
        heap.add_to(m, base)
    if m.loops and made_here and updates and base.kind is not Kind.STATIC:
        claim_update(m, node, Cell(), made_here[0])
    heap.write(m, base)
    return base


def store(m: Machine, target: Node, thing: Thing, scope: Scope) -> None:
    if target.form is Form.NAME:
        _store_variable(m, target.text, thing, scope)
    elif target.form is Form.TYPED:
        store(m, target.args[0], inference.refined(m, thing, target.args[1], scope), scope)
    elif target.form is Form.CURLY:  # const Alias{T} = ...
        store(m, target.args[0], thing, scope)
    elif target.form is Form.TUPLE:
        _unpack(m, target, thing, scope)
    elif target.form is Form.FIELD:
        _store_part(m, m.evaluate(target.args[0], scope), target.text, thing)
    elif target.form is Form.INDEX:
        _store_item(m, target, thing, scope)


def _store_variable(m: Machine, name: str, thing: Thing, scope: Scope) -> None:
    home = scope.home(name)
    if thing.kind in SCALARS:
        thing = replace(thing, value=labelled(thing.value, name))
    elif thing.cell:
        thing.cell.named = True
        if thing.data and not thing.data.label:
            thing.data.label = name
        # A helper's own variable goes on to tell its caller what the result was made from.
        carried = not m.loops or home.loops[-1:] != m.loops[-1:]
        if carried and name in home.variables and home.variables[name].cell in thing.updates:
            thing = replace(thing, updates=())
    if m.loops and home.loops[-1:] != m.loops[-1:]:
        overwritten = name in m.passes[m.loops[-1]].fresh and m.passes[m.loops[-1]].scope is scope
        heap.keep([thing], m.loops if overwritten else home.loops)
    m.write(home.variables, name, thing)


def _unpack(m: Machine, target: Node, thing: Thing, scope: Scope) -> None:
    listed = thing.items if thing.kind in (Kind.TUPLE, Kind.ARRAY) else None
    for position, item in enumerate(target.args):
        if item.form is Form.KEYWORD:
            store(m, item.args[0], expressions.part(m, thing, item.text), scope)
        elif item.form is Form.SPLAT:
            store(m, item.args[0], m.unknown([thing]), scope)
        elif listed and position < len(listed):
            store(m, item, listed[position], scope)
        elif thing.element:
            store(m, item, expressions.item_of(m, thing), scope)
        else:
            part = expressions.part(m, thing, str(position))
            store(m, item, replace(part, may_index=True), scope)


def _store_part(m: Machine, owner: Thing, key: str, thing: Thing) -> None:
    heap.keep([thing], ())
    if thing.cell and not thing.updates:
        # An array that was made for the field has no other holder.
        thing.cell.stored |= thing.cell.named or thing.data is None
        thing.cell.named = True
    if owner.cell:
        m.write(owner.cell.parts, key, replace(thing, value=labelled(thing.value, key), updates=()))


def _store_item(m: Machine, target: Node, thing: Thing, scope: Scope) -> None:
    base = m.evaluate(target.args[0], scope)
    indices = indexing.indices_of(m, target, base, scope)
    key = text_of(indices[0].value) if len(indices) == 1 and indices[0].kind is Kind.TEXT else None
    if base.kind is Kind.LIBRARY and base.name == "ENV":
        set_variable(m, key, thing, target)
    elif not indices and thing.data and thing.data.source:
        _store_part(m, base, indexing.REFERENT, thing)
    elif key is not None:
        _store_part(m, base, key, thing)
    elif indexing.is_slice(indices):
        heap.read(m, thing)
        heap.meet_as_vectors([thing] if _is_one_column(indices) else ())
        heap.write(m, base)
    else:
        if not (base.element and base.element.kind is Kind.NUMBER and base.width):
            heap.keep([thing])
        heap.write(m, base)
        if base.cell and base.kind is Kind.RECORD:
            base.cell.complete = False
            for name, held in list(base.cell.parts.items()):
                m.write(base.cell.parts, name, join([held, thing]))


def set_variable(m: Machine, name: str | None, thing: Thing, target: Node) -> None:
    env = m.process.env
    if name is None:
        m.process.env = replace(env, opened_by=f"`{m.text(target)}`")
    else:
        site = thing.value.origin.span
        on_this_line = site is not None and site[:2] == target.span[:2]
        setting = Setting(name, labelled(thing.value, name), site if on_this_line else target.span)
        m.process.env = env.with_settings(setting)
