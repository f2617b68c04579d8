"""Programs that are not in the project, on 8 GPUs and 96 CPUs."""

import pytest
from support import check, machine, marked, report, where

from perflint.core.finding import Severity

NODE = machine(cores=48, cpus=96, gpus=8)
RANKS = "torchrun --nproc_per_node 8 -m acme.run"
EIGHT_LOADERS = 8 * (1 + 64)


def warnings(line, **files):
    named = {name.replace("__", "/") + ".yaml": text for name, text in files.items()}
    found = check({"run.sh": f"#!/bin/bash\n{line}\n", **named}, NODE)
    return [finding for finding in found if finding.severity > Severity.NOTE]


def demands(line, **files):
    return [finding.evidence.demand for finding in warnings(line, **files)]


@pytest.mark.parametrize(
    "words",
    [
        "--dataloader_num_workers 64",
        "--num-workers=64",
        "--workers 64",
        "data.workers_per_gpu=64",
        "+datamodule.numWorkers=64",
        "--opts DATALOADER.NUM_WORKERS 64",
        "--data.train.num_workers 16 --data.val.num_workers 64",
    ],
)
def test_a_count_on_the_line_is_started_by_each_rank(words):
    assert demands(f"{RANKS} {words}") == [EIGHT_LOADERS]


def test_the_finding_marks_the_key_and_prints_the_assumption():
    (finding,) = warnings(f"{RANKS} sft.yaml", sft="lr: 1\ndata:\n  num_workers: 64\n")
    assert (where(finding.primary.span), marked(finding.primary.span)) == ("sft.yaml:3", "64")
    assert any("data.num_workers is taken to size" in each for each in finding.assumptions)


@pytest.mark.parametrize(
    ("words", "files"),
    [
        ("--config a.yaml", {"a": "_base_: [b.yaml]", "b": "data: {workers: 64}"}),
        ("a.yaml", {"a": "n: 64\nloader: {num_workers: '${n}'}"}),
        (
            "--config-name a data=big",
            {
                "conf__a": "defaults: [{data: small}]",
                "conf__data__small": "num_workers: 2",
                "conf__data__big": "num_workers: 64",
            },
        ),
        ("a.yaml lr=$RATE", {"a": "dataloader_num_workers: 64"}),
        ("a.yaml data.val.num_workers=2", {"a": "data: {train: {num_workers: 64}}"}),
    ],
)
def test_a_count_in_a_named_config(words, files):
    assert demands(f"RATE=$(pick)\n{RANKS} {words}", **files) == [EIGHT_LOADERS]


@pytest.mark.parametrize(
    ("words", "files"),
    [
        ("a.yaml data.num_workers=4", {"a": "data: {num_workers: 64}"}),
        ("a.yaml --data.num_workers 4", {"a": "data: {init_args: {num_workers: 64}}"}),
        ("a.yaml --workers 4", {"a": "data: {num_workers: 64}"}),
        ("a.yaml data.num_workers=$(pick)", {"a": "data: {num_workers: 64}"}),
        ("a.yaml", {"a": "extends: b.yaml\ndata: {workers: 4}", "b": "data: {workers: 64}"}),
        ("a.yaml", {"a": "lr: 1", "b": "dataloader_num_workers: 64"}),
        ("--save_config a.yaml", {"a": "dataloader_num_workers: 64"}),
        ("a.yaml", {"a": "scaling_config: {num_workers: 64}"}),
        ("a.yaml", {"a": "env: Pong\nnum_workers: 64\nbatch_size: 32"}),
        ("a.yaml", {"a": "small: {data: {workers: 2}}\nlarge: {data: {workers: 64}}"}),
        ("--preprocessing_num_workers 64", {}),
    ],
)
def test_a_key_that_is_overridden_never_loaded_or_for_something_else_is_quiet(words, files):
    assert demands(f"{RANKS} {words}", **files) == []


def test_an_unknown_command_that_trains_has_the_ranks_that_its_config_states():
    recipe = "trainer: {devices: 8}\ndata: {num_workers: 64}"
    assert demands("acme fit a.yaml", a=recipe) == [EIGHT_LOADERS]
    assert demands("acme --config a.yaml", a=recipe) == [EIGHT_LOADERS]
    assert demands("acme sft --num_processes 8 --dataloader_num_workers 64") == [EIGHT_LOADERS]
    assert demands("acme fit a.yaml --trainer.devices 0,1", a=recipe) == [2 * 65]


@pytest.mark.parametrize("line", ["cat a.yaml", "acme lint a.yaml", "fetch --num_workers 256"])
def test_a_command_that_does_not_train_is_left_alone(line):
    assert demands(line, a="dataloader_num_workers: 256") == []


def test_ranks_keep_their_thread_variables():
    assert demands(f"OMP_NUM_THREADS=64 {RANKS}") == [8 * 64]
    assert demands("OMP_NUM_THREADS=64 torchrun --nproc_per_node 8 gone.py") == [8 * 64]
    assert demands(f"OMP_NUM_THREADS=4 {RANKS}") == []
    assert demands("OMP_NUM_THREADS=256 python -m pip list") == []


def test_ranks_count_by_themselves():
    assert demands("torchrun --nproc_per_node 200 -m acme.run") == [200]


FIT = """
    #!/usr/bin/env python
    import sys
    from torch.utils.data import DataLoader

    def main():
        for batch in DataLoader([], num_workers=int(sys.argv[1])):
            pass

    if __name__ == "__main__":
        main()
"""


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[project.scripts]\ngo = "acme:main"', "acme.py": FIT},
        {"setup.py": 'setup(scripts=["tools/go"])', "tools/go": FIT},
    ],
)
@pytest.mark.parametrize("spelt", ["$(which go)", "--no-python go", "/opt/env/bin/go"])
def test_ranks_run_a_command_that_the_project_installs(files, spelt):
    found = check({**files, "run.sh": f"torchrun --nproc_per_node 8 {spelt} 64"}, NODE)
    assert [f.evidence.demand for f in found if f.severity > Severity.NOTE] == [EIGHT_LOADERS]


@pytest.mark.parametrize(
    "line",
    [
        "acme run --nproc_per_node 8 tools/fit.py 64",
        "python -m acme.distributed.launch --gpus=0,1,2,3,4,5,6,7 tools/fit.py 64",
        "torchrun --nproc_per_node 8 runs/first/code/tools/fit.py 64",
    ],
)
def test_a_script_is_followed_under_an_unknown_launcher_and_in_a_copy(line):
    found = check({"tools/fit.py": FIT, "run.sh": line}, NODE, ["run.sh"])
    assert [f.evidence.demand for f in found if f.severity > Severity.NOTE] == [EIGHT_LOADERS]


def test_a_module_that_stands_in_is_incomplete():
    (job,) = report({"run.sh": f"{RANKS} --num_workers 2"}, NODE).incomplete
    assert "the module `acme.run` is not in the project" in [gap.reason for gap in job.gaps]


def test_a_module_may_lie_beside_its_package():
    files = {"acme/__init__.py": "", "tools/fit.py": FIT, "run.sh": "python -m acme.tools.fit 200"}
    assert [finding.evidence.demand for finding in check(files, NODE, ["run.sh"])] == [201]
