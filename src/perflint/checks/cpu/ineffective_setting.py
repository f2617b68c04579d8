"""CPU005: a thread setting does not do what its author meant."""

from collections.abc import Iterator
from typing import NamedTuple

from perflint.checks.budget import cpu_budget
from perflint.checks.cpu.common import cpus_of, overrun_finding, total_of
from perflint.checks.knobs import Knob, asked, pool_knob
from perflint.checks.labels import assumptions, knob_labels, related
from perflint.checks.overrun import Overrun
from perflint.checks.process import Process
from perflint.core.command import Ineffective, Why
from perflint.core.cost import BULK, Cost, Estimate, Unit
from perflint.core.events import Compute, IgnoredSetting, SetThreads
from perflint.core.finding import Evidence, Finding, Label
from perflint.core.spans import Span
from perflint.core.units import plural
from perflint.core.values import text_of

# What is wrong, and what to say of the line that made it so.
_REASONS = {
    Why.LATE: ("is set after {runtime} has read it", "{runtime} reads its settings here"),
    Why.NOT_EXPORTED: ("is not exported", "this command never sees it"),
    Why.CHILD_SHELL: ("is set in a shell that exits at once", "this command never sees it"),
    Why.CLEARED: ("is dropped before the program starts", "this command resets the environment"),
    Why.MISNAMED: ("is a misspelling of {meant}", ""),
    Why.NOT_A_NUMBER: ("is {value}, which is not a number", ""),
    Why.OVERRIDDEN: ("is overridden", "this setting wins"),
    Why.CAPPED: ("is {value}, and the library cuts it to {cap}", ""),
    Why.OTHER_LIBRARY: ("does not limit {runtime}", ""),
    Why.BELOW_COMMAND: ("comes after the first command, and is ignored", "the first command"),
}


def explain(overrun: Overrun) -> Finding | None:
    pool = overrun.cause
    entry = pool.ignored() if pool else None
    if pool is None or entry is None:
        return None
    fault, labels = _described(entry, pool)
    message = f"{fault}, so {total_of(pool, overrun)} compete for {cpus_of(overrun)}"
    if pool.amount * overrun.copies(pool) <= overrun.budget.cpus * overrun.scope.replicas:
        message = f"{fault}, so {plural(overrun.demand, 'thread')} compete for {cpus_of(overrun)}"
    return overrun_finding("CPU005", message, overrun, labels)


class Fault(NamedTuple):
    """A setting that fails whether or not the job fits."""

    process: Process
    entry: Ineffective
    pool: Knob | None  # the busy pool that never saw it


def faults(root: Process) -> Iterator[Fault]:
    obeyed = _obeyed(root)
    for process, event in root.every(Compute):
        pool = pool_knob(process, event)
        entry = pool.ignored() if pool else None
        if entry and entry.why is not Why.OTHER_LIBRARY and entry.setting.site not in obeyed:
            yield Fault(process, entry, pool)
    for process, ignored in root.every(IgnoredSetting):
        yield Fault(process, ignored.ineffective, None)


def _obeyed(root: Process) -> set[Span]:
    """Settings that some pool obeys, such as a late variable that is meant for spawned children."""
    pools = [event.pool for _, event in root.every(Compute)]
    pools += [event.pool for _, event in root.every(SetThreads)]
    return {pool.setting.site for pool in pools if pool and pool.setting and pool.setting.site}


def fault_finding(fault: Fault) -> Finding:
    process, entry, pool = fault
    message, (primary, *labels) = _described(entry, pool)
    budget = cpu_budget(process.resources)
    threads = pool.amount * max(1, process.copies) if pool else None
    demand = "the setting changes nothing"
    if pool is not None and pool.pool is not None:
        labels += knob_labels(pool)
        demand = f"{pool.pool.runtime} runs {plural(pool.amount, 'thread')}"
    cost = _cost(fault, threads, budget.cpus if budget else None)
    return Finding(
        code="CPU005",
        severity=cost.severity,
        message=message,
        primary=primary,
        related=related(primary.span, labels),
        evidence=Evidence(threads, budget.cpus if budget else None, "threads"),
        demand=demand,
        budget=budget.describe() if budget else "the allocation is not known",
        advice="",
        assumptions=assumptions(process),
        cost=cost,
    )


def _cost(fault: Fault, threads: int | None, cpus: float | None) -> Cost:
    """A limit that gives way to another costs nothing while that one fits."""
    if fault.pool is not None and fault.pool.pool is not None and fault.pool.pool.setting:
        return Cost(Estimate(0, threads or 0, threads or 0), cpus or 0, Unit.THREADS)
    if fault.entry.cap is not None:
        # Other releases and back ends start all the threads that were asked for.
        wanted = (asked(fault.entry) or 0) * max(1, fault.process.copies)
        return Cost(Estimate(0, wanted, wanted), cpus or 0, Unit.THREADS)
    # Nothing limits the pool, on a machine that its author meant to share.
    return Cost(BULK, cpus or 0, Unit.THREADS)


def _described(entry: Ineffective, pool: Knob | None) -> tuple[str, tuple[Label, ...]]:
    value = text_of(entry.setting.value)
    words = {
        "runtime": pool.pool.runtime if pool and pool.pool else "the library",
        "meant": entry.meant,
        "value": f"`{value}`" if value else "empty",
    }
    if entry.cap is not None:
        cap = entry.cap
        words["cap"] = f"{cap.name}={text_of(cap.value)}, {cap.value.origin.label}"
    fault, cause = (text.format(**words) for text in _REASONS[entry.why])
    effect = f"no effect on {words['runtime']}" if pool else "no effect"
    labels = [Label(entry.statement, effect)]
    if entry.cause is not None and cause:
        labels.append(Label(entry.cause, cause))
    return f"{entry.setting.name} {fault}", tuple(labels)
