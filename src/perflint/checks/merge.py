"""One cause gives one finding, however many jobs or rules meet it."""

from collections.abc import Iterable
from dataclasses import replace

from perflint.core.finding import Finding, Label, Severity

# These differ only in how they explain a count, so one place gets one of them.
_ABOUT_A_COUNT = ("CPU001", "CPU002", "CPU003", "CPU004", "CPU005", "CPU006")


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """The gravest finding for each cause, in the order of the files and lines."""
    gravest: dict[object, Finding] = {}
    for finding in findings:
        family = "count" if finding.code in _ABOUT_A_COUNT else finding.code
        key = (finding.primary.span, family)
        kept = gravest.setdefault(key, finding)
        if kept is not finding:
            best = max(kept, finding, key=_gravity)
            # Equally grave findings hold as long as either does.
            rests = all(f.rests_on_machine for f in (kept, finding) if f.severity == best.severity)
            # A mere note on one machine does not make a warning hold there.
            alike = [f for f in (kept, finding) if f.severity > Severity.NOTE] or [kept, finding]
            gravest[key] = replace(
                best,
                rests_on_machine=rests,
                machines=tuple(dict.fromkeys(name for f in alike for name in f.machines)),
                judged_on=tuple(dict.fromkeys(kept.judged_on + finding.judged_on)),
            )
    return sorted(gravest.values(), key=lambda finding: (finding.primary.span, finding.code))


def _gravity(finding: Finding) -> tuple[object, ...]:
    """Ties go to the one that assumes least, and then to the text, so that order never matters."""
    evidence = finding.evidence
    excess = (evidence.demand or 0) / (evidence.budget or 1)
    cost = finding.cost.amount.likely if finding.cost else 0
    facts = (finding.severity, -len(finding.assumptions), excess, evidence.copies or 0, cost)
    return (*facts, finding.message, finding.demand, finding.related)


def folded(findings: Iterable[Finding]) -> list[Finding]:
    """For a report: findings with one cause appear as the gravest, which points to the others.

    Fixes, suppressions and baselines still take each by itself.
    """
    kin: dict[object, list[Finding]] = {}
    for position, finding in enumerate(findings):
        key = (finding.code, finding.cause) if finding.cause else position
        kin.setdefault(key, []).append(finding)
    shown = []
    for alike in kin.values():
        worst = max(alike, key=_gravity)
        others = (each for each in alike if each is not worst)
        labels = (Label(each.primary.span, f"likewise: {each.primary.message}") for each in others)
        shown.append(replace(worst, related=(*worst.related, *labels)))
    return shown
