"""Wrappers that change what a command inherits: its variables or its CPUs."""

from __future__ import annotations

from perflint.core.resources import Limit
from perflint.core.values import number_of
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.counts import is_several
from perflint.trace.launch.commands.devices import cpu_list, differs_by_member
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.words import Word, count_items
from perflint.trace.launch.launchers.generic import in_folder
from perflint.trace.launch.launchers.handover import cleared, with_assignments


def run_env(options: Options, call: Call, process: Process) -> None:
    words = list(options.rest)
    lone_dash = bool(words) and words[0].text == "-"
    if lone_dash or options.has("-i", "--ignore-environment"):
        call, words = cleared(call, process), words[lone_dash:]
    call = call.without(*(option.value.outline for option in options.every("-u", "--unset")))
    if options.open:
        call = call.opened_by("unread arguments of `env`")
    process.run(with_assignments(in_folder(options, call, process), words))


def run_taskset(options: Options, call: Call, process: Process) -> None:
    if options.has("-p", "--pid") or not options.rest:
        return
    if given := options.word("-c", "--cpu-list"):
        cpus, words = cpu_list(given, "taskset"), options.rest
    else:
        given, *words = options.rest
        cpus = cpu_list(given, "taskset", hexadecimal=True)
    _pin(cpus, given, call.running(words), process)


def run_numactl(options: Options, call: Call, process: Process) -> None:
    call = call.running(options.rest)
    if (given := options.word("-C", "--physcpubind")) and given.text != "all":
        _pin(cpu_list(given, "numactl"), given, call, process)
    elif (given := options.word("-N", "--cpunodebind", "--cpubind")) and given.text != "all":
        machine = call.resources.hardware
        chosen = cpu_list(given, "").amount or number_of(count_items(given.pieces, ","))
        nodes = machine.numa_nodes or machine.sockets
        if chosen and nodes and chosen >= nodes:
            process.run(call)
            return
        amount = machine.logical_cpus // nodes * chosen if chosen and nodes else None
        _pin(Limit(amount, "numactl", given.site), given, call, process)
    else:
        process.run(call)


def _pin(cpus: Limit, given: Word, call: Call, process: Process) -> None:
    """Members that name the same CPUs share them; those that name their own do not."""
    call, group = call.limited(cpuset=cpus), process.group
    if group is None:
        process.spawn(call)
        return
    if is_several(group.count.value) and (differs_by_member(given) or cpus.amount is None):
        group.member_resources = call.resources
    else:
        group.resources, group.member_resources = call.resources, None
    process.run(call)
