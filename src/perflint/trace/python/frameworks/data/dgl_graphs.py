"""DGL's graph objects: their formats, their sharing and their sizes."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from perflint.core.data import Data, DataKind, Size
from perflint.core.values import UNKNOWN
from perflint.trace.python.domains.data import graphs
from perflint.trace.python.domains.data.graphs import FORMATS, Graph
from perflint.trace.python.domains.data.loading import graph_from_edges
from perflint.trace.python.machine.objects import NONE, Call, Obj
from perflint.trace.python.machine.registry import CALLS, intrinsic
from perflint.trace.python.semantics import externals, text
from perflint.trace.python.semantics.containers import ANY_LENGTH, Content, Sequence, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

GRAPH = "dgl.DGLGraph"
_IN_PARENT = "transform the graph once in the parent, before the ranks start"
_BEFORE_FORK = "call `create_formats_()` on the graph once in the parent, before the ranks start"


@intrinsic("dgl.load_graphs")
def _load_graphs(vm: Interpreter, call: Call) -> Obj:
    graph = externals.construct(vm, "dgl.load_graphs", call)
    return sequence(vm, (Sequence(vm, Content((graph,), ANY_LENGTH)), UNKNOWN), "tuple")


@intrinsic("dgl.graph", "dgl.heterograph", "dgl.from_scipy", "dgl.from_networkx", GRAPH)
def _from_edges(vm: Interpreter, call: Call) -> Obj:
    return graph_from_edges(vm, GRAPH, call.args, call.span)


@intrinsic("dgl.hetero_from_shared_memory")
def _attach(vm: Interpreter, call: Call) -> Obj:
    graph = Graph(vm, (GRAPH,), Data(DataKind.GRAPH, call.span), Size())
    graph.shared = True
    return graph


def _transform(keeps_formats: bool, vm: Interpreter, call: Call) -> Obj:
    graph = call.arg(0, "g")
    return graph.derived(vm, keeps_formats) if isinstance(graph, Graph) else call.unknown()


def _rewrite(vm: Interpreter, call: Call) -> Obj:
    """A transformation that writes out every edge, in whichever process calls it."""
    graph = call.arg(0, "g")
    if not isinstance(graph, Graph):
        return call.unknown()
    # In a loop, or with no declared size, it may be one of a data set's small graphs.
    is_large = graph.size.edges and graph.size.source == "declared" and not vm.passes
    if is_large and graph.process is not vm.process and not graph.copied:
        graphs.build(vm, graph, ["coo"], call.span, "a transformation", _IN_PARENT, private=True)
    return graph.derived(vm, keep_formats=False)


CALLS["dgl.reverse"] = CALLS[f"{GRAPH}.reverse"] = partial(_transform, False)
for _name in (
    "add_reverse_edges",
    "to_bidirected",
    "add_self_loop",
    "remove_self_loop",
    "to_simple",
    "to_homogeneous",
    "reorder_graph",
):
    CALLS[f"dgl.{_name}"] = CALLS[f"{GRAPH}.{_name}"] = _rewrite
for _name in ("dgl.as_heterograph", f"{GRAPH}.local_var", f"{GRAPH}.long", f"{GRAPH}.cpu"):
    CALLS[_name] = partial(_transform, True)


@intrinsic(f"{GRAPH}.edges", f"{GRAPH}.all_edges")
def _edges(vm: Interpreter, call: Call) -> Obj:
    """The endpoints are the graph's own tensors, but the identifiers are counted out anew."""
    graph, form = call.arg(0), text.spelling(call.arg(1, "form"))
    if not isinstance(graph, Graph) or form not in ("eid", "all") or "etype" in call.keywords:
        return call.unknown()
    count = graphs.count_of(graph, "edges")
    dtype = externals.External(f"torch.int{8 * graph.id_bytes}")
    ids = externals.construct(vm, "torch.arange", Call(call.span, [count], {"dtype": dtype}))
    return ids if form == "eid" else sequence(vm, (UNKNOWN, UNKNOWN, ids), "tuple")


@intrinsic(f"{GRAPH}.int")
def _narrow(vm: Interpreter, call: Call) -> Obj:
    graph = _transform(False, vm, call)
    if isinstance(graph, Graph):
        graph.id_bytes = 4
    return graph


@intrinsic(f"{GRAPH}.to")
def _to(vm: Interpreter, call: Call) -> Obj:
    return call.arg(0) if text.spelling(call.arg(1)) == "cpu" else UNKNOWN


@intrinsic(f"{GRAPH}.create_formats_", f"{GRAPH}.create_format_", f"{GRAPH}.pin_memory_")
def _create_formats(vm: Interpreter, call: Call) -> Obj:
    if isinstance(graph := call.arg(0), Graph):
        graphs.build(vm, graph, graph.allowed, call.span, "create_formats_()", _BEFORE_FORK)
    return NONE


@intrinsic(f"{GRAPH}.formats")
def _formats(vm: Interpreter, call: Call) -> Obj:
    graph, asked = call.arg(0), call.get(1, "formats")
    if not isinstance(graph, Graph) or asked is None:
        return UNKNOWN
    names = [
        text.spelling(each) for each in (asked.parts() if isinstance(asked, Sequence) else [asked])
    ]
    if not names or not FORMATS.issuperset(names):
        return UNKNOWN
    restricted = graph.derived(vm, keep_formats=False)
    restricted.process, restricted.allowed = graph.process, frozenset(names)
    restricted.built.clear()
    restricted.built.update({name: made for name, made in graph.built.items() if name in names})
    if not restricted.built:
        graphs.build(vm, restricted, names[:1], call.span, "formats()", _BEFORE_FORK)
    return restricted


@intrinsic(f"{GRAPH}.shared_memory")
def _shared_memory(vm: Interpreter, call: Call) -> Obj:
    graph = _transform(False, vm, call)
    if isinstance(graph, Graph):
        graph.shared = True
    return graph
