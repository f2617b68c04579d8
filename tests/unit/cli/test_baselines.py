import json
from pathlib import Path

import pytest
from commands import TRAIN, perflint
from support import write

LOADER = """\
import sys
from torch.utils.data import DataLoader
import helper
for batch in DataLoader(range(99999), 256, num_workers=helper.count(sys.argv[1])):
    batch.cuda()
"""
JOB = {
    "train.py": LOADER,
    "helper.py": "def count(word):\n    return int(word)\n",
    "run.sh": "W=32\ntorchrun --nproc-per-node 8 train.py $W\n",
}
BIG = ("--hardware", "aws-p4d.24xlarge")


def accepted():
    stored = json.loads(Path("perflint-baseline.json").read_text())
    return [entry["path"] for entry in stored["findings"]]


@pytest.mark.parametrize(("workers", "status"), [(32, 0), (30, 0), (33, 1), (320, 1)])
def test_a_small_machines_baseline_shows_growth_on_a_large_one(workers, status):
    write(".", JOB)
    perflint("check", "--update-baseline")
    write(".", {"run.sh": JOB["run.sh"].replace("32", str(workers))})
    assert perflint("check", *BIG).status == status


@pytest.mark.parametrize(("workers", "status"), [(8, 0), (16, 1)])
def test_and_the_other_way_round_where_demand_follows_the_machine(workers, status):
    pool = "import multiprocessing as mp, numpy as np\n"
    pool += "def f(x):\n    np.linalg.svd(np.ones((4000, 4000)))\nmp.Pool(8).map(f, range(999))\n"
    write(".", {"train.py": pool})
    perflint("check", "--update-baseline", *BIG)
    write(".", {"train.py": pool.replace("(8)", f"({workers})")})
    assert perflint("check").status == status


@pytest.mark.parametrize("broken", JOB)
def test_an_update_keeps_what_a_skipped_file_may_hide(broken):
    write(".", JOB)
    perflint("check", "--update-baseline")
    write(".", {broken: b"\xff\0\0\1" if broken == "run.sh" else f"{JOB[broken]}def (\n"})
    assert "kept 1" in perflint("check", "--update-baseline").err
    assert accepted() == ["run.sh"]


def test_a_skipped_file_of_another_job_keeps_nothing():
    write(".", {**JOB, "other.py": "import torch\ndef (\n"})
    perflint("check", "--update-baseline")
    write(".", {"run.sh": JOB["run.sh"].replace("32", "1")})
    assert "skipped other.py" in perflint("check", "--update-baseline").err
    assert accepted() == []


def test_fixes_leave_accepted_findings_alone():
    perflint("check", "--update-baseline")
    write(".", {"new.py": TRAIN})
    assert perflint("check", "--fix", "--unsafe-fixes").status == 0
    assert Path("train.py").read_text() == TRAIN != Path("new.py").read_text()
    perflint("check", "--fix", "--unsafe-fixes", "--no-baseline")
    assert Path("train.py").read_text() != TRAIN
