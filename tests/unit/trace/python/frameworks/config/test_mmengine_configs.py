import pytest
from programs import demands

BASE = "train_dataloader = dict(num_workers=30, dataset=dict(type='Coco'))\n"


@pytest.mark.parametrize(
    "user",
    [
        "_base_ = ['base.py']\ntrain_dataloader = dict(num_workers=2)",
        "_base_ = ['base.py']\n_base_.train_dataloader.num_workers = 2",
        "import base, torch\noptions = {**base.train_dataloader, 'num_workers': 2}\n"
        "for batch in torch.utils.data.DataLoader(data, **options): ...",
    ],
)
def test_a_config_that_is_overridden_is_not_judged_alone(user):
    assert demands({"base.py": BASE})
    assert demands({"base.py": BASE, "main.py": user}) == []


def test_a_config_that_is_inherited_is_still_judged():
    assert demands({"base.py": BASE, "main.py": "_base_ = ['base.py']\nepochs = 3"})


def test_plain_settings_are_no_job():
    assert demands({"base.py": "train_dataloader = dict(num_workers=30)"}) == []
