"""Jobs that are not saved: `--command` and standard input."""

import json
import os
from pathlib import Path

import pytest
from commands import perflint
from support import write

LOADER = """\
import argparse
from torch.utils.data import DataLoader

parser = argparse.ArgumentParser()
parser.add_argument("--workers", type=int, default=1)
for batch in DataLoader(range(9000), num_workers=parser.parse_args().workers):
    pass
"""
RENDERED = """\
---
# Source: chart/templates/service.yaml
apiVersion: v1
kind: Service
---
apiVersion: batch/v1
kind: Job
spec:
  template:
    spec:
      containers:
        - name: train
          command: [python, load.py, --workers, "11"]
          resources: {limits: {cpu: 4}}
"""


@pytest.fixture(autouse=True)
def _with_a_loader(_in_a_project):
    write(".", {"load.py": LOADER})


def cpu_findings(*arguments, **options):
    run = perflint("check", "--output-format", "json", "--select", "CPU", *arguments, **options)
    found = json.loads(run.out)["findings"]
    return [(f["path"], f["line"], f["evidence"]["demand"]) for f in found]


def test_a_command_is_judged_alone_and_marked_in_its_own_words():
    """train.py has a finding of its own, and so has the saved launch."""
    write(".", {"run.sh": "python load.py --workers 99\n"})
    line = "torchrun --nproc-per-node 4 load.py --workers 9"
    assert cpu_findings("--command", line) == [("<command>", 1, 40)]
    assert cpu_findings(".", "--command", line) == [("<command>", 1, 40)]
    shown = perflint("check", "--command", line)
    assert shown.status == 1
    assert f"1 | {line}\n" in shown.out
    assert "--fix" not in shown.out
    assert perflint("check", "--command", "python load.py --workers 3").status == 0


def test_a_command_runs_from_the_working_directory(monkeypatch):
    write(".", {"deep/load.py": LOADER.replace("default=1", "default=50")})
    monkeypatch.chdir("deep")
    assert cpu_findings("--command", "python load.py") == [("load.py", 5, 51)]
    assert cpu_findings("--command", "cd ..\r\npython load.py \\\r\n --workers 30") == [
        ("<command>", 3, 31)
    ]


def test_a_command_is_planned_and_never_run():
    line = "touch made; torchrun --nproc-per-node 2 load.py --workers 3"
    [job] = json.loads(perflint("plan", "--command", line, "--output-format", "json").out)["jobs"]
    assert (job["entry"], job["cpu"]["demand"]) == ("<command>", 8)
    assert not os.path.exists("made")


def test_a_named_file_that_the_command_does_not_read_is_reported():
    run = perflint("check", "train.py", "--command", "python load.py")
    assert "train.py: the command does not read it" in run.err


@pytest.mark.parametrize("name", ["job.yaml", "not/yet/job.yaml"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_rendered_manifest_is_read_from_standard_input(name, codec):
    piped = RENDERED.replace("\n", "\r\n").encode(codec)
    assert cpu_findings("-", "--stdin-filename", name, stdin=piped) == [(name, 13, 12)]
    assert not os.path.exists(name)


def test_standard_input_stands_for_the_saved_file_in_its_jobs_and_leaves_no_trace():
    write(".", {"run.sh": "torchrun --nproc-per-node 4 load.py\n"})
    edited = LOADER.replace("default=1", "default=9")
    assert cpu_findings("load.py") == []
    assert cpu_findings("--stdin-filename", "load.py", stdin=edited) == [("load.py", 5, 40)]
    assert cpu_findings("load.py") == []
    assert Path("load.py").read_text() == LOADER


def test_an_unsaved_module_can_be_imported():
    write(".", {"main.py": "import torch, sizes\ntorch.set_num_threads(sizes.THREADS)\n"})
    piped = {"stdin": "THREADS = 40\n"}
    assert cpu_findings("-", "--stdin-filename", "sizes.py", **piped) == [("sizes.py", 1, 40)]


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["-"], RENDERED, "`-` needs --stdin-filename"),
        (["train.py", "--stdin-filename", "job.yaml"], RENDERED, "needs `-` among the paths"),
        (["-", "--stdin-filename", "job.md"], RENDERED, "name a script, config or manifest"),
        (["-", "--stdin-filename", "job.yaml"], "\n", "standard input is empty"),
        (["-", "--stdin-filename", "job.yaml"], b"\x1f\x8b\x08\x00\x00", "a binary file"),
        (["-", "--stdin-filename", "train.py", "--fix"], "", "cannot be used together"),
        (["--command", "python train.py", "--fix"], "", "cannot be used together"),
        (["--command", " "], "", "the command is empty"),
    ],
)
def test_a_wrong_call_names_its_cause(arguments, stdin, cause):
    run = perflint("check", *arguments, stdin=stdin)
    assert (run.status, run.out) == (2, "")
    assert cause in run.err
