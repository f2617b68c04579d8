"""GC006 for loaders whose workers are spawned, and so take seconds to start."""

import pytest
import support

HEADER = """
import torch
from torch.utils.data import DataLoader
torch.multiprocessing.set_start_method("spawn")
def make():
    return DataLoader(data, num_workers=2)
"""


def advice(code):
    found = support.check({"train.py": HEADER + code})
    return [finding.advice for finding in found if finding.code == "GC006"]


@pytest.mark.parametrize("source", ["iter(make())", "enumerate(make())"])
def test_drawing_from_one_iterator_starts_no_workers(source):
    assert advice(f"batches = {source}\nfor step in range(9000):\n    next(batches)\n") == []


@pytest.mark.parametrize(
    "epoch",
    [
        "for batch in loader:\n        use(batch)",
        "batches = iter(loader)\n    for step in range(900):\n        next(batches)",
    ],
)
def test_each_epoch_starts_them_again(epoch):
    code = f"loader = make()\nfor epoch in range(90):\n    {epoch}\n"
    assert advice(code) == ["pass persistent_workers=True"]


def test_a_loader_that_is_itself_made_again_must_be_kept_first():
    code = "for epoch in range(90):\n    for batch in make():\n        use(batch)\n"
    assert advice(code) == [
        "make the loader once, above the loop, and pass persistent_workers=True"
    ]


@pytest.mark.parametrize(("reset", "count"), [("start = seen", 0), ("other = seen", 1)])
def test_work_after_a_threshold_that_moves_on_is_occasional(reset, count):
    code = f"""
loader = make()
seen = start = 0
while True:
    seen += 64
    if seen < start + period:
        continue
    for batch in loader:
        use(batch)
    {reset}
"""
    assert len(advice(code)) == count


def test_a_new_loader_for_each_of_an_unknown_few_is_no_fault():
    assert advice("for metric in metrics:\n    for batch in make():\n        use(batch)\n") == []
