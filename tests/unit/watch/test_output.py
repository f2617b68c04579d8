"""`perflint report` in each format."""

import json
import os
from html.parser import HTMLParser
from pathlib import Path

import pytest
from commands import perflint
from watching import MB, Invented

from perflint.runs import sources, storage
from perflint.runs.record import Expected, Site

HOSTILE = "</pre><script>alert(1)</script>\x1b[2J"


@pytest.fixture
def job(monkeypatch):
    """Three workers each hold 400 MB from line 12."""
    job = Invented("x = 1\n" * 11 + "table = load()\n" + "x = 1\n" * 28)
    size = 400 * MB
    job.workers(3, {"sites": [Site(job.at(12), held=size, peak=size, gained=size)]}, own=size)
    job.run.prediction.entries = [Expected("workers", "Pool", None, job.path, 30, 30)]
    job.run.finished, job.run.exit_status = True, 0
    monkeypatch.chdir(job.run.cwd)
    return job


def report(job, *options, name="run.json"):
    job.run.sources = job.run.sources or [sources.fingerprint(job.path)]
    storage.save(job.run, name)
    return perflint("report", name, *options)


def test_the_full_report(job):
    run = report(job)
    assert run.status == 0
    assert "warning[MEM003]: measured: each of 3 workers holds 400 MB" in run.out
    assert ["Pool", "workers", "?", "3", "train.py:30"] in map(str.split, run.out.splitlines())
    assert run.out.endswith("1 warning; exit status 0.\n")
    assert "***" not in run.out


def test_json_has_the_documented_keys(job):
    document = json.loads(report(job, "--output-format=json").out)
    (finding,) = document["findings"]
    assert (finding["code"], finding["path"], finding["line"]) == ("MEM003", "train.py", 12)
    assert finding["measured"] and document["exit_status"] == 0
    assert [process["parent"] for process in document["processes"]] == [None, 0, 0, 0]
    row = {"what": "Pool workers", "path": "train.py", "line": 30, "predicted": None, "measured": 3}
    assert any(row.items() <= entry.items() for entry in document["comparison"])


def test_selection_suppression_and_fail_on(job):
    assert report(job, "--fail-on=warning").status == 1
    assert report(job, "--fail-on=error").status == 0
    assert report(job, "--fail-on=warning", "--ignore=MEM").status == 0
    source = Path(job.path)
    source.write_text(source.read_text().replace("load()", "load()  # perflint: ignore[MEM003]"))
    assert report(job, "--fail-on=warning").status == 0


def test_lines_follow_an_edit_and_the_report_says_so(job):
    report(job)
    Path(job.path).write_text("import os\nimport sys\n" + Path(job.path).read_text())
    out = report(job, "--output-format=concise").out
    assert out.startswith("train.py:14:1: warning[MEM003]")
    assert "train.py has changed since the run was recorded" in out


def test_a_record_is_read_in_a_project_that_has_moved(job, monkeypatch):
    report(job)
    os.rename(job.run.cwd, job.run.cwd + "-moved")
    monkeypatch.chdir(job.run.cwd + "-moved")
    assert "12 | table = load()" in perflint("report", "run.json").out


def test_each_node_has_its_part(job):
    report(job, name="first.json")
    job.run.node, job.run.exit_status = "node2", 1
    document = json.loads(report(job, "first.json", "--output-format=json").out)
    assert [finding["node"] for finding in document["findings"]] == ["node2", "node1"]
    assert document["exit_status"] == 1


@pytest.mark.parametrize("output_format", ["full", "concise", "json", "html"])
def test_a_report_may_replace_an_earlier_one(job, output_format):
    options = (f"--output-format={output_format}", "-o", "report.md")
    assert [report(job, *options).status for _ in range(2)] == [0, 0]


def test_the_page_is_self_contained_and_the_jobs_text_stays_text(job):
    job.main.name = job.run.command[1] = HOSTILE
    job.run.missing = [HOSTILE]
    Path(job.path).write_text(f"x = y {HOSTILE}\n" * 40)
    page, seen = report(job, "--output-format=html").out, []

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            seen.extend([tag, *dict(attributes)])

    Parser().feed(page)
    assert seen.count("svg") == 2 and "budget 4" in page
    assert not {"script", "link", "src", "href"} & set(seen)
    assert "&lt;script&gt;alert(1)" in page and "\x1b" not in page + report(job).out
