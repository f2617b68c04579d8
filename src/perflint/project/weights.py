"""How many parameters a pretrained model has, from its config.json or its name."""

import os
import re
from collections.abc import Mapping

_BILLIONS = re.compile(r"(?<![a-z0-9.])(?:(\d{1,3})x)?(\d{1,3}(?:[._]\d{1,2})?)b(?![a-z])")
# Such a checkpoint holds fewer bytes than its base model's name says.
_SMALLER = re.compile(
    r"(?<![a-z])(awq|gptq|gguf|bnb|\dbits?|int[48]|fp[48]|q?lora|adapter)(?![a-z])"
)
_HUB_NAME = re.compile(r"[\w.-]+(/[\w.-]+)?")
_GATED = ("silu", "swiglu", "gelu_pytorch_tanh")
# Experts share their attention layers: Mixtral-8x7B has 46.7 billion parameters.
_EXPERT_SHARE = 0.8


def parameters_by_name(name: str) -> int | None:
    found = None if _SMALLER.search(name.lower()) else _BILLIONS.search(name.lower())
    if found is None:
        return None
    copies = int(found[1]) * _EXPERT_SHARE if found[1] else 1
    return round(float(found[2].replace("_", ".")) * copies * 10**9)


def parameters_by_config(config: Mapping[str, object]) -> int | None:
    """The embeddings, attention and feed-forward layers of a transformer: a lower bound."""
    inner = config.get("text_config")
    table = inner if isinstance(inner, dict) else config

    def count(*keys: str) -> int:
        values = (table.get(key) for key in keys)
        return next((v for v in values if type(v) is int and 0 < v < 10**7), 0)

    width, layers = count("hidden_size", "n_embd", "d_model"), count("num_hidden_layers", "n_layer")
    if not width or not layers or "quantization_config" in config:
        return None
    heads = count("num_attention_heads", "n_head") or 1
    keys = width * (count("num_key_value_heads") or heads) // heads
    experts = count("num_local_experts", "num_experts", "n_routed_experts") or 1
    hidden = count("moe_intermediate_size", "intermediate_size", "ffn_dim") or 4 * width
    matrices = 3 if table.get("hidden_act") in _GATED else 2
    embeddings = (
        count("vocab_size") * width * (2 if config.get("tie_word_embeddings") is False else 1)
    )
    return embeddings + layers * width * (2 * width + 2 * keys + matrices * hidden * experts)


def hub_folder(name: str) -> str | None:
    """Where the Hugging Face hub's local cache would hold a model's snapshots."""
    home = os.environ.get("HF_HOME") or os.path.join("~", ".cache", "huggingface")
    cache = os.path.expanduser(os.environ.get("HF_HUB_CACHE") or os.path.join(home, "hub"))
    folder = os.path.join(cache, f"models--{name.replace('/', '--')}", "snapshots")
    return folder if _HUB_NAME.fullmatch(name) else None
