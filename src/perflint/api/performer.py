"""Carries out tasks, in a worker or in the calling process."""

from __future__ import annotations

import gc
import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from perflint.api import records
from perflint.api.tasks import Outcome, Parts, Setup, Task, is_debugging
from perflint.core.errors import PerflintError, Unreadable
from perflint.core.finding import Finding
from perflint.core.incomplete import incomplete
from perflint.hardware.profiles import name_of
from perflint.models.catalogue import Catalogue
from perflint.project.files import Files, Record
from perflint.trace import jobs
from perflint.trace.context import Tracing

_YOUNG_OBJECTS_WORTH_COLLECTING = 200_000


class Performer:
    def __init__(self, files: Files) -> None:
        self.files = files
        self._has_traced = False
        self._catalogue: Callable[[tuple[str, ...]], Catalogue] = cache(Catalogue)

    def perform(self, task: Task) -> Outcome:
        """Raises only PerflintError: any other failure is reported against the task's file."""
        files, outcome = self.files, Outcome({}, {})
        tracing = self._tracing(task.setup) if task.setup else None
        with files.recording() as record:
            try:
                if task.root.role == "revised":
                    outcome = outcome._replace(
                        revision=jobs.revision(task.root, files), lasting=False
                    )
                elif tracing is None:
                    outcome = outcome._replace(survey=jobs.survey(task.root, files))
                else:
                    jobs.trace(task.root, tracing)
                    outcome = _planned(_judged(task, tracing), task, tracing, record)
            except Unreadable as error:
                files.skip(error.path, error.reason)
            except Exception as error:
                if isinstance(error, PerflintError) or is_debugging():
                    raise
                files.skip(task.root.path, _explained(error))
                outcome = outcome._replace(lasting=False)
        answers = {question: files.fingerprint(question) for question in record.distinct()}
        outcome = outcome._replace(answers=answers, skipped=record.skipped, parts=_parts(record))
        if tracing is not None:
            # Even after a failure, what a file launched must not be judged on its defaults.
            outcome = outcome._replace(launched=frozenset(tracing.launched))
        del tracing
        self._collect_garbage(is_survey=task.setup is None)
        return outcome

    def _collect_garbage(self, is_survey: bool) -> None:
        """Only between tasks, and only the young: what survives is syntax trees, which stay."""
        self._has_traced |= not is_survey
        if not self._has_traced and not is_debugging():
            gc.freeze()  # parsing leaves no cycles, so its trees need not even be looked at
        elif gc.get_count()[0] > _YOUNG_OBJECTS_WORTH_COLLECTING:
            gc.collect(0)

    def _tracing(self, setup: Setup) -> Tracing:
        self.files.sizes = setup.sizes
        catalogue = self._catalogue(setup.models)
        return Tracing(self.files, catalogue, setup.hardware, jobs.AllLanguages())


def _judged(task: Task, tracing: Tracing) -> Outcome:
    findings: list[Finding] = []
    if task.setup and task.setup.runs:
        from perflint.runs.filling import fill

        for job in tracing.jobs:
            fill(job, task.setup.runs)
    if task.extra != "jobs" and tracing.jobs:
        from perflint.advice.review import review

        for job in tracing.jobs:
            machines = (name_of(job.resources.hardware),)  # its spec may name its own
            findings += [replace(found, machines=machines) for found in review(job, tracing.files)]
    whole = [job for job in tracing.jobs if not job.partial]
    outcome = Outcome({}, {}, findings=tuple(findings), job_count=len(whole))
    outcome = outcome._replace(incomplete=tuple(filter(None, map(incomplete, whole))))
    if task.root.role != "unreached":
        reached: dict[str, list[int]] = {}
        for path, line in sorted(tracing.reached):
            reached.setdefault(path, []).append(line)
        outcome = outcome._replace(reached=reached)
    return outcome._replace(jobs=tuple(tracing.jobs)) if task.extra == "jobs" else outcome


def _planned(outcome: Outcome, task: Task, tracing: Tracing, record: Record) -> Outcome:
    """Plans cost little beside a trace, so a check makes them too where they can be kept."""
    files, is_asked = tracing.files, task.extra == "plans"
    whole = [job for job in tracing.jobs if not job.partial]
    if not is_asked and (task.extra or files.overlay or not files.blobs.enabled):
        return outcome
    if not whole:
        return outcome._replace(stored_plans="")
    from perflint.advice.plan import plan

    plans, stored = None, None
    with files.recording() as own:
        own.add(record)
        try:
            plans = tuple(plan(job, files) for job in whole)
            if _adds_no_file(own, record):
                stored = json.dumps(records.encode(plans))
        except Exception:
            if is_debugging() or (is_asked and plans is None):
                raise
    if is_asked or stored is not None:
        record.add(own)
    if is_asked:
        outcome = outcome._replace(plans=plans or ())
    return outcome._replace(stored_plans=stored)


def _adds_no_file(planned: Record, checked: Record) -> bool:
    """Or `check` would seem to have read, or looked for, what only its plans did."""
    read, extra = set(checked.files_read()), planned.questions - checked.questions
    concerned = (subject.partition("\0")[0] for _, subject in extra)
    return planned.skipped == checked.skipped and read.issuperset(concerned)


def _parts(record: Record) -> str:
    parts: Parts = {}
    for path, version, number in record.parts:
        parts.setdefault(path, (version, []))[1].append(number)
    return json.dumps(parts, separators=(",", ":")) if parts else ""


def _explained(error: Exception) -> str:
    """Never the error's own message, which may quote a secret from a checked file."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, MemoryError):
        return "checking it ran out of memory"
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    place = f" in {frame.tb_frame.f_globals.get('__name__')}:{frame.tb_lineno}" if frame else ""
    return f"internal error ({type(error).__name__}{place}); PERFLINT_DEBUG=1 shows the details"
