"""The shapes of code that let a line in a hot loop run only once, or only now and then."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from perflint.core.events import Allocate, Load, Rebuild
from perflint.models.conventions import is_named
from perflint.trace.python.machine.objects import Obj, Object
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.passes import varying_passes

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_OPPOSITES = {"in": "not in", "is not": "is"}
_ENTERS = ("add", "append", "update", "setdefault")


def runs_once(vm: Interpreter, node: syntax.If) -> bool:
    """Whether the first arm supplies what the test found missing, and later passes find it."""
    if queries.runs_once(node):
        return not _is_omitted_argument(vm, node)
    missing = set(_missing(node.test))
    return bool(missing) and not missing.isdisjoint(_supplied(vm, node.then))


def absence_first(node: syntax.If) -> syntax.If:
    """`if key in cache: use it, else: make it`, turned round. Any other branch is left as it is."""
    test: syntax.Expr
    if isinstance(node.test, syntax.Compare) and node.test.op in _OPPOSITES:
        test = node.test._replace(op=_OPPOSITES[node.test.op])
    elif queries.called_name(node.test) == "hasattr":
        test = syntax.Unary(node.test.at, "not", node.test)
    else:
        return node
    turned = syntax.If(node.at, test, node.otherwise, node.then)
    return turned if queries.runs_once(turned) else node


def is_outgrown(vm: Interpreter, node: syntax.If) -> bool:
    """Whether a method tests a field that it goes on to change, so that later calls differ."""
    test = node.test
    if vm.passes[-1].frame is vm.frame or not isinstance(test, syntax.Compare):
        return False
    path = queries.path_of(test.left) or ()
    counts = len(path) == 2 and queries.rebound(vm.frame.body).get(path) == "counts"
    fields = any(isinstance(side, syntax.Attribute) for side in (test.left, test.right))
    return (counts and test.op in ("==", "<", "<=")) or (fields and queries.rearms(test, node.then))


def _is_omitted_argument(vm: Interpreter, node: syntax.If) -> bool:
    """A stand-in for an argument that the caller left out is made again on every call."""
    function, test = vm.frame.function, node.test
    subject = test.left if isinstance(test, syntax.Compare) else test
    if function is None or vm.passes[-1].frame is vm.frame or not isinstance(subject, syntax.Name):
        return False
    default = function.defaults.get(subject.name)
    is_default = default is not None and vm.frame.scope.names.get(subject.name) is default
    stores = (
        not isinstance(target, syntax.Name)
        for line in queries.walk(function.node.body)
        if isinstance(line, syntax.Assign)
        for target in line.targets
    )
    return is_default and not any(stores)


def _missing(test: syntax.Expr) -> Iterator[str]:
    """The variables, attributes and collections in which a test looks for an absence."""
    if isinstance(test, syntax.Logical):
        yield from (*_missing(test.left), *_missing(test.right))
    elif isinstance(test, syntax.Unary) and test.op == "not":
        yield from _named(test.value)
    elif isinstance(test, syntax.Compare) and test.op == "is":
        yield from _named(test.left)
    elif isinstance(test, syntax.Compare) and test.op == "not in":
        yield from (*_named(test.left), *_named(test.right))


def _named(node: syntax.Expr) -> Iterator[str]:
    if queries.called_name(node) in ("getattr", "hasattr") and isinstance(node, syntax.Call):
        node = node.args[1] if len(node.args) > 1 else node
    if isinstance(node, syntax.Literal):
        yield str(node.value)
    elif path := queries.path_of(node):
        yield path[-1]


def _supplied(vm: Interpreter, block: syntax.Block) -> Iterator[str]:
    """What a block sets or adds to, itself or in a function that it calls."""
    from perflint.trace.python.semantics.functions import underlying

    yield from _lasting(block)
    for line in block:
        if not isinstance(line, syntax.Evaluate) or not isinstance(line.value, syntax.Call):
            continue
        path = queries.path_of(line.value.function) or ()
        if len(path) > 1 and path[-1] in _ENTERS:
            yield path[-2]
        elif path and (callee := underlying(vm.evaluate(line.value.function))):
            yield from _lasting(callee.node.body)


def _lasting(block: syntax.Block) -> Iterator[str]:
    """The attributes and outer variables that a block assigns."""
    yield from (path[-1] for path in queries.rebound(block) if len(path) > 1)
    yield from (name for line in block if isinstance(line, syntax.Outer) for name in line.names)


def trims_when_full(node: syntax.If) -> bool:
    """Whether a test measures a collection, and its first arm shortens or replaces that."""
    test = node.test
    if not isinstance(test, syntax.Compare) or test.op not in (">", ">=", "=="):
        return False
    measured = {
        queries.path_of(part.args[0] if queries.called_name(part) == "len" else part.value)
        for part in queries.walk(test.left)
        if (queries.called_name(part) == "len" and part.args)
        or (isinstance(part, syntax.Attribute) and part.name in ("shape", "size"))
    } - {None}
    return bool(measured) and not measured.isdisjoint(map(queries.path_of, _changed(node.then)))


def _changed(block: syntax.Block) -> Iterator[syntax.Expr]:
    for node in queries.walk(block):
        if isinstance(node, syntax.Assign):
            yield from node.targets
        elif isinstance(node, syntax.Delete):
            yield from (each.value for each in node.targets if isinstance(each, syntax.Subscript))
        elif isinstance(node, syntax.Attribute) and node.name in ("pop", "popleft", "clear"):
            yield node.value


def starts_a_period(test: syntax.Expr) -> bool:
    """`step // n != last // n`."""
    return (
        isinstance(test, syntax.Compare)
        and test.op in ("!=", ">")
        and any(isinstance(s, syntax.Binary) and s.op == "//" for s in (test.left, test.right))
    )


def postpones(test: syntax.Expr, block: syntax.Block) -> bool:
    """Whether the code below a test moves on the deadline that it waits for: `due += period`."""
    if not isinstance(test, syntax.Compare) or test.op not in ("<", "<=", ">", ">="):
        return False
    deadline = queries.path_of(test.right if test.op[0] == "<" else test.left)
    return deadline is not None and any(
        isinstance(line, syntax.Update)
        and line.at > test.at
        and queries.path_of(line.target) == deadline
        for line in block
    )


def moves_its_deadline(node: syntax.If) -> bool:
    """`if step >= due: due += period`."""
    test = node.test
    if not isinstance(test, syntax.Compare) or test.op not in (">", ">=", "=="):
        return False
    return any(
        isinstance(line, syntax.Update)
        and line.op in ("+", "*")
        and queries.path_of(line.target) == (queries.path_of(test.right) or ())
        and not (isinstance(line.value, syntax.Literal) and line.value.value == 1)
        for line in node.then
    )


def note_default(vm: Interpreter, target: syntax.Expr, chosen: syntax.Expr, value: Obj) -> None:
    """`x = x or make()`, or the same with `if`, makes one on the first pass only."""
    if isinstance(chosen, syntax.Conditional):
        kept = [chosen.then, chosen.otherwise]
    elif isinstance(chosen, syntax.Logical) and chosen.op == "or":
        kept = [chosen.left]
    else:
        return
    in_callee = vm.passes[-1].frame is not vm.frame
    outer = vm.frame.scope.outer or ()
    is_local = in_callee and isinstance(target, syntax.Name) and target.name not in outer
    names = {name for option in kept for name in _named(option)}
    stays = isinstance(value, Object) and not is_local and not names.isdisjoint(_named(target))
    if not stays and not any(queries.called_name(part) == "setdefault" for part in chosen[1:]):
        return
    path, depth = vm.frame.module.path, len(vm.timeline.place.loops)
    for event in reversed(vm.timeline.body.events):
        sites = (*event.place.calls, event.span)
        if not any(s.path == path and queries.within(s[1:], chosen.at) for s in sites):
            break
        if isinstance(event, Allocate | Load | Rebuild):
            event.place = event.place._replace(rare_within=max(depth, event.place.rare_within))


def guards_a_clean_up(vm: Interpreter, node: syntax.If) -> bool:
    """Whether a test is there only to decide on a collection, and does not just ask for a GPU."""
    calls = [line.value for line in node.then if isinstance(line, syntax.Evaluate)]
    if len(calls) < len(node.then) or not any(queries.calls_a(call, "clean_up") for call in calls):
        return False
    others = (call for call in calls if not queries.calls_a(call, "clean_up"))
    if not all(queries.calls_a(call, "records_a_value") for call in others):
        return False
    variables = (part for part in queries.walk(node.test) if isinstance(part, syntax.Name))
    if any(varying_passes(vm, vm.evaluate(each)) for each in variables):
        return False  # such as `step > warm_up`, which holds from then on
    words = (
        part.value if isinstance(part, syntax.Literal) else getattr(part, "name", "")
        for part in queries.walk(node.test)
    )
    return not any(is_named("device", word) for word in words if isinstance(word, str))
