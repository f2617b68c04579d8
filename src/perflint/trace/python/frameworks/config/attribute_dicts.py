"""Dictionaries with attribute access: EasyDict, Munch, addict, Box, ml_collections and yacs."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, ClassVar

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Basis, Const, Origin, Unknown
from perflint.trace.config.words import word_node
from perflint.trace.python.frameworks.config.loaders import loaded, path_in, read_file
from perflint.trace.python.frameworks.options.trees import (
    MAPPING_TYPES,
    AttributeDict,
    Method,
    copied,
    does_nothing,
    keywords_of,
    mapping_of,
    merge_into,
    objects_of,
    set_spelt_path,
)
from perflint.trace.python.machine.objects import NONE, Call, Obj, Object, is_none
from perflint.trace.python.machine.registry import CALLS, CONSTRUCTORS, intrinsic
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import exact_items

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_MOST_BASES = 10


def _merge(vm: Interpreter, node: AttributeDict, call: Call) -> Obj:
    for other in (*call.args[:1], keywords_of(vm, call)):
        merge_into(vm, node, other)
    return NONE


def _itself(vm: Interpreter, node: AttributeDict, call: Call) -> Obj:
    return node


def _as_dict(vm: Interpreter, node: AttributeDict, call: Call) -> Obj:
    return copied(vm, node, None)


class Bunch(AttributeDict):
    methods: ClassVar[dict[str, Method]] = {
        **dict.fromkeys(("to_dict", "toDict"), _as_dict),
        "merge_update": _merge,
    }


class Addict(Bunch):
    """addict makes a node for a missing key, and its `update` is deep."""

    methods: ClassVar[dict[str, Method]] = {
        **Bunch.methods,
        "update": _merge,
        "freeze": does_nothing,
    }

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        found = super().attribute(vm, name, span)
        if found is None:
            self.put(vm, name, found := self.child(vm))
        return found


class ConfigDict(Bunch):
    methods: ClassVar[dict[str, Method]] = {
        **Bunch.methods,
        **dict.fromkeys(("lock", "unlock", "unlocked", "ignore_type"), _itself),
        "update": _merge,
        "get_ref": lambda vm, node, call: node.item(vm, call.arg(0), call.span),
        "copy_and_resolve_references": lambda vm, node, call: node.deep_copy(vm),
    }


def _merge_from_file(vm: Interpreter, node: AttributeDict, call: Call) -> Obj:
    """With fvcore's and Detectron2's `_BASE_`."""
    path = path_in(vm, call.arg(0, "cfg_filename"))
    layers: list[Obj] = []
    while path is not None and len(layers) < _MOST_BASES:
        layers.append(read_file(vm, path, "yaml"))
        mapping = mapping_of(layers[-1])
        if mapping is None or "_BASE_" not in mapping.entries:
            break
        path = path_in(vm, mapping.entries.pop("_BASE_"), os.path.dirname(path))
    else:
        layers.append(Unknown(f"the file merged at line {call.span.line} is not known"))
    for layer in reversed(layers):
        merge_into(vm, node, layer)
    return NONE


def _merge_from_list(vm: Interpreter, node: AttributeDict, call: Call) -> Obj:
    given = call.arg(0, "cfg_list")
    items = () if is_none(given) else exact_items(given)
    if items is None:
        node.invalidate(vm, f"line {call.span.line} overrides it from a list that is not known")
    for key, word in zip((items or ())[::2], (items or ())[1::2], strict=False):
        value = word if isinstance(word, Object) else objects_of(vm, word_node(word, call.span))
        set_spelt_path(vm, node, key, value)
    return NONE


class CfgNode(AttributeDict):
    methods: ClassVar[dict[str, Method]] = {
        **dict.fromkeys(("freeze", "defrost", "set_new_allowed"), does_nothing),
        "clone": lambda vm, node, call: node.deep_copy(vm),
        "dump": lambda vm, node, call: UNKNOWN,
        "merge_from_file": _merge_from_file,
        "merge_from_list": _merge_from_list,
        "merge_from_other_cfg": _merge,
    }


def register(kind: type[AttributeDict], *names: str, takes_keywords: bool = True) -> None:
    """Make a library's class constructible, and fit to be a base of the project's."""

    def construct(vm: Interpreter, call: Call) -> AttributeDict:
        made = kind(vm)
        first = call.arg(0, "init_dict", NONE) if call.args or not takes_keywords else NONE
        if mapping_of(first) is not None:
            merge_into(vm, made, first)
        elif not is_none(first):
            made.update(vm, first, call.span)
        if takes_keywords:
            merge_into(vm, made, keywords_of(vm, call))
        return made

    def extend(vm: Interpreter, instance: Instance, call: Call) -> None:
        instance.base = construct(vm, call)

    kind.types = (*MAPPING_TYPES, "builtins.dict", *names)
    CALLS.update(dict.fromkeys(names, construct))
    CONSTRUCTORS.update(dict.fromkeys(names, extend))


register(
    Bunch,
    *("easydict.EasyDict", "munch.Munch", "munch.munchify", "munch.Munch.fromDict"),
    *("box.Box", "box.ConfigBox", "attrdict.AttrDict", "dotmap.DotMap", "bunch.Bunch"),
)
register(Addict, "addict.Dict")
register(
    ConfigDict,
    *(
        f"ml_collections.{home}{name}"
        for home in ("", "config_dict.", "config_dict.config_dict.")
        for name in ("ConfigDict", "FrozenConfigDict", "create")
    ),
)
register(
    CfgNode,
    *("yacs.config.CfgNode", "fvcore.common.config.CfgNode", "detectron2.config.CfgNode"),
    takes_keywords=False,
)


@intrinsic("yacs.config.CfgNode.load_cfg", "yacs.config.load_cfg")
def _load_cfg(vm: Interpreter, call: Call) -> Obj:
    return copied(vm, loaded(vm, call.arg(0), "yaml"), CfgNode(vm))


@intrinsic("detectron2.config.get_cfg")
def _detectron_defaults(vm: Interpreter, call: Call) -> Obj:
    defaults = CfgNode(vm)
    defaults.invalidate(vm, "it is one of Detectron2's defaults")
    loader = CfgNode(vm)
    loader.invalidate(vm, "it is one of Detectron2's defaults")
    workers = Const(4, Origin(call.span, "DATALOADER.NUM_WORKERS", Basis.DEFAULT))
    loader.set_item(vm, Const("NUM_WORKERS"), workers, call.span)
    defaults.set_item(vm, Const("DATALOADER"), loader, call.span)
    return defaults


@intrinsic("box.Box.from_yaml", "box.Box.from_json", "box.Box.from_toml", "munch.Munch.fromYAML")
def _bunch_from_file(vm: Interpreter, call: Call) -> Obj:
    content = loaded(vm, call.arg(0, "filename"), "", is_path="filename" in call.keywords)
    return copied(vm, content, Bunch(vm))
