"""torchrun, called as a function."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.values import UNKNOWN, Const
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import exact_items, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@intrinsic("torch.distributed.run.parse_args")
def _parse_args(vm: Interpreter, call: Call) -> Obj:
    words = exact_items(call.arg(0, "args"))
    return UNKNOWN if words is None else sequence(vm, words)


@intrinsic("torch.distributed.run.run", "torch.distributed.run.main")
def _run(vm: Interpreter, call: Call) -> Obj:
    if words := exact_items(call.arg(0, "args")):
        line = Call(call.span, [sequence(vm, [Const("torchrun"), *words])])
        vm.call(vm.importer.resolve("subprocess.run", call.span), line)
    return UNKNOWN
