"""Launchers that a program starts by calling their `main`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from perflint.core.values import Const
from perflint.trace.python.frameworks.stdlib.command_lines import run_words
from perflint.trace.python.machine.objects import NONE, Call, Obj, is_none
from perflint.trace.python.machine.registry import CALLS
from perflint.trace.python.semantics.containers import SliceKey, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def _launch(module: str, vm: Interpreter, call: Call) -> Obj:
    given, span = call.arg(0, "args", NONE), call.span
    if is_none(given):
        given = vm.item(vm.importer.resolve("sys.argv", span), SliceKey(Const(1), NONE, NONE), span)
    words = sequence(vm, map(Const, ("python", "-m", module)))
    line = words.operate(vm, "+", words, given, span) or NONE
    if run_words(vm, line, vm.process.env, vm.cwd, span) is None and not vm.partial:
        vm.gap(span, f"what {module} is told to start is not known")
    return NONE


for _module in ("torch.distributed.run", "torch.distributed.launch", "deepspeed.launcher.runner"):
    CALLS[f"{_module}.main"] = partial(_launch, _module)
