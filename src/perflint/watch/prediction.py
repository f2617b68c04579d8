"""What `plan` expects of a command, and how that compares with its run."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from perflint.core.events import Compute, SetThreads
from perflint.core.hardware import Hardware
from perflint.core.incomplete import incomplete
from perflint.core.job import Job, walk
from perflint.report.redact import redact
from perflint.runs import matching
from perflint.runs.groups import Group, all_groups
from perflint.runs.record import Expected, Line, Prediction, Run
from perflint.watch.diagnosis.copies import SMALLEST_COPY, lasting_data

SMALLEST_DATA_BYTES = 20 * 10**6
MOST_ROWS = 40
_UNITS = {"threads": "threads", "tasks": "threads", "data": "bytes"}


class Row(NamedTuple):
    what: str
    place: Line | None
    predicted: float | None
    measured: float | None
    unit: str


def trace(command: Sequence[str], hardware: Hardware, config: str | None) -> list[Job]:
    from perflint.api import Session

    line = shlex.join(command)
    with Session(command=line, hardware=hardware, config=config, processes=1) as session:
        return [job for job in session.trace() if not job.partial]


def predict(jobs: Sequence[Job]) -> Prediction:
    from perflint.advice.solver import solve
    from perflint.checks.memory_demand import memory_of
    from perflint.checks.process import process_tree

    if not jobs:
        return Prediction(doubt="the command starts nothing that can be followed")
    job = jobs[0]
    root = process_tree(job)
    entries = {(e.kind, e.label, e.path, e.first): e for e in _expected(job)}
    threads = solve(root).demand.peak(root, {}).threads({})
    doubts = incomplete(job)
    doubt = redact(doubts.gaps[0].reason) if doubts else ""
    for entry in entries.values():
        entry.label = redact(entry.label, about=[entry.path])
    memory = memory_of(root, {})
    known = memory if memory >= SMALLEST_DATA_BYTES else None
    return Prediction(threads or None, known, list(entries.values()), doubt)


def _expected(job: Job) -> Iterator[Expected]:
    for above, body in walk(job.body):
        for group in body.groups:
            yield matching.expected_group(group)
        yield from map(matching.expected_serial, body.serial_loaders)
        for event in body.events:
            if isinstance(event, Compute | SetThreads) and event.pool is not None:
                yield matching.expected_threads(event, matching.program_of(above))
        yield from map(matching.expected_data, matching.holdings(body))


def compare(run: Run) -> list[Row]:
    prediction, groups = run.prediction or Prediction(), all_groups(run)
    rows = [
        Row("busy threads", None, prediction.threads, round(run.demand, 1), "threads"),
        Row("memory", None, prediction.memory, run.memory, "bytes"),
    ]
    pools: dict[object, Row] = {}
    for entry in prediction.entries:
        measured = matching.measure(entry, groups)
        if entry.kind == "data" and max(measured or 0, entry.amount or 0) < SMALLEST_DATA_BYTES:
            continue
        if entry.kind == "command" and entry.amount == 1 and measured in (1, None):
            continue
        place = Line(entry.path, entry.first)
        row = Row(_title(entry), place, entry.amount, measured, _UNITS.get(entry.kind, "processes"))
        if entry.kind == "threads":  # one pool serves many lines
            key = (entry.label, entry.program, entry.amount)
            if key not in pools or (pools[key].measured is None and measured is not None):
                pools[key] = row._replace(place=place if entry.origin is None else entry.origin)
        else:
            rows.append(row)
    rows += [*pools.values(), *_unexpected(prediction.entries, groups)]
    return list(dict.fromkeys(rows))[:MOST_ROWS]


def _title(entry: Expected) -> str:
    if entry.kind == "data":
        return f"{entry.label} in each process"
    nouns = {"loader": "workers", "tasks": "threads", "command": "processes"}
    return f"{entry.label} {nouns.get(entry.kind, entry.kind)}"


def _unexpected(entries: Sequence[Expected], groups: Sequence[Group]) -> Iterator[Row]:
    """What ran, and is not in the plan."""
    counted = [entry for entry in entries if entry.kind != "data"]
    foreseen = {g for e in counted if e.kind != "threads" for g in matching.groups_for(e, groups)}
    for group in groups:
        if group not in foreseen and group.role != "helper" and group.size > 1:
            entry = Expected(group.role, group.label, None, "", 0, 0)
            yield Row(_title(entry), next(iter(group.stack), None), None, group.size, "processes")
        for count in group.counts("threads"):
            if not any(matching.meets(entry, count.stack) for entry in counted):
                yield Row(f"{count.label} threads", count.stack[0], None, count.value, "threads")
        sizes = [entry for entry in entries if entry.kind == "data"]
        for site in (site for inside in group.insides[:1] for site in lasting_data(inside)):
            is_known = any(matching.meets(entry, site.stack) for entry in sizes)
            if site.stack and site.held >= SMALLEST_COPY and not is_known:
                yield Row("data in each process", site.stack[0], None, site.held, "bytes")
