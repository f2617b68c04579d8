"""Runs a loop that reads the options on a known command line pass by pass, to learn its results."""

from __future__ import annotations

from perflint.core.values import number_of
from perflint.trace.julia.evaluation import assignments, expressions
from perflint.trace.julia.machine.objects import Kind, Thing, constant, truth_of, tuple_of
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import Form, Node, descendants, dotted_name, names_in

_MOST_PASSES = 64


def reads_options(m: Machine, header: Node, body: Node, scope: Scope) -> bool:
    """Whether a loop goes through the command line and looks for flags or `=` in it."""
    words = m.process.arguments
    if m.loops or m.declaring or words.items is None:
        return False
    if not any(name == "ARGS" or scope.find(name) is words for name in names_in(header)):
        return False
    calls = (dotted_name(node.args[0]) for node in descendants(body) if node.form is Form.CALL)
    if any(name in ("popfirst!", "pop!", "deleteat!") for name in calls):
        return False
    texts = (node.value for node in descendants(body) if isinstance(node.value, str))
    return any(text.startswith(("-", "=")) for text in texts)


def for_loop(m: Machine, node: Node, collection: Thing, scope: Scope) -> bool:
    """False, and nothing is run, if the items are not known."""
    target, source, body = node.args
    items = _items(collection)
    if source.form is Form.CALL and dotted_name(source.args[0]) in ("enumerate", "pairs"):
        listed = _items(m.evaluate(source.args[-1], scope))
        items = listed and [tuple_of([constant(n), item]) for n, item in enumerate(listed, 1)]
    for item in items or ():
        inner = scope.child(m.loops)
        assignments.bind(m, target, item, inner)
        if not _goes_on(m, body, inner):
            break
    return items is not None


def while_loop(m: Machine, node: Node, scope: Scope) -> bool:
    """False if the loop's end was not reached, so that it may run on from here."""
    condition, body = node.args
    for _ in range(_MOST_PASSES):
        holds = truth_of(m.evaluate(condition, scope))
        if holds is None:
            return False
        if not (holds and _goes_on(m, body, scope.child(m.loops))):
            return True
    return False


def _items(collection: Thing) -> list[Thing] | None:
    if collection.kind is Kind.ARRAY and collection.items is not None:
        return list(collection.items)
    if collection.kind is not Kind.RANGE or not collection.items:
        return None
    start, step = (number_of(each.value) for each in collection.items)
    count = number_of(expressions.length_of(collection))
    if start is None or step is None or count is None or count > _MOST_PASSES:
        return None
    return [constant(start + step * place) for place in range(int(count))]


def _goes_on(m: Machine, body: Node, scope: Scope) -> bool:
    m.evaluate(body, scope)
    jump = m.frame.leaving
    if jump in ("break", "continue"):
        m.frame.leaving = ""
    return jump in ("", "continue")
