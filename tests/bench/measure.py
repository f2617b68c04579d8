"""The time and memory of one command, with those of its child processes."""

import contextlib
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from typing import NamedTuple

import psutil

SAMPLE_EVERY_S = 0.1


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_bytes: int  # the resident memory of all its processes together
    errors: str
    status: int


def measure(command, cwd, env=None, cpus=None, fine_statuses=(0, 1)):
    """`cpus` confines it to that many, where the system can."""
    mask = sorted(os.sched_getaffinity(0))[:cpus] if cpus and sys.platform == "linux" else None
    samples, ended = [0], threading.Event()
    before, start = _children_cpu_s(), time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        process = psutil.Popen(
            list(map(str, command)),
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdout=subprocess.DEVNULL,
            stderr=errors,
            preexec_fn=mask and (lambda: os.sched_setaffinity(0, mask)),
        )
        sampler = threading.Thread(target=_sample, args=(process, samples, ended))
        sampler.start()
        status = os.waitstatus_to_exitcode(os.waitpid(process.pid, 0)[1])
        wall_s = time.perf_counter() - start
        ended.set()
        sampler.join()
        errors.seek(0)
        said = errors.read()
    if status not in fine_statuses or "Traceback" in said:
        sys.exit(f"{' '.join(map(str, command))} ended with status {status}:\n{said[-2000:]}")
    return Cost(_children_cpu_s() - before, wall_s, max(samples), said, status)


def _children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _sample(process, samples, ended):
    while not ended.wait(SAMPLE_EVERY_S):
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            samples.append(sum(member.memory_info().rss for member in family))
