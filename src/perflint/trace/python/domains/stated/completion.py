"""At the end of a program whose trace was lost, starts what its unread counts ask for."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.events import Compute, Event, LoopKind, SetThreads
from perflint.core.job import Body, Cause, Gap, Group, Role, Start, walk
from perflint.core.spans import Span
from perflint.core.values import (
    Basis,
    Bounds,
    Const,
    Trait,
    Unknown,
    Value,
    ancestry,
    at_least,
    number_of,
)
from perflint.models.stated import stated_names
from perflint.trace.python.domains.stated.settings import Settings, is_count
from perflint.trace.python.domains.stated.uses import Uses, starts_ranks, uses_of
from perflint.trace.stated import meaning, starting
from perflint.trace.stated.given import Given, Stated, key_of
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class Completion:
    def __init__(self, vm: Interpreter, settings: Settings) -> None:
        self.vm, self.settings = vm, settings
        self.groups = [group for _, body in walk(vm.timeline.body) for group in body.groups]
        self.loaders = [group for group in self.groups if group.role is Role.LOADER]
        # One that runs inside another's steps is for evaluation, and may have any count.
        outer = (g for g in self.loaders if all(x.kind != LoopKind.BATCHES for x in g.place.loops))
        self.lost = [group for group in outer if _is_lost(group.count.value)]
        is_rank = _ranks_around(vm.timeline.body, vm) is not None
        self.timeline = (None if is_rank else settings.rank) or vm.timeline
        self.ranks = _ranks_around(self.timeline.body, vm)

    def run(self) -> None:
        vm, settings = self.vm, self.settings
        for group in self.groups if self.loaders or settings.loss else ():
            _settle_ranks(group, vm)
        for group in self.loaders:
            self._share_out(group)
        if any(_is_exported(event, vm) for event in vm.timeline.body.events):
            for group in (g for g in vm.timeline.body.groups if g.role is Role.RANKS):
                self._keep_threads(Timeline(group.body))
        # A program that starts another has handed its settings on.
        if not (settings.loss or self.lost) or any(map(_runs_a_program, self.groups)):
            return
        given, used = settings.given(afresh=True), self._used()
        unread = Given({k: s for k, s in given.entries.items() if not _is_among(s, used, k[-1])})
        counts = [each for each in unread.entries.values() if is_count(each.key[-1])]
        lost_at = [group.span for group in self.lost]
        names = {each.key[-1] for each in counts if at_least(each.setting.value) > 1}
        uses = {name: uses_of(vm, name, lost_at) for name in names}
        found = self._loader(unread, uses)
        ranks = self._own_ranks(unread) if found else None
        if ranks is not None:
            self.ranks, self.timeline = ranks, self.timeline.start(ranks)
        if found:
            self._start_loader(found, uses.get(found.key[-1], Uses()))
        for each in counts:
            if not (found and each.key[-1] == found.key[-1]):
                self._start_pool(each, uses.get(each.key[-1], Uses()))
        if settings.loss and (self.ranks or found):
            self._keep_threads(self.timeline)
        if ranks is not None:
            vm.timeline.stop(ranks)

    def _keep_threads(self, timeline: Timeline) -> None:
        """A process inherits the exported thread counts, unless it was seen to have its own."""
        if not any(map(_is_chosen, timeline.body.events)):
            command = replace(self.vm.command, env=self.vm.process.env)
            starting.keep_thread_variables(command, timeline, self.vm.tracing)

    def _share_out(self, loader: Group) -> None:
        """Both arms of an undecided `if distributed:` are run, and ranks take the divided one."""
        origin = loader.count.value.origin
        is_as_stated = any(parent.basis is Basis.ASSUMED for parent in origin.parents)
        name = key_of(origin.label)[-1]
        if is_as_stated and self.ranks and uses_of(self.vm, name, [loader.span]).per_rank:
            loader.count = loader.count._replace(value=self._per_rank(loader.count.value))

    def _per_rank(self, total: Value) -> Value:
        ranks = _whole(self.ranks.count.value) if self.ranks else Const(1)
        return calculate("//", total, ranks, total.origin._replace(editable=False))

    def _pools(self) -> list[Compute | SetThreads]:
        events = (event for _, body in walk(self.vm.timeline.body) for event in body.events)
        return [event for event in events if isinstance(event, Compute | SetThreads)]

    def _used(self) -> set[Span | None]:
        """Where the counts that the trace did follow are written."""
        counts = [setting.value for setting in self.settings.loaders]
        counts += (group.count.value for group in self.groups)
        counts += (event.pool.threads for event in self._pools() if event.pool)
        return {origin.span for count in counts for origin in ancestry(count.origin)} - {None}

    def _loader(self, unread: Given, uses: dict[str, Uses]) -> Stated | None:
        settings, met = self.settings, {name for name, use in uses.items() if use.loader}
        made = (*settings.loaders, *(group.count for group in self.loaders))
        if any(each.site and not _is_lost(each.value) for each in made):
            # A traced loader wins, unless another was seen to take a key that nothing has read.
            met -= set() if self.lost else settings.names_read
            if not (met or self.lost):
                # One without workers is a side job, beside a key that can only be a loader's.
                plain = (s for key, s in unread.entries.items() if meaning.shows_loader(key[-1:]))
                own = Given({} if self.loaders else {each.key: each for each in plain})
                return meaning.loader_workers(own, in_rank=False)
        if met:
            return meaning.busiest([s for key, s in unread.entries.items() if key[-1] in met])
        found = meaning.loader_workers(unread, self.ranks is not None or bool(self.lost))
        if found is None or self.lost:
            return found
        name, use = found.key[-1], uses.get(found.key[-1], Uses())
        is_handed = _is_asked(found) and any(key[-1] == name for key in settings.handed)
        is_plain = is_handed or meaning.shows_loader(found.key)
        for_another = use.pool or use.threads or (name in settings.names_read and not is_plain)
        return None if for_another else found

    def _own_ranks(self, unread: Given) -> Group | None:
        names, vm, loss = stated_names(), self.vm, self.settings.loss
        if self.ranks or self.lost or loss is None or self.settings.loaders:
            return None
        count = meaning.ranks(unread, names.ranks, vm.process.resources)
        own = meaning.ranks(unread, names.own_ranks, vm.process.resources)
        if count is None and own is not None:
            is_read = key_of(own.name)[-1] in self.settings.names_read
            count = own if self.settings.may_start_ranks or starts_ranks(vm, is_read) else None
        several = count and at_least(count.value) > 1
        return starting.ranks_group(count, loss) if count and several else None

    def _start_loader(self, stated: Stated, use: Uses) -> None:
        count, loss = stated.setting, self.settings.handed.get(stated.key) or self.settings.loss
        span = self.lost[0].span if self.lost else use.loader or loss
        assert span is not None
        value = _whole(count.value)
        if use.per_rank and self.ranks:
            value = self._per_rank(value)
        if use.cut:
            value = Unknown("code that was not followed may lower it", value.origin)
        count = count._replace(value=starting.assumed(value, starting.as_loader(count)))
        for group in self.lost:
            group.count = count._replace(site=group.count.site or count.site)
        if not self.lost:
            starting.start_loader(self.timeline, count, span, "")
        self._note_gap(stated)

    def _start_pool(self, stated: Stated, use: Uses) -> None:
        """Only what the job asks for by itself counts: a default may be for a mode that is off."""
        if use.pool is None or use.cut or use.per_rank or not _is_asked(stated):
            return
        if stated.key in self.settings.handed or stated.key[-1] not in self.settings.names_read:
            why = f"{stated.setting.name} is taken to size a pool, in code that was not followed"
            count = stated.setting._replace(
                value=starting.assumed(_whole(stated.setting.value), why)
            )
            group = Group(role=Role.WORKERS, label="a pool", span=use.pool, count=count)
            group.start = Start.FORK
            with self.timeline.on_one_rank():
                self.timeline.start(group)
            self.timeline.stop(group)
            self._note_gap(stated)

    def _note_gap(self, stated: Stated) -> None:
        reason = f"it is given {stated.setting.name}, and the code that reads it was not followed"
        self.vm.tracing.job.note(Gap(stated.setting.site, reason, cause=Cause.UNREAD))


def _settle_ranks(group: Group, vm: Interpreter) -> None:
    """Ranks that only the GPUs are known to limit, as in `min(device_count(), unknown)`."""
    count, gpus = group.count.value, at_least(vm.process.resources.gpu_count())
    is_open = isinstance(count, Bounds) and count.low <= 1 < count.high == gpus
    if group.role is Role.RANKS and is_open and Trait.GPUS in count.origin.traits:
        why = f"{group.label} is taken to start a rank on each of the {gpus} GPUs"
        group.count = group.count._replace(value=starting.assumed(Const(gpus, count.origin), why))


def _whole(value: Value) -> Value:
    number = number_of(value)
    return value if number is None else Const(int(number), value.origin)


def _is_asked(stated: Stated) -> bool:
    """Whether the job sets a count by itself, and does not just leave the code's default."""
    site = stated.setting.site
    return site is not None and not site.path.endswith(".py")


def _is_lost(count: Value) -> bool:
    return isinstance(count, Unknown)


def _is_among(stated: Stated, used: set[Span | None], name: str) -> bool:
    return is_count(name) and any(o.span in used for o in ancestry(stated.setting.value.origin))


def _is_chosen(event: Event) -> bool:
    return isinstance(event, Compute | SetThreads) and bool(event.pool and event.pool.explicit)


def _is_exported(event: Event, vm: Interpreter) -> bool:
    setting = event.pool.setting if isinstance(event, SetThreads) else None
    return setting is not None and vm.command.env.variables.get(setting.name) is setting


def _runs_a_program(group: Group) -> bool:
    inside = (each for _, body in walk(group.body) for each in body.groups)
    starts = any(each.role in (Role.RANKS, Role.LOADER) for each in inside)
    return group.role is Role.COMMAND and starts


def _ranks_around(body: Body, vm: Interpreter) -> Group | None:
    above = next((groups for groups, each in walk(vm.tracing.job.body) if each is body), ())
    return next((group for group in reversed(above) if group.role is Role.RANKS), None)
