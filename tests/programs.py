"""Small programs that keep CPUs busy, for the tests of several modules."""

import textwrap

import support

from perflint.core.finding import Severity

NOTE = Severity.NOTE


THREADED_WORK = """import os, subprocess, threading, time
import multiprocessing as mp
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
import numpy as np
def work(i=0):
    return np.linalg.inv(np.eye(900))
"""


TORCH_WORK = """import torch
from torch.utils.data import DataLoader
def work(*given):
    for step in range(5000):
        torch.jit.load("net.pt")(torch.rand(64, 900))
def feed(workers=2):
    for batch in DataLoader(range(9000), num_workers=workers):
        batch.cuda()
"""


def demands(files, gpus=0):
    """The demand of each warning or error about CPUs."""
    files = {"main.py": files} if isinstance(files, str) else files
    found = support.check(files, support.machine(gpus=gpus))
    return [f.evidence.demand for f in found if f.code[:3] == "CPU" and f.severity > NOTE]


def program(header, body, gap=""):
    indent = next((line for line in body.splitlines() if "GAP" in line), "").partition("GAP")[0]
    gap = gap.replace("\n", "\n" + indent)
    return header + textwrap.dedent(body.replace("GAP", gap))


POOL_WORK = """import os, sys, multiprocessing as mp
import numpy as np
def work(i=0):
    return np.linalg.inv(np.eye(900))
"""


POOL = "mp.Pool(8).map(work, range(100))\n"


def code(*parts):
    return "".join(map(textwrap.dedent, parts))


LIMIT = "import threadpoolctl\ndef limit(*given): threadpoolctl.threadpool_limits(1)\n"
