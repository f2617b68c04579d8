"""Questions about the shape of code that running it once cannot answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeVar

from perflint.models.conventions import is_named
from perflint.trace.python.parsing import syntax

Answer = TypeVar("Answer")
Path = tuple[str, ...]
MOST_REMEMBERED = 50_000
_LEAVES, _DEFINITIONS = (syntax.Name, syntax.Literal), (syntax.Function, syntax.Class)


def _remembered(question: Callable[[Any], Answer]) -> Callable[[Any], Answer]:
    """Cache by identity: hashing a tree would cost as much as walking it."""
    answers: dict[int, tuple[object, Answer]] = {}

    @wraps(question)
    def ask(node: Any) -> Answer:
        if type(node) is syntax.Function:
            return question(node)  # each job that reads a body must be seen to
        known = answers.get(id(node))
        if known is None:
            if len(answers) > MOST_REMEMBERED:
                answers.clear()
            known = answers[id(node)] = (node, question(node))
        return known[1]

    return ask


def walk(root: Any) -> Iterator[Any]:
    """Every node under a node or block, but for those inside nested definitions.

    For what a `def` does, give its body.
    """
    pending = [root]
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind is tuple:
            pending += [part for part in node if isinstance(part, tuple)]
            continue
        yield node
        if kind not in _LEAVES and (node is root or kind not in _DEFINITIONS):
            pending += [part for part in node[1:] if part and isinstance(part, tuple)]


def path_of(node: Any) -> Path | None:
    """`a.b["c"]` as ("a", "b", "c"). A key that is no literal is "*"."""
    if isinstance(node, syntax.Name):
        return (node.name,)
    if isinstance(node, syntax.Attribute | syntax.Subscript) and (base := path_of(node.value)):
        if isinstance(node, syntax.Attribute):
            return (*base, node.name)
        if isinstance(node.key, syntax.Literal):
            return (*base, str(node.key.value))
        return (*base, "*") if isinstance(node.key, syntax.Name) else None
    return None


def _targets(node: syntax.Assign) -> Iterator[syntax.Expr]:
    for target in node.targets:
        yield from target.items if isinstance(target, syntax.Display) else (target,)


def _statements(block: syntax.Block) -> Iterator[syntax.Statement]:
    for node in block:
        yield node
        if isinstance(node, syntax.If):
            yield from _statements((*node.then, *node.otherwise))
        elif isinstance(node, syntax.For | syntax.While | syntax.With):
            yield from _statements(node.body)
        elif isinstance(node, syntax.Try):
            handlers = (line for handler in node.handlers for line in handler.body)
            yield from _statements((*node.body, *handlers, *node.otherwise, *node.final))


@_remembered
def size(block: syntax.Block) -> int:
    return sum(1 for _ in _statements(block)) or 1


@_remembered
def rebound(block: syntax.Block) -> dict[Path, str]:
    """The names and attributes that a block assigns, and how: "counts", "adds" or "sets"."""
    found: dict[Path, str] = {}
    for node in _statements(block):
        how, targets = "sets", []
        if isinstance(node, syntax.Assign):
            targets = list(node.targets)
        elif isinstance(node, syntax.Declare | syntax.For):
            targets = [node.target]
        elif isinstance(node, syntax.Update):
            targets = [node.target]
            if node.op == "+":
                step = node.value.value if isinstance(node.value, syntax.Literal) else None
                how = "counts" if isinstance(step, int) and step > 0 else "adds"
        for target in targets:
            if isinstance(target, syntax.Display):
                targets.extend(target.items)
            elif (path := path_of(target)) and len(path) <= 2 and path[-1] != "*":
                found[path] = how if found.get(path, how) == how else "sets"
    return found


@_remembered
def breaks(block: syntax.Block) -> bool:
    return any(
        isinstance(node, syntax.Jump) and node.kind == "break" for node in _statements(block)
    )


@_remembered
def calls_anything(node: syntax.Expr) -> bool:
    return any(isinstance(part, syntax.Call) for part in walk(node))


def called_name(node: Any) -> str:
    """The last word of what a call calls."""
    if isinstance(node, syntax.Call) and isinstance(node.function, syntax.Name | syntax.Attribute):
        return node.function.name
    return ""


def calls_a(node: Any, convention: str) -> bool:
    """Whether a node is a call whose last word follows a convention."""
    return isinstance(node, syntax.Call) and is_named(convention, called_name(node))


@_remembered
def joins_ranks(block: syntax.Block) -> bool:
    return any(calls_a(node, "joins_ranks") for node in walk(block))


@_remembered
def starts_processes(block: syntax.Block) -> bool:
    return any(calls_a(node, "starts_processes") for node in walk(block))


def counts_up(loop: syntax.For) -> bool:
    return any(calls_a(node, "counter") for node in walk(loop.source))


@_remembered
def handles_batches(loop: syntax.For) -> bool:
    """Whether the loop itself back-propagates over items that come from no `range`."""
    inner = (node for node in _statements(loop.body) if isinstance(node, syntax.For | syntax.While))
    nested = {id(line) for node in inner for line in _statements(node.body)}
    lines = (node for node in _statements(loop.body) if id(node) not in nested)
    own = (node for node in lines if isinstance(node, syntax.Evaluate))
    return not counts_up(loop) and any(called_name(node.value) == "backward" for node in own)


@_remembered
def names_batches(loop: syntax.For) -> bool:
    """Whether the code itself calls what the loop runs over a loader."""
    source = loop.source
    while isinstance(source, syntax.Call) and source.args and calls_a(source, "loop_wrapper"):
        source = source.args[0]
    return isinstance(source, syntax.Name | syntax.Attribute) and is_named("loader", source.name)


@_remembered
def named_parts(loop: syntax.For) -> tuple[str, str] | None:
    """The convention and the name that say that a loop runs over a few layers or actions."""
    source = loop.source
    for part in walk(source):
        if isinstance(part, syntax.Attribute) and is_named("agent_space", part.name):
            return "agent_space", part.name
    while True:
        wraps = calls_a(source, "loop_wrapper") or called_name(source) in (
            "range",
            "len",
            "reversed",
        )
        if isinstance(source, syntax.Call) and source.args and wraps:
            source = source.args[called_name(source) == "range" and len(source.args) > 1]
        elif isinstance(source, syntax.Binary) and isinstance(source.right, syntax.Literal):
            source = source.left
        else:
            name = (path_of(source) or ("",))[-1]
            return ("model_parts", name) if is_named("model_parts", name) else None


@_remembered
def is_open_ended(loop: syntax.For) -> bool:
    """Whether a loop runs over the files of a folder, or counts without end."""
    return any(calls_a(part, "open_ended") for part in walk(loop.source))


def appends(loop: syntax.While) -> bool:
    """Whether every pass appends to what the loop's test measures."""
    tested = set(map(path_of, walk(loop.test))) - {None}
    calls = (line.value for line in loop.body if isinstance(line, syntax.Evaluate))
    paths = (path_of(call.function) for call in calls if isinstance(call, syntax.Call))
    return any(path and path[-1] == "append" and path[:-1] in tested for path in paths)


def timeout_of(test: syntax.Expr) -> syntax.Expr | None:
    """The seconds in `while not stopped.wait(seconds)`."""
    for call in (part for part in walk(test) if called_name(part) == "wait"):
        return next(iter((*call.args, *(value for _, value in call.keywords))), None)
    return None


@_remembered
def is_timer(block: syntax.Block) -> bool:
    """Whether a function is one `while` loop, as a background chore is."""
    return [type(line) for line in block if not isinstance(line, syntax.Evaluate)] == [syntax.While]


def opens_a_file(node: syntax.Statement | None) -> bool:
    """Whether an assignment keeps a handle. An image that is opened keeps its pixels too."""
    if not isinstance(node, syntax.Assign) or not isinstance(node.value, syntax.Call):
        return False
    *owner, name = path_of(node.value.function) or ("",)
    return is_named("opener", name) and not any(is_named("image_library", each) for each in owner)


@_remembered
def is_short(loop: syntax.For) -> bool:
    """Whether a loop runs over a comma-separated setting, or writes a plot on every pass."""
    for part in walk(loop.source):
        separator = part.args[0] if called_name(part) == "split" and part.args else None
        if isinstance(separator, syntax.Literal) and separator.value == ",":
            return True
    own = (node for node in loop.body if isinstance(node, syntax.Evaluate))
    return any(calls_a(node.value, "plot") for node in own)


@_remembered
def runs_once(node: syntax.If) -> bool:
    """Whether the first arm sets what the test looks at, as lazy set-up and caches do."""
    tested = {path for part in walk(node.test) if (path := path_of(part))}
    for part in walk(node.test):
        if called_name(part) == "hasattr" and len(part.args) == 2:
            owner, name = path_of(part.args[0]), part.args[1]
            if owner and isinstance(name, syntax.Literal):
                tested.add((*owner, str(name.value)))
    assigned = (
        path_of(target.value if isinstance(target, syntax.Subscript) else target)
        for line in _statements(node.then)
        if isinstance(line, syntax.Assign)
        for target in line.targets
    )
    return _tests_for_absence(node.test) and any(path in tested for path in assigned)


def rearms(test: syntax.Expr, block: syntax.Block) -> bool:
    """Whether a block resets the counter or the clock that a test holds against a limit."""
    if isinstance(test, syntax.Logical):
        return rearms(test.left, block) or rearms(test.right, block)
    if not isinstance(test, syntax.Compare) or test.op not in ("<", "<=", ">", ">="):
        return False
    sides = [
        part
        for side in (test.left, test.right)
        for part in ((side.left, side.right) if isinstance(side, syntax.Binary) else (side,))
    ]
    watched = set(map(path_of, sides)) - {None}
    return any(
        path in watched and not reads((line.value,), path)
        for line in block
        if isinstance(line, syntax.Assign) and line.at > test.at
        for path in filter(None, map(path_of, line.targets))
    )


@_remembered
def tests_for_nan(test: syntax.Expr) -> bool | None:
    """The outcome of a test that means a NaN or an infinity, if it looks for one."""
    if isinstance(test, syntax.Unary) and test.op == "not":
        inner = tests_for_nan(test.value)
        return None if inner is None else not inner
    names = set(map(called_name, walk(test)))
    return True if names & {"isnan", "isinf"} else False if "isfinite" in names else None


def reads_a_gauge(test: syntax.Expr) -> bool:
    return any(calls_a(part, "memory_gauge") for part in walk(test))


def returns_what_is_kept(node: syntax.If, body: syntax.Block) -> bool:
    """Whether a function returns early with what the rest of it makes and stores."""
    last = node.then[-1] if node.then else None
    if not isinstance(last, syntax.Return) or node.otherwise:
        return False
    test = node.test
    if isinstance(test, syntax.Compare):
        test = {"is not": test.left, "in": test.right}.get(test.op, test)
    earlier = (line for line in body if isinstance(line, syntax.Assign) and line.at < node.at)
    aliases = [line.value for line in earlier if path_of(line.targets[0]) == path_of(test)]
    kept = set(map(_looked_up, (test, *aliases[-1:]))) - {None}
    later = [line for line in _statements(body) if line.at > node.at]
    stored = [
        target.value if isinstance(target, syntax.Subscript) else target
        for line in later
        if isinstance(line, syntax.Assign)
        for target in line.targets
    ]
    calls = (line.value for line in later if isinstance(line, syntax.Evaluate))
    stored += [call for call in calls if called_name(call) == "setattr"]
    return not kept.isdisjoint(map(_looked_up, stored))


def _looked_up(node: syntax.Expr) -> Path | None:
    """A path, or the one behind `getattr(owner, "name")` or `table.get(key)`."""
    if not isinstance(node, syntax.Call):
        return path_of(node)
    name = node.args[1] if len(node.args) > 1 else None
    if called_name(node) in ("getattr", "hasattr", "setattr") and isinstance(name, syntax.Literal):
        return (*(path_of(node.args[0]) or ()), str(name.value))
    return (path_of(node.function) or ())[:-1] or None if called_name(node) == "get" else None


def _tests_for_absence(test: syntax.Expr) -> bool:
    if isinstance(test, syntax.Logical):
        return _tests_for_absence(test.left) or _tests_for_absence(test.right)
    if isinstance(test, syntax.Compare):
        return test.op in ("is", "not in", "!=")
    return isinstance(test, syntax.Unary | syntax.Name | syntax.Attribute)


@_remembered
def _self_updated(block: syntax.Block) -> frozenset[Path | None]:
    found = set()
    for node in _statements(block):
        if isinstance(node, syntax.Update):
            found.add(path_of(node.target))
        elif isinstance(node, syntax.Assign):
            found |= set(map(path_of, _targets(node))) & set(map(path_of, walk(node.value)))
    return frozenset(found)


def may_accumulate(block: syntax.Block, path: Path) -> bool:
    """Whether a variable may be computed from its own value: here, or for a field anywhere."""
    return len(path) > 1 or path in _self_updated(block)


@_remembered
def only_reports(node: syntax.Evaluate) -> bool:
    """Whether a statement prints or logs, and calls nothing of the project's to do so."""
    calls = [part for part in walk(node.value) if isinstance(part, syntax.Call)]
    return calls_a(node.value, "report") and all(calls_a(c, "formatting") for c in calls[1:])


@_remembered
def is_guard(block: syntax.Block) -> bool:
    """Whether a block only reports or raises, so that nothing after it depends on it."""
    return all(
        (isinstance(node, syntax.Evaluate) and only_reports(node))
        or (isinstance(node, syntax.Jump) and node.kind == "raise")
        for node in block
    )


def reads(block: tuple[syntax.Statement | syntax.Expr, ...], path: Path) -> list[syntax.At]:
    """Where a block uses a variable's contents, as opposed to its size or its being None."""
    harmless: set[int] = set()
    found = []
    for node in walk(block):
        if isinstance(node, syntax.Assign):
            harmless.update(map(id, _targets(node)))
        elif isinstance(node, syntax.Attribute) and is_named("measure", node.name):
            harmless.add(id(node.value))
        elif called_name(node) in ("len", "print", "isinstance", "type"):
            harmless.update(map(id, node.args))
        elif isinstance(node, syntax.Compare):
            harmless.add(id(node.left))
        if id(node) not in harmless and path_of(node) == path:
            found.append(node.at)
    return found


def reads_a_part(node: syntax.Expr, path: Path) -> bool:
    """Whether an expression slices, trims or reduces a variable."""
    for part in walk(node):
        if isinstance(part, syntax.Subscript | syntax.Attribute) and path_of(part.value) == path:
            if isinstance(part, syntax.Subscript) or is_named("shrink", part.name):
                return True
        elif calls_a(part, "shrink") and path in map(path_of, part.args[:1]):
            return True
    return False


def within(inner: syntax.At, outer: syntax.At) -> bool:
    return outer[:2] <= inner[:2] and inner[2:] <= outer[2:]


def is_main_guard(node: syntax.Statement) -> bool:
    return (
        isinstance(node, syntax.If)
        and isinstance(node.test, syntax.Compare)
        and node.test.op in ("==", "in")
        and ("__name__",) in (path_of(node.test.left), path_of(node.test.right))
    )


def filling_handler(node: syntax.Try) -> syntax.Block:
    """The lines that supply an entry when its look-up fails, as it does on a sample's first use."""
    looked_up = {path_of(each) for each in walk(node.body)} - {None}
    for handler in node.handlers:
        lines = (line for line in handler.body if isinstance(line, syntax.Assign))
        paths = (path_of(target) for line in lines for target in line.targets)
        if any(path in looked_up and path[-1] == "*" for path in filter(None, paths)):
            return handler.body
    return ()


def names_in(node: object) -> set[str]:
    return {part.name for part in walk(node) if isinstance(part, syntax.Name)}
