"""Runs a simple command: assignments, then a function, a builtin, a utility or a program."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import Origin, Unknown
from perflint.trace.launch.commands import syntax
from perflint.trace.launch.commands.call import Call
from perflint.trace.launch.commands.options import find_launcher, program_name
from perflint.trace.launch.commands.words import (
    MOST_PIECES,
    Either,
    Flags,
    Text,
    Unset,
    Word,
    outline,
)
from perflint.trace.launch.shell.builtins import BUILTINS
from perflint.trace.launch.shell.declarations import assign, declare, restore
from perflint.trace.launch.shell.invocation import shell_invocation
from perflint.trace.launch.shell.lexer import DECLARATIONS
from perflint.trace.launch.shell.mounts import after_mount
from perflint.trace.launch.shell.panes import typed, with_server_variables
from perflint.trace.launch.shell.state import Flow, Status
from perflint.trace.launch.shell.utilities import output_of

if TYPE_CHECKING:
    from perflint.trace.launch.shell.interpreter import Shell

MOST_FORKS = 6
# Commands that are run for their answer, and not expected to succeed.
_PROBES = frozenset(
    [
        "grep",
        "egrep",
        "which",
        "type",
        "hash",
        "command",
        "pgrep",
        "ps",
        "ping",
        "curl",
        "wget",
        "nc",
        "diff",
        "cmp",
        "ls",
        "nvidia-smi",
    ]
)
# Common commands that start nothing. Any other that is not modelled is dropped later, at more cost.
_LAYS_OUT = re.compile(r"select|rename|resize|set|pipe-pane")
_INERT = frozenset(
    [
        "mkdir",
        "rm",
        "cp",
        "mv",
        "ln",
        "touch",
        "chmod",
        "chown",
        "tee",
        "date",
        "hostname",
        "module",
        "ml",
        "trap",
        "ulimit",
        "umask",
        "shopt",
        "alias",
        "sed",
        "awk",
        "find",
        "git",
        "rsync",
        "scp",
        "pip",
        "pip3",
        "unzip",
        "gzip",
        "mktemp",
        "scontrol",
        "squeue",
    ]
)


def run_simple(shell: Shell, command: syntax.Simple) -> Status:
    first = command.words[0] if command.words else None
    if first is None:
        for assignment in command.assignments:
            assign(shell, assignment)
        if command.redirects and not command.assignments:
            with shell.redirected(command.redirects):  # `$(< file)`
                printed = shell.stdin
            shell.stdout += printed or (Unknown("a file's text"),)
        return Status.YES
    if isinstance(first, syntax.Token) and first.raw in DECLARATIONS:
        return declare(shell, first.raw, command)
    tokens = [token for token in command.words if isinstance(token, syntax.Token)]
    words = [word for token in tokens for word in shell.words(token)]
    if len(words) > MOST_PIECES:
        words[1:] = [Word((Flags("there are too many words"),))]
    shell.steps += len(words) // 20
    if (branch := _open_choice(words)) and shell.forks < MOST_FORKS:
        return _fork(shell, command, branch)
    with _prefixed(shell, command.assignments), shell.redirected(command.redirects):
        return _run(shell, [_settled(word) for word in words], command.span)


def _open_choice(words: list[Word]) -> int:
    """The branch that decides which program or options a command has, if one does."""
    if not words or words[0].text in ("echo", "printf", "[", "test") or words[0].text in _INERT:
        return 0
    for position, word in enumerate(words):
        for piece in word.pieces:
            if isinstance(piece, Either) and piece.branch > 0:
                spelt = " ".join(map(_all_text, piece.options))
                if position == 0 or "-" in spelt or "=" in spelt or ".py" in spelt:
                    return piece.branch
    return 0


def _all_text(text: Text) -> str:
    return " ".join(
        " ".join(map(_all_text, piece.options)) if isinstance(piece, Either) else outline((piece,))
        for piece in text
    )


def _fork(shell: Shell, command: syntax.Simple, branch: int) -> Status:
    """Run a command once for each arm of the branch in which its words were put together."""

    def arm(number: int) -> Status:
        shell.state.choose(branch, number)
        return run_simple(shell, command)

    outermost, shell.forks = not shell.forks, shell.forks + 1
    status = shell.both(branch, partial(arm, 0), partial(arm, 1))
    shell.forks = 0 if outermost else shell.forks
    return status


def _settled(word: Word) -> Word:
    if len(word.pieces) == 1 and isinstance(piece := word.pieces[0], Either):
        texts = [outline(option) for option in piece.options]
        if " -" in " " + _all_text(word.pieces) or "" in texts:
            return Word((Flags(piece.reason, piece.origin),), word.site)
    return word


@contextmanager
def _prefixed(shell: Shell, assignments: tuple[syntax.Assignment, ...]) -> Iterator[None]:
    saved = {each.name: shell.state.variables.get(each.name) for each in assignments}
    for each in assignments:
        assign(shell, each)
        variables = shell.state.variables
        variables[each.name] = replace(variables[each.name], exported=True)
    yield
    restore(shell, saved)


def _run(shell: Shell, words: list[Word], span: Span) -> Status:
    if not words:
        return Status.YES
    if len(words) > 1 and _is_optional_prefix(words[0], words[1:]):
        return _run(shell, words[1:], span)
    name, asks = words[0].text or "", len(words) > 1 and words[1].text in ("-v", "-V")
    if name in ("time", "builtin") or (name == "command" and not asks):
        return _run(shell, words[2 if words[1:] and words[1].text == "-p" else 1 :], span)
    if name == "exec":
        status = _run(shell, words[1:], span)
        shell.state.flow = Flow.EXIT if words[1:] else shell.state.flow
        return status
    if f"alias {name}" in shell.state.functions and f"alias {name}" not in shell.functions:
        name = f"alias {name}"
    if name in shell.state.functions:
        return _call_function(shell, name, words[1:], span)
    if name in BUILTINS:
        return BUILTINS[name](shell, words[1:], span)
    expected = Status.MAYBE if shell.testing or name in _PROBES else Status.LIKELY
    if (printed := output_of(shell, words, span)) is not None:
        shell.stdout += printed
        return Status.YES if expected is Status.LIKELY else expected
    if name in ("mount", "sudo"):
        shell.started_by = after_mount(words, shell.started_by, span)
    if name not in _INERT and name not in _PROBES:
        call = shell.call(words, span)
        if invocation := shell_invocation(call, shell.files):
            shell.process.tracing.launched.update(filter(None, [invocation.path]))
            return min(expected, shell.child(invocation), key=abs)
        _start(shell, call)
    kind = Unknown if name in ("date", "hostname", "mktemp", "git", "scontrol") else Flags
    shell.stdout.append(kind(f"the output of `{name or 'a command'}`", Origin(span)))
    return expected


def _is_optional_prefix(first: Word, rest: list[Word]) -> bool:
    """A variable such as `$SUDO` before a whole command is empty unless the caller sets it."""
    if len(first.pieces) != 1 or not isinstance(first.pieces[0], Unset):
        return False
    return program_name(rest[0]) in ("python", "julia") or find_launcher(rest) is not None


def _start(shell: Shell, call: Call) -> None:
    record = shell.record
    call = with_server_variables(call, record)
    pane, line = typed(call, record) or (None, call)
    if line is None:
        return
    run, launcher = shell.start(call.span, line), find_launcher(line.words)
    if pane is not None:
        # A pane's shell reads the next line when the last one has ended.
        if (last := record.panes.get(pane)) and last.ends is None:
            last.ends = run.begins
        record.panes[pane] = run
    if launcher and (launcher.model.always_detaches or launcher.has(*launcher.model.detaches)):
        shell.note_loop(run)
        record.detached.append(run)
        return
    run.ends = record.tick()
    # Whatever else is asked of the same tool may wait for what it started, or stop it.
    if call.name == "tmux" and call.words[1:] and _LAYS_OUT.match(call.words[1].outline):
        return
    for earlier in record.detached:
        if earlier.call and earlier.call.name == call.name and not (launcher or earlier.ends):
            earlier.ends, earlier.doubtful = record.tick(), True


def _call_function(shell: Shell, name: str, arguments: list[Word], span: Span) -> Status:
    if shell.too_deep or name in shell.functions:
        shell.stdout.append(Unknown(f"`{name}` calls itself"))
        return Status.MAYBE
    state, testing = shell.state, shell.testing
    outer = state.arguments, state.arguments_open
    state.arguments, state.arguments_open = tuple(word.pieces for word in arguments), False
    shell.locals.append({})
    shell.functions.append(name)
    with shell.called_from(span):
        status = shell.block(state.functions[name])
    shell.functions.pop()
    restore(shell, shell.locals.pop())
    state, shell.testing = shell.state, testing
    state.arguments, state.arguments_open = outer
    state.flow = state.flow if state.flow is Flow.EXIT else None
    return status
