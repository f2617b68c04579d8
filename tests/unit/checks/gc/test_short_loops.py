"""Loops that look long and are not: over shards, folds, columns and one batch's time steps."""

import pytest
from support import codes_in

IMPORTS = "import gc, glob, json, multiprocessing, numpy as np, torch, xgboost\n"
SHARDS = """
def batches():
    while more():
        for batch in shard():
            yield batch
        {}gc.collect()
model = torch.nn.Linear(900, 900)
for batch in batches():
    model(batch).sum().backward()
"""
TASKS = """
def convert(path):
    for record in json.load(open(path)):
        print(record)
    {}gc.collect()
multiprocessing.Pool(4).map(convert, glob.glob("*.json"))
"""
COLUMNS = """
table, joined = np.load("table.npy"), np.empty((0, 0))
for index in range(table.shape[{}]):
    joined = np.hstack((joined, encode(table, index)))
"""
STEPS = """
episode, model, kept = torch.load("episode.pt"), torch.nn.Linear(900, 900), []
for t in reversed(range(episode.size({}))):
    value = model(episode)
    kept.append(value)
    value.sum().backward()
print(kept)
"""
FOLDS = """
for epoch in range(100):
    for fold in range(5):
        info = json.load(open(f"folds/{{fold}}/info.json"))
        {}
"""


@pytest.mark.parametrize(
    ("source", "short", "long", "code"),
    [
        (SHARDS, "", "    ", "GC003"),
        (TASKS, "", "    ", "GC003"),
        (COLUMNS, 1, 0, "GC004"),
        (STEPS, 1, 0, "GC005"),
        (FOLDS, "xgboost.XGBRegressor().fit(info, info)", "print(info)", "GC002"),
    ],
    ids=["shards", "tasks", "columns", "steps", "folds"],
)
def test_only_the_long_loop_warns(source, short, long, code):
    assert codes_in({"main.py": IMPORTS + source.format(short)}) == []
    assert codes_in({"main.py": IMPORTS + source.format(long)}) == [code]
