"""Runs the launchers, wrappers and threaded programs that a model describes in full."""

from __future__ import annotations

from dataclasses import replace

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.events import Compute, NativePool, Remedy
from perflint.core.job import Group, Role
from perflint.core.values import Basis, Const, Trait, Unknown, Value, number_of
from perflint.trace.context import PythonTarget
from perflint.trace.launch.commands import counts, programs
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.env_files import with_env_file
from perflint.trace.launch.commands.options import Options, read_options
from perflint.trace.launch.commands.paths import find_file, find_folder
from perflint.trace.launch.commands.words import Word, word
from perflint.trace.readings import apply


def run_generic(options: Options, call: Call, process: Process) -> None:
    model = options.model
    if options.rest[1:] and options.rest[0].text == model.verb:
        after = read_options(options.rest[1:], model)
        options = replace(after, given=options.given + after.given, open=options.open or after.open)
    call = _with_env_files(options, in_folder(options, call, process), process)
    for option in options.every(*model.assigns):
        call = call.assigning(option.value)
    count = counts.first_present(model.count, options, call)
    if any(
        o.value.outline in values for f, values in model.single_if.items() for o in options.every(f)
    ):
        count = Setting("", counts.ONE)
    if count is None:
        run_member(options, call, process)
    elif model.role == "threads":
        _compute(count, options, call, process)
    else:
        nodes = counts.first_present(model.nodes, options, call)
        if model.runs != "itself":
            count = counts.settled(count, options, call, process)
        start_members(count, nodes.value if nodes else counts.ONE, options, call, process)


def in_folder(options: Options, call: Call, process: Process) -> Call:
    spelt = options.text(*options.model.folder)
    return call.within((spelt and find_folder(spelt, call, process.tracing.files)) or call.cwd)


def _with_env_files(options: Options, call: Call, process: Process) -> Call:
    names = [option.value for option in options.every(*options.model.env_files)]
    default = word(options.model.default_env_file)
    if not names and find_file(default, call, process.tracing.files):
        names = [default]
    staying = call.env.variables if options.has(*options.model.env_files_yield) else {}
    for name in names:
        call = with_env_file(name, call, process)
    return call.setting(*staying.values())


def group_of(count: Setting, options: Options, call: Call) -> Group:
    model = options.model
    counts_gpus = Trait.GPUS in count.value.origin.traits
    return Group(
        role=Role.RANKS if model.role == "ranks" else Role.WORKERS,
        label=model.names[0],
        span=call.span,
        count=count,
        per_gpu=model.per_gpu or (counts_gpus and count.value.origin.basis is not Basis.ASSUMED),
    )


def start_members(
    count: Setting,
    nodes: Value,
    options: Options,
    call: Call,
    process: Process,
    own_limits: bool = False,
) -> None:
    """With `own_limits`, the call's resources are those of each member."""
    world = counts.times(count.value, nodes)
    call = call.setting(*counts.rank_variables(options.model.rank_variables, count.value, world))
    call = call.setting(*_exports(count.value, options, call))
    group = group_of(count, options, call)
    group.member_resources = call.resources if own_limits else None
    with process.members(group) as member:
        run_member(options, call, member)


def run_member(options: Options, call: Call, process: Process) -> None:
    model = options.model
    named = options.word(*model.program)
    words = [named] if named else options.rest
    if model.runs == "itself":
        process.timeline.emit(Compute(span=call.span, label=model.names[0]))
    elif not words:
        return
    elif options.has(*model.as_module) and model.runs == "command":
        process.run(call.running([word("python"), word("-m"), *words]))
    elif model.runs == "line" and len(words) == 1:
        process.run(call.running([word("sh"), word("-c"), *words]))
    elif model.runs in ("command", "line") or options.has(*model.as_command):
        process.run(call.running(words))
    elif model.runs == "app":
        serve(words[0], call, process, factory=options.has("--factory"))
    elif model.runs == "notebook":
        for notebook in [each for each in words if each.suffix.endswith(".ipynb")][:1]:
            programs.run_script(call.running([notebook]), process)
    else:
        call = call.running([words[0], *_rank_flag(options, call), *words[1:]])
        run = programs.run_module if options.has(*model.as_module) else programs.run_script
        run(call, process)


def serve(
    app: Word,
    call: Call,
    process: Process,
    hooks: str = "",
    factory: bool = False,
    preloaded: bool = False,
) -> None:
    """`module:name`, `module:factory()`, a module alone or a file."""
    module, _, name = (app.text or "").partition(":")
    module = module.removesuffix(".py").removeprefix("./").replace("/", ".")
    name, bracket, _ = name.partition("(")
    called = "()" if bracket or factory else ""
    target = PythonTarget("app", f"{module}:{name or 'app'}{called}", hooks, preloaded)
    call = programs.where_importable(module, call, process).running(call.words[:1])
    if not module or programs.trace_python(target, call, process) is None:
        process.gap(app.site or call.span, "the application that it serves is not in the project")


def _rank_flag(options: Options, call: Call) -> list[Word]:
    model, rank = options.model, call.variable("LOCAL_RANK")
    if rank is None or options.has(*model.no_rank_flag):
        return []
    return [Word((Const(f"{flag}="), *rank.pieces)) for flag in model.rank_flag]


def _exports(count: Value, options: Options, call: Call) -> list[Setting]:
    settings = []
    for export in options.model.exports:
        if export.if_given:
            applies = options.has(*export.if_given)
        else:
            applies = call.env.get(export.name) is None
        source = counts.first_present(export.value, options, call)
        if source and applies and (counts.is_several(count) or not export.if_several):
            value = source.value
            if export.divided:
                value = apply("max", calculate("//", value, count, value.origin), 1)
            settings.append(counts.provided(export.name, value, f"set by {options.model.names[0]}"))
    return settings


def _compute(count: Setting, options: Options, call: Call, process: Process) -> None:
    """A program whose own threads do the work."""
    model = options.model
    flag = next((source.flag[0] for source in model.count if source.flag), "")
    threads = count.value if number_of(count.value) != 0 else Const(1, count.value.origin)
    explicit = count.site is not None and not isinstance(threads, Unknown)
    remedy = Remedy(argument=flag, words=f"pass `{flag} {{n}}` to {model.names[0]}")
    pool = NativePool(model.names[0], threads, count if count.site else None, remedy, explicit)
    process.timeline.emit(Compute(span=call.span, label=model.names[0], pool=pool))
