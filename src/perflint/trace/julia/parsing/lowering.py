"""Turns tree-sitter's Julia tree into ours, which is all that the interpreter sees."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.trace.julia.parsing import desugaring, grammar
from perflint.trace.julia.parsing.syntax import EMPTY, Form, Node, Source, last_name

if TYPE_CHECKING:
    from tree_sitter import Node as Raw

DEEPEST = 60  # deeper expressions are opaque, which keeps every recursive walk shallow
_COMMENTS = ("line_comment", "block_comment")
_DEFINITIONS = ("function_definition", "struct_definition", "const_statement", "using_statement")
_ARITHMETIC = frozenset(dot + sign for dot in ("", ".") for sign in "+-*/\\^")
_NOT_OPERANDS = (Form.TYPED, Form.SPLAT, Form.KEYWORD)  # a method's signature, or `+(terms...)`
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\\n": ""}
_PLAIN_FORMS = {
    "compound_statement": Form.BLOCK,
    "curly_expression": Form.TUPLE,
    "interpolation_expression": Form.SPLICE,
    "open_tuple": Form.TUPLE,
    "source_file": Form.BLOCK,
    "splat_expression": Form.SPLAT,
    "ternary_expression": Form.IF,
    "typed_expression": Form.TYPED,
    "vector_expression": Form.VECTOR,
}


def lower(path: str, text: str) -> Source:
    # Julia takes this as a space; the grammar does not.
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    data, lines = text.encode(errors="replace"), text.split("\n")
    root = grammar.parse(data)
    tree = _Lowering(path, data, lines).node(root)
    return Source(tree, lines, desugaring.unstable_names(tree), grammar.first_error(root))


def _parts(raw: Raw) -> list[Raw]:
    return [child for child in raw.named_children if child.type not in _COMMENTS]


class _Lowering:
    def __init__(self, path: str, data: bytes, lines: list[str]) -> None:
        self._path, self._data, self._lines, self._depth = path, data, lines, 0

    def node(self, raw: Raw) -> Node:
        span = self._span(raw)
        # Blocks hold on to their sound statements; any other damaged node is not to be trusted.
        damaged = raw.has_error and raw.type not in _HOLDS_STATEMENTS
        if damaged or self._depth > DEEPEST:
            return self._opaque(raw, span)
        self._depth += 1
        try:
            if raw.type in _PLAIN_FORMS:
                return Node(_PLAIN_FORMS[raw.type], span, "", self._all(_parts(raw)))
            return _RULES.get(raw.type, _Lowering._opaque)(self, raw, span)
        except (IndexError, ValueError):  # error recovery left out a part that the form needs
            return self._opaque(raw, span)
        finally:
            self._depth -= 1

    def _text(self, raw: Raw) -> str:
        """As the file has it, for the grammar may have been shown another spelling."""
        return self._data[raw.start_byte : raw.end_byte].decode(errors="replace")

    def _span(self, raw: Raw) -> Span:
        (row, column), (end_row, end_column) = raw.start_point, raw.end_point
        first, last = self._column(row, column), self._column(end_row, end_column)
        return Span(self._path, row + 1, first, end_row + 1, last)

    def _column(self, row: int, offset: int) -> int:
        line = self._lines[row]
        if line.isascii():
            return offset + 1
        return len(line.encode(errors="replace")[:offset].decode(errors="replace")) + 1

    def _all(self, raws: Iterable[Raw]) -> tuple[Node, ...]:
        return tuple(map(self.node, raws))

    def _body(self, raws: Iterable[Raw], span: Span) -> Node:
        return Node(Form.BLOCK, span, "", self._all(raws))

    def _opaque(self, raw: Raw, span: Span) -> Node:
        names, pending = {}, [raw]
        while pending:
            current = pending.pop()
            if current.type == "identifier" and not self._text(current)[:1].isdigit():
                names[self._text(current)] = Node(Form.NAME, span, self._text(current))
            pending.extend(current.named_children)
        return Node(Form.OPAQUE, span, "", tuple(names.values()))

    def _salvage(self, raw: Raw, span: Span) -> Node:
        """Loose statements may have lost their loop or condition. Definitions stand alone."""
        whole = self._all(part for part in _parts(raw) if part.type in _DEFINITIONS)
        return Node(Form.BLOCK, span, "", (self._opaque(raw, span), *whole))

    def _nothing(self, raw: Raw, span: Span) -> Node:
        return Node(Form.EMPTY, span)

    def _name(self, raw: Raw, span: Span) -> Node:
        text = self._text(raw)
        # The grammar is shown some numbers as names.
        return self._literal(raw, span) if text[0].isdigit() else Node(Form.NAME, span, text)

    def _literal(self, raw: Raw, span: Span) -> Node:
        text = self._text(raw).replace("_", "")
        if raw.type == "boolean_literal":
            return Node(Form.LITERAL, span, value=text == "true")
        if raw.type == "float_literal" or (raw.type == "identifier" and not text.isdigit()):
            return Node(Form.LITERAL, span, value=float(text.replace("f", "e")))
        return Node(Form.LITERAL, span, value=int(text, 10 if text.isdigit() else 0))

    def _quote(self, raw: Raw, span: Span) -> Node:
        if raw.type == "character_literal":
            return Node(Form.LITERAL, span, value=self._text(raw)[1:-1])
        if _parts(raw)[0].type in ("identifier", "operator"):
            written = self._lines[span.line - 1][span.column : span.end_column - 1]
            return Node(Form.LITERAL, span, value=written)
        return self._opaque(raw, span)

    def _string(self, raw: Raw, span: Span) -> Node:
        pieces = []
        for part in _parts(raw):
            if part.type == "string_interpolation":
                pieces.append(self.node(_parts(part)[0]))
            elif part.type != "identifier":
                text = self._text(part)
                text = _ESCAPES.get(text, text[1:]) if part.type == "escape_sequence" else text
                pieces.append(Node(Form.LITERAL, self._span(part), value=text))
        prefix = "r" if self._text(raw).startswith('r"') else ""
        return Node(Form.STRING, span, prefix, tuple(pieces))

    def _parenthesised(self, raw: Raw, span: Span) -> Node:
        parts = _parts(raw)
        if any(part.type == "for_clause" for part in parts):
            return self._generator(parts, span, "lazy")
        return self.node(parts[0]) if len(parts) == 1 else self._body(parts, span)

    def _field(self, raw: Raw, span: Span) -> Node:
        owner, name = _parts(raw)
        return Node(Form.FIELD, span, self._text(name).strip(":()"), (self.node(owner),))

    def _index(self, raw: Raw, span: Span) -> Node:
        base, inside = self._all(_parts(raw))
        if inside.form is not Form.VECTOR:  # Int[a; b] or Int[i for i in a]
            return inside._replace(span=span)
        return Node(Form.INDEX, span, "", (base, *inside.args))

    def _arguments(self, raw: Raw) -> tuple[Node, ...]:
        """The items of an argument list or a tuple. After `;` every one is a keyword."""
        items: list[Node] = []
        parts, keywords = _parts(raw), False
        clauses = [part for part in parts if part.type in ("for_clause", "if_clause")]
        element = parts[parts.index(clauses[0]) - 1] if clauses else None
        for child in raw.children:
            keywords |= child.type == ";"
            if not child.is_named or child.type in _COMMENTS or child in clauses:
                continue
            if child == element:
                items.append(self._generator([child, *clauses], self._span(raw), "lazy"))
            else:
                item = self.node(child)
                items.append(desugaring.as_keyword(item) if keywords else item)
        return tuple(items)

    def _tuple(self, raw: Raw, span: Span) -> Node:
        return Node(Form.TUPLE, span, "", self._arguments(raw))

    def _keyword(self, raw: Raw, span: Span) -> Node:
        parts = _parts(raw)
        target = self.node(parts[0])
        typed = target.form is Form.TYPED
        name = target.args[0].text if typed else target.text
        return Node(Form.KEYWORD, span, name, (self.node(parts[-1]), *([target] if typed else [])))

    def _call(self, raw: Raw, span: Span) -> Node:
        function, arguments, *block = _parts(raw)
        dot = "." if raw.type == "broadcast_call_expression" else ""
        callee, given = self.node(function), self._arguments(arguments)
        if callee.text == "isa" and len(given) == 2:
            return Node(Form.OPERATOR, span, "isa", given)
        is_unary = function.type == "operator" and callee.text in (*_ARITHMETIC, "!", "√")
        if is_unary and len(given) == 1 and given[0].form not in _NOT_OPERANDS:
            return Node(Form.OPERATOR, span, dot + callee.text, given)  # -(a + b)
        if block:  # the span stops before the block, which may be long
            end = self._span(arguments)
            span = span._replace(end_line=end.end_line, end_column=end.end_column)
        return Node(Form.CALL, span, dot, (callee, *self._all(block), *given))

    def _lambda(self, raw: Raw, span: Span) -> Node:
        parts = _parts(raw)
        if raw.type == "do_clause" and (not parts or parts[0].type != "argument_list"):
            return desugaring.function(EMPTY, self._body(parts, span), span)
        return desugaring.function(self.node(parts[0]), self._body(parts[1:], span), span)

    def _first_part(self, raw: Raw, span: Span) -> Node:
        return self.node(_parts(raw)[0])

    def _where(self, raw: Raw, span: Span) -> Node:
        return desugaring.where(*self._all(_parts(raw)))

    def _unary_typed(self, raw: Raw, span: Span) -> Node:
        return Node(Form.TYPED, span, "", (EMPTY, self._first_part(raw, span)))

    def _curly(self, raw: Raw, span: Span) -> Node:
        base, parameters = self._all(_parts(raw))
        return Node(Form.CURLY, span, "", (base, *parameters.args))

    def _operator(self, raw: Raw, span: Span) -> Node:
        parts = _parts(raw)
        if raw.type == "adjoint_expression":
            return Node(Form.OPERATOR, span, "'", self._all(parts))
        if raw.type == "juxtaposition_expression":
            left, right = self._all(parts)
            # The grammar takes `A'*(x - y)` for `A'` beside a call of `*`.
            if parts[1].type == "call_expression" and right.text in _ARITHMETIC:
                return Node(Form.OPERATOR, span, right.text, (left, *right.args))
            return Node(Form.OPERATOR, span, "*", (left, right))
        operator = self._text(parts.pop(-2))
        return desugaring.operation(operator, self._all(parts), span)

    def _range(self, raw: Raw, span: Span) -> Node:
        start, stop = _parts(raw)
        if start.type == "range_expression":
            first, step = self._all(_parts(start))
            return Node(Form.RANGE, span, "", (first, self.node(stop), step))
        return Node(Form.RANGE, span, "", self._all((start, stop)))

    def _matrix(self, raw: Raw, span: Span) -> Node:
        rows = [_parts(row) for row in _parts(raw)]
        sideways = len(rows) == 1 or any(child.type == ";;" for child in raw.children)
        name = "hcat" if sideways else "vcat" if all(len(row) == 1 for row in rows) else "hvcat"
        return Node(Form.CONCAT, span, name, self._all(item for row in rows for item in row))

    def _comprehension(self, raw: Raw, span: Span) -> Node:
        return self._generator(_parts(raw), span, "")

    def _generator(self, parts: list[Raw], span: Span, text: str) -> Node:
        body = self.node(parts[0])
        for clause in reversed(parts[1:]):
            if clause.type == "if_clause":
                body = Node(Form.IF, span, "", (self._first_part(clause, span), body, EMPTY))
            else:
                body = self._loops(_parts(clause), body, "yield")
        return Node(Form.COMPREHENSION, span, text, (body,))

    def _loops(self, bindings: list[Raw], body: Node, text: str) -> Node:
        if not 0 < len(bindings) <= DEEPEST:
            raise ValueError("no usable loop header")
        for binding in reversed(bindings):
            parts = _parts(binding)
            target, iterable = self._all((parts[0], parts[-1]))
            body = Node(Form.FOR, self._span(binding), text, (target, iterable, body))
        return body

    def _for(self, raw: Raw, span: Span) -> Node:
        bindings = [part for part in _parts(raw) if part.type == "for_binding"]
        return self._loops(bindings, self._body(_parts(raw)[len(bindings) :], span), "")

    def _while(self, raw: Raw, span: Span) -> Node:
        condition, *body = _parts(raw)
        parts = (self.node(condition), self._body(body, span))
        return Node(Form.WHILE, self._span(condition), "", parts)

    def _if(self, raw: Raw, span: Span) -> Node:
        others = [part for part in _parts(raw) if part.type in ("elseif_clause", "else_clause")]
        result = EMPTY
        for clause in reversed([raw, *others[:DEEPEST]]):
            parts = [part for part in _parts(clause) if part not in others]
            if clause.type == "else_clause":
                result = self._body(parts, span)
            else:
                arms = (self.node(parts[0]), self._body(parts[1:], span), result)
                result = Node(Form.IF, self._span(clause), "", arms)
        return result

    def _try(self, raw: Raw, span: Span) -> Node:
        body: list[Raw] = []
        handler: list[Raw] = []
        after: list[Raw] = []
        for part in _parts(raw):
            if part.type == "catch_clause":
                handler += _parts(part)
            elif part.type in ("else_clause", "finally_clause"):
                after += _parts(part)
            else:
                body.append(part)
        return Node(Form.TRY, span, "", tuple(self._body(p, span) for p in (body, handler, after)))

    def _let(self, raw: Raw, span: Span) -> Node:
        statements = [
            Node(Form.DECLARE, span, "local", (node,)) if part.type == "let_binding" else node
            for part, node in zip(_parts(raw), self._all(_parts(raw)), strict=True)
        ]
        return Node(Form.BLOCK, span, "let", tuple(statements))

    def _assignment(self, raw: Raw, span: Span) -> Node:
        target, operator, value = _parts(raw)
        if self._text(operator) == "=" and desugaring.is_signature(left := self.node(target)):
            return desugaring.function(left, self.node(value), span)
        return Node(Form.ASSIGN, span, self._text(operator), self._all((target, value)))

    def _declare(self, raw: Raw, span: Span) -> Node:
        return Node(Form.DECLARE, span, raw.children[0].type, self._all(_parts(raw)))

    def _jump(self, raw: Raw, span: Span) -> Node:
        return Node(Form.JUMP, span, raw.type.removesuffix("_statement"), self._all(_parts(raw)))

    def _struct(self, raw: Raw, span: Span) -> Node:
        head, *members = self._all(_parts(raw))
        return desugaring.struct(head, members, span)

    def _module(self, raw: Raw, span: Span) -> Node:
        name, *body = _parts(raw)
        return Node(Form.MODULE, span, self._text(name), (self._body(body, span),))

    def _imports(self, raw: Raw, span: Span) -> Node:
        return Node(Form.BLOCK, span, "", tuple(self._import(part, span) for part in _parts(raw)))

    def _import(self, raw: Raw, span: Span) -> Node:
        parts = _parts(raw)
        if raw.type == "selected_import":
            selected = tuple(self._import(part, span) for part in parts[1:])
            return Node(Form.IMPORT, span, self._text(parts[0]).strip(". "), selected)
        if raw.type == "import_alias":
            return Node(
                Form.IMPORT, span, self._text(parts[0]).strip(". "), value=self._text(parts[1])
            )
        return Node(Form.IMPORT, span, self._text(raw).strip(". "))

    def _macro(self, raw: Raw, span: Span, rest: tuple[Node, ...] = ()) -> Node:
        parts = _parts(raw)
        at = [part.type for part in parts].index("macro_identifier")
        name = self._text(parts[at])[1:].rpartition(".")[2] or "__dot__"
        arguments: tuple[Node, ...] = ()
        for part in parts[at + 1 :]:
            if part.type == "argument_list":
                arguments += tuple(map(desugaring.as_assignment, self._arguments(part)))
            else:
                arguments += self._spaced(_parts(part) if part.type != "do_clause" else [part])
        if parts[:at] and name == "spawn" and last_name(self.node(parts[0])) == "Distributed":
            name = "spawnat"
        return desugaring.macro(name, arguments + rest, span)

    def _spaced(self, parts: list[Raw]) -> tuple[Node, ...]:
        """In `@sync @distributed (+) for`, the grammar gives the loop to the outer macro."""
        first = parts[0]
        takes_more = first.type == "macrocall_expression" and len(parts) > 1
        if takes_more and _parts(first)[-1].type == "macro_argument_list":
            return (self._macro(first, self._span(first), self._all(parts[1:])),)
        return self._all(parts)


_HOLDS_STATEMENTS = frozenset(
    {"ERROR", "source_file", "module_definition", "function_definition", "compound_statement"}
    | {"for_statement", "while_statement", "if_statement", "let_statement", "try_statement"}
    | {"macrocall_expression"}
)
_RULES: dict[str, Callable[[_Lowering, Raw, Span], Node]] = {
    kind: rule
    for kinds, rule in {
        "ERROR": _Lowering._salvage,
        "export_statement public_statement macro_definition": _Lowering._nothing,
        "identifier operator": _Lowering._name,
        "integer_literal float_literal boolean_literal": _Lowering._literal,
        "quote_expression character_literal": _Lowering._quote,
        "string_literal command_literal prefixed_string_literal": _Lowering._string,
        "parenthesized_expression": _Lowering._parenthesised,
        "field_expression": _Lowering._field,
        "index_expression": _Lowering._index,
        "tuple_expression argument_list": _Lowering._tuple,
        "named_argument named_field": _Lowering._keyword,
        "call_expression broadcast_call_expression": _Lowering._call,
        "function_definition arrow_function_expression do_clause": _Lowering._lambda,
        "signature type_head": _Lowering._first_part,
        "where_expression": _Lowering._where,
        "unary_typed_expression": _Lowering._unary_typed,
        "parametrized_type_expression": _Lowering._curly,
        "binary_expression unary_expression": _Lowering._operator,
        "adjoint_expression juxtaposition_expression": _Lowering._operator,
        "range_expression": _Lowering._range,
        "matrix_expression": _Lowering._matrix,
        "comprehension_expression": _Lowering._comprehension,
        "for_statement": _Lowering._for,
        "while_statement": _Lowering._while,
        "if_statement": _Lowering._if,
        "try_statement": _Lowering._try,
        "let_statement": _Lowering._let,
        "assignment compound_assignment_expression let_binding": _Lowering._assignment,
        "const_statement global_statement local_statement": _Lowering._declare,
        "return_statement break_statement continue_statement": _Lowering._jump,
        "struct_definition abstract_definition": _Lowering._struct,
        "module_definition": _Lowering._module,
        "using_statement import_statement": _Lowering._imports,
        "macrocall_expression": _Lowering._macro,
    }.items()
    for kind in kinds.split()
}
