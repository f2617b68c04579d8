"""Softens findings that were held against a machine on which the job will not run."""

from dataclasses import replace

from perflint.checks.process import Process
from perflint.core.finding import Finding, Severity
from perflint.core.job import Role, Start
from perflint.core.units import format_bytes, plural

_DECLARE = "name the real machine with --hardware or the `hardware` setting"


def demoted(finding: Finding, reason: str) -> Finding:
    """A finding that rests on the machine's size, as a note without a fix. Others are kept."""
    if not finding.rests_on_machine:
        return finding
    assumptions = (*finding.assumptions, reason)
    return replace(finding, severity=Severity.NOTE, assumptions=assumptions, fixes=())


def _needs_a_gpu_each(process: Process) -> bool:
    """Without any GPU, a program that would use one most likely falls back on the CPU."""
    if process.group is None:
        return False
    launched = process.role is Role.RANKS and process.group.start is Start.EXEC
    has_gpus = process.resources.hardware.gpus > 0
    return process.group.per_gpu or (launched and process.body.on_gpu and has_gpus)


def why_elsewhere(root: Process) -> str | None:
    """What shows that a job is meant for a larger machine, if anything does."""
    machine = root.resources.hardware
    if root.resources.remote:
        return f"the job runs on {root.resources.remote}; {_DECLARE}"
    for process in root.walk():
        gpus, memory = process.resources.gpus, process.resources.memory
        needed = process.count if _needs_a_gpu_each(process) else 0
        needed = max(needed, int(gpus.amount or 0) if gpus else 0)
        if machine.gpus_known and needed > max(machine.gpus, 1):
            wanted, present = plural(needed, "GPU"), str(machine.gpus or "none")
        elif memory and machine.memory_bytes and (memory.amount or 0) > machine.memory_bytes:
            wanted, present = format_bytes(memory.amount or 0), format_bytes(machine.memory_bytes)
        else:
            continue
        return f"the job needs {wanted} and this machine has {present}; {_DECLARE}"
    return None
