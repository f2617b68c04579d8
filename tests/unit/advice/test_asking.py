"""What `plan` says to ask for, and that `check` accepts it."""

import json
import random
import re
import textwrap
from pathlib import Path

import pytest
from commands import perflint
from support import machine, plans, project, write

from perflint.advice.asking.cpus import Given
from perflint.core.hardware import GIB
from perflint.report.plans.blocks import block

NODE = machine(48, 96, memory_gib=1000, gpus=8)
LOADER = """\
import sys
from PIL import Image
from torch.utils.data import DataLoader, Dataset

class Pictures(Dataset):
    def __getitem__(self, index):
        return Image.open(f"{index}.jpg")

for batch in DataLoader(Pictures(), num_workers=int(sys.argv[1])):
    batch.cuda()
"""
POOL = """\
import sys
from multiprocessing import Pool
import numpy as np

def work(seed):
    return WORK

with Pool(int(sys.argv[1])) as pool:
    pool.map(work, range(10_000))
"""
PRODUCT = "np.ones((4096, 4096)) @ np.ones((4096, 4096))"
PROGRAMS = {
    "loader.py": LOADER,
    "pool.py": POOL.replace("WORK", "sum(range(seed))"),
    "blas.py": POOL.replace("WORK", PRODUCT),
    "table.py": "import numpy as np\nrows = np.load('rows.npy')\n" + LOADER,
    "threads.py": "import sys, torch\ntorch.set_num_threads(int(sys.argv[1]))\n",
    "default.py": f"import numpy as np\nfor step in range(9000):\n    {PRODUCT}\n",
}
POD = """\
apiVersion: v1
kind: Pod
spec:
  containers:
    - name: train
      image: python
      command: [sh, -c, {line}]
"""


def planned(*directives, line, hardware=NODE, **settings):
    script = "".join(f"#SBATCH {directive}\n" for directive in directives) + line
    [plan] = plans({"job.sh": script, **PROGRAMS}, hardware, ["job.sh"], **settings)
    return plan


def remarks(plan):
    return [remark.text for remark in plan.remarks]


def test_a_request_counts_ranks_workers_and_their_shared_memory():
    [request] = planned(line="torchrun --nproc-per-node 4 loader.py 5").requests
    # 4 x (1 + 5) CPUs; half the GPUs take half of 900 grantable GiB; 1 GiB for each of 20
    # workers, and one for the ranks.
    assert block(request, "docker") == [
        "docker run --cpus=24 --gpus=4 --memory=450g --shm-size=21g"
    ]
    assert block(request, "slurm") == [
        "#SBATCH --cpus-per-task=24",
        "#SBATCH --gres=gpu:4",
        "#SBATCH --mem=450G",
    ]


def test_a_small_allocation_is_raised_and_keeps_its_tasks():
    plan = planned(
        "--ntasks-per-node=4", "-c 4", "--gpus-per-node=4", line="srun python loader.py 9"
    )
    [request] = plan.requests
    assert request.given is Given.KEPT
    assert block(request, "slurm")[:3] == [
        "#SBATCH --ntasks-per-node=4",
        "#SBATCH --cpus-per-task=10",
        "#SBATCH --gpus-per-node=4",
    ]


@pytest.mark.parametrize(
    ("cpus", "line", "asked", "is_far_larger"),
    [
        (64, "python pool.py 4", 4, True),
        (7, "python pool.py 4", 7, False),
        (64, "python default.py", 64, False),  # its pool grows with the request
        (64, "python pool.py $((SLURM_CPUS_PER_TASK / 8))", 64, False),
        (64, "python pool.py 4; python absent.py", 64, False),
    ],
)
def test_only_a_request_that_cannot_be_used_is_lowered(cpus, line, asked, is_far_larger):
    plan = planned(f"--cpus-per-task={cpus}", line=line)
    assert plan.requests[0].cpus == asked
    expected = f"--cpus-per-task asks for {cpus} CPUs, and the job can use 4"
    assert remarks(plan) == [expected] * is_far_larger


def test_idle_gpus_and_memory_are_pointed_out_and_not_taken_away():
    plan = planned("-c 5", "--gres=gpu:8", line="python loader.py 4")
    assert "--gres asks for 8 GPUs, and 1 process uses them" in remarks(plan)[0]
    assert plan.requests[0].gpus == 8
    plan = planned("-c 4", "--mem=800G", line="python pool.py 4")
    assert "--mem asks for 859 GB, and it shows no bulk data" in remarks(plan)[0]
    assert plan.requests[0].memory_bytes == 800 * GIB


def test_a_gpu_rank_is_never_cut_to_one_cpu():
    files = {
        "job.sh": "#SBATCH -c 64\ntorchrun --nproc-per-node 4 a.py",
        "a.py": "import torch\ntorch.ones(9).cuda()",
    }
    assert plans(files, NODE)[0].requests[0].cpus == 4 * 2


def test_a_job_for_a_larger_machine_gets_no_request():
    assert planned("-c 200", line="python pool.py 4").requests == ()


def test_gpus_that_wait_beside_idle_cpus_are_noted():
    plan = planned(line="torchrun --nproc-per-node 8 loader.py 0")
    [note] = remarks(plan)
    assert "8 ranks each prepare every sample (PIL.Image.open), and 88 CPUs are idle" in note
    assert "try num_workers=8" in note
    assert plan.requests[0].cpus == 8 * (1 + 8)


@pytest.mark.parametrize(
    ("old", "new", "workers", "cores"),
    [
        ("", "", "2", 48),
        ("", "", "$WORKERS", 48),
        ("", "", "0", 12),
        ("batch.cuda()", "pass", "0", 48),
        ('Image.open(f"{index}.jpg")', "self.rows[index] * 2", "0", 48),
    ],
)
def test_other_loaders_are_no_under_use(old, new, workers, cores):
    launch = f"torchrun --nproc-per-node 8 a.py {workers}"
    [plan] = plans({"job.sh": launch, "a.py": LOADER.replace(old, new)}, machine(cores, gpus=8))
    assert remarks(plan) == []


def test_a_clamped_count_is_explained():
    plan = planned(line="OPENBLAS_NUM_THREADS=200 python default.py", hardware=machine(8, 16))
    assert remarks(plan) == [
        "OpenBLAS cuts OPENBLAS_NUM_THREADS from 200 to 16, the CPUs that it may run on"
    ]


def pasted(scheduler, text, line):
    """A launch file, as a user would make it of a block and the job's line."""
    if scheduler == "slurm":
        return {"job.sh": f"#!/bin/bash\n{text}{line}\n"}
    if scheduler == "docker":
        return {"job.sh": f"{text.strip()} -v .:/w -w /w python sh -c '{line}'\n"}
    if scheduler == "compose":
        service = f"image: python\ncommand: [sh, -c, {json.dumps(line)}]\n{text}"
        return {"compose.yaml": "services:\n  train:\n" + textwrap.indent(service, "    ")}
    container, _, pod = text.partition("# in the pod's spec, beside `containers`:\n")
    indented = textwrap.indent(container, " " * 6) + textwrap.indent(pod, "  ")
    return {"pod.yaml": POD.format(line=json.dumps(line)) + indented}


def allocation(chance, scheduler, tasks):
    cpus = chance.choice([None, 2, 8, 24])
    if scheduler == "slurm":
        text = f"#SBATCH --time=60 --ntasks-per-node={tasks}\n"
        return text + (f"#SBATCH --cpus-per-task={max(1, cpus // tasks)}\n" if cpus else "")
    forms = {
        "docker": (f"docker run --cpus={cpus}", "docker run"),
        "compose": (f"cpus: {cpus}\n", ""),
        "kubernetes": (f"resources: {{limits: {{cpu: {cpus}}}}}\n", ""),
    }
    return forms[scheduler][cpus is None]


def as_json(*arguments):
    return json.loads(perflint(*arguments, "--output-format", "json", "--no-cache", "-j1").out)


@pytest.mark.parametrize("seed", range(32))
def test_every_block_passes_check_once_it_is_pasted(seed, monkeypatch):
    chance = random.Random(seed)
    hardware = chance.choice(["aws-p4d.24xlarge", "aws-g5.12xlarge", "azure-nc48ads_a100_v4"])
    own = chance.choice([None, "slurm", "slurm", "docker", "kubernetes", "compose"])
    program, count = chance.choice(sorted(PROGRAMS)), chance.choice([0, 2, 3, 7, 20, 150])
    ranks = chance.choice([1, 2]) if program in ("loader.py", "table.py") else 1
    tasks = ranks if own == "slurm" and chance.random() < 0.5 else 1
    launcher = "srun python" if tasks > 1 else f"torchrun --nproc-per-node {ranks}"
    line = f"{launcher if ranks > 1 else 'python'} {program} {count or int(ranks == 1)}"
    launch = pasted(own, allocation(chance, own, tasks), line) if own else {"job.sh": line}
    files = {program: PROGRAMS[program], **launch}
    monkeypatch.chdir(project(files, hardware=hardware, sizes={"rows.npy": "9 GiB"}))

    [job] = as_json("plan", *launch)["jobs"]
    [request] = job["requests"]
    assert request["scheduler"] == own
    for entry in job["recommended"] * request["needs_recommended"]:
        if entry["setting"].endswith("_THREADS"):
            line = f"{entry['setting']}={entry['value']} {line}"
        elif entry["current"] is not None:
            line = re.sub(r"\d+$", str(entry["value"]), line)
    for scheduler in [own] if own else request["blocks"]:
        Path(*launch).unlink()
        write(".", launch := pasted(scheduler, request["blocks"][scheduler], line))
        report = as_json("check", *launch)
        assert (report["jobs_checked"], report["incomplete"]) == (1, [])
        assert [f["message"] for f in report["findings"] if f["severity"] != "note"] == []
        assert as_json("plan", *launch)["jobs"][0]["cpu"]["budget"] == request["cpus"]


@pytest.mark.parametrize("start", ["", "srun "])
@pytest.mark.parametrize(("hardware", "gpus"), [("aws-p4d.24xlarge", 8), ("aws-g5.12xlarge", 3)])
def test_the_block_for_a_machine_alone_passes_check(hardware, gpus, start, monkeypatch):
    monkeypatch.chdir(project({}, hardware=hardware))
    text = perflint("plan", "--gpus", str(gpus)).out
    script = re.search(r"(?ms)^#SBATCH.*?train\.py$", text)[0].replace(
        "torchrun", start + "torchrun"
    )
    workers = re.search(r"num_workers=(\d+)", text)[1]
    write(".", {"job.sh": script, "train.py": LOADER.replace("int(sys.argv[1])", workers)})
    report = as_json("check")
    assert (report["jobs_checked"], report["findings"]) == (1, [])
