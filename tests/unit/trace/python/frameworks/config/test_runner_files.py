"""An MMEngine config that another inherits is a job of its own only if it is a whole recipe."""

import pytest
import support

LOADER = "train_dataloader = dict(num_workers=40, dataset=dict(type='Coco'))\n"
HEIR = "_base_ = ['./large.py']\ntrain_dataloader = dict(num_workers=2)\n"


@pytest.mark.parametrize(
    ("model", "places"), [("model = dict(type='Net')\n", ["configs/large.py:1"]), ("", [])]
)
def test_an_heir_with_fewer_workers_excuses_only_a_fragment(model, places):
    found = support.check({"configs/large.py": LOADER + model, "configs/small.py": HEIR})
    assert [support.where(each.primary.span) for each in found] == places
