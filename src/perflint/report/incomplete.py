"""Incomplete jobs in words, for every format."""

from collections.abc import Iterable

from perflint.core.incomplete import Incomplete
from perflint.core.job import Gap
from perflint.core.own_files import shown_path
from perflint.core.spans import Span
from perflint.core.units import plural


def place_of(job: Incomplete) -> Span:
    """The line of its gravest gap, or else the top of the file that starts it."""
    return job.gaps[0].span or Span(job.entry, 1, 1, 1, 1)


def by_gap(jobs: Iterable[Incomplete]) -> list[list[Incomplete]]:
    """Jobs that share their gravest gap, since one cause is worth one line. The commonest first."""
    shared: dict[tuple[Span, str], list[Incomplete]] = {}
    for job in jobs:
        shared.setdefault((place_of(job), job.gaps[0].reason), []).append(job)
    return sorted(shared.values(), key=len, reverse=True)


def title(job: Incomplete, start: str | None = None) -> str:
    return shown_path(job.entry, start) + (f" ({job.name})" if job.name else "")


def titles(jobs: list[Incomplete], start: str | None = None) -> str:
    others = f" and {plural(len(jobs) - 1, 'other job')}" if len(jobs) > 1 else ""
    return title(jobs[0], start) + others


def spelt(gap: Gap) -> str:
    return "; ".join(filter(None, (gap.reason, gap.hint)))


def sentence(job: Incomplete, start: str) -> str:
    """For a format that has one field for all of it."""
    return f"{title(job, start)} is incomplete: {spelt(job.gaps[0])}"
