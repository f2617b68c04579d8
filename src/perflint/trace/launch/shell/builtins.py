"""The commands that change the shell itself."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from perflint.core.spans import Span
from perflint.core.values import Const, Origin, Trait, Unknown, at_least, number_of
from perflint.trace.launch.commands.paths import find_folder
from perflint.trace.launch.commands.source import Source
from perflint.trace.launch.commands.words import (
    Flags,
    Lines,
    Text,
    Word,
    fields_of,
    joined,
    outline,
    split_text,
    value_of,
)
from perflint.trace.launch.shell.arithmetic import truth
from perflint.trace.launch.shell.conditions import Condition, Operand
from perflint.trace.launch.shell.invocation import parse_text, script_file
from perflint.trace.launch.shell.state import Flow, Status, Variable, numbered

if TYPE_CHECKING:
    from perflint.trace.launch.shell.interpreter import Shell

Builtin: TypeAlias = Callable[["Shell", list[Word], Span], Status]
# Scripts that choose an interpreter or libraries, and are not known to set thread counts.
_TOOL_SETUP = re.compile(
    r"activate|conda|mamba|bashrc|zshrc|profile|modules?\b|lmod|spack|setvars|vars\.sh|virtualenv"
    r"|cargo|nvm|pyenv|brew|ssh-agent|shell.{1,6}hook|^/(etc|opt|usr|cvmfs|dev)/"
)
_SETTINGS_FILE = re.compile(r"(env|conf|config|settings|vars|params)(\.\w+)?$")


def _cd(shell: Shell, words: list[Word], span: Span) -> Status:
    state = shell.state
    target = next((word for word in words if word.text not in ("-P", "-L", "--")), None)
    if target is None:
        return Status.YES
    call, spelt = shell.here(span), target.text
    if spelt == "-":
        return _popd(shell, words, span)
    state.folders = (*state.folders[-20:], state.cwd)
    ending = (spelt or target.suffix.partition("/")[2]).strip("/")
    if found := find_folder(spelt or ending or ".", call, shell.files):
        state.cwd = found
    elif spelt and not spelt.startswith(("/", "~", "..")):
        state.cwd = os.path.normpath(os.path.join(state.cwd, spelt))
    elif ending and not ending.startswith(".."):
        # A path on another machine may end in one of our folders.
        state.cwd = find_folder(os.path.basename(ending), call, shell.files) or state.cwd
    return Status.YES


def _popd(shell: Shell, words: list[Word], span: Span) -> Status:
    state = shell.state
    if state.folders:
        state.cwd, state.folders = state.folders[-1], state.folders[:-1]
    return Status.YES


def _source(shell: Shell, words: list[Word], span: Span) -> Status:
    if not words:
        return Status.NO
    tracing = shell.process.tracing
    invocation = script_file(shell.call(words, span), shell.files)
    if invocation is None or (invocation.path and "bin/activate" in invocation.path):
        # Behind a test, the file is an optional one, and the project does not have it.
        spelt = words[0].outline.replace("\0", "*").removeprefix(shell.files.root + os.sep)
        ours = not spelt.startswith(("/", "~", "*/")) or _SETTINGS_FILE.search(spelt)
        if not _TOOL_SETUP.search(spelt) and not shell.arms:
            _open_environment(shell, f"`source {spelt}`", bool(ours))
        return Status.LIKELY
    if invocation.path in tracing.active or shell.too_deep:
        return Status.YES
    tracing.launched.update(filter(None, [invocation.path]))
    state = shell.state
    file, arguments = state.file, state.arguments
    state.file = invocation.call.words[0].pieces
    state.arguments = tuple(word.pieces for word in words[1:]) or arguments
    with shell.process.running(invocation.path), shell.called_from(span):
        status = shell.block(invocation.script.body)
    state = shell.state
    state.file, state.arguments = file, arguments if words[1:] else state.arguments
    state.flow = state.flow if state.flow is Flow.EXIT else None
    return status


def _open_environment(shell: Shell, cause: str, ours: bool = True) -> None:
    """Code from outside the project knows the thread variables, but not the script's own."""
    state = shell.state
    state.opened_by = cause
    for name, held in list(state.variables.items()):
        if not ours and "THREADS" not in name:
            continue
        if not held.inherited and number_of(value_of(held.text)) is not None:
            state.forget(name, f"{cause} may set {name}")


def _alias(shell: Shell, words: list[Word], span: Span) -> Status:
    """Kept as a function that passes its arguments on. Bash scripts ignore it unless asked."""
    source = shell.files.parse(span.path, Source)
    text = source.text if source else ""
    if re.match(r"#!.*bash", text) and "expand_aliases" not in text:
        return Status.YES
    for name, _, value in ((each.text or "").partition("=") for each in words):
        if value and (script := parse_text((Const(f'{value} "$@"', Origin(span)),), span)):
            shell.state.functions[f"alias {name}"] = script.body
    return Status.YES


def _eval(shell: Shell, words: list[Word], span: Span) -> Status:
    if words and not words[0].outline.strip("\0 \n") and words[0].text is None:
        source = shell.files.parse(span.path, Source)
        line = source.text[source.offset(span.line, span.column) :] if source else ""
        line = line.partition("\n")[0]
        if re.search(r"\$\(|`", line) and not _TOOL_SETUP.search(line):
            _open_environment(shell, f"what `eval` runs on line {span.line}")
    script = None if shell.too_deep else parse_text(joined(word.pieces for word in words), span)
    if script is None:
        return Status.MAYBE
    with shell.called_from(span):
        return shell.block(script.body)


def _set(shell: Shell, words: list[Word], span: Span) -> Status:
    state, remaining = shell.state, list(words)
    while remaining and (option := remaining[0].text or "").startswith(("-", "+")):
        del remaining[0]
        if option == "--":
            state.arguments = ()
            break
        named = remaining.pop(0).text if option.endswith("o") and remaining else ""
        if "a" in option or named == "allexport":
            state.exports_all = option[0] == "-"
    if remaining:
        state.arguments = tuple(word.pieces for word in remaining)
    return Status.YES


def _unset(shell: Shell, words: list[Word], span: Span) -> Status:
    state = shell.state
    for spelt in (word.text or "" for word in words):
        name, _, index = spelt.rstrip("]").partition("[")
        if index and (held := state.variables.get(name)):
            items = {key: item for key, item in held.items.items() if key != index}
            state.variables[name] = replace(held, items=items)
        elif not spelt.startswith("-"):
            state.variables[name] = Variable(name, {})
    return Status.YES


def _shift(shell: Shell, words: list[Word], span: Span) -> Status:
    state, count = shell.state, at_least(words[0].value, 1) if words else 1
    unread = tuple(text for text in state.arguments[:count] if Word(text).is_flags)
    state.arguments = unread + state.arguments[count:]
    return Status.YES


def _leave(flow: Flow, shell: Shell, words: list[Word], span: Span) -> Status:
    shell.state.flow = flow
    if flow in (Flow.BREAK, Flow.CONTINUE):
        shell.state.levels = at_least(words[0].value, 1) if words else 1
        shell.state.flow = flow if shell.loop else None
        return Status.YES
    code = number_of(words[0].value) if words else None
    return Status.of(code == 0) if code is not None else Status.MAYBE if words else shell.status


def _wait(shell: Shell, words: list[Word], span: Span) -> Status:
    record = shell.record
    spelt = [word.text for word in words]
    named = [job for job in record.jobs if str(job.begins) in spelt]
    if "-n" in spelt:
        named = (named or record.jobs)[:1]
    elif not words or None in spelt or any((text or "").startswith("%") for text in spelt):
        named = record.jobs
    unsure = shell.loop is not None and len(shell.arms) > shell.loop.arms
    record.reap(named, shell.compared[-8:], doubtful=unsure)
    return Status.MAYBE if shell.testing else Status.LIKELY


def _kill(shell: Shell, words: list[Word], span: Span) -> Status:
    spelt = [word.text for word in words]
    named = [job for job in shell.record.jobs if str(job.begins) in spelt]
    if "-0" not in spelt:
        shell.record.reap(named, [])
        return Status.LIKELY
    if shell.loop:
        shell.loop.polled = True
    return Status.MAYBE


def _jobs(shell: Shell, words: list[Word], span: Span) -> Status:
    if shell.loop:
        shell.loop.polled = True
    for job in shell.record.jobs:
        shell.stdout += (Const(job.begins), Const("\n"))
    return Status.YES


def _sleep(shell: Shell, words: list[Word], span: Span) -> Status:
    if shell.loop:
        shell.loop.slept = True
    return Status.YES


def _test(shell: Shell, words: list[Word], span: Span) -> Status:
    operands = words[:-1] if words and words[-1].text == "]" else words
    return Condition(shell, shell.exists, extended=False).decide(list(map(Operand, operands)))


def _let(shell: Shell, words: list[Word], span: Span) -> Status:
    values = [shell.calculate(word.pieces, word.site) for word in words]
    return Status.of(truth(values[-1]) if values else False)


def _read(shell: Shell, words: list[Word], span: Span) -> Status:
    names, letters, spelt = [], "", iter(word.text or "" for word in words)
    for each in spelt:
        if not each.startswith("-"):
            names.append(each)
        elif (letters := letters + each)[-1] in "pudtnN":
            next(spelt, None)
    if not names and shell.stdin is None:
        # Taking a token from a pipe is a way to wait for a free slot.
        shell.record.reap(shell.record.jobs, [], doubtful=True)
    text = None if {"u", "p", "d"} & set(letters) else shell.stdin
    if text is None or any(isinstance(piece, Flags | Lines) for piece in text):
        for name in names:
            origin = Origin(span, name, traits=Trait.RANK if shell.testing else Trait.NONE)
            unknown = (Flags if "a" in letters else Unknown)(f"{name} is read when run", origin)
            shell.assign(name, (unknown,), span)
        return Status.MAYBE
    line, *rest = split_text(text, "\n")
    shell.stdin = joined(rest, (Const("\n"),))
    _distribute(shell, line, names, "a" in letters, span)
    return Status.of(bool(text))


def _distribute(shell: Shell, line: Text, names: list[str], array: bool, span: Span) -> None:
    fields = fields_of(line, shell.separators())
    if array and names:
        shell.state.variables[names[0]] = Variable(names[0], numbered(fields), array=True)
        return
    for at, name in enumerate(names):
        shell.assign(name, joined(fields[at : None if name == names[-1] else at + 1]), span)


def _mapfile(shell: Shell, words: list[Word], span: Span) -> Status:
    name = (words[-1].text if words else None) or "MAPFILE"
    lines = fields_of(shell.stdin or (Flags(f"{name} is read when run"),), "\n")
    shell.state.variables[name] = Variable(name, numbered(lines), array=True)
    return Status.YES


def _getopts(shell: Shell, words: list[Word], span: Span) -> Status:
    state, held = shell.state, shell.state.variables.get("OPTIND")
    at = at_least(value_of(held.text), 1) if held else 1
    shell.assign("OPTIND", (Const(at),), span)
    given = Word(state.arguments[at - 1]) if at <= len(state.arguments) else Word(())
    if len(words) < 2 or not re.match(r"-\w", given.prefix):
        return Status.NO
    letter = given.prefix[1]
    if f"{letter}:" in words[0].outline:
        attached = given.after(2).pieces
        at += not attached
        shell.assign("OPTARG", attached or joined(state.arguments[at - 1 : at]), span)
    shell.assign(outline(words[1].pieces), (Const(letter),), span)
    shell.assign("OPTIND", (Const(at + 1),), span)
    return Status.YES


BUILTINS: dict[str, Builtin] = {
    **dict.fromkeys((":", "true"), lambda shell, words, span: Status.YES),
    "false": lambda shell, words, span: Status.NO,
    **dict.fromkeys(("cd", "pushd"), _cd),
    "popd": _popd,
    **dict.fromkeys((".", "source"), _source),
    "alias": _alias,
    "eval": _eval,
    "set": _set,
    "unset": _unset,
    "shift": _shift,
    **{flow.name.lower(): partial(_leave, flow) for flow in Flow},
    "wait": _wait,
    "kill": _kill,
    "jobs": _jobs,
    "sleep": _sleep,
    **dict.fromkeys(("[", "test"), _test),
    "let": _let,
    "read": _read,
    **dict.fromkeys(("mapfile", "readarray"), _mapfile),
    "getopts": _getopts,
}
