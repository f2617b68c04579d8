"""Data loaders, whose workers run for as long as something iterates over them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.command import Setting
from perflint.core.data import Data, DataKind
from perflint.core.events import Load, LoopKind, Rebuild
from perflint.core.job import Group, Role, SerialLoader, Start
from perflint.core.rates import SPAWNED_POOL
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, at_least, range_of
from perflint.models import library as models
from perflint.trace.python.domains.data.arrays import Array, arrays_in
from perflint.trace.python.domains.workers import children, pools
from perflint.trace.python.machine.objects import Iteration, Obj, integer, scalar
from perflint.trace.python.semantics import loader_pauses
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.containers import Dictionary
from perflint.trace.python.semantics.passes import passes_since

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

DEFAULT_PREFETCH = 2
_WORKERS = "the loader's pool of workers"


class Loader(pools.Workers):
    def __init__(
        self, vm: Interpreter, label: str, count: Setting, model: models.Pool, arguments: Arguments
    ) -> None:
        super().__init__(vm, label, arguments.call.span, Role.LOADER, count)
        self.model, self.arguments, self.vm = model, arguments, vm
        self.env = None  # the workers start later, with the environment of that time
        self._born = vm.timeline.place
        self._traced: tuple[object, Group] | None = None

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        batch = Array(vm, DataKind.TENSOR)
        if self.is_serial:
            self.used, vm.process.last_work = True, ""
            self.read_samples()
            work = vm.process.last_work
            serial = SerialLoader(self.arguments.call.span, self.count, work, vm.timeline.place)
            vm.timeline.body.serial_loaders.append(serial)
            return Iteration((batch,), kind=LoopKind.BATCHES)
        if self._traced is not None and self._traced[0] is vm.process:
            group = loader_pauses.restart(vm, self._traced[1])
            group.place = vm.timeline.place  # other ranks may come here than came the first time
        else:
            group = self.new_group(vm)
            self._traced = (vm.process, group)
            with self.inside(vm, group, vm.timeline.start(group)):
                group.shm_bytes = self._in_flight(self.read_samples())
            children.note_entry(group, self.arguments.value("worker_init_fn") or UNKNOWN)
        self.note_respawn(vm, span)
        return Iteration((batch,), kind=LoopKind.BATCHES, groups=(group,))

    def note_respawn(self, vm: Interpreter, span: Span) -> None:
        """Spawned workers take seconds to start, which counts even once in each epoch."""
        model, arguments = self.model, self.arguments
        asked = arguments.first(model.start_method) or vm.process.state.get("start method")
        restarts = model.persistent and arguments.holds(model.persistent) is False
        if vm.passes and asked and self.start is Start.SPAWN and restarts:
            remedy = "pass persistent_workers=True"
            if not passes_since(vm, self._born):
                if not any(at_least(each.loop.trips) > 1 for each in vm.passes):
                    return  # a loader for each of what may be a few data sets or metrics
                remedy = f"make the loader once, above the loop, and {remedy}"
            vm.timeline.emit(
                Rebuild(span=span, label=_WORKERS, rate=SPAWNED_POOL, any_loop=True, remedy=remedy)
            )

    def note_restart(self, vm: Interpreter, span: Span) -> None:
        remedy = "make the iterator once, above the loop"
        vm.timeline.emit(Rebuild(span=span, label=_WORKERS, rate=self.start_rate, remedy=remedy))

    def read_samples(self) -> Obj:
        """Run the data set's code for one sample."""
        vm = self.vm
        process, events = vm.process, len(vm.timeline.body.events)
        outer, process.sample_sources = process.sample_sources, []
        before, size = process.batch_size, self.arguments.value("batch_size")
        process.batch_size = range_of(scalar(size))[1]
        sample = pools.run_model(vm, self.model, self.arguments, "task")
        process.batch_size = before
        read: list[Data] = process.sample_sources or []
        process.sample_sources = outer
        # What a data set indexes is the training data, unless it only leads to a file per sample.
        if not any(isinstance(event, Load) for event in vm.timeline.body.events[events:]):
            bulk = [data for data in read if data.kind is not DataKind.OBJECTS]
            if len(bulk) == len(read) and all(d.kind is not DataKind.MEMORY_MAP for d in bulk):
                for data in bulk[:1]:
                    data.training_data = True
        return sample

    def _in_flight(self, sample: Obj) -> int | None:
        """The least that the prefetched batches hold in shared memory."""
        arrays = arrays_in(sample.parts() if isinstance(sample, Dictionary) else [sample])
        each = sum(at_least(array.elements()) * array.itemsize for array in arrays)
        batch = at_least(scalar(self.arguments.value("batch_size")), 1)
        ahead = integer(self.arguments.value("prefetch_factor")) or DEFAULT_PREFETCH
        all_known = all(array.shape is not None for array in arrays[:1])
        return each * batch * ahead * at_least(self.count.value) if each and all_known else None
