"""The project's classes and their instances, which may extend a library's."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Bounds, Const, Origin, Trait, Unknown, Value
from perflint.trace.python.machine.frames import Frame, Scope
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Either,
    Iteration,
    Native,
    Obj,
    Object,
    scalar,
    truth,
    unknown_from,
)
from perflint.trace.python.machine.registry import CLASS_ATTRIBUTES, CLASS_METHODS, CONSTRUCTORS
from perflint.trace.python.parsing import syntax
from perflint.trace.python.semantics.containers import OTHER_KEYS, Dictionary, Perhaps
from perflint.trace.python.semantics.externals import External, LibraryObject, construct
from perflint.trace.python.semantics.functions import (
    Bound,
    Function,
    Wrapped,
    as_decorator,
    underlying,
)
from perflint.trace.python.semantics.passes import looping, varying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

# Layers nested deeper than this start no workers and hold no data, and are most of a model's code.
DEEPEST_LAYER = 2
_INERT_BASES = ("builtins.object", "abc.", "typing.", "typing_extensions.")


@dataclass(slots=True)
class _Layers:
    depth: int = 0  # of the networks that are being built or run


class Class(Object):
    """A class. Its body runs when something first looks inside."""

    def __init__(self, vm: Interpreter, node: syntax.Class) -> None:
        self.node, self.module, self.outer = node, vm.frame.module, vm.frame.scope
        self.scope = Scope(vm.store.slots(), self.outer)
        # Replaces the default construction, as a dataclass's decorator does.
        self.constructor: Callable[[Interpreter, Instance, Call], None] | None = None
        self._described: Obj | None = None  # `__dataclass_fields__`
        self._bases: list[Obj] | None = None
        self._lineage: list[Obj] = [self]

    def describe(self) -> str:
        return self.node.name

    def lineage(self, vm: Interpreter) -> list[Obj]:
        """The class and its ancestors in look-up order. Those from libraries are not expanded."""
        if self._bases is None:
            self._bases = []
            with vm.entering(Frame(self.module, self.outer)):
                self._bases = [vm.evaluate(base) for base in self.node.bases]
            line: list[Obj] = [self]
            for base in self._bases:
                base = base.options[0] if isinstance(base, Either) else base
                name = base.name if isinstance(base, External) else ""
                if name.startswith(_INERT_BASES) and name not in CONSTRUCTORS:
                    continue
                for ancestor in base.lineage(vm) if isinstance(base, Class) else [base]:
                    # A shared ancestor comes after everything that extends it.
                    line = [each for each in line if each != ancestor or each is self]
                    line += [] if ancestor is self else [ancestor]
            self._lineage = line
            # The body's writes must outlive whatever branch happened to look first.
            born, self.scope.names.born = self.scope.names.born, 2**62
            with vm.entering(Frame(self.module, self.scope, in_class=self)), vm.only_once():
                vm.execute(self.node.body)
            self.scope.names.born = born
        return self._lineage

    def library_bases(self, vm: Interpreter) -> list[str]:
        return [base.name for base in self.lineage(vm) if isinstance(base, External)]

    def is_closed(self, vm: Interpreter) -> bool:
        """Whether every ancestor is the project's own."""
        return all(isinstance(ancestor, Class) for ancestor in self.lineage(vm))

    def find(self, vm: Interpreter, name: str, after: Class | None = None) -> Obj | None:
        """What the project's classes define under a name."""
        line = self.lineage(vm)
        for ancestor in line[line.index(after) + 1 :] if after in line else line:
            if isinstance(ancestor, Class) and name in ancestor.scope.names:
                found: Obj = ancestor.scope.names[name]
                return found
        return None

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("__name__", "__qualname__"):
            return Const(self.node.name)
        if name == "__dataclass_fields__":
            vm.rules.load_frameworks("dataclasses")
            if self._described is None:
                self._described = CLASS_ATTRIBUTES[name](vm, self)
            return self._described
        found = self.find(vm, name)
        if found is not None:
            function = underlying(found)
            return (
                Bound(found, Call(span, [self]))
                if function and function.binding == "class"
                else found
            )
        for base in self.library_bases(vm):
            if method := CLASS_METHODS.get(f"{base}.{name}"):
                return Bound(Native(method), Call(span, [self]))
            if vm.model(f"{base}.{name}"):
                return External(f"{base}.{name}")
        return None if self.is_closed(vm) and not name.startswith("__") else UNKNOWN

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        self.lineage(vm)
        vm.store.put(self.scope.names, name, value)

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        return self  # a generic class's parameters change nothing

    def call(self, vm: Interpreter, call: Call) -> Obj:
        instance = Instance(vm, self)
        if not vm.tensors.is_network(instance):
            self._initialise(vm, instance, call)
            return instance
        layers = vm.state(_Layers)
        if layers.depth >= DEEPEST_LAYER:
            instance.fields[OTHER_KEYS] = UNKNOWN
            return instance
        layers.depth += 1
        try:
            self._initialise(vm, instance, call)
        finally:
            layers.depth -= 1
        return instance

    def _initialise(self, vm: Interpreter, instance: Instance, call: Call) -> None:
        for ancestor in self.lineage(vm):
            if isinstance(ancestor, Class) and "__init__" in ancestor.scope.names:
                function = underlying(ancestor.scope.names["__init__"])
                arms = vm.timeline.place.arms
                if function is not None and vm.budget.admit(function.node, call.span, arms) is None:
                    instance.fields[OTHER_KEYS] = UNKNOWN
                vm.call(ancestor.scope.names["__init__"], call.with_first(instance))
                return
            if isinstance(ancestor, Class) and ancestor.constructor is not None:
                ancestor.constructor(vm, instance, call)
                return
        instance.initialise_base(vm, call)


class Instance(Object):
    runs_code = True

    def __init__(self, vm: Interpreter, cls: Class) -> None:
        self.cls = cls
        self.fields = vm.store.slots()
        self.born = vm.timeline.place
        # The part of it that a library's base class provides.
        self.base: Object | None = None
        if bases := cls.library_bases(vm):
            self.base = LibraryObject.of_types(vm, bases, self)

    def initialise_base(self, vm: Interpreter, call: Call) -> None:
        bases = self.cls.library_bases(vm)
        if custom := next((CONSTRUCTORS[base] for base in bases if base in CONSTRUCTORS), None):
            custom(vm, self, call)
        elif bases:
            made = construct(vm, next(filter(vm.model, bases), bases[0]), call, self)
            self.base = made if isinstance(made, Object) else self.base

    def describe(self) -> str:
        return f"a {self.cls.node.name}"

    def method(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        """The project's own definition of a method, bound."""
        found = self.cls.find(vm, name)
        return None if found is None else self.bind(vm, found, span)

    def bind(self, vm: Interpreter, found: Obj, span: Span) -> Obj:
        function = underlying(found) if isinstance(found, Function | Wrapped) else None
        if function is None or function.binding == "static":
            return found
        if function.binding == "property":
            return vm.call(found, Call(span, [self]))
        return Bound(found, Call(span, [self.cls if function.binding == "class" else self]))

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        found: Obj | None = self.fields.get(name)
        if found is not None:
            return found.value if isinstance(found, Perhaps) else found
        if name == "__dict__":
            return Dictionary(vm, shared=self.fields)
        if name == "__class__":
            return self.cls
        if name == "__dataclass_fields__":
            return self.cls.attribute(vm, name, span)
        found = self.method(vm, name, span)
        is_code = isinstance(found, Bound | Function)
        if OTHER_KEYS in self.fields and not is_code:
            return (
                found if isinstance(found, Object) else Unknown(f"`{name}` was not seen to be set")
            )
        if found is not None:
            return found
        fallback = self.method(vm, "__getattr__", span)
        if isinstance(fallback, External) and isinstance(self.base, Dictionary):
            # __getattr__ = dict.get, or dict.__getitem__
            absent = NONE if fallback.name.endswith(".get") else None
            return self.base.attribute(vm, name, span) or self.base.get(Const(name), absent)
        if fallback:
            return vm.call(fallback, Call(span, [Const(name)]))
        if self.base is not None:
            return self.base.attribute(vm, name, span)
        return None if self.cls.is_closed(vm) else UNKNOWN

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        if isinstance(self.base, Dictionary) and name == "__dict__":
            self.base.attributes = True  # self.__dict__ = self
        elif isinstance(self.base, Dictionary):
            self.base.put(vm, name, value)
        else:
            vm.store.put(self.fields, name, value)

    def call(self, vm: Interpreter, call: Call) -> Obj:
        if own := self.method(vm, "__call__", call.span):
            return vm.call(own, call)
        if "contextlib.ContextDecorator" in self.cls.library_bases(vm):
            return as_decorator(self, call)
        if vm.tensors.is_network(self):
            return vm.tensors.run_network(self, call, lambda: self._forward(vm, call))
        return self.base.call(vm, call) if self.base else call.unknown()

    def _forward(self, vm: Interpreter, call: Call) -> Obj:
        forward = self.fields.get("forward") or self.method(vm, "forward", call.span)
        layers = vm.state(_Layers)
        if forward is None or layers.depth >= DEEPEST_LAYER:
            return UNKNOWN
        layers.depth += 1
        try:
            return vm.call(forward, call)
        finally:
            layers.depth -= 1

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        if own := self.method(vm, "__getitem__", span):
            return vm.call(own, Call(span, [key]))
        return self.base.item(vm, key, span) if self.base else unknown_from(key)

    def set_item(self, vm: Interpreter, key: Obj, value: Obj, span: Span) -> None:
        if own := self.method(vm, "__setitem__", span):
            vm.call(own, Call(span, [key, value]))
        elif self.base:
            self.base.set_item(vm, key, value, span)

    def contains(self, vm: Interpreter, key: Obj) -> bool | None:
        span = vm.span(self.cls.node.at)
        if own := self.method(vm, "__contains__", span):
            return truth(vm.call(own, Call(span, [key])))
        return self.base.contains(vm, key) if self.base else None

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        own = self.method(vm, "__iter__", span)
        result = vm.call(own, Call(span)) if own else None
        if result is self or (own is None and self.cls.find(vm, "__getitem__")):
            with looping(vm, span, kind=LoopKind.TASKS) as current:
                step = self.method(vm, "__next__" if own else "__getitem__", span) or UNKNOWN
                item = vm.call(
                    step, Call(span, [] if own else [varying(vm, UNKNOWN, current.origin)])
                )
            return Iteration((item,), kind=LoopKind.BATCHES)
        if result is not None:
            return vm.iterate(result, span)
        return self.base.iterate(vm, span) if self.base else Iteration()

    def as_keywords(self, vm: Interpreter) -> tuple[dict[str, Obj], bool] | None:
        return self.base.as_keywords(vm) if self.base else None

    def length(self, vm: Interpreter, span: Span) -> Value:
        if own := self.method(vm, "__len__", span):
            length = scalar(vm.call(own, Call(span)))
            if isinstance(length, Const) or self.cls.find(vm, "__getitem__") is None:
                return length
            return Bounds(1, math.inf, Origin(traits=Trait.DATA))
        return self.base.length(vm, span) if self.base else UNKNOWN

    def truth(self) -> bool | None:
        return self.base.truth() if isinstance(self.base, Dictionary) else True

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        enter = self.method(vm, "__enter__", span)
        if enter is None and self.base is not None:
            return self.base.manage(vm, lambda _: body(self), span)
        body(vm.call(enter, Call(span)) if enter else self)
        if leave := self.method(vm, "__exit__", span):
            vm.call(leave, Call(span, [NONE, NONE, NONE]))
        return None

    def parts(self) -> Iterable[Obj]:
        return [*self.fields.values(), *([self.base] if self.base else [])]


class Super(Object):
    def __init__(self, owner: Class, receiver: Obj) -> None:
        self.owner, self.receiver = owner, receiver

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        receiver = self.receiver
        if not isinstance(receiver, Instance):
            found = self.owner.find(vm, name, after=self.owner)
            return Bound(found, Call(span, [receiver])) if found else UNKNOWN
        if found := receiver.cls.find(vm, name, after=self.owner):
            return receiver.bind(vm, found, span)
        return base_attribute(vm, receiver, name, span)


def base_attribute(vm: Interpreter, receiver: Instance, name: str, span: Span) -> Obj:
    """An attribute as the instance's library base, or `object`, provides it."""

    def run(vm: Interpreter, call: Call) -> Obj:
        base = receiver.base or Object()
        if name == "__init__":
            receiver.initialise_base(vm, call)
        elif name == "__setattr__" and isinstance(key := call.arg(0), Const):
            receiver.set_attribute(vm, str(key.value), call.arg(1), span)
        elif name == "__setitem__":
            base.set_item(vm, call.arg(0), call.arg(1), span)
        elif name == "__getitem__":
            return base.item(vm, call.arg(0), span)
        return base if name == "__iter__" else NONE

    if name in ("__init__", "__setattr__", "__setitem__", "__getitem__", "__iter__"):
        return Native(run)
    return vm.attribute(receiver.base, name, span) if receiver.base else UNKNOWN


def define(vm: Interpreter, node: syntax.Class) -> Class:
    cls = Class(vm, node)
    vm.frame.module.classes.setdefault(node.at, cls)
    return cls
