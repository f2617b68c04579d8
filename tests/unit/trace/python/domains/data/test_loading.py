"""Files that are opened lazily and then read whole, and what keeps a rank from holding them."""

import pytest
import support

HEADER = """\
import h5py, lightning as L, numpy as np, polars as pl, pyarrow as pa, torch, xarray as xr
import json, os, pyarrow.parquet as pq, ray, settings, transformers
from Bio import SeqIO
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils.data import DataLoader, Dataset
rank = int(os.environ.get('LOCAL_RANK', 0))
class Held(Dataset):
    def __init__(self, rows):
        self.rows = rows
    def __getitem__(self, index):
        return self.rows[index]
"""
SIZES = {"big*": {"size": "30 GB"}, "many.*": {"records": 50_000_000}}
RANKS = "torchrun --nproc-per-node 4 main.py"
GB = 10**9


def copies(body, launch=RANKS):
    files = {"main.py": HEADER + body, "run.sh": launch}
    found = support.check(files, support.machine(32, gpus=4), sizes=SIZES)
    return [(f.code, f.evidence.bytes_per_copy) for f in found if f.code.startswith("MEM")]


@pytest.mark.parametrize(
    "body",
    [
        "f = h5py.File('big.h5', 'r', driver='core')\nx = f['images'][3]",
        "x = pl.scan_parquet('big.parquet').collect()",
        "x = pl.scan_csv('big.csv').with_row_index().collect()",
        "x = xr.open_zarr('big.zarr').load()",
        "with xr.open_dataset('big.nc') as x:\n    x.load()",
        "x = xr.open_dataset('big.nc', chunks={}).transpose().compute()",
        "x = xr.open_dataarray('big.nc').values",
        "with pa.OSFile('big.arrow') as f:\n    x = pa.ipc.open_file(f).read_all()",
        "x = pa.ipc.open_stream('big.arrow').read_all()",
        "x = pq.ParquetFile('big.parquet').read()",
        "x = list(SeqIO.parse('big.fa', 'fasta'))",
        "if torch.device('cuda:0').index == 0:\n    x = np.load('big.npy')",
    ],
)
def test_each_rank_reads_all_of_it(body):
    assert copies(body) == [("MEM003", 30 * GB)]


@pytest.mark.parametrize(
    "body",
    [
        "f = h5py.File('big.h5', 'w', driver='core')",
        "f = h5py.File('big.h5', driver=settings.driver)",
        "x = pl.scan_parquet('big.parquet').filter(pl.col('part') == rank).collect()",
        "x = pl.scan_parquet('big.parquet').slice(rank, 10).collect()",
        "x = pl.scan_parquet('big.parquet').select('a').with_columns(b=1).collect()",
        "x = pl.scan_parquet('big.parquet', n_rows=10).collect()",
        "x = pl.scan_parquet(f'big{rank}.parquet').collect()",
        "x = pl.scan_parquet('big.parquet').join(settings.wanted).collect()",
        "x = [record.id for record in SeqIO.parse('big.fa', 'fasta')]",
        "x = xr.open_zarr('big.zarr')",
        "x = xr.open_zarr('big.zarr').isel(time=rank).load()",
        "x = xr.open_dataset('big.nc')['lat'].load()",
        "x = xr.open_dataset('big.nc').mean().compute()",
        "x = xr.open_dataset('big.nc', group='grid').load()",
        "x = xr.open_dataset(f'big{rank}.nc').load()",
        "x = pa.ipc.open_file(pa.memory_map('big.arrow')).read_all()",
        "x = pa.ipc.open_file(settings.source('big.arrow')).read_all()",
        "x = pa.ipc.open_file(pa.OSFile('big.arrow')).get_batch(rank)",
        "x = pq.ParquetFile('big.parquet').read(['a'])",
        "x = pq.ParquetFile('big.parquet').read_row_group(rank)",
        "for x in SeqIO.parse('big.fa', 'fasta'):\n    pass",
        "if torch.device('cuda', rank).index == 0:\n    x = np.load('big.npy')",
        "if torch.device(f'cuda:{rank}').index == 0:\n    x = np.load('big.npy')",
        "if torch.device(rank).index == 0:\n    x = np.load('big.npy')",
        "with FakeTensorMode():\n    x = transformers.AutoModel.from_pretrained('big')",
        "with FakeTensorMode():\n    x = torch.load('big.pt')",
    ],
)
def test_no_rank_has_a_needless_copy(body):
    assert copies(body) == []


@pytest.mark.parametrize(
    ("strategy", "rows", "expected"),
    [
        ("'ddp_spawn'", "np.load('big.npy')", [("MEM004", 30 * GB)]),
        (
            "L.pytorch.strategies.DDPStrategy(start_method='spawn')",
            "np.load('big.npy')",
            [("MEM004", 30 * GB)],
        ),
        ("'ddp_spawn'", "torch.from_numpy(np.load('big.npy'))", []),
        ("'ddp_fork'", "np.load('big.npy')", []),
    ],
)
def test_lightning_pickles_what_spawned_ranks_are_given(strategy, rows, expected):
    body = "if __name__ == '__main__':\n"
    body += (
        f"    L.Trainer(devices=4, strategy={strategy}).fit(settings.net, DataLoader(Held({rows})))"
    )
    assert copies(body, "python main.py") == expected


@pytest.mark.parametrize(
    ("table", "expected"),
    [("json.load(open('many.json'))", [("MEM004", 50_000_000 * 420)]), ("np.load('big.npy')", [])],
)
def test_ray_data_maps_a_closures_arrays_and_rebuilds_its_objects(table, expected):
    body = f"table = {table}\nray.data.range(9).map(lambda row: table[row['id']])"
    assert copies(body, "python main.py") == expected


@pytest.mark.parametrize("keep", ["list", "SeqIO.to_dict"])
def test_sequence_records_are_python_objects(keep):
    body = f"rows = {keep}(SeqIO.parse('many.fa', 'fasta'))\n"
    body += "for x in DataLoader(Held(rows), num_workers=8):\n    pass"
    assert copies(body, "python main.py") == [("MEM005", 50_000_000 * 420)]


@pytest.mark.parametrize(
    ("first", "codes"),
    [
        ("mount -o remount,size=8G /dev/shm", []),
        ("sudo mount -t tmpfs -o size=50% tmpfs /dev/shm/", []),
        ("mount -o remount,size=32m /dev/shm", ["MEM006"]),
        ("mount -o remount,size=8G /tmp", ["MEM006"]),
    ],
)
def test_a_container_resizes_its_shared_memory(first, codes):
    launch = (
        f"docker run --privileged -v $PWD:/app -w /app python sh -c '{first} && python main.py'"
    )
    body = "for x in DataLoader(settings.data, num_workers=8):\n    pass"
    assert [code for code, _ in copies(body, launch)] == codes
