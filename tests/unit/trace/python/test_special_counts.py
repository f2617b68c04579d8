"""Counts that do not mean what they say, or do not hold where they seem to, on 8 CPUs."""

import pytest
import support

from perflint.core.finding import Severity

FOUR = "export OMP_NUM_THREADS=2\nfor i in 1 2 3 4; do python main.py & done; wait"
FIT = "import lightgbm\nlightgbm.LGBMRegressor(n_jobs={}).fit(x, y)"
MATCH = "from rapidfuzz import process\nprocess.cdist(a, b, workers={})"
EMBED = "from gensim.models import Word2Vec\nWord2Vec(text, workers={})"
WORK = "import numpy as np\ndef work(i):\n    return np.linalg.inv(np.eye(900))\n"
KERNEL = """import numba
from concurrent.futures import ThreadPoolExecutor
@numba.njit(parallel=True, nogil=True)
def kernel(x): ...
def work(x):
    {inside}
    kernel(x)
numba.set_num_threads(2)
with ThreadPoolExecutor(4) as pool:
    list(pool.map(work, range(100)))
"""
BASE = "train_dataloader = dict(num_workers=30, dataset=dict(type='Coco'))\n"


def demands(files):
    found = support.check(files, support.machine())
    return [f.evidence.demand for f in found if f.code[:3] == "CPU" and f.severity > Severity.NOTE]


@pytest.mark.parametrize(
    ("program", "count", "expected"),
    [
        (FIT, 0, []),
        (FIT, None, [32]),
        (FIT, -1, [32]),
        (FIT, -5, [16]),
        (FIT, "unknown()", []),
        (MATCH, 0, []),
        (MATCH, -1, [32]),
        (EMBED, -1, []),
        (EMBED, 3, [12]),
    ],
)
def test_counts_below_one(program, count, expected):
    assert demands({"run.sh": FOUR, "main.py": program.format(count)}) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("import mpire\nmpire.WorkerPool(0).map(work, range(99))", [64]),
        ("import p_tqdm\np_tqdm.p_map(work, range(99), num_cpus=0.5)", [32]),
        ("import p_tqdm\np_tqdm.p_map(work, range(99), num_cpus=1)", []),
    ],
)
def test_special_pool_sizes(line, expected):
    assert demands({"main.py": WORK + line}) == expected


@pytest.mark.parametrize(("inside", "expected"), [("pass", [32]), ("numba.set_num_threads(2)", [])])
def test_numba_counts_hold_for_one_thread(inside, expected):
    assert demands({"main.py": KERNEL.format(inside=inside)}) == expected


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ("ParameterGrid({'max_depth': [2, 3, 4], 'eta': [1, 2]})", [32]),
        ("ParameterGrid({'max_depth': [2, 3, 4]})", [24]),
        ("ParameterSampler({'max_depth': spread}, n_iter=50)", [32]),
        ("ParameterGrid({'max_depth': [2, 3, 4], 'n_jobs': [2]})", []),
        ("ParameterGrid(unknown())", []),
    ],
)
def test_the_points_of_a_grid(points, expected):
    program = f"""import multiprocessing, xgboost
from sklearn.model_selection import ParameterGrid, ParameterSampler
def fit(point):
    xgboost.XGBRegressor(**point).fit(x, y)
multiprocessing.Pool(4).map(fit, {points})
"""
    assert demands({"main.py": program}) == expected


@pytest.mark.parametrize(("setup", "expected"), [("pass", [24]), ("torch.set_num_threads(2)", [])])
def test_litserve_workers(setup, expected):
    program = f"""import litserve, torch
class Api(litserve.LitAPI):
    def setup(self, device):
        {setup}
        self.model = torch.jit.load("net.pt", map_location="cpu")
    def predict(self, x):
        return self.model(x)
if __name__ == "__main__":
    litserve.LitServer(Api(), accelerator="cpu", workers_per_device=3).run()
"""
    assert demands({"main.py": program}) == expected


@pytest.mark.parametrize(
    "user",
    [
        "_base_ = ['base.py']\ntrain_dataloader = dict(num_workers=2)",
        "_base_ = ['base.py']\n_base_.train_dataloader.num_workers = 2",
        "import base, torch\noptions = {**base.train_dataloader, 'num_workers': 2}\n"
        "for batch in torch.utils.data.DataLoader(data, **options): ...",
    ],
)
def test_a_config_that_is_overridden_is_not_judged_alone(user):
    assert demands({"base.py": BASE})
    assert demands({"base.py": BASE, "main.py": user}) == []


def test_a_config_that_is_inherited_is_still_judged():
    assert demands({"base.py": BASE, "main.py": "_base_ = ['base.py']\nepochs = 3"})


def test_plain_settings_are_no_job():
    assert demands({"base.py": "train_dataloader = dict(num_workers=30)"}) == []
