import pytest
import support

NEEDS_A_CONFIG = """
import argparse, json
from torch.utils.data import DataLoader
parser = argparse.ArgumentParser()
parser.add_argument("--config", required=True)
with open(parser.parse_args().config) as file:
    workers = json.load(file)["workers"]
for batch in DataLoader(range(9), num_workers=workers):
    pass
"""


@pytest.mark.parametrize(
    ("readme", "flagged"),
    [
        ("python train.py --seed 1 \\\n  --config big.json", True),
        ("python train.py --config <file>.json\npython train.py --config=big.json", True),
        ("python train.py --config small.json", False),
        ("python pretrain.py --config big.json", False),
    ],
)
def test_a_required_config_is_the_one_that_the_readme_gives(readme, flagged):
    files = {"big.json": '{"workers": 32}', "small.json": '{"workers": 2}'}
    findings = support.check({**files, "train.py": NEEDS_A_CONFIG, "README.md": readme})
    assert [support.where(f.primary.span) for f in findings] == ["big.json:1"] * flagged
    assert all("--config big.json" in " ".join(f.assumptions) for f in findings)
