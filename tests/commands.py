"""Runs the command line within the test's process."""

import contextlib
import io
from typing import NamedTuple
from unittest import mock

from perflint.cli import main

PROFILE = "physical_cores: 8\nlogical_cpus: 16\nmemory_gib: 64\ngpus: 0\n"
# Twelve threads on eight cores: a warning, since it is less than twice the budget.
TRAIN = """\
import torch

torch.set_num_threads(12)
torch.randn(4096, 4096) @ torch.randn(4096, 4096)
"""


class Run(NamedTuple):
    status: int
    out: str
    err: str


def perflint(*arguments, stdin=b""):
    out, err = io.StringIO(), io.StringIO()
    piped = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin))
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch("sys.stdin", piped),
    ):
        try:
            main(arguments)
        except SystemExit as stop:
            return Run(stop.code, out.getvalue(), err.getvalue())
