"""Runs a list of words as a program, in a child or in place of this process."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.core.command import Command, Environment
from perflint.core.job import Group
from perflint.core.spans import Span
from perflint.core.values import Const, Unknown, Value
from perflint.trace.python.domains.workers import children
from perflint.trace.python.frameworks.stdlib.system import (
    note_transfer,
    run_child,
)
from perflint.trace.python.machine.frames import Flow, Unwind
from perflint.trace.python.machine.objects import Call, Obj, Pattern, scalar, string
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.containers import GAP, Sequence, outline_of, sequence
from perflint.trace.python.semantics.environ import environment_from
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def run_words(
    vm: Interpreter, program: Obj, env: Environment, cwd: str, span: Span
) -> Group | None:
    """Returns the child, if it started anything. A stretch of unknown words may hold any flag."""
    words = list(outline_of(program.content)) if isinstance(program, Sequence) else [GAP]
    if not words or words[0] is GAP or vm.partial:
        return None
    is_open = words[-1] is GAP
    argv = tuple(
        _word(children.per_member(vm, w, vm.passes)) for w in words[: -1 if is_open else None]
    )
    note_transfer(vm, text.spelling(argv[0]))

    def run(command: Command, timeline: Timeline) -> None:
        vm.tracing.languages.command(
            replace(command, cwd=cwd, argv_open=is_open), timeline, vm.tracing
        )

    return run_child(vm, span, env, run, argv)


def _word(value: Obj) -> Value:
    """A word whose start is known, as in f"--port={port}", keeps that as its label."""
    key, equals, _ = value.text.partition("=") if isinstance(value, Pattern) else ("", "", "")
    if equals and "*" not in key:
        return Unknown(f"the value of {key} is not known", value.origin._replace(label=f"{key}="))
    return scalar(value)


@intrinsic("os.execv", "os.execvp", "os.execve", "os.execvpe")
def _execute(vm: Interpreter, call: Call) -> Obj:
    process, words = vm.process, call.arg(1, "args")
    env = environment_from(vm, call.get(2, "env"), call.span)
    rest = outline_of(words.content)[1:] if isinstance(words, Sequence) else (GAP,)
    own = (string(vm.command.argv[0]), vm.path, None) if vm.command.argv else ()
    if string(call.arg(0)) == "python" and (not rest or string(rest[0]) in own):
        # A script that starts Python afresh on itself goes on with its libraries loaded anew.
        process.put("env", env)
        for key, loaded in list(process.state.items()):
            if key[0] == "loaded":
                process.put(key, loaded._replace(env=process.env))
    elif run_words(vm, words, env, vm.cwd, call.span):
        raise Unwind(Flow.EXIT)
    return Const(None)


@intrinsic("os.execl", "os.execlp")
def _execute_listed(vm: Interpreter, call: Call) -> Obj:
    return _execute(vm, Call(call.span, [call.arg(0), sequence(vm, call.args[1:])]))
