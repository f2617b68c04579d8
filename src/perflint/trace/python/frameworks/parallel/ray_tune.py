"""Ray Tune, which runs as many trials at once as the node has CPUs or GPUs for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.values import NOWHERE, UNKNOWN, Const, Value, range_of
from perflint.trace.python.frameworks.parallel.ray_tasks import Remote
from perflint.trace.python.machine.objects import Call, Native, Obj, merge, scalar
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.containers import Dictionary

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@dataclass(slots=True)
class _Grid:
    points: Value = field(default_factory=lambda: Const(1))  # of the next search


@intrinsic("ray.tune.grid_search")
def _grid_search(vm: Interpreter, call: Call) -> Obj:
    points = vm.length(call.arg(0, "values"), call.span)
    grid = vm.state(_Grid)
    grid.points = calculate("*", grid.points, points, NOWHERE)
    return _choice(vm, call)


@intrinsic("ray.tune.choice")
def _choice(vm: Interpreter, call: Call) -> Obj:
    return merge(vm.iterate(call.arg(0), call.span).samples)


@intrinsic("ray.tune.with_parameters")
def _with_parameters(vm: Interpreter, bound: Call) -> Obj:
    # The parameters go through the object store, so the result carries none of them.
    trainable = _as_remote(bound.arg(0, "trainable"))
    target, keywords = trainable.target, bound.keywords
    run = Native(lambda vm, call: vm.call(target, Call(call.span, call.args, dict(keywords))))
    return Remote(run, trainable.options)


@intrinsic("ray.tune.with_resources")
def _with_resources(vm: Interpreter, call: Call) -> Obj:
    return _as_remote(call.arg(0, "trainable"), call.arg(1, "resources"))


def _as_remote(trainable: Obj, resources: Obj | None = None) -> Remote:
    remote = trainable if isinstance(trainable, Remote) else Remote(trainable, {})
    if resources is None:
        return remote
    if not isinstance(resources, Dictionary):
        return Remote(remote.target, {"num_cpus": UNKNOWN})
    options = {f"num_{str(name).lower()}s": amount for name, amount in resources.known().items()}
    return Remote(remote.target, options)


def _trials(vm: Interpreter, samples: Obj | None) -> Value:
    count = Const(1) if samples is None else scalar(samples)
    grid = vm.state(_Grid)
    points, grid.points = grid.points, Const(1)
    return UNKNOWN if range_of(count)[0] < 1 else calculate("*", count, points, NOWHERE)


@intrinsic("ray.tune.run")
def _run(vm: Interpreter, call: Call) -> Obj:
    given = Arguments(vm, call, ("run_or_experiment",))
    remote = _as_remote(call.arg(0, "run_or_experiment"), given.value("resources_per_trial"))
    trial = Call(call.span, [given.value("config") or UNKNOWN])
    trials = _trials(vm, given.value("num_samples"))
    remote.run_all(vm, "Ray Tune", trial, trials, given.value("max_concurrent_trials"))
    return UNKNOWN


@intrinsic("ray.tune.Tuner.fit")
def _fit(vm: Interpreter, call: Call) -> Obj:
    given = Arguments(vm, call.without_first(), (), call.arg(0))
    trial = Call(call.span, [given.value("param_space") or UNKNOWN])
    trials = _trials(vm, given.value("tune_config", "num_samples"))
    at_once = given.value("tune_config", "max_concurrent_trials")
    _as_remote(given.value("trainable") or UNKNOWN).run_all(vm, "Ray Tune", trial, trials, at_once)
    return UNKNOWN
