"""Things that are costly to make, and that a loop makes again."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.events import (
    Loop,
    LoopKind,
    Place,
    Rebuild,
)
from perflint.core.long_loops import LONG_LOOP
from perflint.core.rates import FORKED_POOL
from perflint.core.spans import Span
from perflint.core.values import range_of
from perflint.models import library as models
from perflint.models.roles import ROLES
from perflint.trace.python.domains.hotness import epochs
from perflint.trace.python.machine.objects import Obj, integer
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.externals import LibraryObject, library_part
from perflint.trace.python.semantics.passes import mark_epochs, varying_passes

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_ONE_POOL = "create one pool above the loop, and map over that"
_NO_WORKERS = "make the loader once, above the loop, or give this one num_workers=0"


@dataclass(slots=True)
class _Rebuilds:
    cleared: set[Loop] = field(default_factory=set)  # loops that free what they built
    one_task_each: bool = False  # the running pool replaces a worker after each task
    # What a loop has built and not yet run.
    model: Rebuild | None = None
    operation: Rebuild | None = None


def note_rebuild(vm: Interpreter, label: str, model: models.Returns, arguments: Arguments) -> None:
    timeline, place = vm.timeline, vm.timeline.place
    if not vm.passes:
        return
    if model.runs_graph:
        confirm_operation(vm)
        return
    if model.clears:
        vm.state(_Rebuilds).cleared.update(place.loops)
        for event in list(timeline.body.events):
            if isinstance(event, Rebuild) and event.any_loop and _is_cleared(vm, event.place):
                timeline.body.events.remove(event)
        return
    event = Rebuild(span=arguments.call.span, label=label, remedy=model.remedy)
    event.leaks = model.costly in ("in_any_loop", "in_graph")
    if model.costly == "in_any_loop" and vm.state(_Rebuilds).one_task_each:
        return
    if model.costly == "in_any_loop":
        event.any_loop, event.place = True, place
        vm.state(_Rebuilds).model = event
    elif model.costly == "in_graph":
        event.place = place
        vm.state(_Rebuilds).operation = event
    elif not any(_differs(vm, each) for each in arguments.call.everything()):
        timeline.emit(event)
    elif vm.passes[-1].source is None and vm.passes[-1].loop.kind is LoopKind.PLAIN:
        # Another model on each pass: the loop is one over checkpoints or configurations.
        mark_epochs(vm)


def _differs(vm: Interpreter, argument: Obj) -> bool:
    """Whether each pass gives a call something else: a value that varies, or a new object."""
    part = library_part(argument)
    is_new = part is not None and part.made_in is vm.passes[-1] and vm.tensors.is_network(argument)
    return is_new or vm.passes[-1] in varying_passes(vm, argument)


def note_workers_per_step(
    vm: Interpreter, model: models.Pool, arguments: Arguments, made: LibraryObject
) -> None:
    """A loader, or a map with a pool of its own, starts workers that serve only one step."""
    if any(run.per == "trial" for run in model.runs):
        # A search or a cross-validation is many whole fits.
        epochs.note_fit(vm, arguments.call.span)
    if not vm.passes or len(vm.timeline.place.arms) > vm.passes[-1].arms:
        return
    step, timeline, place = vm.passes[-1], vm.timeline, vm.timeline.place
    span, is_batch = arguments.call.span, step.loop.kind is LoopKind.BATCHES
    if model.kind == "process" and model.lifetime == "during_call" and not model.reused:
        # A loop of unknown length may be over a few files, each of which is worth a pool.
        maps = any(run.each and not run.method for run in model.runs)
        if maps and (is_batch or range_of(step.loop.trips)[0] >= LONG_LOOP):
            timeline.emit(
                Rebuild(span=span, label="a process pool", remedy=_ONE_POOL, rate=FORKED_POOL)
            )
    workers = made.workers
    if model.kind != "loader" or not is_batch or workers is None:
        return
    samples, since = library_part(arguments.value("dataset")), len(timeline.body.events)
    in_memory = samples is not None and samples.types[0] == ROLES.in_memory_dataset

    def decide() -> None:
        # Any other loop around a loader may be over slides, videos or tasks.
        restarted = any(isinstance(each, Rebuild) for each in timeline.body.events[since:])
        if workers.used and (step.trains or in_memory) and not restarted:
            with timeline.at(place):
                timeline.emit(
                    Rebuild(
                        span=span,
                        label="a loader with workers",
                        remedy=_NO_WORKERS,
                        rate=FORKED_POOL,
                    )
                )

    if range_of(workers.count.value)[0] > 0:
        step.at_end.append(decide)


def excuse_isolation(vm: Interpreter, pool: LibraryObject, span: Span) -> None:
    """A pool of one is made anew on purpose: its exit frees whatever the task leaked."""
    events = vm.timeline.body.events
    last = events[-1] if events else None
    alone = pool.workers is not None and range_of(pool.workers.count.value)[1] == 1
    if alone and isinstance(last, Rebuild) and last.span == span:
        events.pop()


@contextmanager
def in_tasks_of(vm: Interpreter, pool: Obj | None) -> Iterator[None]:
    """Nothing piles up in workers that are replaced after each task."""
    part, before = library_part(pool), vm.state(_Rebuilds).one_task_each
    limits = (part.fields.get(name) for name in ("maxtasksperchild", "max_tasks_per_child") if part)
    vm.state(_Rebuilds).one_task_each = 1 in map(integer, limits)
    try:
        yield
    finally:
        vm.state(_Rebuilds).one_task_each = before


def _is_cleared(vm: Interpreter, place: Place) -> bool:
    return not vm.state(_Rebuilds).cleared.isdisjoint(place.loops)


def confirm_model(vm: Interpreter) -> None:
    state = vm.state(_Rebuilds)
    _confirm(vm, state.model)
    state.model = None


def confirm_operation(vm: Interpreter) -> None:
    state = vm.state(_Rebuilds)
    _confirm(vm, state.operation)
    state.operation = None


def _confirm(vm: Interpreter, event: Rebuild | None) -> None:
    """What a loop builds and also runs is a whole, and no block of a larger model or graph."""
    if event and not event.any_loop:
        # An operation for each variable of a list is still made again on every step.
        shared = tuple(loop for loop in event.place.loops if loop in vm.timeline.place.loops)
        event.place = event.place._replace(loops=shared or event.place.loops)
    if (
        event
        and event.place.loops[-1] in vm.timeline.place.loops
        and not _is_cleared(vm, event.place)
    ):
        with vm.timeline.at(event.place):
            vm.timeline.emit(event)
