"""What a rank holds of a file: a member of it, its rows as objects, or an array filled from it."""

import pytest
import support

HEADER = """\
import cv2, dgl, diffusers, emcee, h5py, json, jsonlines, numpy as np, polars as pl, torch
import contextlib, multiprocessing as mp, pandas as pd, zarr
from torch.utils.data import DataLoader, Dataset
rank = torch.distributed.get_rank()
"""
SIZES = {
    "big.*": {"size": "30 GB"},
    "rows.parquet": {"records": 50_000_000},
    "graph.*": {"nodes": 100_000_000, "edges": 1_000_000_000},
}
RANKS = "torchrun --nproc-per-node 4 main.py"
GB = 10**9


def copies(body, launch=RANKS):
    files = {"main.py": HEADER + body, "run.sh": launch}
    found = support.check(files, support.machine(32, gpus=4), sizes=SIZES)
    return [(f.code, f.evidence.bytes_per_copy) for f in found if f.code.startswith("MEM")]


@pytest.mark.parametrize(
    "body",
    [
        "x = np.load('big.npz')['images']",
        "f = np.load('big.npz')\nx = {name: f[name] for name in f.files}",
        "x = pd.read_hdf('big.h5', 'events')",
        "x = zarr.load('big.zarr')",
        "f = np.load('big.npz')\nx, y = f['x_train'], f['y_train']",
        "f = np.load('big.npz')\ny, x = f['labels'], f['x']",
        "f = h5py.File('big.h5')\ny, x = f['labels'][:], f['images'][:]",
        "x = json.load(open('big.json'))['info']",  # all of it is parsed
        "x = list(jsonlines.open('big.jsonl'))",
        "with jsonlines.open('big.jsonl') as reader:\n    x = [row for row in reader]",
        "x = [row for row in jsonlines.Reader(open('big.jsonl')).iter()]",
        "x = diffusers.FluxPipeline.from_pretrained('big.model')",
        "x = diffusers.UNet2DConditionModel.from_pretrained('big.model')",
    ],
)
def test_the_bulk_of_a_file_is_loaded(body):
    assert copies(body) == [("MEM003", 30 * GB)]


@pytest.mark.parametrize(
    "body",
    [
        "y = np.load('big.npz')['labels']",
        "rate = float(np.load('big.npz')['rate'])",
        "rate = h5py.File('big.h5')['rate'][()]\nstep = int(rate)",
        "n = h5py.File('big.h5')['n_samples'][()]",
        "x = pd.read_hdf('big.h5', f'part{rank}')",
        "y = pd.read_hdf('big.h5', key='labels')",
        "names = np.load('big.npz').files",
        "f = np.load('big.npz')\nx = f[f.files[rank]]",
        "with torch.device('meta') if rank else contextlib.nullcontext():\n"
        "    x = diffusers.UNet2DModel.from_pretrained('big.model')",
        "with np.load('big.npz') as f:\n    mean, y = f['mean'], f['y_train']",
        "y = h5py.File('big.h5')['train']['labels'][:]",
        "y = np.array(h5py.File('big.h5')['meta/sample_ids'])",
        "for row in jsonlines.open('big.jsonl'):\n    print(row)",
        "x = [r for i, r in enumerate(jsonlines.open('big.jsonl')) if i % 4 == rank]",
        "x = diffusers.AutoencoderKL.from_pretrained('big.model', subfolder='vae')",
        "x = diffusers.FluxPipeline.from_pretrained('big.model', device_map='cuda')",
        "x = diffusers.FluxPipeline.from_pretrained('unsized')",
    ],
)
def test_a_small_part_is_not_weighed_as_the_file(body):
    assert copies(body) == []


@pytest.mark.parametrize(("member", "expected"), [("info", []), ("images", [("MEM004", 30 * GB)])])
def test_a_member_of_a_parsed_file_is_sent_to_tasks(member, expected):
    body = f"""
part = json.load(open('big.json'))['{member}']
with mp.Pool(4) as pool:
    for i in range(100):
        pool.apply_async(print, (part, i))
"""
    assert copies(body, "python main.py") == expected


@pytest.mark.parametrize(
    ("rows", "value", "is_reported"),
    [
        ("range(10_000)", "cv2.imread(f'{i}.jpg')", True),
        ("range(10_000)", "np.load(f'{i}.npy') / 255", True),
        ("range(rank, 10_000, 4)", "cv2.imread(f'{i}.jpg')", False),
        ("range(10_000)", "cv2.imread(f'{rank}/{i}.jpg')", False),
        ("range(10_000)", "np.random.rand()", False),
    ],
)
def test_an_array_is_filled_from_files(rows, value, is_reported):
    body = f"x = np.empty((10_000, 1000, 1000), np.uint8)\nfor i in {rows}:\n    x[i] = {value}"
    assert copies(body) == [("MEM003", 10 * GB)] * is_reported


@pytest.mark.parametrize(
    ("load", "array", "size"),
    [
        ("torch.load('graph.pt')", "torch.zeros(g.num_nodes, 100)", 40 * GB),
        ("torch.load('graph.pt')", "torch.arange(g.num_edges())", 8 * GB),
        ("torch.load('other.pt')", "torch.zeros(g.num_nodes, 100)", None),
        ("dgl.load_graphs('graph.bin')[0][0]", "g.edges(form='eid')", 8 * GB),
        ("dgl.load_graphs('graph.bin')[0][0]", "g.edges()", None),
    ],
)
def test_an_array_over_a_loaded_graph(load, array, size):
    body = f"""
def run(rank, g):
    x = {array}
if __name__ == '__main__':
    torch.multiprocessing.spawn(run, ({load},), nprocs=4)
"""
    assert copies(body, "python main.py") == ([("MEM002", size)] if size else [])


@pytest.mark.parametrize(
    ("kept", "each"), [(".rows()", 420), (".to_dicts()", 420), ("['a'].to_list()", 100), ("", 0)]
)
def test_a_polars_frame_as_objects(kept, each):
    body = f"""
class Rows(Dataset):
    def __init__(self):
        self.rows = pl.read_parquet('rows.parquet', columns=['a']){kept}
    def __getitem__(self, i):
        return self.rows[i]
for batch in DataLoader(Rows(), num_workers=8):
    pass
"""
    assert copies(body, "python main.py") == ([("MEM005", 50_000_000 * each)] if each else [])


@pytest.mark.parametrize(
    ("extra", "is_reported"), [("args=[x]", True), ("kwargs={'x': x}", True), ("args=[1]", False)]
)
def test_emcee_sends_its_arguments_with_each_task(extra, is_reported):
    body = f"""
x = np.load('big.npy')
def log_prob(theta, x):
    return 0
with mp.Pool(4) as pool:
    emcee.EnsembleSampler(32, 2, log_prob, pool=pool, {extra}).run_mcmc(None, 100)
"""
    assert copies(body, "python main.py") == [("MEM004", 30 * GB)] * is_reported


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (")['path']", [("MEM005", 5 * GB)]),
        (", dtype_backend='pyarrow')['path']", []),
        (")['path'].astype('string[pyarrow]')", []),
        (").astype({'path': 'string[pyarrow]'})['path']", []),
    ],
)
def test_text_in_arrow_is_shared(column, expected):
    body = f"""
class Rows(Dataset):
    def __init__(self):
        self.paths = pd.read_parquet('rows.parquet'{column}.values
    def __getitem__(self, i):
        return open(self.paths[i])
for batch in DataLoader(Rows(), num_workers=8):
    pass
"""
    assert copies(body, "python main.py") == expected
