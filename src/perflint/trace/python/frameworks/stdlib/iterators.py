"""Functions that make, combine and consume iterables."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.data import DataKind
from perflint.core.events import LoopKind, Rebuild, Retain, Retained
from perflint.core.spans import Span
from perflint.core.values import (
    NOWHERE,
    UNKNOWN,
    Bounds,
    Const,
    Unknown,
    Value,
    at_least,
    derived,
    from_range,
    range_of,
)
from perflint.trace.python.domains.data import records
from perflint.trace.python.domains.workers.loaders import Loader
from perflint.trace.python.evaluation import loops
from perflint.trace.python.machine.frames import Flow
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Iteration,
    Native,
    Obj,
    Object,
    boolean,
    integer,
    is_none,
    merge,
    scalar,
    truth,
)
from perflint.trace.python.machine.registry import CALLS, intrinsic
from perflint.trace.python.semantics import loader_pauses, operators
from perflint.trace.python.semantics.container_methods import append
from perflint.trace.python.semantics.containers import (
    ANY_LENGTH,
    Content,
    Sequence,
    concatenate,
    sequence,
)
from perflint.trace.python.semantics.externals import library_part
from perflint.trace.python.semantics.graph_counts import GraphCount
from perflint.trace.python.semantics.passes import mark_epochs

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

LONGEST_WINDOW = 10_000  # a deque that holds this many is a store, such as a replay buffer

ENDLESS = Bounds(1, math.inf)


class Lazy(Object):
    """An iterable that does nothing until a loop, or `next`, asks for its items."""

    def __init__(self, produce: Callable[[Span], Iteration], *sources: Obj) -> None:
        self.produce, self.sources = produce, sources

    def describe(self) -> str:
        return "an iterator"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("__next__", "next"):
            return Native(lambda vm, call: _next(vm, call.with_first(self)))
        return UNKNOWN

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        return self.produce(span)

    def length(self, vm: Interpreter, span: Span) -> Value:
        return vm.length(self.sources[0], span) if self.sources else UNKNOWN

    def parts(self) -> Iterable[Obj]:
        return self.sources


class Range(Object):
    def __init__(self, call: Call) -> None:
        bounds = [scalar(argument) for argument in call.args] or [UNKNOWN]
        self.start: Value = bounds[0] if len(bounds) > 1 else Const(0)
        self.stop = bounds[1] if len(bounds) > 1 else bounds[0]
        self.step = bounds[2] if len(bounds) > 2 else Const(1)
        self.origin = self.stop.origin
        self.trips = self.stop
        if integer(self.start) != 0:
            self.trips = operators.numeric("-", self.stop, self.start, None)
        if integer(self.step) != 1:
            backwards = calculate(
                "//", calculate("*", self.trips, Const(-1), NOWHERE), self.step, NOWHERE
            )
            self.trips = calculate("*", backwards, Const(-1), derived(None, self.trips, self.step))

    def describe(self) -> str:
        return "a range"

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        low, high = range_of(self.start)[0], range_of(self.stop)[1] - 1
        forwards = range_of(self.step)[0] > 0 or not isinstance(self.step, Const)
        origin = derived(None, self.start, self.stop)
        index = from_range(low, max(low, high), origin) if forwards else Unknown("", origin)
        return Iteration((index,), self.trips)

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        return merge(self.iterate(vm, span).samples)

    def length(self, vm: Interpreter, span: Span) -> Value:
        return self.trips

    def truth(self) -> bool | None:
        return truth(self.trips)


@intrinsic("builtins.range", "tqdm.trange", "numba.prange")
def _range(vm: Interpreter, call: Call) -> Obj:
    return Range(call)


@intrinsic("builtins.enumerate")
def _enumerate(vm: Interpreter, call: Call) -> Obj:
    first = integer(call.arg(1, "start", Const(0))) or 0

    def produce(span: Span) -> Iteration:
        seen = vm.iterate(call.arg(0), span)
        last = range_of(seen.trips)[1] + first - 1
        index = Bounds(first, last if last > first else math.inf)
        pairs = (
            sequence(vm, (Const(first + number) if seen.exact else index, item), "tuple")
            for number, item in enumerate(seen.samples or (() if seen.exact else (UNKNOWN,)))
        )
        return seen._replace(samples=tuple(pairs))

    return Lazy(produce, call.arg(0))


def _together(vm: Interpreter, sources: list[Obj], op: str, span: Span) -> Iteration:
    """Several iterables in step ("min"), or every combination of their items ("*")."""
    each = [vm.iterate(source, span) for source in sources]
    if each and op == "min" and all(seen.exact for seen in each):
        rows = tuple(
            sequence(vm, row, "tuple") for row in zip(*(s.samples for s in each), strict=False)
        )
        return Iteration(rows, Const(len(rows)), exact=True)
    finite = [seen.trips for seen in each if seen.trips is not ENDLESS] or [ENDLESS]
    known = [trips for trips in finite if isinstance(trips, Const)]
    # Lists that are zipped are meant to be equally long.
    trips, *others = known if op == "min" and known and not any(s.groups for s in each) else finite
    for other in others:
        trips = calculate(op, trips, other, trips.origin)
    kinds = [seen.kind for seen in each if seen.kind is not LoopKind.PLAIN]
    return Iteration(
        (sequence(vm, (merge(seen.samples) for seen in each), "tuple"),),
        trips,
        kind=kinds[0] if kinds else LoopKind.PLAIN,
        groups=tuple(group for seen in each for group in seen.groups),
        source=next((seen.source for seen in each if seen.source), None),
    )


@intrinsic("builtins.zip", "itertools.zip_longest")
def _zip(vm: Interpreter, call: Call) -> Obj:
    if call.more_args:
        return call.unknown()
    return Lazy(partial(_together, vm, call.args, "min"), *call.args)


@intrinsic("itertools.product")
def _product(vm: Interpreter, call: Call) -> Obj:
    if call.more_args or call.keywords:
        return call.unknown()
    return Lazy(partial(_together, vm, call.args, "*"))


@intrinsic("builtins.map")
def _map(vm: Interpreter, call: Call) -> Obj:
    result = Sequence(vm, Content(()), origin=call.arg(1).origin)

    def run(row: Obj) -> Flow:
        arguments = Call(call.span)
        arguments.spread(vm, row)
        append(vm, result, Call(call.span, [vm.call(call.arg(0), arguments)]))
        return Flow.NEXT

    loops.repeat(vm, _together(vm, call.args[1:], "min", call.span), call.span, (), run)
    return result


@intrinsic("builtins.filter")
def _filter(vm: Interpreter, call: Call) -> Obj:
    seen = _drain(vm, call.arg(1), call.span)
    return Sequence(vm, Content(seen.samples, Bounds(0, range_of(seen.trips)[1]), seen.source))


def _drain(vm: Interpreter, source: Obj, span: Span) -> Iteration:
    seen = vm.iterate(source, span)
    for group in seen.groups:
        vm.timeline.stop(group)
    return seen


def _collect(kind: str, keeps_order: bool, vm: Interpreter, call: Call) -> Obj:
    if not call.args:
        return sequence(vm, (), kind)
    source = call.args[0]
    seen = _drain(vm, source, call.span)
    if (
        isinstance(source, Range)
        and range_of(seen.trips)[1] <= 16
        and isinstance(seen.trips, Const)
    ):
        start, stop, step = map(integer, (source.start, source.stop, source.step))
        if start is not None and stop is not None and step:
            return Sequence(
                vm, Content(tuple(map(Const, range(start, stop, step)))), kind, source.origin
            )
    data = source.content.data if isinstance(source, Sequence) else None
    if data is None and seen.source is not None and not isinstance(seen.trips, GraphCount):
        is_parsed = any(getattr(each, "kind", None) is DataKind.OBJECTS for each in seen.samples)
        weight = records.BYTES_PER_RECORD if is_parsed else records.BYTES_PER_STRING
        data = records.objects(call.span, seen.trips, weight, seen.source)
        if kind in ("list", "tuple"):
            records.note_collected(vm, data, seen)
    if kind.endswith("set") and not seen.exact:  # how many of the items differ is not known
        data, seen = None, seen._replace(trips=Bounds(0, range_of(seen.trips)[1]))
    exact = seen.exact and (keeps_order or len(seen.samples) < 2)
    return Sequence(
        vm, Content(seen.samples, None if exact else seen.trips, data), kind, source.origin
    )


for _kind in ("list", "tuple", "set", "frozenset"):
    CALLS[f"builtins.{_kind}"] = partial(_collect, _kind, True)
CALLS["builtins.sorted"] = partial(_collect, "list", False)


@intrinsic("builtins.reversed")
def _reversed(vm: Interpreter, call: Call) -> Obj:
    def produce(span: Span) -> Iteration:
        seen = vm.iterate(call.arg(0), span)
        return seen._replace(samples=seen.samples[::-1])

    return Lazy(produce, call.arg(0))


@intrinsic("collections.deque")
def _deque(vm: Interpreter, call: Call) -> Obj:
    most = call.arg(1, "maxlen", NONE)
    bounded = not is_none(most) and at_least(scalar(most)) < LONGEST_WINDOW
    return _collect("window" if bounded else "deque", True, vm, call)


@intrinsic("tqdm.tqdm", "rich.progress.track", "concurrent.futures.as_completed")
def _progress(vm: Interpreter, call: Call) -> Obj:
    source = call.get(0, "iterable")
    return Lazy(partial(vm.iterate, source), source) if source is not None else UNKNOWN


@intrinsic("builtins.iter")
def _iter(vm: Interpreter, call: Call) -> Obj:
    source = call.arg(0)
    part = library_part(source)
    loader = part.workers if part else None
    if isinstance(loader, Loader) and vm.passes and range_of(loader.count.value)[0] > 0:
        loader.note_restart(vm, call.span)
        loader.note_respawn(vm, call.span)
    return Lazy(partial(vm.iterate, source), source) if len(call.args) == 1 else UNKNOWN


@intrinsic("builtins.next")
def _next(vm: Interpreter, call: Call) -> Obj:
    source, place = call.arg(0), vm.timeline.place
    steps = vm.passes[-1] if vm.passes and place.rare_within < len(place.loops) else None
    feeding = next((each for each in vm.passes if source in each.feeding), None)
    for group in feeding.feeding[source] if feeding else ():
        vm.timeline.stop(group)
    before = len(vm.timeline.body.events)
    seen = vm.iterate(source, call.span)
    for event in vm.timeline.body.events[before:]:
        if isinstance(event, Rebuild) and event.span == call.span:
            vm.process.withdraw(event)  # the workers started when the iterator was made
    if steps is None:
        for group in seen.groups:
            vm.timeline.stop(group)
    else:
        # A loop that draws a batch on each pass is a loop over batches.
        steps.feeding[source] = seen.groups
        loader_pauses.take_turn(vm, steps, seen.groups)
        if seen.kind is LoopKind.BATCHES and steps.loop.kind is LoopKind.PLAIN:
            steps.loop.kind = LoopKind.BATCHES
            mark_epochs(vm, but_last=1)
    if seen.exact and seen.samples and not isinstance(source, Lazy) and steps is None:
        return seen.samples[0]
    return merge([*seen.samples, *call.args[1:]])


@intrinsic("itertools.cycle")
def _cycle(vm: Interpreter, call: Call) -> Obj:
    def produce(span: Span) -> Iteration:
        seen = vm.iterate(call.arg(0), span)
        source = call.arg(0)
        while isinstance(source, Lazy) and len(source.sources) == 1:  # iter, enumerate, tqdm
            source = source.sources[0]
        if seen.kind is LoopKind.BATCHES and library_part(source) and not noted:
            noted.append(True)
            remedy = "restart the loader instead: `while True: yield from loader`"
            event = Retain(
                span=call.span, label="itertools.cycle", what=Retained.BATCHES, remedy=remedy
            )
            vm.timeline.emit(event).carried_by = vm.timeline.place.loops
        return seen._replace(trips=ENDLESS, exact=False)

    noted: list[bool] = []
    return Lazy(produce)


@intrinsic("itertools.repeat")
def _repeat(vm: Interpreter, call: Call) -> Obj:
    trips = scalar(call.arg(1, "times", ENDLESS))
    return Lazy(lambda span: Iteration((call.arg(0),), trips))


@intrinsic("itertools.count")
def _count(vm: Interpreter, call: Call) -> Obj:
    return Lazy(lambda span: Iteration((ANY_LENGTH,), ENDLESS))


@intrinsic("itertools.islice")
def _islice(vm: Interpreter, call: Call) -> Obj:
    def produce(span: Span) -> Iteration:
        most = range_of(scalar(call.arg(1)))[1] if len(call.args) == 2 else math.inf
        return vm.iterate(call.arg(0), span)._replace(trips=Bounds(0, most), exact=False)

    return Lazy(produce)


@intrinsic("itertools.chain")
def _chain(vm: Interpreter, call: Call) -> Obj:
    def produce(span: Span) -> Iteration:
        each = [_drain(vm, source, span) for source in call.args[:-1]]
        each.append(vm.iterate(call.arg(len(call.args) - 1), span))
        whole = Content(())
        for seen in each:
            whole = concatenate(whole, Content(seen.samples, None if seen.exact else seen.trips))
        trips = whole.length or Const(len(whole.items))
        return each[-1]._replace(samples=whole.items, trips=trips, exact=whole.length is None)

    return Lazy(produce) if call.args else UNKNOWN


@intrinsic("builtins.sum")
def _sum(vm: Interpreter, call: Call) -> Obj:
    seen = _drain(vm, call.arg(0), call.span)
    total = call.arg(1, "start", Const(0))
    for item in seen.samples if seen.exact else (*seen.samples, UNKNOWN):
        total = operators.binary(vm, "+", total, item, call.span)
    return total


def _quantify(stops_on: bool, vm: Interpreter, call: Call) -> Obj:
    seen = _drain(vm, call.arg(0), call.span)
    truths = set(map(truth, seen.samples))
    if not seen.exact:
        return UNKNOWN
    return boolean(stops_on if stops_on in truths else None if None in truths else not stops_on)


CALLS["builtins.any"], CALLS["builtins.all"] = partial(_quantify, True), partial(_quantify, False)
