"""Which of several settings decides a count, beyond what the labelled cases show."""

import pytest
import support

from perflint.core.resources import Resources
from perflint.core.values import number_of
from perflint.trace.readings import read_hardware

FOUR_RUNS = "for i in 1 2 3 4; do python main.py & done; wait"
ON_CPU = "device='cpu', device_type='cpu', tree_method='hist'"
SERVER = """
import litserve, numpy
class Api(litserve.LitAPI):
    def predict(self, x):
        return numpy.linalg.svd(x)
litserve.LitServer(Api(), %s).run()
"""


@pytest.mark.parametrize(
    ("call", "demands"),
    [
        (f"xgboost.XGBRegressor(n_jobs=6, {ON_CPU}, **best()).fit(x, y)", [4 * 6]),
        (f"lightgbm.LGBMRegressor(n_jobs=6, {ON_CPU}, **best()).fit(x, y)", [4 * 6]),
        (f"lightgbm.LGBMRegressor({ON_CPU}, **best()).fit(x, y)", []),
        ("lightgbm.LGBMRegressor(num_threads=1).predict(x, nthread=5)", [4 * 5]),
        ("easyocr.Reader(['en'], gpu=False).readtext(x)", [4 * 8]),
        ("easyocr.Reader(['en'], gpu=best()).readtext(x)", []),
        ("stanza.Pipeline('en', use_gpu=False)(x)", [4 * 8]),
        ("t.Trainer(x, t.TrainingArguments('o', no_cuda=True)).train()", [4 * 8]),
        ("t.Trainer(x, t.TrainingArguments('o', use_cpu=False)).train()", []),
    ],
)
def test_only_a_setting_that_is_seen_overrules_another(call, demands):
    imports = "import easyocr, lightgbm, stanza, transformers as t, xgboost\n"
    source = f"{imports}from tuning import best, x, y\nfor _ in range(999):\n    {call}"
    assert support.cpu_demands(source, FOUR_RUNS, cores=8, gpus=1) == demands


@pytest.mark.parametrize(
    ("arguments", "workers"),
    [
        ("workers_per_device=2", 8),
        ("devices=[0, 1], workers_per_device=3", 6),
        ("accelerator='cpu', devices=4, workers_per_device=3", 3),
    ],
)
def test_litserve_starts_workers_for_each_device(arguments, workers):
    demands = support.cpu_demands(SERVER % arguments, "python main.py", cores=8, gpus=4)
    assert demands == [workers * 8]


@pytest.mark.parametrize(
    ("reading", "count"),
    [("quota_or_host_floor", 3), ("quota_or_host_ceiling", 4), ("socket_cpus", 8)],
)
def test_readings_of_a_fractional_quota_on_two_sockets(reading, count):
    machine = support.machine(cores=8, cpus=16, sockets=2, cpu_quota=3.5)
    assert number_of(read_hardware(reading, Resources(machine))) == count
