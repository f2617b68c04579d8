"""`--run`: two workers were measured, each with 500 MB of data and 100 MB of libraries."""

import json
from pathlib import Path

import pytest
from commands import perflint
from watching import MB, Invented

from perflint.runs import sources, storage
from perflint.runs.record import Count, Site

SOURCE = """\
import multiprocessing as mp
import numpy as np
import torch
import acme

def work(rank):
    torch.set_num_threads(acme.threads())
    table = np.load({path})
    torch.randn(2048, 2048) @ torch.randn(2048, 2048)

if __name__ == "__main__":
    with mp.get_context("spawn").Pool({count}) as pool:
        pool.map(work, acme.tasks())
"""


@pytest.fixture
def recorded(monkeypatch):
    def record(count="acme.workers()", path='"table.npy"'):
        job = Invented(SOURCE.format(count=count, path=path))
        job.main.inside.counts = [Count("pool", "Pool", "processes", job.at(12), 2)]
        job.main.own_at_peak = 80 * MB
        inside = {
            "counts": [Count("threads", "torch", "torch.set_num_threads", job.at(7), 6)],
            "sites": [Site(job.at(8), held=500 * MB)],
        }
        job.workers(2, inside, stack=job.at(12), forked=False, own_at_peak=600 * MB)
        job.run.memory = (80 + 2 * 600 + 20) * MB
        job.run.sources = [sources.fingerprint(job.path)]
        monkeypatch.chdir(job.run.cwd)
        storage.save(job.run, "run.json")
        Path("node.yaml").write_text("physical_cores: 4\nlogical_cpus: 4\nmemory_gib: 4\n")
        return job

    return record


def answer(verb, *options):
    return json.loads(perflint(verb, "--hardware=node.yaml", "--output-format=json", *options).out)


def planned(*options):
    return answer("plan", "train.py", *options)["jobs"][0]


def test_unknown_counts_are_measured_and_the_job_is_complete(recorded):
    recorded()
    assert not planned()["complete"]
    job = planned("--run=run.json")
    assert (job["complete"], job["cpu"]["demand"], job["memory"]["demand"]) == (True, 12, 1300 * MB)
    (finding,) = [f for f in answer("check", "--run=run.json")["findings"] if "CPU" in f["code"]]
    assert finding["evidence"]["demand"] == 12 and "measured" in finding["assumptions"][0]
    assert not any("CPU" in f["code"] for f in answer("check")["findings"])  # nor from the cache


def test_the_source_wins_and_memory_scales_with_its_count(recorded):
    job = recorded(count="2")
    Path(job.path).write_text("# eight now\n" + SOURCE.format(count="8", path='"table.npy"'))
    plan = planned("--run=run.json")
    assert plan["memory"]["demand"] == (8 * 600 + 100) * MB
    assert "train.py has changed since the run was recorded" in plan["assumptions"]
    errors = [
        f["code"] for f in answer("check", "--run=run.json")["findings"] if f["severity"] == "error"
    ]
    assert "MEM003" in errors  # 4.9 GB of 4.3


def test_a_shard_shrinks_as_its_holders_multiply(recorded):
    recorded(count="4", path='f"part{rank}.npy"')
    assert planned("--run=run.json")["memory"]["demand"] == (4 * (250 + 100) + 100) * MB


def test_processes_that_the_plan_lacks_multiply_with_their_parents(recorded):
    job = recorded(count="4")
    for worker in job.run.processes[1:3]:
        job.add(worker, role="loader", own_at_peak=50 * MB)
    job.run.memory += 100 * MB
    storage.save(job.run, "run.json")
    assert planned("--run=run.json")["memory"]["demand"] == (4 * 650 + 100) * MB


def test_a_record_of_another_program_changes_nothing(recorded):
    recorded()
    Path("other.py").write_text(Path("train.py").read_text())
    assert not answer("plan", "other.py", "--run=run.json")["jobs"][0]["complete"]


def test_a_damaged_record_is_an_error(recorded):
    recorded()
    Path("run.json").write_text(Path("run.json").read_text()[:300])
    done = perflint("check", "--run=run.json")
    assert done.status == 2 and "run.json: the record is damaged" in done.err
