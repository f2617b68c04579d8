"""A job's findings, each with the solver's advice and its fixes."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.advice.edits.option import joined
from perflint.advice.solver import Solution, Step, solve
from perflint.advice.wording import advice_for, describe_lack
from perflint.checks.cpu.ineffective_setting import Fault, fault_finding
from perflint.checks.labels import related
from perflint.checks.merge import merge
from perflint.checks.process import process_tree
from perflint.checks.registry import check_all, explain
from perflint.checks.severity import demoted, why_elsewhere
from perflint.core.finding import Finding, Fix, Label
from perflint.core.job import Job
from perflint.project.files import Files

if TYPE_CHECKING:
    from perflint.advice.recommendations import Recommendation


def review(job: Job, files: Files) -> list[Finding]:
    if not (job.body.events or job.body.groups):
        return []
    root = process_tree(job)
    solution = solve(root)
    findings = [_overrun_finding(solution, step, files) for step in solution.steps]
    findings += [_fault_finding(fault, files) for fault in solution.other_faults()]
    findings += filter(None, (_vetted(finding, files) for finding in check_all(root)))
    if findings and (reason := why_elsewhere(root)):
        findings = [demoted(finding, reason) for finding in findings]
    return merge(findings)


def _overrun_finding(solution: Solution, step: Step, files: Files) -> Finding:
    from perflint.advice import recommendations  # only a job with findings pays for the editors

    finding, changes = explain(step.overrun), solution.changes_of(step)
    steps = [recommendations.for_change(change, solution, files) for change in changes]
    if step.grant is not None:
        steps.insert(0, recommendations.for_grant(step.grant, files))
        if (limit := step.grant.limit).span is not None:
            finding = _led_by(finding, Label(limit.span, limit.label))
    elif steps and changes[0].knob.setting is not None:
        # The place to edit is a count's site where its origin must stay.
        site = next((label for label in finding.related if label.span == steps[0].span), None)
        if site is not None and finding.primary.span == changes[0].knob.span:
            origin = Label(finding.primary.span, "from here")
            finding = _led_by(
                replace(finding, primary=origin), finding.primary._replace(span=site.span)
            )
    first = changes[0] if changes and step.grant is None else None
    actions = [recommendation.action for recommendation in steps]
    if step.lacking:
        finding = replace(finding, withheld="no count of workers or threads makes it fit")
        return replace(finding, advice=advice_for([*actions, describe_lack(step)], first))
    return _with_fix(replace(finding, advice=advice_for(actions, first)), steps)


def _led_by(finding: Finding, primary: Label) -> Finding:
    others = related(primary.span, (finding.primary, *finding.related))
    return replace(finding, primary=primary, related=others)


def _fault_finding(fault: Fault, files: Files) -> Finding:
    from perflint.advice.recommendations import for_fault

    step = for_fault(fault, files)
    return _with_fix(replace(fault_finding(fault), advice=step.action), [step])


def _with_fix(finding: Finding, steps: list[Recommendation]) -> Finding:
    """One fix, so that the edit which a finding names is the one that is made."""
    best = [next((option for option in step.options if option.trusted), None) for step in steps]
    if not steps or None in best:
        return replace(finding, withheld=next((s.withheld for s in steps if s.withheld), ""))
    whole = joined(list(filter(None, best)))
    return replace(finding, fixes=(Fix(whole.summary, whole.safe, whole.edits, whole.guards),))


def _vetted(finding: Finding, files: Files) -> Finding | None:
    if not finding.fixes and finding.code not in ("GC005", "GC008"):  # their words may do harm too
        return finding
    from perflint.advice.safety.code_edits import vetted

    return vetted(finding, files)
