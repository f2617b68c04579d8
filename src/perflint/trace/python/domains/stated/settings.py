"""Watches a program's counts: where it reads and sets them, and where the trace loses them."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from perflint.core.command import Setting
from perflint.core.spans import Span
from perflint.core.values import Basis, Const, Unknown, Value, ancestry, join, number_of, range_of
from perflint.models.stated import has_word, plain, stated_names
from perflint.trace.python.machine.objects import Call, Either, Obj, Object, scalar
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.classes import Class, Instance
from perflint.trace.python.semantics.containers import Dictionary, Perhaps
from perflint.trace.python.semantics.externals import LibraryObject
from perflint.trace.stated.given import Given, Key, Stated, python_reader, settings_of
from perflint.trace.stated.starting import assumed
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_MOST_VISITED = 3000
_DEEPEST = 6
_COPIES = ("clone", "copy", "deepcopy")
_GETS = ("get", "pop")
_SELF = ("self", "cls")


@lru_cache(maxsize=16384)
def is_count(name: str) -> bool:
    return has_word(name, stated_names().counts)


class Settings:
    def __init__(self, vm: Interpreter) -> None:
        self.vm = vm
        self.names_read: set[str] = set()
        self.loaded: list[str] = []  # the config files that the program read
        self.loaders: list[Setting] = []  # the counts of the loaders that it made
        self.loss: Span | None = None  # the latest call that was not followed
        self.may_start_ranks = False  # by the name of such a call
        self.rank: Timeline | None = None  # of a rank that the program started, if that was lost
        self.handed: dict[Key, Span] = {}  # the counts that went into code that was not followed
        self._holders: dict[int, tuple[Object, Key, Span]] = {}
        self._written: dict[Key, Stated] = {}
        self._given: Given | None = None
        self._python = python_reader(vm.command, vm.tracing)

    def read_count(self, node: syntax.Expr, name: str, found: Obj) -> Obj:
        path = _path(node, name)
        key = tuple(map(plain, path))
        self.names_read.add(key[-1])
        is_lost = type(found) is Unknown and not _is_assumed(found)
        setting = _closest(key, self.given()) if is_lost else None
        if setting is None or type(number := number_of(setting.value)) is not int:
            return found
        why = f"`{'.'.join(path)}` is taken to hold {setting.name}, by its name"
        return assumed(Const(number, setting.value.origin), why)

    def written(self, target: syntax.Expr, name: str, value: Obj) -> None:
        """The program overrides a setting. A module's top level only gives defaults."""
        if not is_count(name) or self.vm.partial:
            return
        vm, path, site = self.vm, _path(target, name), self.vm.span(target.at)
        if path[0] in _SELF or (vm.frame.function is None and vm.frame.module.name != "__main__"):
            return
        key, new = tuple(map(plain, path[1:])), scalar(value)
        if range_of(new)[1] <= 1 and _is_exception(vm, path[0]):
            return
        if vm.timeline.place.arms and (before := _closest(key, self.given())):
            new = join([new, before.value])
        self._written[key] = Stated(key, Setting(path[-1], new, site), on_line=True)
        self._given = None

    def note_config(self, path: str | None) -> None:
        if path is None:
            self.loaded, self._written = [], {}
        elif path not in self.loaded:
            self.loaded.append(path)
        self._given = None

    def note_loader(self, count: Setting) -> None:
        self.loaders.append(count)

    def handed_over(self, callee: str, call: Call, receiver: Obj | None = None) -> None:
        vm = self.vm
        if vm.partial or _only_records(callee):
            return
        loss = call.span
        self.may_start_ranks |= not set(callee.split(".")).isdisjoint(
            stated_names().code.rank_starters
        )
        holders = [each for each in (receiver, *call.everything()) if isinstance(each, _HOLDERS)]
        if holders or "." in callee or vm.budget.exhausted:
            self.loss = loss
            if vm.process.parent is not None and vm.process.ranks is not vm.process.parent.ranks:
                self.rank = vm.timeline
        for holder in holders:
            if id(holder) not in self._holders:
                self._holders[id(holder)], self._given = (holder, (), loss), None
        if any(map(is_count, call.keywords)):
            options, section = Dictionary(vm, call.keywords), plain(callee.rpartition(".")[2])
            self._holders[id(options)], self._given = (options, (section,), loss), None

    def given(self, afresh: bool = False) -> Given:
        """The job's settings as far as the program has got."""
        if self._given is None or afresh:
            vm = self.vm
            self._given = settings_of(vm.command, vm.files, self.loaded, self._held(), self._python)
            for stated in self._written.values():
                self._given.put(stated)
        return self._given

    def _held(self) -> Iterator[Stated]:
        """Each section with a count in it, among what was handed over."""
        pending, seen = list(self._holders.values())[::-1], set[int]()
        for holder, key, loss in pending:
            if id(holder) in seen or len(key) > _DEEPEST or len(seen) > _MOST_VISITED:
                continue
            seen.add(id(holder))
            inner = holder.options if isinstance(holder, Either) else [getattr(holder, "base", 0)]
            pending += ((each, key, loss) for each in inner if isinstance(each, _HOLDERS))
            fields = {k: v for k, v in _fields(holder).items() if isinstance(k, str)}
            has_count = any(map(is_count, fields))
            for name, field in fields.items():
                value = field.value if isinstance(field, Perhaps) else field
                if isinstance(value, _HOLDERS):
                    pending.append((value, (*key, plain(name)), loss))
                elif has_count and not isinstance(value, Object):
                    if is_count(name) and isinstance(value, Unknown) and not _is_assumed(value):
                        continue  # the command line or a config may still say
                    self.handed[*key, plain(name)] = loss
                    setting = Setting(value.origin.label or name, value, value.origin.span)
                    yield Stated((*key, plain(name)), setting)


_HOLDERS = (Dictionary, Instance, LibraryObject, Class, Either)


def _path(node: syntax.Expr, name: str) -> tuple[str, ...]:
    """`cfg.data.workers`, `cfg["data"].get("workers")` and `getattr(cfg.data, "workers")` alike."""
    if isinstance(node, syntax.Call):
        node = node.function if isinstance(node.function, syntax.Attribute) else node.args[0]
        owner = node.value if isinstance(node, syntax.Attribute) and node.name in _GETS else node
    else:
        owner = node[1]  # type: ignore[assignment]
    return (*(queries.path_of(owner) or ("...",)), name)


def _is_exception(vm: Interpreter, holder: str) -> bool:
    """Whether a line switches workers off only in a copy of the settings, or perhaps not at all."""
    lines = vm.frame.body
    if vm.timeline.place.arms and not any(line is vm.frame.statement for line in lines):
        return True
    return any(
        queries.path_of(line.targets[0]) == (holder,) and queries.called_name(line.value) in _COPIES
        for line in lines
        if isinstance(line, syntax.Assign)
    )


def _fields(holder: Object) -> Mapping[object, Obj]:
    if isinstance(holder, Instance):
        return {**holder.cls.scope.names, **holder.fields}
    if isinstance(holder, Class):
        return holder.scope.names
    if isinstance(holder, Dictionary):
        return holder.entries
    return holder.fields if isinstance(holder, LibraryObject) else {}


def _is_assumed(value: Value) -> bool:
    """Whether it was worked out from a stated count already."""
    return any(origin.basis is Basis.ASSUMED for origin in ancestry(value.origin))


@lru_cache(maxsize=4096)
def _only_records(callee: str) -> bool:
    names, (package, dot, _) = stated_names().programs, callee.partition(".")
    if dot and (package in sys.stdlib_module_names or package in names.recorders):
        return True
    return has_word(callee.rpartition(".")[2], names.recording)


def _closest(path: Key, given: Given) -> Setting | None:
    """The setting of the same name whose sections agree best, unless its rivals differ."""
    others = stated_names().workers.other_sections

    def agreement(stated: Stated) -> tuple[int, bool]:
        return sum(part in path for part in stated.key), stated.on_line

    named = [
        stated
        for key, stated in given.entries.items()
        if key[-1] == path[-1]
        if all(part in path or not has_word(part, others) for part in key[:-1])
    ]
    best = [each.setting for each in named if agreement(each) == max(map(agreement, named))]
    return best[0] if len({number_of(each.value) for each in best}) == 1 else None
