import pytest
from support import check, machine

FORKS = """\
import dgl, torch.multiprocessing as mp
def run(graph):
    sampler = dgl.dataloading.NeighborSampler([15, 10])
    for _ in dgl.dataloading.DataLoader(graph, seeds, sampler):
        pass
BINDING
for rank in range(4):
    mp.get_context("fork").Process(target=run, args=(graph,)).start()
"""
LOAD = "graph = dgl.load_graphs('g.bin')[0][0]"


@pytest.mark.parametrize(
    ("binding", "withheld"),
    [
        (LOAD, ""),
        (f"import sys\n{LOAD}\nif '--dry' in sys.argv: graph = None", "`graph` may not always be"),
    ],
)
def test_formats_are_built_only_of_what_is_always_a_graph(binding, withheld):
    found = check({"a.py": FORKS.replace("BINDING", binding)}, machine(64))
    (finding,) = (finding for finding in found if finding.code == "MEM001")
    assert bool(finding.fixes) is not bool(withheld)
    assert finding.withheld.startswith(withheld)
