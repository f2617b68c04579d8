"""A program with a gap, which some fillings make faulty and others leave sound."""

import re
import textwrap
from typing import NamedTuple

import pytest
import support

from perflint.core.finding import Severity

NUMPY = "import numpy as np\n"
TORCH = NUMPY + "import torch\nfrom torch.utils.data import DataLoader, Dataset\n"
TRAINING = """\
model = torch.nn.Linear(512, 512)
optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
loader = torch.utils.data.DataLoader(torch.load("data.pt"), batch_size=32)
"""
RECORDS = """\
Row = collections.namedtuple("Row", "step loss")
class Typed(typing.NamedTuple):
    step: int
    loss: object
log, table = [], {}
"""
RANKS = {
    "run.sh": "torchrun --nproc-per-node 4 main.py",
    "two.json": '{"zero_optimization": {"stage": 2}}',
    "three.json": '{"zero_optimization": {"stage": 3}}',
}


class Backdrop(NamedTuple):
    """The first lines of a program, and where it runs."""

    header: str
    sizes: dict | None = None
    cores: int = 8
    gpus: int = 0
    repeats: bool = False  # one fault may be reported on several lines
    families: tuple = ("",)  # the rules that count
    others: dict | None = None

    def after(self, lines):
        return self._replace(header=self.header + lines)

    def on_four_ranks(self):
        return self._replace(others=RANKS)

    def warnings(self, code):
        files = {"main.py": self.header + code, **(self.others or {})}
        machine = support.machine(self.cores, gpus=self.gpus)
        found = support.check(files, machine, sizes=self.sizes or {})
        return [f for f in found if f.severity > Severity.NOTE and f.code.startswith(self.families)]


class Kind(NamedTuple):
    backdrop: Backdrop
    template: str
    faults: list
    cures: list

    def warnings(self, filling):
        code = re.sub(
            r"(?m)^( *).*GAP",
            lambda line: line[0].replace("GAP", filling.replace("\n", "\n" + line[1])),
            textwrap.dedent(self.template),
        )
        return self.backdrop.warnings(code)

    def codes(self, filling):
        codes = [finding.code for finding in self.warnings(filling)]
        return sorted(set(codes)) if self.backdrop.repeats else codes


def each(field, kinds):
    """Runs a test on every fault, or every cure, of every kind."""
    rows = [
        pytest.param(kind, filling, id=f"{name}-{number}")
        for name, kind in kinds.items()
        for number, filling in enumerate(getattr(kind, field))
    ]
    return pytest.mark.parametrize(("kind", "filling"), rows)


BARE = Backdrop(
    """\
import functools, gc, os, pickle, time
import multiprocessing as mp
""",
    sizes={
        "shards/*.npy": {"size": "30 GB"},
        "big.npy": {"size": "30 GB"},
        "big.txt": {"records": 40_000_000},
    },
    repeats=True,
)
ARRAYS = Backdrop(
    """\
import collections, gc, glob, itertools, json, os, pickle, signal, subprocess, threading, typing
import numpy as np, torch
import elsewhere
""",
    sizes={"big.json": {"records": 4_000_000}, "parts/*.pkl": {"records": 100_000}},
    repeats=True,
)
SCRIPT = Backdrop(
    """\
import argparse, gc, os, threading
import multiprocessing as mp
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from torch.utils.data import DataLoader
from elsewhere import mystery

model = torch.nn.Linear(9, 9)
""",
    repeats=True,
)
TRAINER = Backdrop(
    """\
import contextlib, gc, itertools, json, os, threading, time
import multiprocessing as mp
import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.utils.data import DataLoader
loader, net = DataLoader(torch.load('small.pt')), nn.Conv1d(3, 3, 3).cuda()
""",
    sizes={"big.*": {"size": "30 GB"}},
    gpus=4,
)
OPTIMISER = Backdrop(
    """\
import functools, gc, glob, heapq, json, pickle, sys, types
import multiprocessing as mp
import numpy as np
import pandas as pd
import torch
import settings
from torch import nn
from torch.utils.data import DataLoader, Dataset
loader, net = DataLoader(torch.load('small.pt')), nn.Conv1d(3, 3, 3).cuda()
optimiser = torch.optim.SGD(net.parameters(), lr=0.1)
""",
    sizes={"big.*": {"size": "8 GB", "records": 4_000_000}},
    cores=32,
    gpus=4,
)
LIBRARIES = Backdrop(
    """\
import glob, json, os, dgl, h5py, jax, networkx, scipy.sparse, torch
import multiprocessing as mp, numpy as np, pandas as pd
from functools import partial
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
from tqdm.contrib.concurrent import process_map
loader, net = DataLoader(torch.load('small.pt')), nn.Conv1d(3, 3, 3).cuda()
def work(*given):
    return 1
""",
    sizes={
        "big.*": {"size": "30 GB"},
        "shards/": {"size": "40 GB"},
        "rows.json": {"records": 20_000_000},
        "edges.*": {"edges": 500_000_000},
    },
    gpus=4,
    families=("MEM", "GC"),
)
