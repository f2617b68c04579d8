"""Runs statements."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from perflint.core.values import UNKNOWN, Const, Unknown, labelled
from perflint.trace.python.evaluation import conditions, loops
from perflint.trace.python.machine.frames import NEXT, Flow, Scope, Unwind
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Either,
    Obj,
    Object,
    merge,
    string,
)
from perflint.trace.python.machine.registry import STATEMENTS
from perflint.trace.python.machine.store import MISSING
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.parsing.queries import filling_handler
from perflint.trace.python.semantics import classes, functions, operators
from perflint.trace.python.semantics.container_methods import clear, extend
from perflint.trace.python.semantics.containers import (
    ANY_LENGTH,
    Content,
    Dictionary,
    Sequence,
    SliceKey,
    exact_items,
    samples,
    sequence,
)
from perflint.trace.python.semantics.environ import Environ
from perflint.trace.python.semantics.passes import widened

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_CATCH_LOOKUPS = ("KeyError", "IndexError", "LookupError", "ValueError", "TypeError", "Exception")


def execute(vm: Interpreter, block: syntax.Block) -> Flow:
    frame, budget = vm.frame, vm.budget
    for node in block:
        budget.steps += 1
        frame.statement = node
        try:
            flow = _RUNNERS[type(node)](vm, node)
        except Unwind as unwind:
            return unwind.flow
        if flow is not None and flow is not NEXT:
            return flow
    return NEXT


def bind(vm: Interpreter, name: str, value: Obj) -> None:
    scope = vm.frame.scope
    if scope.outer and name in scope.outer:
        scope = scope.outer[name]
    vm.store.put(scope.names, name, value)


def assign(vm: Interpreter, target: syntax.Expr, value: Obj) -> None:
    if isinstance(target, syntax.Name):
        bind(vm, target.name, _named(vm, value, target.name))
    elif isinstance(target, syntax.Attribute):
        owner = vm.evaluate(target.value)
        vm.stated.written(target, target.name, value)
        vm.memory.setting_attribute(owner, target.name, value)
        vm.tensors.setting_attribute(target.name, value)
        if isinstance(owner, Object):
            owner.set_attribute(vm, target.name, _named(vm, value, target.name), vm.span(target.at))
    elif isinstance(target, syntax.Subscript):
        owner, key = vm.evaluate(target.value), vm.evaluate(target.key)
        span = vm.span(target.at)
        vm.stated.written(target, string(key) or "", value)
        value = vm.memory.store_at(owner, key, value, span)
        if isinstance(owner, Object):
            owner.set_item(vm, key, value, span)
    elif isinstance(target, syntax.Display):
        for part, item in zip(target.items, _unpack(vm, target, value), strict=True):
            assign(vm, part.value if isinstance(part, syntax.Starred) else part, item)


def _named(vm: Interpreter, value: Obj, name: str) -> Obj:
    if not isinstance(value, Object):
        return vm.ranks.named(name, labelled(value, name))
    data = value.content.data if isinstance(value, Sequence) else getattr(value, "data", None)
    if data is not None and not data.label:
        data.label = name
    return value


def _unpack(vm: Interpreter, target: syntax.Display, value: Obj) -> list[Obj]:
    if isinstance(value, Either):
        columns = zip(*(_unpack(vm, target, option) for option in value.options), strict=True)
        return [merge(column) for column in columns]
    parts, span = target.items, vm.span(target.at)
    star = next((i for i, part in enumerate(parts) if isinstance(part, syntax.Starred)), None)
    if isinstance(value, Object) and (unpacked := value.unpack(vm, len(parts), span)):
        return unpacked
    seen = vm.iterate(value, span)
    items = list(seen.samples)
    if seen.exact and star is None and len(items) == len(parts):
        return items
    if seen.exact and star is not None and len(items) >= len(parts) - 1:
        end = len(items) - (len(parts) - star - 1)
        return [*items[:star], sequence(vm, items[star:end]), *items[end:]]
    any_item = merge(items)
    rest = Sequence(vm, Content((any_item,), ANY_LENGTH)) if star is not None else any_item
    return [rest if position == star else any_item for position in range(len(parts))]


def _assign(vm: Interpreter, node: syntax.Assign) -> None:
    value = vm.evaluate(node.value)
    for target in node.targets:
        for part, expression, item in _paired(target, node.value, value):
            vm.memory.assigning(part, expression, item)
        assign(vm, target, value)
    vm.memory.statement_ended()


def _paired(
    target: syntax.Expr, expression: syntax.Expr, value: Obj
) -> Iterable[tuple[syntax.Expr, syntax.Expr, Obj]]:
    """`a, b = x, y` as two assignments."""
    if not isinstance(target, syntax.Display):
        return [(target, expression, value)]
    if isinstance(expression, syntax.Display):
        return zip(target.items, expression.items, exact_items(value) or (), strict=False)
    items = exact_items(value) or ()
    if len(items) != len(target.items):
        items = (value.part() if isinstance(value, Object) else UNKNOWN,) * len(target.items)
    return [(part, expression, item) for part, item in zip(target.items, items, strict=True)]


def _declare(vm: Interpreter, node: syntax.Declare) -> None:
    if node.value is not None:
        _assign(vm, syntax.Assign(node.at, (node.target,), node.value))


def _update(vm: Interpreter, node: syntax.Update) -> None:
    before, operand, span = vm.evaluate(node.target), vm.evaluate(node.value), vm.span(node.at)
    if isinstance(before, Sequence) and before.kind == "list" and node.op == "+":
        extend(vm, before, Call(span, [operand]))
        return
    if isinstance(before, Environ | Dictionary) and node.op == "|":
        vm.call_method(before, "update", Call(span, [operand]))
        return
    after = operators.binary(vm, node.op, before, operand, span, in_place=True)
    repeating = [each for each in vm.passes if not each.unrolled]
    if repeating and isinstance(after, Const) and not isinstance(node.target, syntax.Name):
        # A field that a callee updates was not widened when the caller's loop began.
        after = widened(after, node.op == "+", repeating[-1].origin)
    if node.op in ("+", "-"):
        vm.memory.adding(node.target, node.value, operand, after)
    if after is not before:
        assign(vm, node.target, after)


def _return(vm: Interpreter, node: syntax.Return) -> Flow:
    value = NONE if node.value is None else vm.evaluate(node.value)
    if vm.timeline.place.one_rank:
        vm.frame.lone_return = len(vm.frame.returns)
    vm.frame.returns.append(value)
    return Flow.RETURN


def _jump(vm: Interpreter, node: syntax.Jump) -> Flow:
    return {"break": Flow.BREAK, "continue": Flow.CONTINUE, "raise": Flow.FAIL}[node.kind]


def _delete(vm: Interpreter, node: syntax.Delete) -> None:
    for target in node.targets:
        if isinstance(target, syntax.Name):
            bind(vm, target.name, UNKNOWN)
        elif isinstance(target, syntax.Attribute):
            if isinstance(owner := vm.evaluate(target.value), classes.Instance):
                owner.set_attribute(vm, target.name, UNKNOWN, vm.span(target.at))
        elif isinstance(target, syntax.Subscript):
            _delete_item(vm, vm.evaluate(target.value), vm.evaluate(target.key), target)
    vm.memory.statement_ended()


def _delete_item(vm: Interpreter, owner: Obj, key: Obj, target: syntax.Subscript) -> None:
    vm.memory.overwrite(owner, key, NONE)
    vm.memory.trim(owner, empties=isinstance(key, SliceKey) and key.known() == slice(None))
    if isinstance(owner, Dictionary) and isinstance(key, Const):
        vm.store.put(owner.entries, key.value, MISSING)
    elif isinstance(owner, Sequence) and isinstance(key, SliceKey) and key.known() == slice(None):
        clear(vm, owner, Call(vm.span(target.at)))
    elif isinstance(owner, Sequence):
        owner.replace(vm, Content(samples(owner.content.items), ANY_LENGTH))
    elif isinstance(owner, Object):
        owner.delete_item(vm, key, vm.span(target.at))


def _outer(vm: Interpreter, node: syntax.Outer) -> None:
    scope = vm.frame.scope
    scope.outer = scope.outer or {}
    for name in node.names:
        home: Scope | None = vm.frame.module.scope if node.kind == "global" else scope.parent
        while home is not None and home.parent is not None and name not in home.names:
            home = home.parent
        if home is not None and home is not scope:
            scope.outer[name] = home


def _with(vm: Interpreter, node: syntax.With) -> Flow:
    manager, frame = vm.evaluate(node.manager), vm.frame
    flows: list[Flow] = []

    def body(value: Obj) -> None:
        if not flows:
            flows.append(Flow.NEXT)
            with vm.entering(frame):
                if node.target is not None:
                    assign(vm, node.target, value)
                flows[0] = execute(vm, node.body)

    if turn := vm.ranks.in_turn(node.manager):
        with turn:
            body(UNKNOWN)
    elif device := vm.tensors.on_device(manager, node.manager):
        with device:
            body(manager)
    elif isinstance(manager, Object):
        manager.manage(vm, body, vm.span(node.at))
    body(Unknown("", manager.origin))
    return flows[0]


def _try(vm: Interpreter, node: syntax.Try) -> Flow:
    """Follows the path on which nothing is raised, unless something certainly is."""
    catches = any(map(_catches_lookups, node.handlers))
    run = _as_creator if _creates_once(node) and not vm.passes else execute
    vm.catching += catches
    try:
        flow = run(vm, node.body)
    finally:
        vm.catching -= catches
    if flow is Flow.FAIL and node.handlers:
        handler = next(filter(_catches_lookups, node.handlers), node.handlers[0])
        with vm.timeline.rarely():  # what fails on the first pass is mended for the rest
            flow = execute(vm, handler.body)
    elif vm.process.is_loader and catches and (filling := filling_handler(node)):
        with vm.timeline.rarely():
            flow = execute(vm, filling)
    elif flow is Flow.NEXT:
        flow = run(vm, node.otherwise)
    final = execute(vm, node.final)
    return flow if final is Flow.NEXT else final


def _creates_once(node: syntax.Try) -> bool:
    """Whether all processes but the first find a segment or a file made, and leave the block."""
    return any(queries.path_of(each.catches) == ("FileExistsError",) for each in node.handlers)


def _as_creator(vm: Interpreter, block: syntax.Block) -> Flow:
    with vm.timeline.on_one_rank():
        return execute(vm, block)


def _catches_lookups(handler: syntax.Handler) -> bool:
    if handler.catches is None:
        return True
    names = (part.name for part in queries.walk(handler.catches) if isinstance(part, syntax.Name))
    return any(name in _CATCH_LOOKUPS for name in names)


def _define(vm: Interpreter, node: syntax.Function) -> None:
    bind(vm, node.name, functions.decorate(vm, functions.define(vm, node), node.decorators))


def _class(vm: Interpreter, node: syntax.Class) -> None:
    bind(vm, node.name, functions.decorate(vm, classes.define(vm, node), node.decorators))


def _evaluate(vm: Interpreter, node: syntax.Evaluate) -> None:
    if not queries.only_reports(node):
        vm.evaluate(node.value)
        vm.memory.statement_ended()


_RUNNERS: dict[type, Callable[[Interpreter, Any], Flow | None]] = {
    syntax.Assign: _assign,
    syntax.Declare: _declare,
    syntax.Update: _update,
    syntax.Evaluate: _evaluate,
    syntax.Return: _return,
    syntax.Jump: _jump,
    syntax.Assert: lambda vm, node: None,
    syntax.Delete: _delete,
    syntax.Outer: _outer,
    syntax.Import: lambda vm, node: vm.importer.run_import(node),
    syntax.ImportFrom: lambda vm, node: vm.importer.run_import_from(node),
    syntax.If: conditions.run_if,
    syntax.For: loops.run_for,
    syntax.While: loops.run_while,
    syntax.With: _with,
    syntax.Try: _try,
    syntax.Shell: lambda vm, node: STATEMENTS[syntax.Shell](vm, node),
    syntax.Function: _define,
    syntax.Class: _class,
}
