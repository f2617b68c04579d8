"""From an invented first run to the layouts that are tried."""

import pytest
from watching import MB, Invented

from perflint.runs.record import Count, Loader
from perflint.tune.knobs import describe, find_knobs
from perflint.tune.layouts import Space


@pytest.fixture(autouse=True)
def _no_thread_variables(monkeypatch):
    for name in ("OMP_NUM_THREADS", "OMP_WAIT_POLICY"):
        monkeypatch.delenv(name, raising=False)


def space_of(job):
    return Space(find_knobs(job.run, None, ["python", "train.py"]), job.run)


def tried(job):
    space = space_of(job)
    return [describe(layout, space.knobs) for layout in space.first(6)]


def pool_of_threads(workers, threads, own=10 * MB, **hardware):
    job = Invented(**hardware)
    job.main.inside.counts = [Count("pool", "Pool", "processes", job.at(30), workers)]
    setter = Count("threads", "torch", "threads", job.at(8), threads)
    job.workers(workers, {"counts": [setter]}, cpu=90, runnable=100, own=own)
    return job


def loading(busy, **hardware):
    job = Invented(**hardware)
    job.main.inside.counts = [Count("loader", "DataLoader", "num_workers", job.at(22), 0, 0)]
    job.main.inside.loaders = [Loader(job.at(22), job.at(24), 0, 100, 50, 50 * busy, 50)]
    return job


def test_few_wide_and_many_narrow_are_both_tried_and_all_fit():
    space = space_of(pool_of_threads(4, 16, cores=16))
    shapes = set()
    for layout in space.first(6):
        values = {knob.name: value for knob, value in layout}
        if "OMP_WAIT_POLICY" not in values:
            shapes.add((values.get("processes", 4), values.get("threads", 16)))
    assert all(processes * threads <= 16 for processes, threads in shapes)
    assert {(1, 16), (16, 1), (1, 1)} <= shapes


def test_the_least_cure_of_a_crowd_comes_first():
    assert tried(pool_of_threads(2, 6, cores=2))[0] == "threads=1"


def test_no_layout_outgrows_the_memory():
    job = pool_of_threads(2, 1, own=3000 * MB, cores=16)
    job.run.memory = 6000 * MB
    space = space_of(job)
    counts = {value for x in space.first(20) for knob, value in x if knob.name == "processes"}
    assert max(counts) == 4  # 12 GB of 17; eight would take 24


def test_workers_that_wait_may_outnumber_the_cpus_and_busy_ones_may_not():
    assert "num_workers=8" in tried(loading(0.02, cores=2))
    assert set(tried(loading(1, cores=2))) == {"num_workers=1", "num_workers=2"}


def test_ranks_are_never_a_knob():
    job = Invented()
    default = Count("default", "torch", "OMP_NUM_THREADS", [], 1)
    job.workers(2, {"counts": [default]}, role="ranks", cpu=90, runnable=100)
    assert tried(job) == ["OMP_NUM_THREADS=2"]
