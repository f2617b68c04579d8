"""CPU001 to CPU004: more runnable threads than CPUs, by the job's own doing."""

from __future__ import annotations

from collections.abc import Iterator

from perflint.checks.cpu.common import severity_of
from perflint.core.finding import Evidence, Finding, Label, Severity
from perflint.core.units import plural
from perflint.runs.groups import Group, at_once
from perflint.runs.record import Count
from perflint.watch.diagnosis.case import Case, about, duration, percent
from perflint.watch.observing.observer import is_crowded

SHORTEST_SECONDS = 0.35
MATERIAL_SHARE = 0.1  # of the run
# A crowd of less than a second matters only to a run that does little else.
BRIEF_SECONDS, BRIEF_SHARE = 1, 0.25
NOTEWORTHY_SECONDS = 10
THROTTLED_SHARE = 0.25
_TUNE = "`perflint tune` measures which layout is fastest"


def check(case: Case) -> Iterator[Finding]:
    run = case.run
    is_material = run.crowded_seconds >= max(SHORTEST_SECONDS, MATERIAL_SHARE * run.seconds)
    if run.crowded_seconds < BRIEF_SECONDS:
        imports = [inside.imports_until for group in case.groups for inside in group.insides]
        is_material &= run.crowded_seconds >= BRIEF_SHARE * (run.seconds - max(imports, default=0))
    if case.groups and (is_material or run.crowded_seconds >= NOTEWORTHY_SECONDS):
        yield _crowded(case, is_material)
    elif case.groups and (run.throttled or 0) >= THROTTLED_SHARE and run.seconds >= 2:
        yield from _throttled(case)
    else:
        yield from _above_cores(case)


def _crowded(case: Case, is_material: bool) -> Finding:
    run, cpus = case.run, case.run.crowded_cpus or case.run.cpus
    loads = {g: sum(m.crowded for m in g.members) / run.crowded_seconds for g in case.groups}
    group = max(loads, key=loads.__getitem__)
    # Processes that have been forgotten took their share with them.
    demand = sum(loads.values())
    demand = demand if is_crowded(demand, cpus) else max(point.demand for point in run.points)
    busy = [member for member in group.members if member.crowded] or group.members
    copies = at_once(busy)
    each = sum(m.crowded for m in busy) / (sum(m.crowded_seconds for m in busy) or 1)
    wide = each >= 1.5 or copies == 1
    setter, thread_labels = _threads(case, group)
    starts = list(case.start_labels(group))
    if wide:
        code = "CPU002" if copies > 1 else "CPU001"
        labels = [*thread_labels, *starts]
        advice = _fewer_threads(case, group, setter, max(1, int(cpus // copies)), copies > cpus)
    else:
        code, labels = "CPU003", starts
        advice = _fewer_workers(case, group, cpus, copies)
    for other in sorted(loads, key=lambda g: -loads[g])[1:3]:
        if loads[other] >= 1.5:
            labels += [*case.start_labels(other), *_threads(case, other)[1][:1]]
    rest = demand - copies * each
    terms = f"{group.counted(copies)} x {about(each)} runnable threads"
    terms += f" + {about(rest)} in other processes" if rest >= 0.5 else ""
    budget = case.cpu_budget(cpus)
    if (run.throttled or 0) >= THROTTLED_SHARE:
        budget += f"; throttled in {percent(run.throttled or 0)} of its periods"
    return case.finding(
        code,
        severity_of(demand, cpus) if is_material else Severity.NOTE,
        f"{about(demand)} runnable threads compete for {plural(cpus, 'CPU')}",
        labels,
        evidence=Evidence(round(demand, 1), cpus, "threads"),
        demand=f"{terms}, for {duration(run.crowded_seconds)} of {duration(run.seconds)}",
        budget=budget,
        advice=f"{advice}; {_TUNE}",
        assumptions=case.neighbours,
    )


def _throttled(case: Case) -> Iterator[Finding]:
    run = case.run
    group = max(case.groups, key=lambda g: sum(member.cpu for member in g.members))
    setter, labels = _threads(case, group)
    # Other processes of the same cgroup may be what spends the quota.
    if run.mean("cpu") >= run.cpus / 2 and (group.copies > 1 or labels):
        share = max(1, int(run.cpus // group.copies))
        yield case.finding(
            "CPU004",
            Severity.WARNING,
            f"the CPU quota stopped the job in {percent(run.throttled or 0)} of its periods",
            [*labels, *case.start_labels(group)],
            evidence=Evidence(round(run.demand, 1), run.cpus, "threads"),
            demand=f"{about(run.demand)} runnable threads",
            budget=case.cpu_budget(run.cpus),
            advice=_fewer_threads(case, group, setter, share, group.copies > run.cpus),
        )


def _above_cores(case: Case) -> Iterator[Finding]:
    """A pool as wide as the logical CPUs waits for none of them, and still shares each core."""
    cores = case.run.hardware.usable_cores or case.run.hardware.physical_cores
    for group in case.groups:
        setter, labels = _threads(case, group)
        widest = max(m.runnable / max(m.ended - m.started, 2) for m in group.members)
        if setter and setter.value > cores < case.run.cpus and is_crowded(widest, cores):
            yield case.finding(
                "CPU001",
                Severity.WARNING,
                f"{about(widest)} busy threads share {plural(cores, 'physical core')}",
                labels,
                evidence=Evidence(round(widest, 1), cores, "threads"),
                demand=plural(setter.value, f"{setter.label} thread"),
                budget=case.cpu_budget(case.run.cpus),
                advice=f"{_fewer_threads(case, group, setter, cores, False)}; {_TUNE}",
            )


def _threads(case: Case, group: Group) -> tuple[Count | None, list[Label]]:
    """The call that set a process's threads, and the lines that set, started and used them."""
    counts = group.counts("threads", "tasks")
    if not counts and group.parent and group.members[0].forked and group.role != "loader":
        counts = group.parent.counts("threads")
    setter = max((c for c in counts if c.value > 1), key=lambda c: c.value, default=None)
    labels = []
    if setter is not None:
        message = plural(setter.value, f"{setter.label} thread")
        labels += case.labels(setter.stack[:1], message)
        labels += case.origin_labels(case.expected_at(setter.kind, setter.stack), "from here")
    sites = [site for inside in group.insides for site in inside.sites if site.stack]
    starter = max(sites, key=lambda site: site.threads, default=None)
    if setter is None and starter is not None and starter.threads:
        labels += case.labels(starter.stack[:1], f"starts {plural(starter.threads, 'thread')}")
    if sites and max(member.threads for member in group.members) > 2:
        busiest = max(sites, key=lambda site: site.cpu)
        labels += case.labels(busiest.stack[:1], "most of the CPU time is spent here")
        if setter is None:
            entry = case.expected_at("threads", busiest.stack)
            labels += case.origin_labels(entry, "the count comes from here")
    return setter, labels


def _fewer_threads(case: Case, group: Group, setter: Count | None, share: int, full: bool) -> str:
    if setter is not None:
        advice = f"give `{setter.name}` at most {share}"
    else:
        names = [entry.name for entry in case.expected if entry.kind == "threads" and entry.name]
        names += [count.name for count in group.counts("default")]
        variable = names[0] if names else "OMP_NUM_THREADS"
        advice = f"limit each process to {plural(share, 'thread')}, as with {variable}={share}"
    return advice + (f", and run at most {int(case.run.cpus) or 1} at once" if full else "")


def _fewer_workers(case: Case, group: Group, cpus: float, copies: int) -> str:
    starters = max(1, copies // group.size)
    fits = max(1, int(cpus // starters) - (group.role == "loader"))
    if group.role in ("ranks", "command"):
        return f"run at most {fits} at once, or ask for {plural(copies, 'CPU')}"
    entry, holder = case.expected_for(group), group.parent
    sizes = [c for c in holder.counts("pool", "loader") if c.stack == group.stack] if holder else []
    name = entry.name if entry and entry.name else sizes[0].name if sizes else ""
    return f"set {name}={fits}" if name else f"run at most {fits} at once"
