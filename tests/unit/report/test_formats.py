"""The formats for programs, and what no format may let through."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from reports import enter, finding, label, notebook, report
from support import write

from perflint.core.events import Edit
from perflint.core.finding import Evidence, Fix, Severity, Skipped
from perflint.core.incomplete import Incomplete
from perflint.core.job import Cause, Gap
from perflint.report import concise, full, github, gitlab, json_report, sarif
from perflint.report.view import View

RENDERERS = {
    "full": full.render,
    "concise": concise.render,
    "json": json_report.render,
    "github": github.render,
    "summary": github.summary,
    "sarif": sarif.render,
    "gitlab": gitlab.render,
}
HOSTILE = "x\n::error file=a,line=1::forged\r\x1b[2J\x9b\u202e ##[error]![i](u) <b> | %0A"
LAUNCH = "WORKERS=16\ntorchrun --nproc 4 \\\n  train.py\n"


@pytest.fixture
def view(monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    enter(
        {".git/HEAD": "", "my jobs/a,b.sh": LAUNCH, "n.ipynb": notebook("x\nload()")}, monkeypatch
    )
    count = label("my jobs/a,b.sh", "16", "16 workers")
    workers = finding(
        count,
        label("my jobs/a,b.sh", "4", "4 ranks"),
        fixes=(Fix("set WORKERS=3", False, (Edit(count.span, "3"),)),),
    )
    copies = finding(
        label("n.ipynb", "load()"),
        code="MEM003",
        severity=Severity.NOTE,
        evidence=Evidence(None, 1000, "bytes", 4, None),
    )
    return View(report(copies, workers, skipped=[Skipped(os.path.abspath("old.py"), "bad syntax")]))


def with_gap(shown, span, reason, name=""):
    job = Incomplete(span.path, name, (Gap(span, reason, "say more", Cause.COUNT),))
    return replace(shown, incomplete=[job])


@pytest.mark.parametrize("name", RENDERERS)
def test_every_format_says_where_and_why_a_job_is_incomplete(view, name):
    shown = View(with_gap(report(), label("my jobs/a,b.sh", "4").span, "ranks are unknown"))
    text = RENDERERS[name](shown)
    assert "ranks are unknown" in text
    assert "say more" in text
    assert re.search(r'b\.sh\\?:2\b|line=2|(line|Line|begin)": 2', text)
    assert shown.closing_line().endswith(": no findings, 1 job incomplete.")


def test_json(view):
    document = json.loads(json_report.render(view))
    copies, workers = document["findings"]
    assert (document["schema"], document["files_checked"]) == (1, 2)
    assert (
        document["hardware"].items() >= {"source": "profile", "memory_gib": 64, "gpus": 0}.items()
    )
    assert document["skipped"] == [{"path": "old.py", "reason": "bad syntax"}]
    place = {"path": "my jobs/a,b.sh", "line": 1, "column": 9, "end_line": 1, "end_column": 11}
    assert workers.items() >= {"name": "too-many-workers", "severity": "error", **place}.items()
    assert json.dumps(workers["evidence"]) == '{"demand": 68, "budget": 16, "unit": "threads"}'
    assert workers["related"][0].items() >= {"line": 2, "message": "4 ranks"}.items()
    assert workers["fix"]["edits"] == [{**place, "text": "3"}]
    assert "cell" not in workers
    assert (copies["line"], copies["cell"], copies["cell_line"], copies["fix"]) == (11, 2, 2, None)
    assert copies["evidence"].items() >= {"demand": None, "copies": 4}.items()


def test_annotations_are_relative_to_the_repository_from_any_folder(view, monkeypatch):
    monkeypatch.chdir("my jobs")
    error, note, skipped = github.render(view).splitlines()
    assert skipped.startswith("::warning title=perflint skipped,file=old.py,line=1,")
    assert error.startswith(
        "::error title=perflint CPU003 too-many-workers,file=my jobs/a%2Cb.sh,line=1,endLine=1,"
        "col=9,endColumn=10::64 loader workers compete for 16 CPUs%0Ademand: 4 ranks"
    )
    assert note.startswith(
        "::notice title=perflint MEM003 loaded-by-every-rank,file=n.ipynb,line=11"
    )


def test_without_git_annotations_are_relative_to_the_workspace(monkeypatch):
    enter({"sub/a.sh": LAUNCH}, monkeypatch)
    monkeypatch.setenv("GITHUB_WORKSPACE", os.getcwd())
    monkeypatch.chdir("sub")
    annotation = github.render(View(report(finding(label("a.sh", "4 \\\n  train.py")))))
    assert "file=sub/a.sh,line=2,endLine=3::" in annotation


def test_the_worst_come_first_and_the_summary_has_them_all(view):
    at = label("n.ipynb", "x")
    found = [finding(at, message=f"{n}x", evidence=Evidence(n, 1, "threads")) for n in range(2, 30)]
    many = View(report(*found))
    assert re.findall(r"::(\d+)x", github.render(many)) == [str(n) for n in range(29, 1, -1)]
    assert github.summary(many).count("**demand** 4 ranks x (1 trainer + 16 workers) = 68") == 28


def test_a_summary_that_github_would_drop_is_cut(view):
    found = [finding(label("n.ipynb", "x"), message="long " * 390)] * 600
    summary = github.summary(View(report(*found)))
    assert len(summary) < 2**20
    assert summary.endswith(f"{600 - summary.count('### ')} more are in the step's log.\n")


def test_sarif(view):
    (run,) = json.loads(sarif.render(view))["runs"]
    result = run["results"][1]
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert (result["ruleId"], rule["id"], result["level"]) == ("CPU003", "CPU003", "error")
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20jobs/a%2Cb.sh"
    assert place["region"] == {"startLine": 1, "startColumn": 9, "endLine": 1, "endColumn": 11}
    assert result["relatedLocations"][0]["message"] == {"text": "4 ranks"}
    assert result["message"]["text"].endswith("](1): 4 ranks")
    assert re.fullmatch(r"\w+:1", result["partialFingerprints"]["primaryLocationLineHash"])
    assert result["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {"deletedRegion": place["region"], "insertedContent": {"text": "3"}}
    ]


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="SARIF_SCHEMA names the OASIS schema")
def test_sarif_is_valid(view):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text(encoding="utf-8"))
    incomplete = with_gap(report(), label("n.ipynb", "x").span, "lost")
    for shown in (view, View(report()), View(incomplete)):
        jsonschema.validate(json.loads(sarif.render(shown)), schema)


def test_gitlab(view):
    note, error, skipped = json.loads(gitlab.render(view))
    assert (skipped["location"]["path"], skipped["severity"]) == ("old.py", "info")
    assert (note["severity"], error["severity"], error["check_name"]) == (
        "info",
        "critical",
        "CPU003",
    )
    assert error["location"] == {"path": "my jobs/a,b.sh", "lines": {"begin": 1, "end": 1}}


def test_fingerprints_are_distinct_and_survive_edits_elsewhere(monkeypatch):
    def fingerprints():
        twins = report(*(finding(label("a.py", "Pool", occurrence=n)) for n in (0, 1)))
        return [issue["fingerprint"] for issue in json.loads(gitlab.render(View(twins)))]

    enter({"a.py": "Pool(16)\nPool(16)\n"}, monkeypatch)
    before = fingerprints()
    write(".", {"a.py": "import x\nif x:\n    Pool(32)  # more\n    Pool(16)\n"})
    assert fingerprints() == before
    assert len(set(before)) == 2


@pytest.mark.parametrize("name", RENDERERS)
def test_checked_text_stays_text(monkeypatch, name):
    path = "::error::" + HOSTILE
    enter({path: ("f(16)  # " + HOSTILE.replace("\n", "").replace("\r", "")).encode()}, monkeypatch)
    texts = dict.fromkeys(("message", "demand", "budget", "advice"), HOSTILE)
    found = finding(label(path, "16", HOSTILE), assumptions=(HOSTILE,), **texts)
    shown = report(found, skipped=[Skipped(os.path.abspath(path), HOSTILE)])
    text = RENDERERS[name](View(with_gap(shown, found.primary.span, HOSTILE, HOSTILE)))
    assert "forged" in text
    assert not set(text) & set("\r\x1b\x9b\u202e")
    commands = re.findall(r"(?m)^\s*::\w.*", text)
    assert len(commands) == (3 if name == "github" else 0)
    if name == "github":
        assert "%250A" in text
    elif name == "summary":
        assert not re.search(r"(?<!\\)[\[<|]", text)
    else:
        assert "##[" not in text


@pytest.mark.parametrize("name", RENDERERS)
def test_secrets_appear_nowhere(monkeypatch, name):
    line = "export HF=hunter2 N=16"
    enter({"a.sh": f"{line}\nrun --token \\\n  hunter2 -j 4\n"}, monkeypatch)
    at = label("a.sh", "16", f"set by `{line}`")
    found = finding(
        at,
        label("a.sh", "4"),
        assumptions=("started as `run --api-key hunter2`",),
        fixes=(Fix(f"move {line}", True, (Edit(at.span, line),)),),
        **dict.fromkeys(("message", "demand", "budget", "advice"), line),
    )
    shown = report(found, skipped=[Skipped(at.span.path, line)])
    text = RENDERERS[name](View(with_gap(shown, at.span, line, line)))
    assert "N=16" in text
    assert "hunter2" not in text
