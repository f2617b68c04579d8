"""The state of one run, and the operations through which its parts reach each other."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from perflint.core.command import Command
from perflint.core.job import Cause, Gap
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, Value
from perflint.models.library import Call as Model
from perflint.trace.context import Tracing
from perflint.trace.python.machine.budget import Budget
from perflint.trace.python.machine.frames import Flow, Frame, Pass
from perflint.trace.python.machine.hooks import Rules
from perflint.trace.python.machine.objects import Call, Iteration, Obj, Object, merge, unknown_from
from perflint.trace.python.machine.process import Process
from perflint.trace.python.machine.state import State, States
from perflint.trace.python.machine.store import Store
from perflint.trace.python.parsing import syntax
from perflint.trace.timeline import Timeline


class Interpreter:
    def __init__(
        self,
        rules: Rules,
        tracing: Tracing,
        command: Command,
        timeline: Timeline,
        path: str,
        steps: int,
    ) -> None:
        self.rules, self._evaluators = rules, rules.evaluators
        self.tracing, self.files, self.command = tracing, tracing.files, command
        self.path = path  # the file that the process was started on
        self.cwd = command.cwd
        self.store, self._states = Store(), States()
        self.budget = Budget(steps)
        state = self.store.slots()
        state.update(env=command.env, resources=command.resources)
        self.process = Process(self.store, tracing.catalogue, timeline, state)
        self.importer = rules.importer(self)
        self.hotness, self.ranks = rules.hotness(self), rules.ranks(self)
        self.memory, self.tensors = rules.memory(self), rules.tensors(self)
        self.stated = rules.stated(self)
        nowhere = self.importer.blank_module()
        self.frame = Frame(nowhere, nowhere.scope)
        self.passes: list[Pass] = []  # the loops being run in this process, outermost first
        self.partial = False  # the callers are unknown
        self.importing = True  # a spawned child would run the current line again
        self.guessing = False  # in one of many arms that an unknown setting chooses among
        self.catching = 0  # how many `try` statements would catch a failed look-up
        # What runs the next `if` in place of the usual rule, as after a fork. None declines it.
        self.next_branch: Callable[[Interpreter, syntax.If], Flow | None] | None = None
        self.summaries: dict[object, Obj] = {}
        self._versions: dict[str, tuple[int, ...] | None] = {}
        self._canonical: dict[str, str] = {}
        self._models: dict[str, Model | None] = {}

    @property
    def timeline(self) -> Timeline:
        return self.process.timeline

    def state(self, kind: type[State]) -> State:
        """The run's one instance of a class."""
        found: State = self._states[kind]
        return found

    def span(self, at: syntax.At) -> Span:
        return tuple.__new__(Span, (self.frame.module.path, *at))  # half the cost of Span(...)

    def version(self, distribution: str) -> tuple[int, ...] | None:
        if distribution not in self._versions:
            self._versions[distribution] = self.files.version(distribution, self.path)
        return self._versions[distribution]

    def canonical(self, name: str) -> str:
        """The spelling that models use, with the code for the libraries concerned loaded."""
        if name not in self._canonical:
            self.rules.load_frameworks(name.partition(".")[0])
            spelt = self._canonical[name] = self.tracing.catalogue.canonical(name)
            self.rules.load_frameworks(spelt.partition(".")[0])
        return self._canonical[name]

    def model(self, name: str) -> Model | None:
        if name not in self._models:
            self._models[name] = self.tracing.catalogue.call(name, self.version)
        return self._models[name]

    def gap(
        self, span: Span | None, reason: str, hint: str = "", cause: Cause = Cause.PROGRAM
    ) -> None:
        if not self.tracing.jobs:
            return  # a module is being loaded only for its uncalled functions
        self.tracing.job.note(Gap(span, reason, hint, cause))

    def evaluate(self, node: syntax.Expr) -> Obj:
        return self._evaluators[type(node)](self, node)

    def execute(self, block: syntax.Block) -> Flow:
        return self.rules.execute(self, block)

    def assign(self, target: syntax.Expr, value: Obj) -> None:
        self.rules.assign(self, target, value)

    def call(self, callee: Obj, call: Call) -> Obj:
        if isinstance(callee, Object):
            return callee.call(self, call)
        return self.rules.call_unknown(self, callee, call)

    def call_method(self, receiver: Obj, name: str, call: Call) -> Obj:
        return self.call(self.attribute(receiver, name, call.span), call)

    def find_attribute(self, value: Obj, name: str, span: Span) -> Obj | None:
        """An attribute, or None if there certainly is none."""
        if isinstance(value, Object):
            return value.attribute(self, name, span)
        return self.rules.scalar_attribute(self, value, name, span)

    def attribute(self, value: Obj, name: str, span: Span) -> Obj:
        found = (
            value.attribute(self, name, span)
            if isinstance(value, Object)
            else self.rules.scalar_attribute(self, value, name, span)
        )
        return Unknown(f"`{name}` was not seen to be set") if found is None else found

    def item(self, value: Obj, key: Obj, span: Span) -> Obj:
        if isinstance(value, Object):
            return value.item(self, key, span)
        return self.rules.scalar_item(value, key)

    def iterate(self, value: Obj, span: Span) -> Iteration:
        if isinstance(value, Object):
            return value.iterate(self, span)
        return Iteration((unknown_from(value),))

    def length(self, value: Obj, span: Span) -> Value:
        if isinstance(value, Object):
            return value.length(self, span)
        if isinstance(value, Const) and isinstance(value.value, str):
            return Const(len(value.value))
        return unknown_from(value, reason="a length that depends on the data")

    def branch_over(self, options: Sequence[Obj], action: Callable[[Obj], Obj]) -> Obj:
        """Apply an action to each alternative as the arms of one branch."""
        if len(options) < 2:
            return action(options[0]) if options else UNKNOWN
        results: list[Obj] = []

        def arm(option: Obj) -> Callable[[], Flow]:
            def run() -> Flow:
                results.append(action(option))
                return Flow.NEXT

            return run

        self.rules.explore(self, [arm(option) for option in options])
        return merge(results)

    @contextmanager
    def only_once(self) -> Iterator[None]:
        """Code that Python runs once, however hot the line at which we come to it."""
        outer, self.passes, self.catching = (self.passes, self.catching), [], 0
        try:
            with self.timeline.at(self.timeline.place._replace(loops=(), rare_within=0)):
                yield
        finally:
            self.passes, self.catching = outer

    @contextmanager
    def entering(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        try:
            yield
        finally:
            self.frame = outer
