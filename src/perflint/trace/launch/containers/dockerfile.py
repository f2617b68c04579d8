"""Reads a Dockerfile into the image that it builds."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from perflint.core.spans import Span
from perflint.core.values import Const, Origin
from perflint.project.files import Files
from perflint.trace.launch.commands.call import Build, Call, Process
from perflint.trace.launch.commands.paths import mounted
from perflint.trace.launch.commands.source import Source, located
from perflint.trace.launch.commands.words import Word, word
from perflint.trace.launch.shell.expansion import Expander
from perflint.trace.launch.shell.lexer import Lexer
from perflint.trace.launch.shell.state import State

_CONTINUATION = r"{}[ \t]*\n(?:[ \t]*(?:#.*)?\n)*"
_HERE_DOCUMENT = re.compile(r"<<-?[\"']?(\w+)[\"']?[^\n]*(\n.*?^\s*\1$)", re.DOTALL | re.MULTILINE)
_INSTRUCTION = re.compile(r"^[ \t]*([A-Za-z]+)[ \t]+(\S.*)", re.MULTILINE)
_STRING = re.compile(r'"((?:\\.|[^"\\])*)"')
# With the name of an image, it stands for an entry point that no Dockerfile of the project shows.
UNSEEN_ENTRY_POINT = "image:"
_CODE = (".py", ".sh", ".jl")


class _Instruction(NamedTuple):
    keyword: str
    start: int  # of its arguments
    end: int
    span: Span


@dataclass(slots=True)
class Image:
    """With no Dockerfile, an image says nothing."""

    context: str = ""
    name: str = ""  # the last part of its repository, where something names it
    env: dict[str, Word] = field(default_factory=dict)
    workdir: str = "/"
    mounts: tuple[tuple[str, str], ...] = ()
    entrypoint: Sequence[Word] = ()
    command: Sequence[Word] = ()
    span: Span | None = None  # the instruction that says what to run


def trace_alone(call: Call, process: Process) -> None:
    image = build_image(Build(call.span.path), process.tracing.files)
    process.spawn(enter(image, replace(call, span=image.span or call.span), process))


def enter(
    image: Image,
    call: Call,
    process: Process,
    entrypoint: Sequence[Word] | None = None,
    command: Sequence[Word] = (),
    workdir: str = "",
) -> Call:
    """The call that a container starts with. The given call's variables and mounts come on top."""
    if entrypoint is None:
        entrypoint, command = image.entrypoint, command or image.command
    words = [each for each in (*entrypoint, *command) if each.pieces]
    if image.name and (not words or words[0].prefix.startswith("-")):
        words.insert(0, word(UNSEEN_ENTRY_POINT + image.name))
    inside = call.running(words)
    for name, value in image.env.items():
        if name not in call.env.variables:
            inside = inside.exporting(name, value)
    mounts, files = image.mounts + call.mounts, process.tracing.files
    workdir = posixpath.normpath(posixpath.join(image.workdir, workdir))
    beside = (host for inner, host in mounts if posixpath.dirname(inner) == workdir)
    folders = [
        *filter(files.is_dir, mounted(workdir, mounts)),
        *(os.path.dirname(host) for host in beside if host.endswith(_CODE) or files.is_dir(host)),
        image.context or call.cwd,
    ]
    return replace(inside, mounts=mounts, cwd=folders[0])


def build_image(build: Build, files: Files) -> Image:
    parsed = files.parse(build.dockerfile, _parse)
    if parsed is None:
        return Image()
    source, instructions = parsed
    builder = _Builder(build, source, files)
    for instruction in instructions:
        builder.follow(instruction)
    return builder.stages.get(build.target.lower(), builder.image)


def _parse(path: str, text: str) -> tuple[Source, list[_Instruction]]:
    """Each instruction is put on one line, with every character left at its offset."""
    source = Source(path, text)
    escape = "`" if re.match(r"(#.*\n)*#\s*escape\s*=\s*`", text) else r"\\"
    flat = re.sub(r"(?m)^[ \t]*#.*", lambda match: " " * len(match[0]), text)
    flat = re.sub(_CONTINUATION.format(escape), lambda match: " " * len(match[0]), flat)
    for document in list(_HERE_DOCUMENT.finditer(flat)) if flat.count("<<") < 200 else ():
        flat = flat[: document.start(2)] + " " * len(document[2]) + flat[document.end(2) :]
    source.text = flat
    instructions = []
    for match in _INSTRUCTION.finditer(flat):
        start, end = match.start(2), match.start(2) + len(match[2].rstrip())
        span = source.span(match.start(1), end)
        instructions.append(_Instruction(match[1].upper(), start, end, span))
    return source, instructions


class _Builder:
    def __init__(self, build: Build, source: Source, files: Files) -> None:
        self._build, self._source, self._files = build, source, files
        self._lexer = Lexer(source)
        self._scope = Expander(State({}, "", ()))
        self._global: State | None = None  # the arguments declared above the first stage
        self._inherits_command = False
        self.image = Image()
        self.stages: dict[str, Image] = {}

    def follow(self, instruction: _Instruction) -> None:
        image, keyword = self.image, instruction.keyword
        if keyword == "CMD":
            image.command, image.span = self._command(instruction), instruction.span
            self._inherits_command = False
        elif keyword == "ENTRYPOINT":
            image.entrypoint, image.span = self._command(instruction), instruction.span
            image.command = () if self._inherits_command else image.command
        elif keyword == "FROM":
            self._from([each.outline.lower() for each in self._words(instruction)])
        elif keyword == "ARG":
            self._arguments(instruction)
        elif keyword == "ENV":
            self._environment(instruction)
        elif keyword == "WORKDIR":
            spelt = " ".join(each.outline for each in self._words(instruction))
            image.workdir = posixpath.normpath(posixpath.join(image.workdir, spelt))
        elif keyword in ("COPY", "ADD"):
            words = self._array(instruction) or self._words(instruction)
            self._copy([each.outline for each in words])

    def _words(self, instruction: _Instruction) -> list[Word]:
        return list(map(self._scope.word, self._lexer.tokens(instruction.start, instruction.end)))

    def _from(self, words: list[str]) -> None:
        base, *named = [each for each in words if not each.startswith("--")] or [""]
        self._global = self._global or self._scope.state
        parent = self.stages.get(base, Image(context=self._build.context))
        self.image = replace(parent, env=dict(parent.env))
        self.stages.update(dict.fromkeys([str(len(self.stages)), *named[1:2]], self.image))
        self._inherits_command = True
        self._scope.state = self._global.copy()
        for name, value in self.image.env.items():
            self._scope.assign(name, value.pieces, value.site)

    def _arguments(self, instruction: _Instruction) -> None:
        for declared in self._words(instruction):
            name = declared.prefix.partition("=")[0]
            given = [each for each in self._build.arguments if each.prefix.startswith(name + "=")]
            if (given or "=" in declared.prefix) and name not in self.image.env:
                value = [declared, *given][-1].after(len(name) + 1)
                self._scope.assign(name, value.pieces, value.site)

    def _environment(self, instruction: _Instruction) -> None:
        start, end = instruction.start, instruction.end
        if legacy := re.compile(r"([^\s=]+)\s+").match(self._source.text, start, end):
            pairs = [(legacy[1], self._scope.word(self._lexer.whole(legacy.end(), end)))]
        else:
            named = ((each.prefix.partition("=")[0], each) for each in self._words(instruction))
            pairs = [(name, each.after(len(name) + 1)) for name, each in named]
        for name, value in pairs:
            self.image.env[name] = value
            self._scope.assign(name, value.pieces, value.site)

    def _array(self, instruction: _Instruction) -> list[Word] | None:
        text, start, end = self._source.text, instruction.start, instruction.end
        try:
            items = json.loads(text[start:end], strict=False)
        except (ValueError, RecursionError):
            return None
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            return None
        spans = [self._source.span(*each.span(1)) for each in _STRING.finditer(text, start, end)]
        return [
            Word(located(Const(item, Origin(span, editable=True)), self._files), span)
            for item, span in zip(items, spans, strict=True)
        ]

    def _command(self, instruction: _Instruction) -> list[Word]:
        if (words := self._array(instruction)) is not None:
            return words
        span = self._source.span(instruction.start, instruction.end)
        line = Const(self._source.text[instruction.start : instruction.end], Origin(span))
        return [word("sh"), word("-c"), Word(located(line, self._files), span)]

    def _copy(self, words: list[str]) -> None:
        image = self.image
        *sources, target = [each for each in words if not each.startswith("--")] or [""]
        destination = posixpath.normpath(posixpath.join(image.workdir, target))
        into_folder = target.endswith(("/", ".")) or len(sources) > 1
        stage = next((each[7:].lower() for each in words if each.startswith("--from=")), None)
        for spelt in sources:
            if stage is None:
                hosts = self._in_context(spelt)
            else:
                hosts = mounted(spelt, self.stages.get(stage, Image()).mounts)[:1]
            for host in hosts:
                keeps_name = not self._files.is_dir(host) and (into_folder or "*" in spelt)
                name = os.path.basename(host) if keeps_name else ""
                image.mounts += ((posixpath.normpath(posixpath.join(destination, name)), host),)

    def _in_context(self, spelt: str) -> list[str]:
        """With no context given, it is the nearest folder that has what is copied."""
        files, folder = self._files, self.image.context or os.path.dirname(self._build.dockerfile)
        if spelt.strip("./") == "" and not self.image.context and folder != files.root:
            has_code = any(name.endswith(".py") for name in files.list_dir(folder))
            folder = folder if has_code else os.path.dirname(folder)
        while "\0" not in spelt and files.is_dir(folder):
            if found := files.glob(os.path.normpath(os.path.join(folder, spelt.lstrip("/")))):
                self.image.context = folder
                return found[:200]
            if self._build.context or folder == os.path.dirname(folder):
                break
            folder = os.path.dirname(folder)
        return []
