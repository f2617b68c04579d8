import pytest
from support import machine, name_of, plans

from perflint.report.plans.content import Plans
from perflint.report.plans.entries import plan_entries
from perflint.report.plans.text import render_plans

HARDWARE = machine(16, gpus=4)
PROJECT = {
    "run.sh": "WORKERS=16\ntorchrun --nproc-per-node 4 train.py $WORKERS\n",
    "train.py": """
        import sys

        import numpy as np
        from torch.utils.data import DataLoader

        rows = np.load("rows.npy")
        for batch in DataLoader(rows, num_workers=int(sys.argv[1])):
            batch.cuda()
        """,
}


@pytest.fixture(scope="module")
def planned():
    return plans(PROJECT, HARDWARE)


def descendants(node):
    return [node, *(below for child in node["children"] for below in descendants(child))]


def test_json_has_the_documented_shape(planned):
    (job,) = plan_entries(planned)
    assert job["cpu"] == {"demand": 68, "budget": 16, "unit": "threads", "recommended_demand": 16}
    assert (job["memory"]["demand"], job["memory"]["budget"]) == (None, 64 * 2**30)
    (entry,) = job["recommended"]
    assert (name_of(entry["path"]), entry["line"]) == ("run.sh", 1)
    assert (entry["setting"], entry["current"], entry["value"]) == ("WORKERS", 16, 3)
    counts = {node["kind"]: node.get("count") for node in descendants(job["tree"])}
    assert (counts["allocation"], counts["ranks"], counts["loader"]) == (16, 4, 16)
    assert ['"rows.npy"' in gap["hint"] for gap in job["unresolved"]] == [True]


def test_bars_read_without_colour(planned):
    text = render_plans(Plans(planned, [HARDWARE]), colour=False)
    # 68 threads fill the 24 places, so the 16 CPUs take 6 of them.
    assert f"[{'#' * 6}]{'!' * 18} 68 of 16 CPUs" in text
    assert "4 ranks x (1 trainer + 16 workers) = 68" in text
    assert "\x1b" not in text
    assert "\x1b" in render_plans(Plans(planned, [HARDWARE]), colour=True)


def test_a_job_that_fits_still_has_a_plan():
    roomy = machine(136, gpus=4)
    text = render_plans(Plans(plans(PROJECT, roomy), [roomy]), colour=False)
    assert f"[{'#' * 12}{'.' * 12}] 68 of 136 CPUs" in text
    assert "no count needs to change" in text
