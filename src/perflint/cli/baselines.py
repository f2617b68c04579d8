"""Which baseline holds for each finding. Each project of a monorepo may have its own."""

import os
from collections.abc import Callable
from dataclasses import replace

from perflint.cli.terminal import complain
from perflint.core.finding import Finding
from perflint.core.job import Cause
from perflint.core.own_files import shown_path
from perflint.core.report import Report
from perflint.core.units import plural
from perflint.project.disk import is_within
from perflint.project.files import Files
from perflint.project.kinds import Kind, kind_of
from perflint.report import baseline
from perflint.settings import Settings, load_settings

DEFAULT_NAME = "perflint-baseline.json"


class Baselines:
    """`named` is a baseline for every finding, and `settings` are those of the run as a whole.

    Settings that are not `nested` came from --config, and no others are read.
    """

    def __init__(self, report: Report, settings: Settings, named: str | None, nested: bool) -> None:
        self._report = report
        self._nested = nested
        self._settings = settings
        self._named = named and os.path.abspath(named)
        self._files = Files(report.root)
        self._near_unseen: set[str] | None = None
        self._by_folder: dict[str, str | None] = {}

    def new_findings(self, recheck: baseline.Recheck, may_lack: bool = False) -> list[Finding]:
        """`may_lack` says that a baseline need not have been written yet."""
        new: set[Finding] = set()
        for path, findings in self._grouped(fallback="").items():
            part = replace(self._report, findings=findings)
            holds = path and (os.path.lexists(path) or not may_lack)
            new.update(baseline.new_findings(part, path, recheck) if holds else findings)
        return [finding for finding in self._report.findings if finding in new]

    def update(self, was_checked: Callable[[str, str], bool]) -> None:
        fallback = os.path.join(self._settings.root, DEFAULT_NAME)

        def was_seen(code: str, file: str) -> bool:
            return was_checked(code, file) and not self._is_obscured(file)

        for path, findings in self._grouped(fallback).items():
            kept = baseline.update(replace(self._report, findings=findings), path, was_seen)
            more = f", and kept {kept} that this run could not have found" if kept else ""
            complain(f"wrote {plural(len(findings), 'finding')} to {shown_path(path)}{more}")

    def _is_obscured(self, file: str) -> bool:
        """Whether a job may need both a file and one that was skipped or cut short."""
        cut_short = (j.entry for j in self._report.incomplete if j.gaps[0].cause is Cause.LIMIT)
        unseen = {*(skip.path for skip in self._report.skipped), *cut_short}
        if not unseen or file in unseen:
            return bool(unseen)
        from perflint.project.manifests import text_of
        from perflint.project.referrers import referrers

        files = self._files
        others = {path for path in files.listing if kind_of(path) is not Kind.INERT}
        if self._near_unseen is None:
            self._near_unseen = unseen | referrers(unseen, others - unseen, files)
        # What cannot be read may start anything.
        is_blind = any(not text_of(path, files) for path in unseen)
        near = {file} | referrers({file}, others - {file}, files)
        return is_blind or not near.isdisjoint(self._near_unseen)

    def _grouped(self, fallback: str) -> dict[str, list[Finding]]:
        own = self._named or _of(self._settings) or self._around(self._settings.root) or fallback
        groups: dict[str, list[Finding]] = {own: []}
        for finding in self._report.findings:
            folder = os.path.dirname(finding.primary.span.path)
            groups.setdefault(self._named or self._around(folder) or own, []).append(finding)
        return groups

    def _around(self, folder: str) -> str | None:
        """The baseline of the nearest project that has one."""
        if self._nested and folder not in self._by_folder:
            settings = load_settings(folder)
            above = os.path.dirname(settings.root)
            is_inner = above != settings.root and is_within(above, self._report.root)
            self._by_folder[folder] = _of(settings) or (self._around(above) if is_inner else None)
        return self._by_folder.get(folder)


def _of(settings: Settings) -> str | None:
    default = os.path.join(settings.root, DEFAULT_NAME)
    return settings.baseline or (default if os.path.isfile(default) else None)
