"""What the interpreter is given: the rules of the language, and the domains that watch it.

Each domain has one implementation, which is called at fixed places. Most hooks return a value,
and their order matters. `roots/assembly.py` puts the parts together.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from perflint.core.command import Setting
    from perflint.core.data import Data
    from perflint.core.events import Grow, Retain
    from perflint.core.spans import Span
    from perflint.core.values import Unknown, Value
    from perflint.models.library import Call as Model
    from perflint.trace.python.domains.data.arrays import Array
    from perflint.trace.python.machine.frames import Flow, Pass
    from perflint.trace.python.machine.interpreter import Interpreter
    from perflint.trace.python.machine.objects import Call, Iteration, Obj, Object
    from perflint.trace.python.parsing import syntax
    from perflint.trace.python.semantics import containers
    from perflint.trace.python.semantics.imports import Importer


class Hotness(Protocol):
    """How often a line runs."""

    def classify(self, node: syntax.For, seen: Iteration) -> Iteration:
        """What a loop runs over, with the kind of loop that its code shows it to be."""

    def around(self, node: syntax.For, seen: Iteration) -> AbstractContextManager[None]:
        """Encloses a loop, which may show the one around it to turn slowly."""

    def trips_of(self, node: syntax.While) -> Value:
        """How many passes a loop makes, as far as its test says."""

    def entered(self, node: syntax.For | syntax.While, seen: Iteration) -> None:
        """A pass begins."""

    def ended(self, loop: Pass) -> None:
        """All of a loop's passes are over."""

    def first_arm_first(self, node: syntax.If) -> syntax.If:
        """The branch, turned round if the first pass would take its second arm."""

    def holds_later(self, node: syntax.If) -> bool:
        """Whether a test that is false now may hold on a later pass."""

    def runs_once(self, node: syntax.If, holds: bool | None) -> bool:
        """Whether only the first pass takes the first arm."""

    def undecided(self, node: syntax.If) -> None:
        """Both arms are about to be run."""

    def rare_arm(self, node: syntax.If, test: Obj) -> bool | None:
        """The outcome of a test that is the exception, if the code shows one."""


class Ranks(Protocol):
    """Which ranks run a line, and whether they run it together."""

    def named(self, name: str, value: Obj) -> Obj:
        """A value that is bound to a name or read under one."""

    def returned(self, function: str, call: Call, value: Obj) -> Obj:
        """What a call gave."""

    def tested(self, value: Obj) -> Obj:
        """An operand of a test."""

    def picks_first(self, op: str, left: Obj, right: Obj) -> bool:
        """Whether an undecided comparison holds on the first rank alone."""

    def decorated(self, function: Obj, decorator: syntax.Expr) -> Obj | None:
        """A function under a decorator that was not followed, if that is one for ranks."""

    def in_turn(self, manager: syntax.Expr) -> AbstractContextManager[None] | None:
        """What encloses a `with` block, if the first rank runs it before the others."""

    def branched(self, test: Obj) -> None:
        """An `if` has made its test."""

    def passed_over(self, block: syntax.Block) -> None:
        """An `if` certainly does not take this arm."""

    def followers_take(self, arm: tuple[int, int]) -> None:
        """Every rank but the first takes this arm."""

    def reached(self, node: syntax.While) -> None:
        """A loop begins, in which ranks may wait for one another."""


class Memory(Protocol):
    """What loops keep, grow and let go."""

    has_buffers: bool  # a large one was allocated, and may be reusable

    def assigning(self, target: syntax.Expr, expression: syntax.Expr, value: Obj) -> None:
        """`target = expression`, before the target is bound."""

    def adding(self, target: syntax.Expr, expression: syntax.Expr, term: Obj, total: Obj) -> None:
        """`target += term`."""

    def note_item(self, target: syntax.Expr) -> None:
        """A loop binds its own variables."""

    def setting_attribute(self, owner: Obj, name: str, value: Obj) -> None:
        """`owner.name = value`."""

    def store(self, target: containers.Sequence, item: Obj, span: Span, site: Span | None) -> Obj:
        """An item goes into a list. Returns the item as the list holds it."""

    def store_at(self, owner: Obj, key: Obj, value: Obj, span: Span) -> Obj:
        """`owner[key] = value`. Returns the value as the container holds it."""

    def keep_under(
        self, owner: containers.Dictionary | containers.Sequence, key: Obj, value: Obj, span: Span
    ) -> Obj:
        """The same, for a key that is not known."""

    def defaulted(self, owner: containers.Dictionary, key: Obj, value: Obj, span: Span) -> None:
        """`owner.setdefault(key, value)` in a loop."""

    def records_in(self, item: Obj, count: Value, passes: list[Pass], span: Span) -> Data | None:
        """What a container amounts to when an item is added on each pass of these loops."""

    def overwrite(self, record: Obj, key: Obj, value: Obj) -> None:
        """A part of a record is replaced."""

    def trim(self, container: object, empties: bool = False) -> None:
        """Items leave a container."""

    def emptied(self, container: Obj) -> None:
        """A container is cleared in place."""

    def unless_trimmed(self, event: Grow | Retain, holder: object, passes: list[Pass]) -> None:
        """Emit an event that is withdrawn if items ever leave its container."""

    def escape(self, *values: Obj) -> None:
        """Something keeps values beyond this pass."""

    def hand_over(self, value: Obj) -> None:
        """A value goes to code that may well call backward() on it."""

    def cut(self, tape: object) -> None:
        """A tensor leaves the autograd graph in place."""

    def back_propagated(self, reached: set[Any]) -> None:
        """backward() has passed through these places in the autograd graph."""

    def first_pass_only(self) -> AbstractContextManager[None]:
        """Encloses code that gives variables their first values, and renews none."""

    def statement_ended(self) -> None:
        """The last reference to something may have gone."""

    def finish(self) -> None:
        """The program has ended."""


class Tensors(Protocol):
    """Arrays, networks, devices and gradients."""

    def is_network(self, value: Obj) -> bool: ...

    def run_network(self, network: Obj, call: Call, forward: Callable[[], Obj]) -> Obj:
        """Call a model, whose own code `forward` runs."""

    def calling(self, node: syntax.Call) -> None:
        """A method is about to be called."""

    def setting_attribute(self, name: str, value: Obj) -> None:
        """An attribute is assigned."""

    def on_device(self, manager: Obj, source: syntax.Expr) -> AbstractContextManager[None] | None:
        """What encloses a `with` block, if it is given a device."""

    def multiply(self, left: Value, right: Value, span: Span) -> Value:
        """`@` on values of unknown type."""

    def call_method(self, array: Array, name: str, call: Call) -> Obj:
        """A method of an array, a tensor or a frame."""

    def arithmetic(self, array: Array, op: str, operands: list[Obj], span: Span) -> Obj:
        """A binary operator of which an array is an operand."""

    def filling(self, array: Array, key: Obj) -> None:
        """A loop assigns into a blank array."""

    def count_in_file(self, data: Data | None, what: str) -> Value | None:
        """The "edges" or "nodes" of what was unpickled, if it is declared to be a graph."""

    def mode(self) -> object:
        """Whatever makes the same call give another result, such as gradients being off."""


class Stated(Protocol):
    """The counts that the job is given, for where the trace loses them."""

    def read(self, node: syntax.Expr, name: str, found: Obj) -> Obj:
        """What a look-up such as `cfg.data.workers` gives, where the trace had `found`."""

    def written(self, target: syntax.Expr, name: str, value: Obj) -> None:
        """An attribute or an item is assigned."""

    def handed_over(self, callee: str, call: Call, receiver: Obj | None = None) -> None:
        """Arguments go to code that is not followed. `callee` is dotted if it is a library's."""

    def note_config(self, path: str | None) -> None:
        """The program reads a config file. One that cannot be read may override the others."""

    def note_loader(self, count: Setting) -> None:
        """The program makes a loader."""


@dataclass(frozen=True, slots=True)
class Rules:
    # The language.
    evaluators: Mapping[type, Callable[[Interpreter, Any], Obj]]
    execute: Callable[[Interpreter, syntax.Block], Flow]
    assign: Callable[[Interpreter, syntax.Expr, Obj], None]
    explore: Callable[[Interpreter, Sequence[Callable[[], Flow]]], Flow]
    scalar_attribute: Callable[[Interpreter, Value, str, Span], Obj | None]
    scalar_item: Callable[[Value, Obj], Obj]
    importer: Callable[[Interpreter], Importer]
    # Calls that leave the project.
    call_library: Callable[[Interpreter, str, Call, Object | None], Obj]
    apply_model: Callable[[Interpreter, str, Model, Call, Obj | None, Object | None], Obj | None]
    call_unknown: Callable[[Interpreter, Value, Call], Obj]
    call_unknown_method: Callable[[Interpreter, Obj, str, Unknown, Call], Obj]
    # The domains.
    hotness: Callable[[Interpreter], Hotness]
    ranks: Callable[[Interpreter], Ranks]
    memory: Callable[[Interpreter], Memory]
    tensors: Callable[[Interpreter], Tensors]
    stated: Callable[[Interpreter], Stated]
    # The frameworks. The first loads those of a package; the others apply whatever is imported.
    load_frameworks: Callable[[str], None]
    imported: Callable[[Interpreter, str], None]  # a module of the project, by its path
    builds_in_shards: Callable[[Interpreter], bool]  # no rank holds the whole of a loaded model
