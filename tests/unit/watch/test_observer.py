"""The observer over an invented operating system."""

import json
import os

import pytest
from support import machine, project, write
from watching import MB

from perflint.hardware.system_files import SystemFiles
from perflint.runs import storage
from perflint.runs.record import Run
from perflint.watch.observing.limits import Limits
from perflint.watch.observing.naming import name_of
from perflint.watch.observing.observer import Observer
from perflint.watch.observing.portable import PortableReader
from perflint.watch.observing.readings import Demand, Sharing, Status
from perflint.watch.observing.session import masked
from perflint.watch.observing.spool import with_julia_agent

CGROUP = {
    "proc/self/cgroup": "0::/job\n",
    "proc/self/mountinfo": "1 0 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",
    "sys/fs/cgroup/job/memory.events": "oom_kill 2\n",
    "sys/fs/cgroup/job/cpu.stat": "nr_periods 100\nnr_throttled 50\n",
}


class System:
    """Two CPUs. `runnable` gives each process's threads, and `others` a neighbour's load."""

    missing = ()

    def __init__(self):
        self.root, self.time, self.busy = project(CGROUP), 0, 0
        self.statuses, self.runnable, self.sharings = {}, {}, {}
        self.run = Run(["job"], self.root, "node", machine(2), 2)
        limits = Limits(SystemFiles(self.root))
        self.observer = Observer(self.run, limits, None, self, clock=lambda: self.time)

    def start(self, pid, parent=None, runnable=0, anonymous=10 * MB, **fields):
        self.statuses[pid] = Status(parent or os.getpid(), self.time, 0, 1, anonymous, **fields)
        self.runnable[pid] = runnable

    def advance(self, seconds=1, others=0):
        wanted = sum(self.runnable[pid] for pid in self.statuses)
        share = min(1, (2 - others) / (wanted or 1))
        for pid, status in self.statuses.items():
            used = self.runnable[pid] * share * seconds
            self.statuses[pid] = status._replace(cpu=status.cpu + used)
        self.time += seconds
        self.busy += (wanted * share + others) * seconds
        self.observer.look()

    def pids(self):
        return [1, os.getpid(), *self.statuses]

    def status(self, pid):
        return self.statuses.get(pid)

    def command(self, pid):
        return ["python", "train.py"]

    def sharing(self, pid):
        return self.sharings.get(pid)

    def demand(self, pid, cpu, elapsed):
        return Demand(self.runnable[pid] * elapsed, self.runnable[pid], frozenset({0, 1}))

    def shm_files(self, pid):
        return {}

    def busy_seconds(self):
        return [self.busy / 2] * 2

    def forget(self, pid):
        pass


@pytest.fixture
def system():
    return System()


def test_a_neighbour_is_told_from_the_job(system):
    system.start(10, runnable=2)
    system.start(99, parent=1)
    system.advance(others=1.5)
    point = system.run.points[-1]
    assert (point.demand, point.cpu, point.others) == (2, 0.5, 1.5)
    assert system.run.crowded_seconds == 0
    assert [process.pid for process in system.run.processes] == [10]
    system.start(11, parent=10, runnable=4)
    system.advance(others=1.5)
    assert system.run.crowded_seconds == 1


def test_shared_pages_count_once_and_copied_ones_are_found(system):
    system.start(10, anonymous=400 * MB)
    system.advance()
    system.start(11, parent=10, anonymous=400 * MB, forked=True, faults=10**6)
    system.advance()
    assert system.run.memory == 400 * MB
    system.sharings = dict.fromkeys((10, 11), Sharing(350 * MB, 300 * MB, 400 * MB))
    system.advance()
    assert system.run.memory == 700 * MB
    assert [process.copied for process in system.run.processes] == [0, 300 * MB]


def test_a_kill_for_memory_needs_the_counter_and_a_victim(system):
    system.start(10)
    system.start(11, parent=10)
    system.start(12, parent=10)
    system.advance()
    del system.statuses[12]
    system.advance()
    write(system.root, {"sys/fs/cgroup/job/memory.events": "oom_kill 3\n"})
    system.advance()
    assert system.run.killed is None
    write(system.root, {"sys/fs/cgroup/job/memory.events": "oom_kill 4\n"})
    del system.statuses[11]
    system.advance()
    assert system.run.killed == 1


def test_throttling_counts_from_the_start_of_the_job(system):
    write(system.root, {"sys/fs/cgroup/job/cpu.stat": "nr_periods 300\nnr_throttled 100\n"})
    system.advance()
    assert system.run.throttled == 0.25


def test_a_record_stays_bounded_over_days(system):
    system.start(10, runnable=1)
    sizes = []
    for step in range(3000):
        system.statuses.pop(99 + step, None)
        system.start(100 + step, parent=10)
        system.advance(100)
        if step in (999, 2999):
            storage.save(system.run, path := os.path.join(system.root, "run.json"))
            sizes.append(os.path.getsize(path))
    times = [point.time for point in system.run.points]
    assert system.run.processes_seen == 3001
    assert sizes[1] < 1.5 * sizes[0] < 500_000
    assert times[-1] == 300_000 and times[0] < 3000
    assert system.run.mean("demand") == pytest.approx(1)


def test_other_systems_read_through_psutil_and_say_what_is_missing():
    reader = PortableReader()
    assert reader.status(os.getpid()).parent == os.getppid()
    assert reader.sharing(os.getpid()).private > MB
    assert "oversubscription is not judged" in reader.missing[0]


def test_names_and_commands_hold_no_secret():
    command = [
        "python",
        "-u",
        "train.py",
        "--token",
        "hunter2x",
        "--key=Zq81kkPw0",
        "--workers",
        "8",
    ]
    assert name_of(command) == "python train.py"
    assert name_of(["python", "-c", "secret"]) == "python"
    words = masked([*command, "-c", "login('Zq81kkPw0')", "https://me:Zq81kkPw0@host/x"])
    assert not any(secret in json.dumps(words) for secret in ("hunter2x", "Zq81kkPw0"))
    assert words[:4] + words[6:8] == ["python", "-u", "train.py", "--token", "--workers", "8"]


@pytest.mark.parametrize(
    ("command", "position"),
    [
        ("julia -t 2 a.jl", 1),
        ("taskset -c 0 /opt/julia +1.10 a.jl", 5),
        ("srun julia a.jl", None),
        ("python julia", None),
    ],
)
def test_julia_gets_its_agent_only_where_the_file_can_be_found(command, position):
    words = with_julia_agent(command.split())
    assert (words.index("-L") if "-L" in words else None) == position
