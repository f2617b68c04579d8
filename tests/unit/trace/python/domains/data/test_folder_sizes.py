"""Containers that are as large as what fills them, and data that goes with every task."""

import pytest
from support import check, machine

from perflint.core.finding import Severity

SAMPLES = """
import glob
import numpy as np
from torch.utils.data import DataLoader

class Samples:
    def __init__(self):
        self.paths, self.cache = glob.glob("{pattern}"), {empty}
        for index, path in enumerate(self.paths):
            {store}

    def __getitem__(self, index):
        return self.cache[index]

if __name__ == "__main__":
    for batch in DataLoader(Samples(), num_workers=4, multiprocessing_context="spawn"):
        pass
"""
LIST = {"empty": "[]", "store": "self.cache.append(np.load(path))"}
TABLE = {"empty": "{}", "store": "self.cache[index] = np.load(path)"}


def warned(source, **settings):
    found = check({"main.py": source}, machine(memory_gib=64), **settings)
    return [(f.code, f.evidence.bytes_per_copy) for f in found if f.severity > Severity.NOTE]


@pytest.mark.parametrize("container", [LIST, TABLE])
def test_a_cache_of_every_file_weighs_what_the_folder_does(container):
    source = SAMPLES.format(pattern="frames/*.npy", **container)
    assert warned(source, sizes={"frames": "24 GB"}) == [("MEM004", 24 * 10**9)]
    assert warned(source, sizes={"frames": "24 MB"}) == []


def test_a_public_data_set_is_known_by_its_folder():
    assert warned(SAMPLES.format(pattern="/data/coco/train2017/*.npy", **LIST)) == [
        ("MEM004", 19 * 10**9)
    ]


@pytest.mark.parametrize(("name", "expected"), [("claims", [("MEM004", None)]), ("lookup", [])])
def test_loaded_data_that_goes_with_every_task_needs_no_size(name, expected):
    source = f"""
        import functools, multiprocessing, pandas

        def score(table, row):
            return table.iloc[row].sum()

        if __name__ == "__main__":
            table = pandas.read_csv("{name}.csv")
            multiprocessing.Pool(4).map(functools.partial(score, table), range(10_000), 1)
    """
    assert warned(source) == expected
