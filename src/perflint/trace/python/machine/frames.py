"""Scopes, call frames and the ways in which a block can end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import TYPE_CHECKING

from perflint.core.data import Data
from perflint.core.events import Loop
from perflint.core.job import Group
from perflint.core.spans import Span
from perflint.core.values import Origin
from perflint.trace.python.machine.objects import Obj
from perflint.trace.python.machine.store import Slots
from perflint.trace.python.parsing import queries, syntax

if TYPE_CHECKING:
    from perflint.trace.python.semantics.classes import Class
    from perflint.trace.python.semantics.functions import Function, Generator
    from perflint.trace.python.semantics.imports import Module


class Flow(IntEnum):
    """In the order of how much of the program it leaves."""

    NEXT = auto()
    CONTINUE = auto()
    BREAK = auto()
    RETURN = auto()
    FAIL = auto()  # an exception, or an exit with an error
    EXIT = auto()


NEXT = Flow.NEXT  # looking up a member is slow


class Unwind(Exception):
    """Ends the current statement from inside an expression."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow


@dataclass(slots=True, eq=False)
class Scope:
    names: Slots
    parent: Scope | None = None
    outer: dict[str, Scope] | None = None  # where `global` and `nonlocal` names live


@dataclass(slots=True, eq=False)
class Frame:
    module: Module
    scope: Scope
    body: syntax.Block = ()
    function: Function | None = None
    receiver: Obj | None = None  # the first argument, for `super()`
    statement: syntax.Statement | None = None
    in_class: Class | None = None  # whose body this is
    returns: list[Obj] = field(default_factory=list)
    lone_return: int | None = None  # which of them only one rank comes to
    generator: Generator | None = None
    on_yield: Callable[[Obj], None] | None = None


@dataclass(slots=True, eq=False)
class Pass:
    """A loop that is being run."""

    loop: Loop
    origin: Origin  # behind every value that differs from pass to pass
    frame: Frame
    body: syntax.Block = ()
    unrolled: bool = False  # its body runs once for each item, so nothing is multiplied
    source: Data | None = None
    arms: int = 0  # how many undecided branches were open when it began
    trains: bool = False  # it calls backward()
    is_open_ended: bool = False  # it runs until a test fails, or once for each file of a folder
    # Workers that `next()` woke, and that stay busy until the loop ends.
    feeding: dict[object, tuple[Group, ...]] = field(default_factory=dict)
    at_end: list[Callable[[], None]] = field(default_factory=list)


def is_called(frame: Frame, span: Span) -> bool:
    """Whether the running statement calls what stands at a place."""
    calls = (each for each in queries.walk(frame.statement) if type(each) is syntax.Call)
    return any(each.function.at == span[1:] for each in calls)
