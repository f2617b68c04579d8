"""The settings that a script hands to Weights & Biases and then reads back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Unknown
from perflint.trace.python.frameworks.config.loaders import loaded
from perflint.trace.python.frameworks.options.trees import AttributeDict, merge_into
from perflint.trace.python.machine.objects import NONE, Call, Obj, string
from perflint.trace.python.machine.registry import intrinsic, intrinsic_value
from perflint.trace.python.semantics.containers import OTHER_KEYS, Dictionary

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@dataclass(slots=True)
class _Run:
    config: Obj = UNKNOWN
    is_swept: bool = False


@intrinsic("wandb.init")
def _init(vm: Interpreter, call: Call) -> Obj:
    config = vm.state(_Run).config = AttributeDict(vm)
    config.entries[OTHER_KEYS] = Unknown("a sweep may set it")
    given = call.arg(None, "config", NONE)
    merge_into(vm, config, loaded(vm, given, "yaml", is_path=True) if string(given) else given)
    if vm.state(_Run).is_swept:
        config.invalidate(vm, "a sweep may set it")
    run = Dictionary(vm, {"config": config}, attributes=True)
    run.entries[OTHER_KEYS] = UNKNOWN
    return run


@intrinsic("wandb.agent")
def _agent(vm: Interpreter, call: Call) -> Obj:
    vm.state(_Run).is_swept = True
    return vm.call(call.arg(1, "function"), Call(call.span))


@intrinsic_value("wandb.config")
def _config(vm: Interpreter, span: Span) -> Obj:
    return vm.state(_Run).config
