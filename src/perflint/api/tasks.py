"""The unit of work, which is also the unit of caching: one root, held against one setup."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from perflint.core.data import Size
from perflint.core.finding import Finding
from perflint.core.hardware import Hardware
from perflint.core.incomplete import Incomplete
from perflint.project.files import Question
from perflint.trace.roots import Revision, Root, Survey

if TYPE_CHECKING:
    from perflint.advice.plan import Plan
    from perflint.core.job import Job
    from perflint.runs.filling import Recorded

Extra = Literal["", "plans", "jobs"]  # what is wanted besides findings

# For each module, its version and the parts of it that were read, as `Files.note_part` has them.
Parts = dict[str, tuple[str, list[int | str]]]


class Setup(NamedTuple):
    """All that the settings contribute to a trace."""

    hardware: Hardware
    models: tuple[str, ...] = ()
    models_digest: str = ""
    sizes: tuple[tuple[str, Mapping[str, Size]], ...] = ()
    runs: tuple[Recorded, ...] = ()


class Task(NamedTuple):
    root: Root
    setup: Setup | None = None  # a survey needs none
    extra: Extra = ""


class Outcome(NamedTuple):
    answers: Mapping[Question, str]  # what it asked of the project, with the fingerprints
    skipped: Mapping[str, str]
    survey: Survey = Survey()
    findings: tuple[Finding, ...] = ()
    job_count: int = 0
    launched: frozenset[str] = frozenset()
    reached: Mapping[str, list[int]] = {}
    incomplete: tuple[Incomplete, ...] = ()
    plans: tuple[Plan, ...] = ()
    jobs: tuple[Job, ...] = ()
    # These two are JSON, which a run that finds nothing changed need not take apart.
    parts: str = ""
    stored_plans: str | None = None  # None if they were not made, or cannot be stored
    revision: Revision | None = None
    lasting: bool = True  # False after a failure, which may not happen again

    def files_read(self) -> list[str]:
        return [subject for topic, subject in self.answers if topic in ("text", "code")]


def is_debugging() -> bool:
    """Internal errors are then raised, and a single worker runs within this process."""
    return os.environ.get("PERFLINT_DEBUG", "") not in ("", "0")
