"""When a large heap of loaded objects stops being reachable, and so stops costing the collector."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.data import Data, DataKind
from perflint.core.events import BuildObjects, Load
from perflint.core.values import at_least
from perflint.trace.python.machine.frames import Scope
from perflint.trace.python.machine.objects import Obj, Object
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

FEWEST_RECORDS, FEWEST_BYTES = 100_000, 10**8  # smaller ones are not worth following
MOST_VISITED = 2000


@dataclass(slots=True)
class Heaps:
    live: list[tuple[Load | BuildObjects, Timeline]] = field(default_factory=list)
    # Containers that were cleared in place, with the arms of the branches open then.
    emptied: dict[Object, tuple[tuple[int, int], ...]] = field(default_factory=dict)


def note(vm: Interpreter, event: Load | BuildObjects) -> None:
    data = event.data
    is_large = at_least(data.records) >= FEWEST_RECORDS or at_least(data.bytes) >= FEWEST_BYTES
    if data.kind is DataKind.OBJECTS and data.source and is_large and not vm.passes:
        vm.state(Heaps).live.append((event, vm.timeline))


def empty(vm: Interpreter, container: Obj) -> None:
    """A container is cleared in place, so it leads to its objects no longer."""
    if vm.state(Heaps).live and isinstance(container, Object):
        vm.state(Heaps).emptied[container] = vm.timeline.place.arms


def sweep(vm: Interpreter) -> None:
    """After a statement: mark the heaps made under this function that nothing holds any more."""
    place = vm.timeline.place
    own = [
        (event, timeline)
        for event, timeline in vm.state(Heaps).live
        if timeline is vm.timeline
        and event.place.calls[: len(place.calls)] == place.calls
        and event.place.arms[: len(place.arms)] == place.arms
    ]
    held = _reachable_sources(vm) if own and not vm.passes else None
    for entry in own if held is not None else ():
        if entry[0].data.source not in (held or ()):
            entry[0].data.freed_at = vm.timeline.tick()
            vm.state(Heaps).live.remove(entry)


def _reachable_sources(vm: Interpreter) -> set[str] | None:
    """The files whose objects a variable leads to; None if there is too much to search."""
    scopes = [vm.frame.scope, *(module.scope for module in vm.importer.modules.values())]
    pending = [value for scope in scopes for value in _visible(scope)]
    seen, sources = set[int](), set[str]()
    emptied, arms = vm.state(Heaps).emptied, vm.timeline.place.arms
    while pending:
        value = pending.pop()
        if not isinstance(value, Object) or id(value) in seen:
            continue
        seen.add(id(value))
        if value in emptied and emptied[value] == arms[: len(emptied[value])]:
            continue
        if len(seen) > MOST_VISITED:
            return None
        data = getattr(getattr(value, "content", value), "data", None)
        if isinstance(data, Data) and data.kind is DataKind.OBJECTS:
            # An array that was made of the objects has their description, and none of them.
            is_converted = getattr(value, "kind", None) in (DataKind.ARRAY, DataKind.TENSOR)
            sources |= set() if is_converted else {data.source}
        pending += value.parts()
        if isinstance(scope := getattr(value, "scope", None), Scope):  # a closure or a class
            pending += _visible(scope)
    return sources


def _visible(scope: Scope | None) -> Iterator[Obj]:
    while scope is not None:
        yield from scope.names.values()
        scope = scope.parent
