"""Puts what the projects' analyses found in the terms that the fixer checks its edits against."""

from __future__ import annotations

import json
import re
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from perflint.api.analysis import Analysis, Project, Traced
from perflint.core.finding import Finding, Fix, Guard
from perflint.project.files import Files
from perflint.project.kinds import Kind, kind_of

if TYPE_CHECKING:
    from perflint.advice.fixing import Reading


def readings(analyses: Iterable[tuple[Project, Analysis]]) -> dict[Hashable, Reading]:
    from perflint.advice.fixing import Reading

    return {
        # The lines of a file that jobs reach shift with an edit.
        (task.root._replace(reached=()), task.setup and task.setup.hardware): Reading(
            frozenset(outcome.files_read()),
            outcome.findings,
            outcome.skipped,
            outcome.job_count,
            sum(len(job.gaps) for job in outcome.incomplete),
        )
        for _, analysis in analyses
        for task, outcome in analysis.traced
    }


def held_to_all_readers(findings: list[Finding], project: Project, traced: Traced) -> list[Finding]:
    """Each job has checked its fixes in its own files. Other jobs may read the edited ones too."""
    if not any(fix.guards for finding in findings for fix in finding.fixes):
        return findings
    readers: dict[str, set[frozenset[str]]] = {}
    own: dict[tuple[Fix, ...], frozenset[str]] = {}
    for _, outcome in traced:
        read = frozenset(outcome.files_read())
        own |= {finding.fixes: read for finding in outcome.findings}
        for path in read:
            readers.setdefault(path, set()).add(read)

    def doubtful(guard: Guard, checked: frozenset[str]) -> Iterator[Iterable[str]]:
        """The sets of files in which a guard may yet fail."""
        files = project.files
        if guard.kind == "private":  # even a file that no job reads may import the name
            yield (path for path in files.listing if kind_of(path) is Kind.PYTHON)
            return
        line = files.text(guard.place.path).split("\n")[guard.place.line - 1]
        words = {guard.name, "nproc", *re.findall(r"[A-Za-z_]\w*", line.replace("-", "_"))}
        for read in sorted(readers.get(guard.place.path, ()), key=sorted):
            # Another launch script cannot see a value in the code that it starts.
            others = [p for p in read - checked if not _is_code(guard.place.path) or _is_code(p)]
            if any(files.mentions(path, word) for path in others for word in words):
                yield read

    @cache
    def verdict(guard: Guard, checked: frozenset[str]) -> list[str]:
        found = (
            _verdict(guard, sorted(paths), project.files) for paths in doubtful(guard, checked)
        )
        return next(filter(None, found), [])

    def held(finding: Finding) -> Finding:
        for guard in (guard for fix in finding.fixes for guard in fix.guards):
            if objection := verdict(guard, own.get(finding.fixes, frozenset())):
                from perflint.advice.safety.objection import Objection, withheld

                return withheld(finding, Objection(objection[0], advice=objection[1]))
        return finding

    return list(map(held, findings))


def _verdict(guard: Guard, paths: list[str], files: Files) -> list[str]:
    """The reason against a guard and the advice for it, or nothing. It rests on the texts alone."""
    key = ascii(("guard", guard, [(path, files.fingerprint(("text", path))) for path in paths]))
    if (stored := files.blobs.get(key)) is not None:
        return list(json.loads(stored))
    from perflint.advice.safety.guards import objection_to

    objection = objection_to([guard], paths, files)
    verdict = [str(objection), objection.advice] if objection else []
    if not files.overlay:
        files.blobs.put(key, json.dumps(verdict).encode())
    return verdict


def _is_code(path: str) -> bool:
    return kind_of(path) in (Kind.PYTHON, Kind.JULIA)
