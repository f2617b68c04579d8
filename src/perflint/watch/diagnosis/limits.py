"""MEM006 and MEM009: a limit on memory that the job ran into."""

from collections.abc import Iterator, Sequence

from perflint.core.finding import Evidence, Finding, Severity
from perflint.core.units import format_bytes
from perflint.watch.diagnosis.case import Case, duration, percent

NEARLY_FULL = 0.8


def check(case: Case, found: Sequence[Finding]) -> list[Finding]:
    explained = any(f.code.startswith("MEM") and f.severity is Severity.ERROR for f in found)
    return [*_shared_memory(case), *([] if explained else _killed(case))]


def _shared_memory(case: Case) -> Iterator[Finding]:
    run, size = case.run, case.run.hardware.shm_bytes
    if size and run.shm_fullest >= NEARLY_FULL:
        loaders = [group for group in case.groups if group.role == "loader"]
        yield case.finding(
            "MEM006",
            Severity.ERROR if run.exit_status else Severity.WARNING,
            f"/dev/shm was {percent(run.shm_fullest)} full",
            [label for group in loaders for label in case.start_labels(group)],
            evidence=Evidence(round(run.shm_fullest * size), size, "bytes"),
            demand=format_bytes(run.shm_fullest * size),
            budget=f"{format_bytes(size)} of /dev/shm",
            advice="enlarge it, as with `--shm-size`, or lower the workers or `prefetch_factor`",
        )


def _killed(case: Case) -> Iterator[Finding]:
    run = case.run
    for group in case.groups:
        for process in (member for member in group.members if member.id == run.killed):
            sites = [site for site in process.inside.sites if site.stack] if process.inside else []
            largest = sorted(sites, key=lambda site: -site.last)[:3]
            labels = [
                label
                for site in largest
                if site.last >= largest[0].last / 5 > 0
                for label in case.labels(site.stack[:1], f"held {format_bytes(site.last)}")
            ]
            yield case.finding(
                "MEM009",
                Severity.ERROR,
                f"the kernel killed a process for memory after {duration(process.ended)}",
                [*labels, *case.start_labels(group)],
                evidence=Evidence(run.memory, run.memory_limit, "bytes"),
                demand=f"it held {format_bytes(process.own)} at the last look",
                budget=case.memory_budget,
                advice="ask for more memory, or map or stream the data that these lines hold",
            )
