"""Which jobs a call traces, and which files it answers for."""

import os

import pytest
import support

import perflint
from perflint.trace.roots import outermost

TRAIN = """
    import argparse
    from torch.utils.data import DataLoader
    from lib.data import samples

    parser = argparse.ArgumentParser()
    parser.add_argument("--workers", type=int, default=2)
    for batch in DataLoader(samples(), num_workers=parser.parse_args().workers):
        pass
"""
LIBRARY = """
    import gc

    def samples():
        return range(100)

    def unused(loader, model):
        for batch in loader:
            model(batch).backward()
            gc.collect()
"""
THREADS = "import torch\ntorch.set_num_threads(64)\n"
PROJECT = {
    "pyproject.toml": "",
    "jobs/run.sh": "source jobs/env.sh\npython src/train.py --workers $WORKERS\n",
    "jobs/env.sh": "export WORKERS=64\n",
    "src/train.py": TRAIN,
    "src/lib/__init__.py": "",
    "src/lib/data.py": "def samples():\n    return range(100)\n",
    "other/threads.py": THREADS,
    "README.md": "",
}


def places(findings):
    return [(finding.code, support.where(finding.primary.span)) for finding in findings]


def entries(files, **arguments):
    return sorted(support.name_of(job.entry) for job in support.jobs(files, **arguments))


def check(*paths, **options):
    return perflint.check(paths, hardware=support.machine(), processes=1, **options)


def test_what_is_sourced_or_launched_is_no_job_of_its_own():
    assert entries(PROJECT) == ["jobs/run.sh", "other/threads.py"]


@pytest.mark.parametrize(
    "path", ["jobs/run.sh", "jobs/env.sh", "src/train.py", "src/lib/data.py", "src", "src/lib"]
)
def test_any_file_of_a_job_gives_its_findings_and_no_other_jobs(path):
    report = support.report(PROJECT, paths=[path])
    assert places(report.findings) == [("CPU003", "jobs/env.sh:1")]
    assert report.jobs_checked == 1


def test_a_job_is_reported_once_however_many_of_its_files_are_named():
    report = support.report(PROJECT, paths=["jobs/run.sh", "src", "src/train.py", "jobs/env.sh"])
    assert (len(report.findings), report.jobs_checked, report.files_checked) == (1, 1, 5)


def test_one_file_does_not_trace_the_rest(monkeypatch):
    monkeypatch.chdir(support.project(PROJECT))
    totals = []
    check("README.md", progress=lambda done, total: totals.append(total))
    assert totals == []
    check("other/threads.py", progress=lambda done, total: totals.append(total))
    assert totals[-1] == 3  # its survey, its job and its functions


def test_the_jobs_setting_launches_a_script():
    files = {name: text for name, text in PROJECT.items() if name.startswith("src/")}
    found = support.check(files, paths=["src/train.py"], jobs=["python src/train.py --workers 64"])
    assert places(found) == [("CPU003", "perflint.toml:1")]


def test_a_script_that_another_script_starts_is_not_judged_on_its_defaults():
    files = {
        "sweep.py": "import subprocess\nsubprocess.run(['python', 'fit.py', '2'])\n",
        "fit.py": "import sys, torch\ntorch.set_num_threads(int(sys.argv[1]))\n",
    }
    assert entries(files) == entries(files, paths=["fit.py"]) == ["sweep.py"]


def test_a_function_that_no_job_calls_is_checked_only_in_the_named_files():
    files = {**PROJECT, "src/lib/data.py": LIBRARY, "jobs/env.sh": "WORKERS=2\n"}
    assert [at for _, at in places(support.check(files, paths=["src"]))] == ["src/lib/data.py:9"]
    assert support.check(files, paths=["src/train.py"]) == []


@pytest.mark.parametrize(
    ("launched", "standing"),
    [
        ({"a": "b", "b": "c", "c": ""}, "ac"),  # within a, b does not start c
        ({"a": "bc", "b": "c", "c": ""}, "a"),
        ({"a": "ab", "b": "ab"}, "a"),
        ({"a": "a", "b": ""}, "ab"),
    ],
)
def test_which_launch_files_stand(launched, standing):
    assert outermost({path: set(others) for path, others in launched.items()}) == set(standing)


def test_a_deleted_file_is_answered_by_the_jobs_that_look_for_it(monkeypatch):
    launch = """
        WORKERS=64
        if [ -f local.sh ]; then . ./local.sh; fi
        python src/train.py --workers $WORKERS
    """
    root = support.project({**PROJECT, "jobs/run.sh": launch, "local.sh": "WORKERS=2\n"})
    support.commit(root)
    monkeypatch.chdir(root)
    assert check("local.sh").findings == []
    os.remove("local.sh")
    assert places(check("local.sh").findings) == [("CPU003", "jobs/run.sh:1")]
    with pytest.raises(perflint.PerflintError, match=r"never\.sh: no such file"):
        check("never.sh")


def test_an_ignored_env_file_still_belongs_to_its_job():
    launch = "source .env\npython src/train.py --workers $WORKERS\n"
    files = {**PROJECT, ".gitignore": ".env", ".env": "WORKERS=64\n", "jobs/run.sh": launch}
    assert places(support.check(files, paths=[".env"])) == [("CPU003", ".env:1")]


@pytest.mark.parametrize("path", [".", "vendor/a.py", "runs/a.py", "py/bin/a.py", "vendor"])
def test_excluded_and_ignored_files_stay_out_even_when_named(path):
    files = dict.fromkeys(["vendor/a.py", "runs/a.py", "py/bin/a.py"], THREADS)
    files |= {".gitignore": "runs/", "py/pyvenv.cfg": "", "vendor/perflint.toml": "broken ["}
    if path.startswith("vendor"):
        del files["vendor/perflint.toml"]
    report = support.report(files, paths=[path], exclude=["vendor/"])
    assert (report.findings, report.files_checked) == ([], 0)
    explained = [*report.excluded, *(path for path, _ in report.skipped)]
    assert list(map(support.name_of, explained)) == ([] if path == "." else [path])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("local.sh", "python src/train.py\n", "git ignores it"),
        ("flow.yaml", "step:\n  cmd: python -u src/train.py --workers 9\n", "line 2 starts"),
        ("flow.json", '{"argv": ["torchrun", "src/train.py"]}', "line 1 starts"),
        ("rates.yaml", "# python src/train.py\nrate: 0.1\n", None),
        ("notes.md", "python src/train.py\n", None),
    ],
)
def test_a_named_file_that_no_job_reads_is_explained_if_it_starts_one(name, text, cause):
    report = support.report({**PROJECT, ".gitignore": "local.sh", name: text}, paths=[name])
    assert [reason[: len(cause)] for _, reason in report.skipped] == ([cause] if cause else [])


def test_an_ignored_folder_that_is_named_is_a_project_of_its_own():
    files = {"pyproject.toml": "", ".gitignore": "runs/", "runs/a.py": THREADS}
    assert places(support.check(files, paths=["runs"])) == [("CPU001", "runs/a.py:2")]


def test_a_link_is_not_checked_twice(monkeypatch):
    monkeypatch.chdir(support.project({"a.py": THREADS}))
    os.symlink("a.py", "b.py")
    assert places(check(".").findings) == places(check("b.py").findings) == [("CPU001", "a.py:2")]


def test_malformed_files_are_listed_only_if_they_are_being_checked():
    broken = {"old/a.py": "print 'no keywords'\n", "old/b.yaml": "a: [", "old/c.ipynb": "{"}
    report = support.report({**PROJECT, **broken, "chart.yaml": "{{- if .x }}\na: ["})
    assert [support.name_of(path) for path, _ in report.skipped] == list(broken)
    assert len(report.findings) == 2
    assert support.report({**PROJECT, **broken}, paths=["src"]).skipped == []


MONOREPO = {
    "small/pyproject.toml": '[tool.perflint]\nhardware = "node.yaml"',
    "small/node.yaml": "{physical_cores: 4, logical_cpus: 4, memory_gib: 8}",
    "large/pyproject.toml": '[tool.perflint]\nhardware = "node.yaml"',
    "large/node.yaml": "{physical_cores: 64, logical_cpus: 64, memory_gib: 8}",
    "lax/pyproject.toml": '[tool.perflint]\nhardware = "../small/node.yaml"\nignore = ["CPU"]',
    **{f"{name}/fit.py": THREADS for name in ("small", "large", "lax")},
}


@pytest.mark.parametrize(
    "paths", [["."], ["large", "lax", "small"], ["small/pyproject.toml"], ["small/node.yaml"]]
)
def test_each_project_of_a_monorepo_has_its_own_settings(paths, monkeypatch):
    monkeypatch.chdir(root := support.project(MONOREPO))
    support.commit(root)
    found = perflint.check(paths, processes=1).findings
    assert places(found) == [("CPU001", "small/fit.py:2")]
    assert found[0].evidence.budget == 4


def test_a_launch_from_the_top_has_the_sizes_of_the_project_that_it_starts():
    files = {
        "run.sh": "torchrun --nproc-per-node 4 b/fit.py\n",
        "a/perflint.toml": 'sizes = {"x.npy" = "1 GiB"}',
        "b/perflint.toml": 'sizes = {"x.npy" = "40 GiB"}',
        "b/fit.py": "import numpy\nx = numpy.load('x.npy')\nprint(x.sum())\n",
    }
    assert [finding.evidence.bytes_per_copy for finding in support.check(files)] == [40 * 2**30]
