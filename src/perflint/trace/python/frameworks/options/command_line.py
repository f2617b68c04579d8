"""Splits a command line into flags and positional words, for every parser but argparse."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, Value, labelled, number_of, text_of
from perflint.trace.config.words import split_assignment, word_node
from perflint.trace.python.frameworks.options import argparse_flags
from perflint.trace.python.frameworks.options.trees import objects_of, set_path
from perflint.trace.python.machine.objects import NONE, Call, Obj, Object, is_none, scalar
from perflint.trace.python.semantics.containers import Dictionary, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

MANY = 1000
UNREAD = "arguments that were not read may set it"


class CommandLine(NamedTuple):
    words: list[Value]
    is_open: bool  # more words may follow

    def with_doubt(self) -> list[Value]:
        return self.words + [UNKNOWN] * self.is_open


class Flag(NamedTuple):
    name: str  # without its dashes
    values: list[Value]
    word: Value

    @property
    def key(self) -> str:
        return self.name.replace("-", "_")

    def switched(self, state: bool = True) -> Value:
        return labelled(Const(state, self.word.origin._replace(editable=False)), self.name)


class Scanned(NamedTuple):
    flags: list[Flag]
    positionals: list[Value]
    is_open: bool
    rest: list[Value]  # the words after the place at which scanning stopped


class Words(Object):
    """A flag's values, until a parameter's type says what to make of them."""

    def __init__(self, values: list[Value], span: Span) -> None:
        self.values, self.span = values, span

    def as_written(self, vm: Interpreter) -> Obj:
        items = [objects_of(vm, word_node(value, self.span)) for value in self.values]
        return items[0] if len(items) == 1 else sequence(vm, items)


def command_line(vm: Interpreter, given: Obj = NONE) -> CommandLine:
    """A list of words, or with None, the program's own arguments."""
    span = vm.span((1, 1, 1, 1))
    if is_none(given):
        seen = vm.iterate(vm.importer.resolve("sys.argv", span), span)
        if not seen.exact:
            return CommandLine(list(vm.command.argv[1:]), True)
        return CommandLine(list(map(scalar, seen.samples[1:])), vm.partial)
    seen = vm.iterate(given, span)
    return CommandLine(list(map(scalar, seen.samples)) if seen.exact else [], not seen.exact)


def _is_flag(word: Value) -> bool:
    spelt = text_of(word) or (split_assignment(word) or ("",))[0]
    return spelt.startswith("-") and spelt != "-" and number_of(word) is None


def scan(line: CommandLine, most_values: Callable[[str], int], stop_after: int = MANY) -> Scanned:
    """Stops once it has `stop_after` positional words, the last of which names a subcommand."""
    flags: list[Flag] = []
    positionals: list[Value] = []
    words = line.words[::-1]
    while words and len(positionals) < stop_after:
        word = words.pop()
        if not _is_flag(word):
            positionals.append(word)
        elif parts := split_assignment(word):
            flags.append(Flag(parts[0].lstrip("-"), [parts[1]], word))
        elif name := (spelt := text_of(word) or "").lstrip("-"):
            values: list[Value] = []
            while words and len(values) < most_values(name) and not _is_flag(words[-1]):
                values.append(labelled(words.pop(), spelt))
            if line.is_open and not words and not values and most_values(name):
                values.append(Unknown(f"the value of {spelt} is not known"))
            flags.append(Flag(name, values, word))
    return Scanned(flags, positionals, line.is_open, words[::-1])


def apply_flag(vm: Interpreter, settings: Dictionary, flag: Flag, span: Span) -> None:
    """`--a.b 1` sets a key, `--a.b` switches it on, and `--a.no-b` off."""
    *parents, last = flag.key.split(".")
    if flag.values:
        set_path(vm, settings, [*parents, last], Words(flag.values, span))
        return
    set_path(vm, settings, [*parents, last], flag.switched())
    if last.startswith("no_"):
        set_path(vm, settings, [*parents, last[3:]], flag.switched(False))


def settings_of(
    vm: Interpreter, line: Scanned, span: Span, below: Dictionary | None = None
) -> Dictionary:
    """The flags as a tree of settings, laid over those from a file."""
    settings = Dictionary(vm) if below is None else below
    if line.is_open:
        settings.invalidate(vm, UNREAD)
    for flag in line.flags:
        apply_flag(vm, settings, flag, span)
    return settings


def flag_default(vm: Interpreter, name: str, default: Obj) -> Obj:
    """The value of a flag that was not given, which may be raised to see the job fan out."""
    if not isinstance(default, Const) or default.origin.span is None:
        return default
    action = "store_true" if default.value is False else "store"
    spelt = f"--{name.lstrip('-')}"
    flag = argparse_flags.Flag([spelt], name, action, default, Call(default.origin.span))
    return argparse_flags.default_of(vm, flag, default)
