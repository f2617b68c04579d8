"""`accelerate launch`, whose options may also come from a YAML file."""

from __future__ import annotations

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.values import Unknown, Value, at_least, text_of
from perflint.trace.config.nodes import Node, value_at
from perflint.trace.config.read import read_config
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.devices import with_visible_gpus
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.words import count_of, word
from perflint.trace.launch.launchers.generic import start_members
from perflint.trace.readings import apply

_OMP = "OMP_NUM_THREADS"
_DISTRIBUTING = ("--multi_gpu", "--use_deepspeed", "--use_fsdp", "--use_megatron_lm")


def run_accelerate(options: Options, call: Call, process: Process) -> None:
    named = options.word("--config_file")
    found = find_file(named, call, process.tracing.files) if named else None
    config = read_config(found.path, process.tracing.files) if found else None
    if found:
        process.tracing.launched.add(found.path)
    if (ids := _chosen("gpu_ids", options, config)) and text_of(ids.value) != "all":
        call = call.exporting("CUDA_VISIBLE_DEVICES", word(ids.value))
    kind = (text_of(value_at(config, "distributed_type")) or "").upper()
    on_cpu = options.has("--cpu") or text_of(value_at(config, "use_cpu")) == "True"
    machines = _chosen("num_machines", options, config)
    nodes = count_of(machines.value) if machines else counts.ONE
    total = _chosen("num_processes", options, config)
    if (on_cpu and kind != "MULTI_CPU") or (
        kind in ("NO", "FALSE") and not options.has(*_DISTRIBUTING)
    ):
        count = Setting("", counts.ONE)
    elif total:
        count = counts.per_node(total._replace(value=count_of(total.value, total.name)), nodes)
    elif options.open or (named and config is None):
        count = Setting("--num_processes", Unknown("its options or its file cannot be read"))
    else:
        gpus = with_visible_gpus(call).resources.gpu_count()
        count = Setting("", apply("max", gpus, 1))
        if at_least(gpus) > 1 and config is None:
            process.assume("accelerate has no saved configuration, and so uses every GPU")
    count = counts.settled(count, options, call, process)
    if not (options.has("--use_deepspeed") or kind == "DEEPSPEED"):
        call = call.setting(*_threads(options, call, count.value if on_cpu else None))
    start_members(count, nodes, options, call, process)


def _threads(options: Options, call: Call, cpu_ranks: Value | None) -> list[Setting]:
    if given := counts.flag_count(options, "--num_cpu_threads_per_process"):
        return [Setting(_OMP, given.value, given.site)]
    if call.env.get(_OMP) is not None:
        return []
    threads: Value = counts.ONE
    if cpu_ranks is not None:
        cores = call.resources.host_cores()
        threads = apply("max", calculate("//", cores, cpu_ranks, cores.origin), 1)
    return [counts.provided(_OMP, threads, "set by accelerate launch")]


def _chosen(key: str, options: Options, config: Node | None) -> Setting | None:
    if option := options.last(f"--{key}"):
        return Setting(option.flag, option.value.value, option.value.site)
    value = value_at(config, key)
    return (
        None if value is None or text_of(value) == "-1" else Setting(key, value, value.origin.span)
    )
