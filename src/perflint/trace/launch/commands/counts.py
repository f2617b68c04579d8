"""Works out how many members a launcher starts, and the variables that tell them so."""

from __future__ import annotations

import math
from collections.abc import Iterable

from perflint.core.arithmetic import calculate, compare
from perflint.core.command import Setting
from perflint.core.job import Cause
from perflint.core.values import (
    Basis,
    Bounds,
    Const,
    Origin,
    Trait,
    Unknown,
    Value,
    as_word,
    at_least,
    from_range,
    number_of,
    range_of,
    with_origin,
)
from perflint.models.launcher import Source
from perflint.models.library import Reading
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.devices import with_visible_gpus
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.words import Word, count_items, count_of
from perflint.trace.readings import apply, read_hardware

ONE = Const(1)


def first_present(sources: Iterable[Source], options: Options, call: Call) -> Setting | None:
    for source in sources:
        if option := options.last(*source.flag):
            return _given(option.flag, option.value, source, options, call)
        if source.flag and options.open:
            reason = f"options that cannot be read may give {source.flag[0]}"
            return Setting(source.flag[0], Unknown(reason))
        if given := call.variable(source.env):
            return _given(source.env, given, source, options, call)
        if source.hardware:
            value = read_hardware(source.hardware, with_visible_gpus(call).resources)
            value = apply("min", value, source.at_most) if source.at_most else value
            return Setting("", with_origin(value, value.origin._replace(basis=Basis.DEFAULT)))
        if source.const is not None:
            return Setting("", Const(source.const, Origin(basis=Basis.DEFAULT)))
    return None


def flag_count(options: Options, *flags: str) -> Setting | None:
    option = options.last(*flags)
    return option and Setting(option.flag, count_of(option.value, option.flag), option.value.site)


def settled(count: Setting, options: Options, call: Call, process: Process) -> Setting:
    """A count of members, with what is assumed or missing put on record."""
    value, name = count.value, options.model.names[0]
    if at_least(value) > 0:
        return count
    gpus = with_visible_gpus(call).resources.gpu_count()
    if options.model.usually_per_gpu and (number := at_least(gpus)):
        assumption = f"{name} starts one rank for each of the {number} GPUs"
        process.assume(assumption)
        origin = Origin(None, assumption, Basis.ASSUMED, (value.origin,), Trait.GPUS)
        return count._replace(value=Const(number, origin))
    reason = value.reason if isinstance(value, Unknown) else "this machine gives it no number"
    reason = f"how many processes {name} starts is unknown: {reason}"
    process.gap(count.site or call.span, reason, cause=Cause.COUNT)
    unknown = value if isinstance(value, Unknown) else Bounds(1, math.inf, value.origin)
    return count._replace(value=unknown)


def per_node(total: Setting, nodes: Value) -> Setting:
    """A job's members on its fullest node."""
    if number_of(nodes) == 1:
        return total
    origin = total.value.origin
    origin = origin._replace(parents=(origin, nodes.origin), editable=False)
    rounded_up = calculate("+", total.value, apply("-", nodes, 1), origin)
    return total._replace(value=calculate("//", rounded_up, nodes, origin))


def times(first: Value, second: Value) -> Value:
    if number_of(second) == 1:
        return first
    traits = first.origin.traits | second.origin.traits
    origin = Origin(parents=(first.origin, second.origin), traits=traits)
    return second if number_of(first) == 1 else calculate("*", first, second, origin)


def is_several(count: Value) -> bool:
    """A launcher is taken to start several members unless it is known not to."""
    return compare(">", count, ONE) is not False


def provided(name: str, value: Value, by: str) -> Setting:
    """A variable that a launcher or a scheduler sets by itself."""
    origin = Origin(None, by, Basis.DEFAULT, (value.origin,), value.origin.traits)
    return Setting(name, as_word(with_origin(value, origin)))


def mirrored(name: str, value: Value) -> Setting:
    """A variable that repeats a number which the user gave to a launcher or a scheduler."""
    origin = value.origin._replace(editable=False, label=value.origin.label or name)
    return Setting(name, as_word(with_origin(value, origin)))


def rank_of(name: str, members: Value) -> Setting:
    origin = Origin(None, name, Basis.DEFAULT, traits=Trait.RANK)
    return Setting(name, as_word(from_range(0, max(0, range_of(members)[1] - 1), origin)))


def rank_variables(names: Iterable[str], local: Value, world: Value) -> list[Setting]:
    """Each name says by its spelling whether it is a rank or a size, and of a node or the job."""
    settings = []
    for name in names:
        members = local if "LOCAL" in name else world
        settings.append(mirrored(name, members) if "SIZE" in name else rank_of(name, members))
    return settings


def _given(name: str, given: Word, source: Source, options: Options, call: Call) -> Setting:
    given = given.split(source.before)[0] if source.before else given
    readings: tuple[Reading, ...] = options.model.words.get(given.outline, ())
    if source.items or (not readings and "," in given.outline):
        first_host = given.split("@")[0].split(":")[-1]
        count = count_items(first_host.pieces, ",")
        return Setting(name, with_origin(count, Origin(given.site, name)), given.site)
    if not readings:
        return Setting(name, count_of(given, name), given.site)
    values = [read_hardware(reading, with_visible_gpus(call).resources) for reading in readings]
    value = next((each for each in values if number_of(each) != 0), values[-1])
    written = given.value.origin
    origin = written._replace(
        label=written.label or name, parents=(value.origin,), traits=value.origin.traits
    )
    return Setting(name, with_origin(value, origin), given.site)
