"""Watching never hurts the job."""

import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from commands import perflint
from support import project
from watching import PATIENCE, PERFLINT, wait_for, watch

from perflint.watch.observing.observer import Observer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and POSIX signals")
# It reports each signal, and ends with status 7 when its input does.
LISTENER = """
import signal, sys
for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2):
    signal.signal(number, lambda number, _: print(signal.Signals(number).name, flush=True))
print("ready", flush=True)
sys.stdin.read()
print("done")
sys.exit(7)
"""


@pytest.fixture
def listening():
    """Starts the listener under `perflint watch`, in a process group of its own."""
    started = []

    def start(*options):
        folder = project({"train.py": LISTENER, "tmp/.keep": ""})
        process = subprocess.Popen(
            [*PERFLINT, "watch", *options, "--", sys.executable, "train.py"],
            cwd=folder,
            env={**os.environ, "TMPDIR": f"{folder}/tmp"},
            text=True,
            start_new_session=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        )
        started.append(process)
        assert process.stdout.readline() == "ready\n"
        return process, Path(folder)

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


def test_input_output_descriptors_and_status_pass_through():
    reader, writer = os.pipe()
    script = f"cat; echo problem >&2; echo extra > /dev/fd/{writer}; exit 3"
    done = watch(project({}), "sh", "-c", script, input="a\nb", pass_fds=[writer])
    os.close(writer)
    assert (done.returncode, done.stdout, done.report["exit_status"]) == (3, "a\nb", 3)
    assert done.stderr.startswith("problem\n")
    assert os.read(reader, 100) == b"extra\n"
    os.close(reader)


def test_a_job_that_a_signal_ends_ends_perflint_alike_and_leaves_a_record():
    done = watch(project({}), "sh", "-c", "kill -KILL $$")
    assert (done.returncode, done.report["exit_status"], done.run["finished"]) == (-9, 137, True)


def test_each_signal_reaches_the_job_once(listening):
    process, _ = listening()
    process.send_signal(signal.SIGTERM)
    assert process.stdout.readline() == "SIGTERM\n"
    os.killpg(process.pid, signal.SIGUSR1)
    assert process.stdout.readline() == "SIGUSR1\n"
    process.send_signal(signal.SIGUSR2)  # which would follow any second SIGUSR1
    assert process.stdout.readline() == "SIGUSR2\n"
    assert (process.communicate()[0], process.returncode) == ("done\n", 7)


def test_an_ignored_signal_stays_ignored():
    def as_nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    done = watch(project({}), "sh", "-c", "kill -HUP $$; echo alive", preexec_fn=as_nohup)
    assert done.stdout == "alive\n"


def test_the_job_and_the_record_outlive_the_watcher(listening):
    process, folder = listening("--record", "run.json")
    wait_for((folder / "run.json").exists)
    process.kill()
    process.wait()
    wait_for(lambda: os.listdir(folder / "tmp") == [".keep"])
    assert process.communicate() == ("done\n", "")
    assert "the job was still running" in perflint("report", str(folder / "run.json")).out


def test_a_duration_reports_and_leaves_the_job_running(listening):
    process, folder = listening("--duration", "0.5s", "-o", "report.txt")
    assert "the job was still running" in process.stderr.readline()
    assert (folder / "report.txt").exists()
    assert (process.communicate()[0], process.returncode) == ("done\n", 7)


def test_a_record_that_cannot_be_written_costs_the_job_nothing(listening):
    process, folder = listening("--record", "out/run.json")
    wait_for((folder / "out/run.json").exists)
    (folder / "out").rename(folder / "gone")
    out, err = process.communicate()
    assert (out, process.returncode, err.count("cannot write out/run.json")) == ("done\n", 7, 1)


def test_a_failure_of_the_watcher_leaves_the_job_and_its_status(monkeypatch):
    monkeypatch.chdir(project({}))
    monkeypatch.setattr(Observer, "look", lambda _: 1 / 0)
    run = perflint("watch", "--", "sh", "-c", "sleep 0.3; touch finished; exit 5")
    assert (run.status, os.path.exists("finished")) == (5, True)
    assert "watching failed (ZeroDivisionError); the job runs on" in run.err


def test_the_job_keeps_the_terminal_and_the_status_line_is_taken_away():
    wait = "import sys; print(sys.stdin.isatty(), sys.stdout.isatty(), input())"
    pid, terminal = pty.fork()
    if not pid:
        os.chdir(project({}))
        arguments = [*PERFLINT, "watch", "--", sys.executable, "-c", wait]
        os.execve(sys.executable, arguments, {**os.environ, "TERM": "xterm"})
    import termios

    termios.tcsetwinsize(terminal, (24, 80))
    shown = b""
    while b"runnable on" not in shown:
        shown += os.read(terminal, 4096)
    os.write(terminal, b"typed\n")
    while b"Watched" not in shown:
        shown += os.read(terminal, 4096)
    os.waitpid(pid, 0)
    os.close(terminal)
    assert b"True True typed" in shown
    assert shown.rindex(b"\x1b[r") > shown.rindex(b"\x1b[1;23r")


def test_a_running_job_is_observed_by_its_pid(monkeypatch):
    monkeypatch.chdir(project({}))
    with subprocess.Popen(["sh", "-c", "cat; true"], stdin=subprocess.PIPE) as job:
        run = perflint("watch", "--pid", str(job.pid), "--duration=1", "--output-format=json")
        assert job.poll() is None
        job.communicate(timeout=PATIENCE)
    report = json.loads(run.err)
    assert (run.status, report["processes"][0]["pid"]) == (0, job.pid)
    assert "gets no agent" in report["nodes"][0]["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("-- no-such-program", 127, "cannot run no-such-program: no such command"),
        ("-- ./train.py", 126, "Permission denied"),
        ("", 2, "give a command"),
        ("--pid 4194304", 2, "no process has the pid"),
        ("--duration soon -- touch ran", 2, "not a length of time"),
        ("--record train.py -- touch ran", 2, "not a record"),
        ("--select NOPE -- touch ran", 2, "unknown rule"),
        ("-o train.py/report.txt -- touch ran", 2, "cannot write"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_runs(monkeypatch, arguments, status, words):
    monkeypatch.chdir(project({"train.py": "print(1)\n"}))
    run = perflint("watch", *arguments.split())
    assert (run.status, words in run.err, os.listdir()) == (status, True, ["train.py"])
