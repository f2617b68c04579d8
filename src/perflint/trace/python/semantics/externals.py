"""Names and objects that belong to libraries, and the application of their models."""

from __future__ import annotations

import builtins
import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from perflint.core.data import Data, DataKind
from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Bounds, Const, Unknown, Value
from perflint.models.library import Call as Model
from perflint.trace.python.machine.objects import Call, Iteration, Obj, Object, string, unknown_from
from perflint.trace.python.machine.registry import CALLS, SETTERS, VALUES
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.containers import Dictionary, Perhaps

if TYPE_CHECKING:
    from perflint.trace.python.domains.workers.pools import Workers
    from perflint.trace.python.machine.interpreter import Interpreter

LONGEST_NAME = 8


class External(Object):
    """A dotted name outside the project, in the spelling that models use."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, External) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    @staticmethod
    @lru_cache(maxsize=1024)
    def builtin(name: str) -> Obj:
        if not hasattr(builtins, name):
            return Unknown(f"`{name}` was not seen to be defined")
        return External(f"builtins.{name}")

    @staticmethod
    def named(vm: Interpreter, name: str, span: Span) -> Obj:
        name = vm.canonical(name)
        if name in VALUES:
            return VALUES[name](vm, span)
        model = vm.model(name)
        if model is not None and model.attribute:
            return apply(vm, name, model, Call(span)) or UNKNOWN
        return External(name) if name.count(".") < LONGEST_NAME else UNKNOWN

    def is_in(self, packages: tuple[str, ...]) -> bool:
        package, dot, _ = self.name.partition(".")
        return bool(dot) and package in packages

    def provides(self, vm: Interpreter, name: str) -> bool:
        """Whether a star import of this module is known to bring a name."""
        qualified = vm.tracing.catalogue.canonical(f"{self.name}.{name}")
        model = vm.model(qualified)
        return qualified in CALLS or qualified in VALUES or bool(model and qualified in model.names)

    def describe(self) -> str:
        return self.name.removeprefix("builtins.")

    def is_certain(self) -> bool:
        return self.name.rpartition(".")[2][:1].isupper() or self.name.count(".") < 2

    def truth(self) -> bool | None:
        return True if "." not in self.name else None

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return External.named(vm, f"{self.name}.{name}", span)

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        if setter := SETTERS.get(f"{self.name}.{name}"):
            setter(vm, value, span)

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        indexing = f"{self.name}.__getitem__"
        if (model := vm.model(indexing)) and indexing in model.names:
            return apply(vm, indexing, model, Call(span, [key])) or UNKNOWN
        return self if self.is_certain() else unknown_from(key)  # Dataset[T], Optional[int]

    def call(self, vm: Interpreter, call: Call) -> Obj:
        if handler := CALLS.get(self.name):
            return handler(vm, call)
        owner, _, method = self.name.rpartition(".")
        if call.args and hasattr(call.args[0], "cls") and owner.rpartition(".")[2][:1].isupper():
            # Base.method(self, ...)
            from perflint.trace.python.semantics.classes import Instance, base_attribute

            if isinstance(call.args[0], Instance) and owner in call.args[0].cls.library_bases(vm):
                inherited = base_attribute(vm, call.args[0], method, call.span)
                return vm.call(inherited, call.without_first())
        return construct(vm, self.name, call)


class LibraryObject(Object):
    """What a library's call returned. It remembers the arguments, which its methods may need."""

    width = math.inf  # as a layer, the most numbers that it gives for each sample

    def __init__(
        self, vm: Interpreter, types: tuple[str, ...], owner: Object | None = None
    ) -> None:
        self.types = types
        self.owner = owner or self  # the project's instance, if this is its base
        self.fields = vm.store.slots(keyed=True)
        self.sites: dict[str, Span] = {}
        self.held: list[Obj] = []  # arguments that have no name in the model
        self.is_open = False
        self.span: Span | None = None  # the call that made it
        # The thread that made it for itself. What is made only once is there for all of them.
        self.maker = None if vm.timeline.place.rare_within else vm.timeline
        self.made_in = vm.passes[-1] if vm.passes else None
        self.modelled = False
        self.data: Data | None = None
        self.table: Data | None = None  # the file of whose every row it has some columns
        self.workers: Workers | None = None
        self.passes: LoopKind | None = None  # what a loop over it is
        self.on_exit: Callable[[], None] | None = None

    @staticmethod
    def of_types(vm: Interpreter, names: list[str], owner: Object | None = None) -> LibraryObject:
        """An object with the methods of these types, and of the types that those return."""
        types = list(names)
        for name in types:
            model = vm.model(name)
            if model and model.returns.type and model.returns.type not in types:
                types.append(model.returns.type)
        made = LibraryObject(vm, tuple(types), owner)
        models = [model for name in types if (model := vm.model(name))]
        made.modelled = bool(models)
        if any(model.returns.batches for model in models):
            made.passes = LoopKind.BATCHES
        elif any(model.returns.few for model in models):
            made.passes = LoopKind.STRUCTURE
        return made

    def remember(self, arguments: Arguments) -> None:
        for name, given in arguments.named().items():
            self.fields[name] = given.value
            if given.site is not None:
                self.sites[name] = given.site
        self.held = arguments.call.args[len(arguments.params) :]
        self.is_open, self.span = arguments.call.more_keywords, arguments.call.span

    def reconfigure(self, vm: Interpreter, arguments: Arguments) -> None:
        for name, given in arguments.named().items():
            value, before, span = given.value, self.fields.get(name), arguments.call.span
            if isinstance(before, Dictionary):  # a table of options is added to, and not replaced
                value = before.operate(vm, "|", before, value, span) or value
            self.set_attribute(vm, name, value, span)
            if given.site is not None:
                self.sites[name] = given.site
        self.is_open |= arguments.call.more_keywords

    def describe(self) -> str:
        return f"the result of {self.types[0]}()"

    def is_certain(self) -> bool:
        return self.modelled or self.types[0].rpartition(".")[2][:1].isupper()

    def truth(self) -> bool | None:
        return True if self.modelled else None

    def member(self, vm: Interpreter, name: str) -> tuple[str, Model | None] | None:
        """The qualified name of a modelled method or attribute, with its model if it is data."""
        for owner in self.types:
            qualified = f"{owner}.{name}"
            if qualified in CALLS:
                return qualified, None
            if (model := vm.model(qualified)) and not _is_sibling(vm, owner, qualified, model):
                return qualified, model
        return None

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        found: Obj | None = self.fields.get(name)
        if found is not None:
            return found.value if isinstance(found, Perhaps) else found
        member = self.member(vm, name)
        if member is None:
            return unknown_from(self, reason=f"`{name}` of {self.describe()} is not modelled")
        if member[1] is not None and member[1].attribute:
            return apply(vm, member[0], member[1], Call(span), self.owner) or UNKNOWN
        return Method(self.owner, *member)

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        vm.store.put(self.fields, name, value)
        self.sites.pop(name, None)

    def call(self, vm: Interpreter, call: Call) -> Obj:
        if member := self.member(vm, "__call__"):
            return Method(self.owner, *member).call(vm, call)
        if vm.tensors.is_network(self):
            return vm.tensors.run_network(self, call, lambda: self._forward(vm, call))
        return unknown_from(self, *call.everything())

    def _forward(self, vm: Interpreter, call: Call) -> Obj:
        wrapped = next(filter(None, map(self.fields.get, ("forward", "module", "model"))), None)
        return UNKNOWN if wrapped is None else vm.call(wrapped, call)

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        if member := self.member(vm, "__getitem__"):
            return Method(self.owner, *member).call(vm, Call(span, [key]))
        if self.table is not None and string(key) and self.member(vm, "to_list"):
            column = LibraryObject.of_types(vm, list(self.types))
            column.table = self.table
            return column
        return unknown_from(self, key)

    def unpack(self, vm: Interpreter, count: int, span: Span) -> list[Obj] | None:
        _, model = self.member(vm, "__getitem__") or ("", None)
        if model is None or not model.returns.type or self.passes is not None:
            return None
        return [self.item(vm, Const(position), span) for position in range(count)]

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        if self.workers is not None and self.passes is LoopKind.BATCHES:
            return self.workers.iterate(vm, span)
        trips: Value = Bounds(0, 64) if self.passes is LoopKind.STRUCTURE else UNKNOWN
        source = self.data if self.data and self.data.kind is DataKind.OBJECTS else None
        return Iteration(
            (unknown_from(self),), trips, kind=self.passes or LoopKind.PLAIN, source=source
        )

    def length(self, vm: Interpreter, span: Span) -> Value:
        return Bounds(0, math.inf)

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        body(self)
        if self.workers is not None:
            self.workers.rest(vm)
        if self.on_exit is not None:
            self.on_exit()

    def parts(self) -> Iterable[Obj]:
        return [*self.fields.values(), *self.held]


class Method(Object):
    def __init__(self, receiver: Obj, name: str, model: Model | None) -> None:
        self.receiver, self.name, self.model = receiver, name, model

    def describe(self) -> str:
        return self.name

    def is_certain(self) -> bool:
        return False

    def truth(self) -> bool | None:
        return None

    def call(self, vm: Interpreter, call: Call) -> Obj:
        if self.model is None:
            return CALLS[self.name](vm, call.with_first(self.receiver))
        result = apply(vm, self.name, self.model, call, self.receiver)
        return result or unknown_from(self.receiver, *call.everything())

    def parts(self) -> Iterable[Obj]:
        return [self.receiver]


def _is_sibling(vm: Interpreter, maker: str, qualified: str, model: Model) -> bool:
    """Whether a pattern for a package's functions took a member of what one made for another."""
    is_function = maker.rpartition(".")[2][:1].islower()
    return is_function and qualified not in model.names and vm.model(maker) is model


def library_part(value: Obj | None) -> LibraryObject | None:
    """A library's object, or the library's part of an instance of the project's subclass."""
    part = getattr(value, "base", value)
    return part if isinstance(part, LibraryObject) else None


def construct(vm: Interpreter, name: str, call: Call, owner: Object | None = None) -> Obj:
    """Call a library's function or class."""
    return vm.rules.call_library(vm, name, call, owner)


def new_object(
    vm: Interpreter, name: str, arguments: Arguments, owner: Object | None = None
) -> LibraryObject:
    inherited = library_part(owner)
    made = LibraryObject.of_types(vm, [name, *(inherited.types if inherited else ())], owner)
    made.remember(arguments)
    made.origin = arguments.call.unknown().origin
    return made


def apply(
    vm: Interpreter,
    name: str,
    model: Model,
    call: Call,
    receiver: Obj | None = None,
    owner: Object | None = None,
) -> Obj | None:
    """Do what a model says. None means that it says nothing of the result."""
    return vm.rules.apply_model(vm, name, model, call, receiver, owner)
