"""From a run to its findings. Each says what was measured, and none claims a speed-up."""

from perflint.core.finding import Finding
from perflint.watch.diagnosis import buffers, contention, copies, growth, limits, loaders, pauses
from perflint.watch.diagnosis.case import Case


def diagnose(case: Case) -> list[Finding]:
    growing = growth.growing(case)
    findings = [
        *contention.check(case),
        *loaders.check(case),
        *growth.check(case, growing),
        *copies.check(case, growing.keys()),
        *pauses.check(case),
        *buffers.check(case, growing.keys()),
    ]
    findings += limits.check(case, findings)
    # The same fault in two groups of processes is one finding.
    gravest = sorted(findings, key=lambda finding: finding.severity)
    merged = {(finding.code, finding.primary.span): finding for finding in gravest}
    return sorted(merged.values(), key=lambda finding: (finding.primary.span, finding.code))
