"""Lowers tree-sitter's tree of a shell script into statements."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from perflint.core.errors import Unreadable
from perflint.trace.launch.commands import syntax
from perflint.trace.launch.commands.source import NO_BREAK_SPACE, Source
from perflint.trace.launch.commands.syntax import Block, Statement
from perflint.trace.launch.shell.lexer import HereDocument, Lexer

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

DEEPEST = 60
LONGEST = 1_000_000
MOST_HERE_DOCUMENTS = 1_000
_HERE = re.compile(r"(?<!<)<<-?[ \t]*(['\"\\]?)([\w.-]+)['\"]?")
_NESTING = re.compile(r"\$[({]|[)}]")
_LINE_END = re.compile(r"(?<!\\)\n")
_SIMPLE = frozenset(
    {"command", "declaration_command", "unset_command", "variable_assignment"}
    | {"variable_assignments", "file_redirect"}
)
# Expressions that the lexer reads for itself, and that the grammar often refuses.
_EXPRESSIONS = re.compile(
    r"\$\{[^{}\n]*\}|\{\{[^{}\n]*\}\}|\$\(\((?:[^()\n]|\([^()\n]*\))*\)\)|\$\[[^][\n]*\]|`[^`\n]*`"
)
_TESTS = re.compile(
    r"(?<![\w$])(?:(\[\[ ).{,300}?( \]\])|(\[ )[^\n;]{,300}?( \])|(\(\()[^\n;]{,300}?(\)\)))"
)


class Script(NamedTuple):
    source: Source
    body: Block


def parse_file(path: str, text: str) -> Script:
    return parse(Source(path, text.replace(NO_BREAK_SPACE, " ")))


def parse(source: Source) -> Script:
    """Raises Unreadable."""
    if len(source.text) > LONGEST:
        raise Unreadable(source.path, f"a shell script of more than {LONGEST:,} characters")
    try:
        _check_nesting(source.text)
        return Script(source, _Lowering(source).statements(0, len(source.text)))
    except RecursionError as error:
        raise Unreadable(source.path, f"nested more than {DEEPEST} levels deep") from error


def _check_nesting(text: str) -> None:
    """Each level of substitution is parsed anew, so deep ones are refused before any is."""
    depth = 0
    for bracket in _NESTING.finditer(text):
        depth = depth + 1 if bracket[0][0] == "$" else max(0, depth - 1)
        if depth > DEEPEST:
            raise RecursionError


@cache
def _parser() -> Parser:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def _here_documents(text: str) -> tuple[str, dict[int, HereDocument]]:
    """The text with here-documents blanked out: the grammar loses what follows `<<` on a line."""
    documents: dict[int, HereDocument] = {}
    outline, done = [], 0
    for match in itertools.islice(_HERE.finditer(text), MOST_HERE_DOCUMENTS):
        before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        inside = documents and match.start() >= next(reversed(documents.values())).start
        line_end = _LINE_END.search(text, match.end())
        if (inside and match.start() < done) or not line_end or before.lstrip().startswith("#"):
            continue
        start = max(line_end.end(), done + 1)
        terminator = re.compile(rf"^\t*{re.escape(match[2])}$", re.MULTILINE).search(text, start)
        if terminator:
            documents[match.start()] = HereDocument(start, terminator.start(), not match[1])
            outline += [text[done:start], " " * (terminator.end() - start)]
            done = terminator.end()
    return "".join(outline) + text[done:], documents


def _simplified(text: str) -> str:
    def emptied(match: re.Match[str]) -> str:
        opener, closer = filter(None, match.groups())
        return opener + "x" * (len(match[0]) - len(opener) - len(closer)) + closer

    for _ in range(3):
        text = _EXPRESSIONS.sub(lambda match: "x" * len(match[0]), text)
    return _TESTS.sub(emptied, text)


class _Lowering:
    def __init__(self, source: Source) -> None:
        self._source = source
        outline, documents = _here_documents(source.text)
        self._lexer = Lexer(source, self.statements, outline, documents)
        # With one byte for each character, the grammar's offsets are ours.
        plain = re.sub(r"[^\t\n -~]", "x", outline.replace("\r", " "))
        self._plain = re.sub(r"<<<|<<-?|<>", lambda match: "<".ljust(len(match[0])), plain)
        self._base = self._depth = 0

    def statements(self, start: int, end: int) -> Block:
        text = self._plain[start:end] + "\n\n"  # a final backslash takes the first
        root = _parser().parse(text.encode()).root_node
        if root.has_error:
            root = _parser().parse(_simplified(text).encode()).root_node
        outer, self._base = self._base, start
        try:
            if root.type == "ERROR":
                loose = (
                    child for child in root.children if not child.is_named and child.type != ";"
                )
                raise self._refusal(next(loose, root))
            return self._block(root.children)
        except Unreadable:
            if self._depth == 0:
                raise
            return ()  # the output of an unread `$(...)` is unknown
        finally:
            self._base = outer

    def _refusal(self, node: Node) -> Unreadable:
        line = self._source.span(self._start(node), self._start(node)).line
        return Unreadable(self._source.path, f"shell syntax error at line {line}")

    def _start(self, node: Node) -> int:
        return min(self._base + node.start_byte, len(self._plain))

    def _end(self, node: Node) -> int:
        return min(self._base + node.end_byte, len(self._plain))

    def _block(self, nodes: Iterable[Node]) -> Block:
        block: list[Statement] = []
        previous = None
        for node in nodes:
            if node.is_missing and node.type != ";":
                raise self._refusal(node.parent or node)
            if node.type == "&" and block and previous:
                span = self._source.span(self._start(previous), self._end(previous))
                block[-1] = syntax.Background(block[-1], span)
            elif node.is_named and node.type != "comment":
                block += self._lower(node, self._end(node))
                previous = node
        return tuple(block)

    def _lower(self, node: Node, end: int) -> Block:
        """`end` lies past the node when redirections follow, which belong to its last command."""
        self._depth += 1
        try:
            if self._depth > DEEPEST:
                raise RecursionError
            kind = node.type
            if kind in _SIMPLE or (kind == "test_command" and not self._opens(node, "[[", "((")):
                return tuple(self._lexer.commands(self._start(node), end))
            if kind == "redirected_statement":
                return self._lower(node.children[0], end)
            if kind in ("list", "pipeline"):
                return self._chain(node, end)
            if kind == "negated_command":
                return (syntax.Not(_one(self._lower(node.children[-1], end))),)
            block = self._compound(node)
            trailing = tuple(self._lexer.commands(self._end(node), end))
            return (syntax.Sequence(block, trailing[0].redirects),) if trailing else block
        finally:
            self._depth -= 1

    def _opens(self, node: Node, *openers: str) -> bool:
        return self._plain.startswith(openers, self._start(node))

    def _chain(self, node: Node, end: int) -> Block:
        """Flattens lists and pipelines, which the grammar nests wrongly around redirections."""
        operands: list[Block] = []
        operators: list[str] = []
        pending = [(node, end)]
        while pending:
            current, stop = pending.pop()
            if current.type == "redirected_statement":
                pending.append((current.children[0], stop))
            elif current.type in ("list", "pipeline"):
                *most, last = [child for child in current.children if child.type != "comment"]
                pending += [(last, stop), *((child, self._end(child)) for child in most[::-1])]
            elif current.is_named:
                operands.append(self._lower(current, stop))
            else:
                operators.append(current.type)
        if len(operands) != len(operators) + 1 or not all(operands):
            raise self._refusal(node)
        stages, joints = [[operands[0][-1]]], []
        for operator, operand in zip(operators, operands[1:], strict=True):
            if operator in ("&&", "||"):
                stages.append([])
                joints.append(operator)
            stages[-1].append(_one(operand))
        first, *rest = [each[0] if len(each) == 1 else _pipeline(each) for each in stages]
        chain = syntax.Chain(first, tuple(zip(joints, rest, strict=True))) if rest else first
        return (*operands[0][:-1], chain)

    def _compound(self, node: Node) -> Block:
        start, end = self._start(node), self._end(node)
        if self._opens(node, "((") and node.type != "subshell":
            return (self._calculate(start + 2, end - 2),)
        match node.type:
            case "test_command":
                return (syntax.Test(self._lexer.tokens(start + 2, end - 2)),)
            case "compound_statement" | "do_group":
                return (syntax.Sequence(self._block(node.children)),)
            case "subshell":
                return (syntax.Subshell(self._block(node.children)),)
            case "if_statement":
                return self._if(node)
            case "case_statement":
                return (self._case(node),)
            case "function_definition":
                name, body = self._field(node, "name"), self._field(node, "body")
                spelt = self._plain[self._start(name) : self._end(name)]
                return (syntax.Function(spelt, self._lower(body, self._end(body))),)
            case "for_statement" | "c_style_for_statement" | "while_statement":
                return self._loop(node)
        raise self._refusal(node)

    def _field(self, node: Node, name: str) -> Node:
        child = node.child_by_field_name(name)
        if child is None:
            raise self._refusal(node)
        return child

    def _calculate(self, start: int, end: int) -> Statement:
        token = self._lexer.whole(start, max(start, end))
        return syntax.Calculate(syntax.Arithmetic(token.parts, token.span))

    def _if(self, node: Node) -> Block:
        clauses = [c for c in node.children if c.type in ("elif_clause", "else_clause")]
        otherwise: Block = ()
        for clause in reversed([node, *clauses]):
            children = [c for c in clause.children if not c.type.endswith("_clause")]
            then = next((i for i, child in enumerate(children) if child.type == "then"), None)
            if then is None:
                otherwise = self._block(children)
            else:
                condition, body = self._block(children[:then]), self._block(children[then:])
                otherwise = (syntax.If(condition, body, otherwise),)
        return otherwise

    def _case(self, node: Node) -> Statement:
        subject = self._field(node, "value")
        arms = []
        for item in (child for child in node.children if child.type == "case_item"):
            close = next((i for i, c in enumerate(item.children) if c.type == ")"), None)
            if close is None:
                raise self._refusal(item)
            at, stop = self._start(item), self._start(item.children[close])
            at += self._opens(item, "(")
            choices = re.compile(r"[^|]+").finditer(self._plain, at, stop)
            patterns = [token for each in choices for token in self._lexer.tokens(*each.span())]
            arms.append((tuple(patterns), self._block(item.children[close + 1 :])))
        return syntax.Case(self._lexer.whole(self._start(subject), self._end(subject)), tuple(arms))

    def _loop(self, node: Node) -> Block:
        inner = self._field(node, "body")
        body = self._block(inner.children)
        head = [c for c in node.children if c.end_byte <= inner.start_byte and c.type != "comment"]
        last = next(child for child in reversed(head) if child.type != ";")
        start, end = self._start(node), self._end(last)
        span = self._source.span(start, end)
        if node.type == "while_statement":
            condition = self._block(head[1:])
            condition = (syntax.Not(_one(condition)),) if head[0].type == "until" else condition
            return (syntax.While(condition, body, (), span),)
        if node.type == "for_statement":
            name = self._field(node, "variable")
            tokens = self._lexer.tokens(self._end(name), end)
            spelt = self._plain[self._start(name) : self._end(name)]
            return (syntax.For(spelt, tokens[1:] if tokens else None, body, span),)
        header = re.compile(r"\(\(([^;]*);([^;]*);([^;]*)\)\)").search(self._plain, start, end)
        if header is None:
            raise self._refusal(node)
        first, test, step = (self._calculate(*header.span(part)) for part in (1, 2, 3))
        return (first, syntax.While((test,) if header[2].strip() else (), body, (step,), span))


def _one(block: Block) -> Statement:
    return block[0] if len(block) == 1 else syntax.Sequence(block)


def _pipeline(stages: list[Statement]) -> Statement:
    if isinstance(first := stages[0], syntax.Not):
        return replace(first, body=syntax.Pipeline((first.body, *stages[1:])))
    return syntax.Pipeline(tuple(stages))
