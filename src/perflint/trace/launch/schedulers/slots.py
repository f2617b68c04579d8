"""LSF and Grid Engine, which grant a job a number of slots.

The slots may lie on several hosts. All of them together are the most that one node can have.
"""

from __future__ import annotations

import re
from dataclasses import replace

from perflint.core.resources import Resources
from perflint.core.values import Const, Unknown, Value, with_origin
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.devices import limit
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.words import Word, count_of

_CORES_PER_SLOT = re.compile(r"affinity\[\s*(core|thread)\((\d{1,4})")


def allocate_lsf(options: Options, call: Call, process: Process) -> Call:
    call = call.setting(
        counts.provided("LSB_JOBID", Unknown("LSF sets it"), "LSB_JOBID"),
        counts.provided("LS_SUBCWD", Const(call.cwd), "LS_SUBCWD"),
    )
    asked = options.word("-n")
    slots = _most(asked, ",", "-n") if asked else counts.ONE
    call = call.setting(*(counts.mirrored(f"LSB_{name}", slots) for name in _LSF_COUNTS))
    cpus = slots
    for option in options.every("-R"):
        if found := _CORES_PER_SLOT.search(option.value.outline):
            origin = (slots if asked else option.value.value).origin._replace(editable=False)
            cpus = with_origin(counts.times(slots, Const(int(found[2]))), origin)
    is_limited = (asked or cpus is not slots) and not options.has("-x")
    return _within(cpus if is_limited else None, "bsub -n", call)


_LSF_COUNTS = ("DJOB_NUMPROC", "MAX_NUM_PROCESSORS")


def allocate_grid_engine(options: Options, call: Call) -> Call:
    """Adds what `-pe NAME SLOTS` asks for."""
    option = options.last("-pe")
    if option is None:
        return call
    slots = _most(option.second, "-", "-pe")
    call = call.setting(
        counts.mirrored("NSLOTS", slots),
        counts.provided("JOB_ID", Unknown("Grid Engine sets it"), "JOB_ID"),
        counts.provided("SGE_O_WORKDIR", Const(call.cwd), "SGE_O_WORKDIR"),
    )
    return _within(slots, "-pe", call)


def _most(given: Word, separator: str, label: str) -> Value:
    """A number, or the upper end of a range."""
    return count_of(given.split(separator)[-1], label)


def _within(cpus: Value | None, label: str, call: Call) -> Call:
    cpuset = limit(cpus, label) if cpus else None
    return replace(call, resources=Resources(call.resources.hardware, cpuset))
