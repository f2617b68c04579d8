from hypothesis import given, settings
from hypothesis import strategies as st
from support import machine

from perflint.advice.layouts import layouts
from perflint.report.plans.layouts import layouts_json, render_layouts


def test_eleven_twelve_and_thirteen_processes_on_twelve_cores():
    found = layouts(machine(12, 24), [4, 11, 12, 13, 30])
    rows = [(row.threads, row.idle_cores, row.shared_cores, row.waiting) for row in found.layouts]
    assert rows == [(3, 0, 0, 0), (1, 1, 0, 0), (1, 0, 0, 0), (1, 0, 1, 0), (1, 0, 12, 6)]
    assert found.layouts[3].unlimited_threads == 156
    assert found.even_counts == (1, 2, 3, 4, 6, 12)
    text = " ".join(render_layouts(found, colour=False).split())
    assert "2 of them share 1 core" in text
    assert "export OMP_NUM_THREADS=3 " in text


def test_ranks_for_gpus_leave_a_cpu_for_each_trainer():
    found = layouts(machine(48, 96, numa_nodes=2), [8], gpus=8)
    assert layouts_json(found)["gpu_layout"] == {
        "ranks": 8,
        "threads": 1,
        "workers": 11,
        "fits": True,
    }
    assert "--nproc-per-node 8" in render_layouts(found, colour=False)


def test_a_quota_is_the_budget():
    assert layouts(machine(64, cpu_quota=6.5), [2]).layouts[0].threads == 3


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(1, 256), st.integers(1, 300), st.sampled_from([None, 2, 4]))
def test_threads_never_outnumber_the_cores_unless_the_processes_do(cores, processes, nodes):
    (row,) = layouts(machine(cores, numa_nodes=nodes), [processes]).layouts
    assert 1 <= row.threads * processes <= max(cores, processes)
