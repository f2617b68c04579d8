"""Composer's Trainer, which runs the loaders that it is given."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.values import UNKNOWN
from perflint.trace.python.evaluation import loops
from perflint.trace.python.machine.frames import Flow
from perflint.trace.python.machine.objects import Call, Obj, Object
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.externals import library_part

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@intrinsic("composer.Trainer.fit")
def _fit(vm: Interpreter, call: Call) -> Obj:
    trainer = library_part(call.arg(0))
    vm.process.trains = True
    for name in ("train_dataloader", "eval_dataloader"):
        loader = call.get(None, name) or (trainer.fields.get(name) if trainer else None)
        if isinstance(loader, Object):
            loops.repeat(vm, vm.iterate(loader, call.span), call.span, (), lambda batch: Flow.NEXT)
    return UNKNOWN
