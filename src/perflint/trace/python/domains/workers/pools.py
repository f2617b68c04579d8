"""Pools of workers: how many there are, when they are busy, and what they are given."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.command import Environment, Setting
from perflint.core.events import Compute, Place, Rebuild
from perflint.core.job import Group, Role, Start, Transfer
from perflint.core.rates import FORKED_POOL, SPAWNED_POOL, Rate
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, Value, number_of, range_of
from perflint.models import library as models
from perflint.trace.python.domains.ranks.idle_loaders import Unused
from perflint.trace.python.domains.workers import callbacks, children, transfers, worker_startup
from perflint.trace.python.domains.workers.gates import Gates
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.library_limits import library_limit, with_defaults
from perflint.trace.python.machine.objects import (
    Call,
    Iteration,
    Native,
    Obj,
    Object,
    merge,
    scalar,
)
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.environ import Environ
from perflint.trace.python.semantics.externals import LibraryObject, library_part
from perflint.trace.python.semantics.passes import passes_since
from perflint.trace.readings import read_hardware
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_ROLES = {"thread": Role.THREADS, "ranks": Role.RANKS, "loader": Role.LOADER}
_REBUILT = "create the pool once, above the loop, and pass it in"


# A library's own kinds of pool, each named after its package, with the code that sets one up.
POOL_KINDS: dict[str, Callable[[Interpreter, Workers, Arguments], None]] = {}


def counted_down(vm: Interpreter, setting: Setting, below_one: models.Reading) -> Setting | None:
    """A count where -1 means every CPU and -2 all but one. None means the library's default."""
    number = number_of(setting.value)
    if number is None:
        return setting
    if number >= 1 or (number == 0 and not below_one):
        return setting._replace(value=Const(int(number), setting.value.origin)) if number else None
    if not below_one or number == 0:
        return None
    cpus = read_hardware(below_one, vm.process.resources, vm.version("python"))
    origin = setting.value.origin._replace(parents=(cpus.origin,), traits=cpus.origin.traits)
    count = calculate("max", calculate("+", cpus, Const(int(number) + 1), origin), Const(1), origin)
    return setting._replace(value=count)


def _share(vm: Interpreter, share: Setting, whole: models.Reading) -> Setting:
    cpus = read_hardware(whole, vm.process.resources, vm.version("python"))
    origin = share.value.origin._replace(
        parents=(cpus.origin,), traits=cpus.origin.traits, editable=False
    )
    total, part = number_of(cpus), number_of(share.value) or 0
    count = (
        Unknown("the CPUs are not known") if total is None else Const(round(total * part), origin)
    )
    return share._replace(value=count)


class Workers:
    """A pool. It becomes a group for each stretch of time in which it has work."""

    def __init__(self, vm: Interpreter, label: str, span: Span, role: Role, count: Setting) -> None:
        self.label, self.span, self.role, self.count = label, span, role, count
        self.start = Start.THREAD if role is Role.THREADS else children.start_method(vm)
        self.env: Environment | None = vm.process.env
        self.pickler = transfers.MULTIPROCESSING
        self.imports = True  # a spawned worker runs the top level of the script again
        self.serial_below = 1
        self.nests = False  # pools of its kind inside it use threads, and then nothing
        self.born, self.used = vm.timeline.place, False
        self.captures: list[tuple[Obj, Span]] = []
        self.prepare: list[Callable[[], object]] = []  # run in each worker before any task
        self._open: tuple[Group, Timeline] | None = None
        self._tasks = 0.0
        self._limits: dict[str, Setting] = {}  # those that earlier tasks left in the workers
        self._rested: list[Group] = []
        self.skipped_uses: set[bool] = set()  # whether each use in an untaken arm is one rank's
        self.freed: list[Place] = []  # where a task was awaited while the others ran on

    @property
    def is_serial(self) -> bool:
        return range_of(self.count.value)[1] < self.serial_below

    @property
    def start_rate(self) -> Rate:
        return FORKED_POOL if self.start is Start.FORK else SPAWNED_POOL

    def new_group(self, vm: Interpreter) -> Group:
        group = Group(
            role=self.role, label=self.label, span=self.span, count=self.count, start=self.start
        )
        if self.start is Start.SPAWN:
            transfers.copy_into(vm, group, self.captures, Transfer.PER_WORKER, self.pickler)
        return group

    @contextmanager
    def inside(
        self, vm: Interpreter, group: Group, timeline: Timeline, tasks: Value = UNKNOWN
    ) -> Iterator[None]:
        self.used, submitted = True, (tasks, vm.timeline.place)
        with children.as_member(vm, group, timeline, self.env, self.imports) as member:
            if self.role is Role.RANKS:
                member.ranks = self.count.value
            for prepare in self.prepare:
                prepare()
            for runtime, limit in self._limits.items():
                member.choose(runtime, limit)
            member.pool_depth += self.nests
            begun = len(timeline.body.loops)
            yield
            if self.role is Role.WORKERS:
                self._limits = member.single_threaded()
            for _, place in timeline.body.loops[begun:]:
                place.loops[-1].submitted = submitted
            member.pool_depth -= self.nests

    def serve(
        self, vm: Interpreter, work: Callable[[], Obj], tasks: Value, sent: list[tuple[Obj, Span]]
    ) -> Results:
        """Give the pool some tasks, each of which is `sent` these values."""
        if self.is_serial:
            self.used = True
            return Results(self, work(), tasks)
        if self._open is None or self._open[0].ends is not None:
            group = self.new_group(vm)
            self._open, self._tasks = (group, vm.timeline.start(group)), 0
        group, timeline = self._open
        share = range_of(tasks)[1]
        if share == 1 and self._tasks and self._replaces_a_task(vm.timeline.place):
            share = 0
        passes = [each for each in passes_since(vm, self.born) if not each.unrolled]

        def add(more: float) -> None:
            self._tasks += more
            enough = self._tasks >= range_of(self.count.value)[0]
            group.count = self.count if enough else Setting("the tasks", Const(int(self._tasks)))

        def multiply(ended: Pass) -> None:
            nonlocal share
            trips = max(1, range_of(ended.loop.trips)[1])
            if 0 < share < math.inf:
                add(share * (trips - 1))
                share *= trips

        add(share)
        children.when_passes_end(passes, group, multiply)
        if self.start is not Start.THREAD and (share > 1 or passes):
            transfers.copy_into(vm, group, sent, Transfer.PER_TASK, self.pickler)
        result: Obj = UNKNOWN
        gates = vm.state(Gates)
        gates.take()
        with self.inside(vm, group, timeline, tasks):
            worker_startup.unpickle(vm, () if self.start is Start.THREAD else sent)
            result = work()
        if (slots := gates.take() or gates.admitting) is not None:
            size = self.count.value
            if range_of(slots)[0] < range_of(size)[0]:
                self.count = Setting("the semaphore", calculate("min", size, slots, slots.origin))
                add(0)
        return Results(self, result, tasks)

    def _replaces_a_task(self, place: Place) -> bool:
        """Whether every pass that sends this task has first waited for an earlier one."""
        for freed in self.freed:
            if freed.loops == place.loops and freed.arms == place.arms[: len(freed.arms)]:
                self.freed.remove(freed)
                return True
        return False

    def rest(self, vm: Interpreter) -> None:
        for group in self.busy_groups():
            self._rested.append(group)
            vm.timeline.stop(group)

    def finish_before_other_work(self, vm: Interpreter) -> None:
        """Results are gathered in more ways than we follow, so the next stage is taken to wait.

        Only work in the loop that submits the tasks, or in one over their results, is beside them.
        """
        body, submitted, around = vm.timeline.body, vm.timeline.tick(), vm.timeline.place.loops

        def settle(group: Group) -> None:
            if group.ends is not None and group not in self._rested:
                return
            others = [(e.time, e.place) for e in body.events if isinstance(e, Compute)]
            others += [(each.begins, each.place) for each in body.groups]
            later = (t for t, at in others if t > submitted and set(around).isdisjoint(at.loops))
            if (first := min(later, default=None)) is not None:
                group.ends = min(group.ends or first, first)

        vm.process.at_exit += (partial(settle, group) for group in self.busy_groups())

    def busy_groups(self) -> tuple[Group, ...]:
        return (self._open[0],) if self._open and self._open[0].ends is None else ()

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        return Iteration()

    def if_never_used(self, vm: Interpreter, work: Callable[[], Obj]) -> None:
        """Workers that we never see at work were started for something: count them where made."""
        timeline = vm.timeline
        place, begins, ends = timeline.place, timeline.tick(), timeline.tick()

        def account() -> None:
            if not self.used and not self.is_serial:
                group = self.new_group(vm)
                with self.inside(vm, group, timeline.start(group)):
                    work()
                group.place, group.begins, group.ends = place, begins, ends
                if self.skipped_uses == {True}:
                    group.place = place._replace(one_rank=True)

        vm.state(Unused).pools.append(self)
        vm.process.at_exit.append(account)


class Results(Object):
    """What a pool's tasks will return: a future, or an iterator that follows the workers."""

    def __init__(self, workers: Workers, result: Obj, tasks: Value) -> None:
        self.workers, self.tasks = workers, tasks
        self.result = result if hasattr(result, "kind") else Unknown("it is computed by a worker")

    def wait(self, vm: Interpreter) -> Obj:
        self.workers.rest(vm)
        return self.result

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return (
            Native(lambda vm, call: self.wait(vm)) if name in ("result", "get", "wait") else UNKNOWN
        )

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        return Iteration((self.result,), self.tasks, groups=self.workers.busy_groups())


def open_pool(
    vm: Interpreter, label: str, whole: models.Call, arguments: Arguments, made: LibraryObject
) -> None:
    from perflint.trace.python.domains.workers.loaders import Loader

    model, span = whole.pool, arguments.call.span
    assert model is not None
    count = _count(vm, model, arguments)
    role = _ROLES.get(model.kind, Role.WORKERS)
    workers = (
        Loader(vm, label, count, model, arguments)
        if role is Role.LOADER
        else Workers(vm, label, span, role, count)
    )
    _configure(vm, workers, model, arguments)
    if model.lifetime != "during_call" or (role is Role.LOADER and whole.returns.batches):
        made.workers = workers

    def work() -> Obj:
        return run_model(vm, model, arguments, "task")

    if isinstance(workers, Loader):
        if whole.returns.batches:
            workers.if_never_used(vm, workers.read_samples)
            return
        # A trainer with a loader of its own: its hooks run while the workers feed it.
        groups = workers.iterate(vm, span).groups
        for callback in whole.calls:
            callbacks.run(vm, callback, arguments)
        for group in groups:
            vm.timeline.stop(group)
    elif model.lifetime == "on_tasks":
        if role is Role.WORKERS:
            workers.if_never_used(vm, lambda: UNKNOWN)
    else:
        mapped = (arguments.at(run.arg) for run in model.runs if run.each and not run.method)
        sent = [(given.value, given.site or span) for given in mapped if given]
        workers.serve(vm, work, _task_count(vm, model, arguments), sent)
        for group, callback in zip(workers.busy_groups(), model.runs, strict=False):
            group.environments = group.defines_work = callback.then == "step"
            if not callback.method:
                children.note_entry(group, arguments.value(callback.arg, callback.key) or UNKNOWN)
        if model.lifetime == "during_call":
            workers.rest(vm)
    if role is Role.WORKERS and model.lifetime != "during_call" and not model.reused and vm.passes:
        spawns = arguments.first(model.start_method) is not None and workers.start is Start.SPAWN
        vm.timeline.emit(
            Rebuild(
                span=span,
                label="a process pool",
                rate=workers.start_rate,
                any_loop=spawns,
                remedy=_REBUILT,
            )
        )


def _count(vm: Interpreter, model: models.Pool, arguments: Arguments) -> Setting:
    count = arguments.setting(model.count) or Setting("", Unknown("the model gives no count"))
    if model.default_at_zero and number_of(count.value) == 0:
        count = arguments.setting(model.count[-1:]) or count
    if model.fraction_of and isinstance(count.value, Const) and type(count.value.value) is float:
        count = _share(vm, count, model.fraction_of)
    count = counted_down(vm, count, model.below_one) or count._replace(
        value=Const(0, count.value.origin)
    )
    return Setting("", Const(0)) if arguments.switched_off(model) else count


def _configure(vm: Interpreter, workers: Workers, model: models.Pool, arguments: Arguments) -> None:
    workers.serial_below = model.serial_below
    workers.pickler = workers.pickler._replace(by_value=model.by_value)
    if workers.role is not Role.THREADS and (asked := arguments.first(model.start_method)):
        workers.start = children.start_method(vm, asked.value)
    if model.starts_on_demand:
        workers.env = None
    if model.child_env:
        workers.env = with_defaults(vm.process.env, model.child_env, workers.label)
    if model.env and (variables := arguments.first([model.env])):
        environ = Environ(vm, workers.env)
        environ.update(vm, Call(arguments.call.span, [variables.value]))
        workers.env = environ.env(vm)
    vm.rules.load_frameworks(model.kind.partition("_")[0])
    if own_rules := POOL_KINDS.get(model.kind):
        own_rules(vm, workers, arguments)
    for source in model.captures:
        if given := arguments.first([source]):
            workers.captures.append((given.value, given.site or arguments.call.span))

    def prepare() -> None:
        for runtime, threads in model.child_threads.items():
            vm.process.choose(runtime, library_limit(runtime, threads, workers.label))
        vm.process.is_daemon |= workers.start is not Start.THREAD and model.daemons
        if model.lifetime == "on_tasks" or workers.role is Role.LOADER:
            run_model(vm, model, arguments, "once")

    workers.prepare.append(prepare)


def run_model(vm: Interpreter, model: models.Pool, arguments: Arguments, which: str) -> Obj:
    """Run a pool's set-up callbacks ("once"), or whatever else its workers do ("task")."""
    from perflint.trace.python.domains.workers.native_work import compute

    sets_up = model.lifetime == "on_tasks" or model.kind == "loader"
    results = []
    for callback in model.runs:
        if (callback.per == "once" and sets_up) != (which == "once"):
            continue
        grid = arguments.first([model.overrides]) if model.overrides else None
        with vm.store.trial() if grid else nullcontext():
            if grid is not None:
                callbacks.with_overrides(vm, arguments.value(callback.arg) or UNKNOWN, grid.value)
            results.append(callbacks.run(vm, callback, arguments))
    if model.compute and which == "task":
        compute(vm, "the workers' own computation", model.compute, arguments)
    return merge(results)


def _task_count(vm: Interpreter, model: models.Pool, arguments: Arguments) -> Value:
    def factor(sources: tuple[models.Source, ...]) -> Value:
        given = arguments.first(sources)
        return UNKNOWN if given is None or isinstance(given.value, Object) else given.value

    tasks = factor(model.tasks)
    return (
        calculate("*", tasks, factor(model.tasks_times), tasks.origin)
        if model.tasks_times
        else tasks
    )


def submit(vm: Interpreter, model: models.Callback, arguments: Arguments) -> Obj:
    """A method that gives the receiver's pool something to do."""
    part, call = library_part(arguments.receiver), arguments.call
    if part is None or part.workers is None:
        return call.unknown()
    workers, tasks = part.workers, list[Value]()
    function = arguments.at(model.arg)
    if function is None and model.per == "once":
        return call.unknown()  # an optional set-up that was not given
    sent = [(function.value, function.site or call.span)] if function else []
    for source in model.each:
        if given := arguments.first([source]):
            seen = vm.iterate(given.value, call.span)
            tasks.append(seen.trips)
            sent += [] if seen.exact else [(item, given.site or call.span) for item in seen.samples]
    if not model.each:
        sent += [(value, call.site(position)) for position, value in enumerate(call.args)]
        sent += [(value, call.site(None, name)) for name, value in call.keywords.items()]
        passes = passes_since(vm, workers.born)
        marked = replace(call, args=[children.per_member(vm, a, passes) for a in call.args])
        arguments = Arguments(vm, marked, arguments.params, arguments.receiver)
    count = tasks[0] if tasks else Const(1)
    repeated = count if model.each or not vm.passes else UNKNOWN
    in_chunks = model.each and workers.role is not Role.THREADS
    chunks = _in_chunks(count, arguments.value("chunksize") if in_chunks else None)
    results = workers.serve(vm, lambda: callbacks.run(vm, model, arguments, repeated), chunks, sent)
    for group in workers.busy_groups():
        children.note_entry(group, function.value if function else UNKNOWN)
        if not vm.passes and model.each and range_of(count)[1] <= range_of(workers.count.value)[0]:
            _forget_rebuilds(group, call.span)
    if model.blocks:
        workers.rest(vm)
    workers.finish_before_other_work(vm)
    return results


def _in_chunks(items: Value, chunksize: Obj | None) -> Value:
    """How many tasks the items make. One worker takes a whole chunk."""
    total = number_of(items)
    size = None if chunksize is None else number_of(scalar(chunksize))
    return Const(math.ceil(total / size), items.origin) if total and size and size > 1 else items


def _forget_rebuilds(group: Group, tasks: Span) -> None:
    """With a worker for each task, what a task makes is made once in its process."""
    group.body.events[:] = (
        event
        for event in group.body.events
        if not isinstance(event, Rebuild) or [loop.span for loop in event.place.loops] != [tasks]
    )
