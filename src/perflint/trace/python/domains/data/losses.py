"""What a call of `backward` shows of the values around it: that they were losses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from perflint.core.data import DataKind
from perflint.core.values import UNKNOWN, Unknown
from perflint.trace.python.domains.data import tensors
from perflint.trace.python.domains.data.arrays import Array, Tape, arrays_in
from perflint.trace.python.machine.objects import Obj
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.containers import OTHER_KEYS, Dictionary, Sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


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
