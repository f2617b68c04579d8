from dataclasses import replace

import pytest
from support import check, jobs, marked, where
from training import LAPTOP, TRAIN, crowding, evidence

from perflint.core.finding import Severity
from perflint.core.incomplete import incomplete


def task(resources="{accelerators: 'A100:8'}", workers=64):
    return f"""
        resources: {resources}
        envs:
          WORKERS: {workers}
        run: |
          torchrun --nproc-per-node $SKYPILOT_NUM_GPUS_PER_NODE train.py --workers $WORKERS
    """


def test_a_task_runs_with_its_variables():
    (finding,) = crowding({"task.yaml": task()})
    assert (where(finding.primary.span), marked(finding.primary.span)) == ("task.yaml:3", "64")
    assert crowding({"task.yaml": task(workers=8)}) == []


@pytest.mark.parametrize(
    ("resources", "ranks"),
    [
        ("{accelerators: {A100: 4}}", 4),
        ("{accelerators: {A100:4, H100:4}}", 4),
        ("{accelerators: ['L4:2', 'A100:8']}", 2),
        ("{any_of: [{accelerators: 'L4:4'}, {accelerators: 'T4:4'}]}", 4),
        ("{accelerators: H100}", 1),
    ],
)
def test_accelerators_give_the_gpus(resources, ranks):
    assert evidence({"task.yaml": task(resources, 200)}) == [(ranks * 201, 96)]


def test_the_command_line_outranks_the_file():
    files = {"task.yaml": task(), "go.sh": "sky launch -y task.yaml --env WORKERS=8"}
    assert crowding(files) == []
    files["go.sh"] = "sky jobs launch --gpus A100:2 task.yaml --env WORKERS=100"
    assert evidence(files) == [(202, 96)]


def test_a_required_variable_is_unknown():
    (job,) = jobs({"task.yaml": task(workers="null"), "train.py": TRAIN}, paths=["task.yaml"])
    assert "WORKERS" in incomplete(job).gaps[0].reason


def test_an_instance_type_outranks_only_the_probe():
    files = {"task.yaml": task("{instance_type: g5.12xlarge}", 32)}
    assert evidence(files, LAPTOP) == [(4 * 33, 48)]
    assert evidence(files) == [(8 * 33, 96)]
    assert evidence(files, replace(LAPTOP, name="live", gpus=1)) == [(33, 8)]


def test_an_exact_count_of_cpus_is_the_machine():
    assert evidence({"task.yaml": task("{accelerators: L4, cpus: 16}")}, LAPTOP) == [(65, 16)]


@pytest.mark.parametrize("resources", ["{accelerators: L4, cpus: 16+}", "{instance_type: z9.huge}"])
def test_a_machine_of_unknown_size_is_not_the_laptop(resources):
    found = check({"task.yaml": task(resources), "train.py": TRAIN}, replace(LAPTOP, gpus=1))
    assert [finding.severity for finding in found] == [Severity.NOTE]


def test_another_tools_run_key_is_no_task():
    assert crowding({"ci.yaml": "image: x\nenvs: {}\nrun: python train.py --workers 200"}) == []
