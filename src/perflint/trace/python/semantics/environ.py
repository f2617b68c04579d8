"""A process's environment, as the mapping that Python code reads and writes."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.core.command import Environment, Ineffective, Setting, Why
from perflint.core.events import IgnoredSetting
from perflint.core.resources import Limit
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Basis,
    Const,
    Origin,
    Unknown,
    Value,
    labelled,
    with_origin,
)
from perflint.trace.python.machine.launch import Launch
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    Object,
    options_of,
    scalar,
    string,
    truth,
)
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.containers import (
    Dictionary,
    failed_lookup,
)
from perflint.trace.threads import is_invalid, thread_variables

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


LAUNCH_VARIABLES = ("LOCAL_RANK", "WORLD_SIZE", "RANK")


_SCHEDULERS_VARIABLES = ("SLURM_", "PBS_", "LSB_", "NCPUS", "NSLOTS")


class Environ(Object):
    """`os.environ`, or with `copy` a dictionary made from it for a child."""

    def __init__(self, vm: Interpreter, copy: Environment | None = None) -> None:
        self.slots = None if copy is None else vm.store.slots()
        if self.slots is not None:
            self.slots["env"] = copy

    def env(self, vm: Interpreter) -> Environment:
        env: Environment = (vm.process.state if self.slots is None else self.slots)["env"]
        return env

    def write(self, vm: Interpreter, env: Environment) -> None:
        vm.store.put(vm.process.state if self.slots is None else self.slots, "env", env)

    def get(self, vm: Interpreter, key: Obj, span: Span | None = None) -> Value | None:
        name = string(key)
        if name is None:
            return Unknown("the variable's name is not known")
        value = self.env(vm).get(name)
        if name in LAUNCH_VARIABLES and value is None and vm.process.parent is None:
            vm.state(Launch).expects_launcher = True
        if value is not None and span and name.startswith(_SCHEDULERS_VARIABLES):
            # Editing the scheduler's directive would change the budget, not only this count.
            origin = Origin(span, name, Basis.EXPLICIT, (value.origin,), value.origin.traits)
            value = with_origin(value, origin._replace(editable=True))
        return Const(str(value.value), value.origin) if isinstance(value, Const) else value

    def remove(self, vm: Interpreter, key: Obj) -> None:
        env = self.env(vm)
        rest = {name: setting for name, setting in env.variables.items() if name != string(key)}
        self.write(vm, replace(env, variables=rest))

    def delete_item(self, vm: Interpreter, key: Obj, span: Span) -> None:
        self.remove(vm, key)

    def describe(self) -> str:
        return "the environment"

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        vm.state(Launch).needs_launcher |= string(key) in LAUNCH_VARIABLES and not vm.catching
        reason = f"nothing was seen to set {text.spelling(key)}"
        return self.get(vm, key, span) or failed_lookup(vm, reason)

    def set_item(self, vm: Interpreter, key: Obj, value: Obj, span: Span) -> None:
        env, name = self.env(vm), string(key)
        if name is None:
            known = [string(option) for option in options_of(key)]
            if None in known:
                self.write(vm, replace(env, opened_by=f"line {span.line}"))
            for each in filter(None, known):
                self.set_item(vm, Const(each), value, span)
            return
        statement = vm.frame.statement
        site = vm.span(statement.at) if statement is not None else span
        setting = Setting(name, labelled(scalar(value), name), site)
        self.write(vm, env.with_settings(setting))
        if name == "CUDA_VISIBLE_DEVICES" and self.slots is None:
            _restrict_gpus(vm, setting)
        if name in thread_variables(vm.tracing.catalogue) and is_invalid(setting.value):
            invalid = Ineffective(setting, Why.NOT_A_NUMBER, site)
            vm.timeline.emit(IgnoredSetting(span=site, ineffective=invalid))

    def contains(self, vm: Interpreter, key: Obj) -> bool | None:
        value = self.get(vm, key)
        return False if value is None else None if type(value) is Unknown else True

    def update(self, vm: Interpreter, call: Call) -> None:
        for source in call.args:
            call.spread_keywords(vm, source)
        for name, value in call.keywords.items():
            self.set_item(vm, Const(name), value, call.span)
        if call.more_keywords:
            self.set_item(vm, UNKNOWN, UNKNOWN, call.span)

    def as_keywords(self, vm: Interpreter) -> tuple[dict[str, Obj], bool] | None:
        env = self.env(vm)
        return {name: setting.value for name, setting in env.variables.items()}, bool(env.opened_by)

    def operate(self, vm: Interpreter, op: str, left: Obj, right: Obj, span: Span) -> Obj | None:
        union = Environ(vm, self.env(vm))
        union.update(vm, Call(span, [right]))
        return union

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return Native(lambda vm, call: self._method(vm, name, call))

    def _method(self, vm: Interpreter, name: str, call: Call) -> Obj:
        if name == "copy":
            return Environ(vm, self.env(vm))
        if name == "update":
            self.update(vm, call)
        if name not in ("get", "pop", "setdefault"):
            return UNKNOWN
        key, default = call.arg(0, "key"), call.arg(1, "default", NONE)
        value = self.get(vm, key, call.span)
        if name == "pop":
            self.remove(vm, key)
        if name == "setdefault" and (value is None or string(key) not in self.env(vm).variables):
            self.set_item(vm, key, default if value is None else value, call.span)
        if value is None and not isinstance(default, Object):
            return labelled(default, text.spelling(key))
        return value or default


def _restrict_gpus(vm: Interpreter, setting: Setting) -> None:
    listed, resources = text.spelling(setting.value), vm.process.resources
    devices = [each for each in listed.split(",") if each.strip() and not each.startswith("-")]
    count = None if "*" in listed else min(len(devices), resources.hardware.gpus or len(devices))
    if not resources.hardware.gpus and resources.gpus is None:
        return
    vm.process.put("resources", replace(resources, gpus=Limit(count, setting.name, setting.site)))


def environment_from(vm: Interpreter, value: Obj | None, span: Span) -> Environment:
    """The environment that an `env=` argument describes."""
    if value is None or (truth(value) is False and not isinstance(value, Dictionary)):
        return vm.process.env
    if isinstance(value, Environ):
        return value.env(vm)
    built, own = Environ(vm, Environment()), vm.process.env.variables
    built.update(vm, Call(span, [value]))
    env = built.env(vm)
    # What was copied from our own environment keeps the place where it was set.
    kept = [
        own[name] for name, s in env.variables.items() if name in own and own[name].value is s.value
    ]
    return env.with_settings(*kept)
