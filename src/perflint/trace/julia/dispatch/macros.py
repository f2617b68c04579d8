"""Macros. One that is neither handled here nor listed in rules/julia/ is opaque."""

from __future__ import annotations

import os
from dataclasses import replace

from perflint.core.values import Value
from perflint.trace.julia.domains import heap, threads
from perflint.trace.julia.evaluation import assignments, control, expressions
from perflint.trace.julia.evaluation.functions import Arguments
from perflint.trace.julia.libraries import distributed, loading, script_options
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    SOME_NUMBER,
    Kind,
    Thing,
    constant,
    join,
    varying,
)
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Frame, Machine, Rule
from perflint.trace.julia.parsing.syntax import Form, Node, descendants, names_in


def macro(m: Machine, node: Node, scope: Scope) -> Thing:
    if node.text in ("__DIR__", "__FILE__"):
        path = node.span.path
        return constant(os.path.dirname(path) if node.text == "__DIR__" else path)
    role = m.models.macros.get(node.text)
    if not node.args:
        return ANYTHING
    if node.text in _RULES:
        return _RULES[node.text](m, node, scope)
    if role == "format":
        if node.text != "sprintf":
            m.note_print(node.span)
        shown = (each.args[1] if each.form is Form.ASSIGN else each for each in node.args)
        return Thing(Kind.TEXT, varies=varying([m.evaluate(each, scope) for each in shown]))
    if role in ("inert", "static"):
        named = [thing for name in names_in(node) if (thing := scope.find(name))]
        kind = Kind.STATIC if role == "static" else Kind.UNKNOWN
        return Thing(kind, varies=varying(named))
    if role is None:
        return expressions.opaque(m, node, scope)
    with m.having(testing=m.testing or role == "test"):
        place = m.timeline.place
        # Options may follow a loop, as in `@gif for ... end every 10`.
        code = next((each for each in node.args if each.form is Form.FOR), node.args[-1])
        if node.text == "lock" and m.in_threads:
            place = place._replace(one_rank=True)
        tasks = threads.side_by_side(m) if node.text == "async" else m.side_by_side
        with m.timeline.at(place), m.having(side_by_side=tasks):
            result = m.evaluate(code, scope)
    if role == "test" and m.frame.leaving == "throw":
        m.frame.leaving = ""
    return result if role == "transparent" else SOME_NUMBER if node.text != "timed" else ANYTHING


def splice(m: Machine, node: Node, scope: Scope) -> Thing:
    return m.spliced.get(node.span) or expressions.first_argument(m, node, scope)


def _threads(m: Machine, node: Node, scope: Scope) -> Thing:
    loop = node.args[-1]
    if loop.form is Form.COMPREHENSION and loop.args[0].form is Form.FOR:
        return control.comprehension(m, loop, scope, f"@{node.text}")
    if loop.form is not Form.FOR:
        return m.evaluate(loop, scope)
    return control.for_loop(m, loop, scope, f"@{node.text}", _task_limit(m, node, scope))


def _task_limit(m: Machine, node: Node, scope: Scope) -> Value | None:
    """`@set ntasks = 4`, in the body of OhMyThreads' `@tasks`."""
    options = (n for n in descendants(node) if n.form is Form.MACRO and n.text == "set")
    for option in (n for each in options for n in descendants(each) if n.form is Form.ASSIGN):
        if option.args[0].text in threads.TASK_LIMITS:
            return m.evaluate(option.args[1], scope).value
    return None


def _spawn(m: Machine, node: Node, scope: Scope) -> Thing:
    of_threads = "Threads" in m.process.imported or not m.text(node).startswith("@spawn")
    if m.process.workers and not of_threads:  # Distributed exports a @spawn of its own
        return distributed.spawn_at(m, node, scope)
    alone = threads.is_awaited(m)
    m.frames.append(frame := Frame(m.frame.node, len(m.loops)))
    try:
        with threads.spawned(m, node.span, alone):
            result = m.evaluate(node.args[-1], scope.child(m.loops))
    finally:
        m.frames.pop()
    result = join([result, *frame.returns])
    heap.keep([result])
    return m.unknown([result])


def _eval(m: Machine, node: Node, scope: Scope) -> Thing:
    """A function uses it for what is allowed only at the top level."""
    code = node.args[-1]
    if len(node.args) == 1 and code.form is Form.MACRO and code.text == "everywhere":
        return m.evaluate(code, scope)
    return expressions.opaque(m, node, scope)


def _unpack(m: Machine, node: Node, scope: Scope) -> Thing:
    """`@unpack a, b = settings`."""
    statement = node.args[0]
    if statement.form is Form.ASSIGN:
        owner = m.evaluate(statement.args[1], scope)
        target = statement.args[0]
        for name in target.args or (target,):
            assignments.store(m, name, expressions.part(m, owner, name.text), scope)
    return ANYTHING


def _load(m: Machine, node: Node, scope: Scope) -> Thing:
    """`@load path a b`, of JLD2 and BSON. MLJ's macro of that name takes no path."""
    path, model = m.evaluate(node.args[0], scope), m.models.call("load")
    if model is None or model.load is None or path.kind is Kind.LIBRARY:
        return ANYTHING
    loaded = loading.load(m, model.load, Arguments(node, [path]))
    for name in node.args[1:]:
        assignments.store(m, name, replace(loaded, cell=m.cell()), scope)
    return ANYTHING


def _save(m: Machine, node: Node, scope: Scope) -> Thing:
    """`@save path a b`, of JLD2 and BSON."""
    loading.save(m, m.evaluate(node.args[0], scope))
    heap.hand_out(m, filter(None, map(scope.find, names_in(node))))
    return ANYTHING


def _benchmark(m: Machine, node: Node, scope: Scope) -> Thing:
    """`@btime f($x) setup=(x = ...)`. One run counts, as the repeats are not the program's."""
    inside = scope.child(m.loops)
    for option in node.args[1:]:
        if option.form is Form.ASSIGN and option.args[0].text == "setup":
            m.evaluate(option.args[1], inside)
    m.evaluate(node.args[0], inside)
    return ANYTHING


def _something(m: Machine, node: Node, scope: Scope) -> Thing:
    """`@something given default` makes its default only if it has to."""
    result = m.evaluate(node.args[0], scope)
    for default in node.args[1:]:
        if result.kind is Kind.NOTHING:
            result = m.evaluate(default, scope)
        elif result.kind is Kind.UNKNOWN:
            with m.timeline.rarely():
                result = join([result, m.evaluate(default, scope)])
    return result


_RULES: dict[str, Rule] = {
    **dict.fromkeys(("btime", "benchmark", "belapsed", "ballocated"), _benchmark),
    **dict.fromkeys(
        ("threads", "batch", "tasks", "floop", "tturbo", "qthreads", "bthreads"), _threads
    ),
    **dict.fromkeys(("spawnat", "fetchfrom", "fetch"), distributed.spawn_at),
    **dict.fromkeys(("add_arg_table", "add_arg_table!"), script_options.add_table),
    "spawn": _spawn,
    "everywhere": distributed.everywhere,
    "distributed": distributed.distributed_for,
    "eval": _eval,
    "unpack": _unpack,
    "load": _load,
    "save": _save,
    "something": _something,
}
