"""One call of perflint, from its paths to its report."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Self

from perflint.api.analysis import Analysis, Progress, Project
from perflint.api.configuration import Configuration
from perflint.api.fixes import held_to_all_readers, readings
from perflint.api.targets import Targets, for_command, gather
from perflint.api.tasks import Extra
from perflint.api.unsaved import CommandLine, with_plain_line_ends
from perflint.core.errors import PerflintError
from perflint.core.finding import Finding, Skipped
from perflint.core.hardware import Hardware
from perflint.core.incomplete import Incomplete
from perflint.core.report import Report
from perflint.hardware.profiles import Choice, name_of
from perflint.project.disk import is_within
from perflint.project.files import Files

if TYPE_CHECKING:
    from perflint.advice import fixing
    from perflint.advice.plan import Plan
    from perflint.api.postponing import Postponing
    from perflint.core.job import Job
    from perflint.trace.roots import Root

PathLike = str | os.PathLike[str]
Machines = Hardware | PathLike | Iterable[Hardware | PathLike]
_Analyses = list[tuple[Project, Analysis]]


class PlanReport(NamedTuple):
    hardware: Hardware
    plans: list[Plan]
    skipped: list[Skipped]
    machines: tuple[Hardware, ...]  # `hardware` and any others
    text: Callable[[str], str]  # as a Report's


class Session:
    """Holds workers and a snapshot of the files, so use it in a `with` block.

    `hardware` is a Hardware, "live", a machine's name or a profile's path, or several of these.
    `command` is a shell line to judge alone, as if run from the working directory. `unsaved` gives
    texts that stand for files, which need not exist. `runs` are records that fill in what the
    source leaves unknown. `config` names a settings file to use for every path, and `processes` is
    the number of workers. A missing path, or a bad setting, profile or model, raises PerflintError.
    """

    def __init__(
        self,
        paths: PathLike | Iterable[PathLike] = ".",
        *,
        hardware: Machines | None = None,
        command: str | None = None,
        unsaved: Mapping[str, str] | None = None,
        select: Iterable[str] | None = None,
        ignore: Iterable[str] | None = None,
        runs: Iterable[PathLike] = (),
        config: PathLike | None = None,
        processes: int | None = None,
        cache: bool = True,
        progress: Progress | None = None,
    ) -> None:
        if processes is not None and processes < 1:
            raise PerflintError(f"the number of workers must be at least 1, not {processes}")
        given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        absolute = [os.path.abspath(path) for path in given or ["."]]
        records = [os.fspath(run) for run in runs]
        explicit = None if config is None else os.fspath(config)
        self._configuration = configuration = Configuration(
            _listed(hardware), select, ignore, explicit, records
        )
        self._is_command = command is not None
        self._alike = partial(
            Session, command=command, runs=records, config=config, processes=processes, cache=cache
        )
        self.set_unsaved(unsaved or {})
        if command is None:
            gathered = gather(absolute, self._unsaved)
        else:
            gathered = [for_command(CommandLine.typed(command), absolute, self._unsaved)]
        self.settings = configuration.of_folder(_shared_folder(absolute, gathered))
        self.machines = tuple(c.hardware for c in configuration.choices(self.settings))
        self.hardware = self.machines[0]
        configuration.selection(self.settings)  # refuses an unknown rule before any work is done
        self._projects = [Project(t, configuration, processes, cache, progress) for t in gathered]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for project in self._projects:
            project.close()

    def set_unsaved(self, unsaved: Mapping[str, str]) -> None:
        """The next answer traces again only what rested on a text that has changed."""
        self._unsaved = {os.path.abspath(p): with_plain_line_ends(t) for p, t in unsaved.items()}

    def check(self) -> Report:
        return self._report(self._analyse())

    def check_on(self, machine: Hardware, paths: Iterable[str]) -> Report:
        """What the jobs that read some of the checked files come to on another machine."""
        given = "." if self._is_command else paths
        with self._alike(given, hardware=machine, unsaved=self._unsaved) as other:
            return other.check()

    def check_and_plan(
        self, postponing: Postponing | None = None
    ) -> tuple[Report, list[Plan], set[str]]:
        """Both from one trace, with the files that they rest on."""
        try:
            for project in self._projects:
                project.postponing = postponing
            analyses = self._analyse("plans")
            return self._report(analyses), _plans(analyses), _inputs(analyses)
        finally:
            for project in self._projects:
                project.postponing = None

    def inputs(self) -> set[str]:
        """The files that a check rests on."""
        return _inputs(self._analyse())

    def plan(self) -> PlanReport:
        analyses = self._analyse("plans")
        machines = self._machines_used(analyses)
        return PlanReport(machines[0], _plans(analyses), _skipped(analyses), machines, self.text)

    def trace(self) -> list[Job]:
        """The process trees themselves, with those of the functions that no job calls."""
        analyses = self._analyse("jobs")
        return [job for _, a in analyses for _, outcome in a.traced for job in outcome.jobs]

    def fix(self, unsafe: bool = False, only: Callable[[Finding], bool] = bool) -> fixing.Outcome:
        """Works out fixes and checks each against the edited text. It writes nothing."""
        from perflint.advice import fixing

        def analyse(overlay: Mapping[str, str]) -> fixing.Analysis:
            analyses = self._analyse("", overlay)
            return fixing.Analysis(self._findings(analyses), readings(analyses))

        return fixing.fix(list(filter(only, self.check().findings)), analyse, self._files, unsafe)

    def text(self, path: str) -> str:
        """A checked file's text, as spans count it. Raises Unreadable."""
        return self._files(path).text(path)

    def _files(self, path: str) -> Files:
        around = [project for project in self._projects if is_within(path, project.root)]
        return max(around or self._projects, key=lambda project: project.root).files

    def _analyse(self, extra: Extra = "", overlay: Mapping[str, str] | None = None) -> _Analyses:
        texts = {**self._unsaved, **(overlay or {})}
        return [(project, project.analyse(extra, texts)) for project in self._projects]

    def _report(self, analyses: _Analyses) -> Report:
        machines = self._machines_used(analyses)
        jobs = {task.root: outcome.job_count for _, a in analyses for task, outcome in a.traced}
        return Report(
            findings=self._findings(analyses),
            skipped=_skipped(analyses),
            hardware=machines[0],
            machines=machines,
            files_checked=len({path for _, a in analyses for path in a.files_read}),
            jobs_checked=sum(jobs.values()),
            root=self._projects[0].root,
            text=self.text,
            incomplete=_incomplete(analyses),
            excluded=sorted(path for project in self._projects for path in project.excluded()),
        )

    def _machines_used(self, analyses: _Analyses) -> tuple[Hardware, ...]:
        """In a monorepo, the jobs' own machines if they agree on them."""
        used = {
            tuple(choice.hardware for choice in self._choices(task.root.path))
            for _, analysis in analyses
            for task, _ in analysis.traced
        }
        return used.pop() if len(used) == 1 else self.machines

    def _choices(self, path: str) -> list[Choice]:
        return self._configuration.choices(self._configuration.of_file(path))

    def _findings(self, analyses: _Analyses) -> list[Finding]:
        from perflint.report.suppressions import suppress

        findings = [f for project, analysis in analyses for f in self._own(project, analysis)]
        if len(findings) > 1:
            from perflint.checks.merge import merge

            findings = list(map(_with_machines_in_order, merge(sorted(findings, key=_order))))
        checked = sorted({path for _, analysis in analyses for path in analysis.targets})
        return sorted(suppress(findings, self.text, checked, self._configuration.wants), key=_order)

    def _own(self, project: Project, analysis: Analysis) -> list[Finding]:
        """A project's findings, apart from those in excluded files."""
        configuration = self._configuration
        findings: list[Finding] = []
        on_runner = []
        for task, outcome in analysis.traced:
            choices = self._choices(task.root.path)
            if choices[0].ci_runner:
                on_runner.append((task, outcome))
            elif outcome.findings:
                judged = tuple(name_of(choice.hardware) for choice in choices)
                findings += [replace(finding, judged_on=judged) for finding in outcome.findings]
        if on_runner:
            from perflint.api.runner_rule import demote_runner_findings

            findings += demote_runner_findings(on_runner, project.run)
        if project.postponing is None:  # an editor asks `fix` before it offers one
            findings = held_to_all_readers(findings, project, analysis.traced)
        if self._is_command:  # a fix is checked against all the jobs of a file, and this is one
            findings = [replace(finding, fixes=()) for finding in findings]
        root = project.root
        return [f for f in findings if not configuration.is_excluded(f.primary.span.path, root)]


def _listed(hardware: Machines | None) -> list[Hardware | str]:
    given = [hardware] if isinstance(hardware, Hardware | str | os.PathLike) else hardware or ()
    return [entry if isinstance(entry, Hardware) else os.fspath(entry) for entry in given]


def _shared_folder(paths: list[str], projects: list[Targets]) -> str:
    """The folder whose settings govern the run as a whole: its exit status."""
    own = [path for path in paths if is_within(path, projects[0].root)] or paths[:1]
    shared = os.path.commonpath(own)
    return shared if os.path.isdir(shared) else os.path.dirname(shared)


def _with_machines_in_order(finding: Finding) -> Finding:
    names = dict.fromkeys(finding.judged_on + finding.machines)
    return replace(finding, machines=tuple(name for name in names if name in finding.machines))


def _order(finding: Finding) -> tuple[object, ...]:
    return finding.primary.span, finding.code, -finding.severity, finding.message, finding.related


def _inputs(analyses: _Analyses) -> set[str]:
    return {path for _, analysis in analyses for path in (*analysis.files_read, *analysis.skipped)}


def _skipped(analyses: _Analyses) -> list[Skipped]:
    reasons = {path: reason for _, a in analyses for path, reason in a.skipped.items()}
    return [Skipped(path, reasons[path]) for path in sorted(reasons)]


def _incomplete(analyses: _Analyses) -> list[Incomplete]:
    """A root that is judged on several machines counts as on the one where most is missing."""
    by_root: dict[Root, tuple[Incomplete, ...]] = {}
    for task, outcome in (entry for _, analysis in analyses for entry in analysis.traced):
        by_root[task.root] = max(by_root.get(task.root, ()), outcome.incomplete, key=len)
    return sorted((job for jobs in by_root.values() for job in jobs), key=lambda job: job[:2])


def _plans(analyses: _Analyses) -> list[Plan]:
    traced = sorted((e for _, a in analyses for e in a.traced), key=lambda e: e[0].root.path)
    return [plan for _, outcome in traced for plan in outcome.plans]
