"""PyTorch-Ignite: the engine's loop, and loaders whose workers are shared out among the ranks."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, derived, number_of
from perflint.trace.python.domains.data import tensors
from perflint.trace.python.domains.workers import callbacks
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    Object,
    is_none,
    merge,
    scalar,
)
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.externals import construct

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class Engine(Object):
    def __init__(self, step: Obj) -> None:
        self.step = step

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return Native(self._run) if name == "run" else UNKNOWN

    def _run(self, vm: Interpreter, call: Call) -> Obj:
        seen = vm.iterate(call.arg(0, "data"), call.span)
        with callbacks.serving(vm, call.span, LoopKind.BATCHES):
            vm.call(self.step, Call(call.span, [self, merge(seen.samples)]))
        for group in seen.groups:
            vm.timeline.stop(group)
        return UNKNOWN


@intrinsic("ignite.engine.Engine")
def _engine(vm: Interpreter, call: Call) -> Obj:
    return Engine(call.arg(0, "process_function"))


def _supervised(position: int, vm: Interpreter, call: Call) -> Obj:
    if not is_none(device := call.arg(position, "device", NONE)):
        tensors.move(vm, UNKNOWN, tensors.device_of(vm, device))
    model = call.arg(0, "model")
    return Engine(Native(lambda vm, step: vm.call(model, Call(step.span, [UNKNOWN]))))


intrinsic("ignite.engine.create_supervised_trainer")(partial(_supervised, 3))
intrinsic("ignite.engine.create_supervised_evaluator")(partial(_supervised, 2))


@intrinsic("ignite.distributed.auto_dataloader")
def _auto_dataloader(vm: Interpreter, call: Call) -> Obj:
    if (given := call.get(None, "num_workers")) is not None:
        asked = scalar(given)
        ranks = number_of(vm.process.env.get("LOCAL_WORLD_SIZE") or vm.process.ranks)
        if ranks is None or vm.partial:
            asked = Unknown("it is divided among an unknown number of ranks")
        elif ranks > 1 and (number_of(asked) or ranks) >= ranks:
            origin = derived(None, asked)
            rounded_up = calculate("+", asked, Const(int(ranks) - 1), origin)
            asked = calculate("//", rounded_up, Const(int(ranks)), origin)
        call = replace(call, keywords={**call.keywords, "num_workers": asked})
    return construct(vm, "torch.utils.data.DataLoader", call)
