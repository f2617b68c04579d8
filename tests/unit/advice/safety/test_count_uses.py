"""A count is changed where it is written only if it sizes nothing but pools."""

import pytest
from support import check, name_of

LOADER = """\
import argparse, yaml
from torch.utils.data import DataLoader
parser = argparse.ArgumentParser()
parser.add_argument("-j", "--workers", type=int, default=64)
args = parser.parse_known_args()[0]
for batch in DataLoader(range(99999), num_workers=args.workers):
    batch.cuda()
"""
FROM_CONFIG = LOADER.replace("args.workers", "yaml.safe_load(open('a.yaml'))['workers']")


def edit_of(files):
    (finding,) = check(files)
    (fix,) = finding.fixes
    return name_of(fix.edits[-1].span.path), fix.edits[-1].text


@pytest.mark.parametrize(
    "use",
    [
        "print(f'{args.workers} workers')",
        "keep = args.workers > 0",
        "def own(rows):\n    info = get_worker_info()\n    return rows[info.id :: info.workers]",
        "def validate(n):\n    return Loader(rows, num_workers=n // 2)\nv = validate(args.workers)",
    ],
)
def test_other_uses_that_do_no_work_leave_the_edit_at_the_origin(use):
    assert edit_of({"train.py": f"{LOADER}{use}\n"}) == ("train.py", "7")


@pytest.mark.parametrize(
    "use",
    [
        "shards = range(args.workers)",
        "if flag:\n    rate = 0.1 * args.workers\n    step(rate)",
        "def split(n):\n    return rows[::n]\nsplit(args.workers)",
        "import sklearn\nsklearn.model_selection.KFold(n_splits=args.workers)",
        "state.count = args.workers\ndef later(s):\n    return s.count * [0]",
    ],
)
def test_any_other_use_moves_it_to_the_pool(use):
    assert edit_of({"train.py": f"{LOADER}{use}\n"}) == ("train.py", "min(args.workers, 7)")


@pytest.mark.parametrize(
    ("other", "edited"),
    [("", "a.yaml"), ("other: ${workers}\n", "train.py")],
)
def test_a_key_that_another_refers_to_stays(other, edited):
    assert edit_of({"train.py": FROM_CONFIG, "a.yaml": f"workers: 64\n{other}"})[0] == edited


@pytest.mark.parametrize("flag", ["-j 64", "--workers=64"])
def test_a_flag_is_followed_under_any_of_its_spellings(flag):
    script = {"run.sh": f"python train.py {flag}\n"}
    assert edit_of({"train.py": LOADER, **script}) == ("run.sh", "7")
    assert edit_of({"train.py": f"{LOADER}range(args.workers)\n", **script})[0] == "train.py"


def test_the_advice_names_the_place_that_is_edited():
    script = "N=64\npython train.py --workers $N --shards $N\n"
    (finding,) = check({"train.py": LOADER, "run.sh": script})
    assert (finding.advice, name_of(finding.primary.span.path)) == ("set num_workers=7", "train.py")


def test_a_job_with_no_finding_has_a_say_too():
    folds = "import numpy as np, yaml\nnp.split(x, yaml.safe_load(open('a.yaml'))['workers'])\n"
    (finding,) = check({"train.py": FROM_CONFIG, "a.yaml": "workers: 64\n", "folds.py": folds})
    assert (finding.fixes, finding.withheld) == ((), "the count is also used at folds.py:2")
    assert finding.advice.endswith(finding.withheld)
