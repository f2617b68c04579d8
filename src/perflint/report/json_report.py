"""The format for scripts. Keys may be added within a schema version, and are never renamed."""

from collections.abc import Iterable, Mapping
from typing import Any

from perflint.core.cost import Cost, Unit
from perflint.core.finding import Evidence, Finding, Fix, Skipped
from perflint.core.hardware import Hardware
from perflint.core.incomplete import Incomplete
from perflint.core.job import Gap
from perflint.core.own_files import shown_path
from perflint.core.spans import Span
from perflint.hardware.profiles import name_of, to_report
from perflint.models.rules import rule_name
from perflint.report.incomplete import place_of
from perflint.report.redact import redact_error
from perflint.report.view import View, to_json

SCHEMA = 1


def render(view: View) -> str:
    report = view.report
    entries = {
        "machines": list(map(to_report, report.machines or [report.hardware])),
        "files_checked": report.files_checked,
        "jobs_checked": report.jobs_checked,
        "findings": [finding_json(finding, view) for finding in view.findings],
        "baselined": view.baselined,
        "fixed": view.fixed,
        "skipped": skipped_json(report.skipped),
        "incomplete": list(map(_incomplete, view.incomplete)),
    }
    return document(report.hardware, entries)


def document(hardware: Hardware, entries: Mapping[str, object]) -> str:
    return to_json({"schema": SCHEMA, "hardware": to_report(hardware), **entries})


def skipped_json(skipped: Iterable[Skipped]) -> list[dict[str, str]]:
    return [
        {"path": shown_path(path), "reason": redact_error(reason, path)} for path, reason in skipped
    ]


def gap_json(gap: Gap) -> dict[str, Any]:
    return {
        "cause": str(gap.cause),
        "reason": gap.reason,
        "hint": gap.hint,
        "path": gap.span and shown_path(gap.span.path),
        "line": gap.span and gap.span.line,
    }


def _incomplete(job: Incomplete) -> dict[str, Any]:
    gravest = gap_json(job.gaps[0]._replace(span=place_of(job)))
    others = list(map(gap_json, job.gaps[1:]))
    return {"entry": shown_path(job.entry), "name": job.name, **gravest, "others": others}


def evidence_json(evidence: Evidence) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "demand": _whole(evidence.demand),
        "budget": _whole(evidence.budget),
        "unit": evidence.unit,
    }
    if evidence.unit == "bytes":
        entry |= {"copies": evidence.copies, "bytes_per_copy": evidence.bytes_per_copy}
    return entry


def _whole(number: float | None) -> float | None:
    """JSON has no infinity, and 16.0 CPUs read better as 16."""
    if number is None or abs(number) == float("inf"):
        return None
    return int(number) if number == int(number) else number


def finding_json(finding: Finding, view: View) -> dict[str, Any]:
    return {
        "code": finding.code,
        "name": rule_name(finding.code),
        "severity": str(finding.severity),
        "message": finding.message,
        **_location(finding.primary.span, view),
        "label": finding.primary.message,
        "related": [
            {**_location(span, view), "message": message} for span, message in finding.related
        ],
        "evidence": evidence_json(finding.evidence),
        "arithmetic": {"demand": finding.demand, "budget": finding.budget},
        "machines": list(
            finding.machines or map(name_of, view.report.machines or [view.report.hardware])
        ),
        "cost": finding.cost and _cost(finding.cost),
        "assumptions": list(finding.assumptions),
        "advice": finding.advice,
        "fix": _fix(finding.fixes[0], view) if finding.fixes else None,
        "fix_withheld": finding.withheld or None,
    }


def _cost(cost: Cost) -> dict[str, Any]:
    """Where there is no upper bound the estimate is a guess, and is left out."""
    low, likely, high, beside = (_whole(round(n, 6)) for n in (*cost.amount, cost.beside))
    is_guess = high is None
    return {
        "unit": str(cost.unit),
        "low": low,
        "estimate": None if is_guess else likely,
        "high": high,
        "beside": None if is_guess and cost.unit == Unit.SECONDS else beside,
        "text": cost.text or None,
    }


def _location(span: Span, view: View) -> dict[str, Any]:
    location = span._asdict() | {"path": shown_path(span.path)}
    if spot := view.sources.notebook_spot(span):
        location |= {"cell": spot.row.cell, "cell_line": spot.row.number}
    return location


def _fix(fix: Fix, view: View) -> dict[str, Any]:
    edits = [{**_location(edit.span, view), "text": edit.text} for edit in fix.edits]
    return {"description": fix.description, "safe": fix.safe, "edits": edits}
