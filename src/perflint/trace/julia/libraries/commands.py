"""Commands in backticks: their words, their variables, and the programs that `run` starts."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from perflint.core.command import Command, Environment, Setting
from perflint.core.job import Group, Role
from perflint.core.values import UNKNOWN, Const, Value, text_of
from perflint.trace.julia.domains import threads
from perflint.trace.julia.evaluation.functions import Arguments
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    Cell,
    Kind,
    Thing,
    constant,
    truth_of,
    tuple_of,
)
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.command_line import takes_value

_VARIABLES = "variables"  # the part of a command that holds what `addenv` gave it


def words_of(flags: Thing) -> list[Value]:
    """The words of a command, a string or a vector of strings."""
    if flags.kind is not Kind.TEXT:
        listed = [word for item in flags.items or () for word in words_of(item)]
        return listed if listed and not (flags.cell and flags.cell.resized) else [*listed, UNKNOWN]
    words: list[list[Value]] = [[]]
    for piece in flags.items or (flags,):
        text, origin = text_of(piece.value), piece.value.origin
        if text is None or piece.kind is not Kind.TEXT:
            words[-1].append(piece.value)
            continue
        for match in re.finditer(r"\s+|\S+", text):
            span = origin.span
            if span and span.line == span.end_line and span.end_column - span.column == len(text):
                span = span._replace(
                    column=span.column + match.start(), end_column=span.column + match.end()
                )
            if match[0].isspace():
                words.append([])
            else:
                words[-1].append(Const(match[0], origin._replace(span=span)))
    found: list[Value] = []
    for word in filter(None, words):
        flag = text_of(word[0]) or ""
        if len(word) > 1 and "=" in flag and not takes_value(flag.partition("=")[0]):
            found.append(word[0])  # --project=$path
        elif len(word) == 2 and (flag.endswith("=") or len(flag) == 2):  # --threads=$n
            found += [Const(flag.removesuffix("="), word[0].origin), word[1]]
        elif len(word) > 1 and "=" in flag:  # --heap-size-hint=$(n)G
            found += [Const(flag.partition("=")[0]), UNKNOWN]
        else:
            found.append(word[0] if len(word) == 1 else UNKNOWN)
    return found


def _pairs(table: Thing) -> Sequence[Thing]:
    if table.kind is Kind.RECORD and table.cell and table.cell.complete:
        return [tuple_of([constant(key), thing]) for key, thing in table.cell.parts.items()]
    grown = table.cell is not None and table.cell.resized
    return [*(table.items or ()), *([ANYTHING] if grown or not table.items else [])]


def with_pairs(env: Environment, table: Thing, giver: str) -> Environment:
    """An environment with the variables of a dictionary or a list of pairs."""
    for pair in _pairs(table):
        if pair.items and (name := text_of(pair.items[0].value)):
            value = pair.items[-1].value
            env = env.with_settings(Setting(name, value, value.origin.span))
        else:
            env = replace(env, opened_by=f"the `env` of {giver}")
    return env


def _add_variables(m: Machine, arguments: Arguments) -> Thing:
    command, rest = arguments.at(0), arguments.given[1:]
    table = rest[0] if len(rest) == 1 and rest[0].kind is not Kind.TUPLE else tuple_of(rest)
    if command.cell or (arguments.spelling.endswith("setenv") and rest):
        return m.unknown()  # the variables that it inherits are no longer all there
    return replace(command, cell=Cell(m.loops, {_VARIABLES: table})) if rest else command


def _run(m: Machine, arguments: Arguments) -> Thing:
    line, span, process = arguments.at(0), arguments.node.span, m.process
    for loop in m.loops:
        m.passes[loop].runs = True
    if line.kind is not Kind.TEXT or m.declaring or m.testing or m.tracing.job.partial:
        return m.unknown()
    env = process.env
    if line.cell and _VARIABLES in line.cell.parts:
        env = with_pairs(env, line.cell.parts[_VARIABLES], "a command")
    waits = truth_of(arguments.keywords.get("wait", constant(True))) is not False
    count = m.side_by_side if waits or m.in_threads else threads.side_by_side(m)
    group = Group(
        role=Role.COMMAND, label="a child process", span=span, count=Setting("", count or Const(1))
    )
    group.defines_work = True
    command = Command(tuple(words_of(line)), env, process.cwd, process.resources, span)
    m.tracing.languages.command(command, m.timeline.start(group), m.tracing)
    m.timeline.stop(group)
    if not (group.body.events or group.body.groups):
        m.timeline.body.groups.remove(group)
    return m.unknown()


CALLS: dict[str, Callable[[Machine, Arguments], Thing]] = {
    "run": _run,
    "success": _run,
    "addenv": _add_variables,
    "setenv": _add_variables,
    "pipeline": lambda m, arguments: arguments.at(0),
    "julia_cmd": lambda m, arguments: constant("julia"),
}
