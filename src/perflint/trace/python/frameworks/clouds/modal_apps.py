"""Modal, which runs each function or class of an app in a container: a job of its own."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.command import Environment, Setting
from perflint.core.hardware import Hardware
from perflint.core.job import Group, Job, Role
from perflint.core.resources import Limit, Resources
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Basis,
    Bounds,
    Const,
    Origin,
    Trait,
    labelled,
    number_of,
    range_of,
    text_of,
)
from perflint.trace.config.words import split_assignment, typed
from perflint.trace.instances import is_chosen, on_instance
from perflint.trace.python.domains.workers import children
from perflint.trace.python.machine.frames import Frame
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    Object,
    is_none,
    merge,
    scalar,
    string,
)
from perflint.trace.python.machine.registry import CALLS, Relaunch, intrinsic_value
from perflint.trace.python.semantics.classes import Class
from perflint.trace.python.semantics.containers import exact_items
from perflint.trace.python.semantics.environ import environment_from
from perflint.trace.python.semantics.functions import Function
from perflint.trace.submission import submitted
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

# Modal counts physical cores, and throttles a container this far above what it asked for.
_DEFAULT_CORES, _BURST_CORES, _THREADS_PER_CORE = 0.125, 16, 2
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_MIB = 2**20


@dataclass(slots=True)
class _Defined:
    """What the program's apps hold."""

    containers: dict[Span, _Container] = field(default_factory=dict)  # by their decorators
    entry_points: list[Function] = field(default_factory=list)
    methods: list[Function] = field(default_factory=list)  # start-up hooks first


class _Image(Object):
    def __init__(self, variables: tuple[Obj, ...] = ()) -> None:
        self.variables = variables

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "env":
            return Native(lambda vm, call: _Image((*self.variables, call.arg(0, "vars"))))
        return Native(lambda vm, call: self)


class _App(Object):
    def __init__(self, vm: Interpreter, call: Call) -> None:
        self.image = call.arg(None, "image", NONE)
        if not vm.partial:
            vm.process.at_exit.append(partial(_run_app, vm))

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("function", "cls"):
            return Native(lambda vm, options: Native(partial(self._define, options)))
        if name == "local_entrypoint":
            return Native(partial(_marker, lambda defined, each: defined.entry_points.append(each)))
        return UNKNOWN

    def _define(self, options: Call, vm: Interpreter, call: Call) -> Obj:
        code = call.arg(0)
        if vm.partial or not isinstance(code, Function | Class):
            return code
        container = _Container(code, options, options.arg(None, "image", self.image))
        container = vm.state(_Defined).containers.setdefault(options.span, container)
        return container if isinstance(code, Function) else code


class _Container(Object):
    def __init__(self, code: Function | Class, options: Call, image: Obj) -> None:
        self.code, self.options, self.image = code, options, image
        self.started_at: set[Span] = set()

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("remote", "remote_gen", "spawn"):
            return Native(self.submit)
        if name in ("map", "for_each", "spawn_map"):
            return Native(self._map)
        return self.code if name == "local" else UNKNOWN

    def _map(self, vm: Interpreter, call: Call) -> Obj:
        items = [merge(vm.iterate(each, call.span).samples) for each in call.args]
        return self.submit(vm, Call(call.span, items, more_keywords="kwargs" in call.keywords))

    def submit(self, vm: Interpreter, call: Call) -> Obj:
        if call.span in self.started_at:
            return UNKNOWN
        self.started_at.add(call.span)
        resources, span = self._resources(vm), self.options.span
        name = string(vm.attribute(self.code, "__name__", span)) or ""
        group = Group(role=Role.COMMAND, label=name, span=span, count=Setting("", Const(1)))
        env = self._environment(vm)
        with submitted(Job(span.path, name, resources), vm.tracing) as timeline:
            try:
                self._run(vm, call, group, timeline, env, resources)
            except Relaunch as relaunch:
                timeline.body.groups.clear()
                ranks = relaunch.group
                self._run(vm, call, ranks, timeline, _as_rank(env, ranks), resources)
        return UNKNOWN

    def _run(
        self,
        vm: Interpreter,
        call: Call,
        group: Group,
        timeline: Timeline,
        env: Environment,
        resources: Resources,
    ) -> None:
        with children.as_member(
            vm, group, timeline.start(group), env, resources=resources
        ) as member:
            member.ranks, member.parent = group.count.value, None
            made = vm.call(self.code, call)
            for method in vm.state(_Defined).methods:
                if method.owner is self.code:
                    vm.call_method(made, method.node.name, Call(method.span))
        timeline.stop(group)

    def _cores(self) -> tuple[float | None, float | None]:
        """The request and the limit."""
        given = self.options.arg(None, "cpu", NONE)
        if (pair := exact_items(given)) and len(pair) == 2:
            return number_of(scalar(pair[0])), number_of(scalar(pair[1]))
        request = _DEFAULT_CORES if is_none(given) else number_of(scalar(given))
        return request, request and request + _BURST_CORES

    def _gpus(self) -> Limit:
        """`"A100:8"`, or a name alone for one. Of a list, the first is preferred."""
        given = self.options.arg(None, "gpu", NONE)
        spelt, count = string((exact_items(given) or [given])[0]), None
        if is_none(given) or spelt is not None:
            count = number_of(Const(spelt.partition(":")[2] or 1)) if spelt else 0
        return Limit(count, "gpu", self.options.sites.get("gpu"))

    def _resources(self, vm: Interpreter) -> Resources:
        cores, gpus, hardware = self._cores()[1], self._gpus(), vm.tracing.hardware
        cpus = cores and math.ceil(cores) * _THREADS_PER_CORE
        if cores and cpus and not is_chosen(hardware):
            count, known = int(gpus.amount or 0), gpus.amount is not None
            hardware = Hardware(
                math.ceil(cores), cpus, None, count, known, source="named", name="Modal"
            )
        quota = Limit(cpus, "Modal's CPU limit", self.options.site(None, "cpu"))
        pair, memory = exact_items(self.options.get(None, "memory")), None
        if pair and (most := number_of(scalar(pair[-1]))):
            memory = Limit(most * _MIB, "Modal's memory limit", self.options.site(None, "memory"))
        return on_instance("", Resources(hardware, quota=quota, memory=memory, gpus=gpus))

    def _environment(self, vm: Interpreter) -> Environment:
        request, origin = self._cores()[0], Origin(None, "set by Modal", Basis.DEFAULT)
        threads = Const(str(math.ceil(request)), origin) if request else UNKNOWN
        env = Environment({name: Setting(name, threads) for name in _THREAD_VARIABLES})
        built = self.image.variables if isinstance(self.image, _Image) else ()
        for given in (*built, self.options.get(None, "env")):
            if isinstance(given, Object) and given.truth():
                env = env.with_settings(
                    *environment_from(vm, given, self.options.span).variables.values()
                )
        return env


def _as_rank(env: Environment, ranks: Group) -> Environment:
    count = ranks.count.value
    rank = Bounds(0, range_of(count)[1] - 1, Origin(traits=Trait.RANK))
    sizes = (Setting(name, count) for name in ("WORLD_SIZE", "LOCAL_WORLD_SIZE"))
    return env.with_settings(Setting("RANK", rank), Setting("LOCAL_RANK", rank), *sizes)


def _run_app(vm: Interpreter) -> None:
    """What `modal run` is told to run, or else the entry points and then every other function."""
    defined = vm.state(_Defined)
    entry_points = [each for each in defined.entry_points if each.module.path == vm.path]
    containers = [each for span, each in defined.containers.items() if span.path == vm.path]
    containers.reverse()  # a caller, which knows the arguments, is mostly defined later
    defined.entry_points.clear()
    targets: dict[str, Function | _Container] = {
        **{each.code.node.name: each for each in containers if isinstance(each.code, Function)},
        **{each.node.name: each for each in entry_points},
    }
    words = [text_of(each) or "" for each in vm.command.argv[1:2]]
    named = words[0].rpartition(".")[2].removeprefix("::") if words and words[0][:2] == "::" else ""
    candidates: list[Function | _Container] = [*entry_points] or [*containers]
    chosen = targets.get(named) or (candidates[0] if len(candidates) == 1 else None)
    order: list[Function | _Container] = [] if named in targets else [*entry_points, *containers]
    for each in dict.fromkeys([chosen, *order] if chosen else order):
        if isinstance(each, _Container) and each.started_at:
            continue
        code = each.code if isinstance(each, _Container) else each
        span = each.options.span if isinstance(each, _Container) else each.span
        call = _arguments(vm, span) if each is chosen else Call(span)
        with vm.entering(Frame(code.module, code.module.scope)):
            (each.submit if isinstance(each, _Container) else each.call)(vm, call)


def _arguments(vm: Interpreter, span: Span) -> Call:
    """Each `--some-name VALUE` of the command line is a keyword."""
    call, words = Call(span, more_keywords=vm.command.argv_open), vm.command.argv[1:]
    for each, following in zip(words, [*words[1:], Const("--")], strict=False):
        flag, value = split_assignment(each) or (text_of(each) or "", following)
        if flag.startswith("--"):
            is_switch = value is following and (text_of(value) or "").startswith("--")
            given = Const(True) if is_switch else labelled(typed(value), flag)
            call.keywords[flag[2:].replace("-", "_")] = given
    return call


def _marker(note: Callable[[_Defined, Function], None], vm: Interpreter, _: Call) -> Obj:
    def mark(vm: Interpreter, call: Call) -> Obj:
        if isinstance(function := call.arg(0), Function):
            note(vm.state(_Defined), function)
        return function

    return Native(mark)


@intrinsic_value("modal.Image")
def _image(vm: Interpreter, span: Span) -> Obj:
    return _Image()


CALLS["modal.App"] = CALLS["modal.Stub"] = _App
CALLS["modal.enter"] = partial(_marker, lambda defined, hook: defined.methods.insert(0, hook))
CALLS["modal.method"] = partial(_marker, lambda defined, method: defined.methods.append(method))
for _name in [
    "web_server",
    "asgi_app",
    "wsgi_app",
    "fastapi_endpoint",
    "concurrent",
    "batched",
    "exit",
    "experimental.clustered",
]:
    CALLS[f"modal.{_name}"] = partial(_marker, lambda defined, function: None)
