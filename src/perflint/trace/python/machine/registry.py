"""Mechanisms that the model vocabulary cannot express, by qualified name."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from perflint.core.job import Group
    from perflint.core.spans import Span
    from perflint.trace.python.machine.interpreter import Interpreter
    from perflint.trace.python.machine.objects import Call, Obj
    from perflint.trace.python.semantics.classes import Class, Instance

Handler = TypeVar("Handler")

# Functions and constructors. A method is "Type.method", and gets its receiver first.
CALLS: dict[str, Callable[[Interpreter, Call], Obj]] = {}
# Names that are read and not called, such as `os.environ`.
VALUES: dict[str, Callable[[Interpreter, Span], Obj]] = {}
# Names that code assigns to, such as a library's settings.
SETTERS: dict[str, Callable[[Interpreter, Obj, Span], None]] = {}
# Attributes of a path, such as `parent`.
VALUES_OF_PATHS: dict[str, Callable[[Interpreter, Obj], Obj]] = {}
# What a library's class does to an instance of the project's subclass on construction.
CONSTRUCTORS: dict[str, Callable[[Interpreter, Instance, Call], None]] = {}
# Class methods that the project's subclasses inherit. Each gets the subclass first.
CLASS_METHODS: dict[str, Callable[[Interpreter, Call], Obj]] = {}
# Attributes that a library gives the project's classes. None means that a class has none.
CLASS_ATTRIBUTES: dict[str, Callable[[Interpreter, Class], Obj | None]] = {}
# Statements that only a framework can run, such as a notebook's line of shell.
STATEMENTS: dict[type, Callable[[Interpreter, Any], None]] = {}


def _into(table: dict[str, Handler]) -> Callable[..., Callable[[Handler], Handler]]:
    def named(*names: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            table.update(dict.fromkeys(names, handler))
            return handler

        return register

    return named


intrinsic = _into(CALLS)
intrinsic_value = _into(VALUES)
intrinsic_setter = _into(SETTERS)
base_constructor = _into(CONSTRUCTORS)
class_method = _into(CLASS_METHODS)
class_attribute = _into(CLASS_ATTRIBUTES)


class Swept(Exception):
    """The running script stands for several runs that take turns, each to be traced afresh."""

    def __init__(self, runs: int) -> None:
        self.runs = runs


class Relaunch(Exception):
    """The running script executes itself again as a group of ranks."""

    def __init__(self, group: Group) -> None:
        self.group = group
