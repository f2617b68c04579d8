"""The pipeline from paths to findings, and the public Python interface to it."""

from collections.abc import Iterable, Mapping
from typing import TypedDict, Unpack

from perflint.api.analysis import Progress
from perflint.api.session import Machines, PathLike, PlanReport, Session
from perflint.core.errors import PerflintError
from perflint.core.finding import Finding, Severity
from perflint.core.hardware import Hardware
from perflint.core.report import Report
from perflint.hardware.probe import probe

__all__ = [
    "Finding",
    "Hardware",
    "PerflintError",
    "PlanReport",
    "Report",
    "Session",
    "Severity",
    "check",
    "plan",
    "probe",
]


class Options(TypedDict, total=False):
    """As `Session` describes them."""

    hardware: Machines | None
    command: str | None
    unsaved: Mapping[str, str] | None
    select: Iterable[str] | None
    ignore: Iterable[str] | None
    runs: Iterable[PathLike]
    config: PathLike | None
    processes: int | None
    cache: bool
    progress: Progress | None


def check(paths: PathLike | Iterable[PathLike] = ".", **options: Unpack[Options]) -> Report:
    """The findings of the jobs that read the given files, or the files under the given folders."""
    with Session(paths, **options) as session:
        return session.check()


def plan(paths: PathLike | Iterable[PathLike] = ".", **options: Unpack[Options]) -> PlanReport:
    """The process tree, demand and fitting settings of each of those jobs."""
    with Session(paths, **options) as session:
        return session.plan()
