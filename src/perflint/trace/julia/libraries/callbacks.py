"""Libraries that call the project's functions over and over: solvers, trainers and `gradient`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from perflint.core.events import LoopKind
from perflint.core.long_loops import LONG_LOOP
from perflint.core.values import UNKNOWN, range_of
from perflint.models.julia import Call
from perflint.trace.julia.domains import heap
from perflint.trace.julia.evaluation import control, expressions, functions
from perflint.trace.julia.evaluation.functions import Arguments, may_take
from perflint.trace.julia.libraries import modelled
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    GRADIENTS,
    SOME_NUMBER,
    TREE,
    Cell,
    Kind,
    Passes,
    Thing,
    tuple_of,
)
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import EMPTY

Apply = Callable[[Machine, Thing, Arguments, Scope], Thing]
_STEP_LIMITS = ("iterations", "maxiters", "trajectories")


def solve(m: Machine, model: Call, arguments: Arguments, scope: Scope, apply: Apply) -> Thing:
    """A solver calls its functions on every step, and keeps what they return.

    A problem remembers that work, which is done wherever it is solved.
    """
    node, keywords = arguments.node, arguments.keywords
    # Dual numbers and reverse passes both need arrays that are made inside the function.
    derives = "autodiff" in keywords or bool(m.process.imported & m.models.differentiating)
    derives |= any(thing.name == "autodiff" for thing in arguments.given)
    own = [t for t in arguments.given if t.kind is Kind.FUNCTION and model.calls]
    hooks = [t for key, t in keywords.items() if key in model.hooks and t.kind is Kind.FUNCTION]
    inner = [t.cell.replay for t in arguments.given if t.name == "problem" and t.cell]
    limit = next((keywords[key].value for key in _STEP_LIMITS if key in keywords), UNKNOWN)
    threaded = any(thing.name == "threads" for thing in arguments.given)

    def step(_: Thing) -> Thing:
        m.loops[-1].long = True
        for work in filter(None, inner):
            work()
        for function in own:
            with m.having(differentiating=m.differentiating or derives):
                heap.keep([apply(m, function, _inputs(m, model, function, arguments), scope)])
        for hook in hooks:
            heap.keep([apply(m, hook, Arguments(node, [ANYTHING], more_given=True), scope)])
        return ANYTHING

    def work() -> None:
        steps, label = Thing(Kind.ITERATOR, dims=(limit,)), arguments.spelling if threaded else ""
        control.loop_over(m, node.span, steps, EMPTY, scope, step, label)

    # Where nothing but the place is new, going through a problem again would only repeat events.
    if own or hooks or (inner and (threaded or m.in_threads)):
        work()
    made = functions.unseen_call(m, arguments)
    if model.returns != "problem":
        return made
    return replace(made, name="problem", cell=Cell(m.loops, replay=work))


def map_leaves(m: Machine, arguments: Arguments, scope: Scope, apply: Apply) -> Thing:
    """`fmap` rebuilds a model from what a function makes of each of its arrays."""
    function, trees = arguments.at(0), arguments.given[1:]
    made = functions.unseen_call(m, arguments)
    if function.kind is not Kind.FUNCTION or not trees or m.process.uses_gpu:
        return made
    leaves = [_alike(m, Thing(Kind.ARRAY, element=SOME_NUMBER)) for _ in trees]
    result = apply(m, function, Arguments(arguments.node, leaves), scope)
    heap.keep([result])
    replaced = [
        t.cell for t, leaf in zip(trees, leaves, strict=True) if leaf.cell in result.updates
    ]
    return replace(made, name=TREE, updates=tuple(filter(None, replaced))) if replaced else made


def map_lazily(m: Machine, arguments: Arguments, scope: Scope, apply: Apply) -> Thing:
    """`mapobs` calls its function when a loader draws a sample."""
    function, made = arguments.at(0), functions.unseen_call(m, arguments)

    def work(sample: Thing) -> None:
        heap.keep([apply(m, function, Arguments(arguments.node, [sample]), scope)])

    if made.cell and function.kind is Kind.FUNCTION:
        made.cell.each_pass = work
    return replace(made, data=arguments.at(1).data)


def _inputs(m: Machine, model: Call, function: Thing, arguments: Arguments) -> Arguments:
    """`f(x)` for an optimiser; `f(u, p, t)` and `f!(du, u, p, t)` over time."""
    methods = function.function.methods if function.function else []
    counts = {sum(not p.text for p in method.node.args[1].args) for method in methods}
    others = [thing for thing in arguments.given if thing.kind is not Kind.FUNCTION]
    count = counts.pop() if len(counts) == 1 else 0
    if model.calls == "integrator" and count in (3, 4) and len(others) > 1:
        states = [_alike(m, others[0]) for _ in range(count - 2)]
        time = replace(SOME_NUMBER, varies=frozenset(m.loops))
        return Arguments(arguments.node, [*states, others[2] if others[2:] else ANYTHING, time])
    arrays = [thing for thing in others if thing.kind is Kind.ARRAY]
    if model.calls == "solver" and count == 1 and len(arrays) == 1:
        return Arguments(arguments.node, [_alike(m, arrays[0])])
    return Arguments(arguments.node, [ANYTHING], more_given=True)


def _call_back(m: Machine, arguments: Arguments, scope: Scope, apply: Apply) -> None:
    """`train!` runs each function of `cb` after every batch."""
    given = arguments.keywords.get("cb", ANYTHING)
    node, batches = arguments.node, Thing(Kind.ITERATOR, passes=Passes.BATCHES)
    for callback in given.items or (given,):
        if callback.kind is Kind.FUNCTION:

            def step(_: Thing, callback: Thing = callback) -> Thing:
                m.passes[m.loops[-1]].heavy = m.passes[m.loops[-1]].trains = True
                return apply(m, callback, Arguments(node, []), scope)

            control.loop_over(m, node.span, batches, EMPTY, scope, step)


def differentiate(
    m: Machine, model: Call, arguments: Arguments, scope: Scope, apply: Apply
) -> Thing:
    """One step of training, or a pass of many. Arrays must not be mutated inside."""
    node = arguments.node
    if model.calls == "fit":
        control.mark_epochs(m, len(m.loops))
        for thing in arguments.given:
            control.replay(m, thing)
        _call_back(m, arguments, scope, apply)
    elif len(m.loops) > m.timeline.place.rare_within and m.loops[-1].kind is LoopKind.PLAIN:
        # Steps inside a loop that only repeats them: the inner loop visits the batches.
        if len(m.loops) > 1 and m.passes[m.loops[-2]].counts:
            control.mark_epochs(m, len(m.loops) - 1)
        if range_of(m.loops[-1].trips)[1] >= LONG_LOOP:
            m.loops[-1].kind = LoopKind.BATCHES
        m.passes[m.loops[-1]].heavy = True
    for loop in m.loops:
        m.passes[loop].trains = True
    modelled.effects(m, model, arguments)
    heap.hand_out(m, arguments.everything)
    function = next((t for t in arguments.given if t.kind is Kind.FUNCTION), ANYTHING)
    given = arguments.given[1:] if function is arguments.at(0) and not model.backend else []
    inputs = Arguments(node, [*given, ANYTHING], more_given=True)
    if model.calls == "fit":
        inputs.given = [*arguments.given[1:2], ANYTHING]
    elif not may_take(m, function, len(given)) and may_take(m, function, 0):
        inputs.given = []  # `gradient(() -> loss(x), parameters)`
    with m.having(differentiating=True):
        if function.kind is Kind.FUNCTION:
            apply(m, function, inputs, scope)
    return _gradients(m, model, arguments)


def _gradients(m: Machine, model: Call, arguments: Arguments) -> Thing:
    """A gradient has the form of what it was taken with respect to."""
    made = replace(m.unknown(arguments.everything), holds=(), passes=Passes.FEW)
    inputs = arguments.given[1:]
    if not (model.gives and inputs) or arguments.more_given:
        return made
    each = [replace(_alike(m, thing), varies=made.varies | frozenset(m.loops)) for thing in inputs]
    if model.gives == "gradient":
        return each[0]
    gradients = (
        replace(each[0], name=GRADIENTS) if inputs[0].name == "parameters" else tuple_of(each)
    )
    if model.gives == "gradients":
        return gradients
    value = replace(made, cell=m.cell())
    return expressions.record(m, {"val": value, "grad": gradients, "0": value, "1": gradients})


def _alike(m: Machine, thing: Thing, depth: int = 2) -> Thing:
    """Another value of the same form, which a library has made."""
    if thing.kind is Kind.RECORD and thing.cell and depth:
        parts = {key: _alike(m, part, depth - 1) for key, part in thing.cell.parts.items()}
        return expressions.record(m, parts, complete=False)
    if thing.kind not in (Kind.ARRAY, Kind.STATIC, Kind.NUMBER) and thing.name != "parameters":
        return Thing(
            cell=Cell(m.loops, of_network=thing.cell is not None and thing.cell.of_network)
        )
    return Thing(
        thing.kind, varies=frozenset(m.loops), cell=Cell(m.loops, named=True), dims=thing.dims,
        width=thing.width, element=thing.element, passes=thing.passes,
    )  # fmt: skip
