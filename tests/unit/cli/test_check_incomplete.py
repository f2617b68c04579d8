import json

import pytest
from commands import perflint
from support import write


@pytest.fixture(autouse=True)
def _with_a_lost_job(_in_a_project):
    write(".", {"run.sh": "cd jobs\npython missing.py\n"})


def test_the_summary_counts_it_and_the_json_names_it():
    status, out, _ = perflint("check", "run.sh", "--strict")
    assert status == 0
    assert out.endswith(": no findings, 1 job incomplete.\n")
    for _ in ("traced", "from the cache"):
        (job,) = json.loads(perflint("check", "run.sh", "--output-format=json").out)["incomplete"]
        assert (job["entry"], job["path"], job["line"]) == ("run.sh", "run.sh", 2)
        assert (job["cause"], job["others"]) == ("program", [])


@pytest.mark.parametrize(
    ("setting", "arguments", "status"),
    [
        ("false", "run.sh --fail-on-incomplete", 1),
        ("false", "run.sh --fail-on-incomplete --exit-zero", 0),
        ("false", "train.py --fail-on-incomplete --fail-on error", 0),
        ("true", "run.sh", 1),
        ("true", "run.sh --no-fail-on-incomplete", 0),
        ('"yes"', "run.sh", 2),
    ],
)
def test_the_exit_status(setting, arguments, status):
    write(".", {"perflint.toml": f'hardware = "node.yaml"\nfail-on-incomplete = {setting}'})
    assert perflint("check", *arguments.split()).status == status
