"""The agent in a real interpreter. Programs wait on it, and never on the clock."""

import os
import shutil
import subprocess
import sys

import pytest
from support import project
from watching import MB, PATIENCE, watch

from perflint.runs.record import Inside
from perflint.runs.storage import decode
from perflint.watch.observing.spool import Spool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and fork")
# `settle()` returns once the agent has written two more snapshots.
SETTLE = """
import os, time

def settle():
    path, seen = f"{os.environ['PERFLINT_WATCH']}/{os.getpid()}.json", set()
    while len(seen) < 3:
        time.sleep(0.01)
        seen.add(os.stat(path).st_mtime_ns if os.path.exists(path) else 0)
"""


def run(source, files=None, **variables):
    """The finished program, and each of its processes' snapshots, the first process's first."""
    folder = project({"train.py": source, "settle.py": SETTLE, **(files or {})})
    spool = Spool()
    environment = spool.environment({**os.environ, **variables})
    with subprocess.Popen(
        [sys.executable, "-Wall", "train.py"],
        cwd=folder,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as job:
        output = job.communicate(timeout=PATIENCE)[0]
    snapshots = sorted(spool.fresh(), key=lambda entry: entry[0] != job.pid)
    spool.close()
    return output, [decode(snapshot, Inside) for _, snapshot in snapshots]


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_pools_are_reached_and_placed(method):
    output, (main, *others) = run(f"""
        import multiprocessing as mp
        from concurrent.futures import ProcessPoolExecutor
        if __name__ == "__main__":
            context = mp.get_context("{method}")
            executor = ProcessPoolExecutor(1, context)
            print(executor.submit(abs, -1).result())
            executor.shutdown()
            pool = context.Pool(2)
            pool.close()
            pool.join()
    """)
    started = [(child.label, child.stack[0].line) for child in main.children]
    assert output == "1\n"
    assert started == [("ProcessPoolExecutor", 5), ("Pool", 8), ("Pool", 8)]
    assert [(c.name, c.value) for c in main.counts] == [("max_workers", 1), ("processes", 2)]
    assert len(others) >= 3


def test_the_job_sees_its_own_modules_path_and_threads():
    own = dict.fromkeys(("json.py", "resource.py", "ctypes.py", "random.py"), "OWN = True\n")
    output, snapshots = run(
        """
        import json, resource, ctypes, random, sitecustomize, sys, threading
        from settle import settle
        settle()
        print(json.OWN, resource.OWN, ctypes.OWN, random.OWN, sitecustomize.OWN)
        print(threading.active_count(), [entry for entry in sys.path if "inject" in entry])
        """,
        {**own, "site/sitecustomize.py": "OWN = True\n"},
        PYTHONPATH="site",
    )
    assert (output, len(snapshots)) == ("True True True True True\n1 []\n", 1)


def test_the_agent_keeps_no_variable_alive():
    output, _ = run("""
        import gc, weakref
        from settle import settle
        class Big: pass
        def step():
            big = Big()
            settle()
            return weakref.ref(big)
        gc.disable()
        left = step()
        settle()
        print(left())
    """)
    assert output == "None\n"


def test_an_interrupt_during_a_collection_reaches_the_job():
    output, (main,) = run("""
        import _thread, functools, gc, signal, weakref
        # A shell starts its background jobs with interrupts ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        class Node: pass
        node = Node()
        node.cycle = node
        # Built-in callables only, so that the interrupt stays pending until the pause ends.
        interrupt = functools.partial(next, iter(_thread.interrupt_main, 0))
        watcher = weakref.ref(node, interrupt)
        try:
            del node
            gc.collect()
            print("lost")
        except KeyboardInterrupt:
            print("interrupted")
    """)
    assert output == "interrupted\n"
    assert main.gc_seconds > 0


def test_the_agents_thread_takes_no_signal():
    output, _ = run("""
        import os, signal
        from settle import settle
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
        os.kill(os.getpid(), signal.SIGTERM)
        settle()
        print(signal.sigwait({signal.SIGTERM}).name)
    """)
    assert output == "SIGTERM\n"


@pytest.mark.skipif(not shutil.which("julia"), reason="needs Julia")
def test_julia_keeps_its_random_streams_and_reports_its_collections():
    source = """
        using Random
        Random.seed!(1)
        for _ in 1:3
            GC.gc(false)
        end
        println(rand(), fetch(Threads.@spawn rand()), names(Main))
    """
    folder = project({"train.jl": source})
    plain = subprocess.check_output(["julia", "-t2", "train.jl"], cwd=folder, text=True)
    done = watch(folder, "julia", "-t2", "train.jl")
    sites = done.run["processes"][0]["inside"]["sites"]
    assert (done.stdout, done.stderr.count("\n")) == (plain, 1)
    assert 4 in [site["stack"][0][1] for site in sites if site["stack"] and site["gc_seconds"]]


def test_memory_goes_to_the_line_that_holds_it():
    _, (main,) = run("""
        from settle import settle
        def load():
            return b"x" * 120_000_000, settle()
        settle()
        table = load()
        settle(); settle()
    """)
    site = max(main.sites, key=lambda site: site.held)
    assert {3, 5} <= {at.line for at in site.stack if at.path.endswith("train.py")}
    assert 110 * MB < site.held < 130 * MB


def test_a_trace_weighs_single_lines():
    _, (main,) = run("""
        import json, mmap, os, time
        def traced():
            path = f"{os.environ['PERFLINT_WATCH']}/{os.getpid()}.json"
            lines = json.load(open(path))["lines"] if os.path.exists(path) else []
            return any(line["passes"] > 2 for line in lines)
        while not traced():
            for _ in range(20):
                buffer = mmap.mmap(-1, 400_000, mmap.MAP_PRIVATE)
                buffer[::4096] = bytes(98)
                time.sleep(0.002)
    """)
    line = max(main.lines, key=lambda line: line.passes)
    assert line.stack[0].line == 9
    assert 90 < line.faults / line.passes < 200


def test_a_debugger_keeps_its_trace():
    output, _ = run("""
        import sys
        from settle import settle
        def tracer(*_): pass
        sys.settrace(tracer)
        settle()
        print(sys.gettrace() is tracer)
    """)
    assert output == "True\n"


def test_the_job_runs_on_when_its_snapshots_cannot_be_written():
    output, _ = run("""
        import os, shutil, time
        shutil.rmtree(os.environ["PERFLINT_WATCH"], ignore_errors=True)
        while len(os.listdir("/proc/self/task")) > 1:
            shutil.rmtree(os.environ["PERFLINT_WATCH"], ignore_errors=True)
            time.sleep(0.01)
        print("alone")
    """)
    assert output == "alone\n"


def test_a_full_disk_only_delays_a_snapshot():
    output, (main,) = run("""
        import os, time
        from settle import settle
        part = f"{os.environ['PERFLINT_WATCH']}/{os.getpid()}.part"
        settle()
        os.symlink("/dev/full", part + ".link")
        os.replace(part + ".link", part)
        time.sleep(1)
        if os.path.lexists(part):
            os.unlink(part)
        settle()
        print("done")
    """)
    assert (output, main.runtime[:6]) == ("done\n", "Python")


def test_a_trace_that_is_slow_to_begin_is_not_asked_for_twice():
    """Python 3.11 spins for ever on a pending call that is added while another sets a trace."""
    output, _ = run("""
        import sys, time
        starts = []
        usage = sys.modules["_perflint_agent.usage"]
        usage.bytes_read = lambda: starts.append(time.sleep(0.2)) or 0
        kept = []
        while len(starts) < 2:
            kept.append(b"x" * 100_000)
            time.sleep(0.005)
        print("done")
    """)
    assert output == "done\n"
