"""Containers with no command, whose image the project does not build."""

import pytest
from support import jobs
from training import NODE, evidence

from perflint.core.incomplete import incomplete


def pod(fields, image="acme/fit", limits="cpu: 4"):
    container = f"{{image: {image}, resources: {{limits: {{{limits}}}}}, {fields}}}"
    return {"pod.yaml": f"apiVersion: v1\nkind: Pod\nspec: {{containers: [{container}]}}"}


@pytest.mark.parametrize(
    ("files", "demand"),
    [
        (pod("env: [{name: OMP_NUM_THREADS, value: '32'}]"), 32),
        (pod("args: [--dataloader_num_workers, '32']"), 33),
        (pod("args: [--model, m, --tensor-parallel-size, '8']", "vllm/vllm-openai:latest"), 8),
        ({"go.sh": "docker run --cpus 4 -e OMP_NUM_THREADS=32 acme/fit"}, 32),
    ],
)
def test_what_the_container_states_counts(files, demand):
    assert evidence(files) == [(demand, 4)]


def test_one_with_a_gpu_is_an_incomplete_job():
    (job,) = jobs(pod("name: fit", limits="nvidia.com/gpu: 1"), NODE)
    assert incomplete(job).gaps[0].reason == "what the image fit runs is not known"


def test_a_sidecar_is_no_job():
    assert jobs(pod("args: [--port, '6379']", "redis"), NODE) == []
