"""Slurm: what a request is granted on one node, and what `srun` starts there.

As in Slurm itself, a step learns about its job from the environment.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.job import Cause, Group, Job, Role
from perflint.core.resources import Limit, Resources
from perflint.core.values import (
    UNKNOWN,
    Basis,
    Bounds,
    Const,
    Origin,
    Unknown,
    Value,
    at_least,
    number_of,
    range_of,
    with_origin,
)
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.devices import limit, memory_bytes
from perflint.trace.launch.commands.options import Option, Options
from perflint.trace.launch.commands.words import Word, count_of
from perflint.trace.launch.schedulers.exports import EXPORT_VARIABLE, with_exports

NODES = ("-N", "--nodes")
TASKS = ("-n", "--ntasks")
PER_NODE = ("--ntasks-per-node", "--tasks-per-node")
PER_TASK = ("-c", "--cpus-per-task")
RESOURCE_OPTIONS = (
    *NODES,
    *TASKS,
    *PER_NODE,
    *PER_TASK,
    *("--cpus-per-gpu", "--exclusive", "--gres", "-G", "--gpus", "--gpus-per-node"),
    *("--gpus-per-task", "--mem", "--mem-per-cpu", "--mem-per-gpu"),
    *("--ntasks-per-gpu", "--tres-per-task", "--mincpus"),
)
_ASKS_FOR_NODES = (
    *PER_TASK,
    "--cpus-per-gpu",
    "--mincpus",
    "-p",
    "--partition",
    "-A",
    "--account",
    "-t",
    "--time",
)
_DEFAULT_CPU = "Slurm's default of one CPU for each task"
# No real variable. An exclusive job has all the GPUs, and its steps only those that it asked for.
_GPUS_ASKED = "SLURM_ GPUs asked for"
_ONE = Setting("", Const(1, Origin(basis=Basis.DEFAULT)))


@dataclass(frozen=True, slots=True)
class _Layout:
    nodes: Value
    total: Value
    local: Setting  # the tasks on one node


def allocate(options: Options, call: Call, process: Process) -> Call:
    """The call as it runs within the allocation that the options ask for."""
    options = _with_plain_options(options)
    per_task = counts.flag_count(options, *PER_TASK)
    layout = _layout(options, per_task, call, process)
    gpus = asked = _gpus(options, layout)
    cpus = _at_least_minimum(_cpus(options, layout, per_task, gpus, process), options)
    machine = call.resources.hardware
    if gpus and _is_exclusive(options) and machine.gpus > range_of(gpus.value)[1]:
        gpus = Setting("--exclusive", Resources(machine).gpu_count())
    resources = Resources(
        call.resources.hardware,
        cpus,
        memory=_memory(options, cpus, gpus),
        gpus=gpus and limit(gpus.value, gpus.name),
        scheduler="slurm",
        tasks=at_least(layout.local.value, 1),
    )
    granted = resources.mask_cpus() if cpus is None or cpus.amount else Unknown(cpus.label)
    # Unless tasks were asked for, Slurm leaves their number unset, and offers a slot on each CPU.
    has_tasks = options.has(*TASKS, *PER_NODE, "--ntasks-per-gpu") or options.open
    slots = calculate("//", granted, _value(per_task) or counts.ONE, granted.origin)
    numbers = {
        "SLURM_JOB_NUM_NODES": layout.nodes,
        "SLURM_NNODES": layout.nodes,
        "SLURM_NTASKS": layout.total if has_tasks else None,
        "SLURM_NPROCS": layout.total if has_tasks else None,
        "SLURM_NTASKS_PER_NODE": _value(counts.flag_count(options, *PER_NODE)),
        "SLURM_TASKS_PER_NODE": layout.local.value if has_tasks else slots,
        "SLURM_CPUS_ON_NODE": _allocated(granted, cpus),
        "SLURM_JOB_CPUS_PER_NODE": _allocated(granted, cpus),
        "SLURM_CPUS_PER_TASK": per_task and per_task.value,
        "SLURM_CPUS_PER_GPU": _value(counts.flag_count(options, "--cpus-per-gpu")),
        "SLURM_GPUS_ON_NODE": _value(gpus),
        "SLURM_GPUS_PER_NODE": _value(_gpu_option(options, "--gpus-per-node")),
        "SLURM_GPUS": _value(_gpu_option(options, "-G", "--gpus")),
        "SLURM_GPUS_PER_TASK": _value(_gpu_option(options, "--gpus-per-task")),
        "SLURM_NTASKS_PER_GPU": _value(counts.flag_count(options, "--ntasks-per-gpu")),
        _GPUS_ASKED: None if gpus is asked else _value(asked),
    }
    inherited = [name for name in call.env.variables if name.startswith("SLURM_")]
    call = replace(call.without(*inherited), resources=resources).setting(
        *(counts.mirrored(name, value) for name, value in numbers.items() if value),
        *(counts.provided(name, Unknown("Slurm sets it"), name) for name in _NAMES),
        counts.provided("SLURM_SUBMIT_DIR", Const(call.cwd), "SLURM_SUBMIT_DIR"),
        *(counts.provided(name, Const(0), name) for name in _RANKS),
    )
    if (exported := options.word("--export")) and exported.outline.upper() != "ALL":
        call = call.exporting(EXPORT_VARIABLE, exported)
    if array := re.fullmatch(r"(\d{1,9})-(\d{1,9})(?:[:%]\d+)*", options.text("-a", "--array")):
        index = Bounds(int(array[1]), int(array[2]))
        call = call.setting(counts.provided("SLURM_ARRAY_TASK_ID", index, "the array's index"))
    return call


_NAMES = ("SLURM_JOB_ID", "SLURM_JOBID", "SLURM_JOB_NAME", "SLURM_JOB_NODELIST", "SLURM_NODELIST")
_RANKS = ("SLURM_PROCID", "SLURM_LOCALID", "SLURM_NODEID")


def run_srun(options: Options, call: Call, process: Process) -> None:
    options = _with_plain_options(options)
    if "SLURM_JOB_ID" in call.env.variables:
        _step(options, call, process)
        return
    if options.open or not options.has(*_ASKS_FOR_NODES):
        # It is run within an allocation that we were not shown.
        count = counts.flag_count(options, *PER_NODE)
        if count is None and (tasks := counts.flag_count(options, *TASKS)):
            count = counts.per_node(tasks, _value(_node_option(options)) or counts.ONE)
        if count is None:
            count = Setting("", Bounds(1, math.inf))
            reason = "how many tasks srun starts depends on an unknown allocation"
            process.gap(call.span, reason, cause=Cause.COUNT)
        call = with_exports(options, call, process)
        with process.members(_tasks(count, call)) as task:
            task.run(call.running(options.rest).setting(*_task_variables(count.value, Unknown())))
        return
    job = Job(call.span.path, f"srun on line {call.span.line}", call.resources)
    with process.submitted(job) as first:
        call = allocate(options, call, first)
        job.resources = call.resources
        _step(options, call, first)


def _step(options: Options, call: Call, process: Process) -> None:
    def of_job(name: str) -> Setting | None:
        given = call.variable(name)
        return given and Setting(
            given.value.origin.label or name, count_of(given), given.value.origin.span
        )

    job_nodes = _value(of_job("SLURM_JOB_NUM_NODES")) or counts.ONE
    nodes = _value(_node_option(options)) or job_nodes
    tasks, local = counts.flag_count(options, *TASKS), counts.flag_count(options, *PER_NODE)
    if tasks:
        spread = counts.per_node(tasks, calculate("min", nodes, tasks.value, nodes.origin))
        local = spread if local is None or at_least(spread.value) < at_least(local.value) else local
    elif local is None and (per_gpu := counts.flag_count(options, "--ntasks-per-gpu")):
        gpus = _gpu_option(options, "--gres", "--gpus-per-node") or of_job("SLURM_GPUS_ON_NODE")
        local = per_gpu._replace(value=counts.times(per_gpu.value, _value(gpus) or UNKNOWN))
    local = local or (of_job("SLURM_TASKS_PER_NODE") if of_job("SLURM_NTASKS") else None)
    local = counts.settled(local or _ONE, options, call, process)
    total = tasks.value if tasks else counts.times(local.value, nodes)
    per_task = counts.flag_count(options, *PER_TASK) or of_job("SRUN_CPUS_PER_TASK")
    per_task = per_task or of_job("SLURM_CPUS_PER_TASK")
    group = _tasks(local, call)
    share = _task_share(options, local, per_task, call)
    gpus = _gpu_option(options, "--gpus-per-task", "--gres", "--gpus-per-node")
    if gpus := gpus or of_job(_GPUS_ASKED):
        call = call.limited(gpus=limit(gpus.value, gpus.name))
    _queue_steps(options, local.value, share, call, process)
    if share != call.resources.cpuset:
        call = call.limited(cpuset=share)
        group.member_resources = call.resources
    call = with_exports(options, call, process).setting(*_task_variables(local.value, total))
    if per_node := counts.flag_count(options, *PER_NODE):
        call = call.setting(counts.mirrored("SLURM_NTASKS_PER_NODE", per_node.value))
    call = call.setting(counts.rank_of("SLURM_NODEID", nodes))
    if per_task:
        call = call.setting(counts.mirrored("SLURM_CPUS_PER_TASK", per_task.value))
    with process.members(group) as task:
        task.run(call.running(options.rest))


def _tasks(count: Setting, call: Call) -> Group:
    # A lone task is usually there only to start a launcher on each node.
    role = Role.RANKS if counts.is_several(count.value) else Role.COMMAND
    return Group(role=role, label="srun", span=call.span, count=count)


def _task_variables(local: Value, total: Value) -> list[Setting]:
    return [
        counts.rank_of("SLURM_PROCID", total),
        counts.rank_of("SLURM_LOCALID", local),
        counts.mirrored("SLURM_NTASKS", total),
        counts.mirrored("SLURM_NPROCS", total),
        counts.mirrored("SLURM_TASKS_PER_NODE", local),
    ]


def _task_share(
    options: Options, local: Setting, per_task: Setting | None, call: Call
) -> Limit | None:
    """The CPUs that each task is bound to."""
    whole = call.resources.cpuset
    if options.text("--cpu-bind", "--cpu_bind") in ("none", "no"):
        return whole
    if per_task:
        same = whole is not None and whole.amount == number_of(per_task.value)
        return whole if same else limit(per_task.value, per_task.name)
    tasks = number_of(local.value)
    if whole is None or not whole.amount or not tasks:
        return whole
    if tasks == 1 and not options.has("--exact", "--exclusive"):
        return whole
    return whole._replace(
        amount=1 if whole.basis is Basis.DEFAULT else max(1, whole.amount // tasks)
    )


def _queue_steps(
    options: Options, local: Value, share: Limit | None, call: Call, process: Process
) -> None:
    """Steps that are started together wait for free CPUs, unless they may overlap."""
    crowd = next((g for g in reversed(process.groups) if counts.is_several(g.count.value)), None)
    whole = call.resources.cpuset
    if crowd is None or options.has("--overlap") or not (whole and whole.amount):
        return
    each = (share.amount or 1 if share else 1) * at_least(local, 1)
    room = max(1, int(whole.amount // each))
    if number_of(crowd.count.value) is None or at_least(crowd.count.value) > room:
        origin = Origin(whole.span, "the steps that fit the allocation", Basis.DEFAULT)
        crowd.count = Setting("", Const(room, origin), whole.span)


def _with_plain_options(options: Options) -> Options:
    """Spells `--tres-per-task=cpu=4,gres/gpu=1` as the two options that it stands for."""
    given = []
    for option in options.given:
        if option.flag != "--tres-per-task":
            given.append(option)
            continue
        for entry in option.value.split(","):
            if kind := re.match(r"(cpu)[=:]|gres[/:]gpu(:[a-z]\w*)?[=:]", entry.prefix):
                flag = "--cpus-per-task" if kind[1] else "--gpus-per-task"
                given.append(Option(flag, entry.after(kind.end())))
    return replace(options, given=given)


def _layout(options: Options, per_task: Setting | None, call: Call, process: Process) -> _Layout:
    nodes, tasks = _node_option(options), counts.flag_count(options, *TASKS)
    most = counts.flag_count(options, *PER_NODE)
    if tasks is None and (per_gpu := counts.flag_count(options, "--ntasks-per-gpu")):
        on_node = _gpu_option(options, "--gres", "--gpus-per-node")
        gpus = _value(on_node or _gpu_option(options, "-G", "--gpus")) or UNKNOWN
        each = per_gpu._replace(value=counts.times(per_gpu.value, gpus))
        tasks, most = (None, each) if on_node else (each, most)
    if tasks is None:
        local, size = most or _ONE, (nodes or _ONE).value
        return _Layout(size, counts.times(local.value, size), local)
    if nodes:
        return _Layout(nodes.value, tasks.value, counts.per_node(tasks, nodes.value))
    if most is None:
        cpus = call.resources.hardware.logical_cpus
        fitting = max(1, cpus // at_least(_value(per_task), 1))
        if at_least(tasks.value) > 1:
            process.assume(f"Slurm puts up to {fitting} of the tasks on one node")
        most = Setting("", Const(fitting, Origin(None, "the tasks that fit a node", Basis.ASSUMED)))
    local = most if at_least(tasks.value) > at_least(most.value, 1) else tasks
    return _Layout(counts.per_node(tasks, local.value).value, tasks.value, local)


def _node_option(options: Options) -> Setting | None:
    """Of a range such as `2-4`, the most nodes, which puts the fewest tasks on each."""
    option = options.last(*NODES)
    return option and Setting(option.flag, count_of(option.value.split("-")[-1], option.flag))


def _gpu_option(options: Options, *flags: str) -> Setting | None:
    """The count in `4`, `a100:4`, `gpu`, `gpu:a100` or `gpu:a100:4,tmp:10G`."""
    for option in reversed(list(options.every(*flags))):
        for entry in option.value.split(","):
            if option.flag == "--gres" and not re.match(r"(gres[:/])?gpu", entry.prefix):
                continue
            last: Word = entry.split(":")[-1]
            named_only = last.text is not None and not last.text.isdigit()
            count = with_origin(counts.ONE, last.value.origin) if named_only else count_of(last)
            return Setting(option.flag, count, entry.site)
    return None


def _gpus(options: Options, layout: _Layout) -> Setting | None:
    if per_node := _gpu_option(options, "--gres", "--gpus-per-node"):
        return per_node
    if per_job := _gpu_option(options, "-G", "--gpus"):
        return counts.per_node(per_job, layout.nodes)
    if per_gpu := counts.flag_count(options, "--ntasks-per-gpu"):
        return counts.per_node(per_gpu._replace(value=layout.local.value), per_gpu.value)
    per_task = _gpu_option(options, "--gpus-per-task")
    return per_task and per_task._replace(value=counts.times(per_task.value, layout.local.value))


def _cpus(
    options: Options,
    layout: _Layout,
    per_task: Setting | None,
    gpus: Setting | None,
    process: Process,
) -> Limit | None:
    amount = number_of(counts.times(per_task.value, layout.local.value)) if per_task else None
    machine = process.tracing.hardware
    if _is_exclusive(options) and (amount or 0) <= machine.logical_cpus:
        # A node with more GPUs than this machine is another machine, of unknown size.
        elsewhere = machine.gpus_known and at_least(_value(gpus)) > machine.gpus
        return Limit(None, "--exclusive") if elsewhere else None
    if per_task:
        return Limit(amount, per_task.name, per_task.site)
    if per_gpu := counts.flag_count(options, "--cpus-per-gpu"):
        amount = number_of(counts.times(per_gpu.value, gpus.value)) if gpus else None
        return Limit(amount, per_gpu.name, per_gpu.site)
    if options.open:
        return Limit(None, "the job's CPUs")
    if not options.has("--mincpus"):
        process.assume("the cluster keeps " + _DEFAULT_CPU)
    first = next((option.value.site for option in options.given), None)
    amount, span = number_of(layout.local.value), layout.local.site or first
    return Limit(amount, _DEFAULT_CPU, span, Basis.DEFAULT, remedy="--cpus-per-task={n}")


def _is_exclusive(options: Options) -> bool:
    """`--exclusive=user` and the like still share the node."""
    whole = options.last("--exclusive")
    return whole is not None and not whole.value.pieces


def _at_least_minimum(cpus: Limit | None, options: Options) -> Limit | None:
    least = counts.flag_count(options, "--mincpus")
    if cpus is None or cpus.amount is None or least is None:
        return cpus
    is_enough = range_of(least.value)[1] <= cpus.amount
    return cpus if is_enough else Limit(number_of(least.value), least.name, least.site)


def _memory(options: Options, cpus: Limit | None, gpus: Setting | None) -> Limit | None:
    option = options.last("--mem", "--mem-per-cpu", "--mem-per-gpu")
    if option is None:
        return None
    amount = memory_bytes(option.value.value, bare_unit=2**20)
    units = {"--mem-per-cpu": cpus and cpus.amount, "--mem-per-gpu": number_of(_value(gpus))}
    factor = units.get(option.flag, 1)
    if amount == 0:
        return None
    return Limit(amount * factor if amount and factor else None, option.flag, option.value.site)


def _allocated(granted: Value, cpus: Limit | None) -> Value:
    return with_origin(granted, Origin(cpus.span, cpus.label)) if cpus else granted


def _value(setting: Setting | None) -> Value | None:
    return setting.value if setting else None
