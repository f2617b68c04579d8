"""Settings under which no rank holds the whole of a model that it loads."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from perflint.core.values import Const
from perflint.trace.config.nodes import value_at
from perflint.trace.config.read import read_config
from perflint.trace.python.machine.objects import FALSE, Obj, integer, is_none, string, truth
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.containers import Dictionary

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

# The remembered calls that take DeepSpeed's settings, each with its parameter.
_CONFIGURED_BY = {
    "transformers.TrainingArguments": "deepspeed",
    "transformers.HfDeepSpeedConfig": "config_file_or_dict",
    "accelerate.DeepSpeedPlugin": "hf_ds_config",
}
_WITHOUT_WEIGHTS = ("deepspeed.zero.Init", "accelerate.init_empty_weights")
_VARIABLES = ("FSDP_CPU_RAM_EFFICIENT_LOADING", "ACCELERATE_DEEPSPEED_ZERO3_INIT")


def builds_in_shards(vm: Interpreter) -> bool:
    """Under ZeRO stage 3, and FSDP's efficient loading, only the first rank reads the weights."""
    state = vm.process.state
    if any(("call", name) in state for name in _WITHOUT_WEIGHTS):
        return True
    switches = (vm.process.env.get(name) for name in _VARIABLES)
    if any(s and text.spelling(s).lower() in ("1", "true") for s in switches):
        return True
    for name, parameter in _CONFIGURED_BY.items():
        if (arguments := state.get(("call", name))) is None:
            continue
        settings = arguments.value(parameter)
        if settings is not None and not is_none(settings) and _stage(vm, settings) in (3, None):
            return True
        efficient = arguments.value("fsdp_config", "cpu_ram_efficient_loading") or FALSE
        if integer(arguments.value("zero_stage")) == 3 or truth(efficient) is True:
            return True
    return False


def _stage(vm: Interpreter, settings: Obj) -> int | None:
    """The ZeRO stage of a dictionary or a JSON file; None if it cannot be read."""
    if isinstance(settings, Dictionary):
        zero = settings.get(Const("zero_optimization"))
        if isinstance(zero, Dictionary):
            return integer(zero.get(Const("stage"), Const(0)))
        return 0 if zero is None else None
    path = os.path.normpath(os.path.join(vm.cwd, string(settings) or ""))
    config = read_config(path, vm.files, "json") if vm.files.is_file(path) else None
    if config is None:
        return None
    return integer(value_at(config, "zero_optimization", "stage") or Const(0))
