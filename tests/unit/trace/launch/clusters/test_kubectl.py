"""Manifests with variables: alone, through envsubst, and in a here-document."""

import pytest
from support import jobs, where
from training import LAPTOP, crowding, evidence

POD = """\
apiVersion: v1
kind: Pod
spec:
  nodeSelector: {node.kubernetes.io/instance-type: ${INSTANCE}}
  containers:
    - image: acme/fit
      command: [torchrun, --nproc-per-node=${GPUS}, train.py, --workers, "$WORKERS"]
"""
EXPORTS = "export GPUS=4 INSTANCE=g5.12xlarge\nexport WORKERS=64\n"


@pytest.mark.parametrize(
    "line",
    [
        "envsubst < pod.yaml.tpl | kubectl apply -f -",
        "cat pod.yaml.tpl | envsubst > made.yaml",
        "envsubst < pod.yaml.tpl > made.yaml\nkubectl create -f made.yaml",
        f"kubectl apply -f - <<EOF\n{POD}EOF",
        f"cat > made.yaml <<EOF\n{POD}EOF\nkubectl -n ml apply -f made.yaml",
    ],
)
def test_a_value_keeps_the_place_where_the_script_sets_it(line):
    (finding,) = crowding({"go.sh": EXPORTS + line, "pod.yaml.tpl": POD}, LAPTOP)
    assert (finding.evidence.demand, finding.evidence.budget) == (4 * 65, 48)
    assert where(finding.primary.span) == "go.sh:2"


@pytest.mark.parametrize(
    "script",
    ["WORKERS=64\nenvsubst < pod.yaml.tpl", EXPORTS + "envsubst '$GPUS' < pod.yaml.tpl", "true"],
)
def test_a_variable_that_is_not_filled_in_is_unknown(script):
    assert crowding({"go.sh": script, "pod.yaml.tpl": POD}) == []


def test_a_template_is_judged_alone_on_what_it_states():
    (finding,) = crowding({"pod.yaml-template": POD.replace("$WORKERS", "64")})
    assert (finding.evidence.demand, where(finding.primary.span)) == (8 * 65, "pod.yaml-template:7")


def test_node_affinity_names_the_machine():
    match = "{key: node.kubernetes.io/instance-type, operator: In, values: [ml.g5.12xlarge]}"
    terms = f"{{nodeSelectorTerms: [{{matchExpressions: [{match}]}}]}}"
    affinity = (
        f"  affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {terms}}}}}"
    )
    pod = POD.replace(POD.splitlines()[3], affinity).replace("$WORKERS", "64")
    assert evidence({"pod.yaml": pod}, LAPTOP) == [(4 * 65, 48)]


def test_a_command_in_a_running_pod_is_not_called_fine():
    (job,) = jobs({"go.sh": "kubectl exec fit -- python train.py"})
    assert "kubectl exec" in job.gaps[0].reason
