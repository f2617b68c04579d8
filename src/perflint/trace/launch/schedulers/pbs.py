"""PBS and Torque: what `-l` is granted on one node."""

from __future__ import annotations

from dataclasses import replace

from perflint.core.resources import Limit, Resources
from perflint.core.values import Const, Unknown, Value, with_origin
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.devices import limit, memory_bytes
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.words import Word, count_of


def allocate(options: Options, call: Call, process: Process) -> Call:
    request = _request(options)

    def count(*names: str) -> Value | None:
        return next((count_of(request[name], name) for name in names if name in request), None)

    cpus, gpus, memory = count("ncpus", "ppn"), count("ngpus", "gpus"), request.get("mem")
    resources = Resources(
        call.resources.hardware,
        cpuset=limit(cpus, cpus.origin.label) if cpus else None,
        memory=memory and Limit(memory_bytes(memory.value), "mem", memory.value.origin.span),
        gpus=limit(gpus, gpus.origin.label) if gpus else None,
    )
    # Variables reach the job only on request.
    call = call if options.has("-V") else call.without(*call.env.variables)
    for entry in (entry for each in options.every("-v") for entry in each.value.split(",")):
        call = call.assigning(entry)
    nodes = count("select", "nodes") or counts.ONE
    ranks = count("mpiprocs", "ppn") or counts.ONE
    call = replace(call, resources=resources).setting(
        counts.provided("PBS_JOBID", Unknown("PBS sets it"), "PBS_JOBID"),
        counts.provided("PBS_O_WORKDIR", Const(call.cwd), "PBS_O_WORKDIR"),
        counts.mirrored("PBS_NUM_NODES", nodes),
        counts.mirrored("PBS_NUM_PPN", ranks),
        counts.mirrored("PBS_NP", counts.times(ranks, nodes)),
    )
    # Torque, which asks with `ppn`, exports no thread count.
    if threads := count("ompthreads", "ncpus"):
        setting = counts.provided(
            "OMP_NUM_THREADS", threads, f"set by PBS from {threads.origin.label}"
        )
        origin = setting.value.origin._replace(span=threads.origin.span)
        setting = setting._replace(value=with_origin(setting.value, origin), site=origin.span)
        call = call.setting(setting, counts.mirrored("NCPUS", threads))
    return call


def _request(options: Options) -> dict[str, Word]:
    """The `name=value` pairs of every `-l`. Of several chunks, the script runs on the first."""
    pairs: dict[str, Word] = {}
    for option in options.every("-l"):
        for resource in option.value.split(","):
            for entry in resource.split("+")[0].split(":"):
                name, equals, _ = entry.prefix.partition("=")
                if equals:
                    value = entry.after(len(name) + 1)
                    pairs[name] = Word(value.pieces, value.value.origin.span)
    return pairs
