"""Graphs, the sparse formats built for them on demand, and counts of their edges and nodes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from perflint.core.data import Data, DataKind, Size
from perflint.core.events import Edit, Materialize
from perflint.core.spans import Span
from perflint.core.values import NOWHERE, UNKNOWN, Const, Value, number_of
from perflint.models import library as models
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.machine.objects import Call, Obj, options_of
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.externals import LibraryObject
from perflint.trace.python.semantics.graph_counts import GraphCount

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

FORMATS = frozenset({"coo", "csr", "csc"})
BYTES_PER_ID = 8


class Graph(LibraryObject):
    def __init__(self, vm: Interpreter, types: tuple[str, ...], data: Data, size: Size) -> None:
        super().__init__(vm, types)
        self.modelled, self.data, self.size = True, data, size
        self.structure = data
        self.process = vm.process
        self.id_bytes = BYTES_PER_ID
        self.allowed = FORMATS
        self.shared = False  # it lives in named shared memory
        self.copied = False  # children get a whole copy, which is the fault to report
        self.built = vm.store.slots()
        self.built["coo"] = Const(True)

    def derived(self, vm: Interpreter, keep_formats: bool) -> Graph:
        """The graph that a transformation returns."""
        other = Graph(vm, self.types, self.structure, self.size)
        other.id_bytes, other.allowed = self.id_bytes, self.allowed
        if keep_formats:
            other.process, other.shared, other.built = self.process, self.shared, self.built
        return other

    def parts(self) -> Iterable[Obj]:
        return ()


def count_of(graph: Obj | None, what: str) -> Value:
    """The number of a graph's "edges" or "nodes"."""
    if not isinstance(graph, Graph):
        return UNKNOWN
    reason = "it depends on the graph"
    per_edge, per_node = what == "edges", what == "nodes"
    return GraphCount(reason, NOWHERE, graph.size, graph.structure, per_edge, per_node)


def size_up(data: Data, size: Size, per_edge: float, per_node: float = 0) -> None:
    """Fill in what something weighs that has so many bytes for each edge and node."""
    data.bytes_per_edge, data.bytes_per_node, data.stock = per_edge, per_node, size.stock
    count, each, unit = (
        (size.edges, per_edge, "edges") if per_edge else (size.nodes, per_node, "nodes")
    )
    if count:
        data.bytes = Const(round(per_edge * (size.edges or 0) + per_node * (size.nodes or 0)))
        data.size_note = f"{count:,} {unit} x {each:g} bytes, {size.source}"


def describe_array(data: Data, shape: tuple[Value, ...], itemsize: int) -> bool:
    """Whether an array has an entry for each edge or node, or for at least half of them."""
    counts = [extent for extent in shape if isinstance(extent, GraphCount)]
    if len(counts) != 1 or counts[0].size is None:
        return False
    count, each = counts[0], float(itemsize)
    for extent in shape:
        each *= number_of(extent) or 1
    if max(count.per_edge, count.per_node) <= 0.5:
        return False
    assert count.size is not None and count.structure is not None
    size_up(data, count.size, each * count.per_edge, each * count.per_node)
    data.source = count.structure.source
    return True


def materialize(
    vm: Interpreter, label: str, model: models.Materialize, arguments: Arguments
) -> None:
    given = arguments.first([model.graph])
    if given is None or arguments.holds(model.unless) is not False:
        return
    for graph in options_of(given.value):
        if model.private and isinstance(graph, Array) and graph.data is not None:
            graph = _unpickled(vm, graph.data)
        made_with = Arguments(vm, Call(arguments.call.span), (), graph)
        if isinstance(graph, Graph) and made_with.holds(model.unless_graph) is False:
            needed = graph.allowed if arguments.holds(model.all_formats_if) else set(model.formats)
            build(vm, graph, needed, arguments.call.span, label, model.remedy, model.private)


def count_in_file(vm: Interpreter, data: Data | None, what: str) -> Value | None:
    """The edges or nodes of what was unpickled, if its file is declared to be a graph."""
    graph = _unpickled(vm, data) if data is not None and not data.varies else None
    return count_of(graph, what) if graph and (graph.size.nodes or graph.size.edges) else None


def _unpickled(vm: Interpreter, data: Data) -> Graph:
    """What was loaded from a file, now that its use shows it to be a graph."""
    size = vm.files.size(data.source, vm.files.root) if data.source else None
    return Graph(vm, (), data, size or Size())


def build(
    vm: Interpreter,
    graph: Graph,
    needed: Iterable[str],
    span: Span,
    label: str,
    remedy: str,
    private: bool = False,
) -> None:
    """Build the formats that this process lacks, and report them if its siblings lack them too."""
    missing = sorted(name for name in needed if private or name not in graph.built)
    if not missing or ((graph.shared or graph.copied) and not private):
        return
    for name in () if private else missing:
        vm.store.put(graph.built, name, Const(True))
    whole, added = graph.structure, 2 * graph.id_bytes * len(missing)
    if graph.process is vm.process and not private:
        size_up(whole, graph.size, whole.bytes_per_edge + added)
        return
    index = Data(DataKind.GRAPH, span, " and ".join(missing).upper(), UNKNOWN, source=whole.source)
    size_up(index, graph.size, added)
    event = Materialize(span=span, label=label, data=index, graph=whole, remedy=remedy)
    event.safe_edits = () if private else _build_before_fork(vm, graph)
    vm.timeline.emit(event)


def _build_before_fork(vm: Interpreter, graph: Graph) -> tuple[Edit, ...]:
    process = vm.process
    while process.parent is not None and process.parent is not graph.process:
        process = process.parent
    if process.fork_point is None:
        return ()
    statement, scope = process.fork_point
    name = next((name for name, value in scope.names.items() if value is graph), None)
    if name is None or statement.path.endswith(".ipynb"):
        return ()
    indent = vm.files.text(statement.path).split("\n")[statement.line - 1][: statement.column - 1]
    start = statement._replace(end_line=statement.line, end_column=statement.column)
    return () if indent.strip() else (Edit(start, f"{name}.create_formats_()\n{indent}"),)
