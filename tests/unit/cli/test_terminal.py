"""The command as a process: terminals, pipes and signals."""

import io
import os
import pty
import signal
import subprocess
import sys

import pytest
from commands import TRAIN, perflint
from support import write

from perflint.cli import terminal

COMMAND = [sys.executable, "-m", "perflint"]


def on_a_terminal(**variables):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as device:
        environment = {**os.environ, "TERM": "xterm", **variables}
        subprocess.run([*COMMAND, "rule", "CPU"], stdout=device, env=environment, check=True)
        return screen.read(4096)


def test_colour_only_on_a_terminal_that_allows_it():
    assert b"\x1b[1mCPU001" in on_a_terminal()
    assert b"\x1b" not in on_a_terminal(NO_COLOR="1")
    assert "\x1b" not in perflint("check").out


def test_a_closed_pipe_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        run = subprocess.run([*COMMAND, "check"], stdout=pipe, stderr=subprocess.PIPE)
        both = subprocess.run([*COMMAND, "check", "--update-baseline"], stdout=pipe, stderr=pipe)
    assert (run.returncode, run.stderr, both.returncode) == (1, b"", 0)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_named():
    with open("/dev/full", "wb") as full:
        run = subprocess.run([*COMMAND, "probe"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert run.returncode == 2
    assert run.stderr == "perflint: error: cannot write the report: No space left on device\n"


def test_ctrl_c_ends_the_run_quietly():
    os.mkfifo("slow")
    with subprocess.Popen(
        [*COMMAND, "check", "--hardware", "slow"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        with open("slow", "w"):  # opens once perflint is waiting for its profile
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == (b"", 130)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_run_that_is_stopped_leaves_nothing_behind(number, tmp_path):
    write(".", {"other.py": TRAIN})
    # It signals itself as the first task ends, when the workers' shared folder is in use.
    code = (
        "import os, signal, perflint.cli, perflint.api.analysis as analysis\n"
        f"signal.signal({number:d}, signal.SIG_DFL)\n"
        "def tick(*_):\n"
        "    print(*os.listdir(os.environ['TMPDIR']), flush=True)\n"
        f"    os.kill(os.getpid(), {number:d})\n"
        "analysis.Project._tick = tick\n"
        "perflint.cli.main()"
    )
    command = [sys.executable, "-c", code, "check", "--no-cache", "-j2"]
    run = subprocess.run(command, env={**os.environ, "TMPDIR": str(tmp_path)}, capture_output=True)
    assert run.stdout.startswith(b"perflint-")
    assert (run.returncode, os.listdir(tmp_path)) == (-number, [])


def test_source_text_survives_an_ascii_terminal():
    write(".", {"train.py": TRAIN.replace("(12)", "(12)  # \u6570")})
    environment = {**os.environ, "PYTHONIOENCODING": "latin-1"}
    run = subprocess.run([*COMMAND, "check"], capture_output=True, env=environment)
    assert (run.returncode, run.stderr) == (1, b"")
    assert b"# \\u6570" in run.stdout


def test_an_internal_error_is_one_line(monkeypatch):
    monkeypatch.delenv("PERFLINT_DEBUG")
    monkeypatch.setattr("perflint.hardware.probe.probe", lambda: 1 / 0)
    status, _, err = perflint("probe")
    assert (status, err.count("\n")) == (2, 1)
    assert "internal error (ZeroDivisionError" in err


def test_progress_waits_a_second_and_cleans_up(monkeypatch):
    screen = io.StringIO()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen)
    with terminal.progress() as in_a_pipe:
        assert in_a_pipe is None
    screen.isatty = lambda: True
    with terminal.progress(iter([0, 0.5, 1.5, 1.55]).__next__) as draw:
        for done in (1, 2, 3):
            draw(done, 9)
    assert screen.getvalue() == "\r\x1b[KChecking 2/9\r\x1b[K"


def test_help_loads_no_parser():
    code = "import sys, perflint.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "click" in modules
    assert not {"libcst", "yaml", "psutil", "tree_sitter", "perflint.api"} & set(modules)
