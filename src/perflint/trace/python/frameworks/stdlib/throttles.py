"""Loops that start a process on each pass, and wait whenever enough of them are running."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING, NamedTuple

from perflint.core.spans import Span
from perflint.core.values import Bounds, Value, at_least
from perflint.models.conventions import is_named
from perflint.trace.python.machine.objects import scalar
from perflint.trace.python.parsing import queries, syntax

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_WAITS = re.compile(r"communicate|poll|is_alive|active_children|active_count|_?wait\w*")
_HARMLESS = ("len", "int", "min", "max", "cpu_count", "device_count")
_SOME = Bounds(1, math.inf)


class Throttle(NamedTuple):
    span: Span
    most: Value  # alive at once


def throttle_of(vm: Interpreter) -> Throttle | None:
    """What holds back the loops that are being run."""
    for each in reversed(vm.passes):
        guards = [n for n in queries.walk(each.body) if isinstance(n, syntax.If | syntax.While)]
        for guard in guards:
            if (bound := _bound(guard)) is not None:
                calls = (n for n in queries.walk(bound) if isinstance(n, syntax.Call))
                if any(queries.called_name(call) not in _HARMLESS for call in calls):
                    return Throttle(each.loop.span, _SOME)
                with vm.entering(each.frame):
                    most = scalar(vm.evaluate(bound))
                return Throttle(each.loop.span, most if at_least(most) else _SOME)
        # In an outer loop, such a wait more likely comes after all of them have been started.
        names = map(queries.called_name, queries.walk(each.body))
        if each is vm.passes[-1] and (
            any(map(_waits, guards))
            or any(name != "wait" and is_named("waits_for_room", name) for name in names)
        ):
            return Throttle(each.loop.span, _SOME)
    return None


def _bound(guard: syntax.If | syntax.While) -> syntax.Expr | None:
    """The N of `len(running) >= N` or `i % N == 0`, where that leads to a wait."""
    for test in queries.walk(guard.test):
        if not isinstance(test, syntax.Compare) or test.op not in ("==", ">=", ">"):
            continue
        if isinstance(test.left, syntax.Binary) and test.left.op == "%" and _waits(guard):
            return test.left.right
        counts = queries.called_name(test.left) in ("len", "sum", "active_count")
        if counts and (isinstance(guard, syntax.While) or _waits(guard)):
            return test.right
    return None


def _waits(guard: syntax.If | syntax.While) -> bool:
    return any(
        _WAITS.fullmatch(name := queries.called_name(node)) or (name == "join" and not node.args)
        for node in queries.walk(guard)
        if isinstance(node, syntax.Call)
    )
