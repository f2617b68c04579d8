"""Sacred, in which a function's local variables are the settings, and fill in others' arguments."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Value, labelled, text_of
from perflint.trace.config.words import split_assignment, word_node
from perflint.trace.python.frameworks.config.loaders import loaded
from perflint.trace.python.frameworks.options.command_line import UNREAD, command_line, scan
from perflint.trace.python.frameworks.options.trees import (
    copied,
    keywords_of,
    mapping_of,
    merge_into,
    objects_of,
    set_path,
)
from perflint.trace.python.machine.frames import Frame, Scope
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, Object, is_none, string
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import Dictionary, exact_items
from perflint.trace.python.semantics.functions import Function, Wrapped, underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class Ingredient(Object):
    """An experiment, or a part of one whose settings lie under its name."""

    def __init__(self, call: Call) -> None:
        self.name = string(call.get(0, "path")) or ""
        given = exact_items(call.get(1, "ingredients")) or ()
        self.ingredients = [each for each in given if isinstance(each, Ingredient)]
        self.sources: list[Obj] = []
        self.named: dict[str, Obj] = {}
        self.commands: dict[str, Obj] = {}  # the main one has no name
        self.hooked = False
        self.settings: Dictionary | None = None

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("capture", "command", "main", "automain"):
            return Native(partial(self._capture, name))
        if name in ("config", "named_config", "config_hook", "add_config", "add_named_config"):
            return Native(partial(self._declare, name))
        if name == "run_commandline":
            return Native(lambda vm, call: self._run_line(vm, call.arg(0, "argv", NONE), call.span))
        return Native(self._run_call) if name == "run" else UNKNOWN

    def _declare(self, how: str, vm: Interpreter, call: Call) -> Obj:
        first = call.get(0)
        if how == "config_hook":
            self.hooked = True
        elif how == "add_named_config":
            self.named[string(first) or ""] = call.get(1) or keywords_of(vm, call)
        elif how == "named_config" and isinstance(first, Function):
            self.named[first.node.name] = first
        else:
            self.sources.append(first or keywords_of(vm, call))
        return first or NONE

    def _capture(self, how: str, vm: Interpreter, call: Call, prefix: Obj = NONE) -> Obj:
        if not call.args:
            return Native(partial(self._capture, how, prefix=call.arg(None, "prefix", NONE)))
        captured, function = Wrapped(call.args[0], partial(self._fill, prefix)), call.args[0]
        if how != "capture" and (own := underlying(function)):
            self.commands[own.node.name] = captured
        if how.endswith("main"):
            self.commands[""] = captured
        if how == "automain" and vm.frame.module.name == "__main__":
            importing, vm.importing = vm.importing, False
            self._run_line(vm, NONE, call.span)
            vm.importing = importing
        return captured

    def _fill(self, prefix: Obj, vm: Interpreter, function: Obj, call: Call) -> Obj:
        settings, own = self.settings, underlying(function)
        if settings is not None and not is_none(prefix):
            settings = mapping_of(settings.get(prefix))
        if settings is None or own is None:
            return vm.call(function, replace(call, more_keywords=True))
        keywords: dict[str, Obj] = {}
        for parameter in own.node.parameters[len(call.args) :]:
            name = parameter.name
            value = settings if name == "_config" else settings.get(Const(name))
            if value is not None and parameter.kind in ("plain", "keyword"):
                keywords[name] = value
        return vm.call(function, replace(call, keywords={**keywords, **call.keywords}))

    def _run_line(self, vm: Interpreter, argv: Obj, span: Span) -> Obj:
        """`script.py [command] [with key=value | named_config | file ...] [options]`."""
        line = scan(command_line(vm), lambda name: 0)
        words, spelt = line.positionals, [text_of(each) for each in line.positionals]
        split = spelt.index("with") if "with" in spelt else len(words)
        updates, named = Dictionary(vm), list[Obj]()
        for word in words[split + 1 :]:
            if assigned := split_assignment(word):
                value = objects_of(vm, word_node(assigned[1], span))
                set_path(vm, updates, assigned[0].split("."), value)
            else:
                named.append(word)
        named += [UNKNOWN] * (line.is_open or not is_none(argv))
        command = next((each for each in spelt[:split] if each in self.commands), None)
        return self._run(vm, command or "", named, updates, span)

    def _run_call(self, vm: Interpreter, call: Call) -> Obj:
        updates, given = Dictionary(vm), call.arg(1, "config_updates", NONE)
        named = exact_items(call.get(2, "named_configs") or None)
        unread = named is None and call.get(2, "named_configs") is not None
        if (mapping := mapping_of(given)) is not None:
            for key, value in mapping.known().items():
                set_path(vm, updates, str(key).split("."), value)
        unread |= mapping.is_open if mapping else not is_none(given)
        command = string(call.get(0, "command_name")) or ""
        self._run(vm, command, [UNKNOWN] if unread else list(named or ()), updates, call.span)
        return UNKNOWN

    def _run(
        self, vm: Interpreter, command: str, named: list[Obj], updates: Dictionary, span: Span
    ) -> Obj:
        fixed, unread = Dictionary(vm), False
        for name in named:
            spelt = string(name) or ""
            if spelt in self.named:
                _evaluate(vm, self.named[spelt], fixed, updates)
            elif spelt.endswith((".yaml", ".yml", ".json")):
                _evaluate(vm, name, fixed, updates)
            else:
                unread = True
        merge_into(vm, fixed, updates)
        self.configure(vm, fixed, unread)
        return vm.call(self.commands.get(command, UNKNOWN), Call(span))

    def configure(self, vm: Interpreter, fixed: Dictionary, unread: bool) -> Dictionary:
        settings = self.settings = Dictionary(vm)
        for each in self.ingredients:
            own = mapping_of(fixed.get(Const(each.name))) or Dictionary(vm)
            settings.put(vm, each.name, each.configure(vm, own, unread))
        for source in self.sources:
            _evaluate(vm, source, settings, fixed)
        merge_into(vm, settings, fixed)
        if unread or self.hooked:
            settings.invalidate(vm, UNREAD)
        return settings


def _evaluate(vm: Interpreter, source: Obj, settings: Dictionary, fixed: Dictionary) -> None:
    """Add what a source sets. In a function, what is derived from a fixed value follows it."""
    if not isinstance(source, Function):
        read = loaded(vm, source, "", is_path=True) if string(source) else source
        merge_into(vm, settings, copied(vm, read, None))
        return
    scope = Scope(vm.store.slots(), source.scope)
    scope.names.update(settings.known())
    with vm.entering(Frame(source.module, scope, source.node.body, source)):
        for statement in source.node.body:
            vm.execute((statement,))
            for name, value in fixed.known().items():
                if (inner := mapping_of(scope.names.get(name))) and mapping_of(value):
                    merge_into(vm, inner, value)
                else:
                    vm.store.put(scope.names, name, value)
    found = {name: _named(value, name) for name, value in scope.names.items()}
    merge_into(vm, settings, Dictionary(vm, found))


def _named(value: Value | Object, name: str) -> Obj:
    return value if isinstance(value, Object) else labelled(value, name)


@intrinsic("sacred.Experiment", "sacred.Ingredient")
def _ingredient(vm: Interpreter, call: Call) -> Obj:
    return Ingredient(call)
