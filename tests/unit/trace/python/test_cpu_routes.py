"""Counts and limits that arrive by less common routes, on 8 CPUs."""

import textwrap

import pytest
import support

from perflint.core.finding import Severity

NUMPY = """import os, sys, multiprocessing as mp
import numpy as np
def work(i=0):
    return np.linalg.inv(np.eye(900))
"""
POOL = "mp.Pool(8).map(work, range(100))\n"
FEED = """import sys
from torch.utils.data import DataLoader
def feed(workers):
    for batch in DataLoader(range(9000), num_workers=workers):
        batch.cuda()
"""


def demands(source, launch="", others=None, **hardware):
    files = {"main.py": source, **({"run.sh": launch} if launch else {}), **(others or {})}
    found = support.check(files, support.machine(**hardware))
    return [f.evidence.demand for f in found if f.code[:3] == "CPU" and f.severity > Severity.NOTE]


def code(*parts):
    return "".join(map(textwrap.dedent, parts))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('eval "$(./limits --shell)"', []),
        ("source /shared/lab/job.sh", []),
        ('eval "$(conda shell.bash hook)"', [64]),
        ('eval "$(./limits)"; export OPENBLAS_NUM_THREADS=4', [32]),
    ],
)
def test_unread_shell_code_may_set_a_limit(line, expected):
    assert demands(NUMPY + POOL, f"{line}\npython main.py") == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("environment.yml", "variables:\n  OMP_NUM_THREADS: 1", []),
        (".envrc", "export OPENBLAS_NUM_THREADS=1", []),
        (".envrc", "# export OPENBLAS_NUM_THREADS=1", [64]),
        ("pixi.toml", "[activation.env]\nNUMBA_NUM_THREADS = '1'", [64]),
        ("Snakefile", "rule all:\n    shell: 'python main.py'", []),
    ],
)
def test_an_environment_manager_may_set_a_limit(name, text, expected):
    assert demands(NUMPY + POOL, others={name: text}) == expected


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ("for each in t.ThreadpoolController().lib_controllers: each.set_num_threads(1)", []),
        ("t.threadpool_limits(1).restore_original_limits()", [64]),
        ("sys.modules['threadpoolctl'].threadpool_limits(2)", [16]),
    ],
)
def test_limits_set_and_undone(limit, expected):
    assert demands(f"{NUMPY}import threadpoolctl as t\n{limit}\n{POOL}") == expected


@pytest.mark.parametrize(("options", "expected"), [("nthread=1", []), ("verbosity=0", [64])])
def test_xgboost_s_global_count(options, expected):
    source = f"""
        import xgboost
        def work(i):
            with xgboost.config_context({options}):
                xgboost.XGBRegressor().fit(i, i)
    """
    assert demands(code(NUMPY, source, POOL)) == expected


@pytest.mark.parametrize(
    ("lock", "expected"),
    [("mp.Lock()", []), ("mp.Manager().Semaphore(2)", [16]), ("open('log')", [64])],
)
def test_workers_take_turns_under_a_lock(lock, expected):
    source = f"""
        lock = {lock}
        def task(i):
            with lock:
                work()
        mp.Pool(8).map(task, range(100))
    """
    assert demands(code(NUMPY, source)) == expected


def test_coroutines_under_a_semaphore():
    source = """
        import asyncio, concurrent.futures
        pool, slots = concurrent.futures.ProcessPoolExecutor(8), asyncio.Semaphore(3)
        async def one(i):
            async with slots:
                await asyncio.get_running_loop().run_in_executor(pool, work, i)
        async def main():
            await asyncio.gather(*[one(i) for i in range(5000)])
        asyncio.run(main())
    """
    assert demands(code(NUMPY, source)) == [3 * 8]


@pytest.mark.parametrize(
    ("setup", "task", "expected"),
    [
        ("from google.cloud import storage; b = storage.Client().bucket('b')", "b.blob(n)", []),
        ("import fsspec; remote = fsspec.filesystem('s3')", "remote.get(n, n)", []),
        ("import shutil", "shutil.move(n, 'done')", []),
        ("import hashlib", "hashlib.md5(n)", [32]),
    ],
)
def test_workers_that_only_wait(setup, task, expected):
    source = f"{NUMPY}{setup}\ndef task(n): {task}\nmp.Pool(32).map(task, open('names'))"
    assert demands(source) == expected


PARSERS = [
    (
        '''
        import docopt
        USAGE = """Usage: main.py [options]
          -w N, --workers=N  Loader workers
                             [default: 20]
        """
        feed(int(docopt.docopt(USAGE)["--workers"]))
        ''',
        "--workers=$",
    ),
    (
        """
        import sacred
        ex = sacred.Experiment("x")
        @ex.config
        def settings():
            base = 20
            workers = base * 1
        @ex.capture
        def load(workers=1): feed(workers)
        @ex.automain
        def main(_run): load()
        """,
        "with base=$",
    ),
    (
        """
        import getopt
        workers = 20
        for flag, value in getopt.getopt(sys.argv[1:], "w:")[0]:
            if flag == "-w": workers = int(value)
        feed(workers)
        """,
        "-w $",
    ),
    (
        """
        import tap
        class Options(tap.Tap):
            workers: int = 20
        feed(Options().parse_args().workers)
        """,
        "--workers $",
    ),
    (
        "import defopt\ndef main(*, workers: int = 20): feed(workers)\ndefopt.run(main)",
        "--workers $",
    ),
]


@pytest.mark.parametrize(("source", "flag"), PARSERS)
@pytest.mark.parametrize(("given", "expected"), [("", [21]), ("30", [31]), ("2", []), ("$N", [])])
def test_flags(source, flag, given, expected):
    words = flag.replace("$", given) if given else ""
    assert demands(code(FEED, source), f"python main.py {words}") == expected


@pytest.mark.parametrize("read", ["environs.Env().int('W', 20)", "decouple.config('W', 20, int)"])
@pytest.mark.parametrize(("given", "expected"), [("", [21]), ("W=2", []), ("W=$N", [])])
def test_typed_variables(read, given, expected):
    source = f"{FEED}import decouple, environs\nfeed({read})"
    assert demands(source, f"{given} python main.py") == expected


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", [4 * 8]),
        ('environment=A="b",\n  OMP_NUM_THREADS="2"', []),
        ("environment=OMP_NUM_THREADS=%(ENV_N)s", []),
        ("autostart=false", []),
        ("[program:other]\ncommand=python main.py", [5 * 8]),
    ],
)
def test_supervisord(more, expected):
    config = f"[program:w]\ncommand=python main.py %(process_num)d\nnumprocs=4 ; busy\n{more}\n"
    assert demands(NUMPY + "work()", others={"supervisord.conf": config}) == expected


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", [64]),
        ("Environment=OMP_NUM_THREADS=1", []),
        ("EnvironmentFile=-/etc/default/app", []),
        ('Environment="OMP_NUM_THREADS=1"\nCPUQuota=200%', [8]),
    ],
)
def test_a_systemd_unit(more, expected):
    unit = f"[Service]\nExecStart=/opt/venv/bin/python \\\n  /opt/app/main.py\n{more}\n"
    assert demands(NUMPY + POOL, others={"app.service": unit}) == expected


def test_ultralytics_limits_libraries_that_load_after_it():
    assert demands(f"import ultralytics\n{NUMPY}{POOL}") == []
    assert demands(f"{NUMPY}import ultralytics\n{POOL}") == [64]


@pytest.mark.parametrize(("after", "expected"), [("pass", [8 * 7]), ("gpu", [])])
def test_ultralytics_overrides_torch_s_count_on_the_cpu(after, expected):
    source = """
        import torch, ultralytics
        torch.set_num_threads(1)
        def work(i):
            ultralytics.YOLO("n.pt").predict(i)
    """
    assert demands(code(NUMPY, source, POOL), gpus=int(after == "gpu")) == expected


def test_ultralytics_cuts_its_workers_to_the_host():
    source = "import ultralytics\nultralytics.YOLO('n.pt').train(device=[0, 1], workers=64)"
    assert demands(source, "taskset -c 0-7 python main.py", cores=32, gpus=2) == [2 * (1 + 16)]


@pytest.mark.parametrize(("workers", "expected"), [(16, [4 * (1 + 4)]), (4, []), ("n()", [])])
def test_ignite_shares_workers_among_ranks(workers, expected):
    source = f"""
        import ignite.distributed as idist
        from ignite.engine import Engine
        def train(rank):
            loader = idist.auto_dataloader(range(999), num_workers={workers})
            Engine(lambda engine, batch: batch.cuda()).run(loader)
        with idist.Parallel("nccl", nproc_per_node=4) as parallel:
            parallel.run(train)
    """
    assert demands(source, gpus=4) == expected


@pytest.mark.parametrize(("more", "expected"), [("", [4 * (1 + 8)]), (", num_workers=1", [])])
def test_fastai_s_loaders(more, expected):
    source = f"from fastai.vision.all import *\nImageDataLoaders.from_folder('x'{more})"
    assert demands(source, "torchrun --nproc-per-node 4 main.py", gpus=4) == expected


@pytest.mark.parametrize(
    ("builder", "expected"),
    [
        ("master('local[*]')", []),
        ("master('local[24]')", [24]),
        ("master('local[4]').config('spark.executorEnv.OMP_NUM_THREADS', '8')", [32]),
        ("master('local[24]').config('spark.task.cpus', n())", []),
        ("master('yarn').config('spark.executorEnv.OMP_NUM_THREADS', '8')", []),
    ],
)
def test_spark_in_local_mode(builder, expected):
    source = f"""
        from pyspark.sql import SparkSession
        spark = SparkSession.builder.{builder}.getOrCreate()
        spark.sparkContext.parallelize(range(100)).map(work).collect()
    """
    assert demands(code(NUMPY, source)) == expected


@pytest.mark.parametrize(("more", "expected"), [("", [64]), ("scheduler='synchronous'", [])])
def test_xarray_computes_on_dask(more, expected):
    source = f"""
        import xarray
        data = xarray.open_dataset("a.nc", chunks={{"time": 1}})
        xarray.apply_ufunc(work, data.t, dask="parallelized").compute({more})
    """
    assert demands(code(NUMPY, source)) == expected


@pytest.mark.parametrize(("top", "expected"), [("", []), ("import numpy", [64])])
def test_a_spawned_worker_imports_afresh_what_the_parent_imported_in_a_function(top, expected):
    source = f"""
        import os, multiprocessing as mp
        {top}
        def work(i):
            os.environ["OMP_NUM_THREADS"] = "1"
            import numpy as np
            np.linalg.inv(np.eye(900))
        if __name__ == "__main__":
            import numpy
            mp.get_context("spawn").Pool(8).map(work, range(100))
    """
    assert demands(source) == expected


@pytest.mark.parametrize(("word", "expected"), [("await", []), ("future =", [64])])
def test_tasks_that_are_awaited_in_turn(word, expected):
    source = f"""
        import asyncio, concurrent.futures
        async def main(pool):
            for i in range(100):
                {word} asyncio.get_running_loop().run_in_executor(pool, work, i)
        asyncio.run(main(concurrent.futures.ProcessPoolExecutor(8)))
    """
    assert demands(code(NUMPY, source)) == expected


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ("np.load(i)", [64]),
        ("scipy.sparse.csr_matrix(np.load(i))[:9]", []),
        ("np.array([[np.cos(i), np.sin(i)], [0, 1]])", []),
    ],
)
def test_products_that_use_no_blas_threads(matrix, expected):
    source = f"{NUMPY}import scipy.sparse\ndef work(i): return {matrix} @ np.load(i)\n{POOL}"
    assert demands(source) == expected


@pytest.mark.parametrize(
    ("launch", "expected"), [("", []), ("./main.py", []), ("python main.py", [64])]
)
def test_a_limit_in_the_first_line(launch, expected):
    source = f"#!/usr/bin/env -S OMP_NUM_THREADS=1 python3\n{NUMPY}{POOL}"
    assert demands(source, launch) == expected


@pytest.mark.parametrize(("workers", "expected"), [(20, [21]), (4, []), ("n()", [])])
def test_a_loader_without_a_model(workers, expected):
    source = f"import acme\nfor b in acme.StreamLoader([], 1, num_workers={workers}): b.cuda()"
    assert demands(source) == expected


# `$` stands for the faulty text and then for the corrected one.
IN_A_POOL = [
    ("skorch", "skorch.NeuralNet(i$).fit(np.load(i))", "", ", device='cuda'"),
    ("tiktoken", "tiktoken.get_encoding('x').encode_batch(i$)", "", ", num_threads=1"),
    ("rapidfuzz", "rapidfuzz.process.cdist(i, i$)", ", workers=-1", ""),
    ("decord", "decord.VideoReader(i, num_threads=$).get_batch(i)", "8", "1"),
    ("openTSNE", "openTSNE.TSNE(n_jobs=$).fit(i)", "-1", "1"),
    ("fastembed", "fastembed.TextEmbedding(threads=$).embed(i)", "8", "1"),
    ("scipy.spatial", "scipy.spatial.cKDTree(i).query(i$)", ", workers=-1", ""),
    (
        "SimpleITK as s",
        "f = s.MedianImageFilter(); $; f.Execute(i)",
        "0",
        "f.SetNumberOfThreads(1)",
    ),
    (
        "SimpleITK as s",
        "$; s.Resample(i)",
        "0",
        "s.ProcessObject.SetGlobalDefaultNumberOfThreads(1)",
    ),
]


@pytest.mark.parametrize(("module", "task", "faulty", "fixed"), IN_A_POOL)
def test_threaded_libraries_in_a_pool(module, task, faulty, fixed):
    source = f"{NUMPY}import {module}\ndef work(i): {task}\n{POOL}"
    assert demands(source.replace("$", faulty)) == [64]
    assert demands(source.replace("$", fixed)) == []


@pytest.mark.parametrize("line", ["hypercorn -w 4 main:app", "dramatiq main --processes 4"])
def test_more_servers(line):
    source = f"{NUMPY}import dramatiq\n@dramatiq.actor\ndef task(): work()"
    assert demands(source, line) == [4 * 8]


LIMIT = "import threadpoolctl\ndef limit(*given): threadpoolctl.threadpool_limits(1)\n"
CLIENT = "from dask.distributed import Client; c = Client(n_workers=8, threads_per_worker=1"
# `$` stands for the faulty text and then for the corrected one.
CURES = [
    ("p = mp.Pool(8); p.map($, range(8), 1); p.map(work, range(99))", "str", "limit"),
    ("import pathos; pathos.pools.ProcessPool(8$).map(work, range(99))", "", ", initializer=limit"),
    ("import mpire; mpire.WorkerPool(8).map(work, range(99)$)", "", ", worker_init=limit"),
    ("mp.Pool(8).map(work, np.array_split(np.load('x'), $))", "8", "1"),
    (
        "import joblib as j; $; j.Parallel(-1, 'threading')(j.delayed(work)(i) for i in range(99))",
        "0",
        "os.environ['LOKY_MAX_CPU_COUNT'] = '1'",
    ),
    ("import dask.array as da; x = da.ones(9); $; (x @ x.T).compute()", "0", "limit()"),
    ("import dask.array as da; u, s = da.linalg.qr(0); s.compute($)", "", "num_workers=1"),
    (
        "import dask\nwith dask.config.set(scheduler='sync'):$dask.delayed(work)().compute()",
        " pass\n",
        " ",
    ),
    (
        CLIENT + ", env={'OPENBLAS_NUM_THREADS': '8'}); $; c.map(work, range(99))",
        "0",
        "c.run(limit)",
    ),
]


@pytest.mark.parametrize(("source", "faulty", "fixed"), CURES)
def test_cures(source, faulty, fixed):
    source = source.replace("; ", "\n")
    assert demands(NUMPY + LIMIT + source.replace("$", faulty)) == [64]
    assert demands(NUMPY + LIMIT + source.replace("$", fixed)) == []


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("model.named_steps['m'].set_params(n_jobs=1)", []),
        ("model[-1].n_jobs = 2", [5 * 2]),
        ("model['m'].n_jobs = n()", []),
        ("clone(model['m']).set_params(n_jobs=1)", [5 * 8]),
    ],
)
def test_a_step_of_a_pipeline(change, expected):
    source = f"""
        import lightgbm, sklearn
        from sklearn.base import clone
        model = sklearn.pipeline.Pipeline([("m", lightgbm.LGBMRegressor(n_jobs=8))])
        {change}
        sklearn.model_selection.cross_val_score(model, 0, 0, n_jobs=5)
    """
    assert demands(source) == expected


@pytest.mark.parametrize(
    ("entry", "expected"),
    [("'OMP_NUM_THREADS=2'", []), ("'OMP_NUM_THREADS=4'", [16]), ("f'OMP_NUM_THREADS={n()}'", [])],
)
def test_gunicorn_s_raw_env(entry, expected):
    config = f"workers = 4\nwsgi_app = 'main:app'\nraw_env = [{entry}]"
    source = f"{NUMPY}import flask\napp = flask.Flask('a')\n@app.route('/')\ndef get(): work()"
    assert demands(source, others={"gunicorn.conf.py": config}) == expected


@pytest.mark.parametrize(
    ("parameter", "expected"),
    [("", [32]), ("m=Depends(limit)", []), ("m: Annotated[int, Depends(limit)]", [])],
)
def test_a_route_s_dependencies_run_first(parameter, expected):
    source = f"""
        from fastapi import Depends, FastAPI
        app = FastAPI()
        @app.get("/")
        def get({parameter}): work()
    """
    assert demands(code(NUMPY, LIMIT, source), "uvicorn main:app --workers 4") == expected


@pytest.mark.parametrize(
    "launch",
    ["cat urls | xargs -P 32 -n1 python main.py", "for i in {1..32}; do python main.py & done"],
)
@pytest.mark.parametrize(
    ("then", "expected"), [("", []), ("numpy.zeros(9999).sum()", [32]), ("import torch", [32])]
)
def test_launched_programs_that_only_wait(launch, then, expected):
    assert demands(f"import numpy, requests\nrequests.get('url')\n{then}", launch) == expected


@pytest.mark.parametrize(("training", "expected"), [(8, []), (12, [12])])
def test_two_sets_of_environments_take_turns(training, expected):
    source = f"""
        def serve(pipe):
            while True:
                pipe.send(pipe.recv())
        def make(count):
            for i in range(count):
                mp.Process(target=serve, args=(mp.Pipe()[1],)).start()
        make({training})
        make(4)
    """
    assert demands(code(NUMPY, source)) == expected


@pytest.mark.parametrize(
    "cure",
    [
        "model(i); torch.set_num_threads(1)",
        "model.add_callback('on_predict_start', lambda _: torch.set_num_threads(1))",
    ],
)
def test_a_count_that_is_set_after_ultralytics_own(cure):
    source = f"""
        import torch, ultralytics
        def work(i):
            model = ultralytics.YOLO("n.pt")
            {cure}
            for image in open(i):
                model(image)
    """
    assert demands(code(NUMPY, source, POOL)) == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [("jq -r .a.w c.json", [21]), ("yq e '.w' c.yaml", []), ("jq '.a.w / 10' c.json", [])],
)
def test_a_count_that_the_script_reads_from_a_config(query, expected):
    configs = {"c.json": '{"a": {"w": 20}}', "c.yaml": "w: 2"}
    source = FEED + "feed(int(sys.argv[1]))"
    assert demands(source, f'python main.py "$({query})"', configs) == expected
