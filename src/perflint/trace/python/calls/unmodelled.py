"""What can still be told about a call whose callee is unknown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.command import Setting
from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import Unknown, Value
from perflint.models.conventions import is_named
from perflint.trace.guesses import note_guess
from perflint.trace.python.domains.allocation.rebuilds import confirm_operation
from perflint.trace.python.domains.data import effort, networks, tensors
from perflint.trace.python.domains.data.arrays import arrays_in
from perflint.trace.python.domains.data.autograd import Autograd
from perflint.trace.python.domains.hotness import epochs
from perflint.trace.python.domains.workers import pipes
from perflint.trace.python.machine.objects import TRUE, Call, Obj, Object, truth, unknown_from
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.externals import LibraryObject
from perflint.trace.python.semantics.functions import underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def call_unknown(vm: Interpreter, callee: Value, call: Call) -> Obj:
    if call.args:
        effort.note_unknown_callee(vm, call.span)
    return _unknown_result(callee, call)


def _unknown_result(callee: Value, call: Call) -> Obj:
    reason = callee.reason if isinstance(callee, Unknown) else ""
    return unknown_from(callee, *call.everything(), reason=reason)


def call_method(vm: Interpreter, receiver: Obj, name: str, callee: Unknown, call: Call) -> Obj:
    """A few method names mean the same on nearly everything that ML code holds."""
    if name == "backward":
        tensors.backward(vm, arrays_in(call.everything()), call.span)
    elif is_named("sets_threads", name):
        # Straight into a native library, as through ctypes: we cannot tell which pool that is.
        for kind, runtime in (key for key in list(vm.process.state) if isinstance(key, tuple)):
            if kind == "loaded":
                vm.process.choose(runtime, Setting(name, Unknown(f"`{name}` may have set it")))
    elif is_named("keeps", name):
        for value in call.everything():
            vm.memory.escape(value)
        if name == "send":
            pipes.note_send(vm)
    elif name == "run_in_executor" and isinstance(call.arg(0), Object):
        future = vm.call_method(call.arg(0), "submit", call.without_first())
        if vm.passes and vm.passes[-1].frame is vm.frame and _is_awaited(vm, call.span):
            vm.call_method(future, "result", Call(call.span))
    elif name == "register_forward_hook":
        return networks.add_hook(vm, receiver, call)
    elif name == "cuda":
        return tensors.move(vm, receiver, "gpu")
    elif name == "to" and (place := call.get(0, "device")) and not tensors.is_dtype(place):
        return tensors.move(vm, receiver, tensors.device_of(vm, place))
    elif _freezes(vm, name, call):
        vm.process.own(Autograd).has_frozen = True
    else:
        _note_training(vm, receiver, name, call)
    return _unknown_result(callee, call)


def _is_awaited(vm: Interpreter, span: Span) -> bool:
    calls = (each for each in queries.walk(vm.frame.statement) if isinstance(each, syntax.Call))
    return any(each.awaited and each.at == span[1:] for each in calls)


def _freezes(vm: Interpreter, name: str, call: Call) -> bool:
    if name == "requires_grad_":
        return truth(call.arg(0, "requires_grad", TRUE)) is not True
    if is_named("freezes", name):
        note_guess(vm.tracing, "freezes", name, call.span)
        return True
    return name == "detach_" and bool(vm.passes) and vm.passes[-1].loop.kind is LoopKind.STRUCTURE


def _note_training(vm: Interpreter, receiver: Obj, name: str, call: Call) -> None:
    """What a method's name shows of the loops around it, and of gradients."""
    effort.note_named(vm, name, call.span)
    if is_named("fit", name) or any(is_named("run_length", key) for key in call.keywords):
        epochs.note_fit(vm, call.span)
    elif name in ("step", "apply_gradients") and vm.passes:
        if underlying(closure := call.arg(0, "closure")) is not None:
            vm.call(closure, Call(call.span))  # an optimiser evaluates it at least once
        epochs.note_update(vm)
        vm.passes[-1].trains |= name == "apply_gradients"
    elif name == "parameters" and isinstance(receiver, LibraryObject) and not receiver.modelled:
        tensors.adopt(vm, receiver)
    elif name == "wait":
        epochs.note_wait(vm, call.arg(0, "timeout"))
    elif name in ("enter_context", "__enter__"):
        # We do not see where such a block ends, and take gradients to stay off.
        manager = call.arg(0, default=receiver)
        vm.process.own(Autograd).is_enabled &= getattr(manager, "enabled", True) is not False
    elif name == "eval":
        confirm_operation(vm)
