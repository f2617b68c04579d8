"""The project's functions: defining, decorating, binding and calling them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from perflint.core.events import LoopKind, Place
from perflint.core.job import Group
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, Value, labelled
from perflint.models.conventions import is_named
from perflint.trace.python.machine.budget import CALLEE_SHARE
from perflint.trace.python.machine.frames import Flow, Frame, Scope, Unwind
from perflint.trace.python.machine.objects import NONE, Call, Chance, Iteration, Obj, Object, merge
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics import branches, loader_pauses, summaries
from perflint.trace.python.semantics.containers import (
    ANY_LENGTH,
    OTHER_KEYS,
    Content,
    Dictionary,
    Sequence,
    samples,
)
from perflint.trace.python.semantics.passes import passes_since, repetitions

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter
    from perflint.trace.python.semantics.classes import Class
    from perflint.trace.python.semantics.imports import Module

_UNRESOLVED = Unknown("it may be among arguments that were not resolved")


class Function(Object):
    def __init__(self, node: syntax.Function, module: Module, scope: Scope) -> None:
        self.node, self.module, self.scope = node, module, scope
        self.owner: Class | None = None
        self.binding = "instance"  # or "static", "class" or "property"
        self.defaults: dict[str, Obj] = {}
        self.name = node.name  # `functools.wraps` changes it

    @property
    def span(self) -> Span:
        return Span(self.module.path, *self.node.at)

    def describe(self) -> str:
        return f"{self.node.name}()"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "__annotations__":
            return self.annotations(vm)
        return Const(self.name) if name in ("__name__", "__qualname__") else UNKNOWN

    def annotations(self, vm: Interpreter) -> Dictionary:
        written = [(each.name, each.annotation) for each in self.node.parameters]
        with vm.entering(Frame(self.module, self.scope)):
            return Dictionary(vm, {name: vm.evaluate(node) for name, node in written if node})

    def default(self, vm: Interpreter, parameter: syntax.Parameter) -> Obj | None:
        """A parameter's default, worked out when it is first needed."""
        if parameter.default is not None and parameter.name not in self.defaults:
            self.defaults[parameter.name] = UNKNOWN  # in case working it out leads back here
            scope = self.owner.scope if self.owner else self.scope
            with vm.entering(Frame(self.module, scope)), vm.only_once():
                value = vm.evaluate(parameter.default)
            named = value if isinstance(value, Object) else labelled(value, parameter.name)
            self.defaults[parameter.name] = named
        return self.defaults.get(parameter.name)

    def call(self, vm: Interpreter, call: Call) -> Obj:
        key = summaries.signature(vm, self, call)
        if key in vm.summaries:
            return summaries.again(vm, vm.summaries[key], call)
        body, budget = vm.timeline.body, vm.budget
        before, steps = (len(body.events), len(body.groups), len(vm.process.at_exit)), budget.steps
        mark = vm.store.watch()
        try:
            result = self.run(vm, call)
        finally:
            wrote = vm.store.wrote(mark)
        quiet = not wrote and before == (
            len(body.events),
            len(body.groups),
            len(vm.process.at_exit),
        )
        if (
            quiet
            and budget.steps - steps > summaries.WORTH_REMEMBERING
            and summaries.is_reusable(result)
        ):
            vm.summaries[key] = result
        return result

    def run(
        self, vm: Interpreter, call: Call, on_yield: Callable[[Obj], None] | None = None
    ) -> Obj:
        budget, timeline = vm.budget, vm.timeline
        records = budget.admit(self.node, call.span, timeline.place.arms)
        if records is None:
            if budget.exhausted:
                vm.stated.handed_over(self.node.name, call)
            return call.unknown(f"{self.describe()} was not followed")
        record = records[0]
        if not vm.partial:
            vm.tracing.reached.add((self.module.path, self.node.at[0]))
        frame = Frame(self.module, Scope(vm.store.slots(), self.scope), self.node.body, self)
        frame.receiver, frame.on_yield = call.args[0] if call.args else None, on_yield
        if self.node.is_generator and on_yield is None:
            frame.generator = Generator(vm)
        self._bind(vm, call, frame.scope)
        outer, place, limit, steps = vm.frame, timeline.place, budget.limit, budget.steps
        seen = len(timeline.body.events) + len(timeline.body.groups)
        vm.frame = frame
        timeline.place = tuple.__new__(Place, (*place[:-1], (*place.calls, call.span)))
        budget.limit = steps + int((limit - steps) * CALLEE_SHARE)
        budget.depth += 1
        record.running += 1
        try:
            flow = vm.execute(self.node.body)
        finally:
            vm.frame, timeline.place, budget.limit = outer, place, limit
            budget.depth -= 1
            record.running -= 1
        fruitful = len(timeline.body.events) + len(timeline.body.groups) > seen
        for each in records:
            each.add(budget.steps - steps, fruitful)
        if flow is Flow.EXIT or (flow is Flow.FAIL and vm.catching and not frame.returns):
            raise Unwind(flow)
        if frame.generator is not None:
            return frame.generator
        results = [*frame.returns, NONE] if flow is Flow.NEXT else frame.returns
        if frame.lone_return is None or place.one_rank:
            return merge(results)
        return branches.by_rank(Chance(one_rank=frame.lone_return == 0), results) or merge(results)

    def _bind(self, vm: Interpreter, call: Call, scope: Scope) -> None:
        names, args, position = scope.names, call.args, 0
        keywords = dict(call.keywords)
        for parameter in self.node.parameters:
            name, kind = parameter.name, parameter.kind
            if kind == "*":
                rest, position = tuple(args[position:]), len(args)
                content = (
                    Content(samples((*rest, UNKNOWN)), ANY_LENGTH)
                    if call.more_args
                    else Content(rest)
                )
                names[name] = Sequence(vm, content, "tuple")
            elif kind == "**":
                names[name] = Dictionary(vm, keywords)
                if call.more_keywords:
                    names[name].entries[OTHER_KEYS] = _UNRESOLVED
            elif kind == "plain" and position < len(args):
                value = args[position]
                names[name] = value if isinstance(value, Object) else labelled(value, name)
                position += 1
            elif name in keywords:
                names[name] = keywords.pop(name)
            elif call.more_keywords or (call.more_args and kind == "plain"):
                names[name] = _UNRESOLVED
            else:
                names[name] = self.default(vm, parameter) or UNKNOWN

    def captured(self, with_globals: bool) -> Iterable[Obj]:
        """The outer variables that the function reads, which a pickler by value sends along."""
        own = {parameter.name for parameter in self.node.parameters}
        own.update(path[0] for path in queries.rebound(self.node.body) if len(path) == 1)
        used = (node.name for node in queries.walk(self.node.body) if isinstance(node, syntax.Name))
        for name in dict.fromkeys(used).keys() - own:
            scope: Scope | None = self.scope
            while scope is not None and name not in scope.names:
                scope = scope.parent
            if scope is not None and (with_globals or scope.parent is not None):
                yield scope.names[name]


class Bound(Object):
    """A callable with its first arguments filled in: a bound method or a partial."""

    def __init__(self, function: Obj, given: Call) -> None:
        self.function, self.given = function, given

    def describe(self) -> str:
        return self.function.describe() if isinstance(self.function, Object) else "a function"

    def call(self, vm: Interpreter, call: Call) -> Obj:
        whole = call.with_first(*self.given.args)
        if self.given.keywords or self.given.more_keywords or self.given.more_args:
            whole.keywords = {**self.given.keywords, **call.keywords}
            whole.sites = {**self.given.sites, **whole.sites}
            whole.more_keywords |= self.given.more_keywords
            whole.more_args |= self.given.more_args
        return vm.call(self.function, whole)

    def parts(self) -> Iterable[Obj]:
        return [self.function, *self.given.everything()]


class Wrapped(Object):
    """A function under a decorator that does something around each call."""

    def __init__(self, function: Obj, around: Callable[[Interpreter, Obj, Call], Obj]) -> None:
        self.function, self.around = function, around

    def call(self, vm: Interpreter, call: Call) -> Obj:
        return self.around(vm, self.function, call)

    def parts(self) -> Iterable[Obj]:
        return [self.function]


class Generator(Object):
    """A generator's body runs when it is called; this is what it was seen to yield."""

    def __init__(self, vm: Interpreter) -> None:
        self.born, self.since = vm.timeline.place, len(vm.timeline.body.groups)
        self.process = vm.process
        self.items: list[Obj] = []
        self.trips: Value | None = None  # set once it yields from a loop or a branch
        self.kind = LoopKind.PLAIN
        self.groups: list[Group] = []

    def add(self, vm: Interpreter, item: Obj) -> None:
        passes = [each for each in passes_since(vm, self.born) if not each.unrolled]
        if passes or len(vm.timeline.place.arms) > len(self.born.arms):
            only = passes and not self.items
            self.trips = repetitions(vm, passes) if only else UNKNOWN
        if any(each.loop.kind is LoopKind.BATCHES for each in passes):
            self.kind = LoopKind.BATCHES
        self.items.append(item)
        alive = (group for group in vm.timeline.body.groups[self.since :] if group.ends is None)
        self.groups.extend(group for group in alive if group not in self.groups)

    def describe(self) -> str:
        return "a generator"

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        stopped = [g for g in self.groups if g.ends is not None and vm.process is self.process]
        groups = tuple(loader_pauses.restart(vm, group) for group in stopped)
        if self.trips is None and self.items:
            return Iteration(tuple(self.items), Const(len(self.items)), True, groups=groups)
        return Iteration(samples(self.items), self.trips or UNKNOWN, False, self.kind, groups)


def define(vm: Interpreter, node: syntax.Function) -> Function:
    frame = vm.frame
    # A method does not see its class's names.
    scope = frame.scope.parent if frame.in_class and frame.scope.parent else frame.scope
    function = Function(node, frame.module, scope)
    function.owner = frame.in_class
    for parameter in node.parameters:
        # A name may be rebound before the call, and a closure's defaults capture one pass.
        if frame.function or (isinstance(parameter.default, syntax.Name) and not vm.partial):
            function.default(vm, parameter)
    frame.module.functions.setdefault(node.at, function)
    return function


def decorate(vm: Interpreter, defined: Obj, decorators: tuple[syntax.Expr, ...]) -> Obj:
    """Apply decorators. One that we cannot follow is taken to leave the function as it is."""
    from perflint.trace.python.semantics.externals import LibraryObject

    for node in reversed(decorators):
        result = vm.call(vm.evaluate(node), Call(vm.span(node.at), [defined]))
        if isinstance(result, Object) and not isinstance(result, LibraryObject):
            defined = result
        elif for_ranks := vm.ranks.decorated(defined, node):
            defined = for_ranks
        elif isinstance(defined, Function) and _registers(node):
            vm.frame.module.handlers.append(defined)
    return defined


def _registers(decorator: syntax.Expr) -> bool:
    """Whether a library's decorator looks like that of a route or of a queue's task."""
    is_task = is_named("task_decorator", (queries.path_of(decorator) or ("",))[-1])
    return is_task or isinstance(decorator, syntax.Call)


def underlying(callee: Obj) -> Function | None:
    """The project's function behind a bound method, a partial or a wrapper."""
    while isinstance(callee, Bound | Wrapped):
        callee = callee.function
    return callee if isinstance(callee, Function) else None


def as_decorator(manager: Object, call: Call) -> Obj:
    """A context manager that wraps each call of a function."""

    def around(vm: Interpreter, function: Obj, call: Call) -> Obj:
        results: list[Obj] = []
        manager.manage(vm, lambda _: results.append(vm.call(function, call)), call.span)
        return results[0] if results else vm.call(function, call)

    return Wrapped(call.arg(0), around)
