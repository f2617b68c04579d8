import os
from pathlib import Path

import pytest
from commands import TRAIN, perflint
from support import write

from perflint.cli.check import FORMATS


@pytest.mark.parametrize("flag", ["-o", "--sarif-file"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("train.py", TRAIN),
        ("pkg/__init__.py", ""),
        ("launch.sh", "python train.py\n"),
        ("launch", "#!/bin/sh\npython train.py\n"),
        ("Makefile", "all:\n"),
        ("conf/a.yaml", "workers: 4\n"),
        ("a.json", '{"workers": 4}'),
        (".env", "A=1\n"),
        ("requirements.txt", "torch\n"),
        ("README.md", "# perflint\n"),
        ("labels.csv", "a,b\n"),
        ("perflint-baseline.json", '{"version": 1, "findings": []}'),
    ],
)
def test_a_users_file_is_not_overwritten(flag, name, text):
    write(".", {name: text})
    status, _, err = perflint("check", flag, name)
    assert (status, Path(name).read_text()) == (2, text)
    assert f"{name} is not a report" in err


def test_nor_a_plain_text_that_a_job_reads():
    write(".", {"run.sh": "xargs -a seeds.txt -P 2 -n 1 python train.py\n", "seeds.txt": "1 2\n"})
    assert perflint("check", "-o", "seeds.txt").status == 2
    assert Path("seeds.txt").read_text() == "1 2\n"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_nor_through_a_link_or_before_fixes(link):
    link("train.py", "report.txt")
    assert perflint("check", "--fix", "--unsafe-fixes", "-o", "report.txt").status == 2
    assert Path("train.py").read_text() == TRAIN


@pytest.mark.parametrize("arguments", [*(["--output-format", f] for f in FORMATS), ["--diff"]])
def test_an_earlier_report_is_replaced(arguments):
    for _ in range(2):
        assert perflint("check", "--unsafe-fixes", *arguments, "-o", "report.md").status == 1


def test_the_whole_patch_is_for_its_owner_alone():
    write(".", {"train.py": TRAIN.replace("(12)", "(12); login('qzv')"), "fix.patch": "old"})
    shown = perflint("check", "--diff", "--unsafe-fixes")
    assert "qzv" not in shown.out
    assert "a changed line of train.py is masked" in shown.err
    perflint("check", "--diff", "--unsafe-fixes", "-o", "fix.patch")
    assert "qzv" in Path("fix.patch").read_text()
    assert os.stat("fix.patch").st_mode & 0o777 == 0o600
