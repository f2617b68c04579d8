"""Pools that a worker uses only in passing, with 4 workers on 8 CPUs."""

import pytest
from support import cpu_demands as demands

WORKERS = """
import multiprocessing as mp, os, joblib, prophet
import cv2, numpy as np, pandas as pd, polars as pl, pyarrow.csv, onnxruntime as rt, xgboost
from sklearn.ensemble import RandomForestRegressor
from tokenizers import Tokenizer
def work(path):
    x, tokenizer = np.load(path), Tokenizer.from_file("t.json")
    options = rt.SessionOptions()
    options.intra_op_num_threads = 1
    session = rt.InferenceSession("m.onnx", options)
    {}
    {}
with mp.Pool(4) as pool:
    pool.map(work, os.listdir("data"))
"""
MINOR = [
    "pd.read_parquet(path)",
    "pl.read_csv(path)",
    "pyarrow.csv.read_csv(path)",
    "cv2.resize(x, (900, 900))",
    "tokenizer.encode_batch(x)",
]
FITS = [
    "xgboost.XGBRegressor(n_jobs=2).fit(x, x)",
    "RandomForestRegressor().fit(x, x)",
    "prophet.Prophet().fit(x)",
]
INFERENCE = "session.run(None, x)"


@pytest.mark.parametrize("passing", [*MINOR, "x @ x"])
def test_it_counts_when_it_is_all_the_work(passing):
    assert demands(WORKERS.format(passing, "pass")) == [32]


@pytest.mark.parametrize("real", [*FITS, f"for _ in x: {INFERENCE}"])
@pytest.mark.parametrize("passing", [*MINOR, "x @ x"])
def test_it_is_nothing_beside_limited_work(passing, real):
    assert demands(WORKERS.format(passing, real)) == []


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("cv2.resize(x, (900, 900))", INFERENCE, []),
        ("for part in x: pd.read_parquet(part)", FITS[0], []),
        ("for frame in x: cv2.resize(frame, (900, 900))", INFERENCE, [32]),
        ("cv2.resize(x, (900, 900)); cv2.fastNlMeansDenoising(x)", INFERENCE, [32]),
        ("pd.read_parquet(path)", "joblib.load('m').predict(x)", []),
        ("pd.read_parquet(path)", "for row in x: print(row)", []),
        ("pd.read_parquet(path)", "for n in range(20): print(n)", [32]),
        ("cv2.GaussianBlur(x, (3, 3), 0)", FITS[0], []),
        ("cv2.GaussianBlur(x, (3, 3), 0)", INFERENCE, [32]),
        ("x @ x", INFERENCE, [32]),
        ("for _ in x: x @ x", FITS[0], [32]),
        ("x @ x; np.linalg.svd(x)", FITS[0], [32]),
    ],
)
def test_what_outweighs_what(first, second, expected):
    assert demands(WORKERS.format(first, second)) == expected


@pytest.mark.parametrize(("loop", "expected"), [("", False), ("while True: ", True)])
def test_a_helper_thread_of_each_gpu_rank(loop, expected):
    source = f"""
    import threading, cv2, torch
    def preview():
        {loop}cv2.resize(cv2.imread("a.png"), (900, 900))
    model = torch.nn.Linear(4, 4).cuda()
    threading.Thread(target=preview).start()
    """
    assert bool(demands(source, "torchrun --nproc_per_node 4 main.py", gpus=4)) is expected
