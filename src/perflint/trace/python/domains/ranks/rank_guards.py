"""Ranks that come from code without a model, known by the words that all launchers share.

These only ever make a guard count as one, and only where several ranks run the code.
"""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from perflint.core.values import Bounds, Origin, Trait, Unknown, range_of
from perflint.trace.python.domains.ranks import serial_sections
from perflint.trace.python.machine.objects import Call, Chance, Obj, integer, string
from perflint.trace.python.semantics.containers import exact_items
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_SCOPE = r"(?:local|global|world|node|mpi|ddp|dist|my|proc|process|\w*parallel)_?"
_RANK = re.compile(
    rf"_*(?:get_?)?(?:{_SCOPE})*(?:rank(?:_?id)?|process_index|ordinal|procid|localid)", re.I
)
_LEADER = r"(?:main|master|chief|primary|leader|(?:rank|global|process)_?(?:zero|0)|first_rank)"
_FIRST = re.compile(
    rf"_*(?:is_?(?:{_SCOPE})*{_LEADER}(?:_?(?:process|proc|rank|worker|ordinal|node))?"
    rf"|{_LEADER}_(?:process|proc))",
    re.I,
)
FIRST_RANK_ONLY = re.compile(
    rf"(?:{_SCOPE})*{_LEADER}(?:_process|_rank)?_only|(?:run_|only_)?on_{_LEADER}(?:_process)?"
)
_KEY_POSITIONS = {"get": 0, "getenv": 0, "getattr": 1}
_EXISTS = frozenset({"exists", "isfile", "isdir", "is_file", "is_dir"})


@lru_cache(maxsize=8192)
def meaning(name: str) -> Obj | None:
    """What a name stands for by convention: a rank, or whether this is the first one."""
    if _RANK.fullmatch(name):
        return Bounds(0, math.inf, Origin(traits=Trait.RANK))
    return Chance(one_rank=True) if _FIRST.fullmatch(name) else None


def _is_opaque(vm: Interpreter, value: Obj) -> bool:
    if type(value) is not Unknown and (type(value) is not External or vm.model(value.name)):
        return False
    return Trait.DATA not in value.origin.traits and range_of(vm.process.ranks)[1] > 1


def named(vm: Interpreter, name: str, value: Obj) -> Obj:
    """What an attribute, a call or a key gave, or the rank that its name says it is."""
    if name in _EXISTS and isinstance(value, Unknown) and serial_sections.is_after_the_first(vm):
        return Chance(one_rank=False)  # only the first to look finds the cache missing
    meant = meaning(name)
    return meant if meant is not None and _is_opaque(vm, value) else value


def returned(vm: Interpreter, function: str, call: Call, value: Obj) -> Obj:
    """What a call gave. One that looks something up goes by the key."""
    if function in _KEY_POSITIONS:
        function = string(call.arg(_KEY_POSITIONS[function])) or ""
    return named(vm, function, value)


def imported(vm: Interpreter, value: Obj) -> Obj:
    """A name from outside the project, as an operand of a test."""
    return named(vm, value.name.rpartition(".")[2], value) if type(value) is External else value


def may_pick_first(vm: Interpreter, op: str, left: Obj, right: Obj) -> bool:
    """Whether a comparison tests an unknown number for zero, outside any loop."""
    if any(not each.unrolled for each in vm.passes):
        return False
    if op == "in":  # -1 is the rank of a run without a launcher
        return set(map(integer, exact_items(right) or ())) == {-1, 0} and _is_opaque(vm, left)
    pairs = ((left, right), (right, left))
    return any(integer(zero) == 0 and _is_opaque(vm, value) for value, zero in pairs)


def on_first_rank(vm: Interpreter, function: Obj, call: Call) -> Obj:
    with vm.timeline.on_one_rank():
        return vm.call(function, call)
