"""Runs a script's statements on partly known values, recording the commands that it starts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from perflint.core.command import Environment, Ineffective, Why
from perflint.core.spans import Span
from perflint.core.values import Const, Origin, Unknown, Value, derived, with_origin
from perflint.trace.launch.commands import syntax
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.paths import bases, find_file, find_folder
from perflint.trace.launch.commands.source import file_text
from perflint.trace.launch.commands.words import MOST_PIECES, Either, Flags, Text, Word, part_of
from perflint.trace.launch.shell import commands, loops
from perflint.trace.launch.shell.arithmetic import truth
from perflint.trace.launch.shell.conditions import Condition, Operand, matches
from perflint.trace.launch.shell.expansion import Expander
from perflint.trace.launch.shell.invocation import Invocation
from perflint.trace.launch.shell.record import Record, Run
from perflint.trace.launch.shell.replay import replay
from perflint.trace.launch.shell.state import Flow, State, Status, Variable, merged
from perflint.trace.threads import thread_variables

# Past this many statements each loop is visited once; at twice as many the script is given up.
MOST_STEPS = 20_000
DEEPEST_CALLS = 12


class _OutOfSteps(Exception):
    pass


def run_script(invocation: Invocation, process: Process, arguments_open: bool = False) -> None:
    shell = Shell(invocation.call, process)
    try:
        shell.child(invocation, arguments_open)
    except (_OutOfSteps, RecursionError):
        reason = f"only checked in part: it runs over {2 * MOST_STEPS:,} steps or nests too deeply"
        process.tracing.files.skip(invocation.script.source.path, reason)
    with process.running(invocation.path):
        replay(shell.runs, process)


class Shell(Expander):
    def __init__(self, call: Call, process: Process) -> None:
        super().__init__(State({}, call.cwd, ()))
        self.started_by, self.process, self.files = call, process, process.tracing.files
        self.record = Record()
        self.runs = self.record.runs
        self.status = Status.YES
        self.stdin: Text | None = call.stdin
        self.stdout: list[Value] = []
        self.written = dict(call.written)
        self.arms: tuple[tuple[int, int], ...] = ()
        self.calls: tuple[Span, ...] = ()  # the functions and scripts that led here
        self.functions: list[str] = []  # those being run
        self.locals: list[dict[str, Variable | None]] = []
        self.loop: loops.Visit | None = None
        self.testing = False  # within the condition of `if` or `while`
        self.forks = 0
        self.steps = 0
        self.substitute, self.special = self._substitute, self._special

    @property
    def hurried(self) -> bool:
        return self.steps > MOST_STEPS

    @property
    def too_deep(self) -> bool:
        return len(self.calls) + self.process.depth > DEEPEST_CALLS

    def block(self, block: syntax.Block) -> Status:
        status = Status.YES
        for statement in block:
            if self.state.flow:
                break
            status = self.execute(statement)
        return status

    def execute(self, statement: syntax.Statement) -> Status:
        self.steps += 1
        if self.steps > 2 * MOST_STEPS:
            raise _OutOfSteps
        self.status = _STATEMENTS[type(statement)](self, statement)
        return self.status

    def test(self, condition: syntax.Block) -> Status:
        before, self.testing, self.defaulted = self.testing, True, False
        status = self.block(condition)
        self.testing = before
        return status.softened if self.defaulted else status

    def branch(
        self, status: Status, then: Callable[[], Status], otherwise: Callable[[], Status]
    ) -> Status:
        """Follow both arms of an open question.

        Where one answer is likely, the other's commands still count, but the script goes on as
        after the likely one, unless that ends it: a usage message is not how the script is run.
        """
        if status in (Status.YES, Status.NO):
            return then() if status is Status.YES else otherwise()
        return self.both(self.record.tick(), then, otherwise, status)

    def both(
        self,
        branch: int,
        then: Callable[[], Status],
        otherwise: Callable[[], Status],
        leaning: Status = Status.MAYBE,
    ) -> Status:
        before, arms, out = self.state, self.arms, self.stdout
        ends: list[tuple[State, Status, list[Value]]] = []
        for arm, run in enumerate((then, otherwise)):
            self.state, self.arms, self.stdout = before.copy(), (*arms, (branch, arm)), []
            status = run()
            ends.append((self.state, status, self.stdout))
        self.arms, self.stdout = arms, out
        going = [end for end in ends if end[0].flow is None]
        if self.loop:
            self.loop.note_exits([end[0].flow for end in ends])
        if leaning and (likely := ends[leaning < 0])[0].flow is not Flow.EXIT:
            going = [likely]
        if len(going) < 2:
            self.state, status, printed = (going or [min(ends, key=_leaves)])[0]
            out += printed
            return status.softened if leaning else Status.MAYBE
        self.state = merged(ends[0][0], ends[1][0], branch)
        if ends[0][2] or ends[1][2]:
            options = (_trimmed(ends[0][2]), _trimmed(ends[1][2]))
            out.append(Either("it differs between branches", Origin(), branch, options))
        return ends[0][1] if ends[0][1] == ends[1][1] else Status.MAYBE

    @contextmanager
    def subshell(self, own_jobs: bool = True, cause: Span | None = None) -> Iterator[None]:
        before, jobs, made = self.state, self.record.jobs, len(self.record.runs)
        frames, self.locals = self.locals, [{}]
        self.state = before.copy()
        self.record.jobs = [] if own_jobs else jobs
        yield
        inner, self.state, self.record.jobs, self.locals = self.state, before, jobs, frames
        if len(self.record.runs) == made:
            # A child that starts nothing can only have meant its exports for its parent.
            before.lost += tuple(
                Ineffective(held.setting, Why.CHILD_SHELL, held.statement, cause)
                for name in sorted(self._thread_variables(inner))
                if (held := inner.variables[name]) is not before.variables.get(name)
                and held.statement
            )

    def child(self, invocation: Invocation, arguments_open: bool = False) -> Status:
        """Run a script in a shell of its own."""
        call = invocation.call
        if invocation.path in self.process.tracing.active or self.too_deep:
            return Status.MAYBE
        variables = {
            name: Variable(name, {"0": word.pieces}, True, word.site, inherited=setting)
            for name, setting in call.env.variables.items()
            if (word := call.variable(name))
        }
        script, *arguments = (word.pieces for word in call.words)
        running = self.process.running(invocation.path)
        with self.subshell(cause=call.span), running, self.called_from(call.span):
            functions = self.state.functions
            self.state = State(variables, call.cwd, script, tuple(arguments), arguments_open)
            self.state.functions = {**call.functions, **functions}
            self.state.lost, self.state.opened_by = call.env.lost, call.env.opened_by
            self.state.file = script
            return self.block(invocation.script.body)

    @contextmanager
    def called_from(self, span: Span) -> Iterator[None]:
        before, self.calls = self.calls, (*self.calls, span)
        yield
        self.calls = before

    def call(self, words: list[Word], span: Span) -> Call:
        """A command as this shell would start it now."""
        state = self.state
        exported = [held for held in state.variables.values() if held.exported and held.items]
        unexported = tuple(
            Ineffective(held.setting, Why.NOT_EXPORTED, held.statement)
            for name in sorted(self._thread_variables(state))
            if not (held := state.variables[name]).exported and held.statement
        )
        settings = {held.name: held.setting for held in exported}
        lost = tuple(each for each in state.lost + unexported if each.setting.name not in settings)
        return replace(
            self.started_by,
            words=tuple(words),
            env=Environment(settings, lost, state.opened_by),
            texts={held.name: (held.setting, held.text) for held in exported},
            cwd=state.cwd,
            span=span,
            stdin=self.stdin,
            written=dict(self.written),
            functions=state.functions,
        )

    def here(self, span: Span) -> Call:
        """Enough of a call to look for files with."""
        return replace(self.started_by, cwd=self.state.cwd, span=span)

    def start(self, span: Span, call: Call | None) -> Run:
        run = Run((*self.calls, span), span, call, self.record.tick(), arms=self.arms)
        self.record.runs.append(run)
        return run

    def note_loop(self, run: Run) -> None:
        if self.loop:
            run.loop = self.loop.span
            run.limits = run.passes = self.loop.limits

    def read(self, name: Word) -> Text | None:
        """The text of a small file of the project, or of one that the script wrote."""
        if name.outline in self.written:
            return self.written[name.outline]
        call = self.here(name.site or self.started_by.span)
        found = find_file(name, call, self.files)
        return found and self.files.parse(found.path, file_text)

    def exists(self, name: Word) -> bool:
        call = self.here(name.site or self.started_by.span)
        return bool(name.text) and bool(
            find_folder(name.text or "", call, self.files) or find_file(name, call, self.files)
        )

    def glob(self, token: syntax.Token) -> list[Word]:
        """The project's files that a pattern matches."""
        pattern = self.pattern(token.parts)
        for base in bases(self.here(token.span), self.files) if pattern else ():
            start = "" if (pattern or "").startswith("/") else base + "/"
            if paths := self.files.glob(f"{start}{pattern}"):
                origin = Origin(token.span)
                return [Word((Const(path.removeprefix(start), origin),)) for path in paths]
        return []

    @contextmanager
    def redirected(self, redirects: tuple[syntax.Redirect, ...]) -> Iterator[None]:
        stdin, stdout, target, appends = self.stdin, self.stdout, None, False
        for operator, token in redirects:
            if operator in (">", ">>", "1>", "&>", ">&", "1>&", ">|"):
                self.stdout, target, appends = [], self.word(token), operator == ">>"
            elif operator in ("<<", "<<<", "<("):
                self.stdin = self.word(token).pieces
            elif operator in ("<", "<&"):
                self.stdin = self.read(self.word(token))
        reads = any(operator[0] == "<" for operator, _ in redirects)
        yield
        if target is not None and not target.outline.startswith("/dev/"):
            earlier = (self.read(target) or ()) if appends else ()
            self.written[target.outline] = (*earlier, *self.stdout)[:MOST_PIECES]
        self.stdin, self.stdout = stdin if reads else self.stdin, stdout

    def _thread_variables(self, state: State) -> set[str]:
        named = {name for name in state.variables if "THREADS" in name}
        if not named:
            return named
        return named & {*thread_variables(self.process.tracing.catalogue), "JULIA_NUM_THREADS"}

    def _substitute(self, part: syntax.Substitution) -> Text:
        outer, self.stdout, testing = self.stdout, [], self.testing
        with self.subshell(own_jobs=False):
            self.testing = False
            self.block(part.body)
        printed, self.stdout, self.testing = _trimmed(self.stdout), outer, testing
        if not part.body or len(printed) > MOST_PIECES:
            return (Flags("the output of a command", Origin(part.span)),)
        if len(printed) == 1 and not printed[0].origin.editable:
            return (with_origin(printed[0], derived(part.span, printed[0])),)
        return printed

    def _special(self, name: str) -> Text | None:
        if name == "PWD":
            return (Const(self.state.cwd),)
        if name == "BASH_SOURCE":
            return self.state.file
        if name == "!" and self.record.latest:
            return (Const(self.record.latest.begins),)
        if name == "?" and self.status in (Status.YES, Status.NO):
            return (Const(int(self.status is Status.NO)),)
        if name in ("?", "$", "!", "-", "RANDOM", "HOME", "USER", "HOSTNAME", "PATH", "SECONDS"):
            return (Unknown(f"${name} is not known"),)
        return None

    def _pipeline(self, pipeline: syntax.Pipeline) -> Status:
        stdin, stdout, status = self.stdin, self.stdout, Status.YES
        together: list[Run] = []
        for stage in pipeline.stages:
            made = len(self.record.runs)
            self.stdout = stdout if stage is pipeline.stages[-1] else []
            with self.subshell(own_jobs=not isinstance(stage, syntax.Simple)):
                status = self.execute(stage)
            self.stdin = tuple(self.stdout)
            if len(self.record.runs) == made + 1 and self.record.runs[-1].ends:
                together.append(self.record.runs[-1])
        self.stdin = stdin
        for run in together:
            run.ends = self.record.tick()
        return status

    def _chain(self, chain: syntax.Chain) -> Status:
        self.defaulted = False
        status = self.execute(chain.first)
        for joint, statement in chain.rest:
            if self.state.flow:
                break
            status = status.softened if self.defaulted else status
            status = self._link(status, joint == "&&", statement)
        return status

    def _link(self, status: Status, on_success: bool, statement: syntax.Statement) -> Status:
        runs, after = status if on_success else status.negated, Status.of(not on_success)

        def follow() -> Status:
            nonlocal after
            after = self.execute(statement)
            return after

        self.branch(runs, follow, lambda: status)
        return min(status, after) if on_success else max(status, after)

    def _background(self, statement: syntax.Background) -> Status:
        record, arms, stdout = self.record, self.arms, self.stdout
        job = self.start(statement.span, None)
        self.note_loop(job)
        outer, record.runs, self.arms, self.stdout = record.runs, job.inner, (), []
        loop, self.loop, reaped = self.loop, None, record.reaped
        with self.subshell():
            self.execute(statement.body)
        record.runs, self.arms, self.stdout, self.loop = outer, arms, stdout, loop
        for run in job.inner:
            run.ends = run.ends or record.tick() + 1
        if len(job.inner) == 1 and (only := job.inner[0]).call and not (only.arms or only.loop):
            job.call, job.span, job.site, job.inner = only.call, only.span, only.site, []
        record.jobs.append(job)
        record.latest, record.reaped = job, reaped
        return Status.YES

    def _sequence(self, sequence: syntax.Sequence) -> Status:
        with self.redirected(sequence.redirects):
            return self.block(sequence.body)

    def _subshell(self, statement: syntax.Subshell) -> Status:
        with self.subshell():
            return self.block(statement.body)

    def _if(self, statement: syntax.If) -> Status:
        status = self.test(statement.condition)
        then, otherwise = (partial(self.block, b) for b in (statement.then, statement.otherwise))
        return self.branch(status, then, otherwise)

    def _case(self, statement: syntax.Case) -> Status:
        subject = self.word(statement.subject)

        def from_arm(first: int) -> Status:
            for index, (patterns, body) in enumerate(statement.arms[first:], first):
                answers = (matches(subject, self.pattern(token.parts)) for token in patterns)
                if (status := max(answers, default=Status.NO)) is not Status.NO:
                    rest = partial(from_arm, index + 1) if index < 40 else lambda: Status.MAYBE
                    return self.branch(status, partial(self.block, body), rest)
            return Status.YES

        return from_arm(0)

    def _function(self, statement: syntax.Function) -> Status:
        self.state.functions[statement.name] = statement.body
        return Status.YES

    def _test(self, statement: syntax.Test) -> Status:
        operands: list[Operand] = []
        for token in statement.words:
            compares = operands and operands[-1].word.text in ("=", "==", "!=")
            pattern = self.pattern(token.parts) if compares and "(" not in token.raw else None
            operands.append(Operand(self.word(token), pattern))
        return Condition(self, self.exists, extended=True).decide(operands)

    def _calculate(self, statement: syntax.Calculate) -> Status:
        parts, span = statement.expression
        return Status.of(truth(self.calculate(self.text(parts), span)))


def _leaves(end: tuple[State, Status, list[Value]]) -> int:
    return end[0].flow.value if end[0].flow else 0


def _trimmed(printed: list[Value]) -> Text:
    pieces = list(printed)
    while pieces and isinstance(last := pieces[-1], Const) and str(last.value).endswith("\n"):
        size = len(str(last.value).rstrip("\n"))
        pieces[-1:] = [part_of(last, 0, size)] if size else []
    return tuple(pieces)


_STATEMENTS: dict[type, Callable[..., Status]] = {
    syntax.Simple: commands.run_simple,
    syntax.Pipeline: Shell._pipeline,
    syntax.Chain: Shell._chain,
    syntax.Background: Shell._background,
    syntax.Sequence: Shell._sequence,
    syntax.Subshell: Shell._subshell,
    syntax.Not: lambda shell, statement: shell.execute(statement.body).negated,
    syntax.If: Shell._if,
    syntax.Case: Shell._case,
    syntax.For: loops.run_for,
    syntax.While: loops.run_while,
    syntax.Function: Shell._function,
    syntax.Test: Shell._test,
    syntax.Calculate: Shell._calculate,
}
