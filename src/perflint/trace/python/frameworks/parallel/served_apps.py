"""Runs a console script's function, or an application as its server would."""

from __future__ import annotations

from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
)
from perflint.trace.context import PythonTarget
from perflint.trace.python.domains.workers import callbacks, worker_startup
from perflint.trace.python.frameworks.parallel.web_apps import WebApp, adopt
from perflint.trace.python.machine.frames import Frame
from perflint.trace.python.machine.interpreter import Interpreter
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.classes import Class
from perflint.trace.python.semantics.functions import Function
from perflint.trace.python.semantics.imports import Module

_FORK_HOOKS = ("on_starting", "when_ready", "pre_fork", "post_fork")


_DEPENDS = (("Depends",), ("fastapi", "Depends"))


def serve(vm: Interpreter, target: PythonTarget, path: str) -> None:
    """Call a console script's function, or load an application and send each route a request."""
    name, _, attribute = target.name.partition(":")
    span = Span(path, 1, 1, 1, 1)
    hooks = vm.importer.load(target.hooks, "__config__") if target.hooks else None

    def run_hooks(*names: str) -> None:
        for hook in names:
            if hooks is not None:
                _call_in(vm, hooks, hooks.own(vm, hook), span)

    run_hooks(*(() if target.preloaded else _FORK_HOOKS))
    module = vm.importer.load(path, name)
    vm.importing = vm.process.waits = False
    served: Obj = module
    for part in attribute.partition("(")[0].split("."):
        served = vm.attribute(served, part, span)
    if target.kind == "function" or attribute.endswith(")"):
        served = _call_in(vm, module, served, span)
    if target.kind == "app":
        adopt(vm, served)
    run_hooks(*(_FORK_HOOKS if target.preloaded else ()), "post_worker_init")
    if target.kind == "app":
        _before_each_task(vm, span)
        for each in list(vm.importer.modules.values()):
            for handler in list(each.handlers):
                with vm.entering(Frame(each, each.scope)):
                    request = Call(handler.span, [], _dependencies(vm, handler), more_args=True)
                    with callbacks.serving(vm, handler.span, LoopKind.TASKS):
                        vm.call(handler, request)


def _dependencies(vm: Interpreter, route: Function) -> dict[str, Obj]:
    """What FastAPI gives a route's parameters: the request, and the results of `Depends`."""
    found = _request_of(vm, route)
    for parameter in route.node.parameters:
        written = filter(None, (parameter.default, parameter.annotation))
        for node in (node for each in written for node in queries.walk(each)):
            if (
                isinstance(node, syntax.Call)
                and node.args
                and queries.path_of(node.function) in _DEPENDS
            ):
                with vm.entering(Frame(route.module, route.scope)):
                    provider = vm.evaluate(node.args[0])
                    request = _request_of(vm, provider) if isinstance(provider, Function) else {}
                    given = Call(route.span, [], request, more_args=True)
                    found[parameter.name] = vm.call(provider, given)
    return found


def _request_of(vm: Interpreter, function: Function) -> dict[str, Obj]:
    request = vm.state(WebApp).request
    return {
        parameter.name: request
        for parameter in function.node.parameters
        if request is not None
        and parameter.annotation
        and (queries.path_of(parameter.annotation) or ("",))[-1] in ("Request", "WebSocket")
    }


def _call_in(vm: Interpreter, module: Module, callee: Obj | None, span: Span) -> Obj:
    with vm.entering(Frame(module, module.scope)):
        return vm.call(callee or UNKNOWN, Call(span))


def _before_each_task(vm: Interpreter, span: Span) -> None:
    """Keep the thread counts that a Celery task's class sets in `before_start`."""
    for module in list(vm.importer.modules.values()):
        classes = [each for each in module.scope.names.values() if isinstance(each, Class)]
        for hook in filter(None, (each.find(vm, "before_start") for each in classes)):
            with vm.entering(Frame(module, module.scope)):
                worker_startup.keep_limits(vm, hook, Call(span, more_args=True))
