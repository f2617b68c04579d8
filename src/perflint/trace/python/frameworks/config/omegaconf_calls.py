"""The functions of OmegaConf."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, Value
from perflint.trace.config.hydra.interpolation import keys_of
from perflint.trace.config.words import split_assignment, word_node
from perflint.trace.python.frameworks.config.loaders import loaded
from perflint.trace.python.frameworks.config.omega_nodes import DictConfig, Resolving
from perflint.trace.python.frameworks.options.command_line import command_line
from perflint.trace.python.frameworks.options.trees import (
    Mandatory,
    copied,
    get_path,
    merge_into,
    objects_of,
    set_path,
    set_spelt_path,
)
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Obj,
    Object,
    boolean,
    is_none,
    string,
    truth,
)
from perflint.trace.python.machine.registry import intrinsic, intrinsic_value
from perflint.trace.python.semantics.containers import Sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def _methods(*names: str) -> list[str]:
    return [f"omegaconf.{home}OmegaConf.{name}" for name in names for home in ("", "omegaconf.")]


def created(vm: Interpreter, content: Obj) -> Obj:
    if isinstance(content, Sequence):
        return copied(vm, content, DictConfig(vm))
    if isinstance(content, DictConfig):
        return content.deep_copy(vm)
    config = DictConfig(vm)
    merge_into(vm, config, content)
    return config


@intrinsic(*_methods("create", "structured"), "omegaconf.DictConfig", "omegaconf.ListConfig")
def _create(vm: Interpreter, call: Call) -> Obj:
    content = call.arg(0, "obj", call.keywords.get("content", NONE))
    if string(content) is not None:
        return created(vm, loaded(vm, content, "yaml"))
    return created(vm, content)


@intrinsic(*_methods("load"))
def _load(vm: Interpreter, call: Call) -> Obj:
    return created(vm, loaded(vm, call.arg(0, "file_"), "yaml", is_path=True))


@intrinsic(*_methods("merge", "unsafe_merge"))
def _merge(vm: Interpreter, call: Call) -> Obj:
    config = created(vm, call.arg(0))
    if isinstance(config, DictConfig):
        for other in [*call.args[1:], *([UNKNOWN] if call.more_args else [])]:
            merge_into(vm, config, other)
    return config


def apply_dotlist(vm: Interpreter, config: DictConfig, words: list[Value], span: Span) -> Obj:
    for word in words:
        if parts := split_assignment(word):
            set_path(vm, config, keys_of(parts[0]), objects_of(vm, word_node(parts[1], span)))
        elif not isinstance(word, Const):
            config.invalidate(vm, "an argument that is not known may override it")
    return config


@intrinsic(*_methods("from_dotlist", "from_cli"))
def _from_words(vm: Interpreter, call: Call) -> Obj:
    given = call.arg(0, "dotlist", call.keywords.get("args_list", NONE))
    return apply_dotlist(vm, DictConfig(vm), command_line(vm, given).with_doubt(), call.span)


@intrinsic(*_methods("to_container"))
def _to_container(vm: Interpreter, call: Call) -> Obj:
    resolve = truth(call.arg(None, "resolve", NONE)) is not False
    return copied(vm, call.arg(0, "cfg"), None, resolve)


@intrinsic(*_methods("to_object"))
def _to_object(vm: Interpreter, call: Call) -> Obj:
    """A node answers to both keys and attributes, so it stands for a dict or a dataclass."""
    return created(vm, call.arg(0, "cfg"))


@intrinsic(*_methods("resolve"))
def _resolve(vm: Interpreter, call: Call) -> Obj:
    config = call.arg(0, "cfg")
    if isinstance(config, DictConfig):
        merge_into(vm, config, copied(vm, config, None, resolve=True))
    return NONE


@intrinsic(*_methods("select"))
def _select(vm: Interpreter, call: Call) -> Obj:
    key = string(call.arg(1, "key"))
    found = UNKNOWN if key is None else get_path(call.arg(0, "cfg"), keys_of(key))
    absent = found is None or isinstance(found, Mandatory)
    return call.arg(None, "default", NONE) if absent else found or UNKNOWN


@intrinsic(*_methods("update"))
def _update(vm: Interpreter, call: Call) -> Obj:
    config = call.arg(0, "cfg")
    if isinstance(config, DictConfig):
        set_spelt_path(vm, config, call.arg(1, "key"), call.arg(2, "value", NONE))
    return NONE


@intrinsic(*_methods("is_config", "is_dict"))
def _is_config(vm: Interpreter, call: Call) -> Obj:
    value = call.arg(0, "obj")
    certain = isinstance(value, Const) or (isinstance(value, Object) and value.is_certain())
    return boolean(isinstance(value, DictConfig) if certain else None)


@intrinsic(*_methods("register_new_resolver", "register_resolver"))
def _register(vm: Interpreter, call: Call) -> Obj:
    resolver = call.arg(1, "resolver")
    if (name := string(call.arg(0, "name"))) and not is_none(resolver):
        vm.state(Resolving).resolvers[name] = resolver
    return NONE


@intrinsic("omegaconf.II")
def _interpolation(vm: Interpreter, call: Call) -> Obj:
    key = call.arg(0)
    return Const(f"${{{key.value}}}", key.origin) if isinstance(key, Const) else Unknown()


@intrinsic("omegaconf.SI")
def _string_interpolation(vm: Interpreter, call: Call) -> Obj:
    return call.arg(0)


@intrinsic_value("omegaconf.MISSING")
def _missing(vm: Interpreter, span: Span) -> Obj:
    return Mandatory("it is MISSING and was not given")
