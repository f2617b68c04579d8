"""Joins a traced job with a run of it, on paths and lines."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence

from perflint.core import job as traced
from perflint.core.command import Setting
from perflint.core.data import DataKind
from perflint.core.events import Allocate, Compute, Load, Materialize, SetThreads
from perflint.core.spans import Span
from perflint.core.values import Value, number_of
from perflint.runs.groups import Group
from perflint.runs.record import Count, Expected, Line, Stack

Holding = Load | Allocate | Materialize
_COUNTS = {"loader": ("loader",), "workers": ("pool",), "tasks": ("tasks",)}


def expected_group(group: traced.Group) -> Expected:
    kind = "tasks" if group.role is traced.Role.THREADS else str(group.role)
    entry = _expected(kind, group.label, group.count.value, group.span, group.count)
    entry.program = group.program
    return entry


def expected_serial(loader: traced.SerialLoader) -> Expected:
    return _expected("loader", "DataLoader", loader.workers.value, loader.span, loader.workers)


def expected_threads(event: Compute | SetThreads, program: str) -> Expected:
    assert event.pool is not None
    pool = event.pool
    site = pool.setting.site if pool.setting and pool.explicit else None
    entry = _expected("threads", pool.runtime, pool.threads, event.span, pool.setting)
    if isinstance(event, Compute) and site is not None:
        entry.path, entry.first, entry.last = site.path, site.line, site.end_line
    entry.program, entry.name = program, entry.name or pool.remedy.variable
    return entry


def expected_data(event: Holding) -> Expected:
    data = event.data
    entry = _expected("data", data.label or str(data.kind), data.bytes, event.span, None)
    entry.sharded = data.varies
    return entry


def holdings(body: traced.Body) -> Iterator[Holding]:
    for event in body.events:
        if isinstance(event, Holding) and event.data.kind is not DataKind.MEMORY_MAP:
            yield event


def program_of(above: Sequence[traced.Group]) -> str:
    return next((group.program for group in reversed(above) if group.program), "")


def meets(entry: Expected, stack: Stack) -> bool:
    return any(at.path == entry.path and entry.first <= at.line <= entry.last for at in stack)


def groups_for(entry: Expected, groups: Sequence[Group]) -> list[Group]:
    """By the line that starts them, or else by the program that a launcher runs."""
    real = [group for group in groups if group.role != "helper"]
    at_line = [group for group in real if meets(entry, group.stack)]
    alike = [group for group in at_line if (group.role == "loader") == (entry.kind == "loader")]
    if entry.kind == "tasks":
        return []
    if alike or not entry.program:
        # Those that run the program, and not the shell or the launcher between.
        below = [g for top in alike for g in top.walk() if g.program == entry.program != ""]
        return below[:1] or alike
    running = [group for group in real if group.program == entry.program]
    return [group for group in running if not group.parent or group.parent not in running]


def counts_for(entry: Expected, groups: Sequence[Group]) -> list[Count]:
    if entry.kind != "threads":
        kinds = _COUNTS.get(entry.kind, ())
        return [c for group in groups for c in group.counts(*kinds) if meets(entry, c.stack)]
    chosen = [c for group in groups for c in group.counts("threads") if meets(entry, c.stack)]
    if chosen:
        return chosen
    own = [g for g in groups if g.program == entry.program and not g.counts("threads")]
    return [c for group in own for c in group.counts("default") if c.label == entry.label]


def measure(entry: Expected, groups: Sequence[Group]) -> int | None:
    if entry.kind == "data":
        sizes = (held_at(entry, group) for group in groups)
        sites = (site for group in groups for inside in group.insides for site in inside.sites)
        renewed = (s.peak for s in sites if meets(entry, s.stack[:1]) and s.gained > 3 * s.peak)
        return max([*sizes, *renewed], default=0) or None
    if counts := counts_for(entry, groups):
        return max(count.value for count in counts)
    if entry.kind == "threads":
        return _threads_at(entry, groups)
    return max((group.size for group in groups_for(entry, groups)), default=None)


def _threads_at(entry: Expected, groups: Sequence[Group]) -> int | None:
    """For a pool that no call sized: the threads that its line started, or else kept busy."""
    seen = [
        (site.threads, member.busy_threads)
        for group in groups
        for member in group.members
        for site in (member.inside.sites if member.inside else ())
        if meets(entry, site.stack[:1])
    ]
    # A pool of N threads adds N - 1 to the thread that first calls it.
    return max((started + 1 if started else busy for started, busy in seen), default=0) or None


def held_at(entry: Expected, group: Group) -> int:
    """What a member usually holds from a line."""
    each = [
        sum(site.held for site in inside.sites if meets(entry, site.stack[:1]))
        for inside in group.insides
    ]
    return int(statistics.median(filter(None, each))) if any(each) else 0


def _expected(kind: str, label: str, value: Value, span: Span, setting: Setting | None) -> Expected:
    entry = Expected(kind, label, number_of(value), span.path, span.line, span.end_line)
    if setting is not None:
        origin = setting.value.origin
        is_named = origin.span is not None and origin.label.replace("-", "_").isidentifier()
        entry.name = origin.label if is_named else setting.name
        entry.origin = origin.span and Line(origin.span.path, origin.span.line)
    return entry
