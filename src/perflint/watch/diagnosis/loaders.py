"""CPU008: a trainer that waits for its batches."""

import statistics
from collections.abc import Iterator

from perflint.core.finding import Evidence, Finding, Severity
from perflint.core.units import format_count, plural
from perflint.runs.groups import Group
from perflint.runs.record import Inside, Loader
from perflint.watch.diagnosis.case import Case, about, duration, percent

WAITING_SHARE = 0.25  # of the time in all the process's loops over loaders
SHORTEST_SECONDS = 0.5
FEWEST_BATCHES = 10
RUN_SHARE = 0.1
# Handing a batch from a worker to the trainer takes about this long, so workers cannot cure less.
SHORTEST_WAIT_SECONDS = 0.002


def check(case: Case) -> Iterator[Finding]:
    for group in case.groups:
        waits = [(loader, inside) for inside in group.insides for loader in inside.loaders]
        if waits:
            loader, inside = max(waits, key=lambda wait: wait[0].waited)
            looped = sum(other.waited + other.between for other in inside.loaders)
            is_long = loader.waited >= max(SHORTEST_SECONDS, WAITING_SHARE * looped)
            if is_long and loader.batches >= FEWEST_BATCHES:
                yield _finding(case, group, loader, inside)


def _finding(case: Case, group: Group, loader: Loader, inside: Inside) -> Finding:
    run, looped = case.run, loader.waited + loader.between
    each, share = loader.waited / loader.batches, loader.waited / looped
    workers = [m for child in group.children if child.stack == loader.stack for m in child.members]
    lived = sum(member.ended - member.started for member in workers)
    computes = (
        sum(m.runnable for m in workers) / lived if lived else loader.busy / loader.waited
    ) > 0.5
    during = [point.demand for point in run.points if point.time >= (inside.first_step or 0)]
    spare = run.cpus - statistics.median(during or [run.demand])
    name = entry.name if (entry := case.expected_at("loader", loader.stack)) else "num_workers"
    severity, advice = Severity.WARNING, f"raise {name} above {loader.workers}"
    if each < SHORTEST_WAIT_SECONDS:
        severity, advice = Severity.NOTE, "a wait this short is mostly overhead: use larger batches"
    elif computes and spare < 0.5:
        severity, advice = (
            Severity.NOTE,
            "no CPU is free: ask for more, or make each sample cheaper",
        )
    elif loader.stream:
        advice += ", once the data set shares its stream among the workers"
    if loader.waited < RUN_SHARE * (run.seconds - inside.imports_until):
        severity = Severity.NOTE
    labels = case.labels(loader.stack[:1], plural(loader.workers, "worker"))
    labels += case.origin_labels(entry, "from here")
    labels += case.labels(loader.loop[:1], f"waits {duration(each)} for each batch")
    rate = about(loader.batches / looped)
    return case.finding(
        "CPU008",
        severity,
        f"the trainer spends {percent(share)} of its loop waiting for batches",
        labels,
        evidence=Evidence(round(loader.waited, 2), round(looped, 2), "seconds"),
        demand=f"{duration(loader.waited)} of {duration(looped)}, over "
        f"{format_count(loader.batches)} batches at {rate} a second",
        budget=f"{case.cpu_budget(run.cpus)}, of which the job used {about(run.mean('cpu'))}",
        advice=f"{advice}; `perflint tune` measures whether more workers help",
        assumptions=case.neighbours,
    )
