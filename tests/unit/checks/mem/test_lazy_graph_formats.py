"""The ways in which Python programs come to MEM001, each beside its cures."""

from faults import LIBRARIES, Kind, each

KINDS = {
    "a graph is transformed": Kind(
        LIBRARIES,
        """
        def run(rank, graph):
            GAP
        if __name__ == '__main__':
            torch.multiprocessing.spawn(run, [dgl.load_graphs('edges.bin')[0][0]], 4)
        """,
        ["graph = dgl.add_self_loop(graph)"],
        ["graph = dgl.reverse(graph)", "if rank == 0:\n    graph = dgl.add_self_loop(graph)"],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["MEM001"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []


def test_a_transformed_graph_is_weighed():
    [finding] = KINDS["a graph is transformed"].warnings("dgl.to_simple(graph)")
    # Two 8-byte identifiers for each of 500 million edges.
    assert (finding.evidence.copies, finding.evidence.bytes_per_copy) == (4, 8 * 10**9)
