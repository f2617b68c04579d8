"""Tries fixes on the text in memory, and keeps those that every job which reads it confirms.

Fixes of unrelated jobs are tried together, so the number of analyses does not grow with them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from perflint.advice.edits.applying import Conflict, Splice, moved, spliced, splices
from perflint.advice.edits.source import Source
from perflint.advice.safety.guards import objection_to
from perflint.advice.writing import Change, change_of
from perflint.core.errors import Unreadable
from perflint.core.events import Edit
from perflint.core.finding import Finding, Fix, Severity
from perflint.core.own_files import shown_path
from perflint.project.files import Files


class Reading(NamedTuple):
    """What one file's jobs came to, on one machine."""

    files: frozenset[str] = frozenset()  # all that they read
    findings: Sequence[Finding] = ()  # those that are ignored or suppressed too
    skipped: Mapping[str, str] = {}
    jobs: int = 0
    gaps: int = 0  # what was not followed or not known


class Analysis(NamedTuple):
    findings: Sequence[Finding]  # as they are reported
    readings: Mapping[Hashable, Reading]


@dataclass(slots=True)
class Outcome:
    changes: list[Change] = field(default_factory=list)
    applied: list[tuple[Finding, Fix]] = field(default_factory=list)
    refused: list[tuple[Finding, str]] = field(default_factory=list)
    remaining: list[Finding] = field(default_factory=list)
    unsafe_available: int = 0


# Given texts that stand for files, it covers every job that reads one of them.
Analyse = Callable[[Mapping[str, str]], Analysis]
FilesAround = Callable[[str], Files]  # those of a path's project, as they were last analysed


class _Mark(NamedTuple):
    """Tells a finding apart from others, and can follow it through edits."""

    code: str
    path: str
    offset: int


def fix(
    findings: Sequence[Finding], analyse: Analyse, files: FilesAround, unsafe: bool = False
) -> Outcome:
    """Work out the fixed texts. Nothing is written."""
    fixable = [finding for finding in findings if _fix_of(finding, unsafe)]
    outcome = Outcome(remaining=list(findings))
    if fixable:
        outcome = _Fixer(analyse, files, unsafe).run(fixable)
    cleared = {id(finding) for finding, _ in outcome.applied}
    others = [f for f in findings if id(f) not in cleared and not _fix_of(f, unsafe)]
    outcome.refused += [(finding, finding.withheld) for finding in others if finding.withheld]
    outcome.unsafe_available = sum(bool(finding.fixes) for finding in others)
    return outcome


def _fix_of(finding: Finding | None, unsafe: bool) -> Fix | None:
    return next((fix for fix in finding.fixes[:1] if fix.safe or unsafe), None) if finding else None


class _Fixer:
    def __init__(self, analyse: Analyse, files: FilesAround, unsafe: bool) -> None:
        self._analyse, self._files, self._unsafe = analyse, files, unsafe
        self._originals: dict[str, str] = {}
        self._texts: dict[str, str] = {}  # of every file that a fix may touch
        self._source = lru_cache(maxsize=None)(Source)
        self._analysis = Analysis((), {})
        self._readers: dict[str, set[Hashable]] = {}
        self._current: dict[_Mark, Finding] = {}
        self._waiting: dict[_Mark, Finding] = {}  # as they were first reported
        self._reasons: dict[Finding, tuple[str, set[Hashable]]] = {}  # with the jobs concerned
        self._alone: set[Finding] = set()  # those that failed beside another fix of their job
        self._outcome = Outcome()

    def run(self, findings: list[Finding]) -> Outcome:
        self._waiting = self._marked(findings, self._texts)
        self._read(findings)
        while batch := self._next_batch():
            self._try(batch)
        outcome, stale = self._outcome, ("the file changed while it was being checked", ())
        outcome.refused += [(f, self._reasons.get(f, stale)[0]) for f in self._waiting.values()]
        outcome.remaining = list(self._analysis.findings)
        changed = (path for path, text in self._texts.items() if text != self._originals[path])
        outcome.changes = [change_of(p, self._originals[p], self._texts[p]) for p in changed]
        return outcome

    def _read(self, findings: Iterable[Finding]) -> None:
        """Takes in the files that the findings' fixes edit, and so the jobs that read those."""
        paths = {edit.span.path for f in findings for fix in f.fixes for edit in fix.edits}
        if new := sorted(paths - self._texts.keys()):
            self._texts |= {path: self._original(path) for path in new}
            self._accept(self._analyse(self._texts))

    def _original(self, path: str) -> str:
        if path not in self._originals:
            try:
                self._originals[path] = self._files(path).text(path)
            except Unreadable:
                self._originals[path] = ""
        return self._originals[path]

    def _accept(self, analysis: Analysis) -> None:
        self._analysis, self._current = analysis, self._marked(analysis.findings, self._texts)
        self._readers = {}
        for key, reading in analysis.readings.items():
            for path in reading.files & self._texts.keys():
                self._readers.setdefault(path, set()).add(key)

    def _jobs_of(self, fix: Fix) -> set[Hashable]:
        return {key for edit in fix.edits for key in self._readers.get(edit.span.path, ())}

    def _next_batch(self) -> dict[_Mark, Fix]:
        """A job takes one new count at a time, as the next is worked out from it."""
        self._read(self._current[mark] for mark in self._waiting if mark in self._current)
        batch: dict[_Mark, Fix] = {}
        edits: dict[str, list[Edit]] = {}
        shared: set[Hashable] = set()
        taken: set[Hashable] = set()
        for mark, original in self._waiting.items():
            finding = self._current.get(mark)
            if finding is None or original in self._reasons:
                continue
            if (fix := _fix_of(finding, self._unsafe)) is None:
                self._reasons[original] = (finding.withheld or "another fix came first", set())
                continue
            jobs, is_alone = self._jobs_of(fix), original in self._alone or not fix.safe
            if jobs & taken or (is_alone and jobs & shared):
                continue
            if reason := self._objection(fix, jobs):
                self._reasons[original] = (reason, jobs)
            elif self._fits(fix, edits):
                batch[mark] = fix
                (taken if is_alone else shared).update(jobs)
                for edit in fix.edits:
                    edits.setdefault(edit.span.path, []).append(edit)
        return batch

    def _objection(self, fix: Fix, jobs: set[Hashable]) -> str:
        if not self._fits(fix, {}):
            return "two of its edits overlap"
        for path, own in self._splices([fix]).items():
            try:
                change_of(path, self._originals[path], spliced(self._texts[path], own))
            except Unreadable as error:
                return f"{shown_path(error.path)}: {error.reason}"
        files = self._files(fix.edits[0].span.path)
        for read in {self._analysis.readings[key].files for key in jobs}:
            if objection := objection_to(fix.guards, read, files):
                return str(objection)
        return ""

    def _fits(self, fix: Fix, others: Mapping[str, list[Edit]]) -> bool:
        try:
            for path in {edit.span.path for edit in fix.edits}:
                splices(self._source(path, self._texts[path]), [*others.get(path, ()), *fix.edits])
        except Conflict:
            return False
        return True

    def _splices(self, fixes: Iterable[Fix]) -> dict[str, list[Splice]]:
        edits: dict[str, list[Edit]] = {}
        for edit in (edit for fix in fixes for edit in fix.edits):
            edits.setdefault(edit.span.path, []).append(edit)
        return {p: splices(self._source(p, self._texts[p]), own) for p, own in edits.items()}

    def _try(self, batch: Mapping[_Mark, Fix]) -> None:
        """Accepts all the fixes, or else finds out which cannot be tried together again."""
        changes = self._splices(batch.values())
        texts = self._texts | {p: spliced(self._texts[p], own) for p, own in changes.items()}

        def followed(mark: _Mark) -> _Mark:
            return mark._replace(offset=moved(mark.offset, changes.get(mark.path, [])))

        after, before = self._analyse(texts), self._analysis
        left = self._marked(after.findings, texts)
        failures = [
            ([m], "the finding remains after the edit") for m in batch if followed(m) in left
        ]
        by_file: dict[str, list[_Mark]] = {}
        for mark, fix in batch.items():
            for path in {edit.span.path for edit in fix.edits}:
                by_file.setdefault(path, []).append(mark)
        for key in [*before.readings, *(k for k in after.readings if k not in before.readings)]:
            old, new = before.readings.get(key, Reading()), after.readings.get(key, Reading())
            suspects = {
                m for path in (old.files | new.files) & by_file.keys() for m in by_file[path]
            }
            if suspects:
                known = {followed(m): f for m, f in self._marked(old.findings, self._texts).items()}
                if harm := _loss(old, new) or _worsening(known, self._marked(new.findings, texts)):
                    failures.append((sorted(suspects), harm))
        if failures:
            self._blame(failures, batch)
            self._analyse(self._texts)  # the preconditions read the files as they were
            return
        self._record(
            batch, [m for m in self._waiting if m in self._current and followed(m) not in left]
        )
        self._waiting = {followed(mark): finding for mark, finding in self._waiting.items()}
        self._texts = texts
        self._accept(after)

    def _blame(self, failures: list[tuple[list[_Mark], str]], batch: Mapping[_Mark, Fix]) -> None:
        for marks, reason in failures:
            for mark in marks:
                original = self._waiting[mark]
                if len(marks) == 1 or original in self._alone:
                    self._reasons.setdefault(original, (reason, self._jobs_of(batch[mark])))
                self._alone.add(original)

    def _record(self, batch: Mapping[_Mark, Fix], cleared: list[_Mark]) -> None:
        by_job = {key: fix for fix in batch.values() for key in self._jobs_of(fix)}
        for mark in cleared:
            near = (
                by_job[key] for key in by_job if mark.path in self._analysis.readings[key].files
            )
            fix = batch.get(mark) or next(near, next(iter(batch.values())))
            self._outcome.applied.append((self._waiting.pop(mark), fix))
        # One fix may clear the way for another, and a second run must find nothing left to do.
        self._reasons = {f: why for f, why in self._reasons.items() if why[1].isdisjoint(by_job)}

    def _marked(
        self, findings: Iterable[Finding], texts: Mapping[str, str]
    ) -> dict[_Mark, Finding]:
        marked = {}
        for finding in sorted(findings, key=lambda finding: finding.severity):
            span = finding.primary.span
            text = texts[span.path] if span.path in texts else self._original(span.path)
            marked[
                _Mark(finding.code, span.path, self._source(span.path, text).offsets(span)[0])
            ] = finding
        return dict(sorted(marked.items(), key=lambda entry: entry[1].primary.span))


def _loss(before: Reading, after: Reading) -> str:
    """A finding also vanishes when the analysis loses its way, and that is no cure."""
    for path in after.skipped.keys() - before.skipped.keys():
        return f"the edited file does not parse: {after.skipped[path]}"
    if after.jobs < before.jobs:
        return "a job can no longer be followed after the edit"
    return "a value becomes unknown after the edit" if after.gaps > before.gaps else ""


def _worsening(before: Mapping[_Mark, Finding], after: Mapping[_Mark, Finding]) -> str:
    for mark, finding in after.items():
        known = before.get(mark)
        if finding.severity > (known.severity if known else Severity.NOTE):
            return f"the edit brings a new finding: {finding.code} {finding.message}"
        if known and _load(finding) > _load(known):
            return f"the edit makes a finding worse: {finding.code} {finding.message}"
    return ""


def _load(finding: Finding) -> float:
    return (finding.evidence.demand or 0) / (finding.evidence.budget or 1)
