"""Decides tests where it can, and otherwise says how often, and on which ranks, they hold."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from perflint.core import arithmetic
from perflint.core.events import LoopKind
from perflint.core.values import (
    NOWHERE,
    UNKNOWN,
    Bounds,
    Const,
    OneOf,
    Trait,
    Unknown,
    derived,
    range_of,
)
from perflint.trace.python.machine.frames import Flow
from perflint.trace.python.machine.launch import Launch
from perflint.trace.python.machine.objects import (
    Chance,
    Either,
    Obj,
    Object,
    Pattern,
    is_none,
    merge,
    options_of,
    scalar,
    string,
    truth,
)
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics import branches
from perflint.trace.python.semantics.containers import Sequence, exact_items
from perflint.trace.python.semantics.passes import is_repeating

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

MANY_ARMS = 4
_OPPOSITES = {"!=": "==", "is not": "is", "not in": "in"}


def run_if(vm: Interpreter, node: syntax.If) -> Flow:
    hotness = vm.hotness
    node = hotness.first_arm_first(node)
    test = as_condition(vm, vm.evaluate(node.test))
    holds = truth(test)
    if vm.next_branch is not None and (parted := vm.next_branch(vm, node)) is not None:
        return parted
    vm.ranks.branched(test)
    if holds is False and hotness.holds_later(node):
        test, holds = Chance(), None
    once = hotness.runs_once(node, holds)
    if holds is None and not node.otherwise and queries.is_guard(node.then):
        _narrow(vm, node.test, False)
        return Flow.NEXT
    if holds is None:
        hotness.undecided(node)
        arms = [_arm(vm, node.test, True, node.then), _arm(vm, node.test, False, node.otherwise)]
        if _arms_of(node) >= MANY_ARMS and not vm.partial:
            return _guess_among(vm, arms)
        seldom = True if once else hotness.rare_arm(node, test)
        if seldom is not None:
            test = Chance(seldom=seldom, one_rank=getattr(test, "one_rank", None))
        return branches.explore(vm, arms, test)
    taken, skipped = (node.then, node.otherwise) if holds else (node.otherwise, node.then)
    if vm.state(Launch).default_flags and skipped and queries.starts_processes(skipped):
        vm.state(Launch).note_fan_out(test)
    if skipped:
        vm.ranks.passed_over(skipped)
    importing = vm.importing
    vm.importing = importing and not queries.is_main_guard(node)
    flow = _first_and_later(vm, node) if once else vm.execute(taken)
    vm.importing = importing
    # A check that certainly fails shows that the job is started with settings that we do not have.
    return Flow.NEXT if flow is Flow.FAIL and not vm.catching and _only_fails(taken) else flow


def _first_and_later(vm: Interpreter, node: syntax.If) -> Flow:
    """The first pass takes one arm, and thereby sends every later pass to the other."""
    with vm.timeline.rarely(), vm.memory.first_pass_only():
        flow = vm.execute(node.then)
    return vm.execute(node.otherwise) if flow is Flow.NEXT else flow


def _arms_of(node: syntax.If) -> int:
    count = 1
    while len(node.otherwise) == 1 and isinstance(node.otherwise[0], syntax.If):
        node, count = node.otherwise[0], count + 1
    return count


def _guess_among(vm: Interpreter, arms: list[Callable[[], Flow]]) -> Flow:
    """Any one of a long chain of back ends or formats is unlikely to be the one in use."""
    guessing, vm.guessing = vm.guessing, True
    try:
        with vm.timeline.rarely():
            return branches.explore(vm, arms)
    finally:
        vm.guessing = guessing


def _only_fails(block: syntax.Block) -> bool:
    return not any(isinstance(node, syntax.Return | syntax.For | syntax.While) for node in block)


def _arm(
    vm: Interpreter, test: syntax.Expr, holds: bool, block: syntax.Block
) -> Callable[[], Flow]:
    def run() -> Flow:
        _narrow(vm, test, holds)
        return vm.execute(block)

    return run


def _narrow(vm: Interpreter, test: syntax.Expr, holds: bool) -> None:
    """Drop the alternatives of a local that the test rules out."""
    if isinstance(test, syntax.Unary) and test.op == "not":
        return _narrow(vm, test.value, not holds)
    subject = test.left if isinstance(test, syntax.Compare) else test
    names = vm.frame.scope.names
    if not isinstance(subject, syntax.Name):
        return None
    before = names.get(subject.name)
    simple = subject is test or (
        isinstance(test, syntax.Compare) and isinstance(test.right, syntax.Literal)
    )
    if simple and isinstance(before, Either | OneOf):
        kept = []
        for option in before.options:
            vm.store.put(names, subject.name, option)
            if truth(vm.evaluate(test)) is not (not holds):
                kept.append(option)
        vm.store.put(names, subject.name, merge(kept) if kept else before)
    return None


def as_condition(vm: Interpreter, value: Obj) -> Obj:
    """A value as a test: a bare remainder is seldom false, and a bare rank false only once."""
    value = vm.ranks.tested(value)
    traits = value.origin.traits
    if not traits or isinstance(value, Chance | Object):
        return value
    if Trait.REMAINDER in traits and is_repeating(vm):
        return Chance(seldom=False)
    if Trait.RANK in traits and isinstance(value, Bounds) and value.low == 0:
        return Chance(one_rank=False)
    return value


def negate(value: Obj) -> Obj:
    holds = truth(value)
    if holds is not None:
        return Const(not holds, value.origin)
    if isinstance(value, Chance):
        seldom, one_rank = (None if f is None else not f for f in (value.seldom, value.one_rank))
        return Chance(seldom=seldom, one_rank=one_rank)
    return UNKNOWN


def logical(vm: Interpreter, node: syntax.Logical) -> Obj:
    left = vm.evaluate(node.left)
    test = as_condition(vm, left)
    stops_on = node.op == "or"
    holds = truth(test)
    if holds is not None:
        return left if holds is stops_on else vm.evaluate(node.right)
    # The right side runs only where the left has not settled the matter.
    with vm.timeline.at(branches.narrowed(vm.timeline.place, test, holds=not stops_on)):
        right = vm.evaluate(node.right)
    other = as_condition(vm, right)
    if isinstance(right, Const) and isinstance(right.value, bool):
        return right if right.value is stops_on else test
    if isinstance(test, Chance) or isinstance(other, Chance):
        sides = [side if isinstance(side, Chance) else Chance() for side in (test, other)]
        seldom = _combine([side.seldom for side in sides], stops_on)
        return Chance(seldom=seldom, one_rank=_combine([s.one_rank for s in sides], stops_on))
    return merge([*(o for o in options_of(left) if truth(o) is not (not stops_on)), right])


def _combine(outcomes: list[bool | None], stops_on: bool) -> bool | None:
    """Which outcome of `a or b` (or `a and b`) is the exception, given that of each side."""
    if (not stops_on) in outcomes:
        return not stops_on
    # `step % n == 0 or is_last` is still the exception.
    return stops_on if stops_on in outcomes else None


def compare(vm: Interpreter, op: str, left: Obj, right: Obj) -> Obj:
    if op in _OPPOSITES:
        return negate(compare(vm, _OPPOSITES[op], left, right))
    left = vm.ranks.tested(left)
    by_rank = isinstance(left, Chance) and left.one_rank is not None
    if by_rank and op in ("is", "==") and isinstance(right, Const) and right.value in (0, 1):
        return left if right.value else negate(left)
    traits = left.origin.traits | right.origin.traits if _has_traits(left, right) else None
    if traits and Trait.REMAINDER in traits and _counts_passes(vm, traits, right):
        return Chance(seldom=op not in (">", ">="))
    outcomes = {_holds(vm, op, a, b) for a in options_of(left) for b in options_of(right)}
    if len(outcomes) == 1 and None not in outcomes:
        known = left.origin is not NOWHERE or right.origin is not NOWHERE
        origin = (
            derived(None, scalar(left), scalar(right))
            if known and vm.state(Launch).default_flags
            else NOWHERE
        )
        return Const(outcomes.pop(), origin)
    if traits and Trait.RANK in traits and (isinstance(left, Bounds) or isinstance(right, Bounds)):
        above = ("<", "<=") if isinstance(left, Const) else (">", ">=")
        return Chance(one_rank=op not in above)
    if op == "==" and isinstance(left, Pattern) and Trait.RANK in left.origin.traits:
        return Chance(one_rank=None if is_repeating(vm) else True)
    if op in ("==", "in") and vm.ranks.picks_first(op, left, right):
        return Chance(seldom=True, one_rank=True)
    return Chance(seldom=True if _is_occasional(op, left, right) else None)


def _counts_passes(vm: Interpreter, traits: Trait, against: Obj) -> bool:
    """Whether a remainder picks out passes, and not ranks. A task's number differs by worker."""
    in_task = any(each.loop.kind is LoopKind.TASKS for each in vm.passes)
    return is_repeating(vm) and (
        Trait.RANK not in traits or (in_task and isinstance(against, Const))
    )


def _has_traits(left: Obj, right: Obj) -> bool:
    return left.origin.traits is not Trait.NONE or right.origin.traits is not Trait.NONE


def _is_occasional(op: str, left: Obj, right: Obj) -> bool:
    """Hitting one number, a new best or a threshold is the exception; passing a start is not."""
    if op in ("is", "in") or string(left) is not None or string(right) is not None:
        sparse = isinstance(right, Sequence) or range_of(getattr(right, "step", UNKNOWN))[0] > 1
        return op == "in" and not isinstance(left, Const) and sparse
    if op == "==":
        return True
    if isinstance(left, Bounds) and isinstance(right, Const):
        counts_from_start = left.origin is not NOWHERE and left.low in (0, 1)
        return not (counts_from_start and op in (">", ">="))
    return not (isinstance(right, Const) and right.value in (0, 1) and op in (">", ">="))


def _holds(vm: Interpreter, op: str, left: Obj, right: Obj) -> bool | None:
    if op == "in":
        if isinstance(right, Object):
            return right.contains(vm, left)
        part, whole = string(left), string(right)
        if part and isinstance(right, Pattern) and part in right.text:
            return True
        return None if part is None or whole is None else part in whole
    if op in ("is", "=="):
        return _equal(left, right)
    if isinstance(left, Object) or isinstance(right, Object):
        return _ordered(op, exact_items(left), exact_items(right))
    if string(left) is not None or string(right) is not None:
        return None
    return arithmetic.compare(op, left, right)


def _equal(left: Obj, right: Obj) -> bool | None:
    if isinstance(left, Const) and isinstance(right, Const):
        return left.value == right.value
    if is_none(left) or is_none(right):
        other = right if is_none(left) else left
        if isinstance(other, Object):
            return False if other.is_certain() else None
        return None if type(other) is Unknown else False
    if isinstance(left, Object) or isinstance(right, Object):
        first, second = exact_items(left), exact_items(right)
        if first is not None and second is not None:
            same = {_equal(a, b) for a, b in zip(first, second, strict=False)}
            differs = len(first) != len(second) or False in same
            return False if differs else None if None in same else True
        if isinstance(left, Sequence) and isinstance(right, Const):
            return False
        return True if left is right else None
    if isinstance(left, Bounds) and string(right) is not None:
        return None
    return arithmetic.compare("==", left, right)


def _ordered(op: str, left: tuple[Obj, ...] | None, right: tuple[Obj, ...] | None) -> bool | None:
    for first, second in zip(left or (), right or (), strict=False):
        a, b = scalar(first), scalar(second)
        if range_of(a) != range_of(b) or not isinstance(a, Const):
            return arithmetic.compare(op, a, b)
    if left is None or right is None:
        return None
    return arithmetic.compare(op, Const(len(left)), Const(len(right)))
