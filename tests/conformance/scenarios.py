"""Small real programs, with their launch lines. No expected number is written here."""

from itertools import pairwise
from textwrap import dedent
from typing import NamedTuple


class Scenario(NamedTuple):
    program: str
    # `{one}` and `{two}` are lists of that many usable CPUs, and `{port}` is a free one.
    launch: str = "python job.py"


def before(prefix, program):
    return Scenario(program, f"{prefix} python job.py")


def main(*parts):
    """Definitions, and then the body of the main block."""
    *definitions, body = parts
    block = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
    return "".join(definitions) + f'if __name__ == "__main__":\n{block}'


BLAS = """
import numpy as np
def blas(task=None):
    np.linalg.svd(np.ones((80, 80)))
    witness.report("OpenBLAS")
"""
TORCH = """
import torch
def product(task=None):
    torch.ones(80, 80) @ torch.ones(80, 80)
    witness.report("torch")
"""
OPENCV = """
import cv2, numpy as np
def resize(task=None):
    cv2.resize(np.ones((80, 80)), (999, 999))
    witness.report("OpenCV")
"""
NUMBA = """
import numba
@numba.njit(parallel=True)
def kernel(n):
    total = 0
    for i in numba.prange(n):
        total += i
    return total
def summed(task=None):
    kernel(9000)
    witness.report("numba")
"""
TABLE = """
import numpy as np
x = np.random.default_rng(0).random((4000, 8))
y = x[:, 0]
"""
LATE = 'import os\nos.environ["OMP_NUM_THREADS"] = "1"\n'
LIMITS = "from threadpoolctl import threadpool_limits\n"
POOLS = "import concurrent.futures, multiprocessing, os\n"
JOBLIB = "from joblib import Parallel, delayed, parallel_config\n"
XGBOOST = "xgboost.XGBRegressor(n_estimators=2{})"
LIGHTGBM = "lightgbm.LGBMRegressor(n_estimators=2, verbose=-1{})"
BOOSTED = "ensemble.HistGradientBoostingRegressor(max_iter=2)"
IMPORTS = {
    "XGBoost": "import xgboost\n",
    "LightGBM": "import lightgbm\n",
    "OpenMP": "import lightgbm\n",
    "scikit-learn": "from sklearn import ensemble\n",
}
TORCHRUN = "torchrun --master-addr 127.0.0.1 --master-port {port} --nproc-per-node"


def pooled(pool, task="blas"):
    work = f"list(pool.map({task}, range(400)))"
    return f"with {pool} as pool:\n    {work}\n    witness.report_workers()"


def parallel(arguments, task="blas"):
    return f"Parallel({arguments})(delayed({task})(i) for i in range(40))\nwitness.report_workers()"


def loader(task, arguments=""):
    return dedent(f"""
        class Samples(torch.utils.data.Dataset):
            def __len__(self):
                return 12
            def __getitem__(self, index):
                {task}()
                return index
        def train():
            for batch in torch.utils.data.DataLoader(Samples(), num_workers=3{arguments}):
                pass
    """)


def trained(runtime, call):
    return main(IMPORTS[runtime], TABLE, f"witness.mark()\n{call}\nwitness.report({runtime!r})")


def searched(runtime, estimator, grid="{}"):
    body = f"""
        from sklearn.model_selection import GridSearchCV
        scorer = witness.Scorer({runtime!r})
        GridSearchCV({estimator}, {grid}, scoring=scorer, n_jobs=2, refit=False).fit(x, y)
        witness.report_workers()
    """
    return main(IMPORTS[runtime], TABLE, body)


def fitted(runtime, estimator, rivals):
    return Scenario(trained(runtime, estimator.format(f", {rivals}") + ".fit(x, y)"))


def encoded(setting):
    body = f"""
        {setting}
        words = tokenizers.models.WordLevel({{"a": 0}}, "a")
        tokenizers.Tokenizer(words).compile().encode_batch(["a"] * 9000)
        witness.report("tokenizers")
    """
    return main("import tokenizers\n", body)


def configured(settings, arguments):
    body = f"""
        def task():
            blas()
            witness.report("threads")
        with parallel_config({settings}):
            Parallel({arguments})(delayed(task)() for i in range(40))
    """
    return Scenario(main(BLAS, JOBLIB, body))


NUMEXPR = main("import numexpr\n", TABLE, 'numexpr.evaluate("x * x")\nwitness.report("numexpr")')
ARROW = main(
    "import pyarrow\n",
    'pyarrow.table({"a": [1]}).group_by("a").aggregate([])\nwitness.report("Arrow")',
)
LIGHTGBM_ALIASES = ("num_threads", "n_jobs", "nthread", "nthreads", "num_thread")
ONE_BY_DEFAULT = "OMP_NUM_THREADS=1 python job.py"
NUMPY = main(BLAS, "blas()")
PRODUCT = main(TORCH, "product()")
RESIZE = main(OPENCV, "resize()")
SUMMED = main(NUMBA, "summed()")
SCIPY = main(
    "import numpy, scipy.linalg\n",
    'scipy.linalg.svd(numpy.ones((80, 80)))\nwitness.report("OpenBLAS")',
)
IN_LOKY = main(BLAS, JOBLIB, parallel("2"))
SPAWNED = main(TORCH, "torch.multiprocessing.spawn(product, nprocs=2)")
BOOSTER = "lightgbm.train({{'verbose': -1{}}}, lightgbm.Dataset(x, y), 2)"

SCENARIOS = {
    "numpy default": Scenario(NUMPY),
    "numpy obeys OMP": before("OMP_NUM_THREADS=1", NUMPY),
    "numpy prefers its own variable": before("OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=2", NUMPY),
    "numpy ignores MKL's variable": before("MKL_NUM_THREADS=1", NUMPY),
    "numpy ignores an empty variable": before("OMP_NUM_THREADS=", NUMPY),
    "numpy ignores a variable that is not exported": before("OMP_NUM_THREADS=1;", NUMPY),
    "numpy cuts a variable to the mask": before("OMP_NUM_THREADS=9 taskset -c {two}", NUMPY),
    "numpy under taskset": before("taskset -c {one}", NUMPY),
    "numpy with a variable set above the import": Scenario(LATE + NUMPY),
    "numpy with a variable set below the import": Scenario(main(BLAS, LATE, "blas()")),
    "numpy loaded by another import": Scenario("import cv2\n" + LATE + NUMPY),
    "scipy obeys OMP": before("OMP_NUM_THREADS=1", SCIPY),
    "threadpoolctl limit and its end": Scenario(
        main(BLAS, LIMITS, "with threadpool_limits(1):\n    blas()\nblas()")
    ),
    "threadpoolctl above the CPUs": Scenario(main(BLAS, LIMITS, "threadpool_limits(5)\nblas()")),
    "threadpoolctl for OpenMP alone": Scenario(
        main(BLAS, LIMITS, "threadpool_limits(1, user_api='openmp')\nblas()")
    ),
    "threadpoolctl before the import": Scenario(LIMITS + "threadpool_limits(1)\n" + NUMPY),
    "threadpoolctl as a decorator": Scenario(
        main(BLAS, LIMITS, "threadpool_limits.wrap(limits=1)(blas)()")
    ),
    "pool forked": Scenario(main(BLAS, POOLS, pooled("multiprocessing.Pool(3)"))),
    "pool of the default size under taskset": before(
        "taskset -c {one}", main(BLAS, POOLS, pooled("multiprocessing.Pool()"))
    ),
    "pool forked after a late variable": Scenario(
        main(BLAS, POOLS, LATE + pooled("multiprocessing.get_context('fork').Pool(3)"))
    ),
    "pool spawned after a late variable": Scenario(
        main(BLAS, POOLS, LATE + pooled("multiprocessing.get_context('spawn').Pool(3)"))
    ),
    "pool from a fork server": Scenario(
        main(BLAS, POOLS, LATE + pooled("multiprocessing.get_context('forkserver').Pool(3)"))
    ),
    "executor limited by its initializer": Scenario(
        main(BLAS, POOLS, LIMITS, pooled(
            "concurrent.futures.ProcessPoolExecutor(3, multiprocessing.get_context('fork'), "
            "threadpool_limits, (1,))"
        ))
    ),
    "subprocess with its own environment": Scenario(main(BLAS, "import os, subprocess, sys\n", """
        if len(sys.argv) == 1:
            env = {**os.environ, "OMP_NUM_THREADS": "1"}
            subprocess.run([sys.executable, "job.py", "child"], env=env, check=True)
        else:
            blas()
    """)),
    "shell loop": Scenario(NUMPY, "for i in 1 2 3; do python job.py & done; wait"),
    "loky divides the CPUs": Scenario(IN_LOKY),
    "loky passes a variable through": before("OPENBLAS_NUM_THREADS=2", IN_LOKY),
    "loky's own variables beat OMP": before("OMP_NUM_THREADS=2 taskset -c {two}", IN_LOKY),
    "loky on every CPU of the mask": before("taskset -c {two}", main(BLAS, JOBLIB, parallel("-1"))),
    "loky with an inner limit": Scenario(
        main(BLAS, JOBLIB, "parallel_config('loky', inner_max_num_threads=2)\n" + parallel("3"))
    ),
    "loky leaves OpenCV alone": Scenario(main(OPENCV, JOBLIB, parallel("2", "resize"))),
    "loky limits numba": Scenario(main(NUMBA, JOBLIB, parallel("2", "summed"))),
    "joblib on threads": Scenario(main(BLAS, JOBLIB, """
        def task():
            blas()
            witness.report("threads")
        Parallel(3, prefer="threads")(delayed(task)() for i in range(40))
    """)),
    "opencv ignores OMP": before("OMP_NUM_THREADS=1", RESIZE),
    "opencv obeys its own variable": before("OPENCV_FOR_THREADS_NUM=5", RESIZE),
    "opencv under taskset": before("taskset -c {one}", RESIZE),
    "opencv switched off": Scenario(main(OPENCV, "cv2.setNumThreads(0)\nresize()")),
    "opencv reset": Scenario(main(OPENCV, "cv2.setNumThreads(5)\ncv2.setNumThreads(-1)\nresize()")),
    "opencv with a variable set below the import": Scenario(
        main(OPENCV, "import os\nos.environ['OPENCV_FOR_THREADS_NUM'] = '5'\nresize()")
    ),
    "numba ignores OMP": before("OMP_NUM_THREADS=1", SUMMED),
    "numba obeys its own variable": before("NUMBA_NUM_THREADS=5", SUMMED),
    "numba limited by a call": Scenario(main(NUMBA, "numba.set_num_threads(1)\nsummed()")),
    "xgboost default": Scenario(trained("XGBoost", XGBOOST.format("") + ".fit(x, y)")),
    "xgboost obeys OMP at -1": before(
        "OMP_NUM_THREADS=1", trained("XGBoost", XGBOOST.format(", n_jobs=-1") + ".fit(x, y)")
    ),
    "xgboost cuts its argument to OMP": before(
        "OMP_NUM_THREADS=1", trained("XGBoost", XGBOOST.format(", n_jobs=5") + ".fit(x, y)")
    ),
    # Not the estimator: whatever its count, its set-up briefly starts the default team.
    "xgboost's argument below the default": Scenario(
        trained("XGBoost", "xgboost.train({'nthread': 1}, xgboost.DMatrix(x, y, nthread=1), 2)")
    ),
    "xgboost in a search": Scenario(searched("XGBoost", XGBOOST.format(", n_jobs=-1"))),
    "xgboost with threads in the grid": Scenario(
        searched("XGBoost", XGBOOST.format(""), "{'n_jobs': [5]}")
    ),
    "lightgbm's estimator ignores OMP": before(
        "OMP_NUM_THREADS=1", trained("LightGBM", LIGHTGBM.format("") + ".fit(x, y)")
    ),
    "lightgbm at -1": Scenario(trained("LightGBM", LIGHTGBM.format(", n_jobs=-1") + ".fit(x, y)")),
    "lightgbm with threads in the grid": Scenario(
        searched("LightGBM", LIGHTGBM.format(""), "{'n_jobs': [5]}")
    ),
    "lightgbm escapes a search's limit": Scenario(searched("LightGBM", LIGHTGBM.format(""))),
    "lightgbm.train obeys OMP": before("OMP_NUM_THREADS=5", trained("OpenMP", BOOSTER.format(""))),
    "lightgbm's train takes an alias": before(
        "OMP_NUM_THREADS=1", trained("OpenMP", BOOSTER.format(", 'nthread': 5"))
    ),
    "lightgbm's num_threads beats n_jobs": fitted("LightGBM", LIGHTGBM, "n_jobs=1, num_threads=5"),
    "lightgbm's estimator ignores nthread": fitted("LightGBM", LIGHTGBM, "nthread=5"),
    "lightgbm's n_jobs beats nthread": fitted("LightGBM", LIGHTGBM, "n_jobs=4, nthread=6"),
    **{
        f"lightgbm's train with {first} and {second}": Scenario(
            trained("OpenMP", BOOSTER.format(f", {second!r}: 7, {first!r}: 5")), ONE_BY_DEFAULT
        )
        for first, second in pairwise(LIGHTGBM_ALIASES)
    },
    "xgboost's nthread beats n_jobs": fitted("XGBoost", XGBOOST, "n_jobs=1, nthread=2"),
    "xgboost's estimator ignores num_threads": fitted("XGBoost", XGBOOST, "num_threads=1"),
    "numexpr prefers its own variable": before("OMP_NUM_THREADS=3 NUMEXPR_NUM_THREADS=5", NUMEXPR),
    "numexpr's maximum beats OMP": before("OMP_NUM_THREADS=8 NUMEXPR_MAX_THREADS=1", NUMEXPR),
    "numexpr below its maximum": before("OMP_NUM_THREADS=3 NUMEXPR_MAX_THREADS=8", NUMEXPR),
    "arrow under taskset": before("taskset -c {one}", ARROW),
    "arrow's limit beats OMP": before("OMP_NUM_THREADS=5 OMP_THREAD_LIMIT=3", ARROW),
    "tokenizers ignores Rayon's variable": before("RAYON_NUM_THREADS=5", encoded("")),
    "tokenizers under taskset": before("taskset -c {one}", encoded("")),
    "tokenizers' call beats the variables": before(
        "TOKENIZERS_PARALLELISM=false RAYON_NUM_THREADS=5", encoded("tokenizers.set_max_threads(3)")
    ),
    "joblib's configured count without a backend": configured("n_jobs=3", "prefer='threads'"),
    "joblib's configured count on threads": configured("'threading', n_jobs=3", ""),
    "joblib's configured count with shared memory": configured(
        "'loky', n_jobs=3", "require='sharedmem'"
    ),
    "sklearn default": Scenario(trained("scikit-learn", BOOSTED + ".fit(x, y)")),
    "sklearn obeys OMP above the CPUs": before(
        "OMP_NUM_THREADS=5", trained("scikit-learn", BOOSTED + ".fit(x, y)")
    ),
    "sklearn in a search": Scenario(searched("scikit-learn", BOOSTED)),
    "torch default": Scenario(PRODUCT),
    "torch prefers MKL's variable": before("OMP_NUM_THREADS=2 MKL_NUM_THREADS=1", PRODUCT),
    "torch cuts a variable to the cores": before("OMP_NUM_THREADS=999", PRODUCT),
    "torch under taskset": before("taskset -c {one}", PRODUCT),
    "torch with a variable set below the import": Scenario(main(TORCH, LATE, "product()")),
    "torch's call is not cut and leaves numpy alone": Scenario(
        main(TORCH, BLAS, "torch.set_num_threads(5)\nproduct()\nblas()")
    ),
    "torch under threadpoolctl": Scenario(main(TORCH, LIMITS, "threadpool_limits(1)\nproduct()")),
    "loader workers limit torch": Scenario(main(TORCH, loader("product"), "product()\ntrain()")),
    "loader workers leave numpy alone": Scenario(main(TORCH, BLAS, loader("blas"), "train()")),
    "loader workers limited by their init function": Scenario(main(
        TORCH, OPENCV, loader("resize", ", worker_init_fn=lambda i: cv2.setNumThreads(0), "
                                        "multiprocessing_context='fork'"), "train()"
    )),
    "spawned ranks get no limit": Scenario(SPAWNED),
    "torchrun limits several ranks": Scenario(PRODUCT, f"{TORCHRUN} 2 job.py"),
    "torchrun leaves one rank alone": Scenario(PRODUCT, f"{TORCHRUN} 1 job.py"),
    "torchrun loses to MKL's variable": Scenario(PRODUCT, f"MKL_NUM_THREADS=2 {TORCHRUN} 2 job.py"),
    "torchrun keeps the user's OMP": Scenario(NUMPY, f"OMP_NUM_THREADS=2 {TORCHRUN} 3 job.py"),
    "torchrun with loaders in each rank": Scenario(
        main(TORCH, OPENCV, loader("resize"), "train()"), f"{TORCHRUN} 2 job.py"
    ),
}  # fmt: skip
