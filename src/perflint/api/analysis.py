"""Finds and traces the jobs of one project that read the files being checked."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from perflint.api import unchecked
from perflint.api.configuration import Configuration
from perflint.api.results import Results
from perflint.api.targets import Targets, under
from perflint.api.tasks import Extra, Outcome, Setup, Task
from perflint.api.unsaved import CommandLine
from perflint.project.blobs import Blobs, user_cache_folder
from perflint.project.disk import is_within
from perflint.project.files import Files
from perflint.project.kinds import Kind, kind_of
from perflint.project.pins import is_pin_file
from perflint.settings import SETTINGS_FILES, Settings
from perflint.trace.roots import Root, Survey, SurveyRole, outermost

if TYPE_CHECKING:
    from perflint.api.pool import Pool
    from perflint.api.postponing import Postponing

Progress = Callable[[int, int], None]
Traced = list[tuple[Task, Outcome]]


class Analysis(NamedTuple):
    traced: Traced  # the roots whose jobs read a target
    skipped: dict[str, str]
    targets: set[str]  # those that hold code or that a job read
    files_read: set[str]


class Project:
    def __init__(
        self,
        targets: Targets,
        configuration: Configuration,
        processes: int | None,
        cache: bool,
        progress: Progress | None,
    ) -> None:
        self.root = targets.root
        self._targets = targets
        self._configuration = configuration
        self._processes = processes
        self._progress = progress
        self._done = self._total = 0
        folder = user_cache_folder()
        # Anyone could have written a cache that is committed with the project.
        blobs = Blobs(folder if cache and not under(folder, targets.listing) else None)
        self.files = Files(self.root, blobs=blobs, listing=targets.listing)
        self._results = Results(self.files)
        self._pool: Pool | None = None
        self._contexts: dict[frozenset[str], set[str]] = {}
        self.postponing: Postponing | None = None
        self._setups: dict[str | None, list[Setup]] = {}

    def analyse(self, extra: Extra, overlay: Mapping[str, str]) -> Analysis:
        """Overlaid files count as named."""
        own = {path: text for path, text in overlay.items() if is_within(path, self.root)}
        if (command := self._targets.command) is not None:
            return self._analyse_command(command, extra, own)
        self.files.set_overlay(own)
        named = self._included(self._targets.named | own.keys())
        found = self._included(self._targets.found.union(*map(self._governed_by, named))) - named
        targets = named | found | self._included(self._targets.watched)
        ignored = dict.fromkeys(self._included(self._targets.ignored), unchecked.IGNORED)
        if not targets:
            return Analysis([], ignored, set(), set())
        # It rests on the other files alone, which no overlay changes.
        if (key := frozenset(targets)) not in self._contexts:
            self._contexts[key] = self._context(targets, named)
        roles: dict[str, SurveyRole] = dict.fromkeys(self._contexts[key], "context")
        roles |= {path: "named" if path in named else "found" for path in named | found}
        surveyed = self.run([Task(Root(roles[path], path)) for path in sorted(roles)])
        surveys = {task.root.path: outcome.survey for task, outcome in surveyed}

        traced = self._trace_jobs(surveys, extra)
        traced += self._trace_unreached(surveys, targets, traced, extra)
        traced = [entry for entry in traced if self._concerns(*entry, targets)]

        own_surveys = [entry for entry in surveyed if entry[0].root.role != "context"]
        skipped: dict[str, str] = {}
        for _, outcome in own_surveys + traced:
            skipped = {**outcome.skipped, **skipped} if outcome.skipped else skipped
        skipped = {path: skipped[path] for path in self._included(skipped)}
        read = {path for path in named | found if any(surveys[path])}
        read.update(path for _, outcome in traced for path in outcome.files_read())
        read = {
            path
            for path in read - skipped.keys()
            if surveys.get(path, Survey()).source or not is_pin_file(path)
        }
        skipped |= {path: ignored[path] for path in ignored.keys() - read - skipped.keys()}
        for path in self._targets.named & named - read - skipped.keys():
            if reason := unchecked.why_not_understood(path, self.files):
                skipped[path] = reason
        return Analysis(traced, skipped, read & targets, read)

    def excluded(self) -> set[str]:
        """The named files and folders that the settings leave out."""
        folders = (folder + os.sep for folder in self._targets.folders if folder != self.root)
        given = {*self._targets.named, *self._targets.ignored, *folders}
        return {path.rstrip(os.sep) for path in given - self._included(given)}

    def run(self, tasks: Sequence[Task]) -> Traced:
        """From the cache where it can be."""
        outcomes = [self._results.get(task) for task in tasks]
        if any(o is None and task.setup for o, task in zip(outcomes, tasks, strict=True)):
            self._revise(tasks, outcomes)
        if self.postponing:
            outcomes = self.postponing.with_stand_ins(tasks, outcomes)
        missing = [number for number, outcome in enumerate(outcomes) if outcome is None]
        if missing:
            from perflint.api.pool import Pool

            self._total += len(missing)
            self._pool = self._pool or Pool(self.files, self._processes)
            fresh = self._pool.run([tasks[number] for number in missing], self._tick)
            for number, outcome in zip(missing, fresh, strict=True):
                self._results.put(tasks[number], outcome)
                outcomes[number] = outcome
        traced = [(task, outcome) for task, outcome in zip(tasks, outcomes, strict=True) if outcome]
        if self.postponing:
            self.postponing.remember(traced)
        return traced

    def _revise(self, tasks: Sequence[Task], outcomes: list[Outcome | None]) -> None:
        """Fills in the outcomes that rest on no part of a module that an edit has changed."""
        missing = (n for n, outcome in enumerate(outcomes) if outcome is None and tasks[n].setup)
        outdated = {n: found for n in missing if (found := self._results.outdated(tasks[n]))}
        edits = sorted({edit for _, versions in outdated.values() for edit in versions.items()})
        compared = self.run([Task(Root("revised", path, since=old)) for path, old in edits])
        known = {edit: outcome.revision for edit, (_, outcome) in zip(edits, compared, strict=True)}
        for number, (outcome, versions) in outdated.items():
            revisions = {path: new for path, old in versions.items() if (new := known[path, old])}
            if len(revisions) == len(versions):
                outcomes[number] = self._results.revise(tasks[number], outcome, revisions)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()
        self._results.save()

    def _analyse_command(self, command: CommandLine, extra: Extra, own: dict[str, str]) -> Analysis:
        """No comment is called idle here, since the files' other jobs are not traced."""
        self.files.set_overlay({**own, command.path: command.text})
        traced = self.run(self._tasks([command.root], extra))
        skipped = {path: why for _, outcome in traced for path, why in outcome.skipped.items()}
        read = {path for _, outcome in traced for path in outcome.files_read()} - {command.path}
        skipped |= dict.fromkeys(self._targets.named - read, "the command does not read it")
        return Analysis(
            traced, skipped, set(), {p for p in read - skipped.keys() if not is_pin_file(p)}
        )

    def _trace_jobs(self, surveys: Mapping[str, Survey], extra: Extra) -> Traced:
        """The `jobs` setting, then launch files, then the scripts that none of those started."""
        lines = [
            Root("line", settings.path or "", line=line, cwd=settings.root)
            for settings in self._all_settings
            for line in settings.jobs
        ]
        traced = self.run(self._tasks(lines, extra))
        launch = [Root("launch", path) for path, survey in surveys.items() if survey.launch]
        scripts = [Root("script", p) for p, s in surveys.items() if s.script and not s.launch]
        for roots in (launch, scripts):
            launched = frozenset().union(*(outcome.launched for _, outcome in traced))
            tried = self.run(self._tasks([r for r in roots if r.path not in launched], extra))
            standing = outermost({task.root.path: outcome.launched for task, outcome in tried})
            traced += [entry for entry in tried if entry[0].root.path in standing]
        return traced

    def _trace_unreached(
        self, surveys: Mapping[str, Survey], targets: set[str], traced: Traced, extra: Extra
    ) -> Traced:
        reached: dict[str, set[int]] = {}
        for _, outcome in traced:
            for path, lines in outcome.reached.items():
                reached.setdefault(path, set()).update(lines)
        tasks = []
        for path, survey in surveys.items():
            if survey.source and path in targets:
                root = Root("unreached", path, tuple(sorted(reached.get(path, ()))))
                for task in self._tasks([root], extra if extra == "jobs" else ""):  # no plans
                    # The keywords that make a file telling are those of the bundled models.
                    if survey.telling or (task.setup and task.setup.models):
                        tasks.append(task)
        return self.run(tasks)

    def _tasks(self, roots: Iterable[Root], extra: Extra) -> list[Task]:
        """One for each root on each of its machines."""
        tasks, configuration = [], self._configuration
        for root in roots:
            settings = configuration.of_file(root.path)
            if settings.path not in self._setups:
                self._setups[settings.path] = configuration.setups(settings, self._all_settings)
            tasks += [Task(root, setup, extra) for setup in self._setups[settings.path]]
        return tasks

    @cached_property
    def _all_settings(self) -> list[Settings]:
        paths = (path for path in self.files.listing if path.endswith(SETTINGS_FILES))
        readable = filter(self.files.is_file, self._included(paths))
        folders = [self.root, *sorted(map(os.path.dirname, readable))]
        return list({s.path: s for s in map(self._configuration.of_folder, folders)}.values())

    def _governed_by(self, path: str) -> set[str]:
        """If a file holds settings, a hardware profile or a model, every file that it affects."""
        folders = (under(settings.root, self.files.listing) for settings in self._governing(path))
        return {file for listing in folders for file in _of_interest(listing)}

    def _governing(self, path: str) -> list[Settings]:
        """The settings that a file holds, or whose hardware profile or model it is."""
        return [
            settings
            for settings in self._all_settings
            if path == settings.path
            or any(
                path == os.path.normpath(os.path.join(settings.root, n)) for n in settings.hardware
            )
            or any(is_within(path, model) for model in settings.models)
        ]

    def _context(self, targets: set[str], named: set[str]) -> set[str]:
        """The other files in which a job that reads a target may begin."""
        if self.root in self._targets.folders:
            return set()
        others = self._included(set(_of_interest(self.files.listing)) - targets)
        if not others:
            return set()
        from perflint.project.referrers import referrers

        # No file names the pins that its libraries follow.
        pins = {path for path in named | self._targets.watched if is_pin_file(path)}
        folders = {os.path.dirname(path).removesuffix(os.sep + "requirements") for path in pins}
        pinned = {path for path in others if any(is_within(path, at) for at in folders)}
        pinned = set(filter(self.files.is_file, pinned))
        # Nor does a job read perflint's own settings, profiles and models.
        sought = {path for path in targets if not self._governing(path)}
        return pinned | referrers(sought | pinned, others - pinned, self.files)

    def _concerns(self, task: Task, outcome: Outcome, targets: set[str]) -> bool:
        """Looking for a file counts too, as it may just have been deleted."""
        if task.root.path in targets or not targets.isdisjoint(outcome.files_read()):
            return True
        return any(("kind", path) in outcome.answers for path in self._targets.watched)

    def _included(self, paths: Iterable[str]) -> set[str]:
        return {path for path in paths if not self._configuration.is_excluded(path, self.root)}

    def _tick(self) -> None:
        self._done += 1
        if self._progress is not None:
            self._progress(self._done, self._total)


def _of_interest(paths: Iterable[str]) -> Iterable[str]:
    return (path for path in paths if kind_of(path) is not Kind.INERT)
