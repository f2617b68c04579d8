"""What every tracer is given, and how one language hands a command to the next."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from perflint.core.command import Command
from perflint.core.hardware import Hardware
from perflint.core.job import Cause, Gap, Job
from perflint.core.spans import Span
from perflint.core.values import Value
from perflint.models.catalogue import Catalogue
from perflint.project.files import Files
from perflint.trace.repeats import Repeats
from perflint.trace.timeline import Timeline

# For a root and every program that it starts, in any language, with the modules that they import.
ROOT_STEPS = 300_000


class PythonTarget(NamedTuple):
    """What a Python process is told to run. The command's `argv` becomes `sys.argv`."""

    # script: a path. module: a dotted name. code: the text of `-c`. function: "module:name", as
    # for a console script. app: "module:name", imported and then served request by request.
    # tests: the path of the first of the test files that `argv` lists.
    kind: Literal["script", "module", "code", "function", "app", "tests"]
    name: str
    hooks: str = ""  # a server's Python configuration, whose hooks run around the app's import
    preloaded: bool = False  # the server imports the app before it forks its workers


class Languages(Protocol):
    """Each method traces a program into the timeline of the process that runs it."""

    def command(self, command: Command, timeline: Timeline, tracing: Tracing) -> None:
        """Any program with its arguments: a launcher, an interpreter or a script."""

    def shell(self, source: Value, command: Command, timeline: Timeline, tracing: Tracing) -> None:
        """Shell text held in another file, whose origin's span says where."""

    def python(
        self, target: PythonTarget, command: Command, timeline: Timeline, tracing: Tracing
    ) -> str | None:
        """Returns the file that ran, or None if the target is not in the project."""

    def python_settings(self, path: str, command: Command, tracing: Tracing) -> Mapping[str, Value]:
        """The scalar globals of a Python file, such as gunicorn.conf.py."""

    def julia(self, command: Command, timeline: Timeline, tracing: Tracing) -> str | None:
        """`argv` is the whole `julia ...` line. Returns the file that ran."""


@dataclass(slots=True)
class Tracing:
    """The state of tracing one root file."""

    files: Files
    catalogue: Catalogue
    hardware: Hardware
    languages: Languages
    jobs: list[Job] = field(default_factory=list)
    # Files that another file started, sourced or included: they are no jobs of their own.
    launched: set[str] = field(default_factory=set)
    # The path and first line of every function that a job called.
    reached: set[tuple[str, int]] = field(default_factory=set)
    # The programs being traced, outermost first, so that one which starts itself is cut short.
    active: list[str] = field(default_factory=list)
    steps_left: int = ROOT_STEPS
    repeats: Repeats = field(default_factory=Repeats)

    def has_room(self, span: Span | None) -> bool:
        """Whether one more program may be traced. If not, the job is told."""
        if self.steps_left <= 0:
            reason = "the programs from here on are not followed, to stay within the step limit"
            hint = "check such a line alone, with --command or in the `jobs` setting"
            if not any(gap.reason == reason for gap in self.job.gaps):
                self.job.note(Gap(span, reason, hint, Cause.LIMIT))
        return self.steps_left > 0

    @property
    def job(self) -> Job:
        """The job being traced."""
        return self.jobs[-1]

    def begin(self, job: Job) -> Timeline:
        self.jobs.append(job)
        return Timeline(job.body)
