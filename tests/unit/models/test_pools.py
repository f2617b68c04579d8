"""What each library keeps busy, on a machine with 8 cores and 16 logical CPUs.

An expectation reads "workers x runtime threads", with one factor for each level of workers.
"""

# The tables read best with a row on a line.
# ruff: noqa: E501

import textwrap

import pytest
import support

from perflint.core.events import Compute
from perflint.core.job import Role, walk
from perflint.core.values import number_of

MACHINE = support.machine(cores=8, cpus=16)
PRELUDE = """\
import numpy as np
x = np.load("x.npy", mmap_mode="r")
def blas(*args, **kwargs):
    return np.linalg.svd(x)
"""
SEARCH = "from sklearn.model_selection import GridSearchCV, cross_val_score\n"
DATASET = """
import torch
class Images(torch.utils.data.Dataset):
    def __getitem__(self, i):
        return change(image=x[i])
for batch in torch.utils.data.DataLoader(Images(), num_workers=3):
    pass
"""
ENVIRONMENT = """
class Game:
    def step(self, action):
        return blas()
"""


def busy(source, launch="python job.py", hardware=MACHINE, files=()):
    script = PRELUDE + textwrap.dedent(source)
    (job,) = support.jobs({"job.py": script, "run.sh": launch, **dict(files)}, hardware)
    found = set()
    for above, body in walk(job.body):
        workers = [str(number_of(g.count.value)) for g in above if g.role is not Role.COMMAND]
        pools = [e.pool for e in body.events if isinstance(e, Compute) and e.pool]
        threads = [f"{pool.runtime} {number_of(pool.threads)}" for pool in pools]
        found.update(" x ".join([*workers, each]) for each in threads)
        if workers and not threads and not body.groups:
            found.add(" x ".join([*workers, "serial"]))
    return ", ".join(sorted(found))


# Library, call, what is busy, and a variable that changes it to 3 threads (if any does).
DEFAULTS = [
    ("cv2", "cv2.resize(x, (900, 900))", "OpenCV 16", "OPENCV_FOR_THREADS_NUM"),
    ("scipy.linalg", "scipy.linalg.svd(x)", "OpenBLAS 16", "OMP_NUM_THREADS"),
    ("statsmodels.api as sm", "sm.OLS(x, x).fit()", "OpenBLAS 16", "OMP_NUM_THREADS"),
    ("librosa", "librosa.feature.mfcc(y=x)", "OpenBLAS 16", "OPENBLAS_NUM_THREADS"),
    ("sklearn.cluster as c", "c.KMeans().fit(x)", "scikit-learn 8", "OMP_NUM_THREADS"),
    ("sklearn.decomposition as d", "d.PCA().fit(x)", "OpenBLAS 16", "OMP_NUM_THREADS"),
    ("xgboost", "xgboost.XGBRegressor().fit(x)", "XGBoost 16", "OMP_NUM_THREADS"),
    ("xgboost", "xgboost.train({}, x)", "XGBoost 16", "OMP_NUM_THREADS"),
    ("lightgbm", "lightgbm.LGBMRanker().fit(x)", "LightGBM 8", None),
    ("lightgbm", "lightgbm.train({}, x)", "OpenMP 16", "OMP_NUM_THREADS"),
    ("catboost", "catboost.CatBoostRegressor().fit(x)", "CatBoost 16", None),
    ("numexpr", "numexpr.evaluate('x + 1')", "numexpr 16", "OMP_NUM_THREADS"),
    ("jax", "jax.jit(abs)(x)", "XLA 16", "NPROC"),
    ("faiss", "faiss.IndexFlatIP(9).search(x, 5)", "faiss 16", "OMP_NUM_THREADS"),
    ("polars as pl", "pl.scan_csv('a').filter(1).collect()", "Polars 16", "POLARS_MAX_THREADS"),
    ("pyarrow.parquet as pq", "[pq.read_table(p) for p in open('a')]", "Arrow 16", "OMP_NUM_THREADS"),
    ("duckdb", "duckdb.connect().execute('SELECT 1')", "DuckDB 16", "SLURM_CPUS_ON_NODE"),
    ("tokenizers as t", "t.Tokenizer.from_file('a').encode_batch(x)", "tokenizers 16", "RAYON_NUM_THREADS"),
    ("tensorflow as tf", "tf.keras.Sequential().fit(x)", "TensorFlow 16", "TF_NUM_INTRAOP_THREADS"),
    ("onnxruntime as ort", "ort.InferenceSession('a').run(x)", "ONNX Runtime 8", None),
    ("openvino as ov", "ov.Core().compile_model('a', 'CPU')(x)", "OpenVINO 8", None),
    ("llama_cpp", "llama_cpp.Llama('a')('hello')", "llama.cpp 8", None),
    ("faster_whisper as f", "f.WhisperModel('a').transcribe(x)", "CTranslate2 4", "OMP_NUM_THREADS"),
    ("transformers as t", "t.pipeline('fill-mask')('a')", "torch 8", "OMP_NUM_THREADS"),
    ("transformers as t", "t.AutoModel.from_pretrained('a').generate(x)", "torch 8", "MKL_NUM_THREADS"),
    ("sentence_transformers as s", "s.SentenceTransformer('a').encode(x)", "torch 8", "OMP_NUM_THREADS"),
    ("timm", "timm.create_model('a')(x)", "torch 8", "OMP_NUM_THREADS"),
    ("kornia", "kornia.filters.sobel(x)", "torch 8", "OMP_NUM_THREADS"),
    ("stable_baselines3 as sb", "sb.PPO('a', 'b').learn(9)", "torch 8", "OMP_NUM_THREADS"),
    ("implicit.als as als", "als.AlternatingLeastSquares().fit(x)", "OpenMP 16", "OMP_NUM_THREADS"),
    ("umap", "umap.UMAP().fit_transform(x)", "numba 16", "NUMBA_NUM_THREADS"),
    ("pynndescent", "pynndescent.NNDescent(x)", "numba 16", "NUMBA_NUM_THREADS"),
    ("annoy", "annoy.AnnoyIndex(9).build(10)", "native 16", None),
    ("hnswlib", "hnswlib.Index().add_items(x)", "native 16", None),
    ("fasttext", "fasttext.train_supervised('a')", "native 15", None),
    ("gensim.models as m", "m.Word2Vec(x)", "native 3", None),
]  # fmt: skip


@pytest.mark.parametrize(("module", "call", "expected", "variable"), DEFAULTS)
def test_default_pool_and_the_variable_that_it_obeys(module, call, expected, variable):
    source = f"import {module}\n{call}"
    assert busy(source) == expected
    limited = busy(source, f"{variable or 'OMP_NUM_THREADS'}=3 python job.py")
    assert limited == (expected.rpartition(" ")[0] + " 3" if variable else expected)


CHOSEN = [
    ("import cv2; cv2.setNumThreads(0); cv2.resize(x, (900, 900))", "OpenCV 1"),
    ("import cv2; cv2.setNumThreads(-1); cv2.resize(x, (900, 900))", "OpenCV 16"),
    ("import mkl; mkl.set_num_threads(2); blas()", "OpenBLAS 2"),
    ("import threadpoolctl as t; t.threadpool_limits(2); blas()", "OpenBLAS 2"),
    ("import threadpoolctl as t; t.threadpool_limits(2, 'openmp'); blas()", "OpenBLAS 16"),
    ("import threadpoolctl as t; t.ThreadpoolController().limit(limits=2); blas()", "OpenBLAS 2"),
    ("import threadpoolctl as t\n@t.threadpool_limits.wrap(limits=2)\ndef f(): blas()\nf()", "OpenBLAS 2"),
    ("import threadpoolctl as t\n@t.threadpool_limits.wrap(limits=2)\ndef f(): pass\nf(); blas()", "OpenBLAS 16"),
    ("import xgboost; xgboost.XGBClassifier(n_jobs=12).fit(x)", "XGBoost 12"),
    ("import xgboost; xgboost.XGBClassifier(device='cuda:0').fit(x)", ""),
    ("import xgboost; xgboost.train({'nthread': 5}, x)", "XGBoost 5"),
    ("import xgboost; m = xgboost.XGBClassifier(); m.set_params(n_jobs=2); m.fit(x)", "XGBoost 2"),
    ("import lightgbm; lightgbm.LGBMClassifier(n_jobs=-2).fit(x)", "LightGBM 15"),
    ("import lightgbm; lightgbm.train({'nthread': 5}, x)", "OpenMP 5"),
    ("import catboost; catboost.CatBoostRanker(thread_count=2).fit(x)", "CatBoost 2"),
    ("import catboost; catboost.CatBoostRanker(thread_count=2).predict(x)", "CatBoost 16"),
    ("import catboost; catboost.CatBoostRanker(task_type='GPU').fit(x)", ""),
    ("import numexpr as n; n.set_num_threads(2); n.evaluate('x')", "numexpr 2"),
    ("import faiss; faiss.omp_set_num_threads(2); faiss.index_factory(9).train(x)", "faiss 2"),
    ("import pyarrow.parquet as pq; [pq.read_table(p, use_threads=False) for p in open('a')]", ""),
    ("import pandas; [pandas.read_parquet(p) for p in open('a')]", "Arrow 16"),
    ("import pandas; pandas.read_parquet('a')", ""),
    ("import transformers as t; t.AutoTokenizer.from_pretrained('a')(['b'])", ""),
    ("import transformers as t; t.AutoTokenizer.from_pretrained('a')(x[0])", ""),
    ("import duckdb; c = duckdb.connect(); c.execute('SET threads TO 2'); c.sql('FROM t')", "DuckDB 2"),
    ("import duckdb; duckdb.connect(config={'threads': 2}).sql('FROM t')", "DuckDB 2"),
    ("import scipy.fft; scipy.fft.rfft(x, workers=-1)", "native 16"),
    ("import scipy.fft; scipy.fft.rfft(x)", "native 1"),
    ("import onnxruntime as o; o.InferenceSession('a', providers=['CUDAExecutionProvider']).run(x)", ""),
    ("import openvino as o; o.compile_model('a', 'CPU', {'INFERENCE_NUM_THREADS': 2})(x)", "OpenVINO 2"),
    ("import ctranslate2 as c; c.Translator('a', intra_threads=9).translate_batch(x)", "CTranslate2 9"),
    ("import ctranslate2 as c; c.Translator('a', 'cuda').translate_batch(x)", ""),
    ("import llama_cpp; llama_cpp.Llama('a', n_gpu_layers=-1)('hello')", ""),
    ("import umap; umap.UMAP(random_state=0).fit(x)", ""),
    ("import umap; umap.UMAP(n_jobs=40).fit(x)", "numba 16"),
    ("import hnswlib; i = hnswlib.Index(); i.set_num_threads(2); i.knn_query(x)", "native 2"),
    ("import lightfm; lightfm.LightFM().fit(x, num_threads=40)", "native 40"),
    ("import envpool; envpool.make('a', num_envs=6).step(x)", "native 6"),
    ("import envpool; envpool.make('a', num_envs=64).step(x)", "native 16"),
    ("import transformers as t; t.AutoTokenizer.from_pretrained('a')(['b', 'c'])", "tokenizers 16"),
    ("import transformers as t; t.AutoTokenizer.from_pretrained('a')('b')", ""),
    ("import transformers as t; t.AutoTokenizer.from_pretrained('a', use_fast=False)(['b', 'c'])", ""),
    ("import xgboost, os; xgboost.XGBClassifier(n_jobs=os.getpid()).fit(x)", "XGBoost None"),
]  # fmt: skip

WORKERS = [
    (SEARCH + "import xgboost; GridSearchCV(xgboost.XGBRegressor(), {}, n_jobs=4).fit(x)", "4 x XGBoost 4"),
    (SEARCH + "import lightgbm; GridSearchCV(lightgbm.LGBMRanker(), {}, n_jobs=4).fit(x)", "4 x LightGBM 8"),
    (SEARCH + "import catboost as c; cross_val_score(c.CatBoostRanker(), x, n_jobs=-1)", "5 x CatBoost 16"),
    (SEARCH + "import sklearn.ensemble as e; GridSearchCV(e.ExtraTreesRegressor(n_jobs=-1), {}, n_jobs=4).fit(x)", "4 x 16 x serial"),
    (SEARCH + "import sklearn.pipeline as p, lightgbm as l\n"
     "GridSearchCV(p.Pipeline([('m', l.LGBMRanker())]), {'m__n_jobs': [2]}, n_jobs=4).fit(x)", "4 x LightGBM 2"),
    (SEARCH + "import sklearn.pipeline as p, lightgbm as l\n"
     "GridSearchCV(p.make_pipeline(l.LGBMRanker()), {'lgbmranker__n_jobs': [2]}, n_jobs=4).fit(x)", "4 x LightGBM 2"),
    (SEARCH + "import lightgbm; GridSearchCV(lightgbm.LGBMRanker(), {'a': [1, 2], 'b': [1, 2]}, cv=3, n_jobs=-1).fit(x)", "12 x LightGBM 8"),
    (SEARCH + "import lightgbm; GridSearchCV(lightgbm.LGBMRanker(), {'a': x}, cv=3, n_jobs=-1).fit(x)", "16 x LightGBM 8"),
    ("import skopt, lightgbm; skopt.BayesSearchCV(lightgbm.LGBMRanker(), {}, n_jobs=4).fit(x)", "4 x LightGBM 8"),
    ("import joblib as j; j.Parallel(-1)(j.delayed(blas)(i) for i in range(99))", "16 x OpenBLAS 1"),
    ("import hdbscan; hdbscan.HDBSCAN().fit(x)", "4 x serial"),
    ("import optuna; optuna.create_study().optimize(blas, n_jobs=-1)", "16 x OpenBLAS 16"),
    ("import optuna; optuna.create_study().optimize(blas, 3, n_jobs=-1)", "3 x OpenBLAS 16"),
    ("import optuna; optuna.create_study().optimize(blas, 50)", "OpenBLAS 16"),
    ("import hyperopt; hyperopt.fmin(blas, {})", "OpenBLAS 16"),
    ("from ray import tune; tune.run(blas, num_samples=99, resources_per_trial={'cpu': 4})", "4 x OpenBLAS 4"),
    ("from ray import tune; tune.Tuner(blas, param_space={'a': tune.grid_search([1, 2, 3])}).fit()", "3 x OpenBLAS 1"),
    ("from ray import tune; config = tune.TuneConfig(num_samples=99, max_concurrent_trials=2)\n"
     "tune.Tuner(tune.with_resources(tune.with_parameters(blas, data=x), {'cpu': 2}), tune_config=config).fit()", "2 x OpenBLAS 2"),
    ("from ray.util.multiprocessing import Pool; Pool().map(blas, x)", "16 x OpenBLAS 1"),
    ("from dask.distributed import Client; Client(n_workers=4).map(blas, x)", "4 x 4 x OpenBLAS 1"),
    ("from tqdm.contrib.concurrent import process_map; process_map(blas, x)", "16 x OpenBLAS 16"),
    ("from tqdm.contrib.concurrent import thread_map; thread_map(blas, x)", "20 x OpenBLAS 16"),
    ("import concurrent.futures as f, os; os.environ['OMP_NUM_THREADS'] = '2'\n"
     "list(f.ProcessPoolExecutor(3, max_tasks_per_child=1).map(blas, x))", "3 x OpenBLAS 2"),
    ("import sklearn.metrics as m; m.pairwise_distances(x, n_jobs=-1)", "16 x serial"),
    ("import multiprocess; multiprocess.Pool(3).map(blas, x)", "3 x OpenBLAS 16"),
    ("from pathos.multiprocessing import ProcessingPool; ProcessingPool(nodes=3).map(blas, x)", "3 x OpenBLAS 16"),
    ("import loky; list(loky.get_reusable_executor(3).map(blas, x))", "3 x OpenBLAS 16"),
    ("import loky; list(loky.get_reusable_executor(3, env={'OMP_NUM_THREADS': '2'}).map(blas, x))", "3 x OpenBLAS 2"),
    ("import mpire; mpire.WorkerPool(3).map(blas, x)", "3 x OpenBLAS 16"),
    ("import pebble; pebble.ProcessPool(3).map(blas, x)", "3 x OpenBLAS 16"),
    ("import pandas, pandarallel as p; p.pandarallel.initialize(); pandas.DataFrame(x).parallel_apply(blas)", "8 x OpenBLAS 16"),
    ("import pandas, pandarallel as p; p.pandarallel.initialize(nb_workers=3)\n"
     "pandas.DataFrame(x).groupby('a').parallel_apply(blas)", "3 x OpenBLAS 16"),
    ("import scipy.optimize as o; o.differential_evolution(blas, [], workers=-1)", "16 x OpenBLAS 16"),
    ("import gensim; gensim.models.LdaMulticore(x)", "15 x OpenBLAS 16"),
    ("import spacy; list(spacy.load('a').pipe(x, n_process=-1))", "16 x serial"),
    ("import datasets; datasets.load_dataset('a')['train'].map(blas, num_proc=3)", "3 x OpenBLAS 16"),
    ("import datasets; datasets.load_dataset('a', num_proc=3).map(blas)", "OpenBLAS 16"),
    ("import datasets, transformers; t = transformers.AutoTokenizer.from_pretrained('a')\n"
     "datasets.load_from_disk('b').map(lambda row: t([row, row]), num_proc=3)", "3 x tokenizers 1"),
    (ENVIRONMENT + "import gymnasium as g; g.vector.AsyncVectorEnv([lambda: Game() for _ in range(24)])", "24 x OpenBLAS 16"),
    ("import gymnasium as g; g.make_vec('a', 24)", ""),
    ("import gymnasium as g; g.make_vec('a', 24, vectorization_mode='async')", "24 x serial"),
    ("import gym; gym.vector.make('a', 24)", "24 x serial"),
    ("import gym; gym.vector.make('a', 24, asynchronous=False)", ""),
    (ENVIRONMENT + "from stable_baselines3.common import env_util as u, vec_env as v\n"
     "u.make_vec_env(Game, 24, vec_env_cls=v.SubprocVecEnv)", "24 x OpenBLAS 16"),
    ("from stable_baselines3.common.env_util import make_vec_env; make_vec_env('a', 64)", ""),
    ("import albumentations as A; change = A.Compose([A.OneOf([A.Resize(9, 9)])])" + DATASET, "3 x OpenCV 16"),
    ("import albumentations as A; change = A.Compose([A.HorizontalFlip()])" + DATASET, "3 x serial"),
    ("import imgaug.augmenters as A; change = A.Sequential([A.Sometimes(0.5, A.Affine())])" + DATASET, "3 x OpenCV 16"),
    ("import torch, torchvision as v; data = v.datasets.ImageFolder('a', v.transforms.Compose([blas]))\n"
     "list(torch.utils.data.DataLoader(data, num_workers=3))", "3 x OpenBLAS 16"),
    ("import webdataset as w; list(w.WebLoader(w.WebDataset('a').decode().map(blas).batched(4), num_workers=3))", "3 x OpenBLAS 16"),
    ("import monai.data as m; list(m.DataLoader(m.Dataset([], blas), num_workers=3))", "3 x OpenBLAS 16"),
    ("import timm.data as t; list(t.create_loader([], 224, 8, num_workers=3))", "3 x serial"),
    ("import trl; config = trl.SFTConfig(dataloader_num_workers=3)\n"
     "trl.SFTTrainer('a', config, blas).train()", "3 x OpenBLAS 16, torch 8"),
    ("import accelerate; accelerate.notebook_launcher(blas, num_processes=2)", "2 x OpenBLAS 16"),
]  # fmt: skip


@pytest.mark.parametrize(("source", "expected"), CHOSEN + WORKERS)
def test_chosen_counts_and_workers(source, expected):
    assert busy(source) == expected


@pytest.mark.parametrize(
    ("in_parent", "launch", "threads"),
    [("", "", 16), ("t('a')", "", 1), ("t('a')", "TOKENIZERS_PARALLELISM=true", 16)],
)
def test_a_tokenizer_that_the_parent_used_is_serial_after_a_fork(in_parent, launch, threads):
    source = f"""
        import multiprocessing, transformers
        t = transformers.AutoTokenizer.from_pretrained("a")
        {in_parent}
        multiprocessing.Pool(3).map(lambda rows: t([row for row in rows]), x)
    """
    assert busy(source, f"{launch} python job.py") == f"3 x tokenizers {threads}"


@pytest.mark.parametrize(("pin", "expected"), [("3.3.5", "OpenMP 3"), ("4.0.0", "LightGBM 8")])
def test_the_pinned_release_chooses_the_model(pin, expected):
    source = "import lightgbm; lightgbm.LGBMRanker().fit(x)"
    pins = {"requirements.txt": f"lightgbm=={pin}"}
    assert busy(source, "OMP_NUM_THREADS=3 python job.py", files=pins) == expected


@pytest.mark.parametrize(("pin", "threads"), [("==2.1.1", 40), ("==2.1.2", 3), ("", 3)])
def test_later_xgboost_cuts_its_argument(pin, threads):
    source = "import xgboost; xgboost.XGBRegressor(n_jobs=40).fit(x)"
    pins = {"requirements.txt": f"xgboost{pin}"}
    assert busy(source, "OMP_NUM_THREADS=3 python job.py", files=pins) == f"XGBoost {threads}"


@pytest.mark.parametrize(("asked", "advice"), [(8, ["set n_jobs=2"]), (2, []), (-1, [])])
def test_a_count_that_xgboost_cuts_to_joblibs_share_is_reported_as_ignored(asked, advice):
    source = f"""
    from sklearn.model_selection import cross_val_score
    from xgboost import XGBRegressor
    cross_val_score(XGBRegressor(n_jobs={asked}), x, y, cv=8, n_jobs=4)
    """
    findings = support.check({"job.py": source}, support.machine(cores=8))
    assert [finding.advice.partition(",")[0] for finding in findings] == advice


def test_numpy_uses_mkl_where_the_project_pins_it():
    conda = {"environment.yml": "dependencies:\n  - numpy\n  - mkl=2023.1"}
    assert busy("blas()", files=conda) == "MKL 8"
    assert busy("blas()", "MKL_NUM_THREADS=3 python job.py", files=conda) == "MKL 3"
    assert busy("blas()", "MKL_NUM_THREADS=3 python job.py") == "OpenBLAS 16"


@pytest.mark.parametrize(
    "source",
    [
        "import keras; keras.Sequential().fit(x)",
        "import jax; jax.jit(abs)(x)",
        "import sentence_transformers as s; s.SentenceTransformer('a').encode(x)",
        "import stable_baselines3 as sb; sb.PPO('a', 'b').learn(9)",
        "import faster_whisper as f; f.WhisperModel('a').transcribe(x)",
        "import accelerate, torch; accelerate.Accelerator().prepare(torch.nn.Linear(1, 1))(x)",
        "import deepspeed, torch; deepspeed.initialize(model=torch.nn.Linear(1, 1))[0](x)",
    ],
)
def test_work_that_moves_to_a_gpu_where_there_is_one(source):
    assert busy(source)
    assert busy(source, hardware=support.machine(gpus=1)) == ""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import xgboost; xgboost.XGBRegressor().fit(x)", "XGBoost 2"),
        ("import xgboost; xgboost.XGBRegressor(n_jobs=8).fit(x)", "XGBoost 2"),
        ("import cv2; cv2.resize(x, (900, 900))", "OpenCV 2"),
        ("import lightgbm; lightgbm.LGBMRanker().fit(x)", "LightGBM 3"),
        ("import lightgbm; lightgbm.train({}, x)", "OpenMP 16"),
        ("import pyarrow.csv; [pyarrow.csv.read_csv(p) for p in open('a')]", "Arrow 16"),
    ],
)
def test_who_sees_a_quota_and_how_they_round_it(source, expected):
    assert busy(source, "docker run --cpus 2.5 -v $PWD:/a -w /a image python job.py") == expected
