from dataclasses import replace

import pytest
from support import check, machine

from perflint.core.finding import Severity


@pytest.mark.parametrize(
    ("step", "severity"),
    [("net(images).sum().backward()", Severity.ERROR), ("net(images)", Severity.NOTE)],
)
def test_a_few_steps_of_training_on_the_host_are_not_brief(step, severity):
    source = f"""
    import torch, torchvision
    net = torchvision.models.resnet50()
    for _ in range(3):
        images = torch.randn(120, 3, 128, 128)
        {step}
    """
    found = check({"main.py": source}, replace(machine(cores=32, cpus=64), cpu_quota=4))
    assert [(each.code, each.severity) for each in found] == [("CPU004", severity)]
