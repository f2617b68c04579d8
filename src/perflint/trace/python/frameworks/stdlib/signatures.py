"""The parameters and annotations of the project's functions, as `inspect` gives them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.values import UNKNOWN, Const
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import OTHER_KEYS, Dictionary, sequence
from perflint.trace.python.semantics.functions import Function

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def _record(vm: Interpreter, **fields: Obj) -> Dictionary:
    made = Dictionary(vm, fields, attributes=True)
    made.entries[OTHER_KEYS] = UNKNOWN
    return made


@intrinsic("typing.get_type_hints", "inspect.get_annotations")
def _hints(vm: Interpreter, call: Call) -> Obj:
    function = call.arg(0)
    return function.annotations(vm) if isinstance(function, Function) else UNKNOWN


@intrinsic("inspect.getfullargspec")
def _full_spec(vm: Interpreter, call: Call) -> Obj:
    if not isinstance(function := call.arg(0), Function):
        return UNKNOWN
    names = (Const(each.name) for each in function.node.parameters if each.kind == "plain")
    return _record(vm, args=sequence(vm, names), annotations=function.annotations(vm))


@intrinsic("inspect.signature")
def _signature(vm: Interpreter, call: Call) -> Obj:
    if not isinstance(function := call.arg(0), Function):
        return UNKNOWN
    hints = function.annotations(vm).entries
    parameters: dict[str, Obj] = {
        each.name: _record(vm, name=Const(each.name), annotation=hints.get(each.name, UNKNOWN))
        for each in function.node.parameters
    }
    return _record(vm, parameters=Dictionary(vm, parameters))
