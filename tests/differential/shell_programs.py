"""Launch scripts. Their commands are stubs that print their arguments and environment."""

from differential.program import Program

SOLVE = "import numpy as np\na = np.ones((4000, 4000))\nfor i in range(1000):\n    a @ a\n"
TRAIN = """\
import argparse
from torch.utils.data import DataLoader
parser = argparse.ArgumentParser()
parser.add_argument("--workers", type=int, default=2)
args = parser.parse_known_args()[0]
for batch in DataLoader(range(100000), 256, num_workers=args.workers):
    batch.cuda()
"""
GPU_RANK = """\
import os, torch
torch.distributed.init_process_group("nccl")
torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
model = torch.nn.Linear(4000, 4000).cuda()
for i in range(1000):
    model(torch.randn(64, 4000).cuda()).sum().backward()
"""
SWEEP = "for seed in 1 2 3 4; do python solve.py $seed & done\nwait\n"
WORKERS = r"--workers [1-9]\d*"
EXPORT = ("run.sh", "OMP_NUM_THREADS=2", "export OMP_NUM_THREADS=2")


def script(name, fixed_by, text, others=None, **fields):
    files = {"run.sh": text, "solve.py": SOLVE, "train.py": TRAIN, **(others or {})}
    used = {n: source for n, source in files.items() if n.endswith(".sh") or n in text}
    return Program(name, fixed_by, used | (others or {}), **fields)


PROGRAMS = [
    script("export", "safe", f"OMP_NUM_THREADS=2\n{SWEEP}"),
    script("export below nproc", "safe", f"N=$(nproc)\nOMP_NUM_THREADS=2\n{SWEEP}echo $N\n"),
    script(
        "export above nproc",
        "unsafe",
        f"OMP_NUM_THREADS=2\n{SWEEP}python solve.py --shards $(nproc)\n",
        naive=EXPORT,
    ),
    script(
        "export in a file that a script with nproc sources",
        "nothing",
        f"source env.sh\n{SWEEP}",
        {"env.sh": "OMP_NUM_THREADS=2\n", "other.sh": "source env.sh\npython solve.py $(nproc)\n"},
        run="bash run.sh; bash other.sh",
        naive=("env.sh", *EXPORT[1:]),
    ),
    script(
        "export that a child script reads",
        "unsafe",
        f"OMP_NUM_THREADS=2\n{SWEEP}bash merge.sh\n",
        {"merge.sh": "python solve.py --parts ${OMP_NUM_THREADS:-16}\n"},
        naive=EXPORT,
    ),
    script("export beside another", "safe", f"OMP_NUM_THREADS=2 SEED=7\n{SWEEP}", naive=EXPORT),
    script(
        "export of a substitution that fails",
        "safe",
        f"set -e\nOMP_NUM_THREADS=$(expr 8 / 4)\n{SWEEP}",
        run="expr() { return 3; }; export -f expr; bash run.sh",
        naive=("run.sh", "OMP_", "export OMP_"),
    ),
    script("misspelt name", "unsafe", f"export OMP_NUM_THREAD=2\n{SWEEP}", setting=r"OMP_\w+=2"),
    script(
        "misspelt name that is read",
        "nothing",
        f"export OMP_NUM_THREAD=2\n{SWEEP}python solve.py --folds $OMP_NUM_THREAD\n",
        setting=r"OMP_\w+=2",
        naive=("run.sh", "THREAD=2", "THREADS=2"),
    ),
    script("missing limit", "unsafe", SWEEP),
    script("missing limit as an expression", "unsafe", SWEEP, probed=True),
    script(
        "missing limit after &&",
        "unsafe",
        "test -f absent &&\n  # then\n  seq 4 | xargs -P 4 -n 1 python solve.py\necho end\n",
        naive=("run.sh", "  seq", "  export OPENBLAS_NUM_THREADS=2\n  seq"),
    ),
    script("count", "unsafe", 'W=64\npython train.py --workers "$W"\n', setting=WORKERS),
    script(
        "count as an expression under a sourced limit",
        "unsafe",
        'source env.sh\nARGS=(\n  --workers 64\n)\npython train.py "${ARGS[@]}"\n',
        {"env.sh": "export OMP_NUM_THREADS=1\n"},
        setting="--workers (64|7)",
        probed=True,
        naive=("run.sh", "64", "$(($(nproc) - 1))"),
    ),
    script(
        "count that also gives the shards",
        "unsafe",
        'N=64\npython train.py --workers "$N" --shards "$N"\n',
        setting=WORKERS,
        naive=("run.sh", "64", "7"),
    ),
    script(
        "count that also bounds a loop",
        "unsafe",
        "N=64\npython train.py --workers $N\nfor ((i = 0; i < N; i++)); do echo $i; done\n",
        setting=WORKERS,
        naive=("run.sh", "64", "7"),
    ),
    script(
        "slots of xargs",
        "unsafe",
        "export OMP_NUM_THREADS=1\nseq 40 | xargs -P 40 -n 1 python solve.py\n",
    ),
    script(
        "loop over seeds",
        "nothing",
        "export OMP_NUM_THREADS=1\nfor s in $(seq 1 40); do python solve.py $s & done; wait\n",
        naive=("run.sh", "40", "8"),
    ),
    script(
        "loop over folds that a variable counts",
        "nothing",
        "export OMP_NUM_THREADS=1\nN=40\n"
        "for ((i = 0; i < N; i++)); do python solve.py $i & done; wait\n",
        naive=("run.sh", "40", "8"),
    ),
    script(
        "throttle",
        "unsafe",
        "export OMP_NUM_THREADS=1\nMOST=30\nfor s in $(seq 1 40); do\n  python solve.py $s &\n"
        "  if (( $(jobs -r | wc -l) >= MOST )); then wait -n; fi\ndone\nwait\n",
    ),
    script(
        "ranks on GPUs",
        "nothing",
        "torchrun --nproc-per-node 16 rank.py\n",
        {"rank.py": GPU_RANK},
        probed=True,
        naive=("run.sh", "16", "8"),
    ),
    script(
        "directive that asks for CPUs",
        "unsafe",
        "#!/bin/bash\n#SBATCH -N 1\nset -e\n#SBATCH --cpus-per-task=4\npython solve.py\n",
        run="sed '/^[^#]/q' run.sh | grep '#SBATCH'; bash run.sh",
        setting="#SBATCH --cpus-per-task=4",
    ),
    script(
        "directive that multiplies the tasks",
        "nothing",
        "#!/bin/bash\n#SBATCH -c 2\nset -e\n#SBATCH --ntasks=4\nsrun python solve.py\n",
        run="sed '/^[^#]/q' run.sh | grep '#SBATCH'; bash run.sh",
        naive=("run.sh", "set -e\n#SBATCH --ntasks=4", "#SBATCH --ntasks=4\nset -e"),
    ),
]
