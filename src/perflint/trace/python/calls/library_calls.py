"""Calls a library's function or class by its name, with its model if it has one."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.models.conventions import is_named
from perflint.models.roles import ROLES
from perflint.trace.python.calls.modelled import apply
from perflint.trace.python.domains.data import effort
from perflint.trace.python.domains.data.autograd import Autograd
from perflint.trace.python.machine.objects import Call, Obj, Object
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.externals import new_object

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def call_library(vm: Interpreter, name: str, call: Call, owner: Object | None = None) -> Obj:
    """Call a library's function or class. One without a model changes nothing."""
    model = vm.model(name)
    last = name.rpartition(".")[2]
    if model is None and (is_named("freezes", last) or last == "requires_grad_"):
        vm.process.own(Autograd).has_frozen |= bool(call.args)
    if model is None or model.calls:
        effort.note_named(vm, last, call.span)
    if "async_op" in call.keywords:
        vm.memory.escape(*call.args)  # the operation goes on after the call
    if model is None and owner is None and _is_loader(name, call):
        # Many libraries wrap the usual loader, and differ only in their positional parameters.
        return call_library(vm, ROLES.loader, replace(call, args=call.args[:1]))
    result = apply(vm, name, model, call, None, owner) if model else None
    if result is not None:
        return result
    if model is None and not last[:1].isupper():
        return call.unknown(f"{name.removeprefix('builtins.')}() is not modelled")
    return new_object(vm, name, Arguments(vm, call, model.params if model else ()), owner)


def _is_loader(name: str, call: Call) -> bool:
    last = name.rpartition(".")[2]
    is_class = last[:1].isupper() and is_named("loader_class", last)
    return is_class and "num_workers" in call.keywords
