"""Which jobs are traced first after an edit."""

import os

import pytest
from support import name_of, project

from perflint.server.checker import Checker, Options

SHARED = "import torch\ndef limit(count):\n    torch.set_num_threads(count * SCALE)\nSCALE = 1\n"
JOBS = {
    f"{name}.py": f"import shared\nshared.limit({n})\n"
    for name, n in zip("abc", (2, 3, 5), strict=True)
}


@pytest.fixture
def check(monkeypatch):
    monkeypatch.chdir(project({"shared.py": SHARED, **JOBS}))
    checker = Checker(Options(("aws-c7a.8xlarge",), None, 1, lambda report, _: report.findings))

    def checked(**texts):
        """The threads that the hints show, those of the findings, and whether jobs wait."""
        result = checker.check({os.path.abspath(f"{n}.py"): text for n, text in texts.items()})
        hints = {t.text.split()[0] for t in result.tallies if name_of(t.span.path) == "shared.py"}
        found = [finding.evidence.demand for finding in result.findings]
        return sorted(map(int, hints)), found, result.is_final

    yield checked
    checker.close()


def test_an_open_job_is_traced_first_and_the_others_one_at_a_time(check):
    assert check(shared=SHARED, b=JOBS["b.py"]) == ([2, 3, 5], [], True)
    edited = {"shared": SHARED.replace("= 1", "= 10"), "b": JOBS["b.py"]}
    assert check(**edited) == ([30], [], False)
    assert check(**edited) == ([20, 30], [], False)
    assert check(**edited) == ([20, 30, 50], [50], False)
    assert check(**edited) == ([20, 30, 50], [50], True)  # the functions that no job calls


def test_a_finding_neither_blinks_nor_lingers_while_jobs_wait(check):
    def scaled(scale):
        return check(shared=SHARED.replace("= 1", f"= {scale}"), b=JOBS["b.py"])

    assert scaled(10) == ([20, 30, 50], [50], True)
    assert scaled(9) == ([27, 45], [45], False)
    assert scaled(2) == ([6, 10], [], False)


def test_a_fix_gives_way_to_an_edit(monkeypatch):
    monkeypatch.chdir(project({"a.py": "import torch\ntorch.set_num_threads(50)\n"}))
    checker = Checker(Options(("aws-c7a.8xlarge",), None, 1, lambda report, _: report.findings))
    result = checker.check({os.path.abspath("a.py"): "import torch\ntorch.set_num_threads(60)\n"})
    [finding] = result.findings
    assert checker.fix(result, finding, True, is_overtaken=lambda: True) is None
    [change] = checker.fix(result, finding, True, is_overtaken=lambda: False).changes
    assert change.new_text.endswith("(32)\n")
    checker.close()


def test_findings_that_a_report_folds_keep_their_own_lines(monkeypatch):
    launches = {"x.sh": "python a.py --n 60", "y.sh": "python a.py --n 70"}
    source = (
        "import argparse\nfrom torch.utils.data import DataLoader\n"
        "parser = argparse.ArgumentParser()\nparser.add_argument('--n', type=int)\n"
        "for batch in DataLoader(range(9000), num_workers=parser.parse_args().n):\n    pass\n"
    )
    monkeypatch.chdir(project({"a.py": source, **launches}))
    checker = Checker(Options(("aws-c7a.8xlarge",), None, 1, lambda report, _: report.findings))
    result = checker.check({os.path.abspath("a.py"): source})
    checker.close()
    assert len(result.view.findings) == 1
    assert [name_of(finding.primary.span.path) for finding in result.findings] == list(launches)
