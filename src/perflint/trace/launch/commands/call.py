"""A command on its way through wrappers and launchers, and the process that runs it."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from perflint.core.command import Command, Environment, Setting
from perflint.core.job import Cause, Gap, Group, Job, Role
from perflint.core.resources import Limit, Resources
from perflint.core.spans import Span
from perflint.core.values import Const, Unknown, Value, labelled, text_of
from perflint.project.files import Files
from perflint.trace.context import Tracing
from perflint.trace.launch.commands.source import located
from perflint.trace.launch.commands.syntax import Block
from perflint.trace.launch.commands.words import Flags, Text, Word, word
from perflint.trace.submission import submitted
from perflint.trace.timeline import Timeline

JOBS_HINT = "give the command line in the `jobs` setting"
_SCRIPT = re.compile(r"\S+\.(py|jl|sh|ipynb)")
_PLACEHOLDER = re.compile(r"\{\{.*\}\}|\$\(\w+\)|<[\w -]+>|@\w+@|__[A-Z_]+__|\$?\{\w+\}|\$\w+")


@dataclass(frozen=True, slots=True)
class Call:
    """A `Command` whose words and variables still have their pieces."""

    words: tuple[Word, ...]
    env: Environment
    cwd: str
    resources: Resources
    span: Span
    mounts: tuple[tuple[str, str], ...] = ()
    stdin: Text | None = None
    # The pieces behind variables of `env`, which hold while the setting is the same.
    texts: Mapping[str, tuple[Setting, Text]] = field(default_factory=dict)
    # Files that the script itself wrote, by the outline of their names.
    written: Mapping[str, Text] = field(default_factory=dict)
    functions: Mapping[str, Block] = field(default_factory=dict)  # for `export -f`

    @classmethod
    def of(cls, command: Command, files: Files, span: Span) -> Call:
        words = [Word(_pieces(value, files), value.origin.span) for value in command.argv]
        if command.argv_open:
            words.append(word(Flags("the arguments are not known")))
        return cls(tuple(words), command.env, command.cwd, command.resources, span, command.mounts)

    @property
    def name(self) -> str:
        """The program's name without its folder; empty if that is not known."""
        return self.words[0].program if self.words else ""

    @property
    def title(self) -> str:
        """The program, and its script if it has one."""
        words = (os.path.basename(each.outline) for each in self.words[1:])
        script = next((w for w in words if _SCRIPT.fullmatch(w)), "")
        return f"{self.name} {script}".replace("\0", "*").strip()

    def running(self, words: Iterable[Word]) -> Call:
        return replace(self, words=tuple(words))

    def within(self, cwd: str) -> Call:
        return replace(self, cwd=cwd)

    def limited(self, **limits: Limit | None) -> Call:
        changes: dict[str, Any] = dict(limits)
        return replace(self, resources=replace(self.resources, **changes))

    def setting(self, *settings: Setting) -> Call:
        return replace(self, env=self.env.with_settings(*settings))

    def exporting(self, name: str, given: Word) -> Call:
        setting = variable(name, given)
        texts = {**self.texts, name: (setting, given.pieces)}
        return replace(self, env=self.env.with_settings(setting), texts=texts)

    def assigning(self, entry: Word) -> Call:
        """Export a `NAME=value` word. Any other word changes nothing."""
        name, equals, _ = entry.prefix.partition("=")
        return self.exporting(name, entry.after(len(name) + 1)) if equals else self

    def opened_by(self, cause: str) -> Call:
        return replace(self, env=replace(self.env, opened_by=cause))

    def reading(self, stdin: Text | None) -> Call:
        return replace(self, stdin=stdin)

    def without(self, *names: str) -> Call:
        kept = {name: setting for name, setting in self.env.variables.items() if name not in names}
        return replace(self, env=replace(self.env, variables=kept))

    def variable(self, name: str) -> Word | None:
        """A variable that is known to be set."""
        setting = self.env.variables.get(name)
        if setting is None:
            return None
        before, text = self.texts.get(name, (None, ()))
        return Word(text if before is setting else (setting.value,), setting.site)

    def command(self) -> Command:
        """The call as other languages take it."""
        argv: list[Value] = []
        for each in self.words:
            if each.is_flags:
                continue
            value = each.value
            flag = (text_of(argv[-1]) or "") if argv else ""
            if flag.startswith("-") and "=" not in flag and not each.prefix.startswith("-"):
                value = labelled(value, flag)
            argv.append(_as_text(value))
        argv_open = any(each.is_flags for each in self.words)
        return Command(
            tuple(argv), self.env, self.cwd, self.resources, self.span, argv_open, self.mounts
        )


def variable(name: str, given: Word) -> Setting:
    value = labelled(_as_text(given.value), name)
    if _PLACEHOLDER.fullmatch(text_of(value) or ""):
        value = Unknown(f"{name} is filled in by a template", value.origin)
    return Setting(name, value, given.site)


class Build(NamedTuple):
    dockerfile: str
    context: str = ""
    target: str = ""
    arguments: tuple[Word, ...] = ()  # each is NAME=value


@dataclass(slots=True)
class Process:
    """Each member of a group, or the first process of a job."""

    timeline: Timeline
    tracing: Tracing
    dispatch: Callable[[Call, Process], None]
    groups: tuple[Group, ...] = ()  # those that enclose it, outermost first
    depth: int = 0
    # The `docker build` commands seen so far, by the name that they give to the image.
    builds: dict[str, Build] = field(default_factory=dict)
    # Counts the commands of every process below one root.
    commands: Iterator[int] = field(default_factory=itertools.count)

    @property
    def group(self) -> Group | None:
        return self.groups[-1] if self.groups else None

    def run(self, call: Call) -> None:
        """Become the program, as `exec` does."""
        self.dispatch(call, replace(self, depth=self.depth + 1))

    def gap(
        self, span: Span | None, reason: str, hint: str = JOBS_HINT, cause: Cause = Cause.PROGRAM
    ) -> None:
        self.tracing.job.note(Gap(span, reason, hint, cause))

    def assume(self, assumption: str) -> None:
        if assumption not in self.tracing.job.assumptions:
            self.tracing.job.assumptions.append(assumption)

    def start(self, group: Group) -> Process:
        return replace(self, timeline=self.timeline.start(group), groups=(*self.groups, group))

    def finish(self, group: Group) -> None:
        """Stop a group, and forget it if its members did nothing that matters."""
        self.timeline.stop(group)
        if not (group.language or group.body.events or group.body.groups):
            self.timeline.body.groups.remove(group)

    @contextmanager
    def members(self, group: Group) -> Iterator[Process]:
        yield self.start(group)
        self.finish(group)

    @contextmanager
    def running(self, path: str) -> Iterator[None]:
        """Note that a file is being traced, so that one which starts itself is cut short."""
        active = self.tracing.active
        before = len(active)
        active += filter(None, [path])
        try:
            yield
        finally:
            del active[before:]

    def spawn(self, call: Call) -> None:
        """Run a command in a child, and wait for it."""
        with self.members(command_group(call.title, call.span)) as child:
            child.run(call)

    @contextmanager
    def submitted(self, job: Job) -> Iterator[Process]:
        """A job that this one hands to a scheduler or an engine, to run apart from it."""
        with submitted(job, self.tracing) as timeline:
            yield replace(self, timeline=timeline, groups=())


def command_group(label: str, span: Span, count: Setting | None = None) -> Group:
    return Group(role=Role.COMMAND, label=label, span=span, count=count or Setting("", Const(1)))


def _as_text(value: Value) -> Value:
    if isinstance(value, Const) and not isinstance(value.value, str):
        return Const(str(value.value), value.origin)
    return value


def _pieces(value: Value, files: Files) -> Text:
    label = value.origin.label
    if isinstance(value, Unknown) and label.endswith("="):
        return (Const(label), Unknown(value.reason, value.origin._replace(label="")))
    if isinstance(value, Const) and re.fullmatch(r"[-\w.]+=\w+", text := str(value.value)):
        pieces = located(value, files)
        if all(piece.origin.editable for piece in pieces) and len(pieces) > 1:
            return pieces
        key, _, rest = text.partition("=")
        return (Const(key + "="), Const(rest, value.origin))
    return located(value, files)
