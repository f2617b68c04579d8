import json
import re
from importlib import metadata

import pytest
import yaml
from commands import perflint
from support import write

from perflint.models.rules import rule_codes


def test_version_and_help():
    assert perflint("--version") == (0, f"perflint {metadata.version('perflint-ml')}\n", "")
    status, out, _ = perflint("-h")
    assert status == 0
    assert re.findall(r"(?m)^  (\w+)  ", out) == [
        "check",
        "completion",
        "plan",
        "probe",
        "report",
        "rule",
        "server",
        "tune",
        "watch",
    ]


@pytest.mark.parametrize("name", ["yaml", "json"])
def test_a_printed_profile_serves_as_hardware(name):
    profile = perflint("probe", "--output-format", name).out
    write(".", {"here": profile})
    report = json.loads(perflint("check", "--hardware", "here", "--output-format", "json").out)
    assert report["hardware"].items() >= (yaml.safe_load(profile) | {"source": "profile"}).items()


def test_the_named_machines_are_listed():
    assert re.search(
        r"aws-p4d.24xlarge +48 +96 +1,152 GiB +8 x A100", perflint("probe", "--list").out
    )
    as_json, as_yaml = (
        perflint("probe", "--list", "--output-format", f).out for f in ("json", "yaml")
    )
    assert json.loads(as_json) == yaml.safe_load(as_yaml)


def test_rules_are_listed_and_explained():
    assert [line.split()[0] for line in perflint("rule").out.splitlines()] == rule_codes()
    assert {line[:3] for line in perflint("rule", "mem").out.splitlines()} == {"MEM"}
    explained = perflint("rule", "cpu001")
    assert explained == perflint("rule", "threads-above-cores")
    assert explained.out.startswith("CPU001 threads-above-cores\n")
    assert "Instead:" in explained.out


def test_a_plan_as_json():
    status, out, _ = perflint("plan", "train.py", "--output-format", "json")
    document = json.loads(out)
    assert (status, document["schema"], document["hardware"]["physical_cores"]) == (0, 1, 8)
    (job,) = document["jobs"]
    assert (job["entry"], job["cpu"]["demand"]) == ("train.py", 12)


def test_process_counts_may_be_ranges():
    ranged = perflint("plan", "--processes", "3-5,8")
    assert ranged.status == 0
    assert ranged == perflint("plan", "--processes", "3, 4, 5, 8")
    assert ranged != perflint("plan", "--processes", "3,5,8")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("perflint pr", "plain,probe"),
        ("perflint check --hardware aws-p5.48", "plain,aws-p5.48xlarge"),
        ("perflint rule sup", "plain,SUP001"),
    ],
)
def test_completion(monkeypatch, capfd, typed, offered):
    from perflint.cli import main

    assert "_PERFLINT_COMPLETE=zsh_complete" in perflint("completion", "zsh").out
    monkeypatch.setenv("_PERFLINT_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    with pytest.raises(SystemExit):
        main([])
    assert capfd.readouterr().out.split() == [offered]
