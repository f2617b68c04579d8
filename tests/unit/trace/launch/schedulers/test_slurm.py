import pytest
from launches import start


def run(directives, line="srun python train.py"):
    return start(f"#SBATCH {directives}\nexport OMP_NUM_THREADS=2 A=1\n{line}")


@pytest.mark.parametrize(
    ("directives", "tasks", "cpus", "gpus"),
    [
        ("--gpus=4 --ntasks-per-gpu=2 --cpus-per-gpu=8", 8, 4, 4),
        ("--nodes=2 --gpus=4 --ntasks-per-gpu=1 -c 3", 2, 3, 2),
        ("--nodes=2 --gres=gpu:3 --ntasks-per-gpu=1 -c 3", 3, 3, 3),
        ("--ntasks=4 --ntasks-per-gpu=2", 4, 1, 2),
        ("--tres-per-task=cpu=6,gres/gpu:a100=2", 1, 6, 2),
        ("--tres-per-task=cpu:6,license/x=1", 1, 6, None),
        ("--mincpus=12", 1, 12, None),
        ("--exclusive --gres=gpu:1", 1, None, 1),
    ],
)
def test_what_each_task_has(directives, tasks, cpus, gpus):
    started = run(directives)
    assert (started.copies, started.limit("cpuset"), started.limit("gpus")) == (tasks, cpus, gpus)


@pytest.mark.parametrize(("sharing", "gpus"), [("--exclusive", 4), ("--exclusive=user", 1)])
def test_an_exclusive_job_has_every_gpu(sharing, gpus):
    assert run(f"{sharing} --gres=gpu:1", "python train.py").limit("gpus") == gpus


@pytest.mark.parametrize(
    ("directives", "args"),
    [("-c 4", ["8", "8"]), ("-n 2", ["2", "8"]), ("-N 3 --ntasks-per-node 2", ["6", "2"])],
)
def test_counts_of_tasks_are_set_only_on_request(directives, args):
    line = "python train.py ${SLURM_NTASKS:-8} ${SLURM_NTASKS_PER_NODE:-8}"
    assert run(directives, line).args == args


@pytest.mark.parametrize(
    ("directives", "step", "limit", "a"),
    [
        ("--export=NONE", "srun", None, None),
        ("--export=NONE", "srun --export=ALL", "2", "1"),
        ("--export=NONE", "unset SLURM_EXPORT_ENV; srun", "2", "1"),
        ("--export=NONE", "SLURM_EXPORT_ENV=ALL srun", "2", "1"),
        ("--export=A=5", "srun", None, "5"),
        ("-c 4", "srun --export=OMP_NUM_THREADS", "2", None),
        ("-c 4", "srun --export=ALL,A=5", "2", "1"),
        ("-c 4", 'srun --export="$WANTED"', "2", "1"),
        ("-c 4", "srun --wait 60", "2", "1"),
    ],
)
def test_the_variables_that_a_step_gets(directives, step, limit, a):
    started = run(directives, f"{step} python train.py")
    assert (started.env("OMP_NUM_THREADS"), started.env("A")) == (limit, a)
