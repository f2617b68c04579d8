"""What a program keeps busy on 8 CPUs, under each way to start, limit or hold back its workers."""

import textwrap

import pytest
import support

from perflint.core.finding import Severity

NOTE = Severity.NOTE

NUMPY = """import os, subprocess, threading, time
import multiprocessing as mp
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
import numpy as np
def work(i=0):
    return np.linalg.inv(np.eye(900))
"""
TORCH = """import torch
from torch.utils.data import DataLoader
def work(*given):
    for step in range(5000):
        torch.jit.load("net.pt")(torch.rand(64, 900))
def feed(workers=2):
    for batch in DataLoader(range(9000), num_workers=workers):
        batch.cuda()
"""


def demands(files, gpus=0):
    """The demand of each warning or error about CPUs."""
    files = {"main.py": files} if isinstance(files, str) else files
    found = support.check(files, support.machine(gpus=gpus))
    return [f.evidence.demand for f in found if f.code[:3] == "CPU" and f.severity > NOTE]


def program(header, body, gap=""):
    indent = next((line for line in body.splitlines() if "GAP" in line), "").partition("GAP")[0]
    gap = gap.replace("\n", "\n" + indent)
    return header + textwrap.dedent(body.replace("GAP", gap))


@pytest.mark.parametrize(
    ("wait", "at_once"),
    [
        ("pass", 100),
        ("if len(alive) == 3:\n    [each.join() for each in alive]\n    alive = []", 3),
        ("if len(alive) >= most:\n    alive.pop(0).join()", 5),
        ("if (i + 1) % 4 == 0:\n    for each in alive: each.join()", 4),
        ("while len(mp.active_children()) >= 2:\n    time.sleep(1)", 2),
        ("while sum(each.is_alive() for each in alive) >= most:\n    time.sleep(1)", 5),
        ("while len(alive) >= free_slots():\n    time.sleep(1)", 1),
        ("wait_for_room(alive)", 1),
        ("if i % 10 == 0:\n    print(', '.join(map(str, alive)))", 100),
    ],
)
def test_a_loop_that_waits_runs_only_so_many_processes(wait, at_once):
    body = """
        alive, most = [], 5
        for i in range(100):
            started = mp.Process(target=work)
            started.start()
            alive.append(started)
            GAP
    """
    assert demands(program(NUMPY, body, wait)) == ([at_once * 8] if at_once > 1 else [])


@pytest.mark.parametrize("items", ["range(40)", "['a', 'b', 'c', 'd', 'e']"])
def test_polled_commands_make_room_for_the_next(items):
    body = """
        alive = []
        for name in GAP:
            while len(alive) >= 2:
                alive = [each for each in alive if each.poll() is None]
            alive.append(subprocess.Popen(["python", "one.py"]))
    """
    files = {"main.py": program(NUMPY, body, items), "one.py": NUMPY + "work()"}
    assert demands(files) == [2 * 8]


@pytest.mark.parametrize(
    ("gate", "expected"),
    [
        ("open('log')", [32 * 8]),
        ("threading.Lock()", []),
        ("threading.Semaphore(2)", [2 * 8]),
    ],
)
def test_threads_take_turns_under_a_lock(gate, expected):
    body = """
        gate = GAP
        def task(i):
            with gate:
                work()
        list(ThreadPoolExecutor(32).map(task, range(500)))
    """
    assert demands(program(NUMPY, body, gate)) == expected


@pytest.mark.parametrize(("pool", "expected"), [("Thread", []), ("Process", [4 * 8])])
def test_threads_share_the_one_pool_of_a_library_that_has_only_one(pool, expected):
    body = """
        import pandas
        list(GAPPoolExecutor(4).map(lambda name: pandas.read_parquet(name), os.listdir()))
    """
    assert demands(program(NUMPY, body, pool)) == expected


@pytest.mark.parametrize(
    ("pool", "expected"),
    [("ProcessPoolExecutor(4, spawn)", []), ("spawn.Pool(4)", [4 * 8])],
)
def test_an_executor_s_workers_start_with_their_first_task(pool, expected):
    body = """
        spawn = mp.get_context("spawn")
        pool = GAP
        os.environ["OMP_NUM_THREADS"] = "2"
        list(pool.map(work, range(500)))
    """
    assert demands(program(NUMPY, body, pool)) == expected


@pytest.mark.parametrize(
    ("call", "limit", "expected"),
    [
        ("lightgbm.train({'num_threads': 8}, data)", 2, []),
        ("lightgbm.train({}, data)", 3, [4 * 3]),
        ("pytesseract.image_to_string(data)", 8, [4 * 4]),
        ("pytesseract.image_to_string(data)", 1, []),
    ],
)
def test_openmp_s_limit_caps_every_other_setting(call, limit, expected):
    script = f"import lightgbm, pytesseract\n{call}"
    line = f"export OMP_THREAD_LIMIT={limit}\nfor i in 1 2 3 4; do python main.py & done"
    assert demands({"main.py": script, "run.sh": line}) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [("m__depth=3", [4 * 8]), ("m__thread_count=2", []), ("**unknown", [])],
)
def test_set_params_reaches_a_pipeline_s_step(change, expected):
    script = f"""
        import catboost, sklearn.model_selection, sklearn.pipeline
        steps = sklearn.pipeline.Pipeline([("m", catboost.CatBoostClassifier())])
        steps.set_params({change})
        sklearn.model_selection.cross_val_score(steps, x, y, n_jobs=4)
    """
    assert demands(script) == expected


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ("app = FastAPI()", [4 * 8]),
        ("app = FastAPI(on_startup=[limit])", []),
        ("app = FastAPI()\napp.add_event_handler('startup', limit)", []),
        ("app = FastAPI()\napp.on_event('startup')(limit)", []),
        ("app = FastAPI()\napp.on_event('shutdown')(limit)", [4 * 8]),
        ("app = FastAPI(lifespan=lifespan)", []),
        ("app = FastAPI()\nworker_process_init.connect(limit)", []),
    ],
)
def test_a_server_s_workers_run_their_start_up_hooks_first(setup, expected):
    body = """
        import contextlib
        from celery.signals import worker_process_init
        from fastapi import FastAPI
        def limit(**unused):
            torch.set_num_threads(2)
        @contextlib.asynccontextmanager
        async def lifespan(app):
            limit()
            yield
            torch.set_num_threads(8)
        GAP
        @app.post("/")
        def answer():
            work()
    """
    files = {"main.py": program(TORCH, body, setup), "run.sh": "uvicorn main:app --workers 4"}
    assert demands(files) == expected


def test_a_model_that_is_loaded_at_start_up_is_loaded_once():
    script = """
        import fastapi, onnxruntime
        app = fastapi.FastAPI()
        @app.on_event("startup")
        def load():
            app.state.session = onnxruntime.InferenceSession("net.onnx")
    """
    assert support.check({"main.py": script, "run.sh": "uvicorn main:app"}) == []


SERVICE = """
    import flask
    def create():
        app = flask.Flask("service")
        GAP
        @app.post("/")
        def answer():
            work()
        return app
"""


@pytest.mark.parametrize(
    ("line", "setup", "expected"),
    [
        ("gunicorn -w 3 'main:create()'", "pass", [3 * 8]),
        ("uvicorn --factory --workers 3 main:create", "pass", [3 * 8]),
        ("gunicorn --threads 4 'main:create()'", "pass", [4 * 8]),
        ("gunicorn -w 2 --threads 4 'main:create()'", "torch.set_num_threads(4)", [2 * 4 * 4]),
        ("gunicorn -w 2 --threads 2 'main:create()'", "torch.set_num_threads(4)", []),
        ("gunicorn -w 8 --threads 16 'main:create()'", "torch.set_num_threads(1)", []),
        ("gunicorn -k gevent --threads 4 'main:create()'", "pass", []),
        ("gunicorn --threads 4 'main:create()'", "turns = threading.Lock()", []),
    ],
)
def test_factories_and_request_threads(line, setup, expected):
    assert demands({"main.py": program(TORCH, SERVICE, setup), "run.sh": line}) == expected


@pytest.mark.parametrize(("options", "expected"), [("workers=3", [3 * 8]), ("port=80", [])])
def test_uvicorn_started_from_python(options, expected):
    end = f"app = create()\nif __name__ == '__main__':\n    uvicorn.run('main:app', {options})"
    assert demands(program(TORCH + "import uvicorn\n", SERVICE, "pass") + end) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("-m hydra/launcher=joblib seed=1,2,3", [3 * 4]),
        ("-m hydra/launcher=joblib seed=1,2,3 'rate=range(0,4,2)'", [6 * 4]),
        ("-m hydra/launcher=joblib 'seed=range(100)'", [8 * 4]),
        ("-m hydra/launcher=joblib hydra.launcher.n_jobs=2 seed=1,2,3", []),
        ("-m hydra/launcher=joblib 'seed=[1,2,3]'", []),
        ("-m seed=1,2,3", []),
    ],
)
def test_hydra_s_joblib_launcher_runs_a_sweep_at_once(words, expected):
    body = """
        import hydra
        @hydra.main(config_path=".", config_name="run")
        def main(config):
            torch.set_num_threads(4)
            work()
        main()
    """
    files = {"main.py": program(TORCH, body), "run.yaml": "seed: 0\nrate: 0"}
    assert demands({**files, "run.sh": f"python main.py {words}"}) == expected


@pytest.mark.parametrize(
    ("scaling", "loop", "expected"),
    [
        ("num_workers=2, use_gpu=True", "feed(config['n'])", [2 * (1 + 6)]),
        ("num_workers=16, use_gpu=True", "feed(config['n'])", [4 * (1 + 6)]),
        ("num_workers=4", "work()", []),
        ("num_workers=4, resources_per_worker={'CPU': 2}", "work()", []),
        ("num_workers=4", "work(torch.set_num_threads(8))", [4 * 8]),
    ],
)
def test_ray_train_s_ranks_on_one_node(scaling, loop, expected):
    body = f"""
        from ray.train import ScalingConfig
        from ray.train.torch import TorchTrainer
        TorchTrainer(
            lambda config: {loop},
            train_loop_config=dict(n=6),
            scaling_config=ScalingConfig({scaling}),
        ).fit()
    """
    assert demands(program(TORCH, body), gpus=4) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [("concurrency=3", [3 * 4]), ("concurrency=(2, 8)", []), ("concurrency=8, num_cpus=4", [])],
)
def test_ray_data_s_actors(options, expected):
    body = f"""
        import ray
        class Stage:
            def __init__(self):
                torch.set_num_threads(4)
            def __call__(self, batch):
                work()
        ray.data.read_parquet("rows").map_batches(Stage, {options}).write_parquet("out")
    """
    assert demands(program(TORCH, body)) == expected


JSONARGPARSE = """
    import jsonargparse
    class Data:
        def __init__(self, workers: int = 12):
            self.workers = workers
    parser = jsonargparse.ArgumentParser()
    parser.add_argument("-c", "--config", action="config")
"""
NESTED = (
    JSONARGPARSE
    + """\
    parser.add_argument("--data.workers", type=int, default=12)
    feed(parser.parse_args().data.workers)
"""
)
SIGNATURE = (
    JSONARGPARSE
    + """\
    parser.add_class_arguments(Data, "data")
    feed(parser.instantiate_classes(parser.parse_args()).data.workers)
"""
)
OPTPARSE = """
    import optparse
    parser = optparse.OptionParser()
    parser.add_option("-w", "--workers", type="int", default=12)
    options, rest = parser.parse_args()
    feed(options.workers)
"""
GIN = """
    import gin, sys
    @gin.configurable
    class Data:
        def __init__(self, workers=12):
            self.workers = workers
    gin.parse_config_files_and_bindings(sys.argv[1:2], sys.argv[2:])
    feed(Data().workers)
"""


@pytest.mark.parametrize(
    ("script", "words", "workers"),
    [
        *((each, "", 12) for each in (NESTED, SIGNATURE, OPTPARSE, GIN)),
        *((each, "-c run.yaml", 20) for each in (NESTED, SIGNATURE)),
        *((each, "--config run.yaml --data.workers 30", 30) for each in (NESTED, SIGNATURE)),
        (OPTPARSE, "-w 30", 30),
        (GIN, "run.gin", 20),
        (GIN, "run.gin Data.workers=30", 30),
        (GIN, "absent.gin", None),
    ],
)
def test_a_count_passes_through_a_parser(script, words, workers):
    files = {
        "main.py": program(TORCH, script),
        "run.yaml": "data: {workers: 20}",
        "run.gin": "include 'base.gin'\nmain.Data.workers = %MANY",
        "base.gin": "MANY = 20  # for each GPU",
        "run.sh": f"python main.py {words}",
    }
    assert demands(files, gpus=1) == ([1 + workers] if workers else [])


@pytest.mark.parametrize(
    ("call", "gpus", "expected"),
    [
        ("whisper.load_model('base').transcribe(i)", 0, [4 * 8]),
        ("whisper.load_model('base').transcribe(i)", 1, []),
        ("easyocr.Reader(['en']).readtext(i)", 0, [4 * 8]),
        ("transformers.pipeline('ner', device=-1)(i)", 1, [4 * 8]),
        ("transformers.pipeline('ner', device=0)(i)", 1, []),
        ("tf.lite.Interpreter('net', num_threads=3).invoke()", 0, [4 * 3]),
        ("tf.lite.Interpreter('net').invoke()", 0, []),
        ("tf.keras.applications.VGG16().fit(i)", 0, [4 * 8]),
        ("limited_session() or tf.keras.applications.VGG16().fit(i)", 0, []),
    ],
)
def test_a_library_s_threads_in_four_workers(call, gpus, expected):
    script = f"""
        import easyocr, multiprocessing, transformers, whisper, tensorflow as tf
        def limited_session():
            config = tf.ConfigProto(intra_op_parallelism_threads=2)
            tf.keras.backend.set_session(tf.Session(config=config))
        multiprocessing.Pool(4).map(lambda i: {call}, range(4))
    """
    assert demands(script, gpus) == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("emcee.EnsembleSampler(64, 3, work, pool=mp.Pool(4)).run_mcmc(x, 900)", [4 * 8]),
        ("emcee.EnsembleSampler(64, 3, work).run_mcmc(x, 900)", []),
        ("pymc.sample(cores=32)", [32]),
        ("pymc.sample(cores=32, chains=4)", []),
        ("keras.Sequential().fit(x, workers=20, use_multiprocessing=True)", [1 + 20]),
        ("keras.Sequential().fit(x, workers=20)", []),
    ],
)
def test_a_library_s_workers(call, expected):
    assert demands(f"{NUMPY}import emcee, keras, pymc\n{call}", gpus=1) == expected


@pytest.mark.parametrize(
    ("where", "expected"),
    [("for rows in range(500)", []), ("for rows in DataLoader(texts)", [2 * 8])],
)
def test_tokenising_beside_a_gpu_counts_only_for_each_batch(where, expected):
    body = f"""
        import transformers
        split = transformers.AutoTokenizer.from_pretrained("bert")
        torch.cuda.set_device(0)
        {where}:
            split(["one", "two"])
    """
    files = {"main.py": program(TORCH, body), "run.sh": "torchrun --nproc-per-node 2 main.py"}
    assert demands(files, gpus=2) == expected


@pytest.mark.parametrize(("then", "expected"), [("import sys; sys.exit()", []), ("work()", [16])])
def test_ranks_that_stop_for_want_of_gpus_are_meant_for_another_machine(then, expected):
    script = f"{TORCH}if torch.cuda.device_count() < 2:\n    {then}"
    files = {"main.py": script, "run.sh": "torchrun --nproc-per-node 16 main.py"}
    assert demands(files, gpus=1) == expected


@pytest.mark.parametrize(
    ("stage", "expected"),
    [
        ("futures.wait([pool.submit(len, name) for name in os.listdir()])", []),
        ("pandas.concat(pool.map(len, os.listdir()))", []),
        ("dict(pool.map(len, os.listdir()))", []),
        ("for size in pool.map(len, os.listdir()):\n    work()", [6 + 8]),
        ("for i in range(500):\n    pool.submit(len, i)\n    work()", [6 + 8]),
    ],
)
def test_the_stage_after_a_pool_s_tasks_waits_for_them(stage, expected):
    body = """
        import pandas
        from concurrent import futures
        with ProcessPoolExecutor(6) as pool:
            GAP
            work()
    """
    assert demands(program(NUMPY, body, stage)) == expected


@pytest.mark.parametrize(
    ("wrapper", "expected"),
    [
        ("uv run", [4 * 8]),
        ("uv run --env-file limits.env", [4 * 3]),
        ("dotenv -f limits.env run --", [4 * 3]),
        ("dotenv run", []),
        ("pipenv run", []),
    ],
)
def test_a_wrapper_reads_a_file_of_variables(wrapper, expected):
    files = {
        "main.py": NUMPY + "mp.Pool(4).map(work, range(500))",
        "limits.env": "OMP_NUM_THREADS=3",
        ".env": "OMP_NUM_THREADS=2",
        "run.sh": f"{wrapper} python main.py",
    }
    assert demands(files) == expected


def test_an_environment_steps_through_its_wrappers():
    body = """
        import gymnasium as gym
        class Plant(gym.Env):
            def step(self, action):
                work()
        gym.vector.AsyncVectorEnv([lambda: gym.wrappers.TimeLimit(Plant(), 9)] * 4)
    """
    assert demands(program(NUMPY, body)) == [4 * 8]


@pytest.mark.parametrize(
    ("loop", "count", "expected"),
    [
        ("while True: pipe.send(pipe.recv())", 6, []),
        ("for each in iter(pipe.get, None): pipe.put(each)", 6, []),
        ("while True: pipe.put(os.environ.get('a'))", 6, [6 + 8]),
        ("while True: pipe.put(os.getpid())", 1, []),
    ],
)
def test_processes_that_answer_or_watch_the_parent_do_not_add_to_it(loop, count, expected):
    body = f"""
        def serve(pipe):
            {loop}
        for i in range({count}):
            mp.Process(target=serve, args=(mp.Queue(),)).start()
        for step in range(500):
            work()
    """
    assert demands(program(NUMPY, body)) == expected


@pytest.mark.parametrize(
    "stage",
    [
        "actors = [ray.remote(Stage).remote() for _ in range(8)]\n"
        "ray.get([each.run.remote() for each in actors])",
        "distributed.wait(distributed.Client(n_workers=8).map(work, range(500)))",
    ],
)
def test_a_cluster_s_workers_are_idle_in_the_next_stage(stage):
    header = NUMPY + "import distributed, ray\nclass Stage:\n    run = work\n"
    assert demands(f"{header}{stage}\nwork()") == []


@pytest.mark.parametrize(
    ("pool", "task", "expected"),
    [
        ("Process", "subprocess.run(['wget', i])", []),
        ("Process", "os.system(f'aws s3 cp {i} .')", []),
        ("Process", "huggingface_hub.hf_hub_download('set', i)", []),
        ("Process", "subprocess.run(['./simulate', i])", [32]),
        ("Thread", "pandas.read_csv(requests.get(i).content)", []),
        ("Thread", "work(requests.get(i))", [32 * 8]),
    ],
)
def test_workers_that_mostly_wait_for_the_network(pool, task, expected):
    line = f"list({pool}PoolExecutor(32).map(lambda i: {task}, os.listdir()))"
    assert demands(f"{NUMPY}import huggingface_hub, pandas, requests\n{line}") == expected


@pytest.mark.parametrize(("tasks", "expected"), [(4, []), (40, ["GC006"])])
def test_a_worker_with_one_task_rebuilds_nothing(tasks, expected):
    script = f"""
        import keras, multiprocessing
        multiprocessing.Pool(4).map(lambda fold: keras.Sequential().fit(fold), range({tasks}))
    """
    found = support.check({"main.py": script}, support.machine(gpus=1))
    assert [finding.code for finding in found] == expected
