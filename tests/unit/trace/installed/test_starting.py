"""Each bundled framework, on a node with 8 GPUs and 96 CPUs."""

import re

import pytest
from support import check, jobs, machine, marked, plans, where

from perflint.core.errors import PerflintError
from perflint.core.finding import Severity
from perflint.core.incomplete import incomplete
from perflint.models import framework

NODE = machine(48, 96, memory_gib=1024, gpus=8)


def warnings(line, files=None, hardware=NODE, **settings):
    found = check({"run.sh": line, **(files or {})}, hardware, **settings)
    return [finding for finding in found if finding.severity > Severity.NOTE]


def demands(line, files=None, hardware=NODE, **settings):
    return [finding.evidence.demand for finding in warnings(line, files, hardware, **settings)]


# The line, the config `c.yaml`, and the demand when N is 200. With N at 2 each is quiet.
TRAINERS = [
    ("axolotl train c.yaml", "dataloader_num_workers: N", 8 * 201),
    ("axolotl train c.yaml --dataloader-num-workers N", "dataloader_num_workers: 1", 8 * 201),
    ("axolotl train c.yaml --launcher python", "dataloader_num_workers: N", 201),
    (
        "axolotl train c.yaml --launcher torchrun -- --nproc_per_node=4",
        "dataloader_num_workers: N",
        4 * 201,
    ),
    (
        "axolotl train c.yaml -- --num_processes 8 --num_machines 4",
        "dataloader_num_workers: N",
        2 * 201,
    ),
    ("accelerate launch -m axolotl.cli.train c.yaml", "dataloader_num_workers: N", 8 * 201),
    ("axolotl preprocess c.yaml", "dataset_num_proc: N", 200),
    (
        "CUDA_VISIBLE_DEVICES=0,1 llamafactory-cli train c.yaml",
        "dataloader_num_workers: N",
        2 * 201,
    ),
    ("NPROC_PER_NODE=4 lmf train c.yaml dataloader_num_workers=N", "stage: sft", 4 * 201),
    ("llamafactory-cli train c.yaml", "preprocessing_num_workers: N", 200),
    ("trl sft --num_processes 4 --dataloader_num_workers N", "", 4 * 201),
    ("trl dpo --config c.yaml --accelerate_config zero3", "dataloader_num_workers: N", 8 * 201),
    ("trl sft --config c.yaml", "env: {OMP_NUM_THREADS: N}", 8 * 200),
    (
        "OMP_NUM_THREADS=N tune run --nproc_per_node 4 lora_finetune_distributed --config a/b",
        "",
        800,
    ),
    (
        "litgpt finetune_lora --config c.yaml",
        "{devices: 2, data: {init_args: {num_workers: N}}}",
        402,
    ),
    ("litgpt pretrain --data.num_workers N", "", 8 * 201),
    ("torchrun --nproc-per-node 8 $(which lerobot-train) --num_workers=N", "", 8 * 201),
    (
        "torchrun --nproc-per-node 8 -m torchtitan.train --training.dataloader.num_workers N",
        "",
        8 * 201,
    ),
    (
        "torchrun --nproc-per-node 8 $M/pretrain_gpt.py --micro-batch-size 1 --num-workers N",
        "",
        8 * 201,
    ),
    (
        "python /opt/speech_to_text_ctc.py --config-path=. --config-name=c",
        "{trainer: {devices: -1}, model: {train_ds: {num_workers: N}}}",
        8 * 201,
    ),
    ("python -m verl.trainer.main_ppo data.dataloader_num_workers=N", "", 201),
    ("NPROC_PER_NODE=4 swift sft --dataloader_num_workers N", "", 4 * 201),
    ("swift sft c.yaml", "{ENV: {NPROC_PER_NODE: 2}, dataloader_num_workers: N}", 2 * 201),
    (
        "composer train/train.py c.yaml",
        "{max_duration: 1ep, train_loader: {num_workers: N}}",
        8 * 201,
    ),
    (
        "python train_net.py --num-gpus 4 --config-file c.yaml",
        "DATALOADER: {NUM_WORKERS: N}",
        4 * 201,
    ),
    (
        "python titan/train.py --job.config_file c.yaml",
        "training: {dataloader: {num_workers: N}}",
        201,
    ),
    ("lhotse prepare librispeech -j N in out", "", 200),
    ("fairseq-train data --distributed-world-size 64 --num-workers N", "", 8 * 201),
    ("torchrun --nproc-per-node 2 $(which fairseq-train) data --num-workers N", "", 2 * 201),
    ("fairseq-hydra-train --config-dir . --config-name c", "dataset: {num_workers: N}", 8 * 201),
    ("OMP_NUM_THREADS=N vllm serve m -tp 2 --config c.yaml", "pipeline-parallel-size: 2", 800),
]


@pytest.mark.parametrize(("line", "config", "demand"), TRAINERS, ids=[row[0] for row in TRAINERS])
def test_a_count_is_weighed_where_it_is_written(line, config, demand):
    def given(count):
        spelt = re.sub(r"\bN\b", str(count), line)
        return spelt, {"c.yaml": config.replace(": N", f": {count}")}

    (finding,) = warnings(*given(200))
    assert (finding.evidence.demand, marked(finding.primary.span)) == (demand, "200")
    assert warnings(*given(2)) == []
    (job,) = jobs({"run.sh": given(2)[0], **given(2)[1]}, NODE)
    assert incomplete(job) is None


@pytest.mark.parametrize(
    ("line", "demand"),
    [
        ("axolotl train c.yaml --dataset-num-proc 1", 8 * (1 + 8)),
        ("litgpt pretrain", 8 * (1 + 4)),
        ("fairseq-train data", 8 * (1 + 1)),
    ],
)
def test_a_default_counts(line, demand):
    assert demands(line, {"c.yaml": "a: 1"}, machine(8, gpus=8)) == [demand]


def test_axolotl_prepares_data_on_every_cpu_of_the_host():
    line = "#SBATCH --gpus-per-node=1\n#SBATCH --cpus-per-task=8\naxolotl train c.yaml\n"
    (finding,) = warnings(line, {"c.yaml": "a: 1"})
    assert (finding.code, finding.evidence.demand) == ("CPU004", 96)
    assert "dataset_num_proc=8" in finding.advice


def test_each_default_of_one_command_is_a_count_of_its_own():
    line = "#SBATCH --gpus-per-node=8\n#SBATCH --cpus-per-task=16\naxolotl train c.yaml\n"
    (plan,) = plans({"run.sh": line, "c.yaml": "a: 1"}, NODE)
    changes = {each.setting: each.value for each in plan.recommended}
    assert changes == {"dataset_num_proc": 16, "dataloader_num_workers": 1}


@pytest.mark.parametrize(
    ("line", "config"),
    [
        ("llamafactory-cli train c.yaml dataloader_num_workers=2", "dataloader_num_workers: 64"),
        ("llamafactory-cli train c.yaml", "{streaming: true, preprocessing_num_workers: 200}"),
        ("swift sft --streaming true --dataloader_num_workers 200", ""),
        ("trl sft --deepspeed c.yaml", "dataloader_num_workers: 64"),
        (
            "tune run --nproc_per_node 8 lora_dpo_distributed --config c.yaml",
            "dataset: {num_workers: 64}",
        ),
        ("yolo detect train device=0,1,2,3,4,5,6,7 workers=64", ""),
        ("yolo train device=cpu workers=200", ""),
    ],
)
def test_a_key_that_the_framework_does_not_obey_is_quiet(line, config):
    assert warnings(line, {"c.yaml": config}) == []


@pytest.mark.parametrize(("size", "expected"), [(2, [8 * (1 + 32)]), (8, []), ("$TP", [])])
def test_megatron_loads_in_one_rank_of_each_tensor_parallel_group(size, expected):
    flags = f"--micro-batch-size 1 --tensor-model-parallel-size {size} --num-workers 64"
    assert demands(f"torchrun --nproc-per-node 8 pretrain_gpt.py {flags}") == expected


@pytest.mark.parametrize("config", ["absent.yaml", '"$RECIPE"', "broken.yaml"])
def test_an_unread_config_leaves_the_job_incomplete(config):
    files = {
        "run.sh": f"llamafactory-cli train {config}",
        "broken.yaml": "a: [",
    }
    (job,) = jobs(files, NODE)
    assert any("dataloader_num_workers is not known" in gap.reason for gap in incomplete(job).gaps)
    assert check(files, NODE) == []


def test_mim_reads_a_python_config():
    config = "train_dataloader = dict(num_workers=64, dataset=dict(type='Coco'))\n"
    line = "mim train mmdet net.py --gpus 4 --launcher pytorch"
    (finding,) = warnings(line, {"net.py": config})
    assert (finding.evidence.demand, where(finding.primary.span)) == (4 * 65, "net.py:1")
    assert (
        warnings(f"{line} --cfg-options train_dataloader.num_workers=4", {"net.py": config}) == []
    )


@pytest.mark.parametrize(("cache", "expected"), [("True", [1200e9]), ("disk", [])])
def test_each_yolo_rank_keeps_the_cache(cache, expected):
    line = f"yolo train data=a.yaml device=[0,1,2,3] cache={cache}"
    assert demands(line, {"a.yaml": "path: x"}, sizes={"a.yaml": {"size": "300 GB"}}) == expected


def test_a_cache_of_unknown_size_is_a_note():
    found = check({"run.sh": "yolo train data=a.yaml device=0,1 cache=ram"}, NODE)
    assert [(finding.code, finding.severity) for finding in found] == [("MEM003", Severity.NOTE)]


LOADER = "import torch\nfor _ in torch.utils.data.DataLoader([], num_workers=2):\n    pass\n"


@pytest.mark.parametrize(("source", "expected"), [("import ray\n", [201]), (LOADER, [])])
def test_a_clone_gets_the_model_unless_its_loader_is_traced(source, expected):
    line = "python -m verl.trainer.main_ppo data.dataloader_num_workers=200"
    assert demands(line, {"verl/trainer/main_ppo.py": source}) == expected


OWN = """
    framework: acme
    programs:
      - names: acme go
        config: --recipe
        ranks: {key: cluster.cards, words: {all: gpus}}
        loader: [{key: feed.readers}, 4]
"""


def test_a_project_models_its_own_framework():
    files = {"acme.yaml": OWN, "r.toml": "[cluster]\ncards = 'all'\n[feed]\nreaders = 32\n"}
    (finding,) = warnings("acme go --recipe r.toml", files, models=["acme.yaml"])
    assert (finding.evidence.demand, where(finding.primary.span)) == (8 * 33, "r.toml:4")


def test_a_mistake_in_a_model_is_named():
    files = {"acme.yaml": OWN.replace("loader:", "loaders:")}
    with pytest.raises(PerflintError, match=r"acme\.yaml: unknown key `loaders`.*`loader`"):
        warnings("acme go", files, models=["acme.yaml"])


def test_without_the_models_a_stated_count_still_holds(monkeypatch, tmp_path):
    monkeypatch.setattr(framework, "rules_folder", lambda: str(tmp_path))
    framework.bundled_frameworks.cache_clear()
    try:
        (finding,) = warnings("axolotl train c.yaml", {"c.yaml": "dataloader_num_workers: 200"})
    finally:
        framework.bundled_frameworks.cache_clear()
    assert "taken to size a data loader" in " ".join(finding.assumptions)
