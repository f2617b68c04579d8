"""What the text around a call shows of a network: that it is trained, and what is hooked to it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN
from perflint.models.conventions import is_named
from perflint.models.roles import ROLES
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, Object
from perflint.trace.python.machine.store import MISSING, Slots
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.externals import LibraryObject, library_part
from perflint.trace.python.semantics.functions import underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

NETWORK = ROLES.network.type


@dataclass(slots=True)
class Networks:
    """What a run has shown of its networks."""

    trained: set[LibraryObject | None] = field(default_factory=set)
    hooks: Slots | None = None  # the forward hooks that are in place
    widest: float = 0  # a layer's outputs for each input; infinite for any but a linear one
    heaviest: float | None = None  # the work of a forward pass, in elements
    is_small: bool = False  # the running pass has too little work to share out
    depth: int = 0  # how many calls of networks are under way


def note_parameters(vm: Interpreter, network: Obj | None, span: Span) -> None:
    """A network whose parameters go to an optimiser is trained, whatever else is frozen."""
    line = vm.frame.statement
    for node in queries.walk(line) if isinstance(line, syntax.Assign | syntax.Return) else ():
        if isinstance(node, syntax.Call) and queries.within(span[1:], node.at):
            has_rate = any(name == "lr" for name, _ in node.keywords)
            if has_rate or "optim" in (queries.path_of(node.function) or ()):
                vm.state(Networks).trained.add(library_part(network))


def has_optimiser(vm: Interpreter) -> bool:
    return bool(vm.state(Networks).trained)


def is_trained(vm: Interpreter, network: Obj) -> bool:
    return library_part(network) in vm.state(Networks).trained


def may_detach(code: Obj) -> bool:
    """Whether a function's text switches gradients off, or takes a tensor out of its graph."""
    function = underlying(code)
    if function is None:
        return False
    parts = queries.walk((*function.node.decorators, *function.node.body))
    return any(map(_detaches, parts))


def _detaches(node: object) -> bool:
    if isinstance(node, syntax.Return):
        return queries.calls_a(node.value, "plain_value")
    if isinstance(node, syntax.Attribute):
        return node.name in ("detach", "detach_", "data") or is_named("gradient_mode", node.name)
    return isinstance(node, syntax.Name) and is_named("gradient_mode", node.name)


class Hook(Object):
    """A forward hook, and the handle that removes it."""

    def __init__(self, network: LibraryObject, function: Obj, among: Slots) -> None:
        self.network, self.function, self.among = network, function, among

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return Native(self._remove) if name == "remove" else UNKNOWN

    def _remove(self, vm: Interpreter, call: Call) -> Obj:
        vm.store.put(self.among, self, MISSING)
        return NONE


def add_hook(vm: Interpreter, receiver: Obj, call: Call) -> Obj:
    """A hook on a layer that we do not follow runs when the network around it does."""
    network = _as_network(receiver) or _owner(vm, call.span)
    if network is None:
        return UNKNOWN
    known = vm.state(Networks)
    if known.hooks is None:
        known.hooks = vm.store.slots()
    hook = Hook(network, call.arg(0, "hook"), known.hooks)
    vm.store.put(known.hooks, hook, hook)
    return hook


def run_hooks(vm: Interpreter, network: Obj, output: Array, span: Span) -> None:
    part = library_part(network)
    for hook in [each for each in vm.state(Networks).hooks or () if each.network is part]:
        vm.call(hook.function, Call(span, [UNKNOWN, UNKNOWN, output]))


def _as_network(value: Obj | None) -> LibraryObject | None:
    part = library_part(value)
    return part if part is not None and NETWORK in part.types else None


def _owner(vm: Interpreter, span: Span) -> LibraryObject | None:
    """The network at the start of `net.a[0].method()`, or of the loop that gives the layer."""
    calls = (each for each in queries.walk(vm.frame.statement) if isinstance(each, syntax.Call))
    layer = next((each.function for each in calls if each.at == span[1:]), None)
    found, root = _last_network(vm, layer)
    for loop in () if found else queries.walk(vm.frame.body):
        if isinstance(loop, syntax.For) and any(each is layer for each in queries.walk(loop.body)):
            names = (each for each in queries.walk(loop.target) if isinstance(each, syntax.Name))
            if any(each.name == root for each in names):
                found = _last_network(vm, loop.source)[0]
    return found


def _last_network(vm: Interpreter, node: syntax.Expr | None) -> tuple[LibraryObject | None, str]:
    """The innermost network along a chain of attributes, and the chain's first name."""
    found = None
    while isinstance(node, syntax.Call | syntax.Attribute | syntax.Subscript):
        node = node.function if isinstance(node, syntax.Call) else node.value
        if found is None and queries.path_of(node):
            found = _as_network(vm.evaluate(node))
    return found, node.name if isinstance(node, syntax.Name) else ""
