import pytest
from launches import start, starts, traced
from support import marked, where

from perflint.core.command import Why
from perflint.core.values import Basis

GIB = 2**30


def batch(options, body, prefix="#SBATCH"):
    directives = "".join(f"{prefix} {line}\n" for line in options.split("; "))
    return {"job.sbatch": f"#!/bin/bash\n{directives}{body}\n"}


@pytest.mark.parametrize(
    ("options", "launcher", "copies", "job_cpus", "task_cpus"),
    [
        ("-J x", "python", 1, 1, 1),
        ("--ntasks=8; -c 2", "python", 1, 16, 16),
        ("--ntasks=8; -c2 # two each", "srun python", 8, 16, 2),
        ("-N 4 --ntasks-per-node=4", "srun python", 4, 4, 1),
        ("--nodes=2; --ntasks=6; --ntasks-per-node=8; --cpus-per-task 4", "srun python", 3, 12, 4),
        ("--ntasks=16; --ntasks-per-node=4; -c 4", "srun python", 4, 16, 4),
        ("--ntasks=64; -c 4", "srun python", 8, 32, 4),
        ("-N 2; --ntasks-per-node 8; -c 4", "srun torchrun --nproc-per-node 8", 64, 32, 4),
        ("-N 2; --ntasks-per-node 8; -c 4", "srun -N1 -n1 -c 32 python", 1, 32, 32),
        ("--gres=gpu:a100:2; --cpus-per-gpu=6; --ntasks-per-node=2", "srun python", 2, 12, 6),
        ("--ntasks-per-node=4; -c 4", "srun --cpu-bind=none python", 4, 16, 16),
        ("--exclusive", "python", 1, None, None),
        ("--exclusive; --ntasks-per-node=8; -c 12", "srun python", 8, 96, 12),
        ("-N 2; --ntasks-per-node=4; -c 2", "mpirun --bind-to none python", 4, 8, 8),
    ],
)
def test_tasks_and_cpus(options, launcher, copies, job_cpus, task_cpus):
    found = start(batch(options, f"{launcher} train.py"))
    whole = found.job.resources.cpuset
    assert (found.copies, whole and whole.amount, found.limit("cpuset")) == (
        copies,
        job_cpus,
        task_cpus,
    )


@pytest.mark.parametrize(
    ("options", "memory", "gpus"),
    [
        ("--mem=16G; --gres=gpu", 16 * GIB, 1),
        ("--mem 2048; --gpus-per-node=v100:2", 2 * GIB, 2),
        ("--mem=0; -N 2; --gpus=6", None, 3),
        ("--mem-per-cpu=2GB; -c 4; --ntasks-per-node=2; --gpus-per-task=1", 16 * GIB, 2),
        ("--mem-per-gpu=10g; --gres=tmp:5G,gpu:3", 30 * GIB, 3),
    ],
)
def test_memory_and_gpus(options, memory, gpus):
    found = start(batch(options, "python train.py"))
    assert (found.limit("memory"), found.limit("gpus")) == (memory, gpus)


def test_a_scheduler_variable_is_edited_where_it_is_passed_on():
    found = start(
        batch("-c 6", "export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK\npython train.py $(nproc)")
    )
    origin = found.command.env.get("OMP_NUM_THREADS").origin
    assert (marked(origin.span), origin.editable) == ("$SLURM_CPUS_PER_TASK", True)
    assert (where(origin.parents[0].span), found.args) == ("job.sbatch:2", ["6"])


def test_cpus_per_task_exists_only_on_request():
    body = "export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK\npython train.py ${SLURM_CPUS_PER_TASK:-3}"
    found = start(batch("--ntasks=4", body))
    assert (found.env("OMP_NUM_THREADS"), found.args) == ("", ["3"])
    assert start(body).env("OMP_NUM_THREADS") is None


def test_a_directive_below_a_command():
    job = start(batch("-J x", "module load x\n#SBATCH -c 8\n#SBATCH --time=1\npython train.py")).job
    (fault,) = (event.ineffective for event in job.body.events)
    assert (fault.why, where(fault.statement), where(fault.cause)) == (
        Why.BELOW_COMMAND,
        "job.sbatch:4",
        "job.sbatch:3",
    )
    assert job.resources.cpuset.amount == 1


@pytest.mark.parametrize(("flags", "copies"), [("--exclusive", 4), ("--overlap", 20)])
def test_steps_wait_for_free_cpus(flags, copies):
    body = f"for i in $(seq 20); do srun -n1 {flags} python train.py $i & done; wait"
    assert start(batch("-N 1; --ntasks=4; -c 2", body)).copies == copies


def test_the_command_line_beats_a_directive():
    files = {"run.sh": "sbatch -c 12 --export=ALL,N=3 job.sbatch 5"}
    tracing = traced(files | batch("-c 2", "python train.py $1 $N"))
    (found,) = tracing.languages.starts
    assert (found.limit("cpuset"), found.args) == (12, ["5", "3"])
    assert tracing.jobs == [found.job]


@pytest.mark.parametrize(
    "submission",
    [
        'sbatch -c 4 --wrap "python train.py $s"',
        "sbatch <<EOF\n#!/bin/bash\n#SBATCH -c 4\npython train.py $s\nEOF",
        "cat <<EOF | sbatch\n#!/bin/bash\n#SBATCH -c 4\npython train.py $s\nEOF",
        "cat > $s.job <<EOF\n#!/bin/bash\n#SBATCH -c 4\npython train.py $s\nEOF\nsbatch $s.job",
        "srun -p cpu -c 4 python train.py $s &",
    ],
)
def test_submitted_jobs_run_apart(submission):
    found = starts(f"for s in 1 1 1; do\n{submission}\ndone")
    assert [(each.copies, each.limit("cpuset"), each.args) for each in found] == [(1, 4, ["1"])]
    assert not found[0].job.body.events


def test_srun_with_no_allocation_in_sight_keeps_the_machine():
    unknown, counted = starts("srun torchrun train.py\nsrun -n 4 python other.py")
    assert (unknown.copies, counted.copies, counted.limit("cpuset")) == (None, 4, None)


def test_a_python_file_may_carry_directives():
    assert start({"fit.py": "#!/usr/bin/env python\n#SBATCH -c 3\n"}).limit("cpuset") == 3


@pytest.mark.parametrize(
    ("request_", "ranks", "cpus", "omp"),
    [
        ("select=2:ncpus=16:mpiprocs=4:mem=8gb", 4, 16, "16"),
        ("select=1:ncpus=16:mpiprocs=4:ompthreads=4,walltime=1:00:00", 4, 16, "4"),
        ("nodes=2:ppn=8", 8, 8, None),
    ],
)
def test_pbs(request_, ranks, cpus, omp):
    found = start(batch(f"-l {request_}", "cd $PBS_O_WORKDIR\nmpirun python train.py", "#PBS"))
    assert (found.copies, found.limit("cpuset"), found.env("OMP_NUM_THREADS")) == (ranks, cpus, omp)
    assert omp is None or found.command.env.get("OMP_NUM_THREADS").origin.basis is Basis.DEFAULT


@pytest.mark.parametrize(
    ("script", "cpus", "slots"),
    [
        ("#BSUB -n 8\n#BSUB -R 'span[hosts=1]'\npython train.py $LSB_DJOB_NUMPROC", 8, "8"),
        ("#BSUB -n 2,6 -R affinity[core(4)]\npython train.py $LSB_DJOB_NUMPROC", 24, "6"),
        ("#BSUB -n 8\n#BSUB -x\npython train.py $LSB_DJOB_NUMPROC", None, "8"),
        ("#BSUB -q gpu\npython train.py $LSB_DJOB_NUMPROC", None, "1"),
        ("bsub -n 4 -o log python train.py 1", 4, "1"),
        ("#$ -cwd\n#$ -pe smp 4\npython train.py $NSLOTS", 4, "4"),
        ("set -e\n#$ -pe smp 2-6\npython train.py $NSLOTS", 6, "6"),
        ("#$ -cwd\npython train.py 1", None, "1"),
        ("qsub -cwd -pe smp 3 -b y python train.py 1", 3, "1"),
    ],
)
def test_the_slots_of_lsf_and_grid_engine(script, cpus, slots):
    found = start(script)
    assert (found.limit("cpuset"), found.args) == (cpus, [slots])
