"""The settings that a command is given: its flags, its overrides and the configs that it names."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from perflint.core.command import Command, Setting
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, Value, labelled, number_of, text_of
from perflint.models.stated import has_word, plain, stated_names
from perflint.project.files import Files
from perflint.trace.config.hydra import defaults
from perflint.trace.config.hydra.overrides import parse_override
from perflint.trace.config.nodes import Items, Leaf, Node, Table, node_at
from perflint.trace.config.read import read_config
from perflint.trace.config.words import split_assignment, typed
from perflint.trace.context import Tracing

Key: TypeAlias = tuple[str, ...]  # each part in its plain spelling
PythonReader: TypeAlias = Callable[[str], Mapping[str, Value]]
_SUFFIXES = (".yaml", ".yml", ".toml", ".json")
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")
_KEY = re.compile(r"[-+]{0,2}[A-Za-z_][\w.@/-]*")
_DOTTED = re.compile(r"[A-Za-z_]\w*(\.\w+)+|[A-Z_]{4,}")
_REFERENCE = re.compile(r"\$\{([\w.]+)\}")
_MOST_INHERITED = 10


class Stated(NamedTuple):
    key: Key
    setting: Setting
    on_line: bool = False  # on the command line, which outranks any config


@dataclass(slots=True)
class Given:
    entries: dict[Key, Stated] = field(default_factory=dict)

    def put(self, stated: Stated) -> None:
        """An override may leave out sections of its key, such as `init_args`."""
        if stated.on_line:
            for key in [key for key in self.entries if abbreviates(stated.key, key)]:
                self.entries[key] = stated._replace(key=key)
        self.entries[stated.key] = stated

    def find(self, dotted: str) -> Setting | None:
        found = self.entries.get(key_of(dotted))
        return found.setting if found else None

    def neighbours(self, key: Key) -> Iterator[str]:
        """The other names in a key's own section."""
        return (other[-1] for other in self.entries if other[:-1] == key[:-1] and other != key)


def key_of(dotted: str) -> Key:
    return tuple(map(plain, dotted.split(".")))


def abbreviates(short: Key, whole: Key) -> bool:
    rest = iter(whole)
    return short[-1] == whole[-1] and all(part in rest for part in short)


def settings_of(
    command: Command,
    files: Files,
    loaded: Sequence[str] = (),
    known: Iterable[Stated] = (),
    python: PythonReader | None = None,
) -> Given:
    """After inheritance and overrides.

    A program that was followed in part has `loaded` some configs, and made `known` values of them.
    """
    given, named = Given(), list(named_configs(command, files))
    reader = _Reader(command, files, python)

    def read(paths: Iterable[str]) -> None:
        for key, value in (entry for path in paths for entry in reader.values(path)):
            given.put(Stated(key, Setting(value.origin.label, value, value.origin.span)))

    read(sorted(loaded, key=named.__contains__))
    for stated in known:
        given.put(stated)
    read(path for path in named if path not in loaded)
    for stated in flags_of(command).entries.values():
        given.put(stated)
    for key, stated in given.entries.items():
        reference = _REFERENCE.fullmatch(text_of(stated.setting.value) or "")
        if reference and (target := given.find(reference[1])):
            given.entries[key] = stated._replace(setting=target)
    return given


def flags_of(command: Command) -> Given:
    """Only what the command line itself sets."""
    given = Given()
    for name, value in _on_line(command.argv[1:]):
        if name:
            setting = Setting(name, labelled(typed(value), name), value.origin.span or command.span)
            given.put(Stated(key_of(name), setting, on_line=True))
    return given


def named_configs(command: Command, files: Files) -> Iterator[str]:
    names, line = stated_names().configs, list(_on_line(command.argv[1:]))
    folders = [text_of(v) or "" for name, v in line if plain(name) in ("config_path", "config_dir")]
    for name, value in line:
        spelt = text_of(value) or ""
        if plain(name) in ("config_name", "cn"):
            stem = os.path.join(*folders[-1:], re.sub(r"\.ya?ml$", "", spelt))
            spelt = f"{stem}.yaml"
        is_data = spelt.endswith(".json") and name and not has_word(name, names.flags)
        is_config = spelt.endswith(_SUFFIXES) and not is_data
        is_config |= spelt.endswith(".py") and has_word(name or os.path.dirname(spelt), names.flags)
        if is_config and not has_word(name, names.outputs):
            path = _locate(spelt, command.cwd, files)
            if path and (not path.endswith(".json") or files.head(path).lstrip()[:1] == "{"):
                yield path


def _on_line(words: Sequence[Value]) -> Iterator[tuple[str, Value]]:
    """Each value with its flag or key; a positional one has none."""
    name = ""
    for word, following in pairwise([*words, UNKNOWN]):
        text, pair = text_of(word) or "", split_assignment(word)
        if pair and _KEY.fullmatch(pair[0]):
            name = ""
            yield pair[0].lstrip("+"), pair[1]
        elif _FLAG.fullmatch(text) or _is_bare_key(text, following):
            name = text
        else:
            yield name, word
            name = ""


def _is_bare_key(text: str, following: Value) -> bool:
    """As in `DATA.WORKERS 8` or `data_num_workers 8`."""
    if _DOTTED.fullmatch(text):
        return not text.endswith((*_SUFFIXES, ".py"))
    return "_" in text and text.isidentifier() and number_of(following) is not None


def _locate(spelt: str, folder: str, files: Files) -> str | None:
    for base in (folder, files.root):
        if files.is_file(path := os.path.normpath(os.path.join(base, spelt))):
            return path
    matches = files.find(re.sub(r"^(\.*/)+", "", spelt))
    return matches[0] if len(matches) == 1 else None


def python_reader(command: Command, tracing: Tracing) -> PythonReader:
    """Gives the globals of a config that is written in Python, with dotted keys."""
    return cache(lambda path: tracing.languages.python_settings(path, command, tracing))


class _Reader(NamedTuple):
    command: Command
    files: Files
    python: PythonReader | None

    def values(self, path: str, depth: int = 0) -> Iterator[tuple[Key, Value]]:
        """A config's values, after those of the files that it extends."""
        own, inherits = list(self._own(path)), stated_names().configs.inherits
        for key, value in own if depth < _MOST_INHERITED else ():
            spelt = text_of(value) or ""
            if key[0] in inherits and spelt.endswith((*_SUFFIXES, ".py")):
                base = _locate(spelt, os.path.dirname(path), self.files)
                yield from self.values(base, depth + 1) if base and base != path else ()
        yield from own

    def _own(self, path: str) -> Iterable[tuple[Key, Value]]:
        if path.endswith(".py"):
            found = self.python(path) if self.python else {}
            return ((key_of(name), value) for name, value in found.items())
        tree = read_config(path, self.files)
        if isinstance(node_at(tree, "defaults"), Items):
            return _composed(path, self.command, self.files)
        return _leaves(tree, ()) if isinstance(tree, Table) else ()


def _composed(path: str, command: Command, files: Files) -> Iterator[tuple[Key, Value]]:
    top, (folder, name) = Span(path, 1, 1, 1, 1), os.path.split(path)
    words = (word for word in command.argv[1:] if isinstance(word, Const))
    overrides = [each for word in words if (each := parse_override(word, top))]
    repository = defaults.Repository(files, [folder])
    for layer in defaults.compose(repository, name, overrides, top, legacy=False).layers:
        for key, value in _leaves(layer.content, tuple(map(plain, layer.package))):
            yield key, Unknown(layer.doubt, value.origin) if layer.doubt else value


def _leaves(node: Node, key: Key) -> Iterator[tuple[Key, Value]]:
    if isinstance(node, Leaf):
        yield key or ("",), node.value
    elif isinstance(node, Table):
        for name, entry in node.entries.items():
            yield from _leaves(entry, (*key, *key_of(name)))
    else:
        for position, item in enumerate(node.items):
            yield from _leaves(item, (*key, str(position)))
