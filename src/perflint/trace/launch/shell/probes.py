"""The commands with which scripts count CPUs and GPUs."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Value, derived, number_of, with_origin
from perflint.trace.launch.commands.devices import with_visible_gpus
from perflint.trace.launch.commands.words import Lines, Text, Word, count_of
from perflint.trace.readings import apply, read_hardware
from perflint.trace.threads import is_invalid

if TYPE_CHECKING:
    from perflint.models.library import Reading
    from perflint.trace.launch.shell.interpreter import Shell

_PRINTS = r"python[\d.]* -c [^()]*print\(\s*{}\s*\)\s*;?\s*"
# Each command line, what it reads, and whether it prints a line for each in place of the number.
_PROBES: list[tuple[re.Pattern[str], Reading, bool]] = [
    (re.compile(pattern, re.DOTALL), reading, lines)  # type: ignore[misc]
    for pattern, reading, lines in (
        (r"nproc --all", "logical_cpus", False),
        (r"getconf _?NPROCESSORS_(ONLN|CONF)", "logical_cpus", False),
        (r"sysctl -n hw\.(ncpu|logicalcpu(_max)?)", "logical_cpus", False),
        (r"sysctl -n hw\.physicalcpu(_max)?", "host_cores", False),
        (r"grep -c \^?processor\S* /proc/cpuinfo", "logical_cpus", False),
        (r"grep \^?processor\S* /proc/cpuinfo", "logical_cpus", True),
        (r"nvidia-smi (-L|--list-gpus)", "gpus", True),
        (r"nvidia-smi --query-gpu=(?!count)\S+ --format=\S*noheader\S*", "gpus", True),
        (_PRINTS.format(r"(os|mp|multiprocessing)\.cpu_count\(\)"), "logical_cpus", False),
        (_PRINTS.format(r"len\(os\.sched_getaffinity\(0\)\)"), "affinity", False),
        (_PRINTS.format(r"psutil\.cpu_count\(logical=False\)"), "host_cores", False),
        (_PRINTS.format(r"torch\.cuda\.device_count\(\)"), "gpus", False),
    )
]
_PROGRAMS = re.compile(r"nproc|getconf|sysctl|grep|nvidia-smi|python[\d.]*")


@dataclass(slots=True, unsafe_hash=True)
class CoreLines(Lines):
    """A line for each logical CPU that names its core."""

    distinct: Value = UNKNOWN


def lscpu(shell: Shell, words: list[Word]) -> Text | None:
    resources = shell.started_by.resources
    cpus, cores = resources.host_cpus(), resources.host_cores()
    options = " ".join(word.outline for word in words).lower()
    if re.fullmatch(r"(-b )?(-p|--parse)=?(core|core,socket|socket,core)", options):
        return (CoreLines("the output of `lscpu`", cpus.origin, cpus, cores),)
    if options:
        return None
    sockets = Const(resources.hardware.sockets or 1)
    rows = {
        "CPU(s):": cpus,
        "Thread(s) per core:": calculate("//", cpus, cores, sockets.origin),
        "Core(s) per socket:": calculate("//", cores, sockets, cores.origin),
        "Socket(s):": sockets,
    }
    return tuple(p for name, value in rows.items() for p in (Const(name + " "), value, Const("\n")))


def probe(shell: Shell, name: str, words: list[Word], span: Span) -> Value | None:
    if not _PROGRAMS.fullmatch(name):
        return None
    line = " ".join([name, *(word.outline for word in words)])
    if name == "grep" and shell.stdin and shell.stdin[0].origin.label == "/proc/cpuinfo":
        line += " /proc/cpuinfo"
    for pattern, reading, lines in _PROBES:
        if pattern.fullmatch(line):
            call = shell.call([], span)
            # nvidia-smi lists every GPU, whatever CUDA_VISIBLE_DEVICES says.
            call = call if name == "nvidia-smi" else with_visible_gpus(call)
            count = read_hardware(reading, call.resources)
            return Lines(f"the output of `{name}`", count.origin, count) if lines else count
    return _nproc(shell, words, span) if name == "nproc" else None


def _nproc(shell: Shell, words: list[Word], span: Span) -> Value | None:
    call = shell.call([], span)
    count = call.resources.mask_cpus()
    given = call.env.variables.get("OMP_NUM_THREADS")
    if given and not is_invalid(given.value) and number_of(given.value) != 0:
        origin = derived(None, given.value, label="`nproc`, which returns OMP_NUM_THREADS")
        count = with_origin(count_of(given.value), origin)
    ignored = re.fullmatch(r"--ignore[= ](\d{1,4})", " ".join(word.outline for word in words))
    if ignored:
        return apply("max", apply("-", count, int(ignored[1])), 1)
    return None if words else count
