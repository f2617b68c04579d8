"""Notes what a call hands to code that is not followed, and then makes the call."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.values import Unknown, Value
from perflint.trace.python.calls import library_calls, main_work, unmodelled
from perflint.trace.python.domains.stated.estimators import fit_on_workers
from perflint.trace.python.domains.workers.loaders import Loader
from perflint.trace.python.machine.objects import Call, Obj, Object
from perflint.trace.python.semantics.externals import library_part

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def call_library(vm: Interpreter, name: str, call: Call, owner: Object | None) -> Obj:
    result = library_calls.call_library(vm, name, call, owner)
    if isinstance(loader := getattr(result, "workers", None), Loader):
        vm.stated.note_loader(loader.count)
    elif vm.model(name) is None:
        vm.stated.handed_over(name, call)
        main_work.note_library_call(vm, name, name.rpartition(".")[2], call.span)
    return result


def call_unknown(vm: Interpreter, callee: Value, call: Call) -> Obj:
    vm.stated.handed_over("", call)
    return unmodelled.call_unknown(vm, callee, call)


def call_method(vm: Interpreter, receiver: Obj, name: str, callee: Unknown, call: Call) -> Obj:
    vm.stated.handed_over(name, call, receiver)
    if (part := library_part(receiver)) and part.types and not part.modelled:
        main_work.note_library_call(vm, part.types[0], name, call.span)
    fit_on_workers(vm, receiver, name, call)
    return unmodelled.call_method(vm, receiver, name, callee, call)
