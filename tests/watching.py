"""Real watched runs of small programs, and invented runs with exact numbers."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from support import machine, project

from perflint.runs.record import Inside, Level, Line, Point, Prediction, Process, Run
from perflint.watch.diagnosis import diagnose
from perflint.watch.diagnosis.case import Case

MB = 10**6
PERFLINT = [sys.executable, "-m", "perflint"]
PATIENCE = 240  # seconds; only a hang meets it


def watch(folder, *command, options=(), **arguments):
    """The finished `perflint watch`, with its JSON report as `report` and its record as `run`."""
    files = ["--output-format=json", "--output-file=report.json", "--record=run.json"]
    done = subprocess.run(
        [*PERFLINT, "watch", *files, *options, "--", *(command or [sys.executable, "train.py"])],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        **arguments,
    )
    assert os.path.exists(Path(folder, "report.json")), done.stderr
    done.report = json.loads(Path(folder, "report.json").read_text())
    done.run = json.loads(Path(folder, "run.json").read_text())["run"]
    return done


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Invented:
    """A run of 100 seconds on 4 CPUs and 16 GiB, whose source is forty plain lines."""

    def __init__(self, source="x = 1\n" * 40, **hardware):
        folder = project({"train.py": source})
        self.path = os.path.join(folder, "train.py")
        node = machine(**{"cores": 4, "memory_gib": 16, **hardware})
        self.run = Run(["python", "train.py"], folder, "node1", node, node.logical_cpus, 100)
        self.run.prediction = Prediction()
        self.run.points = [Point(t, 1, 1, 0, 100 * MB, 1) for t in range(1, 101)]
        self.main = self.add(None)

    def at(self, *lines):
        return [Line(self.path, line) for line in lines]

    def add(self, parent, inside=None, **fields):
        number = len(self.run.processes)
        fields = {"started": 0, "ended": 100, **fields}
        process = Process(number, 1000 + number, parent and parent.id, "python train.py", **fields)
        process.inside = Inside("Python 3.11", self.path, **(inside or {}))
        self.run.processes.append(process)
        self.run.processes_seen += 1
        return process

    def workers(self, count, inside=None, role="workers", **fields):
        """Of a pool on line 30."""
        fields = {"label": "Pool", "stack": self.at(30), "forked": True, **fields}
        return [self.add(self.main, inside, role=role, **fields) for _ in range(count)]

    def floors(self, process, megabytes_at):
        process.floors = [Level(t, int(megabytes_at(t) * MB)) for t in range(0, 101, 2)]

    def findings(self):
        return diagnose(Case(self.run))

    def verdicts(self):
        return [(f.code, str(f.severity), f.primary.span.line) for f in self.findings()]
