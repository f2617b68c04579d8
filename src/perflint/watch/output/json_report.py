"""Watched runs for scripts."""

from collections.abc import Sequence
from typing import Any

from perflint.core.own_files import shown_path
from perflint.hardware.profiles import to_report
from perflint.report.json_report import document, finding_json
from perflint.report.view import View
from perflint.runs.record import Line, Process, Run
from perflint.watch.output import facts
from perflint.watch.review import Review


def render(reviews: Sequence[Review]) -> str:
    findings, processes, comparison = [], [], []
    for review in reviews:
        view, node = View(review.report), {"node": review.run.node}
        findings += [finding_json(f, view) | {"measured": True} | node for f in view.findings]
        processes += [_process(process) | node for process in review.run.processes]
        comparison += [
            {
                "what": what,
                **_place(place),
                "predicted": predicted,
                "measured": measured,
                "unit": unit,
            }
            | node
            for what, place, predicted, measured, unit in review.comparison
        ]
    statuses = [_status(review.run) for review in reviews]
    entries = {
        "findings": findings,
        "exit_status": next(filter(None, statuses), statuses[0]),
        "processes": processes,
        "comparison": comparison,
        "nodes": list(map(_node, reviews)),
    }
    return document(reviews[0].run.hardware, entries)


def _status(run: Run) -> int | None:
    """As a shell gives it."""
    status = run.exit_status
    return 128 - status if status is not None and status < 0 else status


def _node(review: Review) -> dict[str, Any]:
    run = review.run
    return {
        "node": run.node,
        "hardware": to_report(run.hardware),
        "command": run.command,
        "seconds": round(run.seconds, 2),
        "finished": run.finished,
        "exit_status": _status(run),
        "cpus": run.cpus,
        "runnable_threads": round(run.demand, 2),
        "cpu_seconds": round(run.cpu, 3),
        "other_work_cpus": round(run.mean("others"), 2),
        "throttled": run.throttled,
        "peak_bytes": run.memory,
        "mapped_bytes": run.mapped,
        "shm_bytes": run.shm,
        "killed_for_memory": run.killed,
        **{f"{name}_per_second": round(rate, 2) for name, rate in facts.rates(run).items()},
        "watcher_cpu_seconds": round(run.watcher_cpu, 3),
        "agent_cpu_seconds": round(run.agent_cpu, 3),
        "notes": review.notes,
    }


def _process(process: Process) -> dict[str, Any]:
    inside = process.inside
    return {
        **{name: getattr(process, name) for name in ("id", "pid", "parent", "name", "role")},
        "started_by": process.label or None,
        **_place(next(iter(process.stack), None)),
        "started": round(process.started, 2),
        "ended": round(process.ended, 2),
        "cpu_seconds": round(process.cpu, 2),
        "threads": process.threads,
        "private_bytes": process.private,
        "shared_bytes": process.shared,
        "copied_bytes": process.copied,
        "agent": inside and inside.runtime,
        **{name: inside and getattr(inside, name) for name in ("gc_seconds", "steps", "batches")},
    }


def _place(line: Line | None) -> dict[str, Any]:
    return {"path": line and shown_path(line.path), "line": (line and line.line) or None}
