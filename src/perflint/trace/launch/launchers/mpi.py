"""`mpirun` and the launchers built on it, which count ranks for the whole job."""

from __future__ import annotations

import re

from perflint.core.command import Setting
from perflint.core.resources import Limit
from perflint.core.values import Basis, Const, Unknown, Value, at_least, number_of
from perflint.models.catalogue import fits
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.words import Word, count_items, count_of
from perflint.trace.launch.launchers.generic import in_folder, start_members

_TOTAL = ("-np", "-n", "-c", "-num-proc")
_PER_NODE = ("-npernode", "-N", "-ppn", "-perhost")
_HOSTS = ("-H", "-host", "-hosts")
_HOST_FILE = ("-hostfile", "-machinefile", "-f")
_UNITS = ("hwthread", "core", "numa", "socket", "package")
_NOT_OPEN_MPI = ("-ppn", "-perhost", "-genv", "-env", "-f", "-hosts")


def run_mpi(options: Options, call: Call, process: Process) -> None:
    nodes = _nodes(options, call, process)
    total = counts.flag_count(options, *_TOTAL)
    count = _per_node(options, call)
    if total and (count is None or at_least(total.value) < at_least(count.value)):
        count = counts.per_node(total, nodes)
    count = counts.settled(count or _slots(options, call), options, call, process)
    for option in options.every("-x"):
        call = call.assigning(option.value)
    for option in options.every("-genv", "-env"):
        call = call.exporting(option.value.outline, option.second)
    # Further programs follow a colon.
    options.rest = options.rest[: [*(each.text for each in options.rest), ":"].index(":")]
    ranks = total.value if total else counts.times(count.value, nodes)
    binding = _binding(options, count, ranks, call, process)
    call = in_folder(options, call.limited(cpuset=binding) if binding else call, process)
    start_members(count, nodes, options, call, process, own_limits=binding is not None)


def _nodes(options: Options, call: Call, process: Process) -> Value:
    if hosts := options.word(*_HOSTS):
        if hosts.text is None:
            return count_items(hosts.pieces, ",")
        return Const(len({host.partition(":")[0] for host in hosts.text.split(",")}))
    for name in ("SLURM_JOB_NUM_NODES", "PBS_NUM_NODES"):
        if given := call.variable(name):
            return count_of(given)
    named = options.word(*_HOST_FILE)
    if named is None:
        return counts.ONE
    found = find_file(named, call, process.tracing.files)
    names = found and process.tracing.files.parse(found.path, _host_names)
    return Const(len(names)) if names else Unknown("the host file is not in the project")


def _host_names(path: str, text: str) -> set[str]:
    return set(re.findall(r"^[ \t]*([\w.-]+)", text, re.MULTILINE))


def _mapping(options: Options) -> list[Word]:
    given = options.word("-map-by")
    return given.split(":") if given else []


def _per_node(options: Options, call: Call) -> Setting | None:
    mapping = _mapping(options)
    if len(mapping) > 2 and mapping[0].text == "ppr":
        sockets = call.resources.hardware.sockets
        units = {"node": 1, "socket": sockets, "package": sockets}.get(mapping[2].outline)
        factor = Const(units) if units else Unknown(f"the number of each {mapping[2].outline}")
        return Setting("--map-by", counts.times(count_of(mapping[1]), factor), mapping[1].site)
    if options.has("-pernode"):
        return Setting("", counts.ONE)
    return counts.flag_count(options, *_PER_NODE)


def _slots(options: Options, call: Call) -> Setting:
    """With no count given, every slot is filled."""
    hosts = options.word(*_HOSTS)
    if hosts and len(first := hosts.split(",")[0].split(":")) == 2:
        return Setting("-H", count_of(first[1]), hosts.site)
    for name in ("SLURM_TASKS_PER_NODE", "PBS_NUM_PPN"):
        if given := call.variable(name):
            return Setting(name, count_of(given), given.value.origin.span)
    if options.open or options.has(*_HOSTS, *_HOST_FILE):
        return Setting("-np", Unknown("the hosts' slots are not known"))
    return Setting("", call.resources.mask_cores())


def _binding(
    options: Options, count: Setting, ranks: Value, call: Call, process: Process
) -> Limit | None:
    """The CPUs that Open MPI binds each rank to, if it narrows them."""
    machine = call.resources.hardware
    per_core = max(1, machine.logical_cpus // machine.physical_cores)
    for part in _mapping(options):
        if part.prefix.upper().startswith("PE="):
            cores = number_of(part.after(3).value)
            return Limit(cores and cores * per_core, "--map-by", part.site)
    unit, given = options.text("-bind-to").partition(":")[0], options.word("-bind-to")
    if given is None:
        release = process.tracing.files.version("openmpi", call.span.path)
        unit = _default_unit(options, count, ranks, call, fits(release, "<5"))
    parts = machine.sockets if unit in ("socket", "package") else machine.numa_nodes
    amount = {"core": per_core, "hwthread": 1}.get(unit)
    if unit in ("socket", "package", "numa") and parts and parts > 1 and not call.resources.cpuset:
        amount = machine.logical_cpus // parts
    if amount is None:
        return None
    if given:
        return Limit(amount, "--bind-to", given.site)
    label = f"Open MPI's default binding to one {unit.replace('numa', 'NUMA node')}"
    return Limit(amount, label, count.site or call.span, Basis.DEFAULT, remedy="--bind-to none")


def _default_unit(options: Options, count: Setting, ranks: Value, call: Call, is_old: bool) -> str:
    policies = [option.value.outline for option in options.every("-mca", "-gmca")]
    chosen = [name for name in (*policies, *call.env.variables) if "binding_policy" in name]
    other = options.has(*_NOT_OPEN_MPI) or any(
        name.startswith("I_MPI") for name in call.env.variables
    )
    total = number_of(ranks)
    if not options.model.binds or options.open or chosen or other or total is None:
        return ""
    if at_least(count.value) > call.resources.hardware.physical_cores:
        return ""
    mapped = options.text("-map-by").partition(":")[0].lower()
    if mapped in _UNITS:
        return mapped
    if mapped not in ("", "slot", "node") and not (is_old and mapped == "ppr"):
        return "socket"  # the widest that it may be
    if total <= 2:
        return "hwthread" if options.has("-use-hwthread-cpus") else "core"
    return "numa" if is_old and call.resources.hardware.numa_nodes else "socket"
