"""Puts the rules for each form together, and runs whole programs with them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from perflint.core.command import Command, Environment
from perflint.core.job import Cause, Job, walk
from perflint.core.resources import Resources
from perflint.core.spans import Span
from perflint.core.values import Const, Origin, Value, text_of
from perflint.trace.context import Tracing
from perflint.trace.julia.dispatch import calls, macros
from perflint.trace.julia.evaluation import (
    assignments,
    control,
    expressions,
    functions,
    indexing,
    modules,
    operators,
)
from perflint.trace.julia.libraries import commands, distributed, loading
from perflint.trace.julia.libraries.workers import start_workers
from perflint.trace.julia.machine.objects import ANYTHING, Kind, Thing, constant, tuple_of
from perflint.trace.julia.machine.process import Process
from perflint.trace.julia.machine.scopes import Method
from perflint.trace.julia.machine.state import Machine, OutOfSteps, Rule
from perflint.trace.julia.parsing.command_line import Options, parse_options
from perflint.trace.julia.parsing.lowering import lower
from perflint.trace.julia.parsing.syntax import (
    Form,
    Node,
    descendants,
    dotted_name,
    last_name,
    names_in,
)
from perflint.trace.threads import Loaded
from perflint.trace.timeline import Timeline

_RULES: dict[Form, Rule] = {
    Form.OPAQUE: expressions.opaque,
    Form.LITERAL: expressions.literal,
    Form.NAME: expressions.name,
    Form.STRING: expressions.string,
    Form.FIELD: expressions.field,
    Form.INDEX: partial(indexing.index, read_entry=loading.entry),
    Form.CALL: calls.call,
    Form.KEYWORD: expressions.first_argument,
    Form.SPLICE: macros.splice,
    Form.OPERATOR: operators.operator,
    Form.RANGE: expressions.range_expression,
    Form.TYPED: expressions.typed,
    Form.CURLY: expressions.first_argument,
    Form.TUPLE: expressions.tuple_expression,
    Form.VECTOR: expressions.vector,
    Form.CONCAT: expressions.concat,
    Form.COMPREHENSION: control.comprehension,
    Form.BLOCK: control.block,
    Form.ASSIGN: assignments.assign,
    Form.DECLARE: assignments.declare,
    Form.IF: control.conditional,
    Form.FOR: control.for_loop,
    Form.WHILE: control.while_loop,
    Form.TRY: control.attempt,
    Form.JUMP: control.jump,
    Form.FUNCTION: functions.define,
    Form.STRUCT: functions.define_struct,
    Form.MODULE: modules.module,
    Form.IMPORT: modules.import_statement,
    Form.MACRO: macros.macro,
}
_STATEMENTS = (
    Form.FOR,
    Form.WHILE,
    Form.TRY,
    Form.ASSIGN,
    Form.DECLARE,
    Form.CALL,
    Form.COMPREHENSION,
)
_STEPS_FOR_ONE = 5  # of the root's budget, in which a step is a Python statement
_PYTHON_FRAMES = 4000  # enough for the deepest calls and trees that the interpreter follows


@contextmanager
def _bounded(m: Machine, span: Span | None) -> Iterator[None]:
    """Keep what was traced when a program turns out too large."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _PYTHON_FRAMES))
    try:
        yield
    except (OutOfSteps, RecursionError):
        m.gap(span, "the Julia program is too large to follow to its end", cause=Cause.LIMIT)
    finally:
        sys.setrecursionlimit(limit)


def _machine(command: Command, options: Options, timeline: Timeline, tracing: Tracing) -> Machine:
    env, resources = command.env, command.resources
    words = replace(tuple_of([indexing.as_text(w) for w in options.arguments]), kind=Kind.ARRAY)
    unread = Thing(Kind.ARRAY, element=Thing(Kind.TEXT))
    process = Process(
        timeline, Loaded(env, resources, None), env, options.threads(env, resources), command.cwd,
        arguments=unread if command.argv_open else words,
    )  # fmt: skip
    return Machine(_RULES, process, tracing)


def run_command(command: Command, timeline: Timeline, tracing: Tracing) -> str | None:
    options = parse_options(command.argv[1:])
    options.hidden |= command.argv_open and _expands_before_program(command, options, tracing)
    m = _machine(command, options, timeline, tracing)
    program = _locate(options.program, command, tracing)
    if program in tracing.active:
        return program
    for groups, body in walk(tracing.job.body):
        if groups and body is timeline.body:
            groups[-1].language, groups[-1].heap_hint = "julia", options.heap_hint(command.env)
    m.testing = program is not None and modules.is_test(program, tracing.files)
    tracing.active.append(program or "julia")
    with _bounded(m, command.span):
        _start(m, command, options, program)
    tracing.active.pop()
    tracing.steps_left -= m.steps // _STEPS_FOR_ONE
    m.ledger.settle()
    return program


def _expands_before_program(command: Command, options: Options, tracing: Tracing) -> bool:
    """Whether the words that we could not read may be julia's own, and not the script's."""
    line, program = command.span, options.program.origin.span if options.program else None
    if line is None or program is None or program.path != line.path:
        return True
    lines = tracing.files.text(line.path).split("\n")[line.line - 1 : program.line]
    before = "".join(lines[:-1]) + "".join(lines[-1:])[: program.column - 1]
    return "$" in before.rpartition("julia ")[2]


def _start(m: Machine, command: Command, options: Options, program: str | None) -> None:
    main = m.process.main
    if (workers := options.workers(command.resources)) and (span := command.span or workers.site):
        # `-p` hands on `--threads` and nothing else, so not the heap hint.
        passed = Options({k: v for k, v in options.given.items() if k == "threads"})
        passed.hidden = options.hidden
        start_workers(m, span, "julia -p", workers, passed, command.env)
    m.process.workers_elsewhere = options.hidden or "machine-file" in options.given
    for path in filter(None, (_locate(each, command, m.tracing) for each in options.loads)):
        m.tracing.launched.add(path)
        for process in (*m.process.workers, m.process):
            with distributed.on(m, process):
                modules.run_file(m, path, process.main)
    for code in options.code:
        _run_code(m, code)
    if program:
        main.variables["PROGRAM_FILE"] = constant(program)
        if command.span and command.span.path != program:
            m.tracing.launched.add(program)
        modules.run_file(m, program, main)
        _run_entry_point(m, program)
    elif options.program is not None:
        name = text_of(options.program) or "the program"
        m.gap(command.span, f"{name}, which julia is told to run, is not in the project")


def _run_code(m: Machine, code: Value) -> None:
    """The text of `-e`, laid out where it stands in its launch file so that spans point there."""
    text, span = text_of(code), code.origin.span
    if text is None or span is None:
        m.gap(span, "the code that julia is told to run is not known")
        return
    lines = m.tracing.files.text(span.path).split("\n")
    column = lines[span.line - 1].find(text.partition("\n")[0], span.column - 1)
    if column < 0:  # the shell built the text, and no line holds it as it stands
        column = span.column - 1
    source = lower(span.path, "\n" * (span.line - 1) + " " * column + text)
    modules.run_source(m, span.path, source, m.process.main)


def _run_entry_point(m: Machine, program: str) -> None:
    """`function (@main)(args)` runs once its file has."""
    for method in list(m.defined.values()):
        callee = method.node.args[0]
        if callee.form is Form.MACRO and callee.text == "main" and callee.span.path == program:
            functions.run(m, method, functions.Arguments(method.node, [m.process.arguments]))


def _locate(word: Value | None, command: Command, tracing: Tracing) -> str | None:
    spelt, files = text_of(word), tracing.files
    if not spelt or "\0" in spelt:
        return None
    path = os.path.normpath(os.path.join(command.cwd, spelt))
    for inside, folder in command.mounts:
        if not files.is_file(path) and (path + "/").startswith(inside.rstrip("/") + "/"):
            path = os.path.normpath(os.path.join(folder, os.path.relpath(path, inside)))
    if files.is_file(path):
        return path
    # A launch script often runs from a folder that we cannot know: take the only file that fits.
    parts = [part for part in spelt.split("/") if part not in ("", ".", "..")]
    for start in range(len(parts)):
        if len(found := files.find(os.path.join(*parts[start:]))) == 1:
            return found[0]
    return None


def run_script(path: str, tracing: Tracing) -> None:
    """A script that nothing launches runs with its defaults, or with its `#!` line's options."""
    resources = Resources(tracing.hardware)
    line = tracing.files.head(path).partition("\n")[0]
    words: list[Value] = []
    if line.startswith("#!") and (at := line.rfind("julia")) >= 0:
        span = Span(path, 1, at + 1, 1, len(line) + 1)
        flags = constant(line[at:], Origin(span, editable=True))
        words = commands.words_of(flags)[1:]
    argv = (Const("julia"), *words, Const(path))
    command = Command(argv, Environment(), os.path.dirname(path), resources, Span(path, 1, 1, 1, 1))
    run_command(command, tracing.begin(Job(path, "", resources)), tracing)


def run_unreached(path: str, skip: frozenset[int], tracing: Tracing) -> None:
    """Trace each function that no job calls, with unknown arguments, amid its package's names."""
    source = modules.source_of(path, tracing.files)
    if source is None or modules.is_test(path, tracing.files):
        return
    wanted = [node for node in _definitions(source.tree) if node.span.line not in skip]
    if not wanted or _is_dead(path, tracing):
        return
    resources = Resources(tracing.hardware)
    env = Environment(opened_by="whatever calls this function")
    command = Command((), env, os.path.dirname(path), resources, argv_open=True)
    job = Job(path, "", resources, partial=True)
    m = _machine(command, Options(), tracing.begin(job), tracing)
    with _bounded(m, None), m.having(declaring=True):
        modules.run_file(m, modules.outermost_includer(path, tracing.files), m.process.main)
        if path not in m.sources:
            modules.run_file(m, path, m.process.main)
    m.ledger.settle()
    tracing.jobs.remove(job)
    for node in _callers_first(wanted):
        if (method := m.defined.get(node.span)) and not m.visits[node.span]:
            _run_alone(m, method, Job(path, dotted_name(node.args[0]), resources, partial=True))
    m.ledger.settle()


def _is_dead(path: str, tracing: Tracing) -> bool:
    """Whether neither its package nor any script loads a file."""
    if not modules.is_left_out(path, tracing.files):
        return False
    outermost = modules.source_of(modules.outermost_includer(path, tracing.files), tracing.files)
    return outermost is None or not does_work(outermost.tree)


def _run_alone(m: Machine, method: Method, job: Job) -> None:
    before = m.process
    m.timeline = m.tracing.begin(job)
    m.process = replace(before, timeline=m.timeline, chosen={}, workers=[], uses_gpu=False)
    m.steps = 0
    arguments = functions.Arguments(method.node, [ANYTHING], more_given=True)
    differentiable = bool(before.imported & m.models.differentiating) and _is_pure(m, method.node)
    with _bounded(m, method.node.span), m.having(differentiating=differentiable):
        functions.run(m, method, arguments)
    m.process = before


def _is_pure(m: Machine, function: Node) -> bool:
    """Whether a function could be written for `gradient`: it neither mutates nor trains."""
    for node in descendants(function):
        if node.form is Form.ASSIGN and (node.text[0] == "." or node.args[0].form is Form.INDEX):
            return False
        name = dotted_name(node.args[0]) if node.form is Form.CALL else ""
        model = m.models.call(name)
        if name.endswith("!") or (model and (model.calls in ("step", "fit") or model.load)):
            return False
    return True


def _definitions(tree: Node) -> Iterator[Node]:
    for node in tree.args:
        if node.form is Form.FUNCTION:
            yield node
        elif node.form in (Form.BLOCK, Form.MODULE, Form.MACRO, Form.IF, Form.STRUCT):
            yield from _definitions(node)


def _callers_first(definitions: list[Node]) -> list[Node]:
    """A helper is best seen from its callers, which know its arguments."""
    called = {
        name
        for node in definitions
        for name in names_in(node.args[2])
        if name != last_name(node.args[0])
    }
    return sorted(definitions, key=lambda node: last_name(node.args[0]) in called)


def does_work(tree: Node) -> bool:
    """Whether a file's top level goes beyond definitions."""
    for node in tree.args:
        if node.form in (Form.BLOCK, Form.IF) or (node.form is Form.MACRO and node.text != "doc"):
            if does_work(node):
                return True
        elif node.form in _STATEMENTS:
            called = (n for n in descendants(node) if n.form in (Form.CALL, Form.FOR, Form.WHILE))
            if any(dotted_name(n.args[0]) != "include" for n in called):
                return True
        elif node.form is Form.FUNCTION and node.args[0].form is Form.MACRO:
            return True
    return False
