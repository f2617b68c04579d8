"""Where statements and imports can go in a Python file or notebook."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from perflint.advice.edits.amount import Spelling
from perflint.advice.edits.source import Language, Source, end_of, holds, source_of
from perflint.core.events import Edit
from perflint.core.spans import Span
from perflint.project.files import Files
from perflint.trace.python.parsing import syntax
from perflint.trace.python.parsing.tree_cache import load_tree


class PythonModule:
    def __init__(self, source: Source, block: syntax.Block) -> None:
        self.source, self.block = source, block
        self.imports = [s for s in block if isinstance(s, syntax.Import | syntax.ImportFrom)]

    def span(self, node: syntax.Expr | syntax.Statement) -> Span:
        return Span(self.source.path, *node.at)

    def nodes(self) -> Iterator[Any]:
        pending: list[Any] = [self.block]
        while pending:
            item = pending.pop()
            if hasattr(item, "at"):
                yield item
            pending.extend(part for part in item if isinstance(part, tuple))

    def expression_at(self, span: Span) -> syntax.Expr | None:
        found = (node for node in self.nodes() if node.at == span[1:])
        return next((node for node in found if isinstance(node, syntax.Expr)), None)

    def value_at(self, span: Span) -> syntax.Expr | None:
        """The expression at a span, or the value that an assignment there gives."""
        assignments = (node for node in self.nodes() if isinstance(node, syntax.Assign))
        given = (node.value for node in assignments if node.at == span[1:])
        return self.expression_at(span) or next(given, None)

    def entries_named(self, key: str) -> list[Span]:
        """The value under a key, if just one of the module's dictionaries has it."""
        tables = (node for node in self.nodes() if isinstance(node, syntax.DictDisplay))
        values = [v for t in tables for k, v in t.entries if getattr(k, "value", None) == key]
        return [self.span(value) for value in values if len(values) == 1]

    def first_library_import(self) -> Span | None:
        """The first statement that may load a native library."""
        for statement in self.block:
            if not isinstance(statement, syntax.Import | syntax.ImportFrom):
                nested = PythonModule(self.source, (statement,)).nodes()
                is_block = isinstance(statement, syntax.If | syntax.Try | syntax.With)
                if is_block and any(_loads_library(node) for node in nested):
                    return self.span(statement)
            elif _loads_library(statement):
                return self.span(statement)
        return None

    def end_of_imports(self, package: str) -> Span | None:
        """The last of the run of module-level imports in which a package is first imported."""
        last = None
        for statement in self.block:
            if not isinstance(statement, syntax.Import | syntax.ImportFrom):
                if last is not None:
                    break
            elif last is not None or statement.module.partition(".")[0] == package:
                last = self.span(statement)
        return last

    def name_of(self, module: str, before: Span) -> str | None:
        """The name to which an earlier module-level import binds a module."""
        for statement in self.imports:
            if isinstance(statement, syntax.Import) and statement.at[:2] < before[1:3]:
                if statement.module == module:
                    return statement.alias or module
                if statement.alias is None and statement.module.startswith(module + "."):
                    return module
        return None

    def needing(self, statement: str, before: Span) -> tuple[Edit, ...] | None:
        """The edits that put `import x` ahead of a place; None if there is nowhere to put it."""
        module = statement.removeprefix("import ")
        if not statement or self.name_of(module, before) == module:
            return ()
        earlier = [s for s in self.imports if s.module != "__future__" and s.at[:2] <= before[1:3]]
        if not earlier:
            return None
        # Keep the usual order: the standard library alphabetically, and then other packages.
        is_standard = module in sys.stdlib_module_names
        # Nothing may go below the place itself, as with `import sys, numpy`.
        ahead = (s for s in earlier if s.at[:2] < before[1:3])
        standard = list(takewhile(lambda s: not _loads_library(s), ahead))
        peers = standard if is_standard else earlier[len(standard) :]
        following = next(
            (s for s in peers if _sorts_after(s, module)), None if peers else earlier[0]
        )
        if following is None:
            edit = self.source.below(self.span(peers[-1]), statement)
        else:
            edit = self.source.above(self.span(following), statement, *([] if peers else [""]))
        later = (s for s in self.imports if self.source.at(self.span(s)) == statement)
        moved = [cut[0] for s in later if is_standard and (cut := self.source.cut(self.span(s)))]
        return (edit, *moved) if edit else None

    def preparing(self, spelling: Spelling, place: Span) -> tuple[Edit, ...] | None:
        """The import that an expression needs, and the comment that explains it."""
        needed = self.needing(spelling.imports, place)
        comment = self.source.comment_above(place, spelling.above)
        return None if needed is None else (*needed, *comment)

    def with_keyword(self, call: Span, name: str, text: str) -> Edit | None:
        node = self.expression_at(call)
        if not isinstance(node, syntax.Call) or not name.isidentifier():
            return None
        if any(given in (name, None) for given, _ in node.keywords):
            return None
        start, end = self.source.offsets(call)
        inside = self.source.text[start : end - 1].rstrip()
        if not (node.args or node.keywords):
            return Edit(self.source.lines.span(end - 1, end - 1), f"{name}={text}")
        last = max([*node.args, *(value for _, value in node.keywords)], key=lambda arg: arg.at)
        after = self.source.text[self.source.offsets(self.span(last))[1] : start + len(inside)]
        # A bracket here would be the end of a parenthesised last argument.
        return None if ")" in after else Edit(end_of(self.span(last)), f", {name}={text}")

    def with_field(self, call: Span, parameter: str, key: str, text: str) -> Edit | None:
        """Sets a field of the options that a call is given, on the line above the call."""
        node = self.expression_at(call)
        if not isinstance(node, syntax.Call):
            return None
        holder = dict(node.keywords).get(parameter) or next(iter(node.args), None)
        if not isinstance(holder, syntax.Name):
            return None
        simple = (syntax.Assign, syntax.Declare, syntax.Evaluate, syntax.Return)
        statements = [node for node in self.nodes() if isinstance(node, simple)]
        around = next((s for s in statements if holds(self.span(s), call)), None)
        is_dict = any(
            isinstance(s.value, syntax.DictDisplay)
            or self.source.at(self.span(s.value))[:5] == "dict("
            for s in statements
            if isinstance(s, syntax.Assign)
            and self.source.at(self.span(s.targets[0])) == holder.name
        )
        target = f'{holder.name}["{key}"]' if is_dict else f"{holder.name}.{key}"
        return self.source.above(self.span(around), f"{target} = {text}") if around else None


def python_module(path: str, files: Files) -> PythonModule | None:
    source = source_of(path, files) if path else None
    if source is None or source.language is not Language.PYTHON:
        return None
    block = load_tree(path, files)
    return None if block is None else PythonModule(source, block)


def _loads_library(node: object) -> bool:
    if not isinstance(node, syntax.Import | syntax.ImportFrom):
        return False
    is_relative = isinstance(node, syntax.ImportFrom) and node.level > 0
    return is_relative or node.module.partition(".")[0] not in sys.stdlib_module_names


def _sorts_after(statement: syntax.Import | syntax.ImportFrom, module: str) -> bool:
    return isinstance(statement, syntax.ImportFrom) or statement.module > module
