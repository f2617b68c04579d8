"""torch's devices, gradient modes and process groups."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.events import Compute
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Bounds, Const, Origin, Trait, Value, range_of, with_origin
from perflint.trace.python.domains.data import buffers, loading, tensors
from perflint.trace.python.domains.data.arrays import arrays_in
from perflint.trace.python.domains.data.autograd import Autograd
from perflint.trace.python.machine.launch import Launch
from perflint.trace.python.machine.objects import (
    NONE,
    TRUE,
    Call,
    Obj,
    Object,
    boolean,
    integer,
    truth,
    unknown_from,
)
from perflint.trace.python.machine.registry import CALLS, VALUES_OF_PATHS, intrinsic
from perflint.trace.python.semantics import externals
from perflint.trace.python.semantics.functions import as_decorator, underlying
from perflint.trace.python.semantics.text import map_text, spelling

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class GradientMode(Object):
    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self.restores: bool | None = None

    def covering(self, other: Obj) -> Object | None:
        """Code picks `no_grad` or `inference_mode` by torch's version, which is no second path."""
        return self if isinstance(other, GradientMode) and vars(other) == vars(self) else None

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        process = vm.process
        before = process.own(Autograd).is_enabled if self.restores is None else self.restores
        process.own(Autograd).is_enabled = self.enabled
        try:
            body(NONE)
        finally:
            process.own(Autograd).is_enabled = before

    def call(self, vm: Interpreter, call: Call) -> Obj:
        return as_decorator(self, call)


def _mode(enabled: bool, vm: Interpreter, call: Call) -> Obj:
    mode = GradientMode(enabled)
    return mode.call(vm, call) if underlying(call.arg(0)) else mode


CALLS["torch.no_grad"] = CALLS["torch.inference_mode"] = partial(_mode, False)
CALLS["torch.enable_grad"] = partial(_mode, True)


@intrinsic("torch.set_grad_enabled", "torch.autograd.set_grad_enabled")
@intrinsic("torch._C._set_grad_enabled")
def _set_grad_enabled(vm: Interpreter, call: Call) -> Obj:
    mode = GradientMode(truth(call.arg(0, "mode")) is True)
    mode.restores, vm.process.own(Autograd).is_enabled = (
        vm.process.own(Autograd).is_enabled,
        mode.enabled,
    )
    return mode


@intrinsic("torch.autograd.grad")
def _grad(vm: Interpreter, call: Call) -> Obj:
    tensors.backward(vm, arrays_in(call.args[:1]), call.span)
    return UNKNOWN


def _sized(name: str, vm: Interpreter, call: Call) -> Obj:
    """Given several numbers, the old constructors make a blank tensor of that shape."""
    is_shape = len(call.args) > 1 and not any(isinstance(each, Object) for each in call.args)
    return externals.construct(vm, "torch.empty" if is_shape else name, call)


for _name in ("torch.Tensor", "torch.FloatTensor"):
    CALLS[_name] = partial(_sized, _name)


@intrinsic("torch.device")
def _device(vm: Interpreter, call: Call) -> Obj:
    """A device is the string that names it."""
    name = call.arg(0, "type")
    return Const(f"cuda:{integer(name)}") if integer(name) is not None else name


def _device_index(vm: Interpreter, device: Obj) -> Obj:
    """Each rank has a GPU of its own, unless the code spells out a number."""
    kind, _, number = spelling(device).partition(":")
    if kind not in ("cuda", "xpu", "npu"):
        return unknown_from(device)
    if number.isdecimal():
        return Const(int(number))
    last = range_of(vm.process.ranks)[1] - 1
    return Bounds(0, last, Origin(traits=Trait.RANK)) if last > 0 else UNKNOWN


VALUES_OF_PATHS["type"] = lambda vm, device: map_text(device, lambda name: name.partition(":")[0])
VALUES_OF_PATHS["index"] = _device_index


@intrinsic("torch._subclasses.FakeTensorMode", "torch._subclasses.fake_tensor.FakeTensorMode")
def _fake_tensors(vm: Interpreter, call: Call) -> Obj:
    """Its tensors have no storage, like those of the meta device."""
    return loading.FAKE_TENSORS


def _gpus(vm: Interpreter) -> Value:
    return vm.process.resources.gpu_count()


@intrinsic("torch.cuda.device_count", "torch.accelerator.device_count")
def _device_count(vm: Interpreter, call: Call) -> Obj:
    count, body = _gpus(vm), vm.timeline.body

    def conclude() -> None:
        # One that finds too few GPUs often stops there, before it has put anything on them.
        body.on_gpu |= not body.groups and not any(isinstance(e, Compute) for e in body.events)

    vm.process.at_exit.append(conclude)
    return with_origin(count, count.origin._replace(span=call.span, label="device_count()"))


def _device_checks(*kinds: str) -> list[str]:
    hubs = ("transformers.utils.is_torch_", "transformers.is_torch_", "accelerate.utils.is_")
    return [f"{hub}{kind}_available" for hub in hubs for kind in kinds]


@intrinsic("torch.xpu.is_available", *_device_checks("xpu", "npu", "mlu"))
def _has_other_devices(vm: Interpreter, call: Call) -> Obj:
    """The hardware's GPUs are taken for CUDA's, since their number is all that matters."""
    return boolean(False)


@intrinsic("torch.cuda.is_available", "torch.accelerator.is_available", *_device_checks("cuda"))
def _is_available(vm: Interpreter, call: Call) -> Obj:
    return boolean(truth(_gpus(vm)))


@intrinsic("torch.backends.mps.is_available", "torch.mps.is_available", *_device_checks("mps"))
def _has_metal(vm: Interpreter, call: Call) -> Obj:
    return boolean(None if vm.tracing.hardware.os == "macos" else False)


@intrinsic("torch.set_default_device", "torch.set_default_tensor_type")
def _set_default_device(vm: Interpreter, call: Call) -> Obj:
    vm.process.put(buffers.DEFAULT_DEVICE, call.arg(0))
    return _set_device(vm, call)


@intrinsic("torch.cuda.set_device")
def _set_device(vm: Interpreter, call: Call) -> Obj:
    vm.process.off_host |= tensors.device_of(vm, call.arg(0)) != "cpu"
    return NONE


@intrinsic("torch.accelerator.set_device_index", "torch.accelerator.set_device_idx")
def _set_accelerator(vm: Interpreter, call: Call) -> Obj:
    vm.process.off_host = True
    return NONE


@intrinsic("torch.distributed.init_process_group")
def _init_process_group(vm: Interpreter, call: Call) -> Obj:
    vm.process.joins_ranks = True
    vm.process.put("process group", TRUE)
    if vm.process.parent is None and call.get(None, "world_size") is None:
        vm.state(Launch).expects_launcher = True
    return NONE


@intrinsic("torch.distributed.is_initialized")
def _is_initialized(vm: Interpreter, call: Call) -> Obj:
    # A framework may have joined the ranks on the program's behalf.
    several = range_of(vm.process.ranks)[1] > 1
    return UNKNOWN if vm.partial else boolean("process group" in vm.process.state or several)


@intrinsic("torch.nn.parallel.DistributedDataParallel")
def _data_parallel(vm: Interpreter, call: Call) -> Obj:
    vm.process.joins_ranks = True
    vm.state(Launch).expects_launcher |= vm.process.parent is None and vm.process.off_host
    return externals.construct(vm, "torch.nn.parallel.DistributedDataParallel", call)
