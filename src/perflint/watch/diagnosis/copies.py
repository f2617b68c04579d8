"""MEM001 and MEM003 to MEM005: data that several processes each hold for themselves."""

from __future__ import annotations

import statistics
from collections.abc import Collection, Iterator
from typing import NamedTuple

from perflint.core.finding import Evidence, Finding, Label, Severity
from perflint.core.units import format_bytes
from perflint.runs.groups import Group, at_once
from perflint.runs.record import Inside, Process, Site
from perflint.watch.diagnosis.case import Case

SMALLEST_COPY = 80 * 10**6
# Without an agent to tell them apart, this much of a new process is taken for its libraries.
LIBRARIES_BYTES = 1000 * 10**6
MOST_RENEWALS = 3  # a line that takes and frees its memory more often holds no lasting data
_GRAPH_LIBRARIES = ("dgl",)
_TRANSFER_LIBRARIES = ("multiprocessing", "multiprocess", "concurrent", "joblib", "loky")


class _Holder(NamedTuple):
    group: Group
    process: Process
    bytes: int
    sites: list[Site]  # largest first


def check(case: Case, growing: Collection[Process]) -> Iterator[Finding]:
    by_line: dict[object, list[_Holder]] = {}
    for group in case.groups:
        yield from _drift(case, group)
        for process in group.members:
            holder = _holder(group, process)
            if holder.bytes >= SMALLEST_COPY and process not in growing:
                stack = holder.sites[0].stack if holder.sites else []
                by_line.setdefault(stack[0] if stack else group, []).append(holder)
    for holders in by_line.values():
        if (copies := at_once([holder.process for holder in holders])) > 1:
            yield _private(case, holders, copies)


def lasting_data(inside: Inside) -> list[Site]:
    """Largest first. Julia's agent weighs what is live, and needs no such care."""
    is_exact = inside.runtime.startswith("Julia")
    sites = [
        site
        for site in inside.sites
        if site.held and not site.activity and (site.stack or site.library)
        if is_exact or site.gained <= MOST_RENEWALS * site.peak
    ]
    return sorted(sites, key=lambda site: -site.held)


def _holder(group: Group, process: Process) -> _Holder:
    if process.inside is None:
        own = process.own - (process.copied if process.forked else LIBRARIES_BYTES)
        return _Holder(group, process, own, [])
    sites = lasting_data(process.inside)
    return _Holder(group, process, min(sum(site.held for site in sites), process.own), sites)


def _private(case: Case, holders: list[_Holder], copies: int) -> Finding:
    each = int(statistics.median(holder.bytes for holder in holders))
    group, _, _, sites = holders[-1]
    site = sites[0] if sites else Site([])
    labels = case.labels(site.stack, f"takes {format_bytes(site.held)} in each")
    for other in sites[1:3]:
        if other.held >= each / 5:
            labels += case.labels(other.stack[:1], f"and {format_bytes(other.held)} here")
    code, advice = _remedy(group, site)
    if code == "MEM004" and group.parent:
        labels += [*case.start_labels(group), *_heap(case, group.parent, "built here")]
    entry = case.expected_at("data", site.stack)
    is_shard = entry is not None and entry.sharded
    who = group.counted(copies) if {h.group for h in holders} == {group} else f"{copies} processes"
    return case.finding(
        code,
        Severity.NOTE if is_shard else _severity(case, (copies - 1) * each, holders),
        f"each of {who} holds {format_bytes(each)} of data for itself",
        [*labels, *case.start_labels(group)],
        evidence=Evidence(copies * each, case.run.memory_limit, "bytes", copies, each),
        demand=f"{who} x {format_bytes(each)} = {format_bytes(copies * each)}",
        budget=case.memory_budget,
        advice="the source gives each its own part, so there may be nothing to share"
        if is_shard
        else f"{advice}; that frees up to {format_bytes((copies - 1) * each)}",
        assumptions=() if is_shard else ("they hold the same data, and not a part each",),
    )


def _remedy(group: Group, site: Site) -> tuple[str, str]:
    if site.library in _GRAPH_LIBRARIES and group.members[0].forked:
        return "MEM001", "build the graph and its formats once before the fork: `create_formats_()`"
    if site.library in _TRANSFER_LIBRARIES and not site.stack:
        return "MEM004", "it is pickled into each: pass a path to map, or a tensor in shared memory"
    if group.members[0].forked:
        code = "MEM005" if group.role == "loader" else "MEM003"
        return code, "load it once before the workers are forked, or map it from a file"
    return "MEM003", "keep 1 copy: map the file into memory, or give each process its own shard"


def _drift(case: Case, group: Group) -> Iterator[Finding]:
    drifted = [member for member in group.members if member.copied >= SMALLEST_COPY]
    if not drifted:
        return
    copies, each = at_once(drifted), int(statistics.median(m.copied for m in drifted))
    lines = [line for member in drifted if member.inside for line in member.inside.lines]
    reader = max(lines, key=lambda line: line.copied, default=None)
    labels = _heap(case, group.parent, "of objects are built here") if group.parent else []
    if reader is not None and reader.copied:
        labels += case.labels(reader.stack[:1], "reading them here copies their pages")
    holders = [_Holder(group, member, member.copied, []) for member in drifted]
    yield case.finding(
        "MEM005",
        _severity(case, copies * each, holders),
        f"copy-on-write has given {group.counted(copies)} {format_bytes(each)} each "
        "of the parent's memory",
        [*labels, *case.start_labels(group)],
        evidence=Evidence(copies * each, case.run.memory_limit, "bytes", copies, each),
        demand=f"{group.counted(copies)} x {format_bytes(each)} = {format_bytes(copies * each)}",
        budget=case.memory_budget,
        advice="to read a Python object is to write its reference count: keep the records in "
        "arrays, or serialised in one buffer",
    )


def _heap(case: Case, group: Group, words: str) -> list[Label]:
    sites = [site for inside in group.insides[:1] for site in lasting_data(inside) if site.stack]
    return case.labels(sites[0].stack, f"{format_bytes(sites[0].held)} {words}") if sites else []


def _severity(case: Case, wasted: int, holders: list[_Holder]) -> Severity:
    if any(holder.process.id == case.run.killed for holder in holders):
        return Severity.ERROR
    return Severity.WARNING if wasted >= case.material_bytes else Severity.NOTE
