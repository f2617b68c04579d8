import os

import launches
import pytest
from launches import start, starts, traced
from support import machine, marked

from perflint.core.command import Command, Environment
from perflint.core.job import Job, Role, walk
from perflint.core.resources import Resources
from perflint.core.values import Basis, Const, Origin, Trait, number_of, range_of
from perflint.models.launcher import Launcher
from perflint.trace.launch import entry


@pytest.mark.parametrize(
    ("line", "ranks", "omp"),
    [
        ("torchrun train.py", 1, None),
        ("torchrun --nproc-per-node 2 train.py", 2, "1"),
        ("torchrun --standalone --nnodes=4 --nproc_per_node=8 train.py", 8, "1"),
        ("torchrun --nproc 3 --rdzv_endpoint $HEAD:1 train.py --nproc 9", 3, "1"),
        ("torchrun --nproc_per_node=gpu train.py", 4, "1"),
        ("torchrun --nproc_per_node=cpu train.py", 32, "1"),
        ("CUDA_VISIBLE_DEVICES=1,2 torchrun --nproc_per_node=auto train.py", 2, "1"),
        ("PET_NPROC_PER_NODE=3 torchrun train.py", 3, "1"),
        (
            "OMP_NUM_THREADS=6 python3 -u -m torch.distributed.run --nproc-per-node 2 train.py",
            2,
            "6",
        ),
        ("python -m torch.distributed.launch --use_env --nproc_per_node=2 train.py", 2, "1"),
        ("torchrun --nproc-per-node 2 --no-python python train.py", 2, "1"),
        ("torchrun --nproc-per-node 2 -m train", 2, "1"),
        ("tune run --nproc_per_node 2 train --config c.yaml", 2, "1"),
        ("accelerate launch train.py", 4, "1"),
        ("accelerate launch --num_processes 1 train.py", 1, "1"),
        ("accelerate launch --multi_gpu --num_processes=16 --num_machines 2 train.py", 8, "1"),
        ("accelerate launch --gpu_ids 0,1 --num_cpu_threads_per_process 5 train.py", 2, "5"),
        ("accelerate launch --use_deepspeed --num_processes 2 train.py", 2, "1"),
        ("accelerate launch --cpu train.py", 1, "16"),
        ("deepspeed train.py", 4, None),
        ("deepspeed --num_gpus=2 train.py", 2, None),
        ("deepspeed --include localhost:0,1,3 train.py", 3, None),
        ("deepspeed --bind_cores_to_rank train.py", 4, "4"),
        ("fabric run train.py --devices=2", 2, "32"),
        ("mpirun -np 6 python train.py", 6, None),
        ("mpiexec python train.py", 16, None),
        ("mpirun -np 16 -H a:8,b:8 -x OMP_NUM_THREADS=2 --mca pml ob1 python train.py", 8, "2"),
        ("mpirun --map-by ppr:2:socket python train.py", 4, None),
        ("mpiexec -n 8 -ppn 2 -genv OMP_NUM_THREADS 3 python train.py", 2, "3"),
        ("horovodrun -np 8 -H a:4,b:4 python train.py", 4, None),
        ("gunicorn -w 5 -k uvicorn.workers.UvicornWorker train:app", 5, None),
        ("WEB_CONCURRENCY=3 gunicorn 'train:make()' --bind :80", 3, None),
        ('GUNICORN_CMD_ARGS="--bind :80 --workers=7" gunicorn train:app', 7, None),
        ("uvicorn train:app --host 0.0.0.0 --workers 4", 4, None),
        ("uvicorn train:app --reload --workers 4", 1, None),
        ("celery -A train worker -l info", 32, None),
        ("celery -A train worker --concurrency=3", 3, None),
        ("celery -A train worker -P threads -c 50", 1, None),
        ("uv run --with x torchrun --nproc-per-node 2 train.py", 2, "1"),
        ("uv run train.py", 1, None),
        ("$PROFILER torchrun --nproc-per-node 2 train.py", 2, "1"),
        ("nsys profile -s none -t cuda python train.py", 1, None),
        ("conda run -n ml --no-capture-output python train.py", 1, None),
        ("time nice -n 5 timeout 2h env -u A OMP_NUM_THREADS=2 python train.py", 1, "2"),
    ],
)
def test_members_and_their_thread_limit(line, ranks, omp):
    found = start(line)
    assert (found.copies, found.env("OMP_NUM_THREADS")) == (ranks, omp)


def test_torchrun_describes_its_ranks():
    found = start('G=${G:-3}\ntorchrun --nnodes 2 --nproc_per_node="$G" train.py --lr 1')
    group, env = found.groups[-1], found.command.env
    assert (group.role, group.language, group.per_gpu) == (Role.RANKS, "python", False)
    assert (marked(group.count.site), marked(group.count.value.origin.span)) == ('"$G"', "3")
    assert (found.env("WORLD_SIZE"), found.env("LOCAL_WORLD_SIZE")) == ("6", "3")
    assert (range_of(env.get("RANK")), range_of(env.get("LOCAL_RANK"))) == ((0, 5), (0, 2))
    assert Trait.RANK in env.get("RANK").origin.traits
    assert env.get("OMP_NUM_THREADS").origin.basis is Basis.DEFAULT
    assert found.args == ["--lr", "1"]


@pytest.mark.parametrize("options", ["--nproc-per-node $1", "$DISTRIBUTED_ARGS"])
def test_an_unknown_number_of_ranks(options):
    assumed = start(f"torchrun {options} train.py")
    assert (assumed.copies, assumed.groups[-1].count.value.origin.basis) == (4, Basis.ASSUMED)
    unknown = start(f"torchrun {options} train.py", machine())
    assert unknown.copies is None
    assert "how many processes torchrun starts" in unknown.job.gaps[0].reason


@pytest.mark.parametrize(
    ("config", "flags", "ranks"),
    [
        ("distributed_type: MULTI_GPU\nnum_processes: 16\nnum_machines: 2", "", 8),
        ("distributed_type: FSDP\nnum_processes: 8", "--num_processes 2", 2),
        ("distributed_type: 'NO'\nnum_processes: 8", "", 1),
        ("distributed_type: MULTI_GPU\ngpu_ids: 0,1,2", "", 3),
    ],
)
def test_accelerate_file(config, flags, ranks):
    script = f"accelerate launch --config_file a.yaml {flags} train.py"
    assert start({"run.sh": script, "a.yaml": config}).copies == ranks


@pytest.mark.parametrize(
    ("line", "cpus"),
    [
        ("mpirun -np 2", 2),
        ("mpirun -np 4", 16),
        ("mpirun -np 2 --bind-to none", None),
        ("mpirun -np 2 -bind-to socket", 16),
        ("mpirun -np 4 --map-by slot:PE=4", 8),
        ("mpirun -np 20 --oversubscribe", None),
        ("horovodrun -np 2", None),
        ("taskset -c 0-3,8", 5),
        ("taskset 0xff", 8),
        ("numactl --physcpubind=0-5 -l", 6),
        ("numactl --cpunodebind=0 --membind=0", 16),
        ("numactl --interleave=all", None),
    ],
)
def test_binding(line, cpus):
    assert start(f"{line} python train.py").limit("cpuset") == cpus


def test_gunicorn_configuration_is_a_root():
    files = {"gunicorn.conf.py": "workers = 3", "service.py": "app = make()"}
    found = start(files, settings={"workers": 3})
    assert (found.copies, found.target.name) == (3, "service:app")
    assert found.target.hooks.endswith("gunicorn.conf.py")


@pytest.mark.parametrize(
    ("line", "runs"),
    [
        ("jupyter nbconvert --to html --execute fit.ipynb", True),
        ("papermill -p n 3 fit.ipynb out.ipynb", True),
        ("jupyter nbconvert --to html fit.ipynb", False),
    ],
)
def test_notebooks(line, runs):
    assert [s.name for s in starts({"run.sh": line, "fit.ipynb": ""})] == ["fit.ipynb"] * runs


def test_a_console_script():
    project = '[project]\nname = "x"\n[project.scripts]\nfit = "train:main"'
    found = start({"run.sh": "fit --workers 3", "pyproject.toml": project})
    assert (found.target[:2], found.args) == (("function", "train:main"), ["--workers", "3"])


@pytest.mark.parametrize(
    ("command", "threads"),
    [("pigz -9", 32), ("pigz -d", 1), ("xz -T0", 32), ("zstd -T4", 4), ("ffmpeg -y -i", 16),
     ("ffmpeg -threads 2 -i", 2), ("ffmpeg -c copy -i", 1), ("samtools sort -@ 6", 6)],
)  # fmt: skip
def test_threaded_programs(command, threads):
    job = traced(f"ls | xargs -P 4 -n 1 {command}").job
    (pool,) = (event.pool for _, body in walk(job.body) for event in body.events)
    assert number_of(pool.threads) == threads


def test_a_line_of_the_jobs_setting():
    tracing = launches.tracing_of({})
    entry.trace_job_line(Const("torchrun --nproc-per-node 8 train.py"), tracing.files.root, tracing)
    assert tracing.languages.starts[0].copies == 8


def test_a_command_from_another_language_runs_in_a_group_of_its_own():
    tracing = launches.tracing_of({})
    job = Job(os.path.join(tracing.files.root, "other.py"), "", Resources(tracing.hardware))
    origin = Origin(label="ranks")
    argv = (Const("torchrun"), Const("--nproc-per-node=3", origin), Const("train.py"))
    command = Command(argv, Environment(), tracing.files.root, job.resources)
    entry.run_command(command, tracing.begin(job), tracing)
    command_group, ranks = tracing.languages.starts[0].groups
    assert (command_group.role, ranks.count.value) == (Role.COMMAND, Const(3, origin))


def test_an_unknown_launcher_is_a_gap():
    assert "`jsrun` is not a launcher" in traced("jsrun -n 4 python train.py").job.gaps[0].reason


def test_models_are_checked():
    with pytest.raises(ValueError, match="role and count"):
        Launcher(("x",), "s", "t", role="ranks")


@pytest.mark.parametrize(
    ("wrapper", "value"),
    [
        ("xvfb-run -a -s '-screen 0 640x480x24'", "1"),
        ("nsys profile -w true -t cuda -o out", "1"),
        ("dotenv run", "2"),
        ("dotenv -f .env run --no-override --", "1"),
        ("pipenv run", "2"),
        ("uv run --env-file .env", "1"),
    ],
)
def test_wrappers_options_and_whose_variable_wins(wrapper, value):
    assert start({"run.sh": f"A=1 {wrapper} python train.py", ".env": "A=2\n"}).env("A") == value
