"""What a web application or a task queue runs once in each worker, before it serves."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.command import Command
from perflint.core.events import Place
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Value
from perflint.trace.python.frameworks.stdlib.functional import Managed
from perflint.trace.python.frameworks.stdlib.system import run_child
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    is_none,
    scalar,
    string,
    truth,
)
from perflint.trace.python.machine.registry import CALLS, intrinsic
from perflint.trace.python.semantics import externals
from perflint.trace.python.semantics.containers import Dictionary, exact_items
from perflint.trace.python.semantics.functions import Function, Wrapped, underlying
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_APPS = ("fastapi.FastAPI", "fastapi.APIRouter", "starlette.applications.Starlette")
_SIGNALS = (
    "worker_process_init",
    "worker_init",
    "celeryd_init",
    "celeryd_after_setup",
    "task_prerun",
)


@dataclass(slots=True)
class WebApp:
    request: externals.LibraryObject | None = None  # what each route is given


class _StartUp(Function):
    """Stands first among the handlers, and runs its hook outside their loop of requests."""

    def __init__(self, hook: Obj, own: Function, given: list[Obj]) -> None:
        super().__init__(own.node, own.module, own.scope)
        self.hook, self.given = hook, given

    def call(self, vm: Interpreter, call: Call) -> Obj:
        passes, vm.passes = vm.passes, []
        try:
            with vm.timeline.at(Place()):
                given = self.given if self.node.parameters else []
                result = vm.call(self.hook, Call(call.span, given, more_args=True))
                if isinstance(result, Managed):
                    # What follows a lifespan's `yield` runs only when the server stops.
                    with suppress(_Serving):
                        result.manage(vm, partial(_serve, vm, call.span), call.span)
        finally:
            vm.passes = passes
        return NONE


class _Serving(Exception):
    pass


def _serve(vm: Interpreter, span: Span, state: Obj) -> None:
    """What a lifespan yields is the `state` of each request."""
    if isinstance(state, Dictionary) and (request := vm.state(WebApp).request):
        for name, value in state.known().items():
            request.fields["state"].set_attribute(vm, str(name), value, span)
    raise _Serving


def _at_start(vm: Interpreter, hook: Obj, *given: Obj) -> Obj:
    """Returns the hook in a form that is not taken for a route."""
    if own := underlying(hook):
        handlers = next(iter(vm.importer.modules.values())).handlers
        earlier = sum(isinstance(each, _StartUp) for each in handlers)
        handlers.insert(earlier, _StartUp(hook, own, list(given)))
    return _plain(hook)


def _plain(hook: Obj) -> Obj:
    return Wrapped(hook, lambda vm, function, call: vm.call(function, call))


def _register(name: str) -> None:
    def application(vm: Interpreter, call: Call) -> Obj:
        app = externals.construct(vm, name, call)
        if isinstance(app, externals.LibraryObject) and not name.endswith("Router"):
            _give_state(vm, app)
        _queue_hooks(vm, call.keywords, app)
        return app

    CALLS[name] = application


def _queue_hooks(vm: Interpreter, options: Mapping[str, Obj], app: Obj) -> None:
    _at_start(vm, options.get("lifespan", NONE), app)
    for hook in exact_items(options.get("on_startup")) or ():
        _at_start(vm, hook)


def adopt(vm: Interpreter, app: Obj | None) -> None:
    """What a server is given is an application, whichever library's wrapper built it."""
    if isinstance(app, externals.LibraryObject) and not app.modelled and app.types[0] not in _APPS:
        _give_state(vm, app)
        _queue_hooks(vm, app.fields, app)


def _give_state(vm: Interpreter, app: externals.LibraryObject) -> None:
    """Start-up hooks leave their models in `app.state`, which routes also reach by the request."""
    request = externals.LibraryObject(vm, ("starlette.requests.Request",))
    for owner in (app, request):
        owner.fields["state"] = externals.LibraryObject(vm, ("starlette.datastructures.State",))
    request.fields["app"] = app
    vm.state(WebApp).request = request


for _name in _APPS:
    _register(_name)


@intrinsic(*(f"{app}.on_event" for app in _APPS))
def _on_event(vm: Interpreter, call: Call) -> Obj:
    starts = string(call.arg(1, "event_type")) == "startup"
    return Native(lambda vm, call: _at_start(vm, call.arg(0)) if starts else _plain(call.arg(0)))


@intrinsic(*(f"{app}.add_event_handler" for app in _APPS))
def _add_event_handler(vm: Interpreter, call: Call) -> Obj:
    if string(call.arg(1, "event_type")) == "startup":
        _at_start(vm, call.arg(2, "func"))
    return NONE


@intrinsic("flask.Flask.before_first_request")
def _before_first_request(vm: Interpreter, call: Call) -> Obj:
    return _at_start(vm, call.arg(1))


@intrinsic(*(f"celery.signals.{signal}.connect" for signal in _SIGNALS))
def _connect(vm: Interpreter, call: Call) -> Obj:
    return _at_start(vm, call.args[0]) if call.args else Native(_connect)


@intrinsic("uvicorn.run")
def _run_uvicorn(vm: Interpreter, call: Call) -> Obj:
    """Given the application's name, it does what its command line does."""
    app, workers = call.arg(0, "app"), call.arg(None, "workers", NONE)
    if string(app) is None or vm.partial or truth(call.get(None, "reload")):
        return UNKNOWN
    argv: list[Value] = [Const("uvicorn"), scalar(app)]
    if not is_none(workers) or call.more_keywords:
        argv += [Const("--workers"), UNKNOWN if is_none(workers) else scalar(workers)]

    def run(command: Command, timeline: Timeline) -> None:
        vm.tracing.languages.command(command, timeline, vm.tracing)

    run_child(vm, call.span, None, run, tuple(argv))
    return NONE
