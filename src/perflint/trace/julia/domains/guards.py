"""Tells from its condition how often an arm of a branch runs, and in which processes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.desugaring import COMPARISONS
from perflint.trace.julia.parsing.syntax import (
    Form,
    Node,
    bound_by,
    descendants,
    dotted_name,
    last_name,
)

_REMAINDERS = ("mod", "rem", "mod1")
_RISING = ("time", "time_ns", "now", "maxrss", "gc_live_bytes", "used_memory")
_FALLING = ("free_memory", "free_physical_memory", "available_memory", "rand")
_LOOKUPS = ("haskey", "isassigned")
_MEASURES = ("length", "size", "isempty", "isnothing", "ismissing")
_EQUAL = ("==", "===", "≡")
_UNEQUAL = ("!=", "≠", "!==", "≢")
_DEEPEST_DEFINITION = 2


def last_statement(node: Node) -> Node:
    return last_statement(node.args[-1]) if node.form is Form.BLOCK and node.args else node


def rare_arm(m: Machine, node: Node, scope: Scope, rest: Sequence[Node] = ()) -> int | None:
    """The arm of an `if` that few passes take. `rest` runs after an arm that does not jump."""
    condition = node.args[0]
    rare = _by_condition(spelt_out(m, condition, scope))
    if rare is not None:
        return rare
    # An arm that resets what was tested: a counter, a best score, a buffer made on first use.
    tested = {m.text(each) for each in _tested(condition)}
    arms = [(arm,) if _jumps(arm) else (arm, *rest) for arm in node.args[1:]]
    resets = [any(m.text(target) in tested for target in _targets(arm)) for arm in arms]
    return resets.index(True) if resets.count(True) == 1 else None


def skips_most_passes(m: Machine, node: Node, scope: Scope, rest: Sequence[Node]) -> bool:
    """`step % 100 == 0 || continue`, after which the rest of the body is rare."""
    if node.form is not Form.IF or not any(map(_jumps, node.args[1:])):
        return False
    rare = rare_arm(m, node, scope, rest if _tests_presence(node.args[0]) else ())
    return rare is not None and _jumps(node.args[2 - rare])


def tests_first_pass(node: Node) -> bool:
    """`if i == 1`, `if acc === nothing`, or a flag that an arm clears."""
    condition = node.args[0]
    while condition.form is Form.OPERATOR and condition.text == "!":
        condition = condition.args[0]
    if condition.form is Form.NAME:
        return any(target.text == condition.text for target in _targets(node.args[1:]))
    if condition.form is Form.OPERATOR and condition.text in (*_EQUAL, *_UNEQUAL, ">"):
        counter, first = condition.args[0], condition.args[-1]
        return counter.form is Form.NAME and (first.value == 1 or first.text == "nothing")
    return condition.text == "isdefined" or (
        condition.form is Form.CALL and _tests_presence(condition.args[0])
    )


def lone_arm(m: Machine, condition: Node, scope: Scope) -> int:
    """The arm that one process takes, of a condition that depends on the rank."""
    condition, negated = spelt_out(m, condition, scope), False
    while condition.form is Form.OPERATOR and condition.text == "!":
        condition, negated = condition.args[0], not negated
    return int(negated != (condition.text in (*_UNEQUAL, ">", ">=", "≥")))


def reads_variables(condition: Node, scope: Scope) -> bool:
    """Whether it asks about the program's state, unlike `CUDA.functional()`."""
    held = (scope.find(n.text) for n in descendants(condition) if n.form is Form.NAME)
    return any(thing and thing.varies for thing in held)


def spelt_out(m: Machine, node: Node, scope: Scope, depth: int = _DEEPEST_DEFINITION) -> Node:
    """An expression with what its flags and one-line predicates stand for in their place."""
    if depth and (meaning := _definition(m, node, scope)):
        return spelt_out(m, meaning, scope, depth - 1)
    if node.form not in (Form.OPERATOR, Form.IF):
        return node
    return node._replace(args=tuple(spelt_out(m, each, scope, depth) for each in node.args))


def _definition(m: Machine, node: Node, scope: Scope) -> Node | None:
    if node.form is Form.NAME and (body := m.body):
        if body.span not in m.definitions:
            m.definitions[body.span] = _assigned_once(body)
        meaning = m.definitions[body.span].get(node.text)
        held = scope.find(node.text)
        return meaning if held and held.varies else None
    callee = scope.find(dotted_name(node.args[0])) if node.form is Form.CALL else None
    if callee is None or callee.function is None or len(callee.function.methods) != 1:
        return None
    result = last_statement(callee.function.methods[0].node.args[2])
    result = result.args[0] if result.form is Form.JUMP and result.args else result
    return result if _is_test(result) else None


def _is_test(node: Node) -> bool:
    if node.form is Form.CALL:
        return last_name(node.args[0]) in ("iszero", *_LOOKUPS)
    return node.form in (Form.OPERATOR, Form.IF) and node.text in (*COMPARISONS, "!", "&&", "||")


def _assigned_once(body: Node) -> dict[str, Node | None]:
    """The tests and the readings of gauges that a function keeps in variables."""
    found: dict[str, Node | None] = {}
    for node in descendants(body):
        if node.form is Form.ASSIGN:
            target, source = node.args
            plain = node.text == "=" and target.form is Form.NAME
            gauge = any(name in (*_RISING, *_FALLING) and name != "rand" for name in _calls(source))
            for name in bound_by(target):
                usable = plain and name not in found and (gauge or _is_test(source))
                found[name] = source if usable else None
    return found


def _calls(node: Node) -> Iterator[str]:
    return (last_name(n.args[0]) for n in descendants(node) if n.form is Form.CALL)


def _by_condition(condition: Node) -> int | None:
    """The rare arm of a test of a remainder, a clock, a gauge, luck, a cache or a number."""
    op = condition.text
    if condition.form is Form.IF and op:
        return 0 if 0 in map(_by_condition, condition.args) else None
    if condition.form is Form.OPERATOR and op == "!":
        inner = _by_condition(condition.args[0])
        return None if inner is None else 1 - inner
    if condition.form is Form.CALL and last_name(condition.args[0]) in _LOOKUPS:
        return 1
    if op in ("in", "∈", "∉") and "keys" in _calls(condition.args[-1]):
        return int(op != "∉")
    for node in descendants(condition):
        called = last_name(node.args[0]) if node.form is Form.CALL else ""
        masks = node.text == "&" and op in (*_EQUAL, *_UNEQUAL)
        if (node.form is Form.OPERATOR and (node.text == "%" or masks)) or called in _REMAINDERS:
            return int(op in (*_UNEQUAL, ">"))
        if called in _RISING:
            return int(op in ("<", "<=", "≤"))
        if called in _FALLING:
            return int(op in (">", ">=", "≥"))
    is_equality = condition.form is Form.OPERATOR and op == "=="
    return 0 if is_equality and type(condition.args[-1].value) is int else None


def _jumps(arm: Node) -> bool:
    return last_statement(arm).form is Form.JUMP


def _tests_presence(condition: Node) -> bool:
    return any(n.text in ("nothing", "isnothing", "isempty") for n in descendants(condition))


def _tested(node: Node) -> Iterator[Node]:
    """The variables, fields and items that a condition compares or measures directly."""
    if node.form in (Form.NAME, Form.FIELD, Form.INDEX):
        yield node
    elif node.form is Form.CALL and last_name(node.args[0]) in _MEASURES:
        yield from node.args[1:2]
    elif node.form is not Form.CALL and node.text in (*COMPARISONS, "===", "!==", "!", "&&", "||"):
        for operand in node.args:
            yield from _tested(operand)


def _targets(statements: Sequence[Node]) -> Iterator[Node]:
    """What some statements always set, without regard to what it held."""
    for node in statements:
        if node.form in (Form.BLOCK, Form.DECLARE, Form.JUMP):
            yield from _targets(node.args)
        elif node.form is Form.ASSIGN and node.text == "=":
            target, source = node.args
            used = {dotted_name(each) for each in descendants(source)} - {""}
            items = target.args if target.form is Form.TUPLE else (target,)
            yield from (item for item in items if dotted_name(item) not in used)
