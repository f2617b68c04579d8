"""Detaching what a loop keeps: nothing may need its gradient, and it must always be a tensor."""

from typing import Any

from perflint.advice.safety.names import Names, Variable, callers, parameter_for
from perflint.advice.safety.objection import Objection
from perflint.advice.safety.receivers import Type, beside, type_of
from perflint.core.spans import Span
from perflint.models.conventions import is_named
from perflint.trace.python.parsing import queries, syntax

KEEP_THE_GRAPH = (
    "run the loop under `torch.no_grad()` in the jobs that only evaluate; detach the value only "
    "if no caller, flag or other job calls backward() on what is kept"
)
_KEEP_A_NUMBER = "keep `float(...)` of the value, not the tensor with its graph"
_NEED_THE_GRAPH = ("backward", "grad", "grad_fn", "requires_grad", "register_hook", "retain_grad")
_PASS_ON = ("sum", "min", "max", "abs", "round", "list", "tuple", "sorted", "zip", "enumerate")
_ENDS = (syntax.Compare | syntax.FormatString | syntax.Opaque | syntax.Evaluate | syntax.Delete) | (
    syntax.If | syntax.While | syntax.Assert
)


def check_detaching(names: Names, place: Span, edited: Span | None) -> list[str]:
    """Raises Objection. Returns the module's names that no other file may use.

    `place` is in the statement that keeps the value, and `edited` is the value.
    """
    statement = names.innermost(place, syntax.Assign | syntax.Update | syntax.Evaluate)
    if statement is None:
        raise Objection("the value is kept by more than a plain statement", place)
    term = names.innermost(edited, syntax.Expr) if edited else None
    flow = _Flow(names)
    if not _is_spent(names, term or statement):
        flow.check_holder(statement)
    if term is not None and type_of(names, term) is Type.VARIES:
        raise Objection("the value may not always be a tensor", edited, _KEEP_A_NUMBER)
    return flow.exported


def _is_spent(names: Names, term: Any) -> bool:
    """Whether every pass back-propagates it, and so frees what a second backward() would need."""
    while isinstance(term, syntax.Binary) and term.op in ("*", "/"):
        if any(queries.called_name(part) not in ("", "len", "size") for part in queries.walk(term)):
            return False
        term = term.left
    reads = [n for n in queries.walk(term) if isinstance(n, syntax.Name)]
    reads = reads if isinstance(term, syntax.Name | syntax.Statement) else []
    return any(
        queries.called_name(call) == "backward"
        and not call.keywords
        and any(queries.path_of(part) == (read.name,) for part in queries.walk(call))
        for read in reads
        for call in beside(names, read)
    )


class _Flow:
    """Follows a value through a module until it is a number, is printed, or gets away."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._seen: set[int] = set()
        self.exported: list[str] = []

    def check_holder(self, statement: Any) -> None:
        if isinstance(statement, syntax.Evaluate):
            method = getattr(statement.value, "function", None)
            self._store(getattr(method, "value", statement), within=True)
        elif isinstance(statement, syntax.Update):
            self._store(statement.target, within=True)
        else:
            for target in statement.targets:
                self._store(target)

    def _store(self, target: Any, within: bool = False) -> None:
        """`within` says that an object is changed, which other names may also refer to."""
        while isinstance(target, syntax.Subscript):
            target, within = target.value, True
        if isinstance(target, syntax.Display):
            for item in target.items:
                self._store(item)
        elif not isinstance(target, syntax.Name):
            raise self._escape("is stored where other code can reach it", target)
        else:
            variable = self._names.variable(target.name, target)
            if within and not all(_is_fresh(*binding) for binding in variable.bindings):
                raise self._escape("is stored where other code can reach it", target)
            self._follow(variable)

    def _follow(self, variable: Variable) -> None:
        if id(variable) not in self._seen:
            self._seen.add(id(variable))
            if variable.scope is None:
                self.exported.append(variable.name)
            for read in variable.reads:
                self._climb(read)

    def _climb(self, node: Any) -> None:
        parent = self._names.parent(node)
        if isinstance(parent, _ENDS) or id(node) in self._seen or self._names.is_target(parent):
            return
        self._seen.add(id(node))
        if isinstance(parent, syntax.Attribute):
            if parent.name in _NEED_THE_GRAPH:
                raise self._escape("may be back-propagated", parent)
            if not is_named("holds_no_graph", parent.name):
                self._climb(parent)
        elif isinstance(parent, syntax.Call) and parent.function is not node:
            self._passed(parent, node)
        elif isinstance(parent, syntax.Assign):
            for target in parent.targets:
                self._store(target)
        elif isinstance(parent, syntax.Update | syntax.Declare | syntax.For | syntax.Clause):
            self._store(parent.target, within=isinstance(parent, syntax.Update))
        elif isinstance(parent, syntax.Return):
            self._returned(parent)
        elif isinstance(parent, syntax.Statement | syntax.Yield | syntax.Walrus | syntax.Parameter):
            raise self._escape("goes to code that may need its gradient", parent)
        else:
            self._climb(parent)

    def _passed(self, call: syntax.Call, argument: Any) -> None:
        name, package = queries.called_name(call), self._names.imported_as(call.function)
        if parameter := parameter_for(self._names, call, argument):
            self._follow(self._names.variable(parameter.name, parameter))
        elif name in _NEED_THE_GRAPH:
            raise self._escape("may be back-propagated", call)
        elif package in ("torch", "numpy", "math") or name in _PASS_ON:
            self._climb(call)
        elif name in ("append", "extend") and isinstance(call.function, syntax.Attribute):
            self._store(call.function.value, within=True)
        elif not is_named("records_a_value", name):
            raise self._escape("goes to code that may need its gradient", call)

    def _returned(self, statement: syntax.Return) -> None:
        function = self._names.scope_of(statement)
        calls = callers(self._names, function)
        if function is None or calls is None:
            raise self._escape("is returned to callers that may need its gradient", statement)
        self.exported.append(function.name)
        outer = self._names.scope_of(function)
        self.exported += [outer.name] if outer else []
        for call in calls:
            self._climb(call)

    def _escape(self, how: str, node: Any) -> Objection:
        return Objection(f"what is kept {how}", self._names.span(node), KEEP_THE_GRAPH)


def _is_fresh(binder: Any, value: Any) -> bool:
    """Whether a binding gives a name an object of its own."""
    if isinstance(binder, syntax.Assign) and len(binder.targets) > 1:
        return isinstance(value, syntax.Literal)
    if value is None:  # such as `total, count = 0, 0`
        items = getattr(getattr(binder, "value", None), "items", [None])
        return all(isinstance(item, syntax.Literal | syntax.Display) for item in items)
    is_alias = isinstance(value, syntax.Name | syntax.Attribute | syntax.Subscript)
    return isinstance(binder, syntax.Update) or not is_alias
