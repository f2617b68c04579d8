"""YAML, JSON and TOML files that the code loads."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, OneOf, Unknown
from perflint.trace.config.nodes import Node
from perflint.trace.config.read import read_documents
from perflint.trace.config.words import word_node
from perflint.trace.python.domains.data import loading
from perflint.trace.python.frameworks.options.trees import copied, objects_of
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Either,
    Native,
    Obj,
    Object,
    merge,
    options_of,
    string,
)
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.containers import Dictionary, sequence
from perflint.trace.python.semantics.externals import construct

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

# A larger file is data, such as annotations or a vocabulary, and holds no settings.
LARGEST_CONFIG_BYTES = 256 * 1024
_YAML_HOMES = ("yaml", "ruamel.yaml", "ruamel_yaml", "oyaml")
_YAML_LOADS = ("load", "safe_load", "full_load", "unsafe_load")


def path_in(vm: Interpreter, value: Obj, folder: str = "") -> str | None:
    """The absolute path of a path or an open file, whether or not it exists; None if unknown."""
    path = loading.path_in(value)
    spelt = string(path)
    if spelt is None:
        return None
    found = None if folder else text.project_path(vm, path)
    return found or os.path.normpath(os.path.join(folder or vm.cwd, spelt))


def read_nodes(vm: Interpreter, path: str | None, syntax: str) -> list[Node] | Unknown:
    documents = _documents(vm, path, syntax)
    if not isinstance(documents, Unknown) and syntax != "flags":
        vm.stated.note_config(path)
    elif syntax != "json":  # which is mostly data
        vm.stated.note_config(None)
    return documents


def _documents(vm: Interpreter, path: str | None, syntax: str) -> list[Node] | Unknown:
    if path is None:
        return Unknown("it is in a config file whose path is not known")
    name = os.path.basename(path)
    if not vm.files.is_file(path):
        return Unknown(f"{name} was not found in the project")
    size = vm.files.size(path, vm.cwd)
    if size and (size.bytes or 0) > LARGEST_CONFIG_BYTES:
        return Unknown(f"{name} is too large to be read as a config")
    documents = read_documents(path, vm.files, syntax)
    return Unknown(f"{name} could not be read") if path in vm.files.skipped else documents


def read_file(vm: Interpreter, path: str | None, syntax: str) -> Obj:
    documents = read_nodes(vm, path, syntax)
    if isinstance(documents, Unknown):
        return documents
    return objects_of(vm, documents[0]) if documents else NONE


def loaded(vm: Interpreter, source: Obj, syntax: str, is_path: bool = False) -> Obj:
    """The content of an open file, of what was read from one, of a path, or of a short text."""
    path = source.path if isinstance(source, loading.OpenFile) else source
    if isinstance(path, Either | OneOf):
        is_path = is_path or path is not source
        return merge(loaded(vm, option, syntax, is_path) for option in options_of(path))
    if is_path or not isinstance(source, Const):
        return read_file(vm, path_in(vm, source), syntax)
    if ": " in str(source.value) and not str(source.value).startswith("{"):
        return Unknown("YAML written inside the code is not read")
    return objects_of(vm, word_node(source, vm.span((1, 1, 1, 1))))


@intrinsic(*(f"{home}.{name}" for home in _YAML_HOMES for name in _YAML_LOADS))
def _load_yaml(vm: Interpreter, call: Call) -> Obj:
    return loaded(vm, call.arg(0, "stream"), "yaml")


@intrinsic(*(f"{home}.{name}_all" for home in _YAML_HOMES for name in _YAML_LOADS))
def _load_every_document(vm: Interpreter, call: Call) -> Obj:
    documents = read_nodes(vm, path_in(vm, call.arg(0, "stream")), "yaml")
    if isinstance(documents, Unknown):
        return documents
    return sequence(vm, (objects_of(vm, document) for document in documents))


class _RuamelYaml(Object):
    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "load":
            return Native(partial(_load_path, "yaml"))
        return Native(_load_every_document) if name == "load_all" else UNKNOWN


@intrinsic("ruamel.yaml.YAML", "ruamel_yaml.YAML")
def _ruamel(vm: Interpreter, call: Call) -> Obj:
    return _RuamelYaml()


def _load_path(syntax: str, vm: Interpreter, call: Call) -> Obj:
    return loaded(vm, call.arg(0), syntax, is_path=True)


intrinsic(
    *(
        f"{home}.{name}"
        for home in ("tomllib", "tomli", "toml", "tomlkit")
        for name in ("load", "loads")
    ),
    "tomlkit.parse",
)(partial(_load_path, "toml"))


class _Dumped(Object):
    """The text of a dictionary. Loading it again is a common way to copy one."""

    def __init__(self, content: Obj) -> None:
        self.content = content

    def is_certain(self) -> bool:
        return False


@intrinsic("json.dumps")
def _dump_json(vm: Interpreter, call: Call) -> Obj:
    content = call.arg(0, "obj")
    is_settings = isinstance(content, Dictionary) and content.data is None and not vm.passes
    return _Dumped(content) if is_settings else construct(vm, "json.dumps", call)


def _hooked(vm: Interpreter, content: Obj, call: Call) -> Obj:
    hook = call.keywords.get("object_hook")
    if hook is None or not isinstance(content, Dictionary):
        return content
    entries = {key: _hooked(vm, entry, call) for key, entry in content.entries.items()}
    return vm.call(hook, Call(call.span, [Dictionary(vm, entries)]))


def _load_json(name: str, vm: Interpreter, call: Call) -> Obj:
    """JSON is settings if it is a small table, and otherwise data, which the model weighs."""
    source = call.arg(0, "fp")
    if isinstance(source, loading.OpenFile):
        size = loading.size_of(vm, source.path)
        if size is None or size.source != "declared":
            content = loaded(vm, source, "json")
            if all(isinstance(option, Dictionary) for option in options_of(content)):
                return _hooked(vm, content, call)
    elif isinstance(source, _Dumped):
        return _hooked(vm, copied(vm, source.content, None), call)
    return construct(vm, name, call)


for _name in ("json.load", "json.loads"):
    intrinsic(_name)(partial(_load_json, _name))
