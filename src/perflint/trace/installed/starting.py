"""Starts the ranks, pools and loaders that a framework's model describes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.data import Data, DataKind
from perflint.core.events import Compute, Load
from perflint.core.job import Group, Role, Start
from perflint.core.spans import Span
from perflint.core.units import format_bytes
from perflint.core.values import Basis, Const, Origin, Trait, Unknown, at_least, range_of, text_of
from perflint.models.framework import Cache
from perflint.trace.context import PythonTarget, Tracing
from perflint.trace.installed.matching import Installed
from perflint.trace.readings import apply
from perflint.trace.stated.starting import assumed, keep_thread_variables, start_loader
from perflint.trace.timeline import Timeline


def start_installed(
    installed: Installed,
    span: Span,
    enclosing: Sequence[Group],
    timeline: Timeline,
    tracing: Tracing,
) -> None:
    recipe = installed.recipe
    for setting in recipe.variables():
        _export(installed, setting)
    for pool in recipe.program.pools:
        workers = recipe.count(pool.count, installed.framework.framework)
        if workers and range_of(workers.value)[1] > 1:
            _run_pool(pool.label, workers, span, timeline)
    peers = max((at_least(g.count.value) for g in enclosing if g.role is Role.RANKS), default=1)
    is_rank = peers > 1 or "LOCAL_RANK" in recipe.command.env.variables
    count = None if recipe.program.joins and is_rank else _ranks(installed)
    if count is None or range_of(count.value)[1] < 2:
        _run_rank(installed, span, peers, timeline, tracing)
        return
    group = Group(role=Role.RANKS, label=installed.title, span=span, count=count, per_gpu=True)
    group.language = "python"
    for name in ("WORLD_SIZE", "LOCAL_WORLD_SIZE"):
        _export(installed, Setting(name, count.value))
    _run_rank(installed, span, at_least(count.value), timeline.start(group), tracing)
    timeline.stop(group)


def _export(installed: Installed, setting: Setting) -> None:
    command = installed.recipe.command
    installed.recipe.command = replace(command, env=command.env.with_settings(setting))


def _ranks(installed: Installed) -> Setting | None:
    recipe = installed.recipe
    count = recipe.count(recipe.program.ranks, installed.framework.framework)
    gpus = at_least(recipe.command.resources.gpu_count())
    if count is None or not isinstance(count.value, Unknown) or not gpus:
        return count
    guess = f"{installed.title} starts one rank for each of the {gpus} GPUs"
    origin = Origin(None, guess, Basis.ASSUMED, (count.value.origin,), Trait.GPUS)
    return count._replace(value=Const(gpus, origin))


def _run_rank(
    installed: Installed, span: Span, peers: int, timeline: Timeline, tracing: Tracing
) -> None:
    recipe, name = installed.recipe, installed.framework.framework
    program, command = recipe.program, recipe.command
    if program.python:
        tracing.languages.python(PythonTarget("code", program.python), command, timeline, tracing)
        return
    if program.cache and recipe.holds(program.cache.when):
        _fill_cache(program.cache, installed, span, timeline, tracing)
    keep_thread_variables(command, timeline, tracing)
    workers = recipe.count(program.loader, name)
    if workers and range_of(workers.value)[1] > 0:
        sharers = recipe.count(program.loader_shared_by)
        _run_loader(workers, sharers, peers, span, timeline)
    timeline.emit(Compute(span=span, label=installed.title))


def _run_pool(label: str, count: Setting, span: Span, timeline: Timeline) -> None:
    group = Group(role=Role.WORKERS, label=label, span=span, count=count, start=Start.FORK)
    group.in_turn = group.on_demand = True
    timeline.start(group).emit(Compute(span=span, label=label))
    timeline.stop(group)


def _run_loader(
    workers: Setting,
    sharers: Setting | None,
    peers: int,
    span: Span,
    timeline: Timeline,
) -> None:
    # Where their number is not known, one loader is all that is certain.
    ranks = 1 if sharers is None else range_of(sharers.value)[1]
    if ranks <= 1 or peers == 1:
        start_loader(timeline, workers, span, "")
    elif ranks >= peers:
        with timeline.on_one_rank():
            start_loader(timeline, workers, span, "")
    else:
        origin = workers.value.origin._replace(editable=False)
        share = apply("max", calculate("//", workers.value, Const(int(ranks)), origin), 1)
        why = (
            f"{int(ranks)} ranks share one loader, so each is counted with its part of the workers"
        )
        start_loader(timeline, workers._replace(value=assumed(share, why)), span, "")


def _fill_cache(
    cache: Cache, installed: Installed, span: Span, timeline: Timeline, tracing: Tracing
) -> None:
    recipe = installed.recipe
    switch = next(filter(None, map(recipe.find, cache.when)), None)
    named, site = recipe.find(cache.path), (switch and switch.site) or span
    source = (text_of(named.value) if named else None) or ""
    timeline.emit(
        Load(span=site, data=cached_data(source, site, recipe.command.cwd, cache.remedy, tracing))
    )


def cached_data(source: str, site: Span, cwd: str, remedy: str, tracing: Tracing) -> Data:
    """The name is that of a description, so only a declared size is the data's own."""
    data = Data(DataKind.DATASET, site, source=source, remedy=remedy)
    size = tracing.files.size(source, cwd) if source else None
    if size and size.bytes and size.source == "declared":
        data.bytes, data.size_note = Const(size.bytes), f"{format_bytes(size.bytes)} declared"
    return data
