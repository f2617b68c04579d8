"""Distributed.jl: the code that workers run and the data that they are sent."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from perflint.core.events import Loop, LoopKind
from perflint.core.job import Capture, Transfer
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Value,
    at_least,
    range_of,
)
from perflint.trace.julia.domains import heap
from perflint.trace.julia.evaluation import assignments, control, expressions, functions
from perflint.trace.julia.evaluation.functions import Arguments
from perflint.trace.julia.libraries.workers import members
from perflint.trace.julia.machine.objects import ANYTHING, NOTHING, Kind, Thing, contents
from perflint.trace.julia.machine.process import Process
from perflint.trace.julia.machine.scopes import Function, Method, Scope
from perflint.trace.julia.machine.state import Machine, Pass
from perflint.trace.julia.parsing.syntax import EMPTY, Form, Node, bound_by, descendants, rebound_in

Apply = Callable[[Thing, Arguments], Thing]
REMOTE_CALLS = ("remotecall", "remotecall_fetch", "remotecall_wait", "remote_do")
_SHARE = "put it in a `SharedArray`, or have each worker `Mmap.mmap` it from a file"
_CACHING_BY_DEFAULT = (1, 11)  # from this release `pmap` sends its function once to each worker


@contextmanager
def on(m: Machine, worker: Process) -> Iterator[None]:
    timeline = m.timeline if worker is m.process else worker.timeline
    with m.having(process=worker, timeline=timeline, in_threads=False):
        leaving = m.frame.leaving
        try:
            yield
        finally:
            m.frame.leaving = leaving


def everywhere(m: Machine, node: Node, scope: Scope) -> Thing:
    """Run code at the top level of every process, or of the workers that it names."""
    body = node.args[-1]
    spliced = {
        n.span: m.evaluate(n.args[0], scope)
        for n in descendants(body)
        if n.form is Form.SPLICE and n.args
    }
    chosen = m.evaluate(node.args[0], scope) if len(node.args) > 1 else NOTHING
    # In a loop, the one that is named may be each of them in turn.
    is_one = not chosen.varies and (chosen.kind is Kind.NUMBER or len(chosen.items or ()) == 1)
    with m.having(spliced=spliced):
        for worker in m.process.workers:
            for span, thing in () if is_one else spliced.items():
                _send(worker, thing, Transfer.PER_WORKER, span)
            with on(m, worker):
                place = m.timeline.place
                with m.timeline.at(place._replace(one_rank=place.one_rank or is_one)):
                    m.evaluate(body, worker.main)
        if len(node.args) == 1 or not m.process.workers:
            m.evaluate(body, m.process.main if m.process.workers else scope.module)
    return NOTHING


def _send(worker: Process, thing: Thing, transfer: Transfer, site: Span) -> None:
    """Serialise a value to a worker. A mapped array travels whole; a shared one does not."""
    captures = worker.group.captures if worker.group else []
    remedy = _SHARE
    if transfer is Transfer.PER_TASK:
        remedy = f"send each task only its own part, or {_SHARE}"
    for part in contents(thing):
        data = part.data
        if data is None or part.shared or any(capture.data is data for capture in captures):
            continue
        if data.source or range_of(data.bytes)[0] >= heap.LARGE_BYTES or data.training_data:
            captures.append(Capture(data, transfer, site, remedy))


def _shipped(worker: Process, code: Node, scope: Scope, transfer: Transfer) -> Scope:
    """The scope in which a worker runs a closure: its own globals, and copies of what is used."""
    copies = worker.main.child((), function=True)
    binders = (n for n in descendants(code) if n.form in (Form.FOR, Form.PARAMETER))
    shadowed = {name for node in binders for name in bound_by(node.args[0])}
    assigned = rebound_in(code)  # which in a closure makes a local, and leaves a global alone
    for name, thing, holder in functions.free_variables(code, scope):
        is_global = holder.parent is None
        if name in shadowed or (is_global and name in assigned):
            continue
        if is_global and thing.kind in (Kind.FUNCTION, Kind.MODULE) and worker.main.find(name):
            continue
        # A global goes to a worker once, unless the worker has it as a constant already.
        if not (is_global and worker.main.find(name)):
            site = next(n.span for n in descendants(code) if n.form is Form.NAME and n.text == name)
            _send(worker, thing, Transfer.PER_WORKER if is_global else transfer, site)
            copies.variables[name] = thing
    return copies


def _remote_function(worker: Process, function: Thing, transfer: Transfer, site: Span) -> Thing:
    """A named function is looked up on the worker. A closure is sent, with what it captures."""
    if function.kind is Kind.RECORD:  # a callable object travels with its fields
        _send(worker, function, transfer, site)
        return function
    if function.function is None or not function.function.methods:
        return function
    name, first = function.function.name, function.function.methods[0]
    if name and first.scope.parent is None:
        return worker.main.find(name) or function
    scope = _shipped(worker, first.node, first.scope, transfer)
    return Thing(Kind.FUNCTION, function=Function("", [Method(first.node, scope)]))


def _serve(
    m: Machine, span: Span, label: str, trips: Value, task: Callable[[Thing], Thing]
) -> Thing:
    """The current process runs a share of some tasks. Each is given a value that differs."""
    loop = Loop(span, trips, LoopKind.TASKS)
    with control.looping(m, loop, Pass(), EMPTY, m.process.main):
        m.compute(span, label)
        result = task(Thing(varies=frozenset([loop])))
        heap.keep([result])
    return result


def _pools(m: Machine) -> Sequence[Process]:
    return () if m.declaring else m.process.workers or [m.process]


def pmap(m: Machine, arguments: Arguments, apply: Apply) -> Thing:
    node, function, pool = arguments.node, arguments.at(0), arguments.at(1)
    has_pool = pool.name in ("pool", "CachingPool")
    collections = arguments.given[1 + has_pool :]
    release = m.tracing.files.version("julia", node.span.path)
    cached = pool.name == "CachingPool" or (
        not has_pool and not m.loops and (release is None or release >= _CACHING_BY_DEFAULT)
    )
    trips = expressions.length_of(collections[0]) if collections else UNKNOWN

    def serve(process: Process) -> None:
        remote, sent = function, len(process.group.captures) if process.group else 0
        if process is not m.process:
            transfer = Transfer.PER_WORKER if cached else Transfer.PER_TASK
            remote = _remote_function(process, function, transfer, arguments.site(0).span)
            for position, collection in enumerate(collections, 1 + has_pool):
                element = collection.element or (
                    collection.cell.pushed if collection.cell else None
                )
                for part in contents(element) if element else ():
                    if part.data and not part.data.varies and part.cell and part.cell.named:
                        _send(process, part, Transfer.PER_TASK, arguments.site(position).span)

        def task(which: Thing) -> Thing:
            items = [expressions.item_of(m, collection, [which]) for collection in collections]
            return apply(remote, Arguments(node, items))

        with on(m, process):
            _serve(m, node.span, "pmap", trips, task)
        if pool.name == "CachingPool" and process.group:
            # One copy for each worker was asked for, so only a known size speaks against it.
            captures = process.group.captures
            captures[sent:] = [each for each in captures[sent:] if at_least(each.data.bytes)]

    chosen = m.worker_lists.get(pool.cell) if has_pool and pool.cell else None
    for worker in chosen or _pools(m):
        with members(m, worker, pool if has_pool else ANYTHING, arguments.site(1).span) as some:
            serve(some)
    return replace(m.unknown(collections), kind=Kind.ARRAY, dims=(trips,))


def remote_call(m: Machine, arguments: Arguments, apply: Apply) -> Thing:
    node, given = arguments.node, arguments.given[2:]
    if transfer := _transfer(m):
        for worker in m.process.workers:
            remote = _remote_function(worker, arguments.at(0), transfer, arguments.site(0).span)
            for position, thing in enumerate(given, 2):
                _send(worker, thing, transfer, arguments.site(position).span)
            with _one_call(m, worker, node):
                apply(remote, Arguments(node, given))
    return m.unknown(arguments.given)


def enqueue(m: Machine, arguments: Arguments) -> None:
    """What a loop puts in a `RemoteChannel` is serialised for the worker that takes it."""
    whole = (part for thing in arguments.given[1:] for part in contents(thing))
    for part in whole if m.loops else ():
        for worker in m.process.workers if part.cell and not part.cell.born else ():
            _send(worker, part, Transfer.PER_TASK, arguments.site(1).span)


def spawn_at(m: Machine, node: Node, scope: Scope) -> Thing:
    body, transfer = node.args[-1], _transfer(m)
    if transfer is None or not m.process.workers:
        return expressions.opaque(m, node, scope)
    for worker in m.process.workers:
        copies = _shipped(worker, body, scope, transfer)
        with _one_call(m, worker, node):
            m.evaluate(body, copies)
    return m.unknown()


def _transfer(m: Machine) -> Transfer | None:
    """How a single remote call repeats. Outside a loop it reaches only one of the workers."""
    if not m.loops:
        return None
    each_once = all(loop.kind is LoopKind.PER_THREAD for loop in m.loops)
    return Transfer.PER_WORKER if each_once else Transfer.PER_TASK


@contextmanager
def _one_call(m: Machine, worker: Process, node: Node) -> Iterator[None]:
    """The passes of the caller's loop are the worker's tasks."""
    loop = m.loops[-1]
    if loop.kind is LoopKind.PLAIN:
        loop.kind = LoopKind.TASKS
    with on(m, worker), m.timeline.inside(loop):
        m.compute(node.span, m.text(node))
        yield


def distributed_for(m: Machine, node: Node, scope: Scope) -> Thing:
    """Each worker is sent the body once, and loops over its own share of the range."""
    loop = node.args[-1]
    if loop.form is not Form.FOR:
        return expressions.opaque(m, node, scope)
    collection = m.evaluate(loop.args[1], scope)
    for process in _pools(m):
        home = scope
        if process is not m.process:
            home = _shipped(process, loop.args[2], scope, Transfer.PER_WORKER)

        def task(which: Thing, home: Scope = home) -> Thing:
            inner = home.child(m.loops)
            assignments.bind(m, loop.args[0], expressions.item_of(m, collection, [which]), inner)
            return m.evaluate(loop.args[2], inner)

        with on(m, process):
            _serve(m, loop.span, "@distributed", expressions.length_of(collection), task)
    return m.unknown()
