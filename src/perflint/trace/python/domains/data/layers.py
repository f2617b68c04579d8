"""What a network's layers show: whether they have weights, and how little work they are."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from perflint.core.data import DataKind
from perflint.core.values import UNKNOWN, Const, range_of
from perflint.models.conventions import is_named
from perflint.models.roles import ROLES
from perflint.trace.python.domains.data import networks, tensors
from perflint.trace.python.domains.data.arrays import MAP_WIDTH, SAME_WIDTH, Array
from perflint.trace.python.machine.objects import Call, Native, Obj, scalar
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.externals import LibraryObject

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_TRANSFORMS = (".transforms.", ".augmentation.")


def note_made(vm: Interpreter, name: str, arguments: Arguments, made: Obj | None) -> None:
    """A library's call has returned something, which may be a layer."""
    is_layer = isinstance(made, LibraryObject) and tensors.NETWORK in made.types
    parts = arguments.call.args if name == ROLES.network.chain else []
    chain = bool(parts) and not arguments.call.more_args and all(map(_is_weightless, parts))
    if is_layer and isinstance(made, LibraryObject) and arguments.receiver is None:
        made.width = _width_of(name, arguments, parts)
    if name == f"{tensors.NETWORK}.parameters":
        networks.note_parameters(vm, arguments.receiver, arguments.call.span)
    elif isinstance(made, LibraryObject) and (
        chain or made.types[1:2] == (ROLES.network.weightless,)
    ):
        made.fields["module"] = Native(_without_weights)
    elif name == ROLES.network.parameter or (
        is_layer and arguments.receiver is None and name not in ROLES.network.containers
    ):
        width = range_of(scalar(arguments.value("out_features")))[1]
        known = vm.state(networks.Networks)
        known.widest = max(known.widest, width if name == ROLES.network.linear else math.inf)


def _width_of(name: str, arguments: Arguments, parts: list[Obj]) -> float:
    """A linear layer's outputs, or those of the last layer with weights in a chain."""
    if name == ROLES.network.linear:
        return range_of(scalar(arguments.value("out_features")))[1]
    if is_named("convolution", name.rpartition(".")[2]):
        return MAP_WIDTH
    if is_named("normalisation", name.rpartition(".")[2]):
        return SAME_WIDTH
    widths = (getattr(part, "width", math.inf) for part in parts[::-1] if not _is_weightless(part))
    last = next((width for width in widths if width != SAME_WIDTH), math.inf)
    return math.inf if arguments.call.more_args else last


def _is_weightless(layer: Obj) -> bool:
    if not isinstance(layer, LibraryObject):
        return False
    return ROLES.network.weightless in layer.types or any(
        word in layer.types[0] for word in _TRANSFORMS
    )


def _without_weights(vm: Interpreter, call: Call) -> Obj:
    """A loss or an activation adds no graph to inputs that have none."""
    known = all(isinstance(each, Array | Const) for each in call.everything())
    if call.more_args or not known:
        return UNKNOWN
    return tensors.result_of(vm, DataKind.TENSOR, call.everything())
