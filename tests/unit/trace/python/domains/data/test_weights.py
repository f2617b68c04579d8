"""Eight ranks that each load a pretrained model, in 256 GiB."""

import json

import pytest
from support import check, machine, project

# Llama 2 7B, whose 6,738,415,616 parameters are these and 266,240 of its norms.
LLAMA = {
    "hidden_size": 4096,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "intermediate_size": 11008,
    "vocab_size": 32000,
    "hidden_act": "silu",
    "tie_word_embeddings": False,
}
LLAMA_BYTES = 2 * (6_738_415_616 - 266_240)


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    folder = project({"models--acme--cached/snapshots/0a1b/config.json": json.dumps(LLAMA)})
    monkeypatch.setenv("HF_HUB_CACHE", folder)


def each_copy(arguments, files=None, **settings):
    source = f"import torch, transformers\ntransformers.AutoModel.from_pretrained({arguments})"
    files = {"main.py": source, "run.sh": "torchrun --nproc_per_node 8 main.py", **(files or {})}
    found = check(files, machine(cores=48, memory_gib=256, gpus=8), **settings)
    return [finding.evidence.bytes_per_copy for finding in found if finding.code == "MEM003"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("'acme/Llama-2-13b-hf'", [26 * 10**9]),
        ("'acme/Qwen2.5-7B-Instruct-1M', dtype=torch.float32", [28 * 10**9]),
        ("'/models/Qwen3-30B-A3B', torch_dtype='auto'", [60 * 10**9]),
        ("'acme/cached'", [LLAMA_BYTES]),
        ("'acme/Qwen2-0.5B'", []),
        ("'acme/Llama-2-13b-GPTQ'", []),
        ("'acme/Llama-2-13b-hf', device_map='auto'", []),
        ("'acme/run-13ab7c'", []),
    ],
)
def test_a_model_is_weighed_by_its_name_or_the_hubs_cache(arguments, expected):
    assert each_copy(arguments) == expected


def test_a_local_config_outranks_the_name():
    assert each_copy("'big-70b'", {"big-70b/config.json": json.dumps(LLAMA)}) == [LLAMA_BYTES]


@pytest.mark.parametrize("text", ["{", "[1]", '{"hidden_size": "wide", "n_layer": 2}'])
def test_a_config_that_says_nothing_gives_no_size(text):
    assert each_copy("'model'", {"model/config.json": text}) == []


def test_a_declared_size_outranks_everything():
    assert each_copy("'acme/x-70b'", sizes={"acme/x-70b": "9 GB"}) == [9 * 10**9]


def test_older_releases_widen_the_weights():
    pinned = {"requirements.txt": "transformers==4.44.0"}
    assert each_copy("'acme/x-7b'", pinned) == [28 * 10**9]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("FSDP", []),
        ("FSDP\nfsdp_config: {fsdp_cpu_ram_efficient_loading: false}", [26 * 10**9]),
        ("DEEPSPEED\ndeepspeed_config: {zero_stage: 3}", []),
        ("DEEPSPEED\ndeepspeed_config: {zero_stage: 2}", [26 * 10**9]),
    ],
)
def test_accelerate_may_have_only_the_first_rank_load_it(settings, expected):
    files = {
        "run.sh": "accelerate launch --config_file a.yaml main.py",
        "a.yaml": f"num_processes: 8\ndistributed_type: {settings}",
    }
    assert each_copy("'acme/x-13b'", files) == expected
