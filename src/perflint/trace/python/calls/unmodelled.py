"""What can still be told about a call whose callee is unknown."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from perflint.core.command import Setting
from perflint.core.data import DataKind
from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Unknown, Value
from perflint.trace.python.domains.data import networks, tensors
from perflint.trace.python.domains.data.arrays import Array, Tape, arrays_in
from perflint.trace.python.domains.hotness import epochs
from perflint.trace.python.machine.objects import TRUE, Call, Obj, Object, truth, unknown_from
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.containers import OTHER_KEYS, Dictionary, Sequence
from perflint.trace.python.semantics.externals import LibraryObject
from perflint.trace.python.semantics.functions import underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_KEEPING = (
    "append",
    "appendleft",
    "add",
    "put",
    "put_nowait",
    "extend",
    "insert",
    "push",
    "submit",
    "setdefault",
    "register_buffer",
    "send",
    "store",
    "enqueue",
)
# A method that takes one of these is a whole fit.
_RUN_LENGTHS = frozenset({"epochs", "num_epochs", "n_epochs", "max_epochs", "total_timesteps"})


def call_unknown(vm: Interpreter, callee: Value, call: Call) -> Obj:
    reason = callee.reason if isinstance(callee, Unknown) else ""
    return unknown_from(callee, *call.everything(), reason=reason)


def call_method(vm: Interpreter, receiver: Obj, name: str, callee: Unknown, call: Call) -> Obj:
    """A few method names mean the same on nearly everything that ML code holds."""
    if name == "backward":
        tensors.backward(vm, arrays_in(call.everything()), call.span)
    elif "setnumthreads" in name.lower().replace("_", ""):
        # Straight into a native library, as through ctypes: we cannot tell which pool that is.
        for kind, runtime in (key for key in list(vm.process.state) if isinstance(key, tuple)):
            if kind == "loaded":
                vm.process.choose(runtime, Setting(name, Unknown(f"`{name}` may have set it")))
    elif name in _KEEPING:
        for value in call.everything():
            vm.accumulators.escape(value)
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
    elif name == "requires_grad_":
        vm.process.froze_parameters |= truth(call.arg(0, "requires_grad", TRUE)) is not True
    elif name.lstrip("_").startswith("freeze") or (name == "detach_" and _over_layers(vm)):
        vm.process.froze_parameters = True
    else:
        _note_training(vm, receiver, name, call)
    return call_unknown(vm, callee, call)


def _is_awaited(vm: Interpreter, span: Span) -> bool:
    """The tree keeps no `await`, so this looks at the text."""
    if not span.path.endswith(".py"):
        return False
    line = vm.files.text(span.path).split("\n")[span.line - 1 : span.line]
    return "".join(line)[: span.column - 1].rstrip().endswith("await")


def _over_layers(vm: Interpreter) -> bool:
    return bool(vm.passes) and vm.passes[-1].loop.kind is LoopKind.STRUCTURE


def _note_training(vm: Interpreter, receiver: Obj, name: str, call: Call) -> None:
    """What a method's name shows of the loops around it, and of gradients."""
    vm.process.workload.note_unmodelled(name, vm.timeline.place)
    if name in ("fit", "fit_transform", "fit_predict") or not _RUN_LENGTHS.isdisjoint(
        call.keywords
    ):
        epochs.note_fit(vm)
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
        vm.process.grad_enabled &= getattr(manager, "enabled", True) is not False
    elif name == "eval" and "unused operation" in vm.shared:
        from perflint.trace.python.domains.allocation.rebuilds import confirm_rebuilds

        confirm_rebuilds(vm, "unused operation")


def note_backward(vm: Interpreter, node: syntax.Call) -> None:
    """Whatever `backward` is called on, or with, was a tensor in the autograd graph."""
    assert isinstance(node.function, syntax.Attribute)
    subject = node.args[0] if node.args else node.function.value
    if isinstance(subject, syntax.Call) and subject.args:
        subject = subject.args[0]  # scaler.scale(loss)
    names, roots = vm.frame.scope.names, []
    factor = subject.left if isinstance(subject, syntax.Binary) else subject  # loss / steps
    for part in queries.walk(subject):
        if not isinstance(part, syntax.Name):
            continue
        value = names.get(part.name)
        if isinstance(value, Array) and value.tape is not None:
            roots.append(value)
        elif isinstance(value, Sequence) and part is subject:
            roots += arrays_in([value])
        elif (isinstance(value, Array) or type(value) is Unknown) and part is factor:
            vm.store.put(names, part.name, _spent_loss(vm))
            for term in _terms_of(vm, part.name):
                if type(names.get(term)) is Unknown:
                    vm.store.put(names, term, _spent_loss(vm))
    path = queries.path_of(factor) or ()
    # output["loss"] or output.loss: whatever keeps the whole output keeps the loss.
    output = names.get(path[0]) if len(path) == 2 and path[1] != "*" else None
    if isinstance(output, Dictionary) and not getattr(output.entries.get(path[1]), "tape", None):
        output.put(vm, path[1], _spent_loss(vm))
    elif type(output) is Unknown:
        fields: dict[object, Obj] = {path[1]: _spent_loss(vm), OTHER_KEYS: UNKNOWN}
        vm.store.put(names, path[0], Dictionary(vm, fields, attributes=True))
    tensors.backward(vm, roots, vm.span(node.at))


def _spent_loss(vm: Interpreter) -> Array:
    loss = Array(vm, DataKind.TENSOR)
    loss.device, loss.tape = None, Tape(spent=True)
    return loss


def _terms_of(vm: Interpreter, loss: str) -> Iterator[str]:
    """The variables of which the running loop makes a loss, by adding them up or choosing one."""
    body = vm.passes[-1].body if vm.passes and vm.passes[-1].frame is vm.frame else ()
    pending = [
        line.value
        for line in queries.walk(body)
        if isinstance(line, syntax.Assign) and queries.path_of(line.targets[0]) == (loss,)
    ]
    for part in pending:
        if isinstance(part, syntax.Name):
            yield part.name
        elif isinstance(part, syntax.Conditional):
            pending += (part.then, part.otherwise)
        elif isinstance(part, syntax.Binary) and part.op == "+":
            pending += (part.left, part.right)


def multiply_matrices(vm: Interpreter, left: Value, right: Value, span: Span) -> Value:
    """`@` on values of unknown type is BLAS where NumPy is the only array library in use."""
    state = vm.process.state
    if ("loaded", "openblas") in state and ("loaded", "torch") not in state:
        tensors.busy(vm, "openblas", [], span, "a matrix product")
    return unknown_from(left, right)
