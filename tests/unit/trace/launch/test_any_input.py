"""No script or manifest may crash a run or keep it from ending."""

import os

import pytest
from launches import start, starts, traced, tracing_of
from support import marked, report

from perflint.trace.launch import entry

HOSTILE = {
    "sources itself": "source run.sh",
    "runs itself": "bash run.sh & nohup bash run.sh; sbatch run.sh",
    "recursion": "f() { f | f & f; }; f",
    "mutual recursion": "f() { g; g; }; g() { f; f; }; f",
    "eval of itself": 'C=\'eval "$C"\'; eval "$C"',
    "endless loop": "while true; do while :; do for ((;;)); do :; done; done; done",
    "doubling": 'x=a; for i in {1..200}; do x=$x$x; y+=("${y[@]}" 1); done',
    "doubling by substitution": "x=aa; for i in {1..200}; do x=${x//a/aa}; done",
    "doubling arguments": 'set -- a; for i in {1..200}; do set -- "$@" "$@"; done',
    "powers": "x=$((9**9**9**9)); y=$((1/0)); z=$((1<<99999999))",
    "braces": "echo " + "{a,b}" * 60 + " {1..999999999999}",
    "a costly pattern": "x=" + "a" * 900 + "; echo ${x//*a*a*a*a*a*a*b/c} ${x##*a*a*a*a*a*b}",
    "many branches": "".join(f'if p; then A="$A -{i}"; fi\n' for i in range(200)) + "run $A",
    "long chain": "true" + " && true" * 3000,
    "wrappers": "nice " * 3000 + "true",
    "a huge number": "x=" + "9" * 6000 + "; seq $x; echo $((x+1)) {1..$x}; shift $x",
}


@pytest.mark.parametrize("script", HOSTILE.values(), ids=HOSTILE)
def test_the_rest_is_still_traced(script):
    assert [each.args for each in starts(f"python train.py 1\n{script}\n")][:1] == [["1"]]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo 1\nif true; then\npython train.py\n", "syntax error at line 2"),
        ("( " * 600 + "x" + " )" * 600, "nested"),
        ("echo " + "$(" * 600 + "x" + ")" * 600, "nested"),
        ("echo " + "${x:-" * 600 + "}" * 600, "nested"),
        ("echo x\n" * 200_000, "more than 1,000,000 characters"),
    ],
    ids=["syntax", "subshells", "substitutions", "defaults", "size"],
)
def test_a_refusal_names_its_cause(script, reason):
    (said,) = traced(script).files.skipped.values()
    assert reason in said


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
        lambda text: text.replace(" ", "\t").encode(),
        lambda text: text.replace(" ", "\xa0").encode(),
    ],
)
def test_files_as_people_save_them(saved):
    text = "#!/bin/bash\n#SBATCH -c 4\necho é; W=16\npython train.py \\\n --workers $W\n"
    found = start({"run.sh": saved(text)})
    assert (found.limit("cpuset"), marked(found.command.argv[-1].origin.span)) == (4, "16")


def test_scripts_that_multiply_are_cut_short():
    files = {f"{level}.sh": f"nohup bash {level + 1}.sh\n" * 12 for level in range(8)}
    (said,) = traced(files).files.skipped.values()
    assert "over 3,000 commands" in said


def test_a_file_outside_the_project_is_not_read(tmp_path):
    (tmp_path / "env.sh").write_text("W=8")
    assert start(f"source {tmp_path}/env.sh\npython train.py $W").args == [None]


@pytest.mark.parametrize(
    "text",
    [
        "services: 3",
        "services: {a: 1, b: [], c: {build: [], command: {x: 1}, extends: c, environment: 3}}",
        "apiVersion: v1\ncontainers: [1, {env: [1, {}], command: x, volumeMounts: 1}]",
    ],
)
def test_manifests_of_the_wrong_shape(text):
    assert traced({"compose.yaml": text}).jobs == []


@pytest.mark.parametrize(
    ("name", "text", "is_one"),
    [
        ("submit", "#!/usr/bin/env bash\n", True),
        ("fit.job", "#SBATCH -c 1\n", True),
        ("Dockerfile.gpu", "FROM x", True),
        ("stack.yml", "services:\n  a:\n    image: x", True),
        ("tool", "#!/usr/bin/env python\n", False),
        ("dockerfile_utils.py", "", False),
        ("test_gunicorn.py", "workers = 1", False),
        ("config.yaml", "services:\n  - a", False),
    ],
)
def test_which_files_are_launch_files(name, text, is_one):
    files = tracing_of({name: text}).files
    assert entry.is_launch_file(os.path.join(files.root, name), files) == is_one


@pytest.mark.parametrize("ending", [" \\", " \\\n", "\\\n"])
def test_a_script_may_end_in_a_backslash(ending):
    project = {
        "run.sh": "python train.py \\\n    --workers 64" + ending,
        "train.py": """
            import argparse, multiprocessing
            parser = argparse.ArgumentParser()
            parser.add_argument("--workers", type=int, default=1)
            multiprocessing.Pool(parser.parse_args().workers).map(work, range(999))
        """,
    }
    outcome = report(project)
    assert not outcome.skipped
    assert [marked(finding.primary.span) for finding in outcome.findings] == ["64"]
