"""Sets of processes that each serve a pipe, as an agent's environments do."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.job import Group, Role
from perflint.trace.python.machine.objects import Obj

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@dataclass(slots=True)
class _Pipes:
    # By the function that they run, the sets with the object whose method started each.
    servers: dict[object, list[tuple[Group, Obj | None]]] = field(default_factory=dict)
    in_steady_use: set[int] = field(default_factory=set)  # objects that send on every pass


def note_servers(vm: Interpreter, function: object, group: Group) -> None:
    """Sets that run one function, as for training and evaluation, are asked in turn.

    One that is asked only now and then is idle beside one that is asked on every pass, and
    so are such environments in a program that learns from a loader's workers.
    """
    pipes, owner = vm.state(_Pipes), _receiver(vm)
    known = pipes.servers.setdefault(function, [])
    earlier = [each for each, _ in known if each.place.calls != group.place.calls]
    known.append((group, owner))
    body = vm.timeline.body

    def settle() -> None:
        steady = [each for each, holder in known if id(holder) in pipes.in_steady_use]
        evaluates = group.environments and any(each.role is Role.LOADER for each in body.groups)
        if (steady or evaluates) and owner is not None and group not in steady:
            group.io_bound = True
            return
        for each in earlier:
            each.ends = min(each.ends or group.begins, group.begins)

    vm.process.at_exit.append(settle)


def note_send(vm: Interpreter) -> None:
    """A loop over the pipes is no sign of steady use, so there must be another around it."""
    place = vm.timeline.place
    if not place.rare_within and len(place.loops) > 1 and (owner := _receiver(vm)) is not None:
        vm.state(_Pipes).in_steady_use.add(id(owner))


def _receiver(vm: Interpreter) -> Obj | None:
    """The object whose method is running."""
    function = vm.frame.function
    if function is None or function.owner is None or not function.node.parameters:
        return None
    found: Obj | None = vm.frame.scope.names.get(function.node.parameters[0].name)
    return found
