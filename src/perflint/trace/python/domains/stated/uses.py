"""What the job's modules do with a setting, in the functions that the trace did not reach."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.models.stated import has_word, plain, stated_names
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.parsing.tree_cache import body_may_mention, may_mention
from perflint.trace.python.semantics.imports import TOP_LEVEL

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_POOL_SIZES = ("processes", "max_workers", "n_jobs")


@dataclass(slots=True)
class Uses:
    loader: Span | None = None  # a loader whose workers it counts
    pool: Span | None = None  # a pool of processes that it sizes
    threads: bool = False  # it sizes a pool of threads
    per_rank: bool = False  # it is divided among the ranks
    cut: bool = False  # a loader gets less, or it is replaced, by an amount that we cannot tell


def uses_of(vm: Interpreter, name: str, lost_at: list[Span]) -> Uses:
    """`lost_at` are loaders that the trace came to without their count."""
    uses = Uses()
    for path, first_line, block in _blocks(vm, name):
        body = list(queries.walk(block))
        calls = [node for node in body if isinstance(node, syntax.Call)]
        is_lost = any(Span(path, *call.at) in lost_at for call in calls)
        if (path, first_line) in vm.tracing.reached and not is_lost:
            continue
        names = {name}
        assignments = sorted((n for n in body if isinstance(n, syntax.Assign)), key=lambda n: n.at)
        for line in assignments:
            target = plain((queries.path_of(line.targets[0]) or ("",))[-1])
            if _is_made_of(line.value, names):
                names.add(target)
        for call in calls:
            _note_start(uses, call, names, Span(path, *call.at))
        feeds = any(_loader_count(call) is not None for call in calls)
        for node in body:
            _note_change(uses, node, names, feeds)
    return uses


def starts_ranks(vm: Interpreter, unreached_only: bool) -> bool:
    """Whether the job's modules have a call that would start a rank on each GPU."""
    starters = stated_names().code.rank_starters
    blocks = (
        block
        for word in starters
        for path, first_line, block in _blocks(vm, word.lower())
        if not unreached_only or (path, first_line) not in vm.tracing.reached
    )
    calls = (n for block in blocks for n in queries.walk(block) if isinstance(n, syntax.Call))
    return any(part in starters for call in calls for part in queries.path_of(call.function) or ())


def _blocks(vm: Interpreter, name: str) -> Iterator[tuple[str, int, syntax.Block]]:
    """The top levels and the functions that may have a name's last word."""
    word = name.split("_")[-1]
    for path, module in list(vm.importer.modules.items()):
        if module.body and may_mention(path, word, vm.files):
            pending: list[syntax.Function | syntax.Class] = _definitions(module.body)
            yield path, TOP_LEVEL, module.body
            for node in pending:
                if isinstance(node, syntax.Function) and not body_may_mention(node, word):
                    continue
                pending += _definitions(node.body)
                if isinstance(node, syntax.Function):
                    yield path, node.at[0], node.body


def _definitions(block: syntax.Block) -> list[syntax.Function | syntax.Class]:
    return [n for n in queries.walk(block) if isinstance(n, syntax.Function | syntax.Class)]


def _words(node: syntax.Expr) -> Iterator[str]:
    for part in queries.walk(node):
        if isinstance(part, syntax.Name | syntax.Attribute):
            yield plain(part.name)
        elif isinstance(part, syntax.Literal) and isinstance(part.value, str):
            yield plain(part.value[:40])


def _is_made_of(node: syntax.Expr, names: set[str]) -> bool:
    """A count that is computed from these, and no object that is only given one."""
    is_call = isinstance(node, syntax.Call)
    if is_call and queries.called_name(node) not in ("int", "min", "max", "get", "getattr", "pop"):
        return False
    return not names.isdisjoint(_words(node))


def _loader_count(call: syntax.Call) -> syntax.Expr | None:
    is_loader = "loader" in queries.called_name(call).lower()
    given = (value for name, value in call.keywords if name == "num_workers")
    return next(given, None) if is_loader else None


def _note_start(uses: Uses, call: syntax.Call, names: set[str], span: Span) -> None:
    called, count = queries.called_name(call), _loader_count(call)
    if count is not None and _is_made_of(count, names):
        uses.loader = uses.loader or span
    elif called in stated_names().code.pools or "ThreadPool" in called:
        sizes = [*call.args[:1], *(value for name, value in call.keywords if name in _POOL_SIZES)]
        if any(_is_made_of(size, names) for size in sizes):
            uses.threads |= "Thread" in called
            uses.pool = uses.pool or (None if "Thread" in called else span)


def _note_change(uses: Uses, node: object, names: set[str], feeds: bool) -> None:
    if isinstance(node, syntax.Update):
        node = syntax.Binary(node.at, node.op, node.target, node.value)
    if isinstance(node, syntax.Binary) and node.op in ("/", "//") and _is_made_of(node.left, names):
        if any(has_word(word, stated_names().code.rank_counts) for word in _words(node.right)):
            uses.per_rank = True
        else:
            uses.cut |= feeds
    elif isinstance(node, syntax.Call) and queries.called_name(node) == "min":
        uses.cut |= _is_made_of(node, names) and (feeds or any("cpu" in w for w in _words(node)))
