"""Rewrites that need no values: signatures, short circuits, `@views` and `@.`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from perflint.core.spans import Span
from perflint.trace.julia.parsing.syntax import EMPTY, Form, Node, bound_by, descendants, last_name

COMPARISONS = ("<", "<=", "≤", ">", ">=", "≥", "==", "!=", "≠")

# Types whose first parameter is a type. That of `Val` or `SVector` is a number.
_HOLDERS = re.compile(r"^(?:Type|(?:Abstract|Dense|Strided)?(?:Vector|Matrix|Array|VecOrMat))$")


def operation(operator: str, operands: tuple[Node, ...], span: Span) -> Node:
    first, last = operands[0], operands[-1]
    if operator in ("&&", "||"):
        short = Node(Form.LITERAL, span, value=operator == "||")
        arms = (last, short) if operator == "&&" else (short, last)
        return Node(Form.IF, span, operator, (first, *arms))
    if operator in ("|>", ".|>"):
        return Node(Form.CALL, span, operator[:-2], (last, first))
    if operator in COMPARISONS and first.form is Form.OPERATOR and first.text in COMPARISONS:
        second = Node(Form.OPERATOR, span, operator, (first.args[-1], last))
        return operation("&&", (first, second), span)
    return Node(Form.OPERATOR, span, operator, operands)


def as_keyword(item: Node) -> Node:
    """An argument after `;`, where `x` and `a.x` mean `x = ...`."""
    if item.form is Form.SPLAT:
        return item._replace(text=";")
    if item.form is Form.TYPED:  # a required keyword parameter
        return Node(Form.KEYWORD, item.span, item.args[0].text, (item.args[0], item), True)
    if item.form in (Form.NAME, Form.FIELD):
        return Node(Form.KEYWORD, item.span, item.text, (item,), True)
    if item.form is Form.KEYWORD:
        return item._replace(value=True)
    return Node(Form.SPLAT, item.span, ";", (item,))


def as_assignment(item: Node) -> Node:
    """A macro's argument, where `x = 1` is no keyword."""
    if item.form is not Form.KEYWORD:
        return item
    return Node(Form.ASSIGN, item.span, "=", (Node(Form.NAME, item.span, item.text), item.args[0]))


def is_signature(node: Node) -> bool:
    return (node.args[0] if node.form is Form.TYPED else node).form is Form.CALL


def function(signature: Node, body: Node, span: Span) -> Node:
    if signature.form is Form.TYPED and signature.args[0].form in (Form.CALL, Form.TUPLE):
        signature = signature.args[0]  # the return type
    if signature.form is Form.CALL:
        callee, *given = signature.args
    elif signature.form in (Form.TUPLE, Form.EMPTY):
        callee, given = EMPTY, list(signature.args)
    else:
        callee, given = EMPTY, [signature]
    parameters = Node(Form.BLOCK, span, "", tuple(map(_parameter, given)))
    return Node(Form.FUNCTION, span, "", (callee, parameters, body))


def _parameter(item: Node, role: str = "") -> Node:
    default = EMPTY
    if item.form is Form.MACRO and item.args:  # @nospecialize
        return _parameter(item.args[-1])
    if item.form is Form.SPLAT:
        role, item = "keywords" if item.text else "rest", item.args[0]
    elif item.form is Form.KEYWORD:
        name = Node(Form.NAME, item.span, item.text)
        role = "keyword" if item.value else role
        required = item.args[0].span[:3] == item.span[:3]
        default = EMPTY if required else item.args[0]
        item = item.args[1] if len(item.args) > 1 else name
    elif item.form is Form.ASSIGN:
        item, default = item.args
    pattern, annotation = item.args if item.form is Form.TYPED else (item, EMPTY)
    return Node(Form.PARAMETER, item.span, role, (pattern, annotation, default))


def struct(head: Node, members: list[Node], span: Span) -> Node:
    parent = EMPTY
    if head.form is Form.OPERATOR and len(head.args) == 2:
        head, parent = head.args
    kept = []
    for member in members:
        member = member.args[0] if member.form is Form.DECLARE else member
        if member.form is Form.FUNCTION:
            kept.append(member)
        elif member.form in (Form.NAME, Form.TYPED, Form.ASSIGN):
            kept.append(_parameter(member, "keyword"))
    node = Node(Form.STRUCT, span, last_name(head), (parent, *kept))
    return apply_bounds(node, Node(Form.TUPLE, span, "", head.args[1:]))


def apply_bounds(node: Node, variables: Node) -> Node:
    """Replace each type variable of a `where` clause by its upper bound, or by nothing."""
    bounds = {}
    for variable in variables.args if variables.form is Form.TUPLE else (variables,):
        if variable.form is Form.OPERATOR and variable.text == "<:" and len(variable.args) == 2:
            bounds[variable.args[0].text] = variable.args[1]
        elif variable.form is Form.NAME:
            bounds[variable.text] = Node(Form.NAME, variable.span, "Any")

    def replaced(current: Node, in_type: bool) -> Node:
        if current.form is Form.NAME:
            return bounds.get(current.text, current) if in_type else current
        annotated = current.form in (Form.TYPED, Form.PARAMETER)
        args = (replaced(a, in_type or (annotated and i == 1)) for i, a in enumerate(current.args))
        return current._replace(args=tuple(args))

    return replaced(node, node.form is Form.CURLY) if bounds else node


def where(node: Node, variables: Node) -> Node:
    """In a signature, each variable that stands for a type becomes a keyword that defaults to one.

    The body may then use it, as in `zeros(T, n)`, without its being taken for a size.
    """
    bounded = apply_bounds(node, variables)
    if not is_signature(node):
        return bounded
    listed = variables.args if variables.form is Form.TUPLE else (variables,)
    names = {each.args[0].text for each in listed if each.form is Form.OPERATOR}
    names |= {each.text for each in listed} & set(_used_as_types(node))
    some_type = Node(Form.CALL, EMPTY.span, "", (Node(Form.NAME, EMPTY.span, "eltype"),))
    hidden = (Node(Form.KEYWORD, node.span, name, (some_type,), True) for name in sorted(names))
    call = bounded.args[0] if bounded.form is Form.TYPED else bounded
    return call._replace(args=(*call.args, *hidden))


def _used_as_types(signature: Node) -> Iterator[str]:
    for node in descendants(signature):
        holds = node.form is Form.CURLY and node.args[1:] and _HOLDERS.search(last_name(node))
        if holds or node.form is Form.TYPED:
            yield node.args[1].text


def macro(name: str, arguments: tuple[Node, ...], span: Span) -> Node:
    if len(arguments) == 1 and name == "view" and arguments[0].form is Form.INDEX:
        return arguments[0]._replace(text="view")
    if len(arguments) == 1 and name in ("views", "__dot__"):
        return _with_views(arguments[0]) if name == "views" else _with_dots(arguments[0])
    return Node(Form.MACRO, span, name, arguments)


def _with_views(node: Node) -> Node:
    node = node._replace(args=tuple(map(_with_views, node.args)))
    return node._replace(text="view") if node.form is Form.INDEX else node


def _with_dots(node: Node) -> Node:
    if node.form is Form.SPLICE:
        return node.args[0]
    if node.form is Form.INDEX:
        return node._replace(text=node.text or "dotted")
    node = node._replace(args=tuple(map(_with_dots, node.args)))
    dotted = node.form in (Form.CALL, Form.OPERATOR, Form.ASSIGN) and node.text != "'"
    return node._replace(text="." + node.text.lstrip(".")) if dotted else node


def unstable_names(tree: Node) -> frozenset[str]:
    """The fields, constant keys and declared globals that a file assigns to."""
    names: set[str] = set()
    for node in descendants(tree):
        if node.form is Form.DECLARE and node.text == "global":
            for item in node.args:
                names.update(bound_by(item.args[0] if item.form is Form.ASSIGN else item))
        elif node.form is Form.ASSIGN and node.text[0] != ".":
            target = node.args[0]
            for item in target.args if target.form is Form.TUPLE else (target,):
                if item.form is Form.FIELD:
                    names.add(item.text)
                elif item.form is Form.INDEX:
                    keys = (key for index in item.args[1:] for key in descendants(index))
                    names.update(key.value for key in keys if isinstance(key.value, str))
    return frozenset(names)
