"""Starts what a job's settings ask for, where its program cannot be followed."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from perflint.core.command import Command, Setting
from perflint.core.events import Compute, SetThreads
from perflint.core.job import Group, Role, Start
from perflint.core.spans import Span
from perflint.core.values import Basis, Const, Origin, Value, at_least, number_of, with_origin
from perflint.models.stated import stated_names
from perflint.trace.context import Tracing
from perflint.trace.stated import meaning
from perflint.trace.stated.given import Given, flags_of
from perflint.trace.threads import Loaded, native_pool
from perflint.trace.timeline import Timeline


def assumed(value: Value, assumption: str) -> Value:
    """The same value, whose findings print an assumption."""
    note = Origin(None, assumption, Basis.ASSUMED)
    return with_origin(value, value.origin._replace(parents=(*value.origin.parents, note)))


def start_loader(
    timeline: Timeline, count: Setting, span: Span, assumption: str, label: str = "its data loader"
) -> Group:
    """A loader's workers, which feed this process and end before its next step."""
    number = number_of(count.value)
    value = count.value if number is None else Const(int(number), count.value.origin)
    count = count._replace(value=assumed(value, assumption) if assumption else value)
    group = Group(role=Role.LOADER, label=label, span=span, count=count, start=Start.FORK)
    timeline.start(group)
    timeline.stop(group)
    return group


def keep_thread_variables(command: Command, timeline: Timeline, tracing: Tracing) -> None:
    """A thread count that the user exported is taken as meant to be used."""
    loaded = Loaded(command.env, command.resources, None)
    for runtime in ("openmp", "mkl", "openblas"):
        pool = native_pool(runtime, tracing.catalogue, loaded, command.env)
        setting = pool.setting
        if pool.explicit and setting and setting.site and at_least(pool.threads) > 1:
            why = f"the threads that {setting.name} asks for are taken to be used"
            pool = pool._replace(threads=assumed(pool.threads, why), ignored=())
            timeline.emit(SetThreads(span=setting.site, label=pool.runtime, pool=pool))
            return


def is_rank(enclosing: Sequence[Group]) -> bool:
    """Whether a program is what each rank runs, and no tool that the rank's own code calls."""
    own = (g for g in reversed(enclosing) if g.role is Role.RANKS or g.span.path.endswith(".py"))
    return any(group.role is Role.RANKS for group in islice(own, 1))


def stand_in(
    given: Given, command: Command, span: Span, in_rank: bool, timeline: Timeline, tracing: Tracing
) -> None:
    """Stand in for a whole training program that is not in the project."""
    names, count = stated_names(), None
    if not in_rank:
        count = meaning.ranks(given, names.ranks, command.resources)
        count = count or meaning.ranks(flags_of(command), names.own_ranks, command.resources)
    group = ranks_group(count, span) if count and at_least(count.value) > 1 else None
    member = timeline.start(group) if group else timeline
    keep_thread_variables(command, member, tracing)
    if workers := meaning.loader_workers(given, in_rank or group is not None):
        start_loader(member, workers.setting, span, as_loader(workers.setting))
    member.emit(Compute(span=span, label="the program"))
    if group:
        timeline.stop(group)


def ranks_group(count: Setting, span: Span) -> Group:
    value = assumed(count.value, f"{count.name} is taken to start a rank on each of its GPUs")
    count = count._replace(value=value)
    return Group(role=Role.RANKS, label=count.name, span=span, count=count, per_gpu=True)


def as_loader(count: Setting) -> str:
    return f"{count.name} is taken to size a data loader, in code that was not followed"
