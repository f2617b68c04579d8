"""Real trials. The programs print a rate that follows their counts, so load changes nothing."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from commands import perflint
from support import machine, project
from watching import PATIENCE, PERFLINT, wait_for

from perflint.cli import tune_run
from perflint.runs.record import Line
from perflint.tune import calls, confinement, guard, knobs, search

pytestmark = pytest.mark.skipif(
    not confinement.landlock_version(), reason="trials are guarded by Linux's Landlock"
)
METRIC = ("--metric", r"(\d+) items/s")
POOL = """\
import multiprocessing as mp
import sys
import time

WORKERS = 1

with mp.get_context("fork").Pool(WORKERS) as pool:
    pool.map(time.sleep, [0.1] * 4)
    print({1: 100, 2: 300}.get(len(mp.active_children()), 50), "items/s")
"""


@pytest.fixture(autouse=True)
def _few_trials_on_a_known_machine(monkeypatch):
    monkeypatch.setattr(tune_run, "probe", lambda: machine(2))
    monkeypatch.setattr(search, "USUAL_PAIRS", 3)
    monkeypatch.setattr(search, "SURVIVORS", ())
    monkeypatch.setattr(search, "CLIMBS", 0)
    monkeypatch.delenv("TMPDIR", raising=False)


@pytest.fixture
def tune(monkeypatch):
    def run(files, *options, arguments=(), output_format="json"):
        monkeypatch.chdir(project(files))
        command = [sys.executable, "train.py", *arguments]
        done = perflint(
            "tune", "--yes", f"--output-format={output_format}", *options, "--", *command
        )
        is_json = output_format == "json" and done.out
        return done, json.loads(done.out) if is_json else None

    return run


@pytest.fixture
def overlays(monkeypatch, tmp_path):
    monkeypatch.chdir(project({}))
    if not guard.Guard(["true"], str(tmp_path)).folders:
        pytest.skip("this system mounts no overlay")


def test_the_best_count_is_named_with_its_line_and_no_file_changes(tune):
    done, answer = tune({"train.py": POOL}, *METRIC)
    setting = {"setting": "WORKERS", "path": "train.py", "line": 5, "current": 1, "value": 2}
    assert (done.status, answer["best"]["settings"]) == (0, [setting])
    assert (answer["best"]["speedup"], answer["best"]["interval"]) == (3, [3, 3])
    assert (os.listdir(), Path("train.py").read_text()) == (["train.py"], POOL)


def test_apply_writes_the_count_where_it_is_set(tune):
    done, _ = tune({"train.py": POOL}, *METRIC, "--apply", output_format="full")
    assert "WORKERS=2 is 3.00x as fast" in done.out and "+WORKERS = 2" in done.out
    assert Path("train.py").read_text() == POOL.replace("WORKERS = 1", "WORKERS = 2")


def test_a_constant_that_also_sizes_the_work_stays(tune):
    source = POOL.replace("[0.1] * 4", "[0.1] * 4 * WORKERS")
    tune({"train.py": source}, *METRIC, "--apply")
    assert Path("train.py").read_text() == source.replace("Pool(WORKERS)", "Pool(2)")


def test_a_flag_is_changed_in_the_command(tune):
    flag = (
        "import argparse\nparser = argparse.ArgumentParser()\n"
        "parser.add_argument('--jobs', type=int)\nargs = parser.parse_args()"
    )
    source = POOL.replace("WORKERS = 1", flag).replace("WORKERS", "args.jobs")
    _, answer = tune({"train.py": source}, *METRIC, arguments=["--jobs", "1"])
    assert answer["best"]["command"].endswith("train.py --jobs 2")


def test_the_collector_is_frozen_once_the_heap_is_built(tune, monkeypatch):
    source = """\
import gc
import time

for _ in range(2):
    time.sleep(0.5)
time.sleep(1)
print(300 if gc.get_freeze_count() > 1000 else 100, "items/s")
"""

    def frozen_after_the_loop(run):
        extent = calls.statement_lines(Line(path := os.path.join(run.cwd, "train.py"), 5))
        lines = tuple(Line(path, number) for number in extent)
        yield knobs.Knob("collector", "gc", knobs.UNSET, (knobs.UNSET, knobs.FROZEN), lines=lines)

    monkeypatch.setattr(knobs, "_collector", frozen_after_the_loop)
    tune({"train.py": source}, *METRIC, "--apply")
    assert Path("train.py").read_text() == source.replace(
        "time.sleep(1)", "gc.freeze()\ntime.sleep(1)"
    )


def test_a_count_that_does_not_take_effect_is_left_out(tune):
    source = """
        import multiprocessing as mp, os, time
        if os.path.getsize("ran.txt"):
            pool = mp.get_context("fork").Pool(1)  # a line that the first run never met
        else:
            pool = mp.get_context("fork").Pool(1)
        open("ran.txt", "a").write("x")
        pool.map(time.sleep, [0.1] * 4)
        print("100 items/s")
    """
    _, answer = tune({"train.py": source, "ran.txt": ""}, *METRIC, "--writable=ran.txt")
    problems = {trial["problem"] for trial in answer["trials"] if trial["layout"]}
    assert (answer["best"], problems) == (None, {"processes did not take effect"})


def test_a_failing_layout_is_shown_and_never_wins_and_a_tie_says_so(tune):
    source = """
        import sys
        print("900 items/s" if sys.argv[1] == "3" else "100 items/s")
        sys.exit("cannot <b>allocate" if sys.argv[1] == "3" else 0)
    """
    done, _ = tune(
        {"train.py": source}, *METRIC, "--vary=n=1,2,3", arguments=["{n}"], output_format="html"
    )
    assert done.status == 0 and "A tie" in done.out and "failed with exit status 1" in done.out
    assert "cannot &lt;b&gt;allocate" in done.out


def test_a_command_that_fails_is_reported_with_its_output(tune):
    done, _ = tune({"train.py": "raise SystemExit('no data here')"})
    assert done.status == 2 and "no data here" in done.err and "exit status 1" in done.err


@pytest.mark.parametrize("name", ["checkpoints/last.pt", "progress.dat"])
@pytest.mark.usefixtures("overlays")
def test_trials_neither_overwrite_nor_resume_from_what_is_there(tune, name):
    source = f"""
        import os, pathlib
        saved = pathlib.Path("{name}")
        print(1 if saved.exists() else 100, "items/s")
        saved.write_text("new")
        os.remove("notes.txt")
    """
    files = {"train.py": source, name: "precious", "notes.txt": "kept"}
    _, answer = tune(files, *METRIC, "--vary=n=1,2", arguments=["{n}"])
    assert {trial["rate"] for trial in answer["trials"] if trial["stage"] != "first"} == {100}
    assert (Path(name).read_text(), Path("notes.txt").read_text()) == ("precious", "kept")


def test_without_overlays_a_write_is_refused_until_its_place_is_named(tune, monkeypatch):
    monkeypatch.setattr(guard.Guard, "_layered", lambda *_: [])
    files = {"train.py": "open('out/result.txt', 'w').write('new')", "out/result.txt": "precious"}
    done, _ = tune(files)
    assert (done.status, Path("out/result.txt").read_text()) == (2, "precious")
    assert "--writable PATH" in done.err
    done, _ = tune(files, "--writable", "out")
    assert (done.status, Path("out/result.txt").read_text()) == (0, "new")
    done, _ = tune({"train.py": "", "last.ckpt": "precious"})
    assert done.status == 2 and "might resume from last.ckpt" in done.err


@pytest.mark.usefixtures("overlays")
def test_a_named_path_is_really_written_and_a_needed_checkpoint_can_be_shown(tune):
    source = "open('log.txt', 'a').write(open('model.pt').read())"
    done, _ = tune({"train.py": source, "model.pt": "weights"}, "--writable=log.txt")
    assert done.status == 2 and "--readable PATH" in done.err
    tune({"train.py": source, "model.pt": "weights"}, "--writable=log.txt", "--readable=model.pt")
    assert Path("log.txt").read_text() == "weights"


def test_a_system_with_no_guard_refuses(tune, monkeypatch):
    monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    done, _ = tune({"train.py": "open('ran', 'w')"})
    assert (done.status, "--writable" in done.err, os.listdir()) == (2, True, ["train.py"])


def test_no_trial_reaches_a_tracker(tune, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        client = f"import socket; init = lambda: socket.create_connection({server.getsockname()})"
        files = {"train.py": "import wandb; wandb.init()", "wandb.py": client}
        assert "--network" in tune(files)[0].err
        monkeypatch.setattr(guard.Guard, "_works", lambda *_: False)
        assert "the job imports wandb" in tune(files)[0].err
        with pytest.raises(BlockingIOError):
            server.accept()


def test_without_a_terminal_it_asks_for_yes(monkeypatch):
    monkeypatch.chdir(project({}))
    done = perflint("tune", "--", "touch", "ran")
    assert (done.status, "give --yes" in done.err, os.listdir()) == (2, True, [])


def test_a_job_that_never_ends_is_given_up_within_the_budget(tune):
    done, _ = tune({"train.py": "import time; time.sleep(600)"}, "--budget=2s")
    assert done.status == 2 and "neither ended nor took 8 steps" in done.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_leaves_no_process_behind(number, tmp_path):
    source = """
        import os, signal, time
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if not os.fork():
            os.setsid()
            open("pids/%d" % os.getpid(), "w").close()
        time.sleep(600)
    """
    folder = project({"train.py": source, "pids/.keep": ""})
    command = [*PERFLINT, "tune", "-y", "--writable=pids", "--", sys.executable, "train.py"]
    with subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as tuner:
        (pid,) = wait_for(lambda: [n for n in os.listdir(f"{folder}/pids") if n.isdecimal()])
        escaped = psutil.Process(int(pid))
        tuner.send_signal(number)
        out = tuner.communicate(timeout=PATIENCE)[0]
    if number == signal.SIGINT:
        assert (tuner.returncode, b"Interrupted" in out, escaped.is_running()) == (130, True, False)
        assert os.listdir(tmp_path) == []
    wait_for(lambda: _has_ended(escaped))


def _has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
