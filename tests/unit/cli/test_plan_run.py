"""A plan to keep or share."""

from pathlib import Path

import pytest
from commands import TRAIN, perflint
from support import write


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_a_plan_goes_to_its_file_again_and_again(form, monkeypatch):
    expected = perflint("plan", "train.py", "--output-format", form).out
    monkeypatch.setenv("FORCE_COLOR", "1")
    for _ in range(2):
        run = perflint("plan", "train.py", "--output-format", form, "-o", "out/plan.md")
        assert (run.status, run.out) == (0, "")
        assert Path("out/plan.md").read_text() == expected


def test_a_plan_never_replaces_a_source():
    assert perflint("plan", "-o", "train.py").status == 2
    assert Path("train.py").read_text() == TRAIN


def test_a_plan_never_replaces_a_file_that_its_job_reads():
    write(".", {"run.sh": "python train.py $(cat flags.txt)\n", "flags.txt": "--epochs 3\n"})
    assert perflint("plan", "run.sh", "-o", "flags.txt").status == 2
    assert Path("flags.txt").read_text() == "--epochs 3\n"


def test_markdown_has_the_numbers_the_setting_and_the_request():
    text = perflint("plan", "--output-format", "markdown", "--scheduler", "slurm").out
    assert "| CPU | 12 | 8 | 16 CPUs (8 cores, from node.yaml) |" in text
    assert "- **set** train.py\\:3\\: call torch.set\\_num\\_threads(8)" in text
    assert "```sh\n#SBATCH --cpus-per-task=8\n" in text
    assert "docker run" not in text


def test_a_files_name_stays_text_in_markdown():
    write(".", {"````<b>[x](y).py": TRAIN})
    text = perflint("plan", "````<b>[x](y).py", "--output-format", "markdown").out
    assert "### \\`\\`\\`\\`\\<b\\>\\[x\\](y).py\n\n`````text\n" in text


def test_a_secret_in_a_command_is_in_no_format():
    line = "API=hunter2x9 python train.py --auth hunter2x9"
    for form in ("text", "markdown", "json"):
        run = perflint("plan", "--command", line, "--output-format", form)
        assert "train.py" in run.out
        assert "hunter2x9" not in run.out + run.err


@pytest.mark.parametrize(("elements", "is_shown"), [("1", False), ("10**9", True)])
def test_only_data_that_matters_has_a_gauge(elements, is_shown):
    write(".", {"train.py": f"import numpy as np\nrows = np.ones({elements})\nrows @ rows\n"})
    assert ("\n  memory " in perflint("plan").out) == is_shown
