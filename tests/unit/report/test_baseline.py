import hashlib
import json
import os
from pathlib import Path

import pytest
from reports import enter, finding, label, report
from support import machine, write

from perflint.core.errors import PerflintError
from perflint.core.finding import Evidence, Severity
from perflint.hardware.profiles import capacity
from perflint.report import baseline
from perflint.report.baseline_machines import machine_of


def pool(demand=24, budget=16, severity=Severity.WARNING, name="a.py", occurrence=0):
    at = label(name, "Pool", occurrence=occurrence)
    return finding(at, severity=severity, evidence=Evidence(demand, budget, "threads"))


def accept(*findings, was_checked=lambda code, path: True):
    baseline.update(report(*findings), os.path.abspath("base.json"), was_checked)


def new(*findings, hardware=None, there=()):
    """`there` are the findings on the baseline's machine, where that is another."""
    found = report(*findings, hardware=hardware)
    return baseline.new_findings(found, os.path.abspath("base.json"), lambda *_: report(*there))


@pytest.fixture(autouse=True)
def _accepted(monkeypatch):
    enter({"a.py": "import x\nPool(24)\nrun()\n", "b.py": "Pool(24)\n"}, monkeypatch)
    accept(pool())


def test_an_entry_survives_moved_lines_and_a_milder_count():
    write(".", {"a.py": "import y\n\ndef main():\n    Pool(20)  # fewer\n"})
    assert new(pool(demand=20)) == []


@pytest.mark.parametrize("worse", [{"demand": 25}, {"budget": 15}, {"severity": Severity.ERROR}])
def test_a_worse_finding_is_reported_again(worse):
    assert new(pool(**worse)) == [pool(**worse)]


def test_more_copies_of_unknown_size_are_worse():
    def copies(count):
        return finding(label("a.py", "Pool"), evidence=Evidence(None, 100, "bytes", count))

    accept(copies(4))
    assert (new(copies(4)), new(copies(5))) == ([], [copies(5)])


def test_other_hardware_alone_makes_nothing_worse():
    assert new(pool(24, 4, Severity.ERROR), hardware=machine(4)) == []
    assert new(pool(96, 64), hardware=machine(64), there=[pool()]) == []


@pytest.mark.parametrize(("demand", "cpus"), [(32, 4), (70, 64), (12, 4)])
def test_growth_shows_on_any_machine(demand, cpus):
    here = pool(demand, cpus)
    assert new(here, hardware=machine(cpus), there=[pool(32)]) == [here]


def test_a_count_that_grows_with_its_allocation_is_worse():
    assert new(pool(240, 160)) == [pool(240, 160)]
    assert new(pool(33, 32)) == []


@pytest.mark.parametrize(
    "hardware",
    [
        machine(1, memory_gib=2),
        machine(1024, 2048, 1152, 8),
        machine(8, 16, usable_cpus=4, cpu_quota=1.5, memory_limit_bytes=2**30),
    ],
)
def test_the_recorded_machine_is_read_back(hardware):
    again = machine_of(capacity(hardware))
    assert capacity(again) == capacity(hardware).replace("a memory limit of ", "")


def test_an_entry_of_the_first_release_still_holds():
    """It hashed the values that were not then masked."""
    write(".", {"a.py": 'import x\nPool(24, f("qzv"), token="qzv")\nrun("qzv")\n'})
    stored = json.loads(Path("base.json").read_text())
    line = "\0".join(["CPU003", "a.py", "Pool(,f(qzv),token=***)"])
    stored["findings"][0]["fingerprint"] = hashlib.sha256(line.encode()).hexdigest()[:20]
    Path("base.json").write_text(json.dumps(stored))
    assert new(pool()) == []
    accept(pool(), was_checked=lambda code, path: False)
    (entry,) = json.loads(Path("base.json").read_text())["findings"]
    line = line.replace("qzv", "***")
    assert entry["fingerprint"] == hashlib.sha256(line.encode()).hexdigest()[:20]


def test_the_same_line_in_another_place_is_new():
    write(".", {"a.py": "Pool(24)\nother()\n\nimport x\nPool(24)\nrun()\n"})
    assert new(pool(), pool(occurrence=1), pool(name="b.py")) == [pool(), pool(name="b.py")]


def test_an_update_drops_only_what_it_could_have_found():
    accept(pool(name="b.py"), was_checked=lambda code, path: path.endswith("b.py"))
    assert new(pool(), pool(name="b.py")) == []
    accept(pool(name="b.py"))
    assert new(pool(), pool(name="b.py")) == [pool()]


def test_the_file_is_versioned_and_holds_no_line_numbers():
    before = Path("base.json").read_text()
    write(".", {"a.py": "y = 1\n\nimport x\nPool(24)\nrun()\n"})
    accept(pool())
    assert Path("base.json").read_text() == before
    assert json.loads(before)["version"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n<<<<<<< HEAD", "not valid JSON at line 2"),
        ("[]", "not a perflint baseline"),
        ('{"version": 1, "findings": [{"path": 1}]}', "not a perflint baseline"),
        ('{"version": 2}', "baseline version 2 is not 1"),
    ],
)
def test_another_file_is_neither_read_nor_overwritten(text, cause):
    Path("base.json").write_text(text)
    for use in (new, accept):
        with pytest.raises(PerflintError, match=cause):
            use(pool())
    assert Path("base.json").read_text() == text


def test_a_missing_baseline_says_how_to_make_one():
    os.remove("base.json")
    with pytest.raises(PerflintError, match="--update-baseline"):
        new()
