"""MMEngine's and mmcv's configs, which are Python files that inherit through `_base_`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, ClassVar

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Unknown
from perflint.trace.config.words import split_assignment, word_node
from perflint.trace.python.frameworks.config.attribute_dicts import register
from perflint.trace.python.frameworks.config.loaders import path_in, read_file
from perflint.trace.python.frameworks.config.runner_files import note_use
from perflint.trace.python.frameworks.options.command_line import command_line
from perflint.trace.python.frameworks.options.trees import (
    AttributeDict,
    Method,
    copied,
    does_nothing,
    keywords_of,
    mapping_of,
    may_descend,
    merge_into,
    objects_of,
    set_path,
)
from perflint.trace.python.machine.frames import Frame, Scope
from perflint.trace.python.machine.objects import NONE, Call, Obj, Object, is_none, string, truth
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.machine.store import MISSING
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.parsing.tree_cache import load_tree
from perflint.trace.python.semantics.containers import Dictionary, Sequence, exact_items
from perflint.trace.python.semantics.imports import Module, Pending

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_DEEPEST_BASE = 12
_MOST_FILES = 200
_HOMES = ("mmengine", "mmengine.config", "mmengine.config.config", "mmcv", "mmcv.utils")


def _merge_from_dict(vm: Interpreter, config: AttributeDict, call: Call) -> Obj:
    """The options are a dictionary, or the `key=value` words that DictAction would parse."""
    options = call.arg(0, "options")
    if mapping := mapping_of(options):
        pairs = list(mapping.known().items())
        is_open = mapping.is_open
    else:
        words = [] if is_none(options) else command_line(vm, options).with_doubt()
        spelt = [parts for word in words if (parts := split_assignment(word))]
        pairs = [(key, objects_of(vm, word_node(word, call.span))) for key, word in spelt]
        is_open = len(spelt) < len(words)
    if is_open:
        config.invalidate(vm, f"line {call.span.line} overrides it with options that are not known")
    for key, value in pairs:
        set_path(vm, config, str(key).split("."), value)
    return NONE


def _update(vm: Interpreter, config: AttributeDict, call: Call) -> Obj:
    for other in (*call.args[:1], keywords_of(vm, call)):
        _override(vm, config, other)
    return NONE


class Config(AttributeDict):
    methods: ClassVar[dict[str, Method]] = {
        "merge_from_dict": _merge_from_dict,
        "merge": _update,
        "update": _update,
        "dump": does_nothing,
        "copy": lambda vm, node, call: node.deep_copy(vm),
        "to_dict": lambda vm, node, call: copied(vm, node, None),
    }

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("filename", "text", "pretty_text") and name not in self.entries:
            return UNKNOWN
        return self if name == "_cfg_dict" else super().attribute(vm, name, span)


register(Config, *(f"{home}.{name}" for home in _HOMES for name in ("Config", "ConfigDict")))


def _override(vm: Interpreter, target: Dictionary, source: Obj) -> None:
    _drop_replaced(vm, target, source, 0)
    merge_into(vm, target, source)


def _drop_replaced(vm: Interpreter, target: Dictionary | None, source: Obj, depth: int) -> None:
    """A mapping with `_delete_=True` replaces the inherited one, and is not merged with it."""
    mapping = mapping_of(source)
    for key, value in list(mapping.entries.items()) if mapping and may_descend(vm, depth) else ():
        if (inner := mapping_of(value)) is None:
            continue
        if truth(inner.entries.pop("_delete_", NONE)) and target is not None:
            vm.store.put(target.entries, key, MISSING)
        _drop_replaced(vm, target and mapping_of(target.entries.get(key)), inner, depth + 1)


class ConfigLoader:
    def __init__(self, vm: Interpreter) -> None:
        self.vm = vm
        self.chain: list[str] = []
        self.loaded: list[str] = []

    def load(self, path: str | None) -> Obj:
        vm = self.vm
        endless = (
            path in self.chain or len(self.chain) > _DEEPEST_BASE or len(self.loaded) > _MOST_FILES
        )
        if path is None or endless or not vm.files.is_file(path):
            return Unknown("the config file is not known; name the job under `jobs`")
        if not vm.partial:
            note_use(path, vm.tracing)
        self.chain.append(path)
        self.loaded.append(path)
        config = Config(vm)
        own = self._run(path, config) if path.endswith(".py") else self._read(path, config)
        _override(vm, config, own)
        self.chain.pop()
        return config

    def _inherit(self, config: Config, named: Obj, folder: str) -> None:
        bases = [self.load(self._path(name, folder)) for name in exact_items(named) or (named,)]
        # No two bases may set the same key, so one that was not found hides nothing in the others.
        for base in sorted(bases, key=lambda base: isinstance(base, Config)):
            if isinstance(base, Config):
                config.entries.update(base.entries)
            else:
                merge_into(self.vm, config, base)

    def _path(self, name: Obj, folder: str) -> str | None:
        package, separator, rest = (string(name) or "").partition("::")
        if not separator:
            return path_in(self.vm, name, folder)
        return next(iter(self.vm.files.find(os.path.join(package, ".mim", "configs", rest))), None)

    def _read(self, path: str, config: Config) -> Obj:
        own = read_file(self.vm, path, "")
        if (mapping := mapping_of(own)) and "_base_" in mapping.entries:
            self._inherit(config, mapping.entries.pop("_base_"), os.path.dirname(path))
        return own

    def _run(self, path: str, config: Config) -> Obj:
        vm, tree = self.vm, load_tree(path, self.vm.files)
        if tree is None:
            return Unknown(f"{os.path.basename(path)} could not be read")
        module = Module("config", path, Scope(vm.store.slots()))
        names = module.scope.names
        with vm.entering(Frame(module, module.scope, tree)):
            for node in tree:
                vm.execute((node,))
                if isinstance(node, syntax.Assign) and queries.path_of(node.targets[0]) == (
                    "_base_",
                ):
                    self._inherit(config, names["_base_"], os.path.dirname(path))
                    names["_base_"] = config
        own = Dictionary(vm)
        for name, value in _public_names(vm, module, set()).items():
            own.entries[name] = _without_braces(vm, value, 0)
        return own


def _public_names(vm: Interpreter, module: Module, seen: set[Module]) -> dict[str, Obj]:
    """With those that the newer style inherits through `from .base import *`."""
    seen.add(module)
    names: dict[str, Obj] = {}
    for star in module.stars:
        base = star.resolve(vm) if isinstance(star, Pending) else star
        if isinstance(base, Module) and base not in seen:
            names.update(_public_names(vm, base, seen))
    own = {name: module.own(vm, name) for name in module.scope.names if not name.startswith("_")}
    names.update({n: value for n, value in own.items() if value and not isinstance(value, Module)})
    return names


def _without_braces(vm: Interpreter, value: Obj, depth: int) -> Obj:
    """To Python, `{{_base_.workers}}` is a set in a set."""
    items = exact_items(value)
    if isinstance(value, Sequence) and value.kind == "set" and items and len(items) == 1:
        return (exact_items(items[0]) or (value,))[0]
    if type(value) is Dictionary and may_descend(vm, depth):
        entries = {
            key: _without_braces(vm, entry, depth + 1) for key, entry in value.entries.items()
        }
        return Dictionary(vm, entries)
    return value


@intrinsic(*(f"{home}.Config.fromfile" for home in _HOMES))
def _from_file(vm: Interpreter, call: Call) -> Obj:
    loader = ConfigLoader(vm)
    config = loader.load(path_in(vm, call.arg(0, "filename")))
    vm.tracing.launched.update(loader.loaded)
    if isinstance(config, Object):
        return config
    unknown = Config(vm)
    merge_into(vm, unknown, config)
    return unknown
