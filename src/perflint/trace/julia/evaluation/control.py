"""Blocks, branches and loops. A loop's body is visited once, after widening what it reassigns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from perflint.core.arithmetic import calculate
from perflint.core.data import Data, DataKind
from perflint.core.events import BuildObjects, Loop, LoopKind
from perflint.core.long_loops import LONG_LOOP
from perflint.core.spans import Span
from perflint.core.values import NOWHERE, UNKNOWN, Bounds, Const, Value, at_least, range_of
from perflint.trace.julia.domains import guards, heap, platform, threads
from perflint.trace.julia.evaluation import assignments, expressions, functions, unrolling
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    NOTHING,
    PIECES,
    RANKS,
    SCALARS,
    SOURCE,
    Cell,
    Kind,
    Passes,
    Thing,
    cells_of,
    join,
    truth_of,
    verdict,
)
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine, Pass
from perflint.trace.julia.parsing.syntax import (
    Form,
    Node,
    bound_by,
    descendants,
    dotted_name,
    names_in,
    rebound_in,
)

MOST_CHUNKS = 1000
_BRIEF_TASKS = 10_000  # so many tasks must each be brief, whatever they do
_KINDS = {
    Passes.FEW: LoopKind.STRUCTURE,
    Passes.BATCHES: LoopKind.BATCHES,
    Passes.THREADS: LoopKind.PER_THREAD,
}


def block(m: Machine, node: Node, scope: Scope) -> Thing:
    scope = scope.child(m.loops) if node.text == "let" else scope
    result = NOTHING
    with ExitStack() as stack:
        for position, statement in enumerate(node.args, 1):
            result = m.evaluate(statement, scope)
            if m.frame.leaving:
                break
            if m.loops and guards.skips_most_passes(m, statement, scope, node.args[position:]):
                stack.enter_context(m.timeline.rarely())
    return result


def conditional(m: Machine, node: Node, scope: Scope) -> Thing:
    condition = m.evaluate(node.args[0], scope)
    holds = truth_of(condition)
    holds = platform.holds(m, node.args[0]) if holds is None else holds
    if holds is not None:
        taken = node.args[1 if holds else 2]
        settled = platform.holds(m, taken) if node.text in ("&&", "||") else None
        return m.evaluate(taken, scope) if settled is None else verdict(settled)
    rare = guards.rare_arm(m, node, scope) if m.loops else None
    lone = guards.lone_arm(m, node.args[0], scope) if RANKS in condition.varies else None
    selects = bool(m.loops) and m.loops[-1] in condition.varies
    selects = selects and guards.reads_variables(node.args[0], scope)

    def arm(index: int) -> Thing:
        body, place = node.args[1 + index], m.timeline.place
        if index == rare or _leaves_the_loop(m, body):
            place = place._replace(rare_within=len(m.loops))
        within = len(m.loops) if selects else m.selective_within
        place = place._replace(one_rank=place.one_rank or index == lone)
        first = m.first_pass or guards.tests_first_pass(node)
        with m.timeline.at(place), m.having(selective_within=within, first_pass=first):
            return m.evaluate(body, scope)

    result = m.branch([lambda: arm(0), lambda: arm(1)])
    if result.kind is Kind.FUNCTION or not condition.varies:
        return result
    return replace(result, varies=result.varies | condition.varies)


def _leaves_the_loop(m: Machine, body: Node) -> bool:
    last = guards.last_statement(body)
    if last.form is Form.JUMP:
        own_loop = len(m.loops) > m.frame.outer_loops
        return last.text == "break" or (last.text == "return" and own_loop)
    model = m.models.call(dotted_name(last.args[0])) if last.form is Form.CALL else None
    return model is not None and model.returns == "never"


def attempt(m: Machine, node: Node, scope: Scope) -> Thing:
    body, handler, after = node.args

    def handle() -> Thing:
        with m.timeline.rarely():
            m.evaluate(handler, scope.child(m.loops))
        return ANYTHING

    result = m.evaluate(body, scope)
    leaving, m.frame.leaving = m.frame.leaving, ""
    if handler.args:
        m.branch([lambda: ANYTHING, handle])
    m.evaluate(after, scope)
    m.frame.leaving = m.frame.leaving or ("" if leaving == "throw" and handler.args else leaving)
    return result


def jump(m: Machine, node: Node, scope: Scope) -> Thing:
    if node.text == "return":
        m.frame.returns.append(m.evaluate(node.args[0], scope) if node.args else NOTHING)
    m.frame.leaving = m.frame.leaving or node.text
    return ANYTHING


@contextmanager
def looping(m: Machine, loop: Loop, state: Pass, body: Node, scope: Scope) -> Iterator[None]:
    """Run a body as some pass of a loop, and leave variables as any number of passes would."""
    m.passes[loop], state.body = state, body
    for levels, outer in enumerate(reversed(m.loops), 1):
        m.passes[outer].nests = max(m.passes[outer].nests, levels)
    state.began, state.calls, state.arms = m.steps, len(m.frames), len(m.timeline.place.arms)
    if m.testing:
        loop.kind = LoopKind.STRUCTURE
    widened: list[tuple[Scope, str, Thing]] = []
    with m.timeline.inside(loop), m.having(first_pass=False):
        for name in rebound_in(body):
            if (holder := scope.holder(name)) and (
                holder.parent or holder is scope.home(name) or name in m.unstable
            ):
                wide = expressions.unsettled(m, holder.variables[name], m.loops[:-1])
                if wide.cell and wide.kind is not Kind.RECORD:  # no longer an alias of another
                    own = Cell(
                        wide.cell.born, wide.cell.parts, resized=wide.cell.resized, named=True
                    )
                    own.is_array = wide.cell.is_array
                    wide = replace(wide, cell=own, holds=cells_of([wide]))
                m.write(holder.variables, name, wide)
                widened.append((holder, name, wide))
        try:
            yield
        finally:
            m.frame.leaving, state.steps = "", m.steps - state.began
    if loop.kind is LoopKind.TASKS and at_least(loop.trips) < _BRIEF_TASKS:
        loop.is_slow = state.trains or state.fits or state.solves or state.nests > 1
    if m.tracing.job.partial:  # whoever calls it, such a loop is there to make many passes
        loop.long |= state.infers or state.trains or (state.counts and state.nests > 0)
    for holder, name, wide in widened:
        after = join([wide, holder.variables.get(name, wide)])
        if after.kind is Kind.ARRAY and after.extends:
            after = replace(after, dims=None, data=None)
        if after.kind is Kind.ARRAY and after.cell and holder.loops == m.loops:
            # Whoever is given the final value sees no later update.
            after = replace(after, cell=replace(after.cell), holds=cells_of([after]))
        m.write(holder.variables, name, replace(after, updates=(), extends=()))


def loop_over(
    m: Machine,
    span: Span,
    collection: Thing,
    body: Node,
    scope: Scope,
    run: Callable[[Thing], Thing],
    threaded: str = "",
    tasks: Value | None = None,
) -> Thing:
    """Call `run` on some item. `threaded` names what shares the passes between threads, as
    at most `tasks` tasks.
    """
    replay(m, collection)
    trips = expressions.length_of(collection)
    if m.declaring or range_of(trips)[1] < 1:
        return ANYTHING
    if m.loops:
        heap.work_through(m, collection)
    loop = Loop(span, trips, _KINDS.get(collection.passes, LoopKind.PLAIN))
    whole_array = collection.kind is Kind.ARRAY and collection.passes is Passes.ANY
    loop.over_data = whole_array or collection.passes in (Passes.POSITIONS, *PIECES)
    state = Pass(counts=collection.kind is Kind.RANGE and not threaded, threaded=bool(threaded))
    state.in_parts = collection.passes is Passes.PARTS
    _classify_outer_loop(m, collection)
    with ExitStack() as stack:
        if threaded:
            stack.enter_context(threads.sharing(m, loop, threaded, tasks))
        stack.enter_context(looping(m, loop, state, body, scope))
        if threaded:
            m.compute(span, threaded)
        item = expressions.item_of(m, collection, [Thing(varies=frozenset([loop]))])
        state.item = item.cell
        functions.call_protocol(
            m, "iterate", span, collection, Thing(Kind.NUMBER, varies=frozenset([loop]))
        )
        if collection.passes is Passes.BATCHES:
            _draw_samples(m, span, collection)
        return run(item)


def _draw_samples(m: Machine, span: Span, loader: Thing) -> None:
    """A loader runs its data set's own `getobs` or `getindex`, or the function mapped over it."""
    source = loader.cell.parts.get(SOURCE) if loader.cell else None
    if source is None:
        return
    which = m.unknown([Thing(varies=frozenset(m.loops))])
    if source.cell and source.cell.each_pass:
        source.cell.each_pass(which)
    for name in ("getobs", "getindex"):
        if batch := functions.call_protocol(m, name, span, source, which):
            heap.keep([batch])
            break


def replay(m: Machine, collection: Thing) -> None:
    """A generator that was made before the running loops does its work anew in each pass."""
    cell = collection.cell
    if cell and (work := cell.replay) and len(m.loops) > len(cell.born):
        cell.replay = None
        work()


def _classify_outer_loop(m: Machine, collection: Thing) -> None:
    if len(m.loops) <= m.timeline.place.rare_within:
        return
    outer = m.loops[-1]
    state = m.passes[outer]
    if state.threaded and _is_share_of(collection, outer, state):
        outer.kind = LoopKind.PER_THREAD
    elif collection.passes is Passes.BATCHES:
        mark_epochs(m, len(m.loops))
    elif collection.passes in PIECES and outer not in collection.shape_varies:
        state.sweeps = True
        if state.counts and at_least(outer.trips) < LONG_LOOP:
            mark_epochs(m, len(m.loops))


def _is_share_of(collection: Thing, outer: Loop, state: Pass) -> bool:
    """Whether each pass of a threaded loop picks a chunk of the work, and then loops over it."""
    if state.in_parts:
        return True
    if at_least(outer.trips) > MOST_CHUNKS:
        return False
    if state.item is not None and state.item is collection.cell:
        return collection.name != "column"
    is_range = collection.kind is Kind.RANGE and collection.items
    start = collection.items[0] if is_range and collection.items else collection
    return outer in start.varies and outer in collection.shape_varies and not outer.over_data


def mark_epochs(m: Machine, count: int) -> None:
    """The outermost `count` loops each hold a whole pass over the data."""
    for loop in m.timeline.mark_epochs(count):
        m.passes[loop].holds_epochs |= loop is not m.loops[count - 1]


def for_loop(
    m: Machine, node: Node, scope: Scope, threaded: str = "", tasks: Value | None = None
) -> Thing:
    target, source, body = node.args
    collection = m.evaluate(source, scope)
    heap.read(m, collection)
    plain = not (node.text or threaded) and unrolling.reads_options(m, source, body, scope)
    if plain and unrolling.for_loop(m, node, collection, scope):
        return NOTHING

    def run(item: Thing) -> Thing:
        inner, state = scope.child(m.loops), m.passes[m.loops[-1]]
        state.scope, state.fresh = inner, _set_before_use(body)
        # An item that picks a column stands for a sample, whatever the collection is.
        m.loops[-1].over_data |= collection.kind is Kind.UNKNOWN and _indexes_with(
            body, bound_by(target)
        )
        state.counts &= not _indexes_with(body, bound_by(target))
        assignments.bind(m, target, item, inner)
        return m.evaluate(body, inner)

    result = loop_over(m, node.span, collection, body, scope, run, threaded, tasks)
    if not node.text:
        return NOTHING
    if body.form is Form.FOR:  # a further dimension, or a flattening
        inner = expressions.length_of(result)
        size = calculate("*", expressions.length_of(collection), inner, NOWHERE)
        return replace(
            result,
            dims=None,
            value=size,
            shape_varies=result.shape_varies | collection.shape_varies,
        )
    made = results(m, collection, result)
    return replace(made, dims=None, shape_varies=made.varies) if body.form is Form.IF else made


def results(m: Machine, collection: Thing, result: Thing) -> Thing:
    """The array of what each pass over a collection gave."""
    heap.keep([result], m.loops)
    outside = frozenset(m.loops)
    element = replace(result, varies=result.varies & outside, shape_varies=frozenset())
    if element.kind in SCALARS:
        element = Thing(element.kind, width=element.width)
    return Thing(
        Kind.ARRAY, varies=collection.varies | element.varies,
        dims=(expressions.length_of(collection),),
        shape_varies=collection.shape_varies, element=element, holds=cells_of([result]),
        width=(result.width or 8) if result.kind is Kind.NUMBER else 0,
        passes=collection.passes if collection.passes is not Passes.SAMPLES else Passes.ANY,
    )  # fmt: skip


def comprehension(m: Machine, node: Node, scope: Scope, threaded: str = "") -> Thing:
    loop = node.args[0]
    made = for_loop(m, loop, scope, threaded) if threaded else m.evaluate(loop, scope)
    if node.text == "lazy":
        cell = Cell(m.loops, replay=lambda: m.evaluate(loop, scope))
        return replace(made, kind=Kind.ITERATOR, value=UNKNOWN, cell=cell)
    return gathered(m, node, made)


def gathered(m: Machine, node: Node, made: Thing) -> Thing:
    """Allocate the result of a comprehension or a `map`."""
    element = made.element or ANYTHING
    count = made.value if made.dims is None else expressions.length_of(made)
    if element.cell and element.kind in (Kind.ARRAY, Kind.RECORD) and element.cell.kept:
        data = Data(DataKind.OBJECTS, node.span, records=count)
        remedy = "keep the values in one flat array, which the collector treats as one object"
        event = BuildObjects(span=node.span, label=m.text(node), data=data, remedy=remedy)
        if at_least(count) and not m.testing:
            m.timeline.emit(event)
    remedy = "allocate `{name}` once before the loop and fill it with `map!` or `.=`"
    remedy += ", or pass a generator to the function that reduces it"
    numeric = element.kind is Kind.NUMBER and made.passes is not Passes.FEW
    made = replace(made, kind=Kind.ARRAY, value=UNKNOWN)
    return heap.allocate(m, node, made, remedy, "buffer" if numeric else "fresh")


def while_loop(m: Machine, node: Node, scope: Scope) -> Thing:
    condition, body = node.args
    if m.declaring:
        return NOTHING
    if unrolling.reads_options(m, condition, body, scope) and unrolling.while_loop(m, node, scope):
        return NOTHING
    loop = Loop(node.span, _counted_passes(m, node, scope))
    state = Pass(counts=True, fresh=_set_before_use(body) - set(names_in(condition)))
    with looping(m, loop, state, node, scope):
        if truth_of(m.evaluate(condition, scope)) is not False:
            state.scope = scope.child(m.loops)
            m.evaluate(body, state.scope)
    return NOTHING


def _counted_passes(m: Machine, node: Node, scope: Scope) -> Value:
    """A bound for `while i < n`, when every pass adds a constant to `i`."""
    condition, body = node.args
    tests = [condition]
    for test in tests:
        if test.form is Form.IF and test.text == "&&":
            tests += test.args[:2]
        elif test.form is Form.OPERATOR and test.text in ("<", "<=", "≤") and len(test.args) == 2:
            counter, limit = test.args
            writes = [n for n in descendants(body) if n.form is Form.ASSIGN]
            writes = [n for n in writes if counter.text in bound_by(n.args[0])]
            simple = limit.form is Form.LITERAL or dotted_name(limit)
            each_pass = [n.args[0] if n.form is Form.DECLARE and n.args else n for n in body.args]
            if len(writes) != 1 or writes[0].text != "+=" or writes[0] not in each_pass:
                continue
            if not simple or set(names_in(limit)) & set(rebound_in(body)):
                continue
            start, stop = (m.evaluate(each, scope).value for each in test.args)
            distance = calculate("-", stop, start, stop.origin)
            passes = calculate("//", distance, Const(writes[0].args[1].value), stop.origin)
            passes = calculate("+", passes, Const(int(test.text != "<")), stop.origin)
            high = range_of(passes)[1]
            return passes if test is condition else Bounds(0, high) if high >= 0 else UNKNOWN
    return UNKNOWN


def _set_before_use(body: Node) -> frozenset[str]:
    fresh, seen = set(), set()
    for statement in body.args if body.form is Form.BLOCK else ():
        if statement.form is Form.ASSIGN and statement.text == "=":
            seen.update(names_in(statement.args[1]))
            fresh.update(set(bound_by(statement.args[0])) - seen)
        seen.update(names_in(statement))
    return frozenset(fresh)


def _indexes_with(body: Node, names: list[str]) -> bool:
    """Whether a loop's variable selects a column, a row or a matrix's element."""
    indexed = (n for n in descendants(body) if n.form is Form.INDEX and len(n.args) > 2)
    return any(index.text in names for node in indexed for index in node.args[1:])
