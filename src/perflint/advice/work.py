"""Which groups define a job's work. With fewer members it would compute something else."""

from perflint.advice.edits.source import holds
from perflint.checks.process import Process
from perflint.core.job import Role


def is_fan_out(process: Process) -> bool:
    """Whether a loop starts a member for each seed, fold or shard. They could take turns."""
    group = process.group
    if group is None or not group.defines_work or group.environments:
        return False
    given = group.count.site
    return group.role is Role.COMMAND or not (given and holds(group.span, given))


def is_indivisible(process: Process) -> bool:
    """Whether all its members must run together: the ranks on GPUs, or an agent's environments."""
    group = process.group
    if group is None or is_fan_out(process):
        return False
    on_gpus = group.role is Role.RANKS and (group.per_gpu or process.body.on_gpu)
    return on_gpus or group.defines_work or group.environments
