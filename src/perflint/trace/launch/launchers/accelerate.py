"""`accelerate launch`, whose options may also come from a YAML file."""

from __future__ import annotations

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.values import Const, Unknown, Value, at_least, number_of, text_of
from perflint.trace.config.nodes import Node, node_at, value_at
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
_KINDS = {
    "--use_deepspeed": "DEEPSPEED",
    "--use_fsdp": "FSDP",
    "--use_megatron_lm": "MEGATRON_LM",
    "--multi_gpu": "MULTI_GPU",
    "--tpu": "XLA",
    "--mpirun_hostfile": "MULTI_CPU",
}
_ONE_PROCESS = ("NO", "FALSE", "MULTI_CPU")  # YAML reads a bare NO as false


def run_accelerate(options: Options, call: Call, process: Process) -> None:
    named = options.word("--config_file")
    found = find_file(named, call, process.tracing.files) if named else None
    config = read_config(found.path, process.tracing.files) if found else None
    if found:
        process.tracing.launched.add(found.path)
    if (ids := _chosen("gpu_ids", options, config)) and text_of(ids.value) != "all":
        call = call.exporting("CUDA_VISIBLE_DEVICES", word(ids.value))
    machines = _chosen("num_machines", options, config)
    nodes = count_of(machines.value) if machines else counts.ONE
    total = _chosen("num_processes", options, config)
    asked = total and counts.per_node(
        total._replace(value=count_of(total.value, total.name)), nodes
    )
    kind = _kind(options, config)
    if kind is None and (options.open or named):
        unread = Unknown("its options or its file cannot be read")
        count = asked or Setting("--num_processes", unread)
    elif kind is None:
        count = _unconfigured(asked, call, process)
    elif kind in _ONE_PROCESS and not _uses_mpirun(options, config):
        count = Setting("", counts.ONE)
    else:
        count = asked or _unconfigured(None, call, process)
    count = counts.settled(count, options, call, process)
    if kind != "DEEPSPEED":
        on_cpu = options.has("--cpu") or text_of(value_at(config, "use_cpu")) == "True"
        call = call.setting(*_threads(options, call, (asked or count).value if on_cpu else None))
    elif _hands_to_torchrun(nodes, options, config) and counts.is_several(count.value):
        call = call.setting(*_unless_set(counts.ONE, call))
    call = call.setting(*_sharded_loading(kind, options, config))
    start_members(count, nodes, options, call, process)


def _sharded_loading(kind: str | None, options: Options, config: Node | None) -> list[Setting]:
    """The variables under which only the first rank reads a model's weights."""

    def chosen(key: str) -> str:
        section = node_at(config, f"{(kind or '').lower()}_config")
        setting = _chosen(key, options, section)
        return (text_of(setting.value) or "").lower() if setting else ""

    if kind == "FSDP" and chosen("fsdp_cpu_ram_efficient_loading") != "false":
        name = "FSDP_CPU_RAM_EFFICIENT_LOADING"
    elif (
        kind == "DEEPSPEED"
        and chosen("zero3_init_flag") != "false"
        and chosen("zero_stage") in ("3", "")
    ):
        name = "ACCELERATE_DEEPSPEED_ZERO3_INIT"
    else:
        return []
    return [counts.provided(name, Const("true"), "set by accelerate launch")]


def _kind(options: Options, config: Node | None) -> str | None:
    """Its `distributed_type`. None leaves that to the number of GPUs."""
    if options.has("--cpu"):
        return "MULTI_CPU"
    flagged = next((kind for flag, kind in _KINDS.items() if options.has(flag)), None)
    return flagged or (text_of(value_at(config, "distributed_type")) or "").upper() or None


def _uses_mpirun(options: Options, config: Node | None) -> bool:
    listed = value_at(config, "mpirun_config", "mpirun_hostfile")
    return options.has("--mpirun_hostfile") or listed is not None


def _unconfigured(asked: Setting | None, call: Call, process: Process) -> Setting:
    """Without two GPUs it starts one process, whatever number it is given."""
    resources = with_visible_gpus(call).resources
    gpus = resources.gpu_count()
    if asked is None:
        if at_least(gpus) > 1:
            process.assume("accelerate has no saved configuration, and so uses every GPU")
        return Setting("", apply("max", gpus, 1))
    is_known = resources.gpus is not None or resources.hardware.gpus_known
    if not (is_known and number_of(gpus) in (0, 1) and counts.is_several(asked.value)):
        return asked
    process.assume(
        "accelerate has no saved configuration, and so starts one process on fewer than two GPUs"
    )
    return Setting("", counts.ONE)


def _hands_to_torchrun(nodes: Value, options: Options, config: Node | None) -> bool:
    """Otherwise it runs `deepspeed`, and writes every variable to the file that this forwards."""
    key = "deepspeed_multinode_launcher"
    launcher = options.text(f"--{key}") or text_of(value_at(config, "deepspeed_config", key))
    return number_of(nodes) == 1 or launcher == "standard"


def _threads(options: Options, call: Call, cpu_ranks: Value | None) -> list[Setting]:
    if given := counts.flag_count(options, "--num_cpu_threads_per_process"):
        return [Setting(_OMP, given.value, given.site)]
    if cpu_ranks is None:
        return _unless_set(counts.ONE, call)
    under_mpi = call.variable("OMPI_COMM_WORLD_LOCAL_SIZE")
    cores, ranks = call.resources.host_cores(), count_of(under_mpi) if under_mpi else cpu_ranks
    return _unless_set(apply("max", calculate("//", cores, ranks, cores.origin), 1), call)


def _unless_set(threads: Value, call: Call) -> list[Setting]:
    is_set = call.env.get(_OMP) is not None
    return [] if is_set else [counts.provided(_OMP, threads, "set by accelerate launch")]


def _chosen(key: str, options: Options, config: Node | None) -> Setting | None:
    if option := options.last(f"--{key}"):
        return Setting(option.flag, option.value.value, option.value.site)
    value = value_at(config, key)
    return (
        None if value is None or text_of(value) == "-1" else Setting(key, value, value.origin.span)
    )
