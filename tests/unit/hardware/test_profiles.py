import json
from dataclasses import replace

import pytest
from support import project

from perflint.core.errors import PerflintError
from perflint.core.hardware import GIB, Hardware
from perflint.hardware.machines import named_machines
from perflint.hardware.profile_format import read_profile, to_profile, to_yaml
from perflint.hardware.profiles import choose_machines, describe, to_report

LEAST = "physical_cores: 8\nlogical_cpus: 16\nmemory_gib: 64\n"
CONTAINER = Hardware(
    56, 112, 384 * GIB, 8, True, 2, 2, 16, 8, 2.5, 12 * GIB, 64 * 2**20, "windows", "probe"
)


def read(content):
    return replace(read_profile(project({"p.yaml": content}) + "/p.yaml"), name="")


def test_a_profile_without_gpus_leaves_them_unknown():
    assert read(LEAST) == Hardware(8, 16, 64 * GIB, gpus=0, gpus_known=False, os="linux")
    assert read(LEAST + "gpus: 0").gpus_known


@pytest.mark.parametrize(
    "write", [to_yaml, lambda h: json.dumps(to_profile(h)), lambda h: json.dumps(to_report(h))]
)
@pytest.mark.parametrize("machine", [CONTAINER, Hardware(1, 1, None, gpus_known=False)])
def test_what_is_printed_reads_back(write, machine):
    assert read(write(machine)) == replace(machine, source="profile")


@pytest.mark.parametrize(
    "content",
    [
        LEAST.replace("\n", "\r\n").encode("utf-8-sig"),
        LEAST.encode("utf-16"),
        ("# caf\u00e9\n" + LEAST).encode("latin-1"),
        LEAST.replace(" ", "\t"),
        LEAST.replace(" ", "\u00a0"),
        f"---\n{LEAST}---\n",
        '{\n// a: node\n"physical_cores": 8, // b\n"logical_cpus": 16, "memory_gib": 64,}',
        "physical_cores: '8'\nlogical_cpus: 016\nmemory_gib: 64.0\nsockets:\n",
        "Physical-Cores: 8.0\nlogical_cpus: !!int 16\nmemory_gib: 64 GiB\n",
        "<<: {physical_cores: 2, logical_cpus: 16}\nphysical_cores: 8\nmemory_gib: 65536 MiB\n",
        '{\n\t"physical_cores": 8,\n\t"logical_cpus": 16,\n\t"memory_gib": 6.4e1\n}',
    ],
)
def test_profiles_as_people_save_them(content):
    assert read(content) == read(LEAST)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "a profile is one mapping"),
        ("- 8", "a profile is one mapping"),
        (f"{LEAST}---\n{LEAST}", "a profile is one mapping"),
        ("physical_cores: 8\nmemory_gib: 1", "`logical_cpus` is missing"),
        ("physical_cores: 8\nlogical_cpus: 8", "`memory_gib` is missing"),
        (LEAST + "gpu: 2", "unknown key `gpu`; did you mean `gpus`?"),
        (LEAST + "gpus: two", "`gpus` must be a whole number"),
        (LEAST + "gpus: 1.5", "`gpus` must be a whole number"),
        (LEAST + "gpus: [1]", "line 4 holds a list"),
        (LEAST + "sockets: 0", "`sockets` must be a whole number from 1"),
        (LEAST + "cpu_quota: -1", "`cpu_quota` must be a number of CPUs"),
        (LEAST + "usable_cpus: 17", "`usable_cpus` (17) is above `logical_cpus` (16)"),
        (LEAST + "os: linx", "did you mean `linux`?"),
        (LEAST + "memory_gib: 32", "`memory_gib` is given twice"),
        (LEAST.replace("64", "68719476736"), "must be a size in GiB"),
        (LEAST.replace("8", "32"), "`physical_cores` (32) is above `logical_cpus` (16)"),
        (LEAST + "a: b: c", "not valid YAML at line 4"),
        (LEAST + "a: &a [*a]", "line 4 holds a list"),
        pytest.param("[" * 20_000, "not valid YAML", id="deep"),
        (b"\x00\x01", "not a text file"),
    ],
)
def test_a_bad_profile_is_refused_with_the_cause(content, cause):
    with pytest.raises(PerflintError, match=r"p\.yaml: ") as refusal:
        read(content)
    assert cause in str(refusal.value)


def choose_hardware(option, setting=None, root="."):
    [choice] = choose_machines([option] if option else [], [setting] if setting else [], root)
    return choice


def test_several_machines_keep_their_order_and_count_once(monkeypatch):
    root = project({"a,b.yaml": LEAST})
    chosen = choose_machines([], ["dgx-h100", "a,b.yaml", "DGX-H100"], root)
    assert [choice.hardware.logical_cpus for choice in chosen] == [224, 16]
    monkeypatch.setenv("PERFLINT_HARDWARE", "aws-g5.xlarge, dgx-h100")
    assert [choice.hardware.logical_cpus for choice in choose_machines([])] == [4, 224]


def test_the_option_beats_the_variable_which_beats_the_setting(monkeypatch):
    root = project({"ci/node.yaml": LEAST})
    assert choose_hardware(None, "ci/node.yaml", root).hardware.logical_cpus == 16
    monkeypatch.setenv("PERFLINT_HARDWARE", "aws-g5.xlarge")
    assert choose_hardware(None, "ci/node.yaml", root).hardware.logical_cpus == 4
    assert choose_hardware("DGX-H100", "ci/node.yaml", root).hardware.logical_cpus == 224


@pytest.mark.parametrize(
    ("ci", "option", "setting", "is_runner"),
    [
        ("true", None, None, True),
        ("false", None, None, False),
        ("true", "live", None, False),
        ("true", None, "live", False),
    ],
)
def test_only_an_unchosen_machine_in_ci_is_a_runner(monkeypatch, ci, option, setting, is_runner):
    monkeypatch.setenv("CI", ci)
    choice = choose_hardware(option, setting)
    assert (choice.hardware.source, choice.ci_runner) == ("probe", is_runner)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("aws-p4d.24xlarg", "did you mean `aws-p4d.24xlarge`?"),
        ("toaster", "unknown hardware `toaster`; `perflint probe --list`"),
        ("gone.yaml", "gone.yaml: no such hardware profile"),
        (".", "a folder"),
    ],
)
def test_unknown_hardware(name, cause):
    with pytest.raises(PerflintError) as refusal:
        choose_hardware(name)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("spelt", "name", "cores", "cpus", "gpus"),
    [
        ("ml.g5.12xlarge", "aws-g5.12xlarge", 24, 48, 4),
        ("p5en.48xlarge", "aws-p5en.48xlarge", 96, 192, 8),
        ("a4-highgpu-8g", "gcp-a4-highgpu-8g", 112, 224, 8),
        ("g2-standard-24", "gcp-g2-standard-24", 12, 24, 2),
        ("Standard_ND96asr_v4", "azure-nd96asr_v4", 96, 96, 8),
        ("azure-Standard_NC24ads_A100_v4", "azure-nc24ads_a100_v4", 24, 24, 1),
    ],
)
def test_a_machine_answers_to_its_clouds_own_name(spelt, name, cores, cpus, gpus):
    found = choose_hardware(spelt).hardware
    assert (found.name, found.physical_cores, found.logical_cpus, found.gpus) == (
        name,
        cores,
        cpus,
        gpus,
    )


def test_named_machines_are_complete_and_sourced():
    for machine in named_machines().values():
        assert machine.source
        assert machine.hardware.gpus_known
        assert bool(machine.gpu_model) == bool(machine.hardware.gpus)


def test_a_description_names_its_source_and_its_limits():
    assert describe(choose_hardware("aws-p4d.24xlarge").hardware) == (
        "48 cores, 96 logical CPUs, 1,237 GB, 8 GPUs (aws-p4d.24xlarge)"
    )
    assert describe(CONTAINER) == (
        "56 cores, 112 logical CPUs, 16 in the affinity mask, a CPU quota of 2.5, "
        "a memory limit of 12.9 GB, 8 GPUs (probed on this machine)"
    )
