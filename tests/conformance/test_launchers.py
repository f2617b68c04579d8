"""Runs the real launchers, and compares what they start with what perflint derives."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import cluster
import launches
import pytest
import support
from launch_lines import BINDINGS, LINES, MPIRUN
from scenarios import SCENARIOS

from perflint.core.values import number_of
from perflint.hardware.probe import probe
from perflint.models.launcher import launchers

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two CPUs"
)
# Only so that a hung launcher ends.
PATIENCE_SECONDS = 600
OUTSIDE = Path(__file__).with_name("outside")
PATH = os.pathsep.join([os.path.dirname(sys.executable), str(OUTSIDE), os.environ["PATH"]])
SLURM = ("sbatch", "srun")
COMPARED = ("OMP_NUM_THREADS", "A", "B", "UCX_TLS", "WORLD_SIZE", "OMPI_COMM_WORLD_SIZE")
COMPARED += tuple(
    f"SLURM_{name}"
    for name in "NTASKS NPROCS NTASKS_PER_NODE TASKS_PER_NODE CPUS_PER_TASK CPUS_ON_NODE".split()  # noqa: SIM905
)
needs_open_mpi = pytest.mark.skipif(not shutil.which("orterun"), reason="needs Open MPI 4")


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    if not cluster.is_installed():
        pytest.skip(f"needs {', '.join(cluster.DAEMONS)}")
    with cluster.running(tmp_path_factory.mktemp("slurm")) as variables:
        yield variables


def project_of(line):
    cpus = [str(cpu) for cpu in sorted(os.sched_getaffinity(0))]
    blanks = {"python": sys.executable, "port": cluster.free_port()}
    blanks |= {"one": cpus[0], "two": ",".join(cpus[:2])}
    written = {"run.sh": line.script + "\n", **dict(line.files)}
    files = {name: text.format(**blanks) for name, text in written.items()}
    return files | {"job.py": (OUTSIDE / "started.py").read_text()}


def observed(files, variables):
    folder = Path(support.project(files))
    environment = {"PATH": PATH, "HOME": str(folder / "home"), **variables}
    run = subprocess.Popen(["bash", "run.sh"], cwd=folder, env=environment, start_new_session=True)
    try:
        assert run.wait(PATIENCE_SECONDS) == 0
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
    if variables:
        cluster.wait_for_jobs(variables)
    return [json.loads(line) for line in (folder / "starts.log").read_text().splitlines()]


def case(name):
    return pytest.param(name, marks=[needs_open_mpi] * (LINES[name].launcher == "mpirun"))


@pytest.mark.parametrize("name", map(case, LINES))
def test_perflint_predicts_what_is_started(name, request):
    line = LINES[name]
    files, on_cluster = project_of(line), line.launcher in SLURM
    truth = observed(files, request.getfixturevalue("slurm") if on_cluster else {})
    predicted = launches.start(files, cluster.NODE if on_cluster else probe())
    assert predicted.copies == len(truth)
    real = {variable: truth[0]["env"].get(variable) for variable in COMPARED}
    derived = {variable: predicted.env(variable) for variable in COMPARED}
    if len(truth) == 1 and real["WORLD_SIZE"] is None:
        derived["WORLD_SIZE"] = None  # a lone process is a world of one, whether told so or not
    assert derived == real
    if on_cluster and "SLURM_GPUS_ON_NODE" in truth[0]["env"]:
        gpus = number_of(predicted.command.resources.gpu_count())
        assert gpus == int(truth[0]["env"]["SLURM_GPUS_ON_NODE"])
    if len(truth) == 1 or not truth[0]["args"]:
        assert set(truth[0]["args"]) <= set(predicted.args)
        assert bool(truth[0]["args"]) == bool(predicted.args) or line.launcher == "pytest"


@needs_open_mpi
@pytest.mark.parametrize("options", BINDINGS)
def test_perflint_predicts_open_mpis_binding(options):
    command = MPIRUN.replace(":8 --bind-to none", ":16")
    planned = subprocess.run(
        f"{command} --do-not-launch --display-devel-map {options} true".split(),
        env={"PATH": PATH, "HWLOC_SYNTHETIC": "pack:2 l3:2 numa:1 core:4 pu:2"},
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    mask = re.search(r"Binding: (\S+)", planned.stdout)[1]
    files = {"run.sh": f"{command} {options} python train.py"}
    files["environment.yml"] = "dependencies:\n  - openmpi=4.1\n"
    machine = support.machine(cores=16, cpus=32, sockets=2, numa_nodes=4)
    assert launches.start(files, machine).limit("cpuset") == mask.count("B")


def test_the_launchers_called_verified_are_those_that_run():
    run = {line.launcher for line in LINES.values()}
    run |= {name for name in launchers() for s in SCENARIOS.values() if f"{name} -c" in s.launch}
    verified = {model.names[0] for model in launchers().values() if model.verified}
    assert verified == run
