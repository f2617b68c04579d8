import pytest
from support import jobs, where
from training import NODE, TRAIN, crowding, evidence

RAY_JOB = """
    apiVersion: ray.io/v1
    kind: RayJob
    spec:
      entrypoint: LINE
      runtimeEnvYAML: |
        env_vars:
          N: "64"
      rayClusterSpec:
        headGroupSpec:
          template:
            spec:
              containers:
                - image: acme/fit
                  resources: {limits: {cpu: 4, memory: 8Gi}}
        workerGroupSpecs: [{replicas: 2}]
"""


def test_a_ray_jobs_entry_point_runs_in_the_head_pod():
    files = {"job.yaml": RAY_JOB.replace("LINE", "python train.py --workers $N")}
    (finding,) = crowding(files)
    assert (finding.evidence.demand, finding.evidence.budget) == (65, 4)
    assert where(finding.primary.span) == "job.yaml:7"
    (job,) = jobs({**files, "train.py": TRAIN})
    assert job.resources.shm.amount == 8 * 2**30


@pytest.mark.parametrize(("workers", "expected"), [(32, []), (200, [(201, 96)])])
def test_what_ray_places_is_outside_the_head_pods_limits(workers, expected):
    line = f"python -m verl.trainer.main_ppo data.dataloader_num_workers={workers}"
    assert evidence({"job.yaml": RAY_JOB.replace("LINE", line)}) == expected


def train_job(trainer):
    return f"""
        apiVersion: trainer.kubeflow.org/v1alpha1
        kind: TrainJob
        spec:
          runtimeRef: {{name: torch}}
          trainer: {{image: acme/fit, {trainer}}}
    """


RUNTIME = """
    apiVersion: trainer.kubeflow.org/v1alpha1
    kind: ClusterTrainingRuntime
    metadata: {name: torch}
    spec:
      mlPolicy: {torch: {numProcPerNode: 2}}
      template:
        spec:
          replicatedJobs:
            - name: node
              template:
                spec:
                  template:
                    spec:
                      containers:
                        - {name: node, command: [torchrun], resources: {limits: {cpu: 12}}}
"""


@pytest.mark.parametrize(
    ("trainer", "demand"),
    [
        ("resourcesPerNode: {limits: {cpu: 16, nvidia.com/gpu: 4}}", 4 * 33),
        ("numProcPerNode: 2, resourcesPerNode: {limits: {cpu: 16, nvidia.com/gpu: 4}}", 2 * 33),
        ("resourcesPerNode: {requests: {cpu: 3}, limits: {cpu: 16}}", 3 * 33),
    ],
)
def test_a_train_job_has_a_rank_for_each_gpu_or_cpu(trainer, demand):
    files = {"job.yaml": train_job(f"command: [torchrun, train.py, --workers=32], {trainer}")}
    assert evidence(files) == [(demand, 16)]
    (job,) = jobs({**files, "train.py": TRAIN}, NODE)
    assert job.resources.shm is None


def test_a_train_job_builds_on_its_runtime():
    files = {"job.yaml": train_job("args: [train.py, --workers=32]"), "runtime.yaml": RUNTIME}
    assert evidence(files) == [(2 * 33, 12)]


def test_a_script_may_come_from_a_config_map():
    mount = "\n                  volumeMounts: [{name: code, mountPath: /code}]"
    volume = "\n              volumes: [{name: code, configMap: {name: scripts}}]"
    job = RAY_JOB.replace("8Gi}}", "8Gi}}" + mount + volume)
    scripts = "kind: ConfigMap\nmetadata: {name: scripts}\ndata:\n  fit.py: |" + TRAIN
    files = {"job.yaml": job.replace("LINE", "python /code/fit.py --workers 32"), "c.yaml": scripts}
    assert evidence(files) == [(33, 4)]
