"""Plans as JSON."""

from collections.abc import Iterable
from typing import Any, get_args

from perflint.advice.asking.cpus import Given
from perflint.advice.asking.request import Request
from perflint.advice.outline import Node
from perflint.advice.plan import Plan
from perflint.core.own_files import shown_path
from perflint.core.resources import Scheduler
from perflint.core.spans import Span
from perflint.hardware.profiles import name_of
from perflint.report.json_report import evidence_json, gap_json
from perflint.report.plans.blocks import block
from perflint.report.plans.content import notes


def plan_entries(plans: Iterable[Plan]) -> list[dict[str, Any]]:
    return list(map(_plan, plans))


def _plan(plan: Plan) -> dict[str, Any]:
    return {
        "entry": shown_path(plan.entry),
        "name": plan.name,
        "machine": name_of(plan.hardware),
        "complete": plan.complete,
        "cpu": evidence_json(plan.cpu.now) | {"recommended_demand": plan.cpu.after},
        "memory": evidence_json(plan.memory.now) | {"recommended_demand": plan.memory.after},
        "tree": _node(plan.tree),
        "unresolved": list(map(gap_json, plan.unresolved)),
        "recommended": [
            {
                "setting": entry.setting,
                **_place(entry.span),
                "current": entry.current,
                "value": entry.value,
                "action": entry.action,
            }
            for entry in plan.recommended
        ],
        "memory_advice": [
            {"code": finding.code, "advice": finding.advice, **_place(finding.primary.span)}
            for finding in plan.memory_findings
        ],
        "guesses": [{"reason": gap.reason, **_place(gap.span)} for gap in plan.guesses],
        "assumptions": list(plan.assumptions),
        "notes": notes(plan),
        "requests": list(map(_request, plan.requests)),
    }


def _request(request: Request) -> dict[str, Any]:
    return {
        "scheduler": request.scheduler,
        **_place(request.span),
        "cpus": request.cpus,
        "tasks": request.tasks,
        "gpus": request.gpus,
        "memory_bytes": request.memory_bytes,
        "shm_bytes": request.shm_bytes,
        "needs_recommended": request.given is Given.RECOMMENDED,
        "blocks": {name: "\n".join(block(request, name)) + "\n" for name in get_args(Scheduler)},
    }


def _node(node: Node) -> dict[str, Any]:
    return {
        "kind": node.kind,
        "label": node.label,
        "bytes" if node.kind == "data" else "count": node.amount,
        "text": node.text,
        "source": node.source,
        **_place(node.span),
        "children": list(map(_node, node.children)),
    }


def _place(span: Span | None) -> dict[str, Any]:
    return {"path": shown_path(span.path) if span else None, "line": span.line if span else None}
