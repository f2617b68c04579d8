"""Finds what a call means: the project's method, a built-in, a library model, or nothing known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from perflint.core.values import UNKNOWN, text_of
from perflint.models.julia import Call
from perflint.trace.julia.domains import heap, inference, threads
from perflint.trace.julia.evaluation import (
    assignments,
    control,
    expressions,
    functions,
    modules,
    operators,
)
from perflint.trace.julia.evaluation.functions import Arguments
from perflint.trace.julia.libraries import (
    builtins,
    callbacks,
    commands,
    constructors,
    distributed,
    loading,
    modelled,
    texts,
    workers,
)
from perflint.trace.julia.machine.objects import ANYTHING, SCALARS, Kind, Thing, varying
from perflint.trace.julia.machine.process import BLAS
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import EMPTY, Form, Node, dotted_name

_SPECIAL: dict[str, Callable[[Machine, Arguments], Thing]] = {
    **builtins.BUILTINS,
    **commands.CALLS,
    **workers.CALLS,
}
_MAP = Call(names=("broadcast",), calls="map")


def call(m: Machine, node: Node, scope: Scope) -> Thing:
    callee = m.evaluate(node.args[0], scope)
    if node.text:
        return _broadcast(m, node, callee, scope)
    nodes = [n for n in node.args[1:] if n.form is not Form.KEYWORD and n.text != ";"]
    given, more_given = expressions.spread(m, nodes, scope)
    keywords, complete = expressions.keywords(m, node.args[1:], scope)
    matching = () if any(each.form is Form.SPLAT for each in nodes) else tuple(nodes)
    arguments = Arguments(node, given, keywords, more_given, not complete, matching)
    if callee.kind is Kind.LIBRARY and m.models.canonical(callee.name) == "include":
        return modules.include(m, arguments.at(0), node, scope)
    return apply(m, callee, arguments, scope)


def _broadcast(m: Machine, node: Node, callee: Thing, scope: Scope) -> Thing:
    operands = operators.fused_operands(m, node, scope)
    model = m.models.call(callee.name) if callee.kind is Kind.LIBRARY else None
    if model and model.load and len(operands) == 1:  # deserialize.(paths)
        return _each(m, replace(model, calls="map"), Arguments(node, [callee, *operands]), scope)
    alone = len(operands) == 1 and not operators.is_dotted(node.args[-1])
    if callee.kind is Kind.FUNCTION and alone and _lists_tasks(operands[0]):
        return _each(m, _MAP, Arguments(node, [callee, *operands]), scope)
    if callee.kind is Kind.FUNCTION and len(operands) == len(node.args) - 1:
        _call_on_each(m, node, callee, operands, scope)
    made = operators.fuse(m, node, operands)
    if callee.name in m.models.numbers and len(operands) == 1 and operands[0].data:
        return replace(made, data=made.data or operands[0].data)
    return made


def _call_on_each(m: Machine, node: Node, callee: Thing, given: list[Thing], scope: Scope) -> None:
    """`score.(population, Ref(X))` is a loop, whose passes do more than arithmetic."""
    if any(map(operators.is_dotted, node.args[1:])):
        return
    shielded = [n.form is Form.CALL and dotted_name(n.args[0]) == "Ref" for n in node.args[1:]]
    lists = [
        t for t, fixed in zip(given, shielded, strict=True) if not (fixed or t.kind in SCALARS)
    ]
    of_objects = any(t.element and t.element.kind is not Kind.NUMBER for t in lists)
    if not lists or not (any(shielded) or of_objects or any(map(_lists_tasks, lists))):
        return

    def run(item: Thing) -> Thing:
        items = [
            expressions.item_of(m, thing, [item]) if thing in lists else _referent(thing)
            for thing in given
        ]
        heap.keep([apply(m, callee, Arguments(node, items), scope)])
        return ANYTHING

    control.loop_over(m, node.span, lists[0], EMPTY, scope, run)


def _referent(thing: Thing) -> Thing:
    return thing.cell.parts.get(builtins.SHIELDED, thing) if thing.cell else thing


def _lists_tasks(thing: Thing) -> bool:
    """Seeds or columns, over which a function is broadcast in place of a loop."""
    return thing.kind in (Kind.RANGE, Kind.ITERATOR)


def apply(m: Machine, callee: Thing, arguments: Arguments, scope: Scope) -> Thing:
    result = None
    if callee.kind is Kind.FUNCTION and callee.function:
        is_one_of_several = not callee.function.name and len(callee.function.methods) > 1
        for loop in m.loops if is_one_of_several else ():
            m.passes[loop].calls_back = True
        result = functions.call_function(m, callee.function, arguments)
        callee = Thing(Kind.LIBRARY, name=callee.function.name)
    elif callee.name in ("Fix1", "Fix2") and callee.kind is Kind.RECORD and callee.cell:
        parts, given = callee.cell.parts, arguments.given
        given = [parts["x"], *given] if callee.name == "Fix1" else [*given, parts["x"]]
        return apply(m, parts["f"], Arguments(arguments.node, given), scope)
    elif callee.name == operators.COMPOSED and callee.items:
        outer, inner = callee.items
        return apply(
            m, outer, Arguments(arguments.node, [apply(m, inner, arguments, scope)]), scope
        )
    elif callee.name == "metric" and (distance := m.models.call("euclidean")):
        return modelled.modelled_call(m, distance, callee.name, arguments)
    elif callee.kind is Kind.RECORD:
        result = functions.call_object(m, callee, arguments)
    if result is not None:
        return result
    if callee.kind is Kind.LIBRARY:
        return _call_library(m, m.models.canonical(callee.name, _SPECIAL), arguments, scope)
    saved_model = callee.data is not None and bool(m.process.imported & m.models.differentiating)
    if (callee.name == "network" or saved_model) and not m.process.uses_gpu:
        m.compute(arguments.node.span, arguments.spelling, BLAS, of_network=True)
    # Where a learning library is in use, an unknown callable object is most likely a model.
    is_model = bool(callee.data or m.process.imported & m.models.differentiating)
    for loop in m.loops:
        m.passes[loop].calls_back = True
        m.passes[loop].infers |= is_model
    made = functions.unseen_call(m, arguments, may_store=arguments.spelling.endswith("!"))
    return replace(made, varies=made.varies | callee.varies)


def _call_library(m: Machine, name: str, arguments: Arguments, scope: Scope) -> Thing:
    extension = m.extensions.get(name.rpartition(".")[2])
    if extension and any(thing.function for thing in arguments.given if thing.kind is Kind.RECORD):
        certain = any(score for _, score in functions.candidates(m, extension, arguments))
        if certain and (result := functions.call_function(m, extension, arguments)):
            return result
    if name in texts.SEARCHES and (found := texts.search(m, name, arguments, scope, apply)):
        return found
    if name in texts.ON_KNOWN and (found := texts.compute(name, arguments)):
        return found
    if name in _SPECIAL:
        return _SPECIAL[name](m, arguments)
    if name in operators.ARITHMETIC and 0 < len(arguments.given) <= 2:
        return operators.operate(m, arguments.node, name, arguments.given)
    if name in ("pmap", "progress_pmap"):
        return distributed.pmap(m, arguments, lambda f, a: apply(m, f, a, scope))
    if name in distributed.REMOTE_CALLS:
        return distributed.remote_call(m, arguments, lambda f, a: apply(m, f, a, scope))
    if name == "withenv":
        return _with_variables(m, arguments, scope)
    chosen = m.models.canonical(arguments.at(0).name)
    model = m.models.call(f"{name}({chosen})") or m.models.call(name)
    if model is None:
        made = constructors.construct(m, name, arguments, scope)
        if any(thing.kind not in SCALARS for thing in arguments.given[1:]):
            loading.may_write(m, arguments.at(0))  # a path and a value, as every writer takes
        for thing in (
            arguments.given if name[-1:] != "!" and name.rpartition(".")[2][:1].islower() else ()
        ):
            if thing.cell and not thing.cell.named:
                thing.cell.consumed = True
        return made or functions.unseen_call(m, arguments, may_store=name.endswith("!"))
    return _call_model(m, model, name, arguments, scope)


def _call_model(m: Machine, model: Call, name: str, arguments: Arguments, scope: Scope) -> Thing:
    if model.heavy:
        m.note_heavy_work(model.heavy)
    if model.calls in ("step", "fit"):
        return callbacks.differentiate(m, model, arguments, scope, apply)
    if model.calls in ("solver", "integrator") or model.hooks:
        return callbacks.solve(m, model, arguments, scope, apply)
    if model.calls in ("leaves", "lazily"):
        mapping = callbacks.map_leaves if model.calls == "leaves" else callbacks.map_lazily
        return mapping(m, arguments, scope, apply)
    if model.stores and arguments.at(0).name == "remote":
        distributed.enqueue(m, arguments)
    if model.locks and m.in_threads:
        return _locked(m, model, arguments, scope)
    if model.calls == "once":
        loading.note_opening(m, [t for t in arguments.given if t.kind is not Kind.FUNCTION])
    if model.calls == "cached":
        return _cached(m, arguments, scope)
    if model.calls and _is_callable(m, arguments.at(0)):
        if model.calls != "once":
            made = _each(m, model, arguments, scope)
            return modelled.reduced(m, arguments, made) if model.returns == "reduced" else made
        handle = (
            [loading.handle(m, arguments.given[1:], model.archive)]
            if functions.may_take(m, arguments.at(0), 1)
            else []
        )
        return apply(m, arguments.at(0), Arguments(arguments.node, handle), scope)
    if model.calls == "once":
        return loading.handle(m, arguments.given, model.archive)
    return modelled.modelled_call(m, model, name, arguments)


def _locked(m: Machine, model: Call, arguments: Arguments, scope: Scope) -> Thing:
    """Threads take turns while a lock is held: for a function's run, or until it is released."""
    held = m.timeline.place._replace(one_rank=model.locks == "take")
    if arguments.at(0).kind is not Kind.FUNCTION:
        m.timeline.place = held
        return ANYTHING
    with m.timeline.at(held):
        return apply(m, arguments.at(0), Arguments(arguments.node, []), scope)


def _with_variables(m: Machine, arguments: Arguments, scope: Scope) -> Thing:
    """`withenv`, whose variables reach the workers that its function starts."""
    before = m.process.env
    for position, pair in enumerate(arguments.given[1:], 1):
        key, thing = pair.items if pair.items and len(pair.items) == 2 else (ANYTHING,) * 2
        if thing.kind is Kind.NOTHING:
            builtins.unset_variable(m, text_of(key.value))
        else:
            assignments.set_variable(m, text_of(key.value), thing, arguments.site(position))
    result = apply(m, arguments.at(0), Arguments(arguments.node, []), scope)
    m.process.env = before
    return result


def _is_callable(m: Machine, thing: Thing) -> bool:
    if thing.kind is Kind.RECORD:
        types = inference.ancestors(thing.function) if thing.function else ()
        return thing.name == operators.COMPOSED or any(f"({t})" in m.extensions for t in types)
    return thing.kind is Kind.FUNCTION or (
        thing.kind is Kind.LIBRARY and (m.models.call(thing.name) is not None)
    )


def _each(m: Machine, model: Call, arguments: Arguments, scope: Scope) -> Thing:
    """`map` and its kin call their first argument on each item of the others."""
    node, function = arguments.node, arguments.at(0)
    collections = [
        thing
        for thing in arguments.given[1:]
        if thing.kind is not Kind.FUNCTION
        and not (thing.kind is Kind.LIBRARY and _is_operator(thing))
    ]
    if not collections:
        return m.unknown(arguments.everything)
    for collection in collections:
        heap.read(m, collection)
    methods = function.function.methods if function.function else []
    is_local = len(methods) == 1 and methods[0].scope.parent is not None
    body, home = methods[0] if is_local else (EMPTY, scope)

    def run(item: Thing) -> Thing:
        others = [expressions.item_of(m, other, [item]) for other in collections[1:]]
        return apply(m, function, Arguments(node, [item, *others]), scope)

    threaded = arguments.spelling if model.calls == "threaded" else ""
    limits = (arguments.keywords[k].value for k in threads.TASK_LIMITS if k in arguments.keywords)
    tasks = UNKNOWN if "scheduler" in arguments.keywords else next(limits, None)
    together = m.side_by_side
    if arguments.spelling == "asyncmap":
        together = tasks or UNKNOWN
    with m.having(side_by_side=together):
        result = control.loop_over(m, node.span, collections[0], body, home, run, threaded, tasks)
    if model.calls == "each":
        numeric = result.kind is Kind.NUMBER and model.returns == "reduced"
        if not arguments.spelling.endswith("foreach"):
            heap.keep([result], m.loops)
        return (
            Thing(Kind.NUMBER, varies=varying(collections)) if numeric else m.unknown(collections)
        )
    made = control.results(m, collections[0], result)
    if collections[0].kind in (Kind.ARRAY, Kind.RANGE, Kind.ITERATOR):
        return control.gathered(m, node, made)
    if collections[0].kind is Kind.TUPLE and result.kind is Kind.NUMBER:
        return replace(collections[0], items=None, element=result, varies=made.varies)
    return replace(made, kind=Kind.UNKNOWN, cell=m.cell())


def _cached(m: Machine, arguments: Arguments, scope: Scope) -> Thing:
    """`get!` runs its function for a new key only."""
    if arguments.at(0).kind is Kind.FUNCTION:
        with m.timeline.rarely():
            heap.keep([apply(m, arguments.at(0), Arguments(arguments.node, []), scope)])
    elif len(arguments.given) == 3 and m.loops and m.loops[-1] not in arguments.at(1).shape_varies:
        table, key, _ = arguments.given
        if key.kind is Kind.ARRAY or m.loops[-1] not in key.varies:
            # The key is the same on every pass, so a default made on the spot is thrown away.
            arguments = replace(arguments, given=[table, key])
    return functions.unseen_call(m, arguments, may_store=True)


def _is_operator(thing: Thing) -> bool:
    return thing.name in (*operators.ARITHMETIC, "vcat", "hcat", "max", "min", "merge")
