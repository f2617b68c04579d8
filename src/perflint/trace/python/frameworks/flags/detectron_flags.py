"""The argument parser that Detectron2 gives every training script."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.values import Const, Origin
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.machine.registry import intrinsic

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_DEFAULTS: dict[str, str | int] = {
    "--config-file": "",
    "--num-gpus": 1,
    "--num-machines": 1,
    "--machine-rank": 0,
    "--dist-url": "auto",
}


@intrinsic("detectron2.engine.default_argument_parser")
@intrinsic("detectron2.engine.defaults.default_argument_parser")
def _parser(vm: Interpreter, call: Call) -> Obj:
    span = call.span
    parser = vm.call(vm.importer.resolve("argparse.ArgumentParser", span), Call(span))

    def add(name: str, **keywords: Obj) -> None:
        vm.call_method(parser, "add_argument", Call(span, [Const(name)], keywords))

    for flag, default in _DEFAULTS.items():
        kind = vm.importer.resolve(f"builtins.{type(default).__name__}", span)
        add(flag, type=kind, default=Const(default, Origin(span)))
    for flag in ("--resume", "--eval-only"):
        add(flag, action=Const("store_true"))
    add("opts", nargs=vm.importer.resolve("argparse.REMAINDER", span))
    return parser
