"""GC001 to GC003: time spent in the collector."""

import re
from collections.abc import Iterator

from perflint.core.finding import Evidence, Finding, Severity
from perflint.core.units import format_bytes, plural
from perflint.runs.record import Inside, Process, Site
from perflint.watch.diagnosis.case import Case, duration, percent
from perflint.watch.diagnosis.copies import MOST_RENEWALS

SHORTEST_SECONDS = 0.4
MATERIAL_SHARE = 0.1
LEAST_WALL_SHARE = 0.02
# To build a heap costs pauses once. About this much is put down to that, unless pauses are most
# of the run.
SECONDS_PER_BYTE_BUILT, OVERWHELMING_SHARE, OVERWHELMING_SECONDS = 12e-9, 0.5, 2
SMALLEST_HEAP = 10 * 10**6
LARGE_OBJECT_BYTES = 2048
_EXPLICIT = re.compile(r"\b(?:gc\.collect|GC\.gc)\(")


def check(case: Case) -> Iterator[Finding]:
    for group in case.groups:
        process = max(group.members, key=lambda p: p.inside.gc_seconds if p.inside else 0)
        if (inside := process.inside) and (severity := severity_of(process)):
            yield _finding(case, process, inside, severity)


def severity_of(process: Process) -> Severity | None:
    inside = process.inside
    if inside is None or inside.gc_seconds < SHORTEST_SECONDS or trigger(inside) is None:
        return None
    working = _working(process, inside)
    if inside.gc_seconds < max(MATERIAL_SHARE * working, LEAST_WALL_SHARE * _lived(process)):
        return None
    repeated = sum(map(_repeated, inside.sites))
    overwhelms = inside.gc_seconds >= max(OVERWHELMING_SHARE * working, OVERWHELMING_SECONDS)
    building = sum(site.cpu for site in inside.sites if site.gc_seconds and not _repeated(site))
    least = MATERIAL_SHARE * max(working - building, working / 2)
    is_material = overwhelms or repeated >= max(least, SHORTEST_SECONDS)
    return Severity.WARNING if is_material else Severity.NOTE


def trigger(inside: Inside) -> Site | None:
    """The line that sets off the pauses."""
    sites = [site for site in inside.sites if site.stack and site.gc_seconds]
    return max(sites, key=lambda site: (_repeated(site), site.gc_seconds), default=None)


def heap(inside: Inside) -> Site | None:
    """The line that built what they walk. Arrays set off no collection, so it has pauses too."""
    cause = trigger(inside)
    least = max(SMALLEST_HEAP, cause.held / 2 if cause else 0)
    sites = [site for site in inside.sites if site.stack and site.held >= least]
    others = [site for site in sites if site is not cause and not site.activity]
    return max(others, key=lambda site: (site.gc_seconds > 0, site.held), default=None)


def _repeated(site: Site) -> float:
    built = site.peak if site.gained <= MOST_RENEWALS * site.peak else 0
    return max(0, site.gc_seconds - SECONDS_PER_BYTE_BUILT * built)


def _lived(process: Process) -> float:
    return max(process.ended - process.started, 1e-3)


def _working(process: Process, inside: Inside) -> float:
    """A pause stops every thread, so with several at work it counts against the clock."""
    return max(min(inside.cpu or _lived(process), _lived(process)), inside.gc_seconds)


def _finding(case: Case, process: Process, inside: Inside, severity: Severity) -> Finding:
    cause, walked, is_julia = trigger(inside), heap(inside), inside.runtime.startswith("Julia")
    assert cause is not None
    code, advice = "GC002", "raise the threshold with `gc.set_threshold(50_000)`"
    if _EXPLICIT.search(case.source(cause.stack[0])):
        code, advice = "GC003", "remove the call, or make it once in many steps"
    elif is_julia and inside.object_bytes >= LARGE_OBJECT_BYTES:
        code, advice = "GC001", "allocate the arrays once, and update them in place"
    elif is_julia:
        advice = "build these objects once and keep them, or store flat arrays"
    elif walked is not None:
        advice = f"call `gc.freeze()` once the long-lived data is built, and {advice}"
    labels = case.labels(cause.stack, f"sets off {duration(cause.gc_seconds)} of pauses")
    if walked is not None:
        # The outermost line that the two do not share is the one that tells them apart.
        own = [line for line in walked.stack if line not in cause.stack] or walked.stack
        labels += case.labels(
            own[-1:], f"builds a heap of {format_bytes(walked.held)} that they walk"
        )
    working = _working(process, inside)
    return case.finding(
        code,
        severity,
        f"the collector takes {percent(inside.gc_seconds / working)} of the process's time",
        labels,
        evidence=Evidence(round(inside.gc_seconds, 2), round(working, 2), "seconds"),
        demand=f"{duration(inside.gc_seconds)} of {duration(working)} in "
        f"{plural(inside.collections, 'collection')}, the longest {duration(inside.gc_longest)}",
        advice=advice,
    )
