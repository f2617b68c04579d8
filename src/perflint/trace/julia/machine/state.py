"""The state of one run of the interpreter, and the evaluation of a node."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from perflint.core.data import Data
from perflint.core.events import Compute, Loop
from perflint.core.job import Cause, Gap
from perflint.core.rates import FIT, PRINTED_LINE, THREADED_CALL
from perflint.core.spans import Span
from perflint.core.values import Value
from perflint.models.julia import julia_models
from perflint.trace.context import Tracing
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    Cell,
    Kind,
    Thing,
    cells_of,
    join,
    varying,
)
from perflint.trace.julia.machine.pending_events import Claim, Ledger
from perflint.trace.julia.machine.process import Process
from perflint.trace.julia.machine.scopes import Function, Method, Scope
from perflint.trace.julia.parsing.syntax import EMPTY, Form, Node, Source

MOST_STEPS = 300_000
Rule: TypeAlias = Callable[["Machine", Node, Scope], Thing]
_Write: TypeAlias = tuple[dict[str, Thing], str, Thing | None]


class OutOfSteps(Exception):
    """The budget that keeps a run short and deterministic is spent."""


@dataclass(slots=True)
class Frame:
    """One call of a project function, or the top level."""

    node: Node | None = None
    outer_loops: int = 0  # how many loops were running at the call
    returns: list[Thing] = field(default_factory=list)
    leaving: str = ""  # the jump that is under way: return, break, continue or throw
    ends: list[tuple[Thing, int, int]] = field(default_factory=list)  # what `end` refers to


@dataclass(slots=True)
class Pass:
    """What is known of a running loop besides its Loop."""

    counts: bool = False  # it only repeats its body, whose work does not depend on a position
    threaded: bool = False
    body: Node = EMPTY
    waits: bool = False  # a pass waits for the network or a timer
    runs: bool = False  # a pass starts another program
    holds_epochs: bool = False  # a pass is a whole training
    in_parts: bool = False  # each pass is given a chunk of the work
    sweeps: bool = False  # a pass visits every sample of the same array
    item: Cell | None = None  # the identity of the loop variable's value
    fresh: frozenset[str] = frozenset()  # variables that each pass sets before it reads them
    scope: Scope | None = None  # of the body
    began: int = 0  # the interpreter's step count
    steps: int = 0  # how much code a pass runs, in the interpreter's steps
    arms: int = 0  # how many undecided branches deep the loop is
    calls: int = 0  # how many calls deep the loop is
    saves: bool = False  # it writes a whole file
    written: set[str | Cell] = field(default_factory=set)  # the paths that a pass may write
    calls_back: bool = False  # a pass calls a function that the caller supplies, of any cost
    nests: int = 0  # how many levels of loops a pass runs
    infers: bool = False  # a pass runs a trained model forwards
    trains: bool = False
    fits: bool = False  # a pass gives training data to a library
    solves: bool = False  # a pass factorises a matrix, which dwarfs the copy of a slice
    heavy: bool = False  # a pass runs a native routine that dwarfs its temporaries


class Uses(NamedTuple):
    """What a function's code shows of the variables and fields that it names."""

    arrays: set[str]
    collections: set[str]  # measured, indexed or reduced, so arrays if they are also computed with


class Machine:
    def __init__(self, rules: Mapping[Form, Rule], process: Process, tracing: Tracing) -> None:
        self.tracing, self.models, self.ledger = tracing, julia_models(), Ledger()
        self.process, self.timeline = process, process.timeline
        self.frames = [Frame()]
        self.passes: dict[Loop, Pass] = {}
        self.sources: dict[str, Source] = {}
        self.unstable: set[str] = set()
        self.including: list[str] = []
        self.extensions: dict[str, Function] = {}  # the project's methods of libraries' functions
        self.defined: dict[Span, Method] = {}
        self.spliced: dict[Span, Thing] = {}  # what each `$` under @everywhere stands for
        self.worker_lists: dict[Cell, list[Process]] = {}  # what each `addprocs` returned
        self.swept: set[Data] = set()  # files whose contents some loop works through
        self.visits: Counter[Span] = Counter()
        self.spent: Counter[Span] = Counter()  # steps, by method
        self.updating: tuple[str, Thing] | None = None  # the item being assigned to, and its value
        self.uses: dict[Span, Uses] = {}  # by function
        self.definitions: dict[Span, dict[str, Node | None]] = {}  # by function, its named tests
        self.selective_within = 0  # how many loops lie outside a test that only some passes meet
        self.first_pass = False  # under a test of whether this is the first pass of the loop
        self.differentiating = False
        self.testing = False
        self.in_threads = False
        self.side_by_side: Value | None = None  # how many `@async` tasks run this code at once
        self.declaring = False  # only definitions are wanted: no loops, and no project calls
        self.steps = 0
        self._rules = rules
        self._journals: list[list[_Write]] = []

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @property
    def loops(self) -> tuple[Loop, ...]:
        return self.timeline.place.loops

    @property
    def body(self) -> Node | None:
        """The function that is running, or else the file."""
        return self.frame.node or (
            self.sources[self.including[-1]].tree if self.including else None
        )

    def evaluate(self, node: Node, scope: Scope) -> Thing:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise OutOfSteps
        rule = self._rules.get(node.form)
        return rule(self, node, scope) if rule else ANYTHING

    def cell(self) -> Cell:
        return Cell(self.loops)

    def unknown(self, sources: Sequence[Thing] = ()) -> Thing:
        """A value made from others in a way that we cannot see, and which may hold them."""
        varies = varying(sources)
        return Thing(
            Kind.UNKNOWN, varies=varies, shape_varies=varies, cell=self.cell(),
            holds=cells_of(sources),
        )  # fmt: skip

    def write(self, table: dict[str, Thing], key: str, thing: Thing) -> None:
        """Set a variable or a field, in a way that an undecided branch can undo."""
        if self._journals:
            self._journals[-1].append((table, key, table.get(key)))
        table[key] = thing

    def branch(self, arms: Sequence[Callable[[], Thing]]) -> Thing:
        """Run each arm from the same state, and join the states of those that go on."""
        number, frame = self.timeline.tick(), self.frame
        tables: dict[int, dict[str, Thing]] = {}
        outcomes: list[tuple[Thing, dict[tuple[int, str], Thing]]] = []
        jumps = []
        for index, arm in enumerate(arms):
            self._journals.append([])
            try:
                with self.timeline.arm(number, index):
                    result = arm()
            finally:
                journal = self._journals.pop()
            written = {(id(table), key): table[key] for table, key, _ in journal}
            for table, key, before in reversed(journal):
                tables[id(table)] = table
                if before is None:
                    table.pop(key, None)
                else:
                    table[key] = before
            if frame.leaving:
                jumps.append(frame.leaving)
            else:
                outcomes.append((result, written))
            frame.leaving = ""
        if not outcomes:
            frame.leaving = min(jumps, key=("continue", "break", "return", "throw").index)
            return ANYTHING
        for place in dict.fromkeys(place for _, written in outcomes for place in written):
            table, key = tables[place[0]], place[1]
            options = (written.get(place) or table.get(key) for _, written in outcomes)
            self.write(table, key, join([option for option in options if option]))
        return join([result for result, _ in outcomes])

    @contextmanager
    def having(self, **state: Any) -> Iterator[None]:
        """Set attributes of the machine for a while."""
        before = {name: getattr(self, name) for name in state}
        vars(self).update(state)
        try:
            yield
        finally:
            vars(self).update(before)

    def compute(
        self,
        span: Span,
        label: str,
        runtime: str = "",
        solves: bool = False,
        of_network: bool = False,
        too_small: bool = False,
    ) -> None:
        pool = self.process.pool(runtime, self.tracing.catalogue) if runtime else None
        event = self.timeline.emit(Compute(span=span, label=label, pool=pool))
        if pool:
            whole = FIT if of_network and not self.loops else THREADED_CALL
            idles = too_small or (of_network and not self.process.has_wide_layers)
            self.timeline.spend(span, 0 if idles else whole.seconds, pool.runtime, is_unsized=True)
        if not runtime and self.loops and (state := self.passes[self.loops[-1]]).threaded:
            busy = Claim(
                event, self.timeline.body, None, lambda: not state.waits or state.nests > 0
            )
            self.ledger.claims.append(busy)
        if runtime and self.loops:
            self.passes[self.loops[-1]].heavy = True
            self.passes[self.loops[-1]].solves |= solves

    def note_heavy_work(self, what: str) -> None:
        """Every pass of the running loops does something beside which a small array is lost."""
        place = self.timeline.place
        work = (what, place._replace(calls=()))
        for loop in self.loops[place.rare_within :]:
            if work not in loop.heavy_work:
                loop.heavy_work += (work,)

    def note_print(self, span: Span) -> None:
        """What is printed only under a test, such as `verbose`, may slow no pass."""
        if self.loops and len(self.timeline.place.arms) == self.passes[self.loops[-1]].arms:
            self.timeline.spend(span, PRINTED_LINE.seconds)

    def gap(
        self, span: Span | None, reason: str, hint: str = "", cause: Cause = Cause.PROGRAM
    ) -> None:
        if not self.declaring:
            self.tracing.job.note(Gap(span, reason, hint, cause))

    def text(self, node: Node) -> str:
        """A node as it was written, if it fits on a line; else its first line."""
        span, source = node.span, self.sources.get(node.span.path)
        if source is None:
            return ""
        line = source.lines[span.line - 1]
        whole = span.line == span.end_line
        return line[span.column - 1 : span.end_column - 1] if whole else line[span.column - 1 :]
