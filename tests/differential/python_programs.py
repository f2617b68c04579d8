"""Programs on the real torch and NumPy. `SIZE` makes small at run time what is checked as large."""

from differential.program import Program

SIZE = 'SIZE = int(os.environ.get("SIZE", 400_000))\n'
MODEL = f"""\
import os, sys
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
{SIZE}torch.manual_seed(0)
loader = DataLoader(TensorDataset(torch.randn(SIZE, 8), torch.randn(SIZE, 1)), batch_size=4)
model = nn.Linear(8, 1)
"""
STEP = "    loss = nn.functional.mse_loss(model(x), y)\n"
MEAN_LOSS = f"""\
from torch import nn
def mean_loss(model, loader):
  total = 0
  for x, y in loader:
{STEP}    total += loss
  return total / len(loader)
"""
DETACH = ("total += loss", "total += loss.detach()")
LATE = f"import os\nimport numpy as np\n{SIZE}"
LIMIT = 'os.environ["OMP_NUM_THREADS"] = "1"\n'
PRODUCTS = (
    "a = np.ones((SIZE // 100 + 2,) * 2)\nfor i in range(SIZE):\n    b = a @ a\nprint(b.sum())\n"
)
HOIST = ("main.py", "import numpy", f"{LIMIT}import numpy")
POOL = f"""\
import multiprocessing as mp, os, sys
{SIZE}def work(part):
    total = 0
    for i in range(SIZE * 1000):
        total += i * part
    os.write(1, f"{{part}} {{total}}\\n".encode())
"""
RUN = "$PYTHON -u main.py"


def program(name, fixed_by, text, others=None, run=RUN, **fields):
    return Program(name, fixed_by, {"main.py": text, **(others or {})}, run, **fields)


PROGRAMS = [
    program(
        "detach a loss that is logged",
        "safe",
        f"{MODEL}total = 0\nfor x, y in loader:\n{STEP}    loss.backward()\n    total += loss\n"
        "print(float(total), model.weight.grad)\n",
    ),
    program(
        "detach in a helper that only this job calls",
        "safe",
        f"{MODEL}{MEAN_LOSS}print(float(mean_loss(model, loader)))\n",
    ),
    program(
        "detach in a helper that another job trains on",
        "nothing",
        f"{MODEL}from objective import mean_loss\nprint(float(mean_loss(model, loader)))\n",
        {
            "objective.py": MEAN_LOSS,
            "train.py": f"{MODEL}from objective import mean_loss\n"
            "(mean_loss(model, loader) + model.weight.sum()).backward()\n"
            "print(model.weight.grad)\n",
        },
        run="$PYTHON train.py",
        naive=("objective.py", *DETACH),
    ),
    program(
        "detach in a script that another imports",
        "nothing",
        f"{MODEL}{MEAN_LOSS}print(float(mean_loss(model, loader)))\n",
        {
            "tools/tune.py": "import main as m\n"
            "def gradient():\n    (m.mean_loss(m.model, m.loader) + m.model.bias).backward()\n"
            "    return m.model.weight.grad\n"
        },
        run="$PYTHON -c 'from tools.tune import gradient; print(gradient())'",
        naive=("main.py", *DETACH),
    ),
    program(
        "detach where backward is behind a flag",
        "nothing",
        f"{MODEL}total = 0\nfor x, y in loader:\n{STEP}    total += loss\nprint(float(total))\n"
        'if "--train" in sys.argv:\n    (total + model.bias).backward()\n'
        "    print(model.weight.grad)\n",
        run=f"{RUN} --train",
        naive=("main.py", *DETACH),
    ),
    program(
        "detach what may be a float",
        "nothing",
        f"{MODEL}def penalty(x):\n    if x.mean() > 0:\n        return model(x).pow(2).mean()\n"
        f"    return 0.0\ntotal = 0\nfor x, y in loader:\n{STEP}    extra = penalty(x)\n"
        "    (loss + extra).backward()\n    total += extra\nprint(float(total))\n",
        naive=("main.py", "+= extra", "+= extra.detach()"),
    ),
    program("hoist", "safe", LATE + LIMIT + PRODUCTS),
    program(
        "hoist past a read",
        "nothing",
        f'{LATE}print(os.environ.get("OMP_NUM_THREADS", 16))\n{LIMIT}{PRODUCTS}',
        naive=HOIST,
    ),
    program(
        "hoist past a module that reads it",
        "nothing",
        f"{LATE}import shards\n{LIMIT}{PRODUCTS}",
        {"shards.py": 'import os\nprint(list(range(int(os.getenv("OMP_NUM_THREADS", 4)))))\n'},
        naive=HOIST,
    ),
    program(
        "hoist, and leave a later value where it is",
        "safe",
        f'{LATE}{LIMIT}{PRODUCTS}print(os.environ.get("MKL_NUM_THREADS"))\n'
        'os.environ["MKL_NUM_THREADS"] = "4"\n',
        naive=("main.py", "import numpy", 'os.environ["MKL_NUM_THREADS"] = "4"\nimport numpy'),
    ),
    program(
        "hoist past a child",
        "unsafe",
        f'{LATE}os.system("env | grep _THREADS")\n{LIMIT}{PRODUCTS}',
    ),
    program("threads", "unsafe", f"{MODEL}torch.set_num_threads(64)\nprint(model.weight.shape)\n"),
    program(
        "threads as an expression",
        "unsafe",
        "import torch\ntorch.set_num_threads(64)\nprint(torch.ones(9).sum())\n",
        probed=True,
    ),
    *(
        program(
            f"expression where {name} is shadowed",
            "nothing",
            f"import torch\ndef main({name}):\n    torch.set_num_threads(64)\n"
            f"    print(torch.ones({name}).sum())\nmain(3)\n",
            probed=True,
            naive=("main.py", "64", "min(64, max(1, len(os.sched_getaffinity(0))))"),
        )
        for name in ("os", "min")
    ),
    program("pool", "unsafe", f"{POOL}with mp.Pool(24) as pool:\n    pool.map(work, range(30))\n"),
    program(
        "pool whose size also gives the shards",
        "unsafe",
        f"{POOL}N = 24\nwith mp.Pool(N) as pool:\n    pool.map(work, range(N))\n",
        naive=("main.py", "24", "8"),
    ),
    program(
        "pool whose size another job takes for its folds",
        "nothing",
        f"{POOL}import json\nwith mp.Pool(json.load(open('run.json'))['n']) as pool:\n"
        "    pool.map(work, range(30))\n",
        {
            "run.json": '{"n": 24}',
            "folds.py": "import json, numpy as np\nif __name__ == '__main__':\n"
            "    print(np.array_split(np.arange(48), json.load(open('run.json'))['n']))\n",
        },
        run="$PYTHON folds.py",
        naive=("run.json", "24", "8"),
    ),
    program(
        "process for each fold",
        "nothing",
        f"{POOL}folds = [mp.Process(target=work, args=(f,)) for f in range(24)]\n"
        "for fold in folds: fold.start()\nfor fold in folds: fold.join()\n",
        naive=("main.py", "24", "8"),
    ),
]
