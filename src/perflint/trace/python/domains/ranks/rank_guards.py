"""Ranks that come from code without a model, known by the words that all launchers share.

These only ever make a guard count as one, and only where several ranks run the code.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from perflint.core.events import Compute
from perflint.core.values import Bounds, Origin, Trait, Unknown, ancestry, range_of
from perflint.models.conventions import is_named
from perflint.trace.guesses import note_guess
from perflint.trace.python.domains.ranks import serial_sections
from perflint.trace.python.domains.ranks.subgroups import lone_rank
from perflint.trace.python.machine.objects import Call, Chance, Obj, integer, string
from perflint.trace.python.semantics.containers import exact_items
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_IDENTITY = Origin(label="may be the rank")  # among parents, it comes before one with the name
_KEY_POSITIONS = {"get": 0, "getenv": 0, "getattr": 1}
_EXISTS = frozenset({"exists", "isfile", "isdir", "is_file", "is_dir"})


@dataclass(slots=True)
class _Suspects:
    seen: set[tuple[int, str]] = field(default_factory=set)


@lru_cache(maxsize=8192)
def meaning(name: str) -> Obj | None:
    """What a name stands for by convention: a rank, or whether this is the first one."""
    if is_named("rank", name):
        return Bounds(0, math.inf, Origin(traits=Trait.RANK))
    return Chance(one_rank=True) if is_named("first_rank", name) else None


def _is_opaque(vm: Interpreter, value: Obj) -> bool:
    if type(value) is not Unknown and (type(value) is not External or vm.model(value.name)):
        return False
    return Trait.DATA not in value.origin.traits and range_of(vm.process.ranks)[1] > 1


def named(vm: Interpreter, name: str, value: Obj) -> Obj:
    """What an attribute, a call or a key gave, or the rank that its name says it is."""
    if name in _EXISTS and isinstance(value, Unknown) and serial_sections.is_after_the_first(vm):
        return Chance(one_rank=False)  # only the first to look finds the cache missing
    meant = meaning(name)
    if (meant is None and not is_named("identity", name)) or not _is_opaque(vm, value):
        return value
    if meant is not None:
        suspect(vm, "first_rank" if isinstance(meant, Chance) else "rank", name)
        return meant
    if type(value) is Unknown:
        marked = value.origin._replace(
            parents=(*value.origin.parents, _IDENTITY, Origin(label=name))
        )
        return Unknown(value.reason, marked)
    return value


def returned(vm: Interpreter, function: str, call: Call, value: Obj) -> Obj:
    """What a call gave. One that looks something up goes by the key."""
    if function in _KEY_POSITIONS:
        function = string(call.arg(_KEY_POSITIONS[function])) or ""
    return lone_rank(vm, function) or named(vm, function, value)


def imported(vm: Interpreter, value: Obj) -> Obj:
    """A name from outside the project, as an operand of a test."""
    return named(vm, value.name.rpartition(".")[2], value) if type(value) is External else value


def may_pick_first(vm: Interpreter, op: str, left: Obj, right: Obj) -> bool:
    """Whether a comparison tests for zero a number that may be the rank, outside any loop."""
    if any(not each.unrolled for each in vm.passes):
        return False
    if op == "in":  # -1 is the rank of a run without a launcher
        return set(map(integer, exact_items(right) or ())) == {-1, 0} and _is_opaque(vm, left)
    pairs = ((left, right), (right, left))
    for value, zero in pairs:
        if integer(zero) == 0 and _is_opaque(vm, value) and (name := _identity_in(value)):
            suspect(vm, "identity", name)
            return True
    return False


def _identity_in(value: Obj) -> str:
    """The name that suggests that a value tells its process from the others."""
    if type(value) is External:
        name = value.name.rpartition(".")[2]
        return name if is_named("identity", name) else ""
    marked = (o.parents[-1] for o in ancestry(value.origin) if o.parents[-2:-1] == (_IDENTITY,))
    return next((origin.label for origin in marked), "")


def suspect(vm: Interpreter, convention: str, name: str) -> None:
    """Note a guess about ranks, which matters if one rank alone turns out to do costly work."""
    body, statement, known = vm.timeline.body, vm.frame.statement, vm.state(_Suspects).seen
    if statement is None or (id(body), name) in known:
        return
    known.add((id(body), name))
    span, since = vm.span(statement.at), len(body.events)

    def settle() -> None:
        spared = [each.place for each in body.events[since:] if not isinstance(each, Compute)]
        if any(place.one_rank for place in spared + [group.place for group in body.groups]):
            note_guess(vm.tracing, convention, name, span)

    vm.process.at_exit.append(settle)


def on_first_rank(vm: Interpreter, function: Obj, call: Call) -> Obj:
    with vm.timeline.on_one_rank():
        return vm.call(function, call)
