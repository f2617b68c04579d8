"""Hydra: composing an application's config, and building the objects that it describes."""

from __future__ import annotations

import math
import os
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.command import Setting
from perflint.core.job import Role, Start
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, Value, text_of
from perflint.trace.config.hydra.defaults import Repository, Source, compose
from perflint.trace.config.hydra.interpolation import keys_of
from perflint.trace.config.hydra.overrides import Override, parse_override
from perflint.trace.config.hydra.sweeps import runs_of, values_of
from perflint.trace.config.nodes import Items, Leaf, Node, Table
from perflint.trace.config.words import split_assignment
from perflint.trace.python.domains.workers.pools import Workers
from perflint.trace.python.frameworks.config.loaders import path_in
from perflint.trace.python.frameworks.config.omega_nodes import DictConfig, Resolving
from perflint.trace.python.frameworks.config.omegaconf_calls import created
from perflint.trace.python.frameworks.options.binding import locate
from perflint.trace.python.frameworks.options.command_line import Scanned, command_line, scan
from perflint.trace.python.frameworks.options.trees import (
    DEEPEST,
    Mandatory,
    get_path,
    keywords_of,
    mapping_of,
    merge_into,
    objects_of,
    set_path,
)
from perflint.trace.python.machine.launch import Launch
from perflint.trace.python.machine.objects import (
    FALSE,
    NONE,
    TRUE,
    Call,
    Either,
    Native,
    Obj,
    Object,
    is_none,
    scalar,
    string,
    truth,
)
from perflint.trace.python.machine.registry import Swept, intrinsic
from perflint.trace.python.machine.store import MISSING
from perflint.trace.python.semantics.containers import Dictionary, exact_items, sequence
from perflint.trace.python.semantics.externals import library_part
from perflint.trace.python.semantics.functions import Bound, Wrapped, underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_WITH_VALUE = {
    **dict.fromkeys(("config-name", "cn"), "name"),
    **dict.fromkeys(("config-path", "cp"), "path"),
    **dict.fromkeys(("config-dir", "cd"), "dir"),
    **dict.fromkeys(("cfg", "c", "package", "p"), "shown"),
}
_RESERVED = ("_target_", "_partial_", "_args_", "_recursive_", "_convert_")


@dataclass(slots=True)
class _Hydra:
    stored: dict[str, Source] = field(default_factory=dict)  # in its ConfigStore
    folder: str | None = None  # the one that `initialize` named


def _composed(
    vm: Interpreter,
    folders: list[str],
    name: Obj,
    words: list[Value],
    span: Span,
    run: Mapping[str, str] = {},
) -> Obj:
    if not isinstance(name, Const):
        return Unknown("the name of Hydra's config is not known")
    repository = Repository(vm.files, folders, vm.state(_Hydra).stored)
    if primary := repository.load(text_of(name) or ""):
        repository.extend_by(primary.content, vm.cwd)
    parsed = [parse_override(word, span, run) for word in words]
    legacy = (vm.version("hydra-core") or (1, 1)) < (1, 1)
    result = compose(repository, text_of(name) or "", list(filter(None, parsed)), span, legacy)
    config = DictConfig(vm)
    for package, content, doubt in result.layers:
        set_path(vm, config, list(package), objects_of(vm, _blanked(content, doubt)))
    if any(o is None and not isinstance(w, Const) for o, w in zip(parsed, words, strict=True)):
        config.invalidate(vm, "an argument that is not known may override it")
    for override in result.overrides:
        _apply(vm, config, override)
    own = config.entries.pop("hydra", None)
    own = vm.state(Resolving).hydra = own if isinstance(own, DictConfig) else DictConfig(vm, config)
    choices = Dictionary(vm, {group: Const(option) for group, option in result.choices.items()})
    set_path(vm, own, ["runtime", "choices"], choices)
    set_path(vm, own, ["runtime", "cwd"], Const(vm.cwd))
    return config


def _blanked(node: Node, doubt: str) -> Node:
    if not doubt:
        return node
    if isinstance(node, Table):
        return Table(
            {key: _blanked(entry, doubt) for key, entry in node.entries.items()}, node.span
        )
    return Leaf(Unknown(doubt), node.span)


def _apply(vm: Interpreter, config: DictConfig, override: Override) -> None:
    keys = keys_of(override.key)
    if override.value is not None:
        set_path(vm, config, keys, objects_of(vm, override.value))
    elif keys and (holder := mapping_of(get_path(config, keys[:-1]))):
        vm.store.put(holder.entries, keys[-1], MISSING)


@intrinsic("hydra.main")
def _main(vm: Interpreter, decorator: Call) -> Obj:
    def around(vm: Interpreter, function: Obj, call: Call) -> Obj:
        if call.args:
            return vm.call(function, call)
        line = scan(command_line(vm), lambda name: int(name in _WITH_VALUE))
        given = {
            _WITH_VALUE[f.name]: f.values[0]
            for f in line.flags
            if f.values and f.name in _WITH_VALUE
        }
        own = underlying(function)
        home = os.path.dirname(
            own.module.path if own and not own.scope.parent else decorator.span.path
        )
        path = given.get("path") or decorator.arg(0, "config_path", NONE)
        folders = [home if is_none(path) else path_in(vm, path, home)]
        folders += [path_in(vm, given["dir"])] if "dir" in given else []
        name = given.get("name") or decorator.arg(1, "config_name", NONE)
        words = line.positionals + [UNKNOWN] * line.is_open
        composed = partial(_composed, vm, list(filter(None, folders)), name, span=decorator.span)
        config = composed(words)
        if _sweeps(vm, line):
            words = _sweeper_params(vm, words) + words
            config = composed(words, run=_chosen_run(vm, words))
        _set_environment(vm, decorator.span)
        launcher = _launcher(vm, line)
        if "slurm" in launcher:
            return _submit(vm, function, config, decorator.span)
        if "joblib" in launcher:
            return _run_in_joblib(vm, function, config, _runs(vm, words), decorator.span)
        if "submitit" in launcher:
            return _run_at_once(vm, function, config, _runs(vm, words), decorator.span)
        return vm.call(function, Call(call.span, [config]))

    return Native(lambda vm, call: Wrapped(call.arg(0), around))


def _own(vm: Interpreter, *keys: str) -> str:
    """A word from Hydra's own settings."""
    return string(get_path(vm.state(Resolving).hydra, list(keys))) or ""


def _launcher(vm: Interpreter, line: Scanned) -> str:
    """What starts the runs of a sweep. Empty if there is no sweep."""
    launcher = _own(vm, "launcher", "_target_") or _own(vm, "runtime", "choices", "hydra/launcher")
    return launcher.lower() if _sweeps(vm, line) else ""


def _sweeps(vm: Interpreter, line: Scanned) -> bool:
    return _own(vm, "mode") == "MULTIRUN" or any(f.name in ("m", "multirun") for f in line.flags)


def _sweeper_params(vm: Interpreter, words: list[Value]) -> list[Value]:
    """The overrides that the config itself sweeps over, but for those on the command line."""
    params = mapping_of(get_path(vm.state(Resolving).hydra, ["sweeper", "params"]))
    given = _swept(words)
    return [
        Const(f"{key}={value.value}", value.origin._replace(editable=False))
        for key, value in (params.known().items() if params else ())
        if isinstance(value, Const) and key not in given
    ]


def _swept(words: list[Value]) -> dict[str, list[str]]:
    assignments = filter(None, map(split_assignment, words))
    return {key: values_of(text_of(value) or "") for key, value in assignments}


def _chosen_run(vm: Interpreter, words: list[Value]) -> dict[str, str]:
    runs, chosen = runs_of(_swept(words)), vm.state(Launch).sweep_run
    if chosen is None and len(runs) > 1:
        raise Swept(len(runs))
    return runs[min(chosen or 0, len(runs) - 1)]


def _runs(vm: Interpreter, words: list[Value]) -> Value:
    """How many runs the sweeper hands to the launcher at once."""
    sweeper = get_path(vm.state(Resolving).hydra, ["sweeper"])
    kind = _own(vm, "sweeper", "_target_") or _own(vm, "runtime", "choices", "hydra/sweeper")
    if kind and "basic" not in kind.lower():
        return scalar(get_path(sweeper, ["n_jobs"]) or Const(1))
    return Const(math.prod(map(len, _swept(words).values())))


def _run_in_joblib(vm: Interpreter, function: Obj, config: Obj, runs: Value, span: Span) -> Obj:
    n_jobs = get_path(vm.state(Resolving).hydra, ["launcher", "n_jobs"]) or Const(-1)
    keywords = {"n_jobs": n_jobs, "backend": Const("loky")}
    parallel = vm.call(vm.importer.resolve("joblib.Parallel", span), Call(span, [], keywords))
    part = library_part(parallel)
    if part is not None and part.workers is not None:
        part.workers.serve(vm, lambda: vm.call(function, Call(span, [config])), runs, []).wait(vm)
    return NONE


def _run_at_once(vm: Interpreter, function: Obj, config: Obj, runs: Value, span: Span) -> Obj:
    """submitit's local executor has no queue: it starts a process for each run straight away."""
    workers = Workers(vm, "submitit_local", span, Role.WORKERS, Setting("the sweep", runs))
    workers.start = Start.SPAWN
    workers.serve(vm, lambda: vm.call(function, Call(span, [config])), runs, [])
    for group in workers.busy_groups():
        group.defines_work = True
    workers.rest(vm)
    return NONE


def _submit(vm: Interpreter, function: Obj, config: Obj, span: Span) -> Obj:
    """The submitit launcher runs each job inside the allocation that `hydra.launcher` asks for."""
    executor = vm.call(vm.importer.resolve("submitit.AutoExecutor", span), Call(span))
    asked = Call(span)
    asked.spread_keywords(vm, get_path(vm.state(Resolving).hydra, ["launcher"]) or Dictionary(vm))
    asked.keywords = {key: value for key, value in asked.keywords.items() if not is_none(value)}
    asked.sites = {key: value.origin.span or span for key, value in asked.keywords.items()}
    vm.call_method(executor, "update_parameters", asked)
    return vm.call_method(executor, "submit", Call(span, [function, config]))


def _set_environment(vm: Interpreter, span: Span) -> None:
    wanted = mapping_of(get_path(vm.state(Resolving).hydra, ["job", "env_set"]))
    for name, value in wanted.known().items() if wanted else ():
        environ = vm.importer.resolve("os.environ", span)
        if isinstance(environ, Object):
            environ.set_item(vm, Const(name), value, value.origin.span or span)


@intrinsic("hydra.initialize", "hydra.experimental.initialize", "hydra.initialize_config_dir")
def _initialize(vm: Interpreter, call: Call) -> Obj:
    path = call.arg(0, "config_path", call.keywords.get("config_dir", NONE))
    home = os.path.dirname(call.span.path)
    vm.state(_Hydra).folder = home if is_none(path) else path_in(vm, path, home)
    return NONE


@intrinsic("hydra.initialize_config_module")
def _initialize_module(vm: Interpreter, call: Call) -> Obj:
    found = vm.importer.locate(string(call.arg(0, "config_module")) or "?")
    vm.state(_Hydra).folder = found and found.removesuffix("__init__.py")
    return NONE


@intrinsic("hydra.compose", "hydra.experimental.compose")
def _compose(vm: Interpreter, call: Call) -> Obj:
    listed = call.arg(1, "overrides", NONE)
    words = [] if is_none(listed) else command_line(vm, listed).with_doubt()
    folders = list(filter(None, [vm.state(_Hydra).folder]))
    return _composed(vm, folders, call.arg(0, "config_name", NONE), words, call.span)


class _ConfigStore(Object):
    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return Native(_store) if name == "store" else UNKNOWN


@intrinsic("hydra.core.config_store.ConfigStore.instance", "hydra.core.config_store.ConfigStore")
def _config_store(vm: Interpreter, call: Call) -> Obj:
    return _ConfigStore()


def _store(vm: Interpreter, call: Call) -> Obj:
    if name := string(call.arg(0, "name")):
        path = posixpath.join(string(call.get(2, "group")) or "", name.removesuffix(".yaml"))
        content = _as_node(created(vm, call.arg(1, "node")), call.span, 0)
        vm.state(_Hydra).stored[path] = Source(content, string(call.get(3, "package")))
    return NONE


def _as_node(value: Obj, span: Span, depth: int) -> Node:
    mapping, items = mapping_of(value), exact_items(value)
    if mapping is not None and not mapping.is_open and depth < DEEPEST:
        return Table(
            {str(k): _as_node(v, span, depth + 1) for k, v in mapping.entries.items()}, span
        )
    if items is not None and depth < DEEPEST:
        return Items([_as_node(item, span, depth + 1) for item in items], span)
    return Leaf(scalar(value), value.origin.span or span)


@intrinsic("hydra.utils.instantiate", "hydra.utils.call")
def _instantiate(vm: Interpreter, call: Call) -> Obj:
    config = call.arg(0, "config")
    if isinstance(config, Either):
        rest = call.without_first()
        return vm.branch_over(config.options, lambda one: _instantiate(vm, rest.with_first(one)))
    if isinstance(config, Const | Unknown):
        return config
    config = created(vm, config)
    if isinstance(config, DictConfig):
        extra = keywords_of(vm, call)
        extra.entries.pop("config", None)
        # Objects are handed over as they are, where merging would turn a dataclass into a node.
        objects = {
            k: v
            for k, v in extra.entries.items()
            if type(v) is not Dictionary and k in call.keywords
        }
        merge_into(
            vm, config, Dictionary(vm, {k: v for k, v in extra.entries.items() if k not in objects})
        )
        config.entries.update(objects)
    return _built(vm, config, call.without_first(), 0)


def _built(vm: Interpreter, node: Obj, call: Call, depth: int) -> Obj:
    inner = Call(call.span)
    if depth > DEEPEST // 4:
        return node
    if (items := exact_items(node)) is not None and any(map(mapping_of, items)):
        return sequence(vm, (_built(vm, item, inner, depth + 1) for item in items))
    if not isinstance(node, DictConfig):
        return node
    entries = node.known()
    if truth(entries.get("_recursive_", TRUE)):
        entries = {key: _built(vm, value, inner, depth + 1) for key, value in entries.items()}
    if "_target_" not in entries:
        plain = DictConfig(vm, node.parent)
        plain.entries.update({**node.entries, **entries})
        return plain
    keywords = {
        k: v for k, v in entries.items() if k not in _RESERVED and not isinstance(v, Mandatory)
    }
    args = call.args or list(exact_items(entries.get("_args_")) or ())
    given = Call(call.span, args, keywords, call.sites, call.more_args, node.is_open)
    target = locate(vm, entries["_target_"], call.span)
    return (
        Bound(target, given) if truth(entries.get("_partial_", FALSE)) else vm.call(target, given)
    )


@intrinsic(*(f"hydra.utils.get_{kind}" for kind in ("class", "method", "object", "static_method")))
def _get_object(vm: Interpreter, call: Call) -> Obj:
    return locate(vm, call.arg(0, "path"), call.span)


@intrinsic("hydra.utils.get_original_cwd")
def _original_cwd(vm: Interpreter, call: Call) -> Obj:
    return Const(vm.command.cwd)


@intrinsic("hydra.utils.to_absolute_path")
def _absolute_path(vm: Interpreter, call: Call) -> Obj:
    return call.arg(0, "path")
