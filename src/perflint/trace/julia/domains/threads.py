"""Julia's own threads, and the counts that a program sets on native pools."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from perflint.core.arithmetic import calculate
from perflint.core.command import Ineffective, Setting, Why
from perflint.core.events import IgnoredSetting, Loop, SetThreads
from perflint.core.job import Group, Role, Start
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Basis, Value, at_least, number_of, range_of
from perflint.trace.julia.machine.pending_events import Claim
from perflint.trace.julia.machine.process import Process
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import (
    EMPTY,
    Form,
    descendants,
    dotted_name,
    last_name,
    rebound_in,
)

TASK_LIMITS = ("ntasks", "nchunks")
_THROTTLES = {"sleep", "wait", "acquire", "take!", "put!", "lock", "process_running"}
VARIABLE = "JULIA_NUM_THREADS"
_MISSPELT = re.compile(r"JULIA_?(NUM?|N|MAX)?_?THREADS?(_NUM|_COUNT)?", re.IGNORECASE)


@contextmanager
def sharing(m: Machine, loop: Loop, label: str, tasks: Value | None = None) -> Iterator[None]:
    """The process's threads share the passes of a loop."""
    count = m.process.threads
    if range_of(loop.trips)[1] < at_least(count.value):
        count = count._replace(value=calculate("min", count.value, loop.trips, loop.trips.origin))
    if tasks is not None:
        count = count._replace(value=calculate("min", count.value, tasks, tasks.origin))
    loop.threads = count.value
    if m.in_threads:  # one scheduler serves nested parallel loops with the same threads
        yield
        return
    _claim_lost_count(m)
    outer = m.timeline
    group = Group(role=Role.THREADS, label=label, span=loop.span, count=count, start=Start.THREAD)
    inner = outer.start(group)
    inner.place = outer.place._replace(arms=())
    try:
        with m.having(timeline=inner, in_threads=True):
            yield
    finally:
        outer.stop(group)


def _claim_lost_count(m: Machine) -> None:
    """Threaded code runs on Julia's one default thread, though the user asked for more."""
    process = m.process
    defaulted = process.threads.value.origin.basis is Basis.DEFAULT and not process.threads.site
    if process.group or not defaulted or (fault := _lost_count(process)) is None:
        return
    if number_of(fault.setting.value) == 1:
        return
    event = IgnoredSetting(span=fault.statement, label=fault.setting.name, ineffective=fault)

    def stands() -> bool:
        # A variable that the script sets does reach the workers that it starts.
        return fault.why is not Why.LATE or not process.has_had_workers

    m.ledger.claims.append(Claim(m.timeline.emit(event), m.timeline.body, None, stands))


def _lost_count(process: Process) -> Ineffective | None:
    for name, setting in process.env.variables.items():
        if setting.site is None:
            continue
        if name == VARIABLE and name not in process.started.env.variables:
            return Ineffective(setting, Why.LATE, setting.site)
        if name != VARIABLE and _MISSPELT.fullmatch(name):
            return Ineffective(setting, Why.MISNAMED, setting.site, meant=VARIABLE)
    return next((lost for lost in process.env.lost if lost.setting.name == VARIABLE), None)


def spread(m: Machine, span: Span, label: str) -> None:
    """A library shares its own work between the process's threads."""
    with sharing(m, Loop(span, UNKNOWN), label):
        m.compute(span, label)


def is_awaited(m: Machine) -> bool:
    """Whether a task spawned here ends before the next pass of a loop could spawn another."""
    if not m.loops:
        return True
    own_loop = len(m.loops) > m.frame.outer_loops
    region = m.passes[m.loops[-1]].body if own_loop else m.frame.node or EMPTY
    made = set(rebound_in(region))
    for node in descendants(region):
        waits = node.form is Form.CALL and dotted_name(node.args[0]) in ("fetch", "wait")
        if waits and (node.args[-1].form is Form.MACRO or node.args[-1].text in made):
            return True
        if node.form is Form.MACRO and node.text == "sync":
            return True
    return False


def side_by_side(m: Machine) -> Value | None:
    """How many of what a pass starts here run at once; None if each ends before the next."""
    if is_awaited(m):
        return None
    # A loop that tests or waits may hold some back until others have ended.
    body = descendants(m.passes[m.loops[-1]].body)
    called = {last_name(node.args[0]) for node in body if node.form is Form.CALL}
    return UNKNOWN if called & _THROTTLES else m.loops[-1].trips


@contextmanager
def spawned(m: Machine, span: Span, alone: bool) -> Iterator[None]:
    """A task. Those that the passes of a loop spawn run side by side, unless each runs `alone`."""
    if alone:
        yield
        return
    loop = m.loops[-1]
    state = m.passes[loop]
    state.threaded = True
    with sharing(m, loop, "Threads.@spawn"):
        m.compute(span, "Threads.@spawn")
        yield


def set_threads(m: Machine, runtime: str, count: Value, call: Span, site: Span, label: str) -> None:
    if count.origin.span is None:
        count = replace(count, origin=count.origin._replace(span=site))
    m.process.chosen[runtime] = Setting(label, count, site)
    pool = m.process.pool(runtime, m.tracing.catalogue)
    m.process.timeline.emit(SetThreads(span=call, label=label, pool=pool))
