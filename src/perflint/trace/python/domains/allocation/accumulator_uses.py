"""How a loop's text hands a value from one pass to the next."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.events import LoopKind
from perflint.core.values import at_least, range_of
from perflint.models.conventions import is_named
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.domains.hotness import rare_branches
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Obj, scalar
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.containers import Sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_LONG_LIST = 100
_FEW_ROWS, _LEAST_BATCH = 100, 10


def code_of_pass(vm: Interpreter) -> syntax.Block:
    return vm.passes[-1].body if vm.passes[-1].frame is vm.frame else vm.frame.body


def outlives_pass(vm: Interpreter, target: syntax.Expr, source: syntax.Expr, value: Obj) -> bool:
    """`previous = current`, where the next pass reads it, or `kept = kept + [current]`."""
    if not isinstance(target, syntax.Name):
        return False
    if isinstance(value, Sequence):
        return bool(queries.reads((source,), (target.name,)))
    earlier = (at < target.at for at in queries.reads(code_of_pass(vm), (target.name,)))
    return isinstance(source, syntax.Name) and any(earlier)


def is_only_passed_on(vm: Interpreter, source: syntax.Expr, joined: Array) -> bool:
    """Whether a concatenation has a name of its own just to be assigned to another."""
    region = code_of_pass(vm)
    return (
        isinstance(source, syntax.Name)
        and any(line is joined.joined_by for line in queries.walk(region))
        and len(queries.reads(region, (source.name,))) == 1
    )


def lengthens(body: syntax.Block, source: syntax.Expr, path: queries.Path) -> bool:
    """`kept = kept + [new]` or `kept = [*kept, new]`, where no line takes items out of it."""
    if isinstance(source, syntax.Binary) and isinstance(source.right, syntax.Display):
        wholes = [source.left]
    elif isinstance(source, syntax.Display):
        wholes = [each.value for each in source.items if isinstance(each, syntax.Starred)]
    else:
        return False
    return path in map(queries.path_of, wholes) and not any(
        isinstance(node, syntax.Delete) or _method_of(node, path) in ("pop", "clear", "remove")
        for node in queries.walk(body)
    )


def looks_up(source: syntax.Expr, entry: queries.Path) -> list[syntax.At]:
    """Where an expression reads `totals[key]` as `totals.get(key, 0)`."""
    getter = (*entry[:-1], "get")
    calls = (part for part in queries.walk(source) if isinstance(part, syntax.Call))
    return [
        call.at
        for call in calls
        if call.args
        and queries.path_of(call.function) == getter
        and queries.path_of(syntax.Subscript(call.at, call.function, call.args[0]))
        == (*getter, entry[-1])
    ]


def gathers_tokens(body: syntax.Block, join: syntax.Expr) -> bool:
    """Whether what is joined was picked from a model's scores, and is the model's next input."""
    picked: dict[str, syntax.At] = {}  # each with the end of the line that first sets it
    lines = sorted(
        (line for line in queries.walk(body) if isinstance(line, syntax.Assign)),
        key=lambda line: line.at,
    )
    for line in (line for line in lines if not queries.within(join.at, line.at)):
        picks = any(queries.calls_a(part, "token_choice") for part in queries.walk(line.value))
        if picks or _root(line.value) in picked:
            for name in queries.names_in(line.targets):
                picked.setdefault(name, line.at[2:] * 2)
    fed_back = any(at < end for name, end in picked.items() for at in queries.reads(body, (name,)))
    return fed_back and not picked.keys().isdisjoint(queries.names_in(join))


def _root(node: syntax.Expr) -> str:
    """The variable at the start of a chain of methods, attributes and subscripts."""
    while isinstance(node, syntax.Call | syntax.Attribute | syntax.Subscript):
        node = node.function if isinstance(node, syntax.Call) else node.value
    return node.name if isinstance(node, syntax.Name) else ""


def steady_reads(region: syntax.Block, path: queries.Path, join: syntax.Expr) -> list[syntax.At]:
    """Where a variable's contents are used, but for what is done only once in so many passes."""
    rare = [
        line.at
        for node in queries.walk(region)
        if isinstance(node, syntax.If) and (_is_periodic(node.test) or _ends_the_loop(node))
        for line in node.then
    ]
    if any(queries.within(join.at, at) for at in rare):
        rare = []
    for node in queries.walk(region):
        is_alone = isinstance(node, syntax.Evaluate) and tidies(node.value, path)
        is_put_back = isinstance(node, syntax.Assign) and path in map(queries.path_of, node.targets)
        if (
            is_alone
            or (is_put_back and tidies(node.value, path))
            or is_named("peek", _method_of(node, path))
        ):
            rare.append(node.at)
    return [r for r in queries.reads(region, path) if not any(queries.within(r, at) for at in rare)]


def tidies(call: syntax.Expr, path: queries.Path) -> bool:
    """`rows.reset_index()` and the like, which give back all that they were given."""
    return is_named("tidy", _method_of(call, path))


def _method_of(node: object, path: queries.Path) -> str:
    """The method that a node calls on a variable, if it calls one."""
    called = queries.path_of(node.function) if isinstance(node, syntax.Call) else None
    return called[-1] if called is not None and called[:-1] == path else ""


def _ends_the_loop(node: syntax.If) -> bool:
    last = node.then[-1] if node.then else None
    return isinstance(last, syntax.Return) or queries.breaks(node.then[-1:])


def _is_periodic(test: syntax.Expr) -> bool:
    if not isinstance(test, syntax.Compare) or test.op != "==":
        return False
    return isinstance(test.left, syntax.Binary) and test.left.op == "%"


def stops_short(
    vm: Interpreter, current: Pass, region: syntax.Block, path: queries.Path, join: syntax.Expr
) -> bool:
    """Whether a test of its length ends an accumulator's growth within a few passes."""
    most = _FEW_ROWS * (_LEAST_BATCH if current.loop.kind is LoopKind.BATCHES else 1)
    for node in queries.walk(region):
        test = node.test if isinstance(node, syntax.If) else None
        if not isinstance(test, syntax.Compare) or queries.calls_anything(test.right):
            continue
        if path not in map(queries.path_of, queries.walk(test.left)):
            continue
        guarded = any(queries.within(join.at, line.at) for line in node.then)
        ends = guarded if test.op in ("<", "<=") else queries.breaks(node.then)
        is_length = not queries.reads((test.left,), path)
        if ends and is_length and range_of(scalar(vm.evaluate(test.right)))[1] <= most:
            return True
    return False


def since_first_pass(passes: list[Pass], path: queries.Path, join: syntax.Expr) -> list[Pass]:
    """`if i == 0: whole = piece` starts afresh whenever the loop that `i` counts does."""
    for number in range(len(passes) - 1, 0, -1):
        current = passes[number]
        loops = (node for node in queries.walk(current.frame.body) if isinstance(node, syntax.For))
        counters = next(
            (queries.names_in(n.target) for n in loops if n.body is current.body), set[str]()
        )
        for node in queries.walk(current.body):
            if _chooses(node, path, join) and _tested_name(node.test) in counters:
                return passes[number:]
    return passes


def _chooses(node: object, path: queries.Path, join: syntax.Expr) -> bool:
    """Whether one arm of a branch makes the concatenation, and the other sets the variable anew."""
    if isinstance(node, syntax.Conditional):
        return node is join
    if not isinstance(node, syntax.If):
        return False
    return any(
        any(queries.within(join.at, line.at) for line in joining)
        and path in queries.rebound(other)
        and not queries.reads(other, path)
        for joining, other in ((node.then, node.otherwise), (node.otherwise, node.then))
    )


def _tested_name(test: syntax.Expr) -> str:
    """The variable that a test holds against a constant, or takes as it is."""
    if isinstance(test, syntax.Unary):
        test = test.value
    elif isinstance(test, syntax.Compare) and isinstance(test.right, syntax.Literal):
        test = test.left
    return test.name if isinstance(test, syntax.Name) else ""


def adds_capacity(region: syntax.Block, path: queries.Path, join: syntax.Expr) -> bool:
    """Whether blank room is joined on only when a count has reached the variable's length."""
    if not any(queries.calls_a(part, "blank") for part in queries.walk(join)):
        return False
    return any(
        isinstance(node, syntax.If)
        and any(queries.within(join.at, line.at) for line in node.then)
        and isinstance(node.test, syntax.Compare)
        and node.test.op in ("<", "<=", "==", ">=", ">")
        and not any(isinstance(side, syntax.Literal) for side in (node.test.left, node.test.right))
        and path in map(queries.path_of, queries.walk(node.test))
        for node in queries.walk(region)
    )


def flushes(vm: Interpreter, region: syntax.Block, join: syntax.Expr) -> bool:
    """Whether pieces wait in a list, and are joined on only when that has become long."""
    for node in queries.walk(region):
        if (
            isinstance(node, syntax.If)
            and isinstance(node.test, syntax.Compare)
            and any(queries.within(join.at, line.at) for line in node.then)
            and rare_branches.trims_when_full(node)
            and not queries.calls_anything(node.test.right)
            and range_of(scalar(vm.evaluate(node.test.right)))[1] >= _LONG_LIST
        ):
            return True
    return False


def joins_features(vm: Interpreter, current: Pass, join: syntax.Expr) -> bool:
    """Whether a loop of unknown length runs over functions, or over chosen columns to encode."""
    loops = (node for node in queries.walk(current.frame.body) if isinstance(node, syntax.For))
    loop = next((node for node in loops if node.body is current.body), None)
    if loop is None or current.loop.kind is not LoopKind.PLAIN or current.loop.over_data:
        return False
    if at_least(current.loop.trips) > 1 or vm.frame is not current.frame:
        return False
    items = queries.names_in(loop.target)
    for call in (node for node in queries.walk(loop.body) if isinstance(node, syntax.Call)):
        if isinstance(call.function, syntax.Name) and call.function.name in items:
            return True
        if queries.calls_a(call, "encoder") and _is_side_by_side(join):
            keys = (each.key for each in queries.walk(call) if isinstance(each, syntax.Subscript))
            if any(items & queries.names_in(key) for key in keys):
                return True
    return False


def _is_side_by_side(join: syntax.Expr) -> bool:
    if not isinstance(join, syntax.Call):
        return False
    axes = [value for name, value in join.keywords if name in ("axis", "dim")]
    across = any(isinstance(axis, syntax.Literal) and axis.value in (1, "columns") for axis in axes)
    return across or queries.called_name(join) in ("hstack", "column_stack")
