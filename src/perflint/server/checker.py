"""Checks an editor's buffers, keeping one session for as long as the disk stays as it was."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from perflint.api import Session
from perflint.api.postponing import Postponing
from perflint.core.errors import PerflintError, Unreadable
from perflint.core.finding import Finding
from perflint.core.report import Report
from perflint.project.discovery import ancestors, project_root
from perflint.project.disk import is_within
from perflint.project.files import Files
from perflint.project.pins import is_pin_file
from perflint.report.redact import redacted
from perflint.report.view import View
from perflint.settings import SETTINGS_FILES, load_settings

if TYPE_CHECKING:
    from perflint.advice.fixing import Outcome
    from perflint.advice.tallies import Tally

BASELINE = "perflint-baseline.json"
Buffers = Mapping[str, str]


class Options(NamedTuple):
    hardware: tuple[str, ...]
    config: str | None
    processes: int | None
    new_findings: Callable[[Report, Session], list[Finding]]  # those that no baseline accepts


class Result(NamedTuple):
    """It holds its own texts, so it can be read while the next one is worked out."""

    view: View
    findings: list[Finding]  # masked, and unlike the view's not folded: each has its own lines
    tallies: list[Tally]
    buffers: Buffers  # as they were analysed
    unreadable: Mapping[str, str]  # buffers for which an older text stood in, and why
    is_final: bool  # otherwise some jobs still wait, and checking again traces the next


class _Overtaken(Exception):
    pass


class Checker:
    """For one thread at a time, apart from `disk_changed`, `forget` and `close`."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._session: Session | None = None
        self._scope: object = None
        self._stamps: dict[str, object] = {}  # of the saved files that the session rests on
        self._readable: dict[str, str] = {}
        self._last: Result | None = None
        self._postponing = Postponing()
        self._is_overtaken: Callable[[], bool] = bool
        self._typed: Buffers = {}
        self._analysed: Buffers = {}
        self._unreadable: dict[str, str] = {}

    def check(self, buffers: Buffers) -> Result | None:
        """None if no buffer can be part of a job. Raises PerflintError."""
        if self.disk_changed() or not self._readable.keys() <= buffers.keys():
            self.forget()
        own = self._own_files(buffers)
        # perflint's own inputs count once they are saved.
        texts = {path: text for path, text in buffers.items() if not _is_among(path, own)}
        scope = {project_root(path) if os.path.isfile(path) else path for path in texts}
        if scope != self._scope:
            self._begin(texts, own)
            self._scope = scope
        if self._session is None:
            return None
        if texts != self._typed:
            self._typed, self._unreadable = texts, {}
        result = self._analyse(self._session, self._with_older_texts())
        # A half-typed file would clear every finding of its jobs, until the next few keys.
        unreadable = {
            path: reason
            for path, reason in result.view.skipped
            if path in texts
            and self._readable.setdefault(path, _saved(path)) != result.buffers[path]
        }
        if unreadable:
            self._unreadable |= unreadable
            result = self._analyse(self._session, self._with_older_texts())
        self._readable |= result.buffers
        self._last = result
        return result

    def fix(
        self, result: Result, finding: Finding, unsafe: bool, is_overtaken: Callable[[], bool]
    ) -> Outcome | None:
        """None if the result is not the latest, or an edit overtakes the work."""
        if self._session is None or self._last is None or self._last.view is not result.view:
            return None
        self._session.set_unsaved(result.buffers)
        self._is_overtaken = is_overtaken

        def is_it(other: Finding) -> bool:
            return (other.code, other.primary.span) == (finding.code, finding.primary.span)

        try:
            return self._session.fix(unsafe, only=is_it)
        except _Overtaken:
            return None
        finally:
            self._is_overtaken = bool

    def disk_changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in list(self._stamps.items()))

    def forget(self) -> None:
        """The next check reads the disk afresh."""
        self._scope = None

    def close(self) -> None:
        session, self._session, self._last = self._session, None, None
        if session is not None:
            session.__exit__()

    def _begin(self, texts: Buffers, own: set[str]) -> None:
        self.close()
        self._readable = {path: text for path, text in self._readable.items() if path in texts}
        self._stamps = {path: _stamp(path) for path in own}
        self._postponing, self._analysed = Postponing(), {}
        if texts:
            hardware, config, processes, _ = self._options
            self._session = Session(
                texts,
                unsaved=texts,
                hardware=hardware,
                config=config,
                processes=processes,
                progress=self._after_task,
            )

    def _after_task(self, done: int, total: int) -> None:
        if self._is_overtaken():
            raise _Overtaken

    def _with_older_texts(self) -> Buffers:
        return {**self._typed, **{path: self._readable[path] for path in self._unreadable}}

    def _analyse(self, session: Session, texts: Buffers) -> Result:
        edited = [path for path, text in texts.items() if text != self._analysed.get(path)]
        self._postponing.begin(edited, preferred=texts)
        self._analysed = texts
        session.set_unsaved(texts)
        report, plans, read = session.check_and_plan(self._postponing)
        self._stamps = {path: stamp for path, stamp in self._stamps.items() if path not in texts}
        self._stamps |= {path: _stamp(path) for path in read - texts.keys() - self._stamps.keys()}
        findings = self._options.new_findings(report, session)
        spans = [label.span for f in findings for label in (f.primary, *f.related)]
        marked = {span.path: _text(session.text, span.path) for span in spans} | dict(texts)

        def text(path: str) -> str:
            return marked[path] if path in marked else _saved(path)

        view = View(replace(report, findings=findings, text=text))
        shown = [redacted(finding, view.sources) for finding in findings]
        tallies = [tally for plan in plans for tally in plan.tallies]
        return Result(
            view, shown, tallies, texts, dict(self._unreadable), not self._postponing.waiting
        )

    def _own_files(self, buffers: Buffers) -> set[str]:
        """The settings, profiles, models, baselines and pins that there are, or may come to be."""
        folders = {os.path.dirname(path) for path in buffers}
        above = {at for folder in folders for at in ancestors(folder)}
        own = {os.path.join(at, name) for at in above for name in (*SETTINGS_FILES, BASELINE)}
        own.update(filter(is_pin_file, buffers))
        given = (*self._options.hardware, self._options.config, os.environ.get("PERFLINT_HARDWARE"))
        own.update(os.path.abspath(name) for name in given if name)
        for folder in folders:
            with suppress(PerflintError):  # the session reports it
                settings = load_settings(folder, self._options.config)
                named = (*settings.hardware, *settings.models, settings.baseline)
                own.update(os.path.normpath(os.path.join(settings.root, n)) for n in named if n)
        return own


def _is_among(path: str, files_and_folders: Iterable[str]) -> bool:
    return any(is_within(path, other) for other in files_and_folders)


def _stamp(path: str) -> object:
    try:
        if os.path.isdir(path):  # of models
            return sorted((name, _stamp(os.path.join(path, name))) for name in os.listdir(path))
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _saved(path: str) -> str:
    real = os.path.realpath(path)
    return _text(Files(os.path.dirname(real)).text, real)


def _text(read: Callable[[str], str], path: str) -> str:
    try:
        return read(path)
    except Unreadable:
        return ""
