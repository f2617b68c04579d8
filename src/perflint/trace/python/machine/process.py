"""The state of one Python process: its environment, its native pools and what it has started."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from perflint.core.command import Environment, Setting
from perflint.core.data import Data
from perflint.core.events import Compute, Event, Load, NativePool, SetThreads, Threaded
from perflint.core.job import Role, Start
from perflint.core.pool_use import drop_idle_pools, is_short_call
from perflint.core.rates import FIT, THREADED_CALL
from perflint.core.resources import Resources
from perflint.core.spans import Span
from perflint.core.values import Basis, Bounds, Const, Origin, Unknown, Value, join, number_of
from perflint.models.catalogue import Catalogue
from perflint.models.roles import ROLES
from perflint.trace.python.machine.state import State, States
from perflint.trace.python.machine.store import MISSING, Slots, Store
from perflint.trace.threads import Loaded, native_pool
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.frames import Scope


@dataclass(eq=False)
class Process:
    store: Store
    catalogue: Catalogue
    timeline: Timeline
    # "env", "resources", ("loaded", runtime), ("chosen", runtime) and the start method.
    state: Slots
    parent: Process | None = None
    start: Start = Start.EXEC
    ranks: Value = field(default_factory=lambda: Const(1))  # of the group that this one is in
    # The statement before which the parent could prepare shared data, and the names it has there.
    fork_point: tuple[Span, Scope] | None = None
    # A model went to a GPU, or to a device that we could not tell.
    off_host: bool = False
    trains: bool = False
    joins_ranks: bool = False  # it takes part in distributed training
    waits: bool = False  # on the network, the disk or a clock
    crunches: bool = False  # made or used an array
    last_work: str = ""  # the latest call of a library that is known to compute
    pool_depth: int = 0  # how many pools that curb the ones inside them enclose its work
    is_loader: bool = False
    batch_size: float = math.inf  # the most samples that a loader's worker handles at once
    is_daemon: bool = False
    pinned: int = 0  # the time at which it narrowed its own affinity mask
    # CPU work outside any loop, which is mere set-up if the model then goes to a GPU.
    warm_up: list[Event] = field(default_factory=list)
    sample_sources: list[Data] | None = None  # what a data set is seen to index, while it is read
    # What a spawned child does again, because it imports the same modules.
    chosen_on_import: dict[str, Setting] = field(default_factory=dict)
    runtimes_on_import: set[str] = field(default_factory=set)
    loads_on_import: list[Load] = field(default_factory=list)
    # The parent's Python objects that this process read, and where.
    touched: dict[Data, Span] = field(default_factory=dict)
    stand_ins: dict[str, str] = field(default_factory=dict)  # runtimes that replace others
    at_exit: list[Callable[[], None]] = field(default_factory=list)
    _pools: dict[str, tuple[object, object, object, NativePool]] = field(default_factory=dict)
    _computed: set[object] = field(default_factory=set)
    _states: States = field(default_factory=States)

    def own(self, kind: type[State]) -> State:
        """This process's one instance of a class. A child begins with a new one."""
        found: State = self._states[kind]
        return found

    @property
    def env(self) -> Environment:
        env: Environment = self.state["env"]
        return env

    @property
    def resources(self) -> Resources:
        resources: Resources = self.state["resources"]
        return resources

    def put(self, key: object, value: object) -> None:
        self.store.put(self.state, key, value)

    def load(self, runtime: str, at: Span | None) -> None:
        """The runtime reads its settings, unless it has already."""
        if ("loaded", runtime) in self.state:
            return
        self.put(("loaded", runtime), Loaded(self.env, self.resources, at))
        if at and self.start is Start.EXEC and self.catalogue.runtimes[runtime].busy_when_set:
            pool = self.pool(runtime)
            if pool.explicit:
                self.timeline.emit(SetThreads(span=at, label=pool.runtime, pool=pool))

    def import_runtime(self, runtime: str, at: Span, at_top_level: bool) -> None:
        """A spawned process loads afresh what its parent imported only inside a function."""
        if self.state.get(("parent's", runtime)):
            self.put(("parent's", runtime), MISSING)
            self.put(("loaded", runtime), MISSING)
        if at_top_level:
            self.runtimes_on_import.add(runtime)
        self.load(runtime, at)

    def pool(
        self, runtime: str, chosen: Setting | None = None, at: Span | None = None
    ) -> NativePool:
        self.load(runtime, at)
        loaded, env = self.state["loaded", runtime], self.env
        chosen = chosen or self.state.get(("chosen", runtime))
        known = self._pools.get(runtime)
        if known is None or not (known[0] is loaded and known[1] is env and known[2] is chosen):
            serving = self.stand_ins.get(runtime, runtime)
            pool = native_pool(serving, self.catalogue, loaded, env, chosen)
            known = self._pools[runtime] = (loaded, env, chosen, pool)
        return known[3]

    def choose(self, runtime: str, setting: Setting | None) -> None:
        """Set a pool's size through its API, or return it to the default."""
        self.put(("chosen", runtime), setting or MISSING)

    def single_threaded(self) -> dict[str, Setting]:
        """The runtimes that a call has cut to one thread."""
        chosen = ((key[1], each) for key, each in self.state.items() if key[0] == "chosen")
        return {runtime: each for runtime, each in chosen if number_of(each.value) == 1}

    def compute(
        self,
        span: Span,
        label: str,
        pool: NativePool | None,
        seconds: float = THREADED_CALL.seconds,
        threaded: Threaded = Threaded.SURELY,
    ) -> None:
        """Record CPU work, unless the same pool is already known to be busy at this point."""
        self.crunches = True
        body, place = self.timeline.body, self.timeline.place
        alive = tuple(id(group) for group in body.groups[-8:] if group.ends is None)
        if pool is not None or seconds != THREADED_CALL.seconds:
            runtime = pool.runtime if pool else ""
            self.timeline.spend(span, seconds, runtime, is_unsized=seconds < FIT.seconds)
        # Work that may yet prove to be incidental stands for none in any other loop.
        doubtful = pool is not None and is_short_call(seconds) and not self.is_loader
        within = doubtful and (place.rare_within, *map(id, place.loops))
        # One sample is often small, and a pool that the user sized is taken as meant to be used.
        if pool is None or pool.explicit or not (self.is_loader or self.sample_sources is not None):
            threaded = Threaded.SURELY
        size = pool and (pool.runtime, id(pool.setting), id(pool.threads), within, threaded)
        moment = (id(body), len(body.groups), alive, size, place.one_rank, bool(place.loops))
        if not any((moment, place.arms[:n]) in self._computed for n in range(len(place.arms) + 1)):
            self._computed.add((moment, place.arms))
            self.timeline.emit(
                Compute(span=span, label=label, pool=pool, seconds=seconds, threaded=threaded)
            )

    def forget_computations(self) -> None:
        """Later work is recorded even where it repeats what is known."""
        self._computed.clear()

    def child(
        self,
        timeline: Timeline,
        start: Start,
        env: Environment,
        imports: bool,
        resources: Resources | None,
    ) -> Process:
        """A new process. With `imports`, a spawned one runs the top level of the modules again."""
        state = self.store.slots()
        child = Process(self.store, self.catalogue, timeline, state, self, start, self.ranks)
        child.off_host, child.pool_depth = self.off_host, self.pool_depth
        child.stand_ins, child.runtimes_on_import = self.stand_ins, {*self.runtimes_on_import}
        if start is Start.FORK:
            state.update(self.state, env=env)
            for name, runtime in self.catalogue.runtimes.items():
                used = runtime.serial_after_fork and ("loaded", name) in state
                if used and env.get(runtime.serial_if_false) is None:
                    origin = Origin(label="after a fork", basis=Basis.DEFAULT)
                    state["chosen", name] = Setting(name, Const(1, origin))
            return child
        resources = resources or self.resources
        state.update(env=env, resources=resources)
        for key, loaded in self.state.items():
            if key[0] == "loaded":
                state[key] = Loaded(env, resources, loaded.at)
                if key[1] not in self.runtimes_on_import:
                    state["parent's", key[1]] = True
        if imports:
            state.update({("chosen", name): s for name, s in self.chosen_on_import.items()})
            for load in self.loads_on_import:
                timeline.emit(replace(load))
        return child

    def own_mask(self) -> Resources | None:
        """The CPUs that it pinned itself to, if all of its work is known to stay on them."""
        mask, body = self.resources.cpuset, self.timeline.body
        if not self.pinned or mask is None or any(g.role is not Role.LOADER for g in body.groups):
            return None
        title = self.catalogue.runtimes[ROLES.array_runtime].title
        for event in body.events:
            # The arrays' pool starts its threads on loading, and they keep the mask of that moment.
            blas = isinstance(event, Compute) and event.pool and event.pool.runtime == title
            loaded = self.state.get(("loaded", ROLES.array_runtime))
            if blas and loaded and loaded.resources.cpuset != mask:
                return None
        before = (isinstance(e, Compute) and e.time < self.pinned for e in body.events)
        return None if any(before) else self.resources

    def withdraw(self, event: Event) -> None:
        """Take back an event that later code showed to be harmless."""
        if event in self.timeline.body.events:
            self.timeline.body.events.remove(event)

    @property
    def only_waits(self) -> bool:
        computes = any(isinstance(event, Compute) for event in self.timeline.body.events)
        return self.waits and not (self.crunches or computes or self.is_loader)

    def finish(self) -> None:
        self.timeline.body.on_gpu = self.off_host
        if not self.is_loader:  # its samples are all that it does
            drop_idle_pools(self.timeline.body)
        while self.at_exit:
            self.at_exit.pop(0)()
        for event in self.warm_up if self.off_host else ():
            self.withdraw(event)


def merge_state(values: list[Any]) -> Any:
    """Process state after a branch whose arms disagree. MISSING marks an arm without it."""
    present = [value for value in values if value is not MISSING]
    first = present[0]
    if isinstance(first, Environment):
        return _merge_environments(present)
    if isinstance(first, Setting):
        counts = [v.value if v is not MISSING else Bounds(1, math.inf) for v in values]
        return first._replace(value=join(counts))
    return first


def _merge_environments(arms: list[Environment]) -> Environment:
    variables = {}
    for name in dict.fromkeys(name for arm in arms for name in arm.variables):
        settings = [arm.variables[name] for arm in arms if name in arm.variables]
        if len(settings) < len(arms):
            variables[name] = settings[0]._replace(value=Unknown(f"{name} is not always set"))
        elif all(setting is settings[0] for setting in settings):
            variables[name] = settings[0]
        else:
            variables[name] = settings[0]._replace(value=join(s.value for s in settings))
    lost = max((arm.lost for arm in arms), key=len)
    return Environment(variables, lost, max(arm.opened_by for arm in arms))
