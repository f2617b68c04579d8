"""Functions of Base whose results the interpreter computes: counts, sizes, texts and settings."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from perflint.core.arithmetic import calculate
from perflint.core.events import CollectorAction
from perflint.core.values import (
    UNKNOWN,
    Const,
    Unknown,
    Value,
    derived,
    from_range,
    range_of,
    text_of,
)
from perflint.trace.julia.domains import heap, threads
from perflint.trace.julia.evaluation import expressions, indexing, modules
from perflint.trace.julia.evaluation.functions import Arguments, unseen_call
from perflint.trace.julia.libraries import modelled, script_options
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    NOTHING,
    SOME_NUMBER,
    Kind,
    Passes,
    Thing,
    cells_of,
    constant,
    join,
    shape_varying,
    truth_of,
    tuple_of,
    varying,
    verdict,
)
from perflint.trace.julia.machine.process import BLAS, FFTW
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import Form

SHIELDED = "shielded"  # the part of a `Ref` that holds what it was made with
Builtin = Callable[[Machine, Arguments], Thing]


def _arithmetic(op: str, m: Machine, arguments: Arguments) -> Thing:
    values = [thing.value for thing in arguments.given]
    origin = derived(arguments.node.span, *values)
    if op == "ceil" and len(values) == 2:  # cld
        values, op = (
            [
                calculate("+", values[0], calculate("-", values[1], Const(1), origin), origin),
                values[1],
            ],
            "//",
        )
    value = reduce(lambda a, b: calculate(op, a, b, origin), values) if values else UNKNOWN
    passes = (
        thing.passes for thing in arguments.given if op == "min" and thing.kind is Kind.NUMBER
    )
    bound = next((each for each in passes if each is not Passes.ANY), Passes.ANY)
    return Thing(Kind.NUMBER, value, varying(arguments.given), passes=bound)


def _clamp(m: Machine, arguments: Arguments) -> Thing:
    raised = _arithmetic("max", m, replace(arguments, given=arguments.given[:2]))
    return _arithmetic("min", m, replace(arguments, given=[raised, arguments.at(2)]))


def _round(rounding: Callable[[float], int], m: Machine, arguments: Arguments) -> Thing:
    last = arguments.given[-1] if arguments.given and not arguments.keywords else ANYTHING
    low, high = (rounding(x) if math.isfinite(x) else x for x in range_of(last.value))
    return Thing(Kind.NUMBER, from_range(low, high, last.value.origin), varying(arguments.given))


def _parse(m: Machine, arguments: Arguments) -> Thing:
    text = arguments.at(1)
    return Thing(Kind.NUMBER, expressions.as_number(text.value), text.varies)


def _convert(m: Machine, arguments: Arguments) -> Thing:
    target = m.models.call(arguments.at(0).name)
    if target and target.returns == "shared":
        return modelled.modelled_call(m, target, arguments.at(0).name, arguments)
    return arguments.at(1)


def _length(m: Machine, arguments: Arguments) -> Thing:
    thing = arguments.at(0)
    resized = thing.cell is not None and thing.cell.resized
    if m.loops:
        heap.work_through(m, thing)
    varies = frozenset(m.loops) if resized else thing.shape_varies
    passes: Passes = (
        thing.passes if thing.passes in (Passes.FEW, Passes.THREADS) else Passes.POSITIONS
    )
    if arguments.site(0).form is Form.FIELD and not (thing.width or thing.items):
        passes = Passes.ANY if passes is Passes.POSITIONS else passes  # layers, as likely as data
    return Thing(Kind.NUMBER, expressions.length_of(thing), varies, passes=passes)


def _size(m: Machine, arguments: Arguments) -> Thing:
    thing = arguments.at(0)
    known = None if thing.cell and thing.cell.resized else thing.dims
    sizes = tuple_of(
        [
            Thing(Kind.NUMBER, size, thing.shape_varies, passes=Passes.POSITIONS)
            for size in known or ()
        ]
    )
    if known is None:
        sizes = replace(
            sizes, items=None, dims=None, element=SOME_NUMBER, varies=thing.shape_varies
        )
    if len(arguments.given) < 2:
        return sizes
    size = indexing.select(m, arguments.node, sizes, [replace(arguments.at(1), may_index=True)])
    return replace(size, passes=Passes.POSITIONS)


def _positions(m: Machine, arguments: Arguments) -> Thing:
    count = (_size if len(arguments.given) == 2 and "axes" in arguments.spelling else _length)(
        m, arguments
    )
    return expressions.make_range(constant(1), count, constant(1))


def _range(m: Machine, arguments: Arguments) -> Thing:
    count = arguments.keywords.get("length") or arguments.at(2)
    made = expressions.make_range(constant(1), replace(count, kind=Kind.NUMBER), constant(1))
    return replace(made, items=None, varies=varying(arguments.everything))


def _ndims(m: Machine, arguments: Arguments) -> Thing:
    dims = arguments.at(0).dims
    return Thing(Kind.NUMBER, Const(len(dims)) if dims else UNKNOWN, passes=Passes.FEW)


def _zip(m: Machine, arguments: Arguments) -> Thing:
    given = arguments.given
    if "enumerate" in arguments.spelling or "pairs" in arguments.spelling:
        source = arguments.at(0)
        counter = replace(source, element=SOME_NUMBER, items=None, kind=Kind.RANGE)
        given = [
            replace(counter, element=None) if "pairs" in arguments.spelling else counter,
            source,
        ]
    lengths = [expressions.length_of(thing) for thing in given] or [UNKNOWN]
    op = "*" if "product" in arguments.spelling else "min"
    known = [length for length in lengths if op == "*" or not isinstance(length, Unknown)]
    count = reduce(lambda a, b: calculate(op, a, b, a.origin), known or lengths)
    passes = next((thing.passes for thing in given if thing.passes is not Passes.ANY), Passes.ANY)
    for thing in given:
        heap.read(m, thing)
    return Thing(
        Kind.ITERATOR, varies=varying(given), shape_varies=shape_varying(given), dims=(count,),
        element=tuple_of([expressions.item_of(m, thing) for thing in given]), passes=passes,
        holds=cells_of(given), cell=given[-1].cell if given else None,
    )  # fmt: skip


def _repeated(m: Machine, arguments: Arguments) -> Thing:
    item = arguments.at(0)
    return Thing(Kind.ITERATOR, dims=(arguments.at(1).value,), element=item, holds=cells_of([item]))


def _take(m: Machine, arguments: Arguments) -> Thing:
    return replace(arguments.at(0), dims=(arguments.at(1).value,), items=None)


def _entries(m: Machine, arguments: Arguments) -> Thing:
    return replace(m.unknown(arguments.given), passes=arguments.at(0).passes)


def _end_item(m: Machine, arguments: Arguments) -> Thing:
    source = arguments.at(0)
    heap.read(m, source)
    if len(arguments.given) > 1:
        return m.unknown(arguments.given)
    if source.items and source.cell is None and source.kind is Kind.ARRAY:  # the pieces of a text
        return source.items[-1 if arguments.spelling.endswith("last") else 0]
    return replace(expressions.item_of(m, source), may_index=True)


def _get(m: Machine, arguments: Arguments) -> Thing:
    source, key, default = (arguments.at(position) for position in range(3))
    if m.updating and m.updating[0] == "{}[{}]".format(
        *(m.text(arguments.site(i)) for i in (0, 1))
    ):
        return m.updating[1]
    found = _entry(m, source, key)
    if found is None:
        return default
    return join([found, default]) if found.kind is Kind.UNKNOWN else found


def _entry(m: Machine, source: Thing, key: Thing) -> Thing | None:
    """What a collection holds under a key; None if certainly nothing."""
    name = text_of(key.value)
    if source.kind is Kind.LIBRARY and source.name == "ENV":
        value = indexing.variable(m, key)
        if value is None:
            return None
        return indexing.as_text(value) if isinstance(value, Const) else Thing(value=value)
    if source.items is not None and source.kind is Kind.ARRAY and name and name.isdigit():
        return source.items[int(name) - 1] if 0 < int(name) <= len(source.items) else None
    if source.kind is Kind.RECORD and source.cell and name:
        if name in source.cell.parts:
            return expressions.part(m, source, name)
        if source.cell.complete and name not in m.unstable and not m.loops:
            return None
    return m.unknown([source, key])


def _haskey(m: Machine, arguments: Arguments) -> Thing:
    found = _entry(m, arguments.at(0), arguments.at(1))
    is_set = (
        arguments.at(0).name == "ENV" and text_of(arguments.at(1).value) in m.process.env.variables
    )
    vague = found is not None and found.kind is Kind.UNKNOWN and not is_set
    return verdict(None if vague else found is not None, arguments.given)


def _isempty(m: Machine, arguments: Arguments) -> Thing:
    thing = arguments.at(0)
    known = thing.kind is Kind.ARRAY and thing.cell is None and thing.items is not None
    return verdict(not thing.items if known else None, [thing])


def _isnothing(m: Machine, arguments: Arguments) -> Thing:
    kind = arguments.at(0).kind
    vague = kind in (Kind.UNKNOWN, Kind.LIBRARY)
    return verdict(None if vague else kind is Kind.NOTHING, arguments.given)


def _dictionary(m: Machine, arguments: Arguments) -> Thing:
    pairs = [thing.items for thing in arguments.given if thing.items and len(thing.items) == 2]
    entries = {key: pair[1] for pair in pairs if (key := text_of(pair[0].value)) is not None}
    made = expressions.record(m, entries, complete=len(entries) == len(arguments.given))
    return replace(made, holds=cells_of(arguments.given))


def _merge(m: Machine, arguments: Arguments) -> Thing:
    tables = [thing.cell for thing in arguments.given if thing.kind is Kind.RECORD and thing.cell]
    if len(tables) < len(arguments.given) or not all(table.complete for table in tables):
        return unseen_call(m, arguments)
    return expressions.record(m, {k: v for table in tables for k, v in table.parts.items()})


def _string(m: Machine, arguments: Arguments) -> Thing:
    return expressions.text_from(arguments.given, arguments.node)


def _joinpath(m: Machine, arguments: Arguments) -> Thing:
    pieces = [piece for thing in arguments.given for piece in (constant("/"), thing)][1:]
    return expressions.text_from(pieces, arguments.node)


def _in_project(folder: str, m: Machine, arguments: Arguments) -> Thing:
    """DrWatson's paths, below the folder that holds `Project.toml`."""
    root = modules.project_root(arguments.node.span.path, m.tracing.files)
    given = [constant(os.path.join(root, folder).rstrip("/")), *arguments.given]
    return _joinpath(m, replace(arguments, given=given))


def _path(change: Callable[[str], str], m: Machine, arguments: Arguments) -> Thing:
    if len(arguments.given) != 1:
        return _joinpath(m, arguments)
    text = text_of(arguments.at(0).value)
    return constant(change(text)) if text else Thing(Kind.TEXT, varies=arguments.at(0).varies)


def _count(value: Value, arguments: Arguments) -> Thing:
    origin = value.origin if value.origin.span else derived(arguments.node.span, value)
    return Thing(Kind.NUMBER, replace(value, origin=origin), passes=Passes.THREADS)


def _nthreads(m: Machine, arguments: Arguments) -> Thing:
    return _count(m.process.threads.value, arguments)


def _blas_threads(m: Machine, arguments: Arguments) -> Thing:
    return _count(m.process.pool(BLAS, m.tracing.catalogue).threads, arguments)


def _cpu_info(m: Machine, arguments: Arguments) -> Thing:
    count = m.process.resources.host_cpus()
    count = replace(count, origin=derived(arguments.node.span, count))
    return Thing(Kind.ITERATOR, dims=(count,), passes=Passes.THREADS)


def _ccall(m: Machine, arguments: Arguments) -> Thing:
    symbol = (arguments.at(0).items or (arguments.at(0),))[0]
    if re.match(r"(openblas|mkl)_set_num_threads", text_of(symbol.value) or "", re.IGNORECASE):
        return _set_threads(BLAS, m, replace(arguments, given=arguments.given[-1:], nodes=()))
    if text_of(symbol.value) == "jl_gc_set_max_memory" and m.process.group:
        m.process.group.heap_hint = True  # the call behind --heap-size-hint
    return unseen_call(m, arguments)


def _delete(m: Machine, arguments: Arguments) -> Thing:
    if arguments.at(0).name != "ENV":
        return unseen_call(m, arguments, may_store=True)
    unset_variable(m, text_of(arguments.at(1).value))
    return arguments.at(0)


def unset_variable(m: Machine, name: str | None) -> None:
    env = m.process.env
    kept = {key: setting for key, setting in env.variables.items() if name and key != name}
    m.process.env = replace(env, variables=kept, opened_by=env.opened_by if name else "`ENV`")


def _reference(m: Machine, arguments: Arguments) -> Thing:
    """A broadcast passes what it holds as it is. A `Ref` may be changed, so it lists no items."""
    made = unseen_call(m, arguments)
    if made.cell and arguments.given:
        made.cell.parts[SHIELDED] = arguments.at(0)
    return made


def _fix(position: int, m: Machine, arguments: Arguments) -> Thing:
    made = expressions.record(m, {"f": arguments.at(0), "x": arguments.at(1)})
    return replace(made, name=f"Fix{position}")


def _threadid(m: Machine, arguments: Arguments) -> Thing:
    return Thing(Kind.NUMBER, varies=frozenset(m.loops))


def _set_threads(runtime: str, m: Machine, arguments: Arguments) -> Thing:
    if arguments.given and not m.declaring:
        call, site = arguments.node.span, arguments.site(0).span
        threads.set_threads(m, runtime, arguments.at(0).value, call, site, arguments.spelling)
    return NOTHING


def _enable_collector(m: Machine, arguments: Arguments) -> Thing:
    off = truth_of(arguments.at(0)) is False
    remedy = "remove it: with the collector off, memory only grows, and the run was measured to be"
    remedy += " no faster. Allocate less instead; `@time` and `@allocated` show where"
    process, within = m.process, m.process.collector_off_within
    if not off and within is not None and len(m.loops) > within:
        # Let in now and then, it catches up: Julia's form of a scheduled collection.
        modelled.collect(m, arguments, CollectorAction.YOUNG, "")
    process.collector_off_within = len(m.loops) if off else None
    modelled.collect(
        m, arguments, CollectorAction.DISABLE if off else CollectorAction.ENABLE, remedy
    )
    return verdict(None)


_BY_NAMES: dict[str, Builtin] = {
    "min": partial(_arithmetic, "min"),
    "max": partial(_arithmetic, "max"),
    "div fld": partial(_arithmetic, "//"),
    "cld": partial(_arithmetic, "ceil"),
    "mod rem": partial(_arithmetic, "%"),
    "round": partial(_round, round),
    "floor trunc": partial(_round, math.floor),
    "ceil": partial(_round, math.ceil),
    "parse tryparse": _parse,
    "convert oftype": _convert,
    "length lastindex": _length,
    "size": _size,
    "ndims": _ndims,
    "eachindex axes": _positions,
    "range LinRange": _range,
    "zip enumerate pairs product": _zip,
    "repeated": _repeated,
    "take": _take,
    "keys values": _entries,
    "first last only": _end_item,
    "get": _get,
    "haskey": _haskey,
    "isempty": _isempty,
    "isnothing": _isnothing,
    "Dict": _dictionary,
    "merge": _merge,
    "clamp": _clamp,
    "string String Symbol": _string,
    "joinpath": _joinpath,
    "projectdir": partial(_in_project, ""),
    **{f"{folder}dir": partial(_in_project, folder) for folder in ("src", "scripts", "data")},
    "dirname": partial(_path, os.path.dirname),
    "abspath normpath realpath": partial(_path, os.path.normpath),
    "nthreads threadpoolsize maxthreadid": _nthreads,
    "threadid": _threadid,
    "cpu_info": _cpu_info,
    "ccall": _ccall,
    "delete!": _delete,
    "Ref": _reference,
    "Fix1": partial(_fix, 1),
    "Fix2": partial(_fix, 2),
    "BLAS.get_num_threads": _blas_threads,
    "BLAS.set_num_threads MKL.set_num_threads": partial(_set_threads, BLAS),
    "FFTW.set_num_threads": partial(_set_threads, FFTW),
    "GC.enable": _enable_collector,
    "ArgParseSettings ArgParse.ArgParseSettings": script_options.new_settings,
    "parse_args ArgParse.parse_args": script_options.parse_args,
}
BUILTINS = {name: builtin for names, builtin in _BY_NAMES.items() for name in names.split()}
