"""Evaluates expressions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Basis, Const, Origin, Unknown, labelled
from perflint.trace.python.evaluation import conditions, loops
from perflint.trace.python.machine.frames import Flow, Scope
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Chance,
    Obj,
    Object,
    merge,
    scalar,
    string,
    truth,
    unknown_from,
)
from perflint.trace.python.parsing import syntax
from perflint.trace.python.semantics import branches, functions, operators, text
from perflint.trace.python.semantics.container_methods import append
from perflint.trace.python.semantics.containers import (
    ANY_LENGTH,
    Content,
    Dictionary,
    Sequence,
    SliceKey,
    concatenate,
    sequence,
)
from perflint.trace.python.semantics.externals import External
from perflint.trace.python.semantics.imports import Pending

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def _literal(vm: Interpreter, node: syntax.Literal) -> Obj:
    literals = vm.frame.module.literals
    known = literals.get(node)
    if known is None:
        span = Span(vm.frame.module.path, *node.at)
        known = literals[node] = Const(node.value, Origin(span, "", Basis.EXPLICIT, editable=True))
    return known


def _name(vm: Interpreter, node: syntax.Name) -> Obj:
    name = node.name
    scope: Scope | None = vm.frame.scope
    while scope is not None:
        found: Obj | None = scope.names.get(name)
        if found is not None:
            return found.resolve(vm) if type(found) is Pending else found
        scope = scope.parent
    module = vm.frame.module
    return (module.starred(vm, name) if module.stars else None) or External.builtin(name)


def _attribute(vm: Interpreter, node: syntax.Attribute) -> Obj:
    at, owner, name = node
    found = vm.attribute(EVALUATORS[type(owner)](vm, owner), name, vm.span(at))
    return vm.ranks.named(name, vm.stated.read(node, name, found))


def _subscript(vm: Interpreter, node: syntax.Subscript) -> Obj:
    owner, key = vm.evaluate(node.value), vm.evaluate(node.key)
    name, found = string(key) or "", vm.item(owner, key, vm.span(node.at))
    return vm.ranks.named(name, vm.stated.read(node, name, found))


def _slice(vm: Interpreter, node: syntax.Slice) -> Obj:
    return SliceKey(*(NONE if part is None else vm.evaluate(part) for part in node[1:]))


def _call(vm: Interpreter, node: syntax.Call) -> Obj:
    vm.budget.steps += 1
    function = node.function
    if not isinstance(function, syntax.Attribute):
        callee, call = vm.evaluate(function), arguments(vm, node)
        name, result = getattr(function, "name", ""), vm.call(callee, call)
        if name == "getattr":
            result = vm.stated.read(node, string(call.get(1)) or "", result)
        return vm.ranks.returned(name, call, result)
    receiver = vm.evaluate(function.value)
    callee = vm.attribute(receiver, function.name, vm.span(function.at))
    call = arguments(vm, node)
    vm.tensors.calling(node)
    if isinstance(callee, Unknown):
        result = vm.rules.call_unknown_method(vm, receiver, function.name, callee, call)
    else:
        result = vm.call(callee, call)
    if function.name in ("get", "pop"):
        result = vm.stated.read(node, string(call.get(0)) or "", result)
    return vm.ranks.returned(function.name, call, result)


def arguments(vm: Interpreter, node: syntax.Call) -> Call:
    span = vm.span
    call = Call(span(node.at), [], {}, {})
    args, sites = call.args, call.sites
    for argument in node.args:
        if type(argument) is syntax.Starred:
            call.spread(vm, vm.evaluate(argument.value))
            continue
        value = EVALUATORS[type(argument)](vm, argument)
        if not call.more_args:
            sites[len(args)] = span(argument.at)
            args.append(value)
    for name, argument in node.keywords:
        value = EVALUATORS[type(argument)](vm, argument)
        if name is None:
            call.spread_keywords(vm, value)
        else:
            call.keywords[name] = value if isinstance(value, Object) else labelled(value, name)
            sites[name] = span(argument.at)
    return call


def _binary(vm: Interpreter, node: syntax.Binary) -> Obj:
    left, right = vm.evaluate(node.left), vm.evaluate(node.right)
    return operators.binary(vm, node.op, left, right, vm.span(node.at))


def _unary(vm: Interpreter, node: syntax.Unary) -> Obj:
    value = vm.evaluate(node.value)
    if node.op == "not":
        return conditions.negate(conditions.as_condition(vm, value))
    if isinstance(value, Object):
        return operators.binary(vm, "*", value, Const(-1), vm.span(node.at))
    if node.op == "-":
        return operators.unary_minus(value, vm.span(node.at))
    return value if node.op == "+" else unknown_from(value)


def _compare(vm: Interpreter, node: syntax.Compare) -> Obj:
    return conditions.compare(vm, node.op, vm.evaluate(node.left), vm.evaluate(node.right))


def _conditional(vm: Interpreter, node: syntax.Conditional) -> Obj:
    test = conditions.as_condition(vm, vm.evaluate(node.test))
    holds = truth(test)
    if holds is not None:
        return vm.evaluate(node.then if holds else node.otherwise)
    results: list[Obj] = []

    def arm(part: syntax.Expr) -> Flow:
        results.append(vm.evaluate(part))
        return Flow.NEXT

    with vm.timeline.at(vm.timeline.place):
        branches.explore(vm, [lambda: arm(node.then), lambda: arm(node.otherwise)], test)
    return branches.by_rank(test, results) or merge(results)


def _display(vm: Interpreter, node: syntax.Display) -> Obj:
    content, run = Content(()), []
    for item in node.items:
        if not isinstance(item, syntax.Starred):
            run.append(vm.evaluate(item))
            continue
        seen = vm.iterate(vm.evaluate(item.value), vm.span(item.at))
        content = concatenate(content, Content(tuple(run)))
        content = concatenate(content, Content(seen.samples, None if seen.exact else seen.trips))
        run = []
    whole = concatenate(content, Content(tuple(run)))
    return Sequence(vm, whole, node.kind, Origin(vm.span(node.at)))


def _dictionary(vm: Interpreter, node: syntax.DictDisplay) -> Obj:
    result, span = Dictionary(vm), vm.span(node.at)
    for key_node, value_node in node.entries:
        key = None if key_node is None else vm.evaluate(key_node)
        value = vm.evaluate(value_node)
        if key is None:
            result.update(vm, value, span)
        elif isinstance(key, Const) and not isinstance(value, Object):
            result.entries[key.value] = labelled(value, str(key.value))
        else:
            result.set_item(vm, key, value, span)
    return result


def _comprehension(vm: Interpreter, node: syntax.Comprehension) -> Obj:
    span, frame = vm.span(node.at), vm.frame
    result = Dictionary(vm) if node.kind == "dict" else sequence(vm, ())

    def emit() -> Flow:
        if isinstance(result, Sequence):
            append(vm, result, Call(span, [vm.evaluate(node.element)]))
        elif node.key is not None:
            key, value = vm.evaluate(node.key), vm.evaluate(node.element)
            vm.memory.store_at(result, key, value, span)
            result.set_item(vm, key, value, span)
        return Flow.NEXT

    def clause(depth: int) -> Flow:
        if depth == len(node.clauses):
            return emit()
        current = node.clauses[depth]

        def run(item: Obj) -> Flow:
            vm.budget.steps += 1
            vm.assign(current.target, item)
            tests = [vm.evaluate(test) for test in current.tests]
            truths = set(map(truth, tests))
            if None in truths and False not in truths:
                by_rank = any(isinstance(test, Chance) and test.one_rank for test in tests)
                arms = [lambda: clause(depth + 1), lambda: Flow.NEXT]
                return branches.explore(vm, arms, Chance(one_rank=by_rank or None))
            return Flow.NEXT if False in truths else clause(depth + 1)

        seen = vm.iterate(vm.evaluate(current.source), vm.span(current.source.at))
        loops.repeat(vm, seen, vm.span(current.at), (), run)
        return Flow.NEXT

    outer, frame.scope = frame.scope, Scope(vm.store.slots(), frame.scope)
    try:
        clause(0)
    finally:
        frame.scope = outer
    if node.kind == "set" and isinstance(result, Sequence) and result.content.data:
        return Sequence(vm, Content(result.content.items, ANY_LENGTH), "set")  # however few differ
    return result


def _format(vm: Interpreter, node: syntax.FormatString) -> Obj:
    return text.concatenate([scalar(vm.evaluate(part)) for part in node.parts])


def _walrus(vm: Interpreter, node: syntax.Walrus) -> Obj:
    value = vm.evaluate(node.value)
    target = syntax.Name(node.at, node.name)
    vm.memory.assigning(target, node.value, value)
    vm.assign(target, value)
    return value


def _yield(vm: Interpreter, node: syntax.Yield) -> Obj:
    value = NONE if node.value is None else vm.evaluate(node.value)
    frame = vm.frame

    def give(item: Obj) -> Flow:
        vm.memory.escape(item)
        if vm.passes and vm.passes[-1].frame is frame:
            vm.passes[-1].loop.yields = True
        if frame.on_yield is not None:
            frame.on_yield(item)
        elif frame.generator is not None:
            frame.generator.add(vm, item)
        return Flow.NEXT

    if node.delegates:
        span = vm.span(node.at)
        loops.repeat(vm, vm.iterate(value, span), span, (), give)
    else:
        give(value)
    return UNKNOWN


EVALUATORS: dict[type, Callable[[Interpreter, Any], Obj]] = {
    syntax.Literal: _literal,
    syntax.Name: _name,
    syntax.Attribute: _attribute,
    syntax.Subscript: _subscript,
    syntax.Slice: _slice,
    syntax.Starred: lambda vm, node: unknown_from(vm.evaluate(node.value)),
    syntax.Call: _call,
    syntax.Binary: _binary,
    syntax.Unary: _unary,
    syntax.Logical: conditions.logical,
    syntax.Compare: _compare,
    syntax.Conditional: _conditional,
    syntax.Display: _display,
    syntax.DictDisplay: _dictionary,
    syntax.Comprehension: _comprehension,
    syntax.FormatString: _format,
    syntax.Walrus: _walrus,
    syntax.Yield: _yield,
    syntax.Opaque: lambda vm, node: unknown_from(*map(vm.evaluate, node.parts)),
    syntax.Function: functions.define,
}
