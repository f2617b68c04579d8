"""The rows for `watch` and `tune`. They run real jobs, so they want an idle machine of two CPUs."""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

from ecosystem.projects import all_projects

CHECKOUT = Path(__file__).resolve().parents[2]
TORCH_PYTHON = CHECKOUT / ".venv/conformance/bin/python"
RUNS = CHECKOUT / "tests/runs"
GRID_ROUNDS = 3
TRAINING = """
import time, torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

data = TensorDataset(torch.randn(4096, 1, 28, 28), torch.randint(10, (4096,)))
loader = DataLoader(data, batch_size=64, shuffle=True, num_workers=1, persistent_workers=True)
model = nn.Sequential(nn.Conv2d(1, 16, 3), nn.ReLU(), nn.Flatten(), nn.Linear(16 * 26 * 26, 10))
optimizer = torch.optim.Adam(model.parameters())
end = time.monotonic() + 60
while time.monotonic() < end:
    for images, labels in loader:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
"""
CROWD = """
import os, time

for _ in range(199):
    if not os.fork():
        break
end = time.monotonic() + 30
while time.monotonic() < end:
    sum(range(20_000))
    time.sleep(0.1)
"""
INDIFFERENT = """
import multiprocessing as mp

with mp.get_context("fork").Pool(2) as pool:
    pool.apply(sum, (range(20_000_000),))
"""
# The loop's own time, which is what `tune` measures there.
TIMED_LOOP = {
    "    for batch in loader:": "    began = time.monotonic()\n    for batch in loader:",
    "print(float(hidden.std()))": "print('time', time.monotonic() - began)",
}


def perflint(folder, verb, *options, command=("train.py",), python=TORCH_PYTHON):
    """Its JSON answer, and the CPU time of everything."""
    arguments = [
        verb,
        "--output-format=json",
        "-o",
        "answer.json",
        *options,
        "--",
        python,
        *command,
    ]
    before = sum(os.times()[2:4])
    subprocess.run(
        [sys.executable, "-m", "perflint", *arguments], cwd=folder, check=True, capture_output=True
    )
    return json.loads((folder / "answer.json").read_text()), sum(os.times()[2:4]) - before


def watch_rows(new_folder):
    """The watcher's time is all that is not the job's: its start, the plan and the report too."""
    (folder := new_folder()).joinpath("train.py").write_text(TRAINING)
    report, everything = perflint(folder, "watch", "--record=run.json")
    node = report["nodes"][0]
    job = node["cpu_seconds"] - node["agent_cpu_seconds"]
    own = everything - job
    measured = f"{own:.2f} s / {job:.0f} s, of which the agents {node['agent_cpu_seconds']:.2f} s"
    title = "Watcher and agents, against a minute of training (CPU)"
    yield title, measured, f"{own / job:.3f}", "at most 0.02", own <= 0.02 * job

    (folder := new_folder()).joinpath("train.py").write_text(CROWD)
    report, everything = perflint(folder, "watch", "--record=run.json", python=sys.executable)
    node = report["nodes"][0]
    own, seconds = everything - node["cpu_seconds"], node["seconds"]
    title = f"Watcher of {len(report['processes'])} processes, against one CPU"
    yield (
        title,
        f"{own:.2f} s / {seconds:.0f} s",
        f"{own / seconds:.3f}",
        "under 0.1",
        own < seconds / 10,
    )


def pool_row(new_folder):
    def edits(processes, threads, policy):
        return {
            "Pool(2)": f"Pool({processes})",
            "threads(len(groups))": f"threads({threads})",
        }, policy

    names = ("processes", "torch.set_num_threads", "OMP_WAIT_POLICY")
    grid = [*product((1, 2), (1,), ("",)), *product((1, 2), (2, 6), ("", "PASSIVE"))]
    source = RUNS / "threads-times-processes/bad"
    yield _against_grid(new_folder, source, names, (2, 6, ""), grid, edits)


def loader_row(new_folder):
    def edits(workers):
        return {"num_workers=0": f"num_workers={workers}", **TIMED_LOOP}, ""

    grid = [(0,), (1,), (2,), (4,), (8,)]
    source = RUNS / "waiting-on-loader/bad"
    yield _against_grid(new_folder, source, ("num_workers",), (0,), grid, edits, r"time ([\d.]+)")


def language_model_row(new_folder):
    """pytorch/examples, on a part of its validation text."""
    source = new_folder() / "word_language_model"
    shutil.copytree(all_projects()["examples"].folder() / source.name, source)
    lines = (source / "data/wikitext-2/valid.txt").read_text().splitlines(keepends=True)
    for name, count in (("train", 600), ("valid", 20), ("test", 20)):
        (source / f"data/wikitext-2/{name}.txt").write_text("".join(lines[:count]))
    (source / "main.py").rename(source / "train.py")

    def edits(threads, policy):
        return {"import torch\n": f"import torch; torch.set_num_threads({threads})\n"}, policy

    names, grid = (
        ("OMP_NUM_THREADS", "OMP_WAIT_POLICY"),
        [(1, ""), *product((2, 4), ("", "PASSIVE"))],
    )
    arguments = ("--epochs", "1", "--log-interval", "4")
    yield _against_grid(
        new_folder, source, names, (2, ""), grid, edits, r"ms/batch +([\d.]+)", arguments
    )


def indifferent_row(new_folder):
    (folder := new_folder()).joinpath("train.py").write_text(INDIFFERENT)
    tunings = (
        perflint(folder, "tune", "--yes", "--budget=1m", python=sys.executable) for _ in range(10)
    )
    claims = sum(answer["best"] is not None for answer, _ in tunings)
    yield "Gains claimed where no count matters", f"{claims} of 10", "", "at most 1", claims <= 1


def _against_grid(new_folder, source, names, current, grid, edits, pattern=None, arguments=()):
    """The grid edits the source and times it by itself, so it shares nothing with `tune`."""
    folder = shutil.copytree(source, new_folder(), dirs_exist_ok=True)
    metric = ["--metric", pattern, "--lower-is-better"] if arguments else []
    answer, _ = perflint(
        folder, "tune", "--yes", "--budget=100s", *metric, command=("train.py", *arguments)
    )
    changed = {s["setting"]: s["value"] for s in (answer["best"] or {}).get("settings", ())}
    named = tuple(changed.get(name, value) for name, value in zip(names, current, strict=True))
    times = {layout: [] for layout in dict.fromkeys([*grid, named])}
    for _, layout in product(range(GRID_ROUNDS), times):
        # A layout that is far behind needs no more rounds.
        if (
            layout == named
            or not times[layout]
            or times[layout][0] < 1.5 * min(map(min, times.values()))
        ):
            times[layout].append(_time(folder, source, *edits(*layout), pattern, arguments))
    medians = {layout: statistics.median(found) for layout, found in times.items()}
    best = min(medians, key=medians.get)
    title = f"Layout named for {source.parent.name if source.name == 'bad' else source.name}"
    ratio = medians[named] / medians[best]
    measured = f"{named}: {medians[named]:.2f} / {best}: {medians[best]:.2f}"
    return (
        f"{title}, against the grid's best (time)",
        measured,
        f"{ratio:.2f}",
        "at most 1.1",
        ratio <= 1.1,
    )


def _time(folder, source, replacements, policy, pattern, arguments):
    text = (source / "train.py").read_text()
    for old, new in replacements.items():
        assert old in text, old
        text = text.replace(old, new)
    (folder / "train.py").write_text(text)
    environment = {**os.environ, **({"OMP_WAIT_POLICY": policy} if policy else {})}
    began, command = time.monotonic(), [TORCH_PYTHON, "train.py", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True, text=True
    )
    if pattern is None:
        return time.monotonic() - began
    return statistics.median(map(float, re.findall(pattern, done.stdout)))
