"""Distributed.jl: starting, counting and grouping worker processes; and the ranks of MPI."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce

from perflint.core.arithmetic import calculate
from perflint.core.command import Environment, Setting
from perflint.core.events import Rebuild
from perflint.core.job import Group, Role
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Basis,
    Bounds,
    Const,
    Origin,
    Trait,
    Unknown,
    Value,
    at_least,
    derived,
    range_of,
    text_of,
)
from perflint.trace.julia.evaluation import expressions
from perflint.trace.julia.evaluation.functions import Arguments
from perflint.trace.julia.libraries import commands
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    NOTHING,
    RANKS,
    Kind,
    Passes,
    Thing,
    constant,
    truth_of,
)
from perflint.trace.julia.machine.pending_events import Claim
from perflint.trace.julia.machine.process import BLAS, Process
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.command_line import Options, parse_options
from perflint.trace.julia.parsing.syntax import Form, Node
from perflint.trace.threads import Loaded
from perflint.trace.world_size import world_size

_ONE_BLAS_THREAD = Const(1, Origin(None, "Distributed's limit on its workers", Basis.DEFAULT))


def start_workers(
    m: Machine, span: Span, label: str, count: Setting, options: Options, env: Environment,
    threaded_blas: bool | None = False,
) -> None:  # fmt: skip
    parent = m.process
    if range_of(count.value)[1] < 1:
        return
    group = Group(
        role=Role.WORKERS, label=label, span=span, count=count, language="julia",
        heap_hint=options.heap_hint(env), on_demand=True,
    )  # fmt: skip
    worker = Process(
        m.timeline.start(group), Loaded(env, parent.resources, None), env,
        options.threads(env, parent.resources), parent.cwd, group=group,
    )  # fmt: skip
    if threaded_blas is not True:
        limit = _ONE_BLAS_THREAD if threaded_blas is False else Unknown("enable_threaded_blas")
        worker.chosen[BLAS] = Setting("enable_threaded_blas", limit)
    parent.workers.append(worker)


def _addprocs(m: Machine, arguments: Arguments) -> Thing:
    node, first, keywords = arguments.node, arguments.at(0), arguments.keywords
    if m.declaring:
        return ANYTHING
    m.process.has_had_workers = True
    if arguments.given and first.kind is not Kind.NUMBER and not _may_be_count(first, arguments):
        m.process.workers_elsewhere = True
        m.gap(node.span, "these workers start through a cluster manager or on other machines")
        return ANYTHING
    every_cpu = m.process.resources.host_cpus()
    default = replace(every_cpu, origin=every_cpu.origin._replace(basis=Basis.DEFAULT))
    count = Setting("addprocs", first.value, arguments.site(0).span)
    options = (
        parse_options(commands.words_of(keywords["exeflags"]))
        if "exeflags" in keywords
        else Options()
    )
    options.hidden |= arguments.more_keywords or options.program is not None
    env = (
        commands.with_pairs(m.process.env, keywords["env"], "addprocs")
        if "env" in keywords
        else m.process.env
    )
    blas = keywords.get(
        "enable_threaded_blas", ANYTHING if arguments.more_keywords else constant(False)
    )
    count = count if arguments.given else Setting("addprocs", default)
    before = len(m.process.workers)
    start_workers(m, node.span, "addprocs", count, options, env, truth_of(blas))
    if m.loops and not m.testing:
        remedy = (
            "start the workers once, above the loop; each new one loads and compiles everything"
        )
        event = Rebuild(span=node.span, label="a set of workers", any_loop=True, remedy=remedy)
        groups = [worker.group for worker in m.process.workers[-1:]]
        replaced = lambda: any(group and group.ends for group in groups)  # noqa: E731
        m.ledger.claims.append(Claim(m.timeline.emit(event), m.timeline.body, None, replaced))
    ids = expressions.make_range(
        constant(1), Thing(Kind.NUMBER, count.value, passes=Passes.THREADS), constant(1)
    )
    m.worker_lists[cell := m.cell()] = m.process.workers[before:]
    return replace(ids, items=None, name="workers", cell=cell)


def _slurm_manager(m: Machine, arguments: Arguments) -> Thing:
    """It starts a worker for each of the job's tasks. On one node they are all here."""
    env = m.process.env
    if text_of(env.get("SLURM_JOB_NUM_NODES")) != "1":
        return Thing(Kind.RECORD)
    if arguments.given:
        return replace(arguments.at(0), kind=Kind.NUMBER)
    return Thing(Kind.NUMBER, expressions.as_number(env.get("SLURM_NTASKS") or UNKNOWN))


def _may_be_count(thing: Thing, arguments: Arguments) -> bool:
    """An unknown value, unless it is made on the spot by a manager's constructor."""
    site = arguments.site(0)
    is_manager = site.form is Form.CALL and Arguments(site, []).spelling.endswith("Manager")
    return thing.kind is Kind.UNKNOWN and not is_manager


def _worker_count(m: Machine, node: Node) -> Value:
    counts = [worker.group.count.value for worker in m.process.workers if worker.group]
    if m.process.workers_elsewhere or m.process.group or m.tracing.job.partial:
        return Bounds(0, float("inf"))
    origin = derived(node.span, *counts)._replace(editable=False)
    none: Value = Const(0, origin)
    return reduce(lambda a, b: calculate("+", a, b, origin), counts, none)


def _counted(op: str) -> Callable[[Machine, Arguments], Thing]:
    def count(m: Machine, arguments: Arguments) -> Thing:
        workers = _worker_count(m, arguments.node)
        value = calculate(op, workers, Const(1), workers.origin)
        return Thing(Kind.NUMBER, value, passes=Passes.THREADS)

    return count


def _workers(m: Machine, arguments: Arguments) -> Thing:
    count = _counted("max")(m, arguments)
    made = expressions.make_range(constant(1), count, constant(1))
    return replace(made, items=None, name="workers")


def _myid(m: Machine, arguments: Arguments) -> Thing:
    origin = Origin(arguments.node.span, "myid()", traits=Trait.RANK)
    if m.process.group is None and not m.tracing.job.partial:
        return constant(1, origin)
    return Thing(
        Kind.NUMBER, Bounds(2 if m.process.group else 1, float("inf"), origin), frozenset([RANKS])
    )


def _mpi_rank(m: Machine, arguments: Arguments) -> Thing:
    origin = Origin(arguments.node.span, "the MPI rank", traits=Trait.RANK)
    return Thing(Kind.NUMBER, Bounds(0, float("inf"), origin), frozenset([RANKS]))


def _mpi_size(m: Machine, arguments: Arguments) -> Thing:
    whole = arguments.at(0).name.endswith("COMM_WORLD")
    size = world_size(m.process.started.env) if whole else None
    return Thing(Kind.NUMBER, expressions.as_number(size) if size else UNKNOWN)


def _rmprocs(m: Machine, arguments: Arguments) -> Thing:
    for worker in m.process.workers:
        if worker.group:
            m.process.timeline.stop(worker.group)
    m.process.workers = []
    return NOTHING


def _pool(m: Machine, arguments: Arguments) -> Thing:
    """It has the identity and the length of its list of workers."""
    name, ids = "CachingPool" if "Caching" in arguments.spelling else "pool", arguments.at(0)
    whole = ids.name == "workers" or not arguments.given
    return Thing(Kind.ITERATOR, name=name, cell=ids.cell, dims=None if whole else ids.dims)


@contextmanager
def members(m: Machine, worker: Process, pool: Thing, span: Span) -> Iterator[Process]:
    """Those of a group of workers that a pool holds. The others stay idle."""
    size, group = expressions.length_of(pool), worker.group
    if group is None or range_of(size)[1] >= at_least(group.count.value):
        yield worker
        return
    count = Setting(pool.name, size, span)
    some = Group(
        role=Role.WORKERS, label="a pool of workers", span=span, count=count, language="julia",
        on_demand=True,
    )  # fmt: skip
    timeline = m.timeline.start(some)
    try:
        yield replace(worker, timeline=timeline, group=some)
    finally:
        m.timeline.stop(some)


CALLS: dict[str, Callable[[Machine, Arguments], Thing]] = {
    "addprocs": _addprocs,
    "rmprocs": _rmprocs,
    "nprocs": _counted("+"),
    "nworkers": _counted("max"),
    "workers": _workers,
    "procs": _workers,
    "myid": _myid,
    "SlurmManager": _slurm_manager,
    "Comm_rank": _mpi_rank,
    "Comm_size": _mpi_size,
    "CachingPool": _pool,
    "WorkerPool": _pool,
    "default_worker_pool": _pool,
}
