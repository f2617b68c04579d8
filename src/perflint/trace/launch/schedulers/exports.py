"""Slurm's `--export`, which decides the variables that a job or a step starts with."""

from __future__ import annotations

from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.launchers.handover import cleared

# `sbatch` leaves its option here, where each `srun` in the script finds it.
EXPORT_VARIABLE = "SLURM_EXPORT_ENV"


def with_exports(options: Options, call: Call, process: Process) -> Call:
    is_step = options.model.mechanism == "srun"
    inherited = None if options.open or not is_step else call.variable(EXPORT_VARIABLE)
    given = options.word("--export") or inherited
    if given is None:
        return call
    entries = given.split(",")
    if any(entry.outline.upper() == "ALL" for entry in entries):
        # Beside ALL, a step's value loses to the caller's own.
        kept = call.env.variables if is_step else {}
        entries = [entry for entry in entries if entry.prefix.partition("=")[0] not in kept]
    elif all(entry.text is not None or "=" in entry.prefix for entry in entries):
        named = {entry.text for entry in entries}
        names = [name for name in call.env.variables if name in named or name.startswith("SLURM_")]
        call = cleared(call, process, names)
    for entry in entries:
        call = call.assigning(entry)
    return call
