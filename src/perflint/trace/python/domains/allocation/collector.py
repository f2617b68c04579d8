"""Calls that run, tune or switch the garbage collector."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.events import Collect, CollectorAction
from perflint.core.job import Cause
from perflint.core.values import range_of
from perflint.trace.python.machine.objects import integer, scalar
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.functions import Function

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_REMEDIES = {
    CollectorAction.FULL: "remove it, or collect every few hundred steps",
    CollectorAction.DEVICE_CACHE: "remove it, or empty the cache only after an out-of-memory error",
    CollectorAction.DISABLE: "remove it, or call gc.collect() every few hundred steps",
}
# The default threshold of the youngest generation is 700 or 2,000, by release.
RAISED_THRESHOLD = 5000
RAISED_OLDER = 100  # the older generations' default is 10
DEEPEST_HELPER = 3
_IMPORTS_BY_NAME = {"import_module", "__import__"}
_COLLECT = (("gc", "collect"), ("collect",))


@dataclass(slots=True)
class _Collector:
    has_no_threshold: bool = False  # a threshold of 0 switched it off


def collect(vm: Interpreter, name: str, action: CollectorAction, arguments: Arguments) -> None:
    def emit(action: CollectorAction) -> Collect:
        span, remedy = arguments.call.span, _REMEDIES.get(action, "")
        return vm.timeline.emit(Collect(span=span, label=f"{name}()", action=action, remedy=remedy))

    collector = vm.state(_Collector)
    first, generation = arguments.call.get(0), arguments.value("generation")
    if action is CollectorAction.FULL and generation is not None and integer(generation) != 2:
        action = CollectorAction.YOUNG
    elif action is CollectorAction.RAISE_THRESHOLD and integer(first) == 0:
        action, collector.has_no_threshold = CollectorAction.DISABLE, True
    elif action is CollectorAction.RAISE_THRESHOLD:
        if collector.has_no_threshold:
            collector.has_no_threshold = False
            emit(CollectorAction.ENABLE)
        older = [range_of(scalar(each))[0] for each in arguments.call.args[1:]]
        if range_of(scalar(first))[1] < RAISED_THRESHOLD and max(older, default=0) < RAISED_OLDER:
            return
    event = emit(action)
    if action is CollectorAction.DISABLE:
        vm.process.at_exit.append(lambda: _trust_hooks(vm, event))


def _trust_hooks(vm: Interpreter, off: Collect) -> None:
    """A library, a timer or a signal may call code that collects, though we did not follow it."""
    traced = {
        (event.span.path, event.span.line)
        for event in vm.timeline.body.events
        if isinstance(event, Collect)
    }
    modules = dict.fromkeys((vm.frame.module, *vm.importer.modules.values()))
    functions = [each for module in modules for each in module.functions.values()]
    unseen = any(
        (function.module.path, node.at[0]) not in traced
        for function in functions
        if _is_hook(vm, function)
        for node in queries.walk(function.node.body)
        if _is_collection(node)
    )
    blocks = _in_use([each.body for each in modules], functions)
    if unseen or _is_paced_out_of_sight(vm, functions, blocks) or _is_scheduled(functions, blocks):
        off.action = CollectorAction.RAISE_THRESHOLD  # it still collects, but seldom


def _in_use(tops: list[syntax.Block], functions: list[Function]) -> list[syntax.Block]:
    """The modules' own code, every method, and the functions that some of those name."""
    waiting: dict[str, list[syntax.Block]] = {}
    blocks = list(tops)
    for each in functions:
        is_plain = each.owner is None and not each.node.decorators and each.node.name != "<lambda>"
        (waiting.setdefault(each.node.name, []) if is_plain else blocks).append(each.node.body)
    for block in blocks:  # it grows
        for node in queries.walk(block):
            if isinstance(node, syntax.Name | syntax.Attribute):
                blocks += waiting.pop(node.name, ())
    return blocks


def _is_collection(node: object) -> bool:
    return isinstance(node, syntax.Call) and queries.path_of(node.function) in _COLLECT


def _calls_any(block: syntax.Block, names: set[str]) -> bool:
    return any(queries.called_name(node) in names for node in queries.walk(block))


def _collecting(functions: list[Function]) -> set[str]:
    """The names of the functions that collect, themselves or through a helper."""
    names = {"collect"}
    for _ in range(DEEPEST_HELPER):
        names |= {each.node.name for each in functions if _calls_any(each.node.body, names)}
    return names


def _is_paced_out_of_sight(
    vm: Interpreter, functions: list[Function], blocks: list[syntax.Block]
) -> bool:
    """Whether the trace may miss code, and a method that it never came to would collect."""
    is_lost = vm.partial or any(gap.cause is not Cause.ASIDE for gap in vm.tracing.job.gaps)
    if not is_lost and not any(_calls_any(block, _IMPORTS_BY_NAME) for block in blocks):
        return False
    collecting = _collecting(functions)
    return any(
        (each.module.path, each.node.at[0]) not in vm.tracing.reached
        for each in functions
        if each.owner is not None and each.node.name in collecting
    )


def _is_scheduled(functions: list[Function], blocks: list[syntax.Block]) -> bool:
    """Whether a timer, a signal or an event loop is given something that collects."""
    collecting = _collecting(functions)
    return any(
        _calls_any(given.body, collecting)
        if isinstance(given, syntax.Function)
        else isinstance(given, syntax.Name | syntax.Attribute) and given.name in collecting
        for call in queries.walk(tuple(blocks))
        if queries.calls_a(call, "scheduler") or queries.calls_a(call, "timer")
        for given in (*call.args, *(value for _, value in call.keywords))
    )


def _is_hook(vm: Interpreter, function: Function) -> bool:
    if function.owner is None:
        return function in function.module.handlers
    return not function.node.name.startswith("_") and bool(function.owner.library_bases(vm))
