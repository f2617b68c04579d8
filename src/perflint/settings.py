"""A project's settings: `[tool.perflint]` in pyproject.toml, or perflint.toml."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from perflint.core.data import Size
from perflint.core.errors import PerflintError
from perflint.core.finding import Severity
from perflint.core.own_files import read_own_file, shown_path
from perflint.core.spelling import suggestion
from perflint.core.units import parse_count, parse_size
from perflint.core.values import Const, Origin

SETTINGS_FILES = ("perflint.toml", "pyproject.toml")
_SIZE_FIELDS = ("size", "records", "nodes", "edges")


@dataclass(frozen=True, slots=True)
class Settings:
    """Paths are absolute. Patterns, and the keys of `sizes`, are relative to `root`."""

    root: str  # the settings file's folder; without one, the top of the project
    path: str | None = None  # the settings file
    hardware: tuple[str, ...] = ()  # "live", machines' names, or profiles relative to `root`
    select: tuple[str, ...] = ()  # codes, their prefixes or rule names; empty selects every rule
    ignore: tuple[str, ...] = ()
    per_path_ignores: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    exclude: tuple[str, ...] = ()  # patterns as in .gitignore
    jobs: tuple[Const, ...] = ()  # each origin's span is the text between the quotes
    models: tuple[str, ...] = ()
    sizes: Mapping[str, Size] = field(default_factory=dict)
    fail_on: Severity = Severity.WARNING
    fail_on_incomplete: bool = False
    baseline: str | None = None


class _Invalid(Exception):
    """What is wrong with one setting."""


def load_settings(start_dir: str, explicit_path: str | None = None) -> Settings:
    """The settings that govern a folder: the nearest at or above it, within its repository."""
    if explicit_path is not None:
        path = os.path.abspath(explicit_path)
        settings = _read(path)
        if settings is None:
            raise PerflintError(f"{shown_path(path)}: there is no [tool.perflint] table")
        return settings
    folders = list(_folders_up(os.path.abspath(start_dir)))
    for folder in folders:
        for name in SETTINGS_FILES:
            path = os.path.join(folder, name)
            if os.path.isfile(path) and (settings := _read(path)):
                return settings
    return Settings(root=_project_top(folders))


def _folders_up(folder: str) -> Iterator[str]:
    yield folder
    while not os.path.isdir(os.path.join(folder, ".git")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
        yield folder


def _project_top(folders: list[str]) -> str:
    for marker in (".git", "pyproject.toml"):
        for folder in folders:
            if os.path.exists(os.path.join(folder, marker)):
                return folder
    return folders[0]


def _read(path: str) -> Settings | None:
    text = read_own_file(path)
    shared = os.path.basename(path) == "pyproject.toml"
    if shared and "perflint" not in text:
        return None  # a broken file that holds nothing of ours is no reason to stop
    try:
        table = _own_table(_parse_toml(text), shared)
        return None if table is None else _Reader(path, text).settings(table)
    except _Invalid as error:
        raise PerflintError(f"{shown_path(path)}: {error}") from error


def _parse_toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except ValueError as error:
        if "\xa0" in text:  # no-break spaces come with text that is copied from a web page
            return _parse_toml(text.replace("\xa0", " "))
        raise _Invalid(f"not valid TOML: {error}") from error
    except RecursionError as error:
        raise _Invalid("not valid TOML: nested too deeply") from error


def _own_table(document: dict[str, Any], shared: bool) -> dict[str, Any] | None:
    """People paste the `[tool.perflint]` header into perflint.toml too."""
    tools = document.get("tool")
    if not isinstance(tools, dict) or "perflint" not in tools:
        return None if shared else document
    table = _table("tool.perflint", tools["perflint"])
    return table if shared else {k: v for k, v in document.items() if k != "tool"} | table


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._root = os.path.dirname(path)
        self._text = text

    def settings(self, table: dict[str, Any]) -> Settings:
        readers: dict[str, Callable[[str, Any], Any]] = {
            "hardware": _machines,
            "select": _selectors,
            "ignore": _selectors,
            "per-path-ignores": _per_path_ignores,
            "exclude": _texts,
            "jobs": self._jobs,
            "models": lambda key, value: tuple(map(self._absolute, _texts(key, value))),
            "sizes": _sizes,
            "fail-on": _severity,
            "fail-on-incomplete": _switch,
            "baseline": lambda key, value: self._absolute(_text(key, value)),
        }
        fields: dict[str, Any] = {}
        for key, value in table.items():
            reader = readers.get(key.replace("_", "-"))
            if reader is None:
                raise _Invalid(f"unknown setting `{key}`; {suggestion(key, readers)}")
            name = key.replace("-", "_")
            if name in fields:
                raise _Invalid(f"`{key}` is given twice")
            fields[name] = reader(key, value)
        return Settings(root=self._root, path=self._path, **fields)

    def _absolute(self, path: str) -> str:
        path = os.path.expanduser(path.replace("\\", "/"))
        return os.path.normpath(os.path.join(self._root, path))

    def _jobs(self, key: str, value: object) -> tuple[Const, ...]:
        from perflint.core.reading.toml_places import TomlPlaces

        places = TomlPlaces(self._path, self._text.replace("\xa0", " ")).values
        at = ("tool", "perflint", key) if ("tool", "perflint", key) in places else (key,)
        return tuple(
            Const(line, Origin(places.get((*at, index)) or places.get(at), "jobs"))
            for index, line in enumerate(_texts(key, value))
        )


def _wrong(key: str, wanted: str, value: object) -> _Invalid:
    given = "a list" if isinstance(value, list) else "a table" if isinstance(value, dict) else ""
    return _Invalid(f"`{key}` must be {wanted}, not {given or repr(value)}")


def _text(key: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise _wrong(key, "text in quotes", value)
    return value.strip()


def _switch(key: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise _wrong(key, "true or false", value)
    return value


def _texts(key: str, value: object) -> tuple[str, ...]:
    """One text may stand for a list of one."""
    items: list[Any] = value if isinstance(value, list) else [value]
    for item in items:
        if not isinstance(item, str) or "\0" in item:
            raise _wrong(key, "a list of texts in quotes", item)
    return tuple(item for item in items if item.strip())


def _machines(key: str, value: object) -> tuple[str, ...]:
    names = value if isinstance(value, list) else [value]
    if not names:
        raise _Invalid(f"`{key}` is empty; name a machine, or leave the setting out")
    return tuple(_text(key, name) for name in names)


def _table(key: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _wrong(key, "a table", value)
    return value


def split_selectors(texts: tuple[str, ...]) -> tuple[str, ...]:
    """Each word of ("CPU001, GC", "MEM")."""
    return tuple(word for text in texts for word in text.replace(",", " ").split())


def _selectors(key: str, value: object) -> tuple[str, ...]:
    return split_selectors(_texts(key, value))


def _per_path_ignores(key: str, value: object) -> dict[str, tuple[str, ...]]:
    return {
        pattern: _selectors(f'{key}."{pattern}"', codes)
        for pattern, codes in _table(key, value).items()
    }


def _severity(key: str, value: object) -> Severity:
    names = {str(severity): severity for severity in Severity}
    word = _text(key, value).lower()
    if word not in names:
        raise _Invalid(f"`{key}` cannot be `{word}`; {suggestion(word, names)}")
    return names[word]


def _sizes(key: str, value: object) -> dict[str, Size]:
    return {
        spelt.replace("\\", "/"): _size(f'{key}."{spelt}"', entry)
        for spelt, entry in _table(key, value).items()
    }


def _size(key: str, entry: object) -> Size:
    """A size alone may stand for `{ size = ... }`."""
    fields = entry if isinstance(entry, dict) else {"size": entry}
    if not fields:
        raise _Invalid(f"`{key}` is empty; give one of {', '.join(_SIZE_FIELDS)}")
    numbers = {}
    for name, value in fields.items():
        if name not in _SIZE_FIELDS:
            hint = suggestion(name, _SIZE_FIELDS)
            if isinstance(value, dict):
                hint = "put a path that holds a dot in quotes"
            raise _Invalid(f"unknown key `{name}` in {key}; {hint}")
        number = parse_size(value) if name == "size" else parse_count(value)
        if number is None:
            wanted = 'a size such as "40 GiB"' if name == "size" else "a whole number"
            raise _wrong(f"{key}.{name}", wanted, value)
        numbers["bytes" if name == "size" else name] = number
    get = numbers.get
    return Size(get("bytes"), get("records"), get("nodes"), get("edges"), source="declared")
