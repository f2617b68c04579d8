"""GC001: a large buffer that is allocated again on each step."""

from collections.abc import Collection, Iterator

from perflint.core.finding import Evidence, Finding, Severity
from perflint.core.units import format_count, plural
from perflint.runs.record import Process, TracedLine
from perflint.watch.diagnosis.case import Case, duration, percent

KERNEL_SHARE = 0.15  # of the process's CPU time
SHORTEST_SECONDS = 0.2
PASS_SECONDS = 0.003  # in the kernel, for each pass of the line
FEWEST_PASSES = 3
LONGEST_FAULT_SECONDS = 0.002  # a huge page's; kernel time beyond that has another cause
READ_BYTES = 10**6  # a line that reads this much on each pass is loading its input
_EXPLAINED_SHARE = 0.3


def check(case: Case, growing: Collection[Process]) -> Iterator[Finding]:
    for group in case.groups:
        process = max(group.members, key=lambda p: p.inside.kernel if p.inside else 0)
        inside = process.inside
        if inside is None or process in growing:
            continue
        if inside.kernel < max(KERNEL_SHARE * inside.cpu, SHORTEST_SECONDS):
            continue
        costly = sorted(filter(_is_costly, inside.lines), key=lambda line: -line.kernel)
        traced = sum(line.kernel for line in inside.lines if line.passes > 1)
        if not costly or sum(line.kernel for line in costly) < _EXPLAINED_SHARE * traced:
            continue
        line = costly[0]
        each, faults = line.kernel / line.passes, format_count(line.faults // line.passes)
        labels = case.labels(line.stack, f"{faults} page faults on each pass")
        for other in costly[1:3]:
            if other.kernel >= line.kernel / 3:
                labels += case.labels(other.stack[:1], "and here")
        yield case.finding(
            "GC001",
            # What a worker makes for each sample is handed on, and cannot be used again.
            Severity.NOTE if group.role == "loader" else Severity.WARNING,
            f"a fresh buffer costs {duration(each)} of kernel time on each pass",
            labels,
            evidence=Evidence(round(inside.kernel, 2), round(inside.cpu, 2), "seconds"),
            demand=f"{plural(line.passes, 'pass', 'passes')} traced; the kernel took "
            f"{percent(inside.kernel / (inside.cpu or inside.kernel))} of the process's CPU time",
            advice="allocate it once before the loop, and write into it: `out=`, `fill`, `copy_`",
        )


def _is_costly(line: TracedLine) -> bool:
    """A network's activations are the library's to manage."""
    if line.passes < FEWEST_PASSES or line.activity or line.read >= READ_BYTES * line.passes:
        return False
    usual = (line.kernel - line.worst) / (line.passes - 1)  # one pass may have built something
    return usual >= PASS_SECONDS and line.kernel <= LONGEST_FAULT_SECONDS * line.faults
