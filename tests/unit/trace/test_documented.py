"""Scripts that no launch file starts, on 8 GPUs and 96 CPUs."""

import pytest
from support import check, machine, report, where

NODE = machine(cores=48, cpus=96, gpus=8)
TRAIN = """
import argparse
from torch.utils.data import DataLoader

def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--workers", type=int, default=2)
    for batch in DataLoader([], num_workers=parser.parse_args().workers):
        pass
"""
GUARD = '\nif __name__ == "__main__":\n    main()\n'


def findings(line, hardware=NODE, **more):
    page = f"# Training\n\n```bash\n{line}\n```\n"
    return check({"tools/train.py": TRAIN + GUARD, "README.md": page, **more}, hardware)


@pytest.mark.parametrize(
    "line",
    [
        "torchrun --nproc_per_node 8 tools/train.py --workers 64",
        "$ A=1 torchrun --nproc_per_node 8 \\\n  tools/train.py --data <DIR> --workers 64 [--amp]",
    ],
)
def test_a_line_of_the_readme_stands_in_for_a_launch_script(line):
    (finding,) = findings(line)
    assert (finding.evidence.demand, where(finding.primary.span)) == (8 * 65, "README.md:4")
    assert "no launch script was found, so line 4 of README.md is assumed" in finding.assumptions
    assert not any(e.span.path.endswith(".md") for fix in finding.fixes for e in fix.edits)


def test_a_launch_script_outranks_the_readme():
    line = "torchrun --nproc_per_node 8 tools/train.py --workers 64"
    assert findings(line, **{"run.sh": "python tools/train.py"}) == []


def test_a_line_for_a_larger_machine_or_another_script_is_not_assumed():
    assert (
        findings("torchrun --nproc_per_node 8 tools/train.py --workers 64", machine(gpus=1)) == []
    )
    assert findings("torchrun --nproc_per_node 8 other/train.py --workers 64") == []


def test_a_line_that_asks_for_help_is_passed_over():
    lines = "python tools/train.py -h\npython tools/train.py --workers 200"
    assert [finding.evidence.demand for finding in findings(lines)] == [201]


def test_a_console_script_is_a_job():
    files = {
        "pyproject.toml": '[project.scripts]\ngo = "acme.train:main"',
        "src/acme/__init__.py": "",
        "src/acme/train.py": TRAIN.replace("default=2", "default=200"),
    }
    (finding,) = check(files, NODE)
    assert finding.evidence.demand == 201


@pytest.mark.parametrize(
    "rest", ["--data (your folder)", "--name 'unclosed", "--out <dir", "a | |"]
)
def test_a_line_that_is_no_shell_skips_nothing(rest):
    script = "import sys\nif __name__ == '__main__':\n    print(sys.argv)\n"
    found = report({"train.py": script, "README.md": f"python train.py {rest}\n"})
    assert (found.skipped, found.incomplete) == ([], [])


def test_the_page_is_not_read_as_a_script_to_fix():
    script = "import numpy as np\nfor _ in range(999):\n    np.linalg.inv(np.eye(900))\n"
    page = "It's new (see below)\n\n    mpirun -np 8 --bind-to none python train.py\n"
    found = report({"train.py": script, "README.md": page}, NODE)
    assert [finding.code for finding in found.findings] == ["CPU002"]
    assert found.skipped == []
