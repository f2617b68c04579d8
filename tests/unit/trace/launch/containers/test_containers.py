import textwrap

import pytest
from launches import start, starts, traced
from support import marked, where

MIB, GIB = 2**20, 2**30
IMAGE = "FROM python:3.11\nENV OMP_NUM_THREADS=2\nWORKDIR /app\nCOPY . .\nCMD python train.py 1\n"


def test_stages_arguments_and_copies():
    found = start(
        {
            "docker/Dockerfile": """
                ARG THREADS=3
                FROM python AS base
                ARG THREADS
                ENV OMP_NUM_THREADS=$THREADS \\
                    # the loader's
                    WORKERS="5"
                RUN <<EOF
                ENV WORKERS=9
                EOF
                FROM python AS unused
                ENV MKL_NUM_THREADS 7
                FROM base
                workdir /srv
                COPY --chown=1 src/ ./
                ENTRYPOINT ["python", "fit.py"]
                CMD ["--workers", "6"]
            """,
            "src/fit.py": "",
            "old/fit.py": "",
        }
    )
    assert found.target.name.endswith("/src/fit.py")
    assert [found.env(n) for n in ("OMP_NUM_THREADS", "WORKERS", "MKL_NUM_THREADS")] == [
        "3",
        "5",
        None,
    ]
    assert where(found.command.env.get("OMP_NUM_THREADS").origin.span) == "docker/Dockerfile:1"
    assert marked(found.command.argv[2].origin.span) == "6"
    assert (found.limit("shm"), found.limit("quota")) == (None, None)


def test_an_entry_script_passes_on_the_command():
    image = """
        FROM x
        COPY go.sh /usr/local/bin/
        ENTRYPOINT ["tini", "--", "go.sh"]
        CMD ["python", "train.py"]
    """
    files = {"Dockerfile": image, "go.sh": 'export OMP_NUM_THREADS=$(nproc)\nexec "$@"'}
    assert start(files).env("OMP_NUM_THREADS") == "32"


@pytest.mark.parametrize(
    ("options", "kind", "amount"),
    [
        ("-it --rm", "shm", 64 * MIB),
        ("--shm-size 8g", "shm", 8 * GIB),
        ("--shm-size=512MB", "shm", 512 * MIB),
        ("--ipc=host", "shm", None),
        ("-v /dev/shm:/dev/shm", "shm", None),
        ("$DOCKER_ARGS", "shm", None),
        ("--cpus=1.5", "quota", 1.5),
        ("--cpu-quota 50000 --cpu-period 25000", "quota", 2),
        ("--cpu-shares 512", "quota", None),
        ("--cpuset-cpus 0-3,6", "cpuset", 5),
        ("-m 4g", "memory", 4 * GIB),
        ("--gpus '\"device=0,1\"'", "gpus", 2),
    ],
)
def test_docker_run_limits(options, kind, amount):
    assert (
        start({"run.sh": f"docker run {options} mine", "Dockerfile": IMAGE}).limit(kind) == amount
    )


def test_docker_run_variables_and_command():
    script = "export A=1 B=2\ndocker run -e A -e OMP_NUM_THREADS=4 mine python other.py"
    tracing = traced({"run.sh": script, "Dockerfile": IMAGE})
    (found,) = tracing.languages.starts
    assert (found.name, [found.env(n) for n in ("A", "B", "OMP_NUM_THREADS")]) == (
        "other.py",
        ["1", None, "4"],
    )
    assert any(path.endswith("Dockerfile") for path in tracing.launched)


def test_a_build_names_the_dockerfile_and_its_arguments():
    script = "docker build -f gpu.Dockerfile --build-arg N=6 -t x:1 .\ndocker run x:1"
    image = "FROM y\nARG N=1\nENV W=$N\nCMD python train.py $W"
    assert start({"run.sh": script, "gpu.Dockerfile": image, "Dockerfile": IMAGE}).args == ["6"]


def test_words_after_the_image_go_to_its_entry_point():
    image = 'FROM y\nENTRYPOINT ["python", "train.py"]'
    found = start({"run.sh": "docker run --rm $IMAGE --cpus 3", "Dockerfile": image})
    assert (found.args, found.limit("quota"), found.limit("shm")) == (
        ["--cpus", "3"],
        None,
        64 * MIB,
    )


def test_a_public_image_is_not_the_projects():
    assert starts({"run.sh": "docker run --cpus 1 redis:7", "Dockerfile": IMAGE}) == []


def test_apptainer_keeps_the_hosts_variables():
    script = "export A=1 APPTAINERENV_B=2\napptainer exec --nv {} $SIF python train.py"
    plain, clean = start(script.format("")), start(script.format("--cleanenv"))
    assert (plain.env("A"), plain.limit("shm"), clean.env("A"), clean.env("B")) == (
        "1",
        None,
        None,
        "2",
    )


def service(body, **files):
    text = "services:\n  fit:\n    build: .\n" + textwrap.indent(textwrap.dedent(body), "    ")
    return {"compose.yaml": text, "Dockerfile": IMAGE, **files}


@pytest.mark.parametrize(
    ("body", "kind", "amount"),
    [
        ("cpus: 0", "quota", None),
        ("cpus: '2.5'", "quota", 2.5),
        ("cpus: ${CPUS:-3}", "quota", 3),
        ("deploy: {resources: {limits: {cpus: '4'}, reservations: {cpus: '1'}}}", "quota", 4),
        ("cpu_shares: 512", "quota", None),
        ("cpuset: 0-1", "cpuset", 2),
        ("mem_limit: 2gb", "memory", 2 * GIB),
        ("tty: true", "shm", 64 * MIB),
        ("shm_size: 1g", "shm", GIB),
        ("ipc: host", "shm", None),
        ("volumes: [{type: tmpfs, target: /dev/shm}]", "shm", None),
    ],
)
def test_compose_limits(body, kind, amount):
    assert start(service(body)).limit(kind) == amount


def test_compose_variables_and_command():
    body = """
        env_file: fit.env
        environment:
          - OMP_NUM_THREADS=${T}
        command: >
          sh -c "python other.py $$FROM_FILE $$(nproc)
          --workers 12"
    """
    found = start(service(body, **{".env": "T=5", "fit.env": "FROM_FILE=7"}))
    assert (found.name, found.args) == ("other.py", ["7", "5", "--workers", "12"])
    assert where(found.command.argv[-1].origin.span) == "compose.yaml:10"
    assert marked(found.command.argv[-1].origin.span) == "12"


def test_compose_replicas_each_have_their_limit():
    found = start(service("deploy: {replicas: 3}\ncpus: 2"))
    assert (found.copies, found.groups[0].member_resources.quota.amount) == (3, 2)


def test_compose_extends_and_overrides():
    files = service(
        "extends: {file: base.yml, service: base}\nenvironment: [A=1]",
        **{
            "base.yml": "services: {base: {cpus: 2, environment: {B: 2}}}",
            "compose.override.yaml": "services: {fit: {cpus: 6}}",
        },
    )
    found = start(files)
    assert (found.limit("quota"), found.env("A"), found.env("B")) == (6, "1", "2")


def test_a_second_compose_file_builds_on_the_main_one():
    files = {"compose.big.yaml": "services: {fit: {command: python other.py}}"}
    assert start(files | service("shm_size: 1g")).limit("shm") == GIB


def pod(container, spec="", after=""):
    head = "apiVersion: v1\nkind: Pod\nspec:\n" + textwrap.indent(textwrap.dedent(spec), "  ")
    body = textwrap.indent(textwrap.dedent(container), "    ")
    text = f"{head}\n  containers:\n  - name: fit\n    image: r.example/fit:1\n{body}\n{after}"
    return {"pod.yaml": text, "Dockerfile": IMAGE}


@pytest.mark.parametrize(
    ("container", "kind", "amount"),
    [
        ("resources: {limits: {cpu: 500m}}", "quota", 0.5),
        ("resources: {limits: {cpu: 4}}", "quota", 4),
        ("resources: {requests: {cpu: 4}}", "quota", None),
        ("resources: {limits: {memory: 2G}}", "memory", 2e9),
        ("resources: {limits: {memory: 2Gi}}", "memory", 2 * GIB),
        ("resources: {limits: {nvidia.com/gpu: 2}}", "gpus", 2),
        ("tty: true", "shm", 64 * MIB),
    ],
)
def test_kubernetes_limits(container, kind, amount):
    assert start(pod(container)).limit(kind) == amount


@pytest.mark.parametrize(("size", "amount"), [("", None), (", sizeLimit: 1Gi", GIB)])
def test_a_memory_backed_volume_replaces_shm(size, amount):
    volumes = f"volumes: [{{name: shm, emptyDir: {{medium: Memory{size}}}}}]"
    assert (
        start(pod("volumeMounts: [{name: shm, mountPath: /dev/shm}]", volumes)).limit("shm")
        == amount
    )


def test_kubernetes_variables():
    container = """
        args: [python, other.py, "--workers=$(W)"]
        resources: {limits: {cpu: 2500m}}
        envFrom: [{configMapRef: {name: shared}}]
        env:
        - {name: OMP_NUM_THREADS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        - {name: V, valueFrom: {configMapKeyRef: {name: shared, key: W}}}
    """
    config_map = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: shared}\ndata: {W: '9'}"
    found = start(pod(container, after=config_map))
    assert (found.args, found.env("OMP_NUM_THREADS"), found.env("V")) == (["--workers=9"], "3", "9")
    assert start(pod(container)).command.env.opened_by == "the ConfigMap shared"


def test_pytorch_job():
    manifest = """
        apiVersion: kubeflow.org/v1
        kind: PyTorchJob
        spec:
          nprocPerNode: "2"
          pytorchReplicaSpecs:
            Worker:
              replicas: 3
              template:
                spec:
                  containers:
                    - name: pytorch
                      command: [bash, -c]
                      args:
                        - |
                          export OMP_NUM_THREADS=4
                          torchrun train.py
    """
    found = start({"job.yaml": manifest})
    assert (found.copies, found.env("WORLD_SIZE")) == (2, "6")
    assert where(found.command.env.get("OMP_NUM_THREADS").origin.span) == "job.yaml:15"


def test_a_template_is_skipped_by_name():
    tracing = traced(pod("{{- if .Values.x }}\ntty: true\n{{- end }}"))
    assert tracing.jobs == []
    assert "template" in next(iter(tracing.files.skipped.values()))


def test_compose_files_that_are_given_together_are_merged():
    files = {
        "run.sh": "N=2 docker compose -f base.yml -f small.yml up -d",
        "base.yml": "services: {fit: {image: fit, cpus: 4, command: python train.py 40}}",
        "small.yml": "services: {fit: {command: python train.py $N}}",
    }
    tracing = traced(files)
    (found,) = tracing.languages.starts
    assert (found.args, found.limit("quota")) == (["2"], 4)
    assert {"base.yml", "small.yml"} <= {path.rpartition("/")[2] for path in tracing.launched}


def test_a_compose_file_that_is_extended_is_no_job():
    base = {"base.yml": "services: {base: {cpus: 2}}"}
    tracing = traced(service("extends: {file: base.yml, service: base}", **base))
    assert any(path.endswith("base.yml") for path in tracing.launched)
