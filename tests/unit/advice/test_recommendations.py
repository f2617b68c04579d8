import pytest
from support import check, machine, where

TRAINER = """
import torch
net = torch.nn.Linear(8, 8).cuda()
for batch in torch.utils.data.DataLoader(torch.load("x.pt"), num_workers=8):
    net(batch.cuda()).sum().backward()
"""


def finding(cpus_per_task, node_cpus=96):
    launch = f"""
    #!/bin/bash
    #SBATCH --ntasks-per-node=8
    #SBATCH --cpus-per-task={cpus_per_task}
    srun python train.py
    """
    found = check({"train.py": TRAINER, "job.sh": launch}, machine(node_cpus, gpus=8))
    (overrun,) = (each for each in found if each.code == "CPU003")
    return overrun


@pytest.mark.parametrize("given", [1, 2])
def test_idle_cpus_are_asked_for_before_a_gpu_is_starved(given):
    found = finding(given)
    assert f"gives 9 CPUs in place of {given}; the node has 96" in found.advice
    assert "num_workers" not in found.advice
    assert (where(found.primary.span), found.fixes) == ("job.sh:3", ())


def test_an_allocation_with_room_for_some_workers_is_kept():
    assert finding(4).advice.endswith("set num_workers=3")


def test_a_full_node_has_nothing_to_ask_for():
    assert "num_workers=0" in finding(1, node_cpus=8).advice
