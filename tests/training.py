"""A training script with a loader, and what perflint says when a job's specification runs it."""

from support import check, machine

from perflint.core.finding import Severity

TRAIN = """
    import argparse
    import torch

    parser = argparse.ArgumentParser()
    parser.add_argument("--workers", type=int, default=2)
    net = torch.nn.Linear(4, 1).cuda()
    for batch in torch.utils.data.DataLoader([], num_workers=parser.parse_args().workers):
        net(batch.cuda())
"""
NODE = machine(48, 96, memory_gib=1024, gpus=8)
LAPTOP = machine(4, 8, memory_gib=16, source="probe")


def crowding(files, hardware=NODE):
    """The CPU warnings about a project that also holds `train.py`."""
    found = check({"train.py": TRAIN, **files}, hardware)
    return [f for f in found if f.code.startswith("CPU") and f.severity > Severity.NOTE]


def evidence(files, hardware=NODE):
    return [(f.evidence.demand, f.evidence.budget) for f in crowding(files, hardware)]
