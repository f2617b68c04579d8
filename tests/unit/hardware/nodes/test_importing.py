"""`perflint probe --from`."""

import json

import pytest
import yaml
from commands import perflint
from support import project

SLURM = """\
NodeName=gpu01 Arch=x86_64 CoresPerSocket=32
   CPUAlloc=8 CPUEfctv=128 CPUTot=128 CPULoad=1.02
   AvailableFeatures=(null)
   Gres=gpu:a100:4(S:0,1),gpu:t4:2(S:1),shard:a100:16(S:0,1)
   NodeAddr=gpu01 NodeHostName=gpu01 Version=23.11.0
   OS=Linux 5.14.0 #1 SMP Tue Aug 2 16:19:42 UTC 2022
   RealMemory=524288 AllocMem=0 FreeMem=127045 Sockets=2 Boards=1
   State=MIXED ThreadsPerCore=2 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A
   CfgTRES=cpu=128,mem=512G,billing=128,gres/gpu=6
   Reason=was RealMemory=5 once
"""
OTHER = SLURM.replace("gpu01", "gpu02")
ON_SLURM = {"physical_cores": 64, "logical_cpus": 128, "memory_gib": 512, "gpus": 6, "sockets": 2}


def node(labels=(), **capacity):
    capacity = {"cpu": "96", "memory": "805306368Ki", "nvidia.com/gpu": "8", **capacity}
    status = {"capacity": capacity, "allocatable": {"cpu": "95690m", "memory": "700Gi"}}
    metadata = {"name": "n1", "labels": dict(labels)}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status}


def lscpu(*fields):
    return json.dumps({"lscpu": [{"field": f"{key}:", "data": data} for key, data in fields]})


def run(text, *options):
    return perflint("probe", "--from", "-", *options, stdin=text)


def profile(text, *options):
    found = yaml.safe_load(run(text, *options).out)
    assert found.pop("os") == "linux"
    return found


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (SLURM, {}),
        (" ".join(SLURM.split()), {}),
        ("$ scontrol show node gpu01\n" + SLURM, {}),
        (SLURM + "\n" + OTHER.replace("524288", "524300"), {}),
        (SLURM.replace("=128", "=64"), {}),  # the site counts cores
        (SLURM.replace("Efctv=128", "Efctv=120"), {"usable_cpus": 120, "usable_cores": 60}),
        (SLURM + "   MemSpecLimit=12288\n", {"memory_limit_gib": 500}),
        (SLURM.replace("=524288", "=1"), {"memory_gib": None}),
        (SLURM.replace("Gres=gpu", "Gres=(null) x=gpu"), {"gpus": 0}),
    ],
)
def test_a_slurm_node(text, changes):
    assert profile(text) == ON_SLURM | changes


def test_a_topology_that_slurm_was_not_given_has_no_sockets():
    text = SLURM.replace("Socket=32", "Socket=1").replace("Sockets=2", "Sockets=64")
    assert profile(text) == {key: n for key, n in ON_SLURM.items() if key != "sockets"}


def test_nodes_that_differ_must_be_chosen_between():
    text = SLURM + OTHER.replace("a100:4", "a100:8")
    refused = run(text)
    assert (refused.status, refused.out) == (2, "")
    assert "2 kinds, so pick one with --node: gpu01 (" in refused.err
    assert profile(text, "--node", "gpu02")["gpus"] == 10
    assert "no node `gpu3`" in run(text, "--node", "gpu3").err


@pytest.mark.parametrize("dump", [json.dumps, yaml.dump])
@pytest.mark.parametrize(
    ("labels", "cores"),
    [
        ({"node.kubernetes.io/instance-type": "p4d.24xlarge"}, 48),
        ({"feature.node.kubernetes.io/cpu-hardware_multithreading": "true"}, 48),
        ({"kubernetes.io/arch": "arm64"}, 96),
        ({}, 96),
    ],
)
def test_a_kubernetes_node(dump, labels, cores):
    text = dump({"apiVersion": "v1", "kind": "List", "items": [node(labels)]})
    expected = {"logical_cpus": 96, "memory_gib": 768, "memory_limit_gib": 700, "gpus": 8}
    assert profile(text) == {"physical_cores": cores, **expected}
    assert ("does not tell its cores" in run(text).err) == (not labels)


@pytest.mark.parametrize("memory", ["1073741824k", "1073741824000", "1073741824000000m", "1000Gi"])
def test_kubernetes_quantities(memory):
    found = profile(json.dumps(node(memory=memory, cpu="8000m")))
    assert (found["memory_gib"], found["logical_cpus"]) == (1000, 8)


def test_a_pasted_prompt_and_fence_change_nothing():
    text = json.dumps(node(), indent=2)
    assert profile(f"```\n$ kubectl get node n1 -o json\n{text}\n```\n") == profile(text)


def test_lscpu_flat_nested_and_as_text():
    fields = [("CPU(s)", "112"), ("Core(s) per socket", "28"), ("Socket(s)", "2")]
    fields += [("NUMA node(s)", "3"), ("NUMA node0 CPU(s)", "0-55")]
    fields += [("NUMA node1 CPU(s)", "56-111"), ("NUMA node2 CPU(s)", None)]
    nested = {"field": "Vendor ID:", "data": None, "children": json.loads(lscpu(*fields))["lscpu"]}
    text = "".join(f"{key}:    {value or ''}\n" for key, value in fields)
    expected = {"physical_cores": 56, "logical_cpus": 112, "sockets": 2, "numa_nodes": 2}
    for described in (lscpu(*fields), json.dumps({"lscpu": [nested]}), text):
        assert profile(described) == expected | {"memory_gib": None}
    assert "add memory_gib and gpus" in run(text).err


def test_lscpu_with_offline_threads_and_with_clusters():
    offline = [("On-line CPU(s) list", "0-6,8"), ("Core(s) per socket", "8"), ("Socket(s)", "1")]
    assert profile(lscpu(("CPU(s)", "16"), *offline))["logical_cpus"] == 8
    arm = [("Core(s) per cluster", "16"), ("Socket(s)", "-"), ("Cluster(s)", "4")]
    assert profile(lscpu(("CPU(s)", "64"), *arm))["physical_cores"] == 64


def test_the_profile_serves_as_hardware(monkeypatch):
    monkeypatch.chdir(project({"node.txt": SLURM.replace("\n", "\r\n").encode("utf-16")}))
    with open("cluster.yaml", "w") as saved:
        saved.write(perflint("probe", "--from", "node.txt").out)
    planned = perflint("plan", "--processes", "8", "--hardware", "cluster.yaml")
    assert "8 processes x 8 threads" in planned.out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("NAME STATUS\nn1 Ready\n", "it is not the output of `scontrol show node`"),
        ("Node gpu9 not found\n", "scontrol found no such node"),
        (SLURM[:170], "is missing"),
        (SLURM.replace("CPUTot=128", "CPUTot=many"), "`CPUTot` is not a whole number"),
        (SLURM.replace("CPUTot=128", "CPUTot=0"), "`CPUTot` is 0"),
        (json.dumps(node())[:-9], "not valid JSON at line 1"),
        (json.dumps(node() | {"kind": "Pod"}), "a Kubernetes Pod, not a Node"),
        (json.dumps(node() | {"status": []}), "`status.capacity` is missing"),
        (json.dumps(node(memory="lots")), "`status.capacity.memory` is not a size"),
        ('{"kind": "List", "items": []}', "it lists no node"),
        ('{"nodes": []}', "without --json"),
        (lscpu(("Processeur(s)", "8")), "in the C locale"),
    ],
)
def test_bad_input_is_refused_with_the_cause(text, cause):
    refused = run(text)
    assert (refused.status, refused.out) == (2, "")
    assert "standard input: " in refused.err
    assert cause in refused.err
