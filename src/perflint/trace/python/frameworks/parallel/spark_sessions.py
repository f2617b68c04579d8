"""Spark in local mode, which runs the project's functions in a Python worker for each task slot."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.events import LoopKind
from perflint.core.job import Role, Start
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, Value, number_of
from perflint.trace.python.domains.workers import callbacks, pools
from perflint.trace.python.machine.library_limits import library_limit
from perflint.trace.python.machine.objects import Call, Native, Obj, Object, scalar, string
from perflint.trace.python.machine.registry import intrinsic, intrinsic_value
from perflint.trace.python.semantics.functions import underlying
from perflint.trace.readings import read_hardware

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_MASTER, _FOR_WORKERS = "spark.master", "spark.executorEnv."
_RUNS_PYTHON = re.compile(r"(map|flatMap|foreach|applyIn)\w*")
_LOCAL = re.compile(r"local\[(\d+|\*)(?:,\s*\d+)?\]")


@dataclass(slots=True)
class _Spark:
    settings: dict[str, Value] = field(default_factory=dict)


def _settings(vm: Interpreter) -> dict[str, Value]:
    return vm.state(_Spark).settings


class Chain(Object):
    """A builder, a session, or any data set that comes of one. `last` is the latest attribute."""

    def __init__(self, last: str = "") -> None:
        self.last = last

    def describe(self) -> str:
        return "a Spark object"

    def is_certain(self) -> bool:
        return False

    def truth(self) -> bool | None:
        return None

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return Chain(name)

    def call(self, vm: Interpreter, call: Call) -> Obj:
        settings, first = _settings(vm), call.arg(0)
        if self.last in ("master", "setMaster"):
            settings[_MASTER] = scalar(first)
        elif self.last in ("config", "set", "setAll", "setExecutorEnv"):
            if (key := string(first)) is not None:
                prefix = _FOR_WORKERS * (self.last == "setExecutorEnv")
                settings[prefix + key] = scalar(call.arg(1, "value"))
            elif not isinstance(call.get(None, "conf"), Chain):
                settings["spark.task.cpus"] = Unknown("settings that were not read may set it")
        elif _RUNS_PYTHON.fullmatch(self.last) and underlying(first):
            _run_tasks(vm, first, call.span)
        return UNKNOWN if self.last in ("collect", "toPandas", "count", "take") else Chain()


def _slots(vm: Interpreter, master: Value) -> Value | None:
    """None where the workers may be on other machines."""
    found = _LOCAL.fullmatch(string(master) or "")
    if found is None:
        return None
    origin = master.origin._replace(label=found[0], editable=False)
    if found[1] != "*":
        return Const(int(found[1]), origin)
    cpus = read_hardware("usable_cpus", vm.process.resources)
    return replace(cpus, origin=origin._replace(parents=(cpus.origin,)))


def _run_tasks(vm: Interpreter, function: Obj, span: Span) -> None:
    settings = _settings(vm)
    slots = _slots(vm, settings.get(_MASTER, UNKNOWN))
    each = number_of(settings.get("spark.task.cpus", Const(1)))
    if slots is None or not each:
        return
    count = calculate("//", slots, Const(int(each)), slots.origin) if each > 1 else slots
    size = Setting("master", count, slots.origin.span)
    workers = pools.Workers(vm, "Spark", span, Role.WORKERS, size)
    workers.start, workers.imports = Start.SPAWN, False
    given = [
        Setting(key.removeprefix(_FOR_WORKERS), value, value.origin.span)
        for key, value in settings.items()
        if key.startswith(_FOR_WORKERS)
    ]
    env = vm.process.env.with_settings(*given)
    # Spark overrides an inherited OMP_NUM_THREADS; only its own setting for workers beats it.
    if f"{_FOR_WORKERS}OMP_NUM_THREADS" not in settings:
        env = env.with_settings(library_limit("OMP_NUM_THREADS", int(each), "Spark"))
    workers.env = env

    def work() -> Obj:
        with callbacks.serving(vm, span, LoopKind.EPOCHS):
            return vm.call(function, Call(span, more_args=True))

    workers.serve(vm, work, UNKNOWN, []).wait(vm)


@intrinsic_value("pyspark.sql.SparkSession.builder")
def _builder(vm: Interpreter, span: Span) -> Obj:
    return Chain()


@intrinsic("pyspark.SparkContext", "pyspark.SparkConf")
def _context(vm: Interpreter, call: Call) -> Obj:
    if string(master := call.get(0, "master")):
        _settings(vm)[_MASTER] = scalar(master)
    return Chain()


@intrinsic("pyspark.sql.functions.udf", "pyspark.sql.functions.pandas_udf")
def _user_function(vm: Interpreter, call: Call) -> Obj:
    function = call.arg(0, "f")
    if underlying(function) is None:
        return Native(lambda vm, call: _user_function(vm, call) if call.args else UNKNOWN)

    def apply(vm: Interpreter, call: Call) -> Obj:
        _run_tasks(vm, function, call.span)
        return Chain()

    return Native(apply)
