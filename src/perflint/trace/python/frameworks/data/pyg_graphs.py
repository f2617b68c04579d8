"""PyTorch Geometric's graphs that a program builds from its own edge list."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.trace.python.domains.data.loading import graph_from_edges
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.machine.registry import intrinsic

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

GRAPH = "torch_geometric.data.Data"


@intrinsic(GRAPH)
def _from_edges(vm: Interpreter, call: Call) -> Obj:
    # A data set makes one for each sample, and those are no bulk data.
    if vm.passes:
        return call.unknown()
    graph = graph_from_edges(vm, GRAPH, [call.arg(1, "edge_index")], call.span)
    graph.fields.update({k: v for k, v in call.keywords.items() if k != "num_nodes"})
    return graph
