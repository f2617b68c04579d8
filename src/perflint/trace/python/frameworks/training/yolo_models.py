"""Ultralytics, which chooses its own device, threads, ranks and loader workers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.events import Load
from perflint.core.job import Role
from perflint.core.rates import FIT, THREADED_CALL
from perflint.core.values import UNKNOWN, Basis, Const, Origin, Unknown, Value, number_of, text_of
from perflint.trace.installed.starting import cached_data
from perflint.trace.python.domains.data import tensors
from perflint.trace.python.domains.workers import pools
from perflint.trace.python.machine.objects import NONE, Call, Obj, is_none, scalar, string
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import exact_items
from perflint.trace.python.semantics.externals import construct, library_part
from perflint.trace.python.semantics.passes import mark_epochs

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_MODEL = "ultralytics.Model"
_MOST_THREADS = 8
_DEFAULT_WORKERS = Const(8, Origin(label="Ultralytics' default", basis=Basis.DEFAULT))


def _on_cpu(vm: Interpreter, call: Call) -> bool:
    device = call.arg(None, "device", NONE)
    on_cpu = tensors.device_of(vm, Const("auto") if is_none(device) else device) == "cpu"
    vm.process.off_host |= not on_cpu
    return on_cpu


def _compute(vm: Interpreter, call: Call, long: bool) -> None:
    """On first use it sets torch's count, whatever was asked for; a later call can change that."""
    process, key = vm.process, ("set up", id(call.arg(0)))
    first, events = key not in process.state, vm.timeline.body.events
    if first:
        cpus = process.resources.host_cpus()
        origin = Origin(label="set by Ultralytics on first use", basis=Basis.DEFAULT)
        count = min(_MOST_THREADS, max(1, int(number_of(cpus) or 1) - 1))
        process.choose("torch", Setting("torch", Const(count, origin)))
        for hook in process.state.get(("hooks", key[1]), ()):
            vm.call(hook, Call(call.span, [UNKNOWN]))
    pool, before = process.pool("torch", at=call.span), len(events)
    if not pool.explicit:
        words = "call torch.set_num_threads({n}) after the model's first prediction"
        pool = pool._replace(remedy=type(pool.remedy)(words=words))
    process.compute(call.span, "a YOLO model", pool, (FIT if long else THREADED_CALL).seconds)
    if first:
        process.put(key, () if long else tuple(events[before:]))
    elif pool.explicit:  # the first call was only made so that a count would hold
        for event in process.state[key]:
            process.withdraw(event)


@intrinsic(f"{_MODEL}.add_callback")
def _add_callback(vm: Interpreter, call: Call) -> Obj:
    if (string(call.arg(1, "event")) or "").endswith("_start"):
        key = ("hooks", id(call.arg(0)))
        vm.process.put(key, (*vm.process.state.get(key, ()), call.arg(2, "func")))
    return NONE


@intrinsic(*(f"{_MODEL}.{method}" for method in ("__call__", "predict", "track", "val")))
def _predict(vm: Interpreter, call: Call) -> Obj:
    model = library_part(call.arg(0))
    weights = (string(model.fields.get("model")) if model else None) or ".pt"
    # An exported model runs on another runtime.
    if _on_cpu(vm, call) and weights.endswith((".pt", ".yaml")) and not vm.guessing:
        _compute(vm, call, long=False)
    return call.unknown()


def _ranks(device: Obj) -> Value:
    if (listed := exact_items(device)) is not None:
        return Const(len(listed), device.origin)
    if isinstance(device, Const):
        return Const(str(device.value).count(",") + 1, device.origin)
    return Unknown("the devices are not known")


def _fill_cache(vm: Interpreter, call: Call) -> None:
    """Each rank decodes every image, and keeps them all."""
    if (text_of(scalar(call.arg(None, "cache"))) or "").lower() in ("true", "ram"):
        source, site = string(call.arg(None, "data")) or "", call.site(None, "cache")
        remedy = 'pass cache="disk", whose files all ranks share'
        vm.timeline.emit(
            Load(span=site, data=cached_data(source, site, vm.cwd, remedy, vm.tracing))
        )


@intrinsic(f"{_MODEL}.train")
def _train(vm: Interpreter, call: Call) -> Obj:
    mark_epochs(vm)
    if call.get(None, "cfg") is not None:
        return UNKNOWN  # a file may set the device and the workers
    if _on_cpu(vm, call):
        _compute(vm, call, long=True)
        return UNKNOWN
    resources, asked = vm.process.resources, scalar(call.arg(None, "workers", _DEFAULT_WORKERS))
    gpus = calculate("max", resources.gpu_count(), Const(1), Origin())
    cpus = resources.host_cpus()
    workers = calculate("min", asked, calculate("//", cpus, gpus, cpus.origin), asked.origin)
    site = call.site(None, "workers")
    made = Call(call.span, [UNKNOWN], {"num_workers": workers}, {"num_workers": site})

    def feed() -> Obj:
        _fill_cache(vm, call)
        loader = construct(vm, "torch.utils.data.DataLoader", made)
        for group in vm.iterate(loader, call.span).groups:
            vm.timeline.stop(group)
        return UNKNOWN

    count = Setting("device", _ranks(call.arg(None, "device", NONE)), call.sites.get("device"))
    ranks = pools.Workers(vm, "Ultralytics", call.span, Role.RANKS, count)
    ranks.serial_below, ranks.imports = 2, False
    ranks.serve(vm, feed, UNKNOWN, []).wait(vm)
    return UNKNOWN
