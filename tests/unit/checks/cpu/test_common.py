"""What makes an overrun a note, a warning or an error, and which of them have one cause."""

import pytest
from support import check, machine

from perflint.checks.merge import folded

LOADER = """
import cv2, numpy as np, torch
class Samples(torch.utils.data.Dataset):
    def __getitem__(self, index):
        frame = cv2.VideoCapture(index).read()[1]
        {}
for batch in torch.utils.data.DataLoader(Samples(), num_workers={}):
    pass
"""


def verdicts(files, **hardware):
    found = folded(check(files, machine(**hardware)))
    return [(f.code, str(f.severity)) for f in found if f.code.startswith("CPU")]


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("cv2.cvtColor(np.zeros((240, 320, 3)), 4)", None),
        ("cv2.cvtColor(np.zeros((320, 320, 3)), 4)", "error"),
        ("cv2.cvtColor(frame, 4)", "note"),
        ("cv2.cvtColor(cv2.imread(index), 4)", "warning"),
        ("cv2.resize(cv2.imread(index), self.size)", "note"),
        ("cv2.resize(frame, (512, 512))", "error"),
        ("cv2.setNumThreads(8); cv2.cvtColor(frame, 4)", "error"),
        ("cv2.cvtColor(frame, 4); cv2.GaussianBlur(frame, (5, 5), 1)", "error"),
        ("np.dot(np.load(index), self.cell)", "note"),
        ("np.dot(np.load(index), np.ones((900, 900)))", "error"),
        ("np.linalg.inv(self.pose)", "note"),
        ("np.linalg.inv(np.ones((200, 200)))", "error"),
        ("np.linalg.svd(np.load(index))", "warning"),
    ],
)
def test_a_default_pool_in_a_loader_needs_a_sample_that_starts_it(work, expected):
    found = verdicts({"train.py": LOADER.format(work, 4)})
    assert [severity for _, severity in found] == ([expected] if expected else [])


def test_a_pool_that_may_never_start_does_not_hide_too_many_workers():
    assert ("CPU003", "error") in verdicts(
        {"train.py": LOADER.format("cv2.cvtColor(frame, 4)", 32)}
    )


@pytest.mark.parametrize(
    ("work", "line", "code"),
    [
        ("cv2.Canny(frame, 1, 2)", "OMP_NUM_THREADS=1 python train.py", "CPU005"),
        ("np.linalg.svd(np.ones((900, 900)))", "OMP_NUM_THREADS=8 python train.py", "CPU002"),
    ],
)
def test_launch_scripts_that_meet_one_pool_give_one_finding(work, line, code):
    scripts = {f"run{n}.sh": f"{line} {n}" for n in range(3)}
    assert verdicts({"train.py": LOADER.format(work, 4), **scripts}) == [(code, "error")]


def test_loaders_that_meet_one_call_give_one_finding():
    data, loop = LOADER.format("cv2.Canny(frame, 1, 2)", 4).split("for batch")
    scripts = {
        f"train{n}.py": f"import torch\nfrom data import Samples\nfor batch{loop}" for n in "12"
    }
    assert verdicts({"data.py": data, **scripts}) == [("CPU002", "error")]


def test_launch_scripts_that_ask_too_much_of_one_trainer_give_one_finding():
    source = """
    import transformers as t
    (args,) = t.HfArgumentParser(t.TrainingArguments).parse_args_into_dataclasses()
    t.Trainer(model=model, args=args).train()
    """
    scripts = {f"run{n}.sh": f"python train.py --dataloader_num_workers {n}" for n in (30, 40)}
    assert verdicts({"train.py": source, **scripts}, gpus=1) == [("CPU003", "error")]


@pytest.mark.parametrize(("test", "expected"), [("== 0", []), (">= 0", [("CPU003", "error")])])
def test_an_assumed_launcher_passes_the_rank_that_the_script_declares(test, expected):
    source = f"""
    import argparse, torch
    parser = argparse.ArgumentParser()
    parser.add_argument("--local_rank", default=0, type=int)
    torch.distributed.init_process_group("nccl")
    if parser.parse_args().local_rank {test}:
        for batch in torch.utils.data.DataLoader(data, num_workers=6):
            batch.cuda()
    """
    assert verdicts({"train.py": source}, gpus=4) == expected


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("args.rank == 0", []),
        ("is_main_process()", []),
        ("args.epochs == 0", [("CPU003", "error")]),
    ],
)
def test_a_loader_behind_a_flag_counts_in_the_ranks_that_would_run_it(test, expected):
    source = f"""
    import argparse, torch
    parser = argparse.ArgumentParser()
    parser.add_argument("--evaluate", action="store_true")
    args = parser.parse_args()
    loader = torch.utils.data.DataLoader(data, num_workers=6)
    if args.evaluate:
        if {test}:
            evaluate(loader)
    """
    files = {"train.py": source, "run.sh": "torchrun --nproc_per_node=4 train.py"}
    assert verdicts(files, gpus=4) == expected


@pytest.mark.parametrize(
    ("wait", "demands"),
    [("pending.get().result()", []), ("if pending.full(): pending.get().result()", [32])],
)
def test_a_task_that_replaces_an_awaited_one_adds_no_worker(wait, demands):
    source = f"""
    import queue
    from concurrent.futures import ProcessPoolExecutor
    def prepare():
        return sum(range(10**9))
    pool, pending = ProcessPoolExecutor(32), queue.Queue(100)
    for _ in range(3):
        pending.put(pool.submit(prepare))
    for epoch in range(200):
        {wait}
        pending.put(pool.submit(prepare))
    """
    assert [f.evidence.demand for f in check({"train.py": source})] == demands


@pytest.mark.parametrize(("workers", "expected"), [(16, "note"), (17, "error")])
def test_workers_that_prepare_each_epoch_of_a_gpu(workers, expected):
    source = f"""
    import datasets, torch
    rows, model = datasets.load_dataset("rows", split="train"), torch.nn.Linear(9, 9).cuda()
    for epoch in range(50):
        ready = rows.map(lambda row: row, num_proc={workers})
        for batch in torch.utils.data.DataLoader(ready):
            model(batch.cuda()).sum().backward()
    """
    assert verdicts({"train.py": source}, gpus=1) == [("CPU003", expected)]
