"""Says what to change, in the terms of the library and the setting concerned."""

from perflint.advice.edits.source import Language, language_of
from perflint.advice.solver import Change, Grant, Step
from perflint.advice.work import is_fan_out, is_indivisible
from perflint.checks.knobs import SETTING_NAME, Knob, asked
from perflint.core.command import Ineffective, Why
from perflint.core.job import Role
from perflint.core.units import format_count, plural
from perflint.core.values import Basis


def advice_for(actions: list[str], first: Change | None) -> str:
    """One sentence from the actions that cure an overrun."""
    if not actions:
        return "start fewer of these at a time, or give the job more CPUs"
    parent = first.knob.process.parent if first and not first.knob.pool else None
    per = f"the count is per {parent.multiplier().noun}; " if parent and parent.copies > 1 else ""
    return per + "; and ".join(dict.fromkeys(actions))


def describe_lack(step: Step) -> str:
    groups = [knob.process for knob, _ in step.overrun.moment.knobs({}) if not knob.pool]
    more = f"give the job at least {plural(step.lacking, 'CPU')}"
    if kept := next(filter(is_indivisible, groups), None):
        if kept.group is not None and kept.group.environments:
            keep = f"keep the {format_count(kept.count)} environments, which make up the batch"
            return f"{keep}; step several of them in each process, or {more}"
        return f"{more}, since its {kept.members(kept.count)} are part of the experiment"
    return f"start fewer of these at a time, or {more}"


def describe_grant(grant: Grant) -> str:
    if grant.limit.basis is not Basis.DEFAULT:
        now, node = grant.scope.budget.cpus, grant.scope.budget.resources.hardware.logical_cpus
        return (
            f"raise {grant.limit.label} so that it gives {plural(grant.cpus, 'CPU')} in place of"
            f" {format_count(now)}; the node has {node}, and fewer workers would starve the GPU"
        )
    if grant.limit.remedy:
        return f"ask for the CPUs with {grant.limit.remedy.format(n=grant.cpus)}"
    return f"ask for {plural(grant.cpus, 'CPU')} for each task"


def describe_change(change: Change, name: str) -> str:
    budget, reason = change.budget, ""
    if budget and change.knob.pool and change.value == budget.cores_per_node:
        if budget.numa_nodes > 1:
            reason = ", the cores of one NUMA node"
        elif budget.cores < budget.cpus:
            reason = ", one for each physical core"
    return _action(change, name) + reason


def _action(change: Change, name: str) -> str:
    knob, value = change.knob, change.value
    if knob.setting is None:
        return _missing_limit(knob, value)
    if change.merges:
        cure = f"set {name} to 1, with the CPUs of all {knob.amount}"
        return f"every task starts a rank for each GPU; {cure}"
    if knob.pool is None and is_fan_out(knob.process):
        how = (
            "a pool" if language_of(knob.span.path).is_code else f"`xargs -P {value}` or `wait -n`"
        )
        return f"run at most {knob.process.members(value)} at a time, with {how}, and keep them all"
    if knob.pool is None and value == 0:
        return f"set {name}=0, as no CPU is left for workers, or give the job more CPUs"
    if not SETTING_NAME.fullmatch(name):
        if knob.pool is not None:
            return f"limit {knob.pool.runtime} to {plural(value, 'thread')}"
        return f"run at most {knob.process.members(value)} at a time"
    call = knob.pool.remedy.call if knob.pool else ""
    if call.partition("(")[0].endswith(name):
        return f"call {call.format(n=value)}"
    return f"set {name} to {value}" if name.startswith("-") else f"set {name}={value}"


def describe_repair(entry: Ineffective, value: int | None) -> str:
    """How to make a setting work, with `value` in place of its own count if one is given."""
    name, count = entry.setting.name, value or asked(entry)
    setting = f"{name}={count}" if count else name
    if entry.why is Why.LATE and language_of(entry.statement.path) is Language.JULIA:
        return f"export {setting} before julia starts, which is when it is read"
    if entry.kept_in:
        return f"write the line {setting} in {entry.kept_in}"
    return {
        Why.LATE: f"set {setting} above the first import that loads the library",
        Why.NOT_EXPORTED: f"write `export {setting}`",
        Why.CHILD_SHELL: f"set {setting} in the process itself, before the library loads",
        Why.CLEARED: f"write `env {setting}` directly before the program",
        Why.MISNAMED: f"write {entry.meant}={count}" if count else f"write {entry.meant}",
        Why.NOT_A_NUMBER: f"set {setting}" if count else f"give {name} a whole number, or drop it",
        Why.OVERRIDDEN: f"remove the setting that wins, or make it {count or 'the same'} too",
        Why.CAPPED: f"set {setting}, which is each worker's share of the CPUs",
        Why.OTHER_LIBRARY: f"use the busy library's own setting in place of {name}",
        Why.BELOW_COMMAND: "move it above the first command",
    }[entry.why]


def _missing_limit(knob: Knob, value: int) -> str:
    assert knob.pool is not None
    remedy, process = knob.pool.remedy, knob.process
    if remedy.argument and not remedy.words:
        return f"set {remedy.argument.rpartition('.')[2]}={value}"
    where = ""
    if process.role in (Role.WORKERS, Role.LOADER, Role.RANKS):
        where = f" at the start of each {process.noun}"
    elif process.role is Role.THREADS:
        where = " before the threads start"
    ways = [
        remedy.words.format(n=value),
        f"call {remedy.call.format(n=value)}{where}" if remedy.call else "",
        f"set {remedy.variable}={value} in the job's environment" if remedy.variable else "",
    ]
    starter = process.multiplier().group
    if starter is not None and not language_of(starter.span.path).is_code:
        ways.reverse()
    fallback = f"limit {knob.pool.runtime} to {plural(value, 'thread')}"
    return ", or ".join(filter(None, ways)) or fallback
