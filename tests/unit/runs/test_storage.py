import json
import os
from pathlib import Path

import pytest
from watching import Invented

from perflint.core.errors import PerflintError
from perflint.runs import storage
from perflint.runs.record import Site


@pytest.fixture
def saved():
    job = Invented()
    job.workers(2, {"sites": [Site(job.at(3, 9), held=5)]})
    path = Path(job.run.cwd, "run.json")
    storage.save(job.run, str(path))
    return job.run, path


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_a_record_comes_back_whole(saved, encoding):
    run, path = saved
    path.write_text(json.dumps(json.loads(path.read_text()), indent=1), encoding, newline="\r\n")
    assert repr(storage.load(str(path))).replace(".0", "") == repr(run).replace(".0", "")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "damaged or cut short"),
        (lambda text: text.replace('"version":1', '"version":2'), "upgrade perflint"),
        (lambda text: text.replace('"held":5', '"held":"5"'), "damaged: a number"),
        (lambda text: text.replace('"held":5', '"held":NaN'), "damaged: a number"),
        (lambda text: text.replace('"pid":1000,', ""), "process entry lacks a field"),
        (lambda _: "", "not a record"),
        (lambda _: '{"schema": 1}', "not a record"),
    ],
)
def test_a_bad_record_is_refused_with_the_cause(saved, damage, words):
    _, path = saved
    path.write_text(damage(path.read_text()))
    with pytest.raises(PerflintError, match=words):
        storage.load(str(path))


def test_a_failed_save_leaves_the_last_record(saved, monkeypatch):
    run, path = saved
    before = path.read_bytes()

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(OSError):
        storage.save(run, str(path))
    assert path.read_bytes() == before
    assert sorted(os.listdir(path.parent)) == ["run.json", "train.py"]
