"""Several machines in one run."""

import json

from commands import perflint
from support import write

ROOMY, SMALL = "dgx-h100", "aws-g5.xlarge"  # train.py sets 12 threads; they have 112 and 2 cores


def as_json(*arguments):
    return json.loads(perflint(*arguments, "--output-format", "json").out)


def test_a_finding_on_any_machine_fails_the_check_and_says_where():
    for order in (["node.yaml", ROOMY], [ROOMY, "node.yaml"]):
        options = [f"--hardware={name}" for name in order]
        run = perflint("check", *options)
        assert run.status == 1
        assert f"holds on: node.yaml; not on {ROOMY}" in run.out
        assert f"1 job against 2 machines ({', '.join(order)}): 1 warning." in run.out
        assert as_json("check", *options)["hardware"]["name"] == order[0]
    assert "(on node.yaml; not on" in perflint("check", *options, "--output-format=concise").out


def test_one_cause_is_one_finding_with_the_gravest_numbers():
    write(".", {"perflint.toml": f'hardware = ["node.yaml", "{ROOMY}", "{SMALL}"]'})
    report = as_json("check")
    [finding] = report["findings"]
    assert (finding["severity"], finding["machines"]) == ("error", ["node.yaml", SMALL])
    assert [machine["physical_cores"] for machine in report["machines"]] == [8, 112, 2]


def test_one_machine_is_named_only_in_json():
    assert "holds on" not in perflint("check").out
    assert as_json("check")["findings"][0]["machines"] == ["node.yaml"]


def test_a_job_and_a_layout_are_planned_for_each_machine():
    options = ["--hardware", "node.yaml", "--hardware", ROOMY]
    jobs = as_json("plan", *options)["jobs"]
    assert [(job["machine"], job["cpu"]["budget"]) for job in jobs] == [
        ("node.yaml", 16),
        (ROOMY, 224),
    ]
    text = perflint("plan", *options).out
    assert f"train.py on {ROOMY}\n" in text
    assert "Planned 1 job for 2 machines" in text
    machines = as_json("plan", "--processes", "4", *options)["machines"]
    assert [machine["layouts"][0]["threads"] for machine in machines] == [2, 28]
