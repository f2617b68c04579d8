"""Reads the values that a model asks for out of a call and its receiver."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from perflint.core.command import Setting
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Basis,
    Const,
    Origin,
    Unknown,
    Value,
    number_of,
    range_of,
    with_origin,
)
from perflint.models.library import Compute, Condition, Pool, Reading, Source
from perflint.trace.python.machine.objects import Call, Obj, Object, is_none, scalar, truth
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.containers import Dictionary, Perhaps, Sequence
from perflint.trace.readings import apply, read_hardware

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

UNRESOLVED = Unknown("it may be among arguments that were not resolved")


class Given(NamedTuple):
    value: Obj
    name: str = ""
    site: Span | None = None


class Arguments:
    """A call's arguments by parameter name, falling back on the receiver's own."""

    def __init__(
        self, vm: Interpreter, call: Call, params: tuple[str, ...], receiver: Obj | None = None
    ) -> None:
        self.vm, self.call, self.params, self.receiver = vm, call, params, receiver

    def named(self) -> dict[str, Given]:
        call = self.call
        found = {
            name: Given(value, name, call.sites.get(position))
            for position, (name, value) in enumerate(zip(self.params, call.args, strict=False))
        }
        found.update({k: Given(v, k, call.sites.get(k)) for k, v in call.keywords.items()})
        return found

    def get(self, name: str) -> Given | None:
        call = self.call
        if name == "self":
            return None if self.receiver is None else Given(self.receiver)
        position = self.params.index(name) if name in self.params else None
        if position is not None and position < len(call.args):
            return Given(call.args[position], name, call.sites.get(position))
        if name in call.keywords:
            return Given(call.keywords[name], name, call.sites.get(name))
        own = None if self.receiver is None else field_of(self.vm, self.receiver, name, call.span)
        if own is not None and own.value is not UNRESOLVED and position is None:
            return own
        if call.more_keywords or (call.more_args and position is not None):
            return Given(UNRESOLVED, name)
        return own

    def at(self, name: str, key: str = "") -> Given | None:
        """An argument, or something inside it. An explicit None counts as not given."""
        found = self.get(name)
        for part in key.split(".") if key else ():
            if found is None or is_none(found.value):
                return None
            if not isinstance(found.value, Object):
                return Given(scalar(found.value), part)
            found = field_of(self.vm, found.value, part, self.call.span) or _not_in(found.value)
        return None if found is None or is_none(found.value) else found

    def value(self, name: str, key: str = "") -> Obj | None:
        found = self.at(name, key)
        return None if found is None else found.value

    def first(self, sources: Iterable[Source]) -> Given | None:
        return next((found for source in sources if (found := self._read(source))), None)

    def setting(self, sources: tuple[Source, ...]) -> Setting | None:
        found = self.first(sources)
        if found is None:
            return None
        # A default goes by the name of the argument that would replace it.
        name = found.name or next(
            (source.key or source.arg for source in sources if source.arg and not source.rival), ""
        )
        own = None if found.name else self.get(name)
        blank = own.site if own and is_none(own.value) else None
        return Setting(name, scalar(found.value), found.site, blank)

    def holds(self, conditions: Iterable[Condition]) -> bool | None:
        """Whether any of the conditions holds."""
        outcomes: set[bool | None] = set()
        for condition in conditions:
            value = self.value(condition.arg, condition.key)
            if condition.many:
                outcomes.add(self._is_batch(value) or None)
                continue
            if value is None or not condition.among:
                outcomes.add(truth(value))
                continue
            words = [_word(part) for part in _flattened(value)]
            matches = any(word.startswith(condition.among) for word in words)
            outcomes.add(True if matches else None if "*" in words else False)
        return True if True in outcomes else None if None in outcomes else False

    def _grid_points(self, grid: Obj) -> Value:
        if not isinstance(grid, Dictionary):
            return UNKNOWN
        span = self.call.span
        lengths = [number_of(self.vm.length(values, span)) for values in grid.known().values()]
        if len(lengths) != number_of(self.vm.length(grid, span)) or not all(lengths):
            return UNKNOWN
        return Const(math.prod(int(length or 0) for length in lengths))

    def _is_batch(self, value: Obj | None) -> bool:
        if isinstance(value, Sequence):
            most = range_of(self.vm.length(value, self.call.span))[1]
            # In a loader's worker, a list of unknown length has an item for each sample.
            return (most if most < math.inf else self.vm.process.batch_size) > 1
        return isinstance(value, Object) and value.is_batch()

    def switched_off(self, model: Compute | Pool) -> bool:
        """Whether the work may well be done serially, in the caller."""
        switches = (self.value(*path.split(".", 1)) for path in model.serial_if_false)
        if any(switch is not None and not truth(switch) for switch in switches):
            return True
        return bool(model.serial_unless) and not self.holds(model.serial_unless)

    def _read(self, source: Source) -> Given | None:
        vm, found = self.vm, None
        if source.arg:
            holder = vm.process.state.get(("call", source.of)) if source.of else self
            if source.own:
                holder = Arguments(vm, self.call, self.params)
            found = holder.at(source.arg, source.key) if holder else None
            if found and source.length:
                found = Given(vm.length(found.value, self.call.span), f"len({found.name})")
            if found and source.combinations:
                found = Given(self._grid_points(found.value))
        elif source.env:
            if (value := vm.process.env.get(source.env)) is not None:
                setting = vm.process.env.variables.get(source.env)
                found = Given(value, source.env, setting.site if setting else None)
        elif source.hardware:
            count = cpus_seen(vm, source.hardware, source.hardware.startswith("python"))
            found = Given(with_origin(count, count.origin._replace(basis=Basis.DEFAULT)))
        else:
            found = Given(Const(source.const, Origin(basis=Basis.DEFAULT)))
        if found and _is_passed_over(source, found.value):
            return None
        if found and source.means and found.value is not UNRESOLVED:
            found = Given(Const(source.means))
        if found and source.plus:
            found = found._replace(value=apply("+", scalar(found.value), source.plus))
        if found and source.at_most is not None:
            return found._replace(value=apply("min", scalar(found.value), source.at_most))
        return found


def _is_passed_over(source: Source, value: Obj) -> bool:
    if source.truth is not None:
        return truth(value) is not source.truth
    return source.rival and value is UNRESOLVED


def cpus_seen(vm: Interpreter, reading: Reading, by_python: bool) -> Value:
    """A reading of the hardware. From 3.13, a variable overrides those that Python makes."""
    version, forced = vm.version("python"), vm.process.env.variables.get("PYTHON_CPU_COUNT")
    if by_python and forced and (version or (3, 13)) >= (3, 13):
        number = number_of(forced.value)
        count = Const(int(number), forced.value.origin) if number else UNKNOWN
        return apply("min", apply("+", count, 4), 32) if reading == "python_threads" else count
    return read_hardware(reading, vm.process.resources, version)


def _word(value: Obj) -> str:
    """Text, or the last part of a library's name or of an object's type."""
    name = getattr(value, "name", None) or next(iter(getattr(value, "types", ())), None)
    return name.rpartition(".")[2] if isinstance(name, str) else text.spelling(value)


def _flattened(value: Obj) -> list[Obj]:
    parts = list(value.parts()) if isinstance(value, Object) else []
    leaves = [leaf for part in parts[:8] for leaf in _flattened(part)[:4]]
    return [value, *leaves] if hasattr(value, "types") or not parts else leaves


def _not_in(holder: Object) -> Given | None:
    known = isinstance(holder, Dictionary) or hasattr(holder, "fields")
    return None if known else Given(scalar(holder))


def field_of(vm: Interpreter, holder: Obj, name: str, span: Span) -> Given | None:
    """A key of a dictionary, or what an object was constructed or later given under a name."""
    if isinstance(holder, Dictionary):
        value = holder.get(Const(name), None)
        doubtful = name in holder.entries and holder.entries[name] is not value
        return None if value is None else Given(UNRESOLVED if doubtful else value, name)
    fields = getattr(holder, "fields", None)
    if fields is not None and name in fields:
        value = fields[name]
        site = getattr(holder, "sites", {}).get(name)
        return Given(UNRESOLVED if isinstance(value, Perhaps) else value, name, site)
    if (base := getattr(holder, "base", None)) is not None:
        return field_of(vm, base, name, span)
    return Given(UNRESOLVED, name) if getattr(holder, "is_open", False) else None
