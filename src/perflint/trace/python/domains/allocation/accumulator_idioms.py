"""How the code that feeds an accumulator is written, and how to rewrite it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.events import Edit
from perflint.core.spans import Span
from perflint.core.values import range_of
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Obj, Object, scalar
from perflint.trace.python.parsing import queries, syntax

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def addend(
    expression: syntax.Expr, mention: syntax.At, value: Array
) -> tuple[syntax.Expr, Array] | None:
    """The term in `total + term`, or in the running mean `(total * n + term) / (n + 1)`."""
    total = value.tape
    if isinstance(expression, syntax.Binary) and expression.op == "/" and total:
        expression, total = expression.left, next(iter(total.parents), None)
    if not isinstance(expression, syntax.Binary) or expression.op != "+":
        return None
    if not (total and total.parents and queries.within(mention, expression.left.at)):
        return None
    if any(_cuts(node, mention) for node in queries.walk(expression.left)):
        return None  # the new total holds one graph, and not the chain
    term = value.view()
    term.tape = total.parents[-1]
    return expression.right, term


def _cuts(node: object, mention: syntax.At) -> bool:
    if isinstance(node, syntax.Attribute):
        return node.name in ("detach", "item", "data") and queries.within(mention, node.at)
    if isinstance(node, syntax.Call) and queries.path_of(node.function) == ("float",):
        return queries.within(mention, node.at)
    return False


def is_capped(vm: Interpreter, most: int) -> bool:
    """Whether the current line runs only while some list is shorter than a small number."""
    for node in queries.walk(vm.frame.body):
        test = node.test if isinstance(node, syntax.If) else None
        if (
            isinstance(test, syntax.Compare)
            and (queries.called_name(test.left), test.op[0]) == ("len", "<")
            and _admits_below_a_limit(vm, node)
            and not queries.calls_anything(test.right)
            and range_of(scalar(vm.evaluate(test.right)))[1] <= most
        ):
            return True
    return False


def is_operand(expression: syntax.Expr, path: queries.Path) -> bool:
    """Whether a sum, or an average, has a variable among its terms."""
    if isinstance(expression, syntax.Binary) and expression.op in ("+", "-"):
        terms: tuple[syntax.Expr, ...] = (expression.left, expression.right)
    elif isinstance(expression, syntax.Binary) and expression.op == "/":
        return is_operand(expression.left, path)
    elif isinstance(expression, syntax.Call) and queries.calls_a(expression, "adder"):
        first = expression.args[0] if expression.args else None
        terms = first.items if isinstance(first, syntax.Display) else expression.args[:2]
        terms = terms if len(terms) > 1 else ()
    else:
        return False
    return any(path in map(queries.path_of, _factors(t)) or is_operand(t, path) for t in terms)


def _factors(term: syntax.Expr) -> tuple[syntax.Expr, ...]:
    if isinstance(term, syntax.Binary) and term.op == "*":
        return (*_factors(term.left), *_factors(term.right))
    return (term,)


def detaching(vm: Interpreter, site: Span) -> tuple[Edit, ...]:
    """The edits that call `.detach()` on an expression of the current statement."""
    start = site._replace(end_line=site.line, end_column=site.column)
    end = site._replace(line=site.end_line, column=site.end_column)
    if _is_primary(vm, site):
        return (Edit(end, ".detach()"),)
    return Edit(start, "("), Edit(end, ").detach()")


def _is_primary(vm: Interpreter, site: Span) -> bool:
    """Whether a method call can follow the expression without brackets around it."""
    primary = syntax.Name | syntax.Call | syntax.Attribute | syntax.Subscript
    statement = vm.frame.statement
    nodes = queries.walk(statement) if statement is not None else ()
    return any(isinstance(node, primary) and node.at == site[1:] for node in nodes)


def bounds_a_cache(vm: Interpreter) -> bool:
    """Whether the function clears something, or holds a count against a limit."""
    return any(
        queries.called_name(node) == "clear"
        or (isinstance(node, syntax.If) and _admits_below_a_limit(vm, node))
        or (
            isinstance(node, syntax.Compare)
            and "len" in (queries.called_name(node.left), queries.called_name(node.right))
            and not isinstance(node.left, syntax.Name)
        )
        for node in queries.walk(vm.frame.body)
    )


def _admits_below_a_limit(vm: Interpreter, node: syntax.If) -> bool:
    tests = (part for part in queries.walk(node.test) if isinstance(part, syntax.Compare))
    limited = any(
        test.op in ("<", "<=") and not queries.calls_anything(test.right) for test in tests
    )
    return limited and any(line is vm.frame.statement for line in queries.walk(node.then))


def is_tally(vm: Interpreter, innermost: Pass, value: Obj) -> bool:
    """Whether a dictionary counts or numbers keys that come round again, as a vocabulary does."""
    line = vm.frame.statement
    if isinstance(value, Object):
        return False
    if not isinstance(line, syntax.Assign) or not isinstance(line.targets[0], syntax.Subscript):
        return isinstance(line, syntax.Update)
    table = queries.path_of(line.targets[0].value)
    mentions = table and any(queries.path_of(each) == table for each in queries.walk(line.value))
    return bool(mentions) or len(vm.timeline.place.arms) > innermost.arms
