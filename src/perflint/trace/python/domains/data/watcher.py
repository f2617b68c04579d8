"""Tells the interpreter what networks, devices and gradients make of its operations."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from perflint.core.data import Data
from perflint.core.spans import Span
from perflint.core.values import Const, Value
from perflint.models.roles import ROLES
from perflint.trace.python.domains.data import buffers, graphs, loading, losses, tensors
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.domains.data.autograd import Autograd
from perflint.trace.python.machine.objects import (
    Call,
    Obj,
    Object,
    options_of,
    string,
    truth,
    unknown_from,
)
from perflint.trace.python.parsing import queries, syntax

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class TensorWatcher:
    def __init__(self, vm: Interpreter) -> None:
        self.vm = vm

    def is_network(self, value: Obj) -> bool:
        return tensors.is_network(value)

    def run_network(self, network: Obj, call: Call, forward: Callable[[], Obj]) -> Obj:
        return tensors.run_network(self.vm, network, call, forward)

    def calling(self, node: syntax.Call) -> None:
        if queries.called_name(node) == "backward":
            losses.note_backward(self.vm, node)

    def setting_attribute(self, name: str, value: Obj) -> None:
        if name == "requires_grad" and truth(value) is not True:
            self.vm.process.own(Autograd).has_frozen = True

    def on_device(self, manager: Obj, source: syntax.Expr) -> AbstractContextManager[None] | None:
        if "meta" in map(string, options_of(manager)):
            # A choice of devices is meta on all ranks but the first, as a rule.
            device = manager if isinstance(manager, Const) else Const("meta")
            return buffers.default_device(self.vm, device)
        if not isinstance(manager, Object) and buffers.is_device(self.vm, manager, source):
            return buffers.default_device(self.vm, manager)
        return None

    def multiply(self, left: Value, right: Value, span: Span) -> Value:
        """It is a product of arrays where no library of tensors is in use."""
        state = self.vm.process.state
        if ("loaded", ROLES.array_runtime) in state and (
            "loaded",
            ROLES.tensor_runtime,
        ) not in state:
            tensors.busy(self.vm, ROLES.array_runtime, [], span, "a matrix product")
        return unknown_from(left, right)

    def call_method(self, array: Array, name: str, call: Call) -> Obj:
        return tensors.call_method(self.vm, array, name, call)

    def arithmetic(self, array: Array, op: str, operands: list[Obj], span: Span) -> Obj:
        return tensors.arithmetic(self.vm, array, op, operands, span)

    def filling(self, array: Array, key: Obj) -> None:
        loading.note_row(self.vm, array, key)

    def count_in_file(self, data: Data | None, what: str) -> Value | None:
        return graphs.count_in_file(self.vm, data, what)

    def mode(self) -> object:
        return self.vm.process.own(Autograd).is_enabled
