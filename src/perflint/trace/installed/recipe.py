"""A framework's settings in one job, and the counts that its model makes of them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property

from perflint.core.arithmetic import calculate
from perflint.core.command import Command, Setting
from perflint.core.values import (
    Basis,
    Const,
    OneOf,
    Origin,
    Unknown,
    Value,
    join,
    number_of,
    text_of,
    with_origin,
)
from perflint.models.framework import OPERAND, Conditions, Count, Program
from perflint.project.files import Files
from perflint.trace.config.words import split_assignment
from perflint.trace.readings import apply, read_hardware
from perflint.trace.stated.given import Given, flags_of, key_of, named_configs, settings_of

_SUFFIXES = (".yaml", ".yml", ".json", ".toml")


class Recipe:
    """The command's first word stands for the whole of the program's name."""

    def __init__(self, program: Program, command: Command, files: Files) -> None:
        self.program, self.command, self._files = program, command, files
        self._line = flags_of(command)
        self._configs = list(self._config_words())
        # Files that the model does not name, such as a data set's or DeepSpeed's, set nothing.
        places = {place for place, _ in self._configs}
        self._reading = replace(
            command,
            argv=tuple(
                Const("") if place not in places and _is_file_name(each) else each
                for place, each in enumerate(command.argv)
            ),
        )

    @cached_property
    def _given(self) -> Given:
        given = settings_of(self._reading, self._files)
        for stated in self._line.entries.values():
            given.put(stated)
        return given

    @cached_property
    def _doubt(self) -> str:
        """Why a key that was not seen may be set all the same."""
        if self.command.argv_open:
            return "arguments that could not be read may set it"
        read = [
            p for p in named_configs(self._reading, self._files) if p not in self._files.skipped
        ]
        stems = {_stem(path) for path in read}
        for _, value in self._configs:
            spelt = text_of(value)
            if spelt is None:
                return "the config is not known"
            if _stem(spelt) not in stems and not _matches(spelt, self.program.own_configs):
                return f"the config `{spelt}` is not in the project, or cannot be read"
        return ""

    def find(self, key: str) -> Setting | None:
        """A key that is given, and is not null."""
        setting = self._given.find(key)
        is_null = setting and isinstance(setting.value, Const) and setting.value.value is None
        return None if is_null else setting

    def variables(self) -> Iterator[Setting]:
        section = key_of(self.program.variables)
        for key, (_, setting, _) in self._given.entries.items() if self.program.variables else ():
            if key[:-1] == section and (text := text_of(setting.value)) is not None:
                name = setting.name.rpartition(".")[2]
                yield Setting(name, Const(text, setting.value.origin), setting.site)

    def holds(self, when: Conditions, unless: Conditions | None = None) -> bool:
        return all(map(self._has, when.items())) and not any(map(self._has, (unless or {}).items()))

    def count(self, sources: Iterable[Count], title: str = "") -> Setting | None:
        """A default is named after the key that would replace it, and labelled with `title`."""
        sources = tuple(sources)
        for source in sources:
            if self.holds(source.when, source.unless) and (found := self._read(source)):
                value = self._worked_out(found.value, source)
                if found.site is not None:
                    return found._replace(value=value)
                name = next((k for each in sources for k in (*each.key, *each.flag)), found.name)
                origin = value.origin
                if origin.span is None or source.env:
                    label = origin.label if source.hardware else f"{title}'s default"
                    origin = Origin(None, label, Basis.DEFAULT, (origin,), origin.traits)
                return Setting(name, with_origin(value, origin), origin.span)
        return None

    def _has(self, condition: tuple[str, tuple[str | bool | int, ...]]) -> bool:
        name, values = condition
        if name.startswith("$"):
            setting = self.command.env.variables.get(name[1:])
        else:
            setting = self.find(name)
        if setting is None:
            return False
        return _matches((text_of(setting.value) or "").lower(), (str(v).lower() for v in values))

    def _read(self, source: Count) -> Setting | None:
        if source.const is not None:
            return Setting("", Const(source.const))
        if source.hardware:
            return Setting("", read_hardware(source.hardware, self.command.resources))
        if source.env:
            return self.command.env.variables.get(source.env)
        for flag in source.flag:
            if setting := self._line.find(flag):
                return setting
        for key in source.key:
            if setting := self._listed(key) if source.items else self.find(key):
                return setting
        if (source.key or self.command.argv_open) and self._doubt:
            return Setting((*source.key, *source.flag)[0], Unknown(self._doubt), self.command.span)
        return None

    def _listed(self, key: str) -> Setting | None:
        """The number of devices in `0,1`, `[0, 1]` or a config's list."""
        section = key_of(key)
        items = [e.setting for k, e in self._given.entries.items() if k[:-1] == section]
        setting = self.find(key) or next(iter(items), None)
        if setting is None or (text := text_of(setting.value)) is None:
            return setting
        count = len(re.findall(r"\d+", text)) if self.find(key) else len(items)
        origin = setting.value.origin._replace(label=key, editable=False)
        return Setting(key, Const(max(1, count), origin), setting.site)

    def _worked_out(self, value: Value, source: Count) -> Value:
        if reading := source.words.get(text_of(value) or ""):
            read = read_hardware(reading, self.command.resources)
            origin = value.origin._replace(parents=(read.origin,), traits=read.origin.traits)
            value = with_origin(read, origin)
        value = _as_number(value)
        for factor in filter(None, (self.count([each]) for each in source.times)):
            if number_of(value) == 1:
                value = factor.value
            elif number_of(factor.value) != 1:
                value = calculate("*", value, factor.value, _fixed(value, factor.value))
        if (divisor := self.count(source.over)) and number_of(divisor.value) not in (0, 1):
            value = apply("max", calculate("//", value, divisor.value, _fixed(value)), 1)
        if (most := self.count(source.at_most)) and number_of(most.value) != 0:
            value = calculate("min", value, most.value, value.origin)
        return value

    def _config_words(self) -> Iterator[tuple[int, Value]]:
        """The place of each word that names a config, and the name in it."""
        flags, flag = {key_of(each) for each in self.program.config if each != OPERAND}, ""
        for place, each in enumerate(self.command.argv[1:], 1):
            text = text_of(each) or ""
            if pair := split_assignment(each):
                if key_of(pair[0]) in flags:
                    yield place, pair[1]
            elif flag and not text.startswith("-"):
                if key_of(flag) in flags:
                    yield place, each
            elif OPERAND in self.program.config and (
                _is_file_name(each) or (place == 1 and not text)
            ):
                yield place, each
            flag = text if text.startswith("-") and not pair else ""


def _is_file_name(value: Value) -> bool:
    return (text_of(value) or "").endswith(_SUFFIXES)


def _stem(path: str) -> str:
    name = os.path.basename(path)
    return os.path.splitext(name)[0] if name.endswith(_SUFFIXES) else name


def _matches(text: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(text, pattern) for pattern in patterns)


def _as_number(value: Value) -> Value:
    if isinstance(value, OneOf):
        return with_origin(join(map(_as_number, value.options)), value.origin)
    if not isinstance(value, Const):
        return value
    number = number_of(value)
    if number is None or number != int(number) or number < 0:
        return Unknown(f"`{str(value.value)[:40]}` is not a count", value.origin)
    return Const(int(number), value.origin)


def _fixed(value: Value, *others: Value) -> Origin:
    """Shown where the value is written, though writing the result there would be wrong."""
    return value.origin._replace(parents=tuple(v.origin for v in (value, *others)), editable=False)
