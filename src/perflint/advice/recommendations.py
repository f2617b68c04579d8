"""Turns the solver's answer into settings to change, each with its place and its edits."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from perflint.advice.edits.amount import Amount, amount_of
from perflint.advice.edits.counts import added_argument, capped, filled, rewritten
from perflint.advice.edits.launchers import with_directive
from perflint.advice.edits.limits import added_limit
from perflint.advice.edits.option import Option, guarded, together
from perflint.advice.edits.python_module import python_module
from perflint.advice.edits.repairs import repaired
from perflint.advice.edits.source import holds
from perflint.advice.safety.objection import with_caution
from perflint.advice.safety.screening import Screened, screened, why_kept
from perflint.advice.solver import Change, Grant, Solution
from perflint.advice.wording import describe_change, describe_grant, describe_repair
from perflint.checks.budget import cpu_budget
from perflint.checks.cpu.ineffective_setting import Fault
from perflint.checks.knobs import CPU_COUNTS, Knob, asked
from perflint.checks.overlap import group_of
from perflint.core.command import Why
from perflint.core.finding import Guard
from perflint.core.spans import Span
from perflint.core.values import Basis, Const, at_least, number_of, text_of
from perflint.project.files import Files


class Recommendation(NamedTuple):
    setting: str
    span: Span | None  # the line to change
    current: float | str | None
    value: int | None
    action: str  # as a sentence
    options: tuple[Option, ...]  # those whose preconditions hold, best first
    withheld: str = ""  # why there is none that can be trusted


def for_change(change: Change, solution: Solution, files: Files) -> Recommendation:
    knob, amount = change.knob, amount_of(change, solution)
    entry = knob.ignored()
    if entry is not None and entry.why not in (Why.OTHER_LIBRARY, Why.OVERRIDDEN):
        if change.value == asked(entry):
            amount = Amount(change.value, trusted=True)
        # A launcher that takes variables only from its own file would drop any other export too.
        others = [] if knob.setting or entry.kept_in else list(added_limit(knob, amount, files))
        found = screened([*repaired(entry, amount, files), *others], files)
        name, action = entry.meant or entry.setting.name, describe_repair(entry, change.value)
        if found.options and found.options[0] in others:
            action = _in_place_of(action, found)
        else:
            action = with_caution(action, found.objection)
        return Recommendation(name, entry.statement, knob.amount, change.value, action, *found[:2])
    if knob.setting is None:
        found = screened(added_limit(knob, amount, files), files)
        name, span = knob.name, knob.span
        if found.options:
            name, span = found.options[0].setting, found.options[0].edits[-1].span
        action = describe_change(change, knob.name)
        if found.objection:
            action = _in_place_of(action, found)
        return Recommendation(name, span, knob.amount, change.value, action, *found[:2])
    if reason := why_kept(knob, files):
        action = describe_change(change, knob.name)
        return Recommendation(knob.name, knob.span, knob.amount, change.value, action, (), reason)
    return _for_written(change, amount, list(solution.demand.knobs()), files)


def for_grant(grant: Grant, files: Files) -> Recommendation:
    limit = grant.limit
    if limit.basis is not Basis.DEFAULT:  # how its CPUs divide among tasks is the user's choice
        return Recommendation(limit.label, limit.span, None, None, describe_grant(grant), ())
    flag = limit.remedy.format(n=grant.cpus)
    options = tuple(with_directive(limit.span, flag, files)) if limit.span and flag else ()
    counted = "{n}" in limit.remedy or not flag
    name = (flag.partition("=")[0] if counted else flag) or limit.label
    value = grant.cpus if counted else None
    return Recommendation(name, limit.span, None, value, describe_grant(grant), options)


def for_fault(fault: Fault, files: Files) -> Recommendation:
    entry, process = fault.entry, fault.process
    value, amount = asked(entry), None
    budget = cpu_budget(process.resources)
    if entry.why is Why.NOT_A_NUMBER and budget is not None:
        sharers = 1 if budget.limit else max(1, process.copies)
        value = budget.threads_each(sharers)
        declared = budget.limit is not None or process.resources.hardware.source != "probe"
        amount = Amount(value, declared)
    options = repaired(entry, amount, files)
    winner = fault.pool.setting if fault.pool and entry.why is Why.OVERRIDDEN else None
    if winner is not None and winner.site is not None and value:
        options = rewritten([winner.site], Amount(value, trusted=True), True, files)
        options = guarded(options, Guard("count", winner.name, winner.site, (winner.site,)))
    if entry.cap is not None:
        value = at_least(entry.cap.value, 1)
        declared = process.resources.hardware.source != "probe"
        options = rewritten([entry.statement], Amount(value, declared), False, files)
        at = entry.statement
        options = guarded(options, Guard("count", entry.setting.name, at, (at,)))
    current = fault.pool.amount if fault.pool else text_of(entry.setting.value)
    name, action = entry.meant or entry.setting.name, describe_repair(entry, value)
    found = screened(options, files)
    action = with_caution(action, found.objection)
    return Recommendation(name, entry.statement, current, value, action, *found[:2])


def _in_place_of(action: str, found: Screened) -> str:
    """The advice where the fix is not the obvious one."""
    if not found.options:
        return with_caution(action, found.objection)
    chosen = found.options[0].describe()
    if found.objection:
        return f"{chosen}, and set no other variable, as {found.objection}"
    return f"{chosen}, or {action}"


def _for_written(change: Change, amount: Amount, knobs: list[Knob], files: Files) -> Recommendation:
    """A count is changed at its origin if it sizes nothing else, and otherwise where it is used."""
    knob, setting = change.knob, change.knob.setting
    assert setting is not None
    origin, sites = setting.value.origin, _sites(knob, knobs)
    as_text = isinstance(setting.value, Const) and isinstance(setting.value.value, str)
    name, span = knob.name, knob.span
    if not sites and origin.span and (module := python_module(origin.span.path, files)):
        sites = module.entries_named(setting.name)

    def written_at(spans: list[Span], options: Iterable[Option]) -> Iterator[Option]:
        return guarded(options, *(Guard("count", setting.name, at, tuple(sites)) for at in spans))

    options: list[Option] = []
    if origin.span is not None and origin.editable and [origin.span] != sites:
        options += written_at([origin.span], rewritten([origin.span], amount, False, files))
        is_shared = _must_stay(knob, knobs)
        if is_shared or screened(options, files).objection:
            name, span = setting.name, sites[0] if sites else span
            options = [] if is_shared else options
        if is_shared and origin.traits & CPU_COUNTS:  # there is no flag to keep in force
            options += written_at(sites, rewritten(sites, amount, as_text, files))
        options += written_at(sites, _bounded(sites, amount, as_text, files))
    elif origin.span is None and origin.parents:
        options += written_at(sites, _bounded(sites, amount, as_text, files))
    options += written_at(sites, rewritten(sites, amount, as_text, files))
    if setting.blank is not None and knob.pool is None:
        options += filled(setting.blank, amount, files)
    elif setting.site is None and knob.pool is None:
        options += added_argument(group_of(knob.process).span, setting.name, amount, files)
    found = screened(options, files)
    if change.value < 1:
        found = found._replace(options=(), withheld="with no workers a loader refuses some options")
    current = number_of(setting.value) or knob.amount
    action = describe_change(change, name)
    if found.objection and not found.options:
        action = with_caution(action, found.objection)
    return Recommendation(name, span, current, change.value, action, *found[:2])


def _sites(knob: Knob, knobs: Iterable[Knob]) -> list[Span]:
    """The expressions that give a count. One that holds the call which starts it is no such."""
    given = (other.setting for other in knobs if other.key == knob.key)
    starts = [group_of(above).span for above in knob.process.lineage()[1:]]
    sites = dict.fromkeys(other.site for other in given if other and other.site)
    return [site for site in sites if not any(holds(site, start) for start in starts)]


def _bounded(sites: list[Span], amount: Amount, as_text: bool, files: Files) -> Iterator[Option]:
    if not as_text:
        yield from together([list(capped(site, amount, files)) for site in sites])


def _must_stay(knob: Knob, knobs: Iterable[Knob]) -> bool:
    """Whether a count's origin also sets another count, or is a constant that counts the CPUs."""
    assert knob.setting is not None
    origin = knob.setting.value.origin
    names_the_cpus = origin.label.isupper() and origin.traits & CPU_COUNTS
    if knob.pool and names_the_cpus and origin.label != knob.setting.name:
        return True
    return any(other.key != knob.key and other.value.origin.span == origin.span for other in knobs)
