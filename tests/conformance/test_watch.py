"""`watch`, `--run` and `tune` on real torch. Nothing here depends on how fast the machine is."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import project
from watching import PATIENCE, PERFLINT, watch

from perflint import probe
from perflint.models.rules import rule
from perflint.tune import confinement, knobs, validity
from perflint.tune.guard import Guard
from perflint.tune.trial import Runner

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

SEEDED = """
import random, time, warnings
import numpy as np, torch
from torch.utils.data import DataLoader, Dataset

class Noisy(Dataset):
    def __len__(self):
        return 48
    def __getitem__(self, index):
        return torch.randn(8) + np.random.rand() + random.random()

random.seed(0), np.random.seed(0), torch.manual_seed(0)
torch.set_num_threads(1)
model = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
loader = DataLoader(Noisy(), 4, shuffle=True, num_workers=1)

def epoch():
    for batch in loader:
        optimizer.zero_grad()
        forward(batch).mean().backward()
        optimizer.step()

forward = model
epoch()
forward = torch.compile(model, backend="aot_eager", fullgraph=True)
epoch()
torch.compile(epoch, backend="eager")()
print([p.sum().item() for p in model.parameters()])
print(random.random(), np.random.rand(), torch.rand(1))
print(dict(torch._dynamo.utils.counters["stats"]))
"""
RANKS = """
import json, os, time
from pathlib import Path
import numpy as np

# No passing copy, which would make the peak depend on how the ranks overlap. The pause keeps the
# line running until it has been sampled.
table = np.fromfile(Path("where.txt").read_text(), dtype=np.uint8); time.sleep(2)
# Each rank stays until the record shows what all of them hold.
def is_recorded():
    run = json.loads(Path("run.json").read_text())["run"]
    ranks = [p for p in run["processes"] if p["role"] == "ranks"]
    held = [sum(site["held"] for site in p["inside"]["sites"]) for p in ranks]
    return sum(size > 0.9 * table.nbytes for size in held) == int(os.environ["WORLD_SIZE"])
while not is_recorded():
    time.sleep(0.2)
"""
STREAM = """
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

class Stream(IterableDataset):
    def __iter__(self):
        worker = get_worker_info()
        return iter(range(40)[{share}])

for batch in DataLoader(Stream(), batch_size=2, num_workers=0):
    pass
"""


def test_results_and_random_streams_are_unchanged_also_under_compile():
    folder = project({"train.py": SEEDED})
    plain = subprocess.run(
        [sys.executable, "train.py"], cwd=folder, capture_output=True, text=True, timeout=PATIENCE
    )
    watched = watch(folder)
    assert (watched.returncode, watched.stdout) == (0, plain.stdout)
    assert watched.stderr.count("\n") == plain.stderr.count("\n") + 1  # the closing line
    trainer, *workers = watched.report["processes"]
    assert trainer["batches"] >= 24 and trainer["steps"] >= 24
    assert {(w["role"], w["line"]) for w in workers if w["started_by"] == "DataLoader"} == {
        ("loader", 15)
    }
    rows = {
        row["what"]: (row["predicted"], row["measured"]) for row in watched.report["comparison"]
    }
    assert rows["DataLoader workers"] == rows["torch threads"] == (1, 1)


def test_the_faulty_loader_example_is_timed_at_its_lines():
    done = watch(project(rule("CPU008").examples[0].faulty))
    (loader,) = done.run["processes"][0]["inside"]["loaders"]
    assert (loader["batches"], loader["workers"], loader["stack"][0][1]) == (40, 0, 15)
    assert min(loader["waited"], loader["between"]) >= 39 * 0.05  # a sleep is never shorter


def test_a_record_of_two_ranks_predicts_the_memory_of_four():
    folder = project({"train.py": RANKS, "where.txt": "table.bin"})
    with open(Path(folder, "table.bin"), "wb") as table:
        table.truncate(150 * 10**6)
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node"]
    four = watch(folder, *launch, "4", "train.py").run["memory"]
    os.remove(Path(folder, "run.json"))
    two = watch(folder, *launch, "2", "train.py")
    assert "MEM003" in [finding["code"] for finding in two.report["findings"]]
    options = [
        "--run=run.json",
        "--output-format=json",
        "--command",
        " ".join([*launch, "4", "train.py"]),
    ]
    planned = subprocess.run(
        [*PERFLINT, "plan", *options], cwd=folder, capture_output=True, check=True
    )
    assert json.loads(planned.stdout)["jobs"][0]["memory"]["demand"] == pytest.approx(
        four, rel=0.15
    )


@pytest.fixture
def trial(monkeypatch, tmp_path):
    """Runs train.py under the guard, as a trial of `tune`."""
    if not confinement.landlock_version():
        pytest.skip("trials are guarded by Linux's Landlock")

    def run(folder, layout=(), is_enough=lambda _: False):
        monkeypatch.chdir(folder)
        command = [sys.executable, "train.py"]
        os.mkdir(own := str(tmp_path / str(len(os.listdir(tmp_path)))))
        runner = Runner(Guard(command, str(tmp_path)), probe(), lambda: None)
        return runner.run(command, layout, own, PATIENCE, is_enough)

    return run


@pytest.mark.parametrize(
    ("share", "objection"),
    [(":", "repeats data"), ("worker.id :: worker.num_workers] if worker else range(40)[:", "")],
)
def test_an_unsharded_stream_is_noticed(trial, share, objection):
    folder = project({"train.py": STREAM.replace("{share}", share)})
    first = trial(folder)
    (knob,) = [k for k in knobs.find_knobs(first.run, None, []) if k.kind == "loader"]
    layout = ((knob, 2),)
    assert validity.objection(layout, trial(folder, layout), first).partition(":")[0] == objection


def test_a_trial_stops_at_a_step_and_leaves_the_checkpoint_whole(trial):
    source = """
        import itertools, torch
        model = torch.nn.Linear(2, 2)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        try:
            for step in itertools.count():
                torch.save(model.state_dict(), "net.pt")
                optimizer.step()
        finally:
            print("cleaning up")
    """
    folder = project({"train.py": source, "net.pt": "precious"})
    attempt = trial(folder, is_enough=lambda attempt: bool(attempt.marks))
    assert Path(folder, "net.pt").read_text() == "precious"
    if attempt.status is None:  # without overlays, the save is refused instead
        assert attempt.marks and attempt.output == ""


def test_a_job_that_loads_an_optimisers_state_is_halted(trial):
    import torch

    source = """
        import torch
        optimizer = torch.optim.SGD(torch.nn.Linear(2, 2).parameters(), lr=0.1)
        optimizer.load_state_dict(torch.load("run7.pt"))
        print("resumed")
    """
    folder = project({"train.py": source})
    saved = torch.optim.SGD(torch.nn.Linear(2, 2).parameters(), lr=0.1).state_dict()
    torch.save(saved, path := os.path.join(folder, "run7.pt"))
    attempt = trial(folder)
    assert (attempt.noted("resumed"), attempt.output) == ([path], "")
