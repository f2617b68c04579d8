"""LitServe, which starts its workers once for each device."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.values import UNKNOWN, Const, Value, number_of
from perflint.trace.python.domains.workers import pools
from perflint.trace.python.machine.objects import Object, scalar, string
from perflint.trace.python.semantics.arguments import Arguments

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def _for_each_device(vm: Interpreter, workers: pools.Workers, arguments: Arguments) -> None:
    each, devices = workers.count.value, _devices(vm, arguments)
    if number_of(devices) != 1:
        origin = each.origin._replace(parents=(each.origin, devices.origin), editable=False)
        workers.count = workers.count._replace(
            name="workers_per_device x devices", value=calculate("*", each, devices, origin)
        )


def _devices(vm: Interpreter, arguments: Arguments) -> Value:
    """The CPU is one device, whatever `devices` says."""
    gpus = vm.process.resources.gpu_count()
    accelerator = string(arguments.value("accelerator") or Const("auto"))
    if number_of(gpus) == 0 or (accelerator or "").lower() == "cpu":
        return Const(1)
    if accelerator is None:
        return UNKNOWN
    devices = arguments.value("devices") or Const("auto")
    if isinstance(devices, Object):
        return vm.length(devices, arguments.call.span)
    return gpus if string(devices) == "auto" else scalar(devices)


pools.POOL_KINDS["litserve"] = _for_each_device
