"""Reports true counts from inside a running scenario.

It lies outside the checked project, so perflint learns nothing from it. Importing it loads no
numerical library, because the order of those imports is under test.
"""

import json
import multiprocessing.dummy
import os
import sys
import threading
from pathlib import Path

import psutil

_MARK = "witnessed"


def _record(**entry):
    with open(os.environ["WITNESS_LOG"], "a") as log:
        log.write(json.dumps({"pid": os.getpid(), **entry}) + "\n")


def _openblas():
    import threadpoolctl

    pools = threadpoolctl.threadpool_info()
    return [pool["num_threads"] for pool in pools if pool["internal_api"] == "openblas"]


def mark():
    """Names this thread. Threads inherit their starter's name, which sets the new ones apart."""
    Path("/proc/thread-self/comm").write_text(_MARK)


def _marked_threads():
    names = [path.read_text().strip() for path in Path("/proc/self/task").glob("*/comm")]
    return [names.count(_MARK)]


def _pool_threads():
    count = sum(isinstance(t, multiprocessing.dummy.DummyProcess) for t in threading.enumerate())
    return [count] if count else []


_GETTERS = {
    "OpenBLAS": _openblas,
    "torch": lambda: [sys.modules["torch"].get_num_threads()],
    "OpenCV": lambda: [sys.modules["cv2"].getNumThreads()],
    "numba": lambda: [sys.modules["numba"].get_num_threads()],
    "numexpr": lambda: [sys.modules["numexpr"].get_num_threads()],
    "Arrow": lambda: [sys.modules["pyarrow"].cpu_count()],
    "tokenizers": lambda: [sys.modules["tokenizers"].get_max_threads()],
    "threads": _pool_threads,
}


def report(runtime):
    """A runtime without a getter is counted by the threads that it has started since `mark`."""
    for threads in _GETTERS.get(runtime, _marked_threads)():
        _record(runtime=runtime, threads=threads)


def report_workers():
    """Lists a pool's processes from their parent, since some may never have got a task."""
    helpers = ("resource_tracker", "forkserver")
    own = psutil.Process()
    workers = [
        child.pid
        for child in own.children(recursive=True)
        # A fork server's children keep its command line.
        if child.ppid() != own.pid or not any(name in " ".join(child.cmdline()) for name in helpers)
    ]
    _record(workers=workers)


class Scorer:
    """Reports from a search's worker, after each fit."""

    def __init__(self, runtime):
        self.runtime = runtime

    def __setstate__(self, state):
        import scipy.linalg  # noqa: F401 (OpenBLAS must start its threads before the mark)

        self.__dict__.update(state)
        mark()

    def __call__(self, estimator, features, labels):
        report(self.runtime)
        return 0.0
