"""A recurrent model's state, which one step hands to the next."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.trace.python.domains.data import networks, tensors
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.parsing import queries, syntax

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

REMEDY = "detach the state between the steps, and drop retain_graph=True"


def state_of(target: syntax.Expr, call: syntax.Expr) -> queries.Path | None:
    """The variable that a call is given and then assigned to: the first, if they are a tuple."""
    if not isinstance(call, syntax.Call):
        return None
    given = [*call.args, *(value for _, value in call.keywords)]
    paths = {queries.path_of(part) for each in given for part in _items(each)} - {None}
    path = next((p for part in _items(target) if (p := queries.path_of(part)) in paths), None)
    return path if path and "*" not in path else None


def _items(node: syntax.Expr) -> tuple[syntax.Expr, ...]:
    return node.items if isinstance(node, syntax.Display) else (node,)


def is_never_cut(
    vm: Interpreter, target: syntax.Expr, call: syntax.Expr, passes: list[Pass]
) -> bool:
    """Whether a network makes the state, and no line of it or of the loop could detach that."""
    assert isinstance(call, syntax.Call)
    network = vm.evaluate(call.function) if queries.path_of(call.function) else None
    if network is None or not tensors.is_network(network):
        return False
    own = getattr(network, "cls", None)
    if own is not None and any(map(networks.may_detach, own.scope.names.values())):
        return False
    name = (state_of(target, call) or ("",))[-1]
    regions = [each.body for each in passes]
    regions += [vm.frame.body] if passes[-1].frame is not vm.frame else []
    for node in queries.walk(tuple(regions)):
        if queries.called_name(node) == "detach_":
            return False
        if isinstance(node, syntax.Assign) and node.value is not call:
            parts = queries.walk(node.targets)
            if any((queries.path_of(part) or ("",))[-1] == name for part in parts):
                return False
    return True


def retains_graph(vm: Interpreter) -> bool:
    """Whether the current line passes `retain_graph=True`."""
    calls = (each for each in queries.walk(vm.frame.statement) if isinstance(each, syntax.Call))
    return any(
        name == "retain_graph" and isinstance(value, syntax.Literal) and value.value is True
        for call in calls
        for name, value in call.keywords
    )
