"""Which data is copied when objects are serialised for another process."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from perflint.core.data import Data, DataKind
from perflint.core.events import Load
from perflint.core.job import Capture, Group, Transfer
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN
from perflint.models.catalogue import fits
from perflint.models.conventions import is_named
from perflint.models.roles import ROLES
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.domains.data.graphs import Graph
from perflint.trace.python.machine.objects import Call, Obj, Object
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import Sequence
from perflint.trace.python.semantics.externals import LibraryObject
from perflint.trace.python.semantics.functions import Function

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

MOST_VISITED = 2000


class Pickler(NamedTuple):
    shares: frozenset[DataKind]  # what it passes by reference
    by_value: bool  # it sends a function's closure and globals along, as some picklers do
    task_remedy: str


# The library of tensors teaches multiprocessing to pass them through shared memory.
MULTIPROCESSING = Pickler(
    frozenset({DataKind.TENSOR, DataKind.MODEL}),
    False,
    "load it once in each worker through the pool's `initializer` (memory-mapped, if it is an "
    "array), and pass the tasks only an index",
)
_ANY_REMEDY = "pass a path and have each worker read only its share, or map the file"


def _state_of(vm: Interpreter, value: Object, site: Span) -> Iterable[Obj]:
    """What is pickled of an object, which its class may decide."""
    if isinstance(value, LibraryObject) and value.types[0].startswith("multiprocessing."):
        return ()  # a shared array or a proxy travels as a handle
    for name in ("__reduce_ex__", "__reduce__", "__getstate__"):
        if isinstance(value, Instance) and (own := value.method(vm, name, site)):
            with vm.store.trial():
                return [vm.call(own, Call(site, [UNKNOWN] if name == "__reduce_ex__" else []))]
    return value.parts()


def carried(
    vm: Interpreter, value: Obj, site: Span, by_value: bool = False
) -> Iterator[tuple[Object, Data]]:
    """The bulk data that goes wherever a value goes, each with the object that holds it."""
    pending, seen = [value], set[int]()
    while pending and len(seen) < MOST_VISITED:
        current = pending.pop()
        if not isinstance(current, Object) or id(current) in seen:
            continue
        seen.add(id(current))
        data = (
            current.content.data
            if isinstance(current, Sequence)
            else getattr(current, "data", None)
        )
        if isinstance(data, Data):
            yield current, data
        pending.extend(_state_of(vm, current, site))
        if by_value and isinstance(current, Function):
            pending.extend(current.captured(with_globals=current.module.name == "__main__"))


def copy_into(
    vm: Interpreter,
    group: Group,
    values: Iterable[tuple[Obj, Span]],
    transfer: Transfer,
    pickler: Pickler = MULTIPROCESSING,
) -> None:
    """Record what a group's members copy of values that are handed to them at these sites."""
    known = {capture.data for capture in group.captures}
    for value, site in values:
        for holder, data in carried(vm, value, site, pickler.by_value):
            if data in known or data.varies or not _is_copied(vm, holder, data, pickler):
                continue
            known.add(data)
            data.training_data |= transfer is Transfer.PER_TASK and _is_loaded_data(holder, data)
            remedy = ROLES.sharing_remedies.get(data.kind.value, _ANY_REMEDY)
            remedy = pickler.task_remedy if transfer is Transfer.PER_TASK else remedy
            group.captures.append(Capture(data, transfer, site, remedy))


def _is_loaded_data(holder: Object, data: Data) -> bool:
    """A table or an array that the job read whole, unless its name makes it small."""
    is_read = isinstance(holder, Array) and isinstance(holder.source, Load)
    stem = os.path.splitext(os.path.basename(data.source))[0]
    is_small = any(is_named("small_file", name) for name in (stem, data.label))
    return is_read and data.kind in (DataKind.ARRAY, DataKind.FRAME) and not is_small


def _is_copied(vm: Interpreter, holder: Object, data: Data, pickler: Pickler) -> bool:
    if isinstance(holder, Graph):
        # The formats that exist travel as shared tensors, except in some old releases.
        package = holder.types[0].partition(".")[0]
        releases = ROLES.graphs_pickled_whole.get(package)
        is_whole = releases is not None and fits(vm.version(package), releases)
        copied = is_whole or DataKind.TENSOR not in pickler.shares
        holder.copied |= copied and not holder.shared
        return copied and not holder.shared
    if isinstance(holder, Array):
        # A piece made by one pass of a loop that has since ended is that task's own.
        if any(loop not in vm.timeline.place.loops for loop in holder.born.loops):
            return False
        return holder.device == "cpu" and holder.kind not in pickler.shares
    return data.kind not in pickler.shares
