"""Launch scripts for the real launchers, most with rival options. No result is written here.

`job.py` records how it was started. `{python}` is the interpreter and `{port}` a free port.
"""

from typing import NamedTuple


class Line(NamedTuple):
    launcher: str  # the model that it verifies
    script: str
    files: tuple[tuple[str, str], ...] = ()


def batch(directives, body="{python} job.py", command="sbatch"):
    """A job that is submitted by a shell which exports a limit and `A`."""
    script = f"export OMP_NUM_THREADS=3 A=1\n{command} --quiet --output job.out job.sbatch"
    job = f"#!/bin/bash\n#SBATCH {directives}\n{body}\n"
    return Line("srun" if "srun" in body else "sbatch", script, (("job.sbatch", job),))


def accelerate(before, options, config=None):
    script = f"{before} accelerate launch --main_process_port {{port}} {options} job.py"
    common = "compute_environment: LOCAL_MACHINE\nmixed_precision: 'no'\nnum_machines: 1\n"
    return Line("accelerate launch", script, (("a.yaml", common + config),) if config else ())


def deepspeed(options, hosts, *files):
    script = "export OMP_NUM_THREADS=3 A=1 UCX_TLS=tcp DS_ACCELERATOR=cpu\n"
    script += "deepspeed --hostfile hosts --no_ssh_check --master_addr 127.0.0.1 "
    return Line("deepspeed", f"{script}{options} job.py", (("hosts", hosts), *files))


def xdist(before, options, requirements="pytest-xdist[psutil]"):
    tests = "import job, pytest\njob.record()\n@pytest.mark.parametrize('n', range(99))\n"
    files = (("test_it.py", tests + "def test(n): pass\n"), ("requirements.txt", requirements))
    return Line("pytest", f"{before} python -m pytest -q {options} test_it.py", files)


def shell(launcher, script, *files):
    return Line(launcher, f"export OMP_NUM_THREADS=3 A=1\n{script}", files)


SRUN = "srun {python} job.py"
LIMITED = "export OMP_NUM_THREADS=2 B=2\n"
RENDEZVOUS = "--master-addr 127.0.0.1 --master-port {port}"
MPIRUN = "mpirun --allow-run-as-root --mca oob_tcp_if_include lo -H localhost:8 --bind-to none"
ZERO = "distributed_type: DEEPSPEED\ndeepspeed_config:\n  zero_stage: 2\nnum_processes: 2\n"
ON_CPUS = "distributed_type: MULTI_CPU\nuse_cpu: true\nnum_processes: 2\n"
TWO_HOSTS = "first slots=2\nsecond slots=2\n"
DOTENV = (".env", "OMP_NUM_THREADS=2\nB=2\n")

LINES = {
    "sbatch without tasks": batch("--nodes=1"),
    "sbatch with tasks": batch("--ntasks=4 --cpus-per-task=2"),
    "sbatch's option beats a directive": batch("-c 2", command="sbatch -c 4"),
    "sbatch with a least number of CPUs": batch("--mincpus=6 --ntasks=2"),
    "sbatch with more CPUs than the least": batch("--mincpus=2 --cpus-per-task=6"),
    "sbatch with tasks and GPUs for them": batch("--ntasks=4 --ntasks-per-gpu=2"),
    "sbatch exclusive with one GPU": batch("--exclusive --gres=gpu:1"),
    "sbatch exports nothing": batch("--export=NONE"),
    "sbatch exports a list": batch("--export=A,B=5"),
    "sbatch exports all and a rival": batch("--export=ALL,A=5,B=5"),
    "srun without tasks": batch("--cpus-per-task=4", SRUN),
    "srun with tasks on each node": batch("--ntasks-per-node=2", SRUN),
    "srun with fewer tasks than the job": batch("--ntasks=4", "srun -n 2 {python} job.py"),
    "srun with tasks for each GPU": batch("--gpus=2 --ntasks-per-gpu=2 --cpus-per-gpu=4", SRUN),
    "srun with tasks for each GPU of a node": batch("--gres=gpu:3 --ntasks-per-gpu=1", SRUN),
    "srun in an exclusive job": batch("--exclusive --gres=gpu:1", SRUN),
    "srun inherits NONE": batch("--export=NONE", LIMITED + SRUN),
    "srun inherits a list": batch("--export=A=5,B", LIMITED + SRUN),
    "srun's ALL beats NONE": batch("--export=NONE", LIMITED + "srun --export=ALL {python} job.py"),
    "srun after an unset": batch("--export=NONE", f"{LIMITED}unset SLURM_EXPORT_ENV\n{SRUN}"),
    "srun exports a list": batch("-N 1", "srun --export=A,B=5 {python} job.py"),
    "srun exports all and a rival": batch("-N 1", "srun --export=ALL,A=5,B=5 {python} job.py"),
    "srun waits for some seconds": batch("-n 2", "srun --wait 60 {python} job.py"),
    "torchrun's option beats its variable": Line(
        "torchrun", f"PET_NPROC_PER_NODE=3 torchrun {RENDEZVOUS} --nproc-per-node 2 job.py"
    ),
    "torchrun on every CPU": Line(
        "torchrun", f"PET_NPROC_PER_NODE=auto taskset -c {{two}} torchrun {RENDEZVOUS} job.py"
    ),
    "torch's old launcher passes the rank": Line(
        "python -m torch.distributed.launch",
        f"python -m torch.distributed.launch {RENDEZVOUS} job.py",
    ),
    "torch's old launcher with --use_env": Line(
        "python -m torch.distributed.launch",
        f"python -m torch.distributed.launch {RENDEZVOUS} --use_env --nproc_per_node 2 job.py",
    ),
    "accelerate without GPUs": accelerate("", "--num_processes 4"),
    "accelerate on CPUs without MPI": accelerate("", "--config_file a.yaml", ON_CPUS),
    "accelerate's option beats OMP": accelerate(
        "OMP_NUM_THREADS=3", "--num_cpu_threads_per_process 2"
    ),
    "accelerate's option beats its file": accelerate(
        "", "--config_file a.yaml --multi_gpu --num_processes 3", ZERO
    ),
    "accelerate hands DeepSpeed to torchrun": accelerate(
        "DS_ACCELERATOR=cpu", "--config_file a.yaml --num_cpu_threads_per_process 3", ZERO
    ),
    "deepspeed fills a host's slots": deepspeed("", "localhost slots=3\n"),
    "deepspeed's count beats the slots": deepspeed("--num_gpus 2", "localhost slots=3\n"),
    "deepspeed excludes slots": deepspeed("--exclude localhost:0,2", "localhost slots=3\n"),
    "deepspeed includes one of two hosts": deepspeed("--include second", TWO_HOSTS),
    "deepspeed forwards few variables": deepspeed("", TWO_HOSTS),
    "deepspeed forwards its file": deepspeed("", TWO_HOSTS, (".deepspeed_env", DOTENV[1])),
    "mpirun's value beats the shell's": shell("mpirun", f"{MPIRUN} -np 3 -x A=5 {{python}} job.py"),
    "mpirun with ranks for each node": shell("mpirun", f"{MPIRUN} -npernode 3 {{python}} job.py"),
    "mpirun fills the slots": shell("mpirun", f"{MPIRUN} {{python}} job.py"),
    "xdist counts the host with psutil": xdist("taskset -c {one}", "-n auto --maxprocesses 3"),
    "xdist's variable beats the host": xdist("PYTEST_XDIST_AUTO_NUM_WORKERS=3", "-n auto"),
    "xdist's number beats its variable": xdist("PYTEST_XDIST_AUTO_NUM_WORKERS=3", "-n 2"),
    "env clears and sets": shell("env", "env -i B=2 {python} job.py"),
    "env unsets": shell("env", "env -u A OMP_NUM_THREADS=2 {python} job.py"),
    "timeout passes a command on": shell("timeout", "timeout -k 5 600 {python} job.py"),
    "dotenv overrides": shell("dotenv", "dotenv run {python} job.py", DOTENV),
    "dotenv yields": shell("dotenv", "dotenv run --no-override {python} job.py", DOTENV),
}  # fmt: skip

# What Open MPI binds a rank to. It only plans these, for a machine that it is told about.
BINDINGS = (
    "-np 2",
    "-np 4",
    "-np 2 --use-hwthread-cpus",
    "-np 4 --map-by hwthread",
    "-np 4 --map-by core",
    "-np 4 --map-by numa",
    "-np 2 --map-by socket",
    "-np 4 --map-by slot",
    "-np 2 --map-by node",
    "--map-by ppr:1:socket",
    "--map-by ppr:2:socket",
    "-np 4 --map-by socket:PE=3",
    "-np 4 --map-by core --bind-to socket",
)
