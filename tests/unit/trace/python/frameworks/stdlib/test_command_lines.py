"""A program that starts a launcher, on 8 GPUs and 96 CPUs."""

import pytest
from support import cpu_demands

FIT = """
import sys
from torch.utils.data import DataLoader

for batch in DataLoader([], num_workers=64):
    pass
"""
LAUNCH = '["torchrun", "--nproc_per_node", "8", "fit.py"]'


def demands(*lines):
    source = "\n".join(["import os, shlex, subprocess, acme", "run = subprocess.run", *lines])
    return cpu_demands(source, "python main.py", {"fit.py": FIT}, cores=48, cpus=96, gpus=8)


@pytest.mark.parametrize(
    "lines",
    [
        [f"words = {LAUNCH}", "os.execvpe(words[0], words, os.environ)"],
        ['os.execlp("torchrun", "torchrun", "--nproc_per_node=8", "fit.py")'],
        [
            f"words = {LAUNCH}",
            "for each in acme.flags(): words.append(each)",
            "subprocess.run(words)",
        ],
        [f"words = {LAUNCH}", "if acme.resumes(): words += ['--resume']", "subprocess.run(words)"],
        ["from torch.distributed.run import main", f"main({LAUNCH}[1:])"],
        [f"os.system(' '.join({LAUNCH} + acme.flags()))"],
        ['run(f"torchrun --role {acme.id()} --nproc_per_node 8 fit.py".split())'],
        ['run(shlex.split(f"torchrun --rdzv_id={acme.id()} --nproc_per_node 8 fit.py"))'],
        [
            "import torch",
            "from transformers.utils import is_torch_npu_available",
            "n = 0 if is_torch_npu_available() else torch.cuda.device_count()",
            'subprocess.run(["torchrun", f"--nproc_per_node={n}", "fit.py"])',
        ],
    ],
)
def test_a_command_is_followed_as_far_as_its_words_are_known(lines):
    assert demands(*lines) == [8 * 65]


def test_nothing_runs_after_exec():
    after = "import multiprocessing; multiprocessing.Pool(600).map(abs, acme.items())"
    assert demands(f'os.execvp("torchrun", {LAUNCH})', after) == [8 * 65]


def test_a_command_that_begins_with_unknown_words_is_not_followed():
    assert demands(f"subprocess.run(acme.prefix() + {LAUNCH})") == []
