"""Variables, functions and types, as the project defines them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from perflint.core.events import Loop
from perflint.trace.julia.machine.objects import Thing
from perflint.trace.julia.parsing.syntax import Node


@dataclass(slots=True, eq=False)
class Scope:
    """A module, which has no parent, or a local scope."""

    parent: Scope | None = None
    loops: tuple[Loop, ...] = ()  # those that were running when it was entered
    variables: dict[str, Thing] = field(default_factory=dict)
    global_names: set[str] = field(default_factory=set)
    used: list[Scope] = field(default_factory=list)  # modules whose names it sees
    outer: Scope | None = None  # the module around a module
    in_function: bool = False

    def child(self, loops: tuple[Loop, ...], function: bool = False) -> Scope:
        inherited = set() if function else set(self.global_names)
        return Scope(self, loops, {}, inherited, in_function=function or self.in_function)

    @property
    def module(self) -> Scope:
        scope = self
        while scope.parent:
            scope = scope.parent
        return scope

    def holder(self, name: str) -> Scope | None:
        """The scope in which reading a name finds it."""
        scope = self
        while name not in scope.variables:
            if scope.parent is None:
                return scope._exporter(name)
            scope = scope.parent
        return scope

    def find(self, name: str) -> Thing | None:
        holder = self.holder(name)
        return holder.variables[name] if holder else None

    def home(self, name: str) -> Scope:
        """The scope in which assigning to a name binds it."""
        if name in self.global_names:
            return self.module
        holder = self.holder(name)
        # A top-level loop updates globals in the REPL and in notebooks, and is written to do so.
        if holder and (holder.parent or (holder is self.module and not self.in_function)):
            return holder
        return self

    def _exporter(self, name: str) -> Scope | None:
        modules = list(self.used)
        for module in modules:
            if name in module.variables:
                return module
            modules.extend(other for other in module.used if other not in modules)
        return None


class Method(NamedTuple):
    node: Node
    scope: Scope


@dataclass(slots=True, eq=False)
class Function:
    """A generic function, a closure (which has no name) or a type."""

    name: str
    methods: list[Method] = field(default_factory=list)
    struct: Method | None = None
