"""The words and numbers that the text and the page have in common. All are masked."""

from __future__ import annotations

import signal
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from perflint.core.finding import Severity
from perflint.core.own_files import shown_path
from perflint.core.units import format_bytes, format_count, plural
from perflint.hardware.profiles import capacity
from perflint.runs.groups import Group, tree
from perflint.runs.record import Line, Run
from perflint.watch.diagnosis.case import about, duration, percent
from perflint.watch.prediction import Row
from perflint.watch.review import Review

MOST_GROUPS = 40
BRIEF_SECONDS = 0.5
TREE_HEADINGS = ("count", "threads", "CPU time", "private", "shared", "started at")


class TreeRow(NamedTuple):
    depth: int
    name: str
    cells: tuple[str, ...]


def tree_rows(run: Run) -> list[TreeRow]:
    """Threads and memory are the most that one member had."""
    groups = [group for top in tree(run) for group in top.walk() if _is_shown(group)]
    return [
        TreeRow(
            len(group.lineage()) - 1,
            group.label,
            (
                format_count(group.copies),
                format_count(max(m.threads - _agent_threads(m.inside) for m in group.members)),
                duration(sum(member.cpu for member in group.members)),
                format_bytes(max(member.private for member in group.members)),
                format_bytes(max(member.shared for member in group.members)),
                place(next(iter(group.stack), None)),
            ),
        )
        for group in groups[:MOST_GROUPS]
    ]


def _agent_threads(inside: object) -> int:
    return int(getattr(inside, "runtime", "").startswith("Python"))


def _is_shown(group: Group) -> bool:
    lasted = any(m.ended - m.started >= BRIEF_SECONDS for g in group.walk() for m in g.members)
    return group.parent is None or (lasted and (group.role != "helper" or bool(group.children)))


def comparison_cells(row: Row) -> tuple[str, str, str, str]:
    spelt = format_bytes if row.unit == "bytes" else format_count
    predicted = "?" if row.predicted is None else spelt(row.predicted)
    if row.unit == "bytes" and row.place is None and row.predicted is not None:
        predicted = f"at least {predicted}"
    measured = "not seen" if row.measured is None else spelt(row.measured)
    return row.what, predicted, measured, place(row.place)


def place(line: Line | None) -> str:
    if line is None:
        return ""
    return f"{shown_path(line.path)}:{line.line}" if line.line else shown_path(line.path)


def rates(run: Run) -> dict[str, float]:
    """Over all processes, from the first step to the last."""
    insides = [process.inside for process in run.processes if process.inside]
    firsts = [inside.first_step for inside in insides if inside.first_step is not None]
    seconds = max((inside.last_step or 0 for inside in insides), default=0) - min(firsts, default=0)
    totals = {name: sum(getattr(i, name) for i in insides) for name in ("steps", "batches")}
    return {name: total / seconds for name, total in totals.items() if total > 2 and seconds > 0}


def totals(run: Run) -> Iterator[tuple[str, str]]:
    cpu = f"{plural(round(run.demand, 1), 'runnable thread')} on {plural(run.cpus, 'CPU')}"
    cpu += f"; the job used {about(run.mean('cpu'))}"
    if (others := run.mean("others")) >= 0.1:
        cpu += f", and other work {about(others)}"
    if run.throttled is not None:
        cpu += f"; throttled in {percent(run.throttled)} of the quota's periods"
    yield "CPU", cpu
    memory = f"{format_bytes(run.memory)} at the peak"
    memory += f", of {format_bytes(run.memory_limit)}" if run.memory_limit else ""
    memory += f"; {format_bytes(run.shm)} in /dev/shm" if run.shm >= 10**6 else ""
    memory += f"; {format_bytes(run.mapped)} of mapped files" if run.mapped >= 10**6 else ""
    yield "memory", memory
    if per_second := rates(run):
        yield "pace", ", ".join(f"{about(rate)} {name}/s" for name, rate in per_second.items())


def ending(run: Run) -> str:
    if run.exit_status is None:
        return "the job has ended" if run.finished else "the job was still running"
    if run.exit_status >= 0:
        return f"exit status {run.exit_status}"
    names = {member.value: member.name for member in signal.Signals}
    return f"ended by {names.get(-run.exit_status, f'signal {-run.exit_status}')}"


def outcome(reviews: Sequence[Review]) -> str:
    severities = [finding.severity for review in reviews for finding in review.report.findings]
    present = (severity for severity in reversed(Severity) if severity in severities)
    return ", ".join(plural(severities.count(s), str(s)) for s in present) or "no findings"


def closing_line(reviews: Sequence[Review]) -> str:
    run = max((review.run for review in reviews), key=lambda run: run.seconds)
    seen = plural(sum(review.run.processes_seen for review in reviews), "process", "processes")
    where = capacity(run.hardware) if len(reviews) == 1 else plural(len(reviews), "node")
    return (
        f"Watched {seen} for {duration(run.seconds)} on {where}: {outcome(reviews)}; {ending(run)}."
    )
