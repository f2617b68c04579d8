import pytest
import support
from faults import SCRIPT
from programs import TORCH_WORK, demands


@pytest.mark.parametrize(("then", "expected"), [("import sys; sys.exit()", []), ("work()", [16])])
def test_ranks_that_stop_for_want_of_gpus_are_meant_for_another_machine(then, expected):
    script = f"{TORCH_WORK}if torch.cuda.device_count() < 2:\n    {then}"
    files = {"main.py": script, "run.sh": "torchrun --nproc-per-node 16 main.py"}
    assert demands(files, gpus=1) == expected


@pytest.mark.parametrize(("gpus", "severity"), [(1, "note"), (4, "error")])
def test_ranks_that_each_need_a_gpu_are_meant_for_a_larger_machine(gpus, severity):
    script = (
        SCRIPT.header + "model.cuda()\nfor batch in DataLoader(mystery.data, num_workers=8): pass"
    )
    files = {"run.sh": "torchrun --nproc_per_node 4 a.py", "a.py": script}
    findings = support.check(files, support.machine(gpus=gpus))
    assert [(f.code, str(f.severity)) for f in findings] == [("CPU003", severity)]
