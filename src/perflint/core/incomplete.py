"""Whether a job was followed far enough for silence about it to mean something."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from perflint.core.events import Compute, SetThreads
from perflint.core.job import Body, Cause, Gap, Job
from perflint.core.resources import Resources
from perflint.core.units import format_count
from perflint.core.values import Const, OneOf, Unknown, Value, range_of

_GIVE_IT = "give it a default, or put the real command line in the `jobs` setting"
_HINTS = {
    Cause.PROGRAM: "give the command line in the `jobs` setting",
    Cause.UNREAD: "`perflint watch` measures what the job really starts",
    Cause.COUNT: _GIVE_IT,
    Cause.LIMIT: "`perflint watch` measures what the job really starts",
}
_RANK = {cause: rank for rank, cause in enumerate(Cause)}


class Incomplete(NamedTuple):
    """A job that may have faults which no finding shows."""

    entry: str
    name: str
    gaps: tuple[Gap, ...]  # at least one, the gravest first


def gaps_of(job: Job) -> list[Gap]:
    """What the tracers could not follow and the counts that stayed unknown, the gravest first."""
    explained = {gap.span for gap in job.gaps if gap.cause is Cause.COUNT}
    counts = (gap for gap in _unknowns(job.body, job.resources) if gap.span not in explained)
    noted = (gap._replace(hint=gap.hint or _HINTS.get(gap.cause, "")) for gap in job.gaps)
    return sorted(dict.fromkeys([*noted, *counts]), key=lambda gap: _RANK[gap.cause])


def incomplete(job: Job) -> Incomplete | None:
    """None if the job is complete. It may be asked while the job is still being traced."""
    gaps = tuple(gap for gap in gaps_of(job) if gap.cause is not Cause.ASIDE)
    return Incomplete(job.entry, job.name, gaps) if gaps else None


def _unknowns(body: Body, resources: Resources) -> Iterator[Gap]:
    for limit in (resources.cpuset, resources.quota, resources.memory):
        if limit is not None and limit.amount is None:
            cause = Cause.ASIDE if limit is resources.memory else Cause.COUNT
            yield Gap(limit.span, f"{limit.label} is not known", "give it a default", cause)
    work = (event for event in reversed(body.events) if isinstance(event, Compute | SetThreads))
    pools = {(e.pool.runtime, e.pool.setting): (e.pool, e) for e in work if e.pool}
    for pool, event in pools.values():
        if doubt := _doubt(pool.threads):
            site = (pool.setting.site if pool.setting else None) or event.span
            reason = f"the count of {pool.runtime} threads {doubt}"
            yield Gap(site, reason, _GIVE_IT, _cause(pool.threads))
    for group in body.groups:
        count = group.count
        if range_of(count.value)[1] < 1:
            continue
        if doubt := _doubt(count.value):
            name = count.name or f"the size of {group.label}"
            cause = Cause.ASIDE if group.io_bound else _cause(count.value)
            yield Gap(count.site or group.span, f"{name} {doubt}", _GIVE_IT, cause)
        own = group.body.pinned or group.member_resources or group.resources
        yield from _unknowns(group.body, own or resources)


def _cause(count: Value) -> Cause:
    """Between none and one there is nothing to crowd."""
    return Cause.COUNT if range_of(count)[1] > 1 else Cause.ASIDE


def _doubt(value: Value) -> str:
    if isinstance(value, Const):
        return ""
    if isinstance(value, OneOf):
        return "is one of " + ", ".join(str(option.value) for option in value.options)
    if isinstance(value, Unknown):
        return "is not known" + (f": {value.reason}" if value.reason else "")
    low, high = range_of(value)
    bounds = [f"at least {format_count(low)}"] if low > -math.inf else []
    bounds += [f"at most {format_count(high)}"] if high < math.inf else []
    return "is only known to be " + " and ".join(bounds)
