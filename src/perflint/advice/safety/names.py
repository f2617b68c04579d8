"""Which statements bind each name of a Python module, and which expressions read it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from perflint.core.spans import Span
from perflint.project.files import Files
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.parsing.tree_cache import load_tree

Scope = syntax.Function | syntax.Class | None  # None is the module


class Binding(NamedTuple):
    node: Any  # a statement, a parameter or a clause
    value: syntax.Expr | None = None  # what the name is given, where that is one expression


class Variable(NamedTuple):
    name: str
    scope: Scope
    bindings: list[Binding]
    reads: list[syntax.Name]


class Names:
    def __init__(self, path: str, block: syntax.Block) -> None:
        self.path, self.block = path, block
        self.nodes: list[Any] = []
        self._parents: dict[int, Any] = {}
        self._targets: set[int] = set()
        self._variables: dict[tuple[int, str], Variable] = {}
        pending: list[tuple[Any, Any]] = [(block, None)]
        while pending:
            node, parent = pending.pop()
            if hasattr(node, "at"):
                self.nodes.append(node)
                self._parents[id(node)], parent, node = parent, node, node[1:]
            pending += [(part, parent) for part in node if isinstance(part, tuple)]
        self._bind_all()

    def span(self, node: Any) -> Span:
        return Span(self.path, *node.at)

    def parent(self, node: Any) -> Any:
        return self._parents[id(node)]

    def ancestors(self, node: Any) -> Iterator[Any]:
        while (node := self.parent(node)) is not None:
            yield node

    def scope_of(self, node: Any) -> Scope:
        definitions = (syntax.Function, syntax.Class)
        return next(
            (above for above in self.ancestors(node) if isinstance(above, definitions)), None
        )

    def innermost(self, span: Span, kind: Any = object) -> Any:
        """The smallest node of a kind that covers a span."""
        around = (n for n in self.nodes if isinstance(n, kind) and queries.within(span[1:], n.at))
        return max(around, key=lambda node: sum(1 for _ in self.ancestors(node)), default=None)

    def siblings(self, statement: Any) -> syntax.Block:
        """The block that holds a statement."""
        blocks = (part for part in self.parent(statement) or [self.block] if type(part) is tuple)
        return next((b for b in blocks if any(line is statement for line in b)), ())

    def is_target(self, node: Any) -> bool:
        return id(node) in self._targets

    def variable(self, name: str, seen_from: Any) -> Variable:
        """What a name means at a node. A built-in one has no bindings."""
        first = scope = self.scope_of(seen_from)
        while scope is not None:
            visible = scope is first or isinstance(scope, syntax.Function)
            if visible and (id(scope), name) in self._variables:
                return self._variables[id(scope), name]
            scope = self.scope_of(scope)
        return self._variables.setdefault((id(None), name), Variable(name, None, [], []))

    def read(self, name: str, statement: Any) -> syntax.Name:
        """A read of a name that a fix would put just before a statement."""
        node = syntax.Name((*statement.at[:2], *statement.at[:2]), name)
        self.nodes.append(node)  # which keeps its identity from being used again
        self._parents[id(node)] = statement
        return node

    def imported_as(self, node: Any) -> str:
        """The package that an expression such as `F.relu` comes from, if imports alone bind it."""
        while isinstance(node, syntax.Attribute):
            node = node.value
        if not isinstance(node, syntax.Name):
            return ""
        packages = {
            "" if getattr(binder, "level", 0) else getattr(binder, "module", "").partition(".")[0]
            for binder, _ in self.variable(node.name, node).bindings
        }
        return packages.pop() if len(packages) == 1 else ""

    def _bind_all(self) -> None:
        outer = {
            (id(self.scope_of(node)), name)
            for node in self.nodes
            if isinstance(node, syntax.Outer)
            for name in node.names
        }
        deferred = []
        for node in self.nodes:
            for name, value in self._bound_by(node):
                scope = self.scope_of(node)
                if (id(scope), name) in outer:
                    deferred.append((name, Binding(node, value)))
                else:
                    known = Variable(name, scope, [], [])
                    known = self._variables.setdefault((id(scope), name), known)
                    known.bindings.append(Binding(node, value))
        for name, binding in deferred:
            self.variable(name, binding.node).bindings.append(binding)
        for node in self.nodes:
            if isinstance(node, syntax.Name) and not self.is_target(node):
                self.variable(node.name, node).reads.append(node)

    def _bound_by(self, node: Any) -> Iterator[tuple[str, syntax.Expr | None]]:
        if isinstance(node, syntax.Assign):
            for target in node.targets:
                yield from self._unpacked(target, node.value)
        elif isinstance(node, syntax.Declare | syntax.Update):
            yield from self._unpacked(node.target, node.value)
        elif isinstance(node, syntax.For | syntax.Clause | syntax.With) and node.target:
            yield from self._unpacked(node.target, None)
        elif isinstance(node, syntax.Walrus):
            yield node.name, node.value
        elif isinstance(node, syntax.Function | syntax.Class | syntax.Parameter | syntax.Handler):
            yield node.name or "", None
        elif isinstance(node, syntax.Import):
            yield node.alias or node.module.partition(".")[0], None
        elif isinstance(node, syntax.ImportFrom):
            yield from ((bound, None) for _, bound in node.names)

    def _unpacked(
        self, target: syntax.Expr, value: syntax.Expr | None
    ) -> Iterator[tuple[str, syntax.Expr | None]]:
        self._targets.add(id(target))
        if isinstance(target, syntax.Name):
            yield target.name, value
        elif isinstance(target, syntax.Starred):
            yield from self._unpacked(target.value, None)
        elif isinstance(target, syntax.Display):
            for item in target.items:
                yield from self._unpacked(item, None)


def names_of(path: str, files: Files) -> Names | None:
    def index() -> Names | None:
        block = load_tree(path, files)
        return None if block is None else Names(path, block)

    return files.memo((Names, path), index)


def parameter_for(names: Names, call: syntax.Call, argument: Any) -> syntax.Parameter | None:
    """The parameter that takes an argument, where the module itself defines what is called."""
    if not isinstance(call.function, syntax.Name):
        return None
    bindings = names.variable(call.function.name, call).bindings
    definition, skipped = bindings[0].node if len(bindings) == 1 else None, 0
    if isinstance(definition, syntax.Class):
        methods = (line for line in definition.body if isinstance(line, syntax.Function))
        definition, skipped = next((m for m in methods if m.name == "__init__"), None), 1
    if not isinstance(definition, syntax.Function):
        return None
    parameters = [each for each in definition.parameters[skipped:] if each.kind[0] != "*"]
    for given, parameter in zip(call.args, parameters, strict=False):
        if given is argument or isinstance(given, syntax.Starred):
            return parameter if given is argument else None
    keyword = next((name for name, value in call.keywords if value is argument), None)
    return next((parameter for parameter in parameters if parameter.name == keyword), None)


def callers(names: Names, function: Any) -> list[syntax.Call] | None:
    """Every call of a plain function in its module. None if it may be called in some other way."""
    if not isinstance(function, syntax.Function) or function.is_generator or function.decorators:
        return None
    reads = names.variable(function.name, function).reads
    calls = [call for read in reads if getattr(call := names.parent(read), "function", 0) is read]
    is_method = isinstance(names.parent(function), syntax.Class)
    return calls if calls and len(calls) == len(reads) and not is_method else None
