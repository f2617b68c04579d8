"""Caches that a loader's workers fill, each for itself, with an entry for every sample."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.data import Data, DataKind
from perflint.core.events import Retain, Retained
from perflint.core.spans import Span
from perflint.core.values import Const, Trait, at_least, range_of
from perflint.trace.python.domains.allocation import accumulator_idioms
from perflint.trace.python.domains.data import loading
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.machine.objects import Obj, is_none, scalar
from perflint.trace.python.parsing import queries
from perflint.trace.python.semantics.containers import Dictionary, Sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_FEW_ENTRIES = 100
_REMEDY = "decode the samples once into files and open those memory-mapped, or bound the cache"


@dataclass(slots=True)
class _Containers:
    # Those that a loop filled before any worker started.
    filled: set[Dictionary | Sequence] = field(default_factory=set)


def note_entry(
    vm: Interpreter, owner: Dictionary | Sequence, key: Obj, value: Obj, span: Span
) -> bool:
    """`owner[key] = value` in a loop. Returns whether a loader's worker inherited the container."""
    filled = vm.state(_Containers).filled
    if not vm.process.is_loader and not isinstance(key, Const) and not is_none(value):
        filled.add(owner)
    if not vm.process.is_loader or owner.process is vm.process:
        return False
    if (
        Trait.RANK in key.origin.traits
        and not isinstance(value, Const)
        and owner not in filled
        and range_of(scalar(key))[1] >= _FEW_ENTRIES
        and not accumulator_idioms.bounds_a_cache(vm)
        and not queries.opens_a_file(vm.frame.statement)
    ):
        keep(vm, owner, value, span)
    return True


def keep(vm: Interpreter, holder: object, value: Obj, span: Span) -> None:
    """A loader's worker keeps something for each sample."""
    is_map = isinstance(value, Array) and (value.is_mapped or value.kind is DataKind.MEMORY_MAP)
    if is_map or isinstance(value, loading.OnDisk):
        return  # the workers share its pages
    entry = value.data if isinstance(value, Array) else None
    data = Data(DataKind.OTHER, span, "the cache", remedy=_REMEDY)
    samples = vm.passes[0].loop.trips
    if entry is not None and at_least(entry.bytes) and at_least(samples):
        data.bytes = Const(at_least(entry.bytes) * at_least(samples))
    elif isinstance(value, Array) and (whole := loading.whole_folder(vm, value)):
        data.bytes, data.size_note, data.source = whole.bytes, whole.size_note, whole.source
    event = Retain(span=span, what=Retained.CACHE, data=data, remedy=_REMEDY)
    with vm.timeline.at(vm.timeline.place._replace(rare_within=0)):
        vm.memory.unless_trimmed(event, holder, [])
