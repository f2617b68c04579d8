"""The programs that supervisord and systemd keep running."""

from __future__ import annotations

import re
from collections.abc import Iterator

from perflint.core.command import Setting
from perflint.core.job import Role
from perflint.core.resources import Limit
from perflint.core.values import Const, Origin, Trait, Unknown, Value, labelled, number_of
from perflint.trace.launch.commands.call import Call, Process, command_group
from perflint.trace.launch.commands.env_files import with_env_file
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file, find_folder
from perflint.trace.launch.commands.source import Source, located
from perflint.trace.launch.commands.words import Word, word
from perflint.trace.launch.shell.interpreter import run_script
from perflint.trace.launch.shell.invocation import script_text

_SECTION = re.compile(r"^\[([^\]\n]+)\]", re.MULTILINE)
# supervisord goes on with an indented line, and systemd after a backslash.
_ENTRY = re.compile(r"^(\w+)[ \t]*[=:][ \t]*((?:\\\n|\n[ \t]+(?=[^\s;#])|.)*)", re.MULTILINE)
_PAIR = re.compile(r"""(\w+)=(?:"([^"]*)"|'([^']*)'|([^\s,"']*))""")
_EXPANSION = re.compile(r"%\((\w+)\)\d*[sd]|%[a-zA-Z]\b|\\?\n")


class _Section:
    def __init__(self, source: Source, title: str, start: int, end: int) -> None:
        self.source, self.title = source, title
        self.entries = list(_ENTRY.finditer(source.text, start, end))

    def ranges(self, key: str) -> list[tuple[int, int]]:
        """Where each value of a key is, without its comment."""
        found = (entry for entry in self.entries if entry[1] == key)
        return [(e.start(2), e.start(2) + len(e[2].partition(" ;")[0].rstrip())) for e in found]

    def words(self, key: str) -> list[Word]:
        return [self.word_at(*where) for where in self.ranges(key)]

    def text(self, key: str) -> str:
        return next((self.source.text[a:b] for a, b in reversed(self.ranges(key))), "")

    def word_at(self, start: int, end: int, call: Call | None = None) -> Word:
        pieces: list[Value] = []
        at = start
        for found in _EXPANSION.finditer(self.source.text, start, end):
            pieces += self.source.pieces(at, found.start()) if found.start() > at else ()
            pieces += self._expanded(found, call)
            at = found.end()
        pieces += self.source.pieces(at, end) if end > at else ()
        return Word(tuple(pieces), self.source.span(start, end))

    def _expanded(self, found: re.Match[str], call: Call | None) -> tuple[Value, ...]:
        name = found[1] or ""
        if found[0].endswith("\n"):
            return (Const(" "),)
        if call and name.startswith("ENV_") and (given := call.variable(name[4:])):
            return given.pieces
        traits = Trait.RANK if name == "process_num" else Trait.NONE
        return (Unknown(f"{found[0]} is filled in when it starts", Origin(traits=traits)),)

    def exported(self, key: str, call: Call) -> Call:
        for start, end in self.ranges(key):
            for pair in _PAIR.finditer(self.source.text, start, end):
                call = call.exporting(pair[1], self.word_at(*pair.span(pair.lastindex or 0), call))
        return call

    def run(self, key: str, folder: str, call: Call, process: Process) -> None:
        files, spelt = process.tracing.files, self.text(folder)
        call = call.within((spelt and find_folder(spelt, call, files)) or call.cwd)
        for start, end in self.ranges(key)[-1:]:
            line, site = self.word_at(start, end, call), self.source.span(start, end)
            pieces = tuple(part for piece in line.pieces for part in located(piece, files))
            if invocation := script_text(pieces, site, call):
                run_script(invocation, process)


def _sections(path: str, process: Process) -> Iterator[_Section]:
    source = process.tracing.files.parse(path, Source)
    if source is not None:
        heads = list(_SECTION.finditer(source.text))
        ends = [*(head.start() for head in heads[1:]), len(source.text)]
        for head, end in zip(heads, ends, strict=False):
            yield _Section(source, head[1], head.end(), end)


def run_supervisord(options: Options, call: Call, process: Process) -> None:
    """Its programs often come from an included folder, so any one file of them stands in."""
    files = process.tracing.files
    names = [options.word("-c", "--configuration"), word("supervisord.conf")]
    found = next((each for name in names if name and (each := find_file(name, call, files))), None)
    if found is None:
        process.gap(call.span, "the configuration of supervisord is not in the project")
    elif found.path not in process.tracing.active:
        process.tracing.launched.add(found.path)
        with process.running(found.path):
            _supervise(found.path, call, process)


def trace_supervisor(call: Call, process: Process) -> None:
    _supervise(call.span.path, call, process)


def _supervise(path: str, call: Call, process: Process) -> None:
    sections = list(_sections(path, process))
    for section in sections:
        if section.title == "supervisord":
            call = section.exported("environment", call)
    started = []
    for section in sections:
        commands = section.words("command")
        waits = section.text("autostart").lower() in ("false", "no", "off", "0")
        if not section.title.startswith(("program:", "fcgi-program:")) or not commands or waits:
            continue
        group = command_group(section.title, commands[-1].site or call.span)
        for where in section.ranges("numprocs")[-1:]:
            given = section.word_at(*where, call)
            number = number_of(given.value)
            count = given.value if number is None else Const(int(number), given.value.origin)
            group.count = Setting("numprocs", labelled(count, "numprocs"), given.site)
            group.role = Role.WORKERS
        own = section.exported("environment", call)
        section.run("command", "directory", own, process.start(group))
        started.append(group)
    for group in started:
        process.finish(group)


def trace_unit(call: Call, process: Process) -> None:
    for section in _sections(call.span.path, process):
        if section.title != "Service":
            continue
        call = section.exported("Environment", call)
        for name in section.words("EnvironmentFile"):
            call = with_env_file(name.after(int(name.prefix.startswith("-"))), call, process)
        for quota in section.words("CPUQuota")[-1:]:
            percent = re.fullmatch(r"([1-9]\d{0,5})%", quota.outline)
            cpus = int(percent[1]) / 100 if percent else None
            call = call.limited(quota=Limit(cpus, f"CPUQuota={quota.outline}", quota.site))
        group = command_group("the service", call.span)
        group.resources = call.resources if section.ranges("CPUQuota") else None
        with process.members(group) as service:
            section.run("ExecStart", "WorkingDirectory", call, service)
