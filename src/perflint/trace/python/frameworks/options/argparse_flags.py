"""argparse: declared flags, their defaults, and the command line that overrides them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Basis,
    Bounds,
    Const,
    Origin,
    Trait,
    Unknown,
    number_of,
    range_of,
    with_origin,
)
from perflint.models.conventions import is_named
from perflint.trace.python.frameworks.options.documented import documented_config
from perflint.trace.python.frameworks.stdlib.system import command_line
from perflint.trace.python.machine.frames import Flow, Unwind
from perflint.trace.python.machine.launch import Launch
from perflint.trace.python.machine.objects import (
    FALSE,
    NONE,
    TRUE,
    Call,
    Native,
    Obj,
    Object,
    integer,
    is_none,
    string,
    truth,
)
from perflint.trace.python.machine.registry import base_constructor, intrinsic
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import (
    OTHER_KEYS,
    Content,
    Dictionary,
    Sequence,
    exact_items,
    sequence,
)
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_SWITCHES = {"store_true": TRUE, "store_false": FALSE}
_WITHOUT_VALUE = ("store_true", "store_false", "store_const", "append_const", "count", "toggle")


@dataclass(eq=False)
class Flag:
    names: list[str]
    dest: str
    action: str
    default: Obj | None  # None: the namespace gets no such attribute
    declared: Call

    @property
    def is_positional(self) -> bool:
        return not self.names[0].startswith("-")

    @property
    def label(self) -> str:
        return max(self.names, key=len)

    @property
    def nargs(self) -> str | int | None:
        nargs = self.declared.keywords.get("nargs")
        if isinstance(nargs, External):
            return "..." if nargs.name.endswith("REMAINDER") else "*"
        return string(nargs) or integer(nargs)


class Parser(Object):
    def __init__(self, call: Call) -> None:
        self.flags: list[Flag] = []
        self.defaults: dict[str, Obj] = {}
        self.doubt = ""  # why any default may have been changed
        self.is_open = False  # there are flags that we could not read
        self.commands: dict[str, Parser] = {}
        self.command_dest: str | None = None
        for parent in exact_items(call.get(None, "parents")) or ():
            parent = getattr(parent, "base", parent)
            if isinstance(parent, Parser):
                self.flags += parent.flags
                self.defaults.update(parent.defaults)
            self.is_open |= not isinstance(parent, Parser) or parent.is_open

    def describe(self) -> str:
        return "an argument parser"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        methods = {
            "add_argument": self.add,
            "add": self.add,
            "add_argument_group": lambda vm, call: self,
            "add_mutually_exclusive_group": lambda vm, call: self,
            "add_subparsers": self._add_subparsers,
            "add_parser": self._add_parser,
            "set_defaults": self._set_defaults,
            "get_default": lambda vm, call: self._defaults(vm).get(
                text.spelling(call.arg(0)), NONE
            ),
            "parse_args": lambda vm, call: self.parse(vm, call)[0],
            "parse_known_args": lambda vm, call: sequence(vm, self.parse(vm, call), "tuple"),
            "error": _fail,
        }
        return Native(methods[name]) if name in methods else UNKNOWN

    def add(self, vm: Interpreter, call: Call) -> Obj:
        names = [name for argument in call.args if (name := string(argument))]
        if not names or len(names) < len(call.args) or call.more_args:
            self.is_open = True
            return UNKNOWN
        long = next((name for name in names if name.startswith("--")), names[0])
        dest = string(call.keywords.get("dest")) or long.lstrip("-").replace("-", "_")
        given = call.keywords.get("action")
        action = "store" if given is None else string(given) or "custom"
        if isinstance(given, External) and given.name.endswith("BooleanOptionalAction"):
            action = "toggle"
        if isinstance(given, External) and given.name.endswith("DictAction"):
            action = "store"  # MMEngine's Config reads the words as they are
        implied = Const(action == "store_false", Origin(call.span)) if action in _SWITCHES else NONE
        default: Obj | None = call.arg(None, "default", implied)
        if isinstance(default, External) and default.name == "argparse.SUPPRESS":
            default = None
        self.flags.append(Flag(names, dest, action, default, call))
        return UNKNOWN

    def _add_subparsers(self, vm: Interpreter, call: Call) -> Obj:
        self.command_dest = string(call.keywords.get("dest"))
        return self

    def _add_parser(self, vm: Interpreter, call: Call) -> Obj:
        return self.commands.setdefault(text.spelling(call.arg(0, "name")), Parser(call))

    def _set_defaults(self, vm: Interpreter, call: Call) -> Obj:
        self.defaults.update(call.keywords)
        if call.more_keywords:
            self.doubt = f"`set_defaults` on line {call.span.line} may change it"
        return NONE

    def _defaults(self, vm: Interpreter) -> dict[str, Obj]:
        values: dict[str, Obj] = {}
        for flag in self.flags:
            if flag.default is not None and flag.dest not in values:
                values[flag.dest] = default_of(vm, flag, self.defaults.get(flag.dest, flag.default))
        values = {**self.defaults, **values}
        return dict.fromkeys(values, Unknown(self.doubt)) if self.doubt else values

    def parse(self, vm: Interpreter, call: Call) -> tuple[Obj, Obj]:
        """The namespace, and the words that no flag took."""
        given = call.arg(0, "args", NONE)
        whole = command_line(vm, call.span) if is_none(given) else given
        items = exact_items(whole)
        is_open = items is None
        if is_none(given) and items is None and not vm.partial:
            items = vm.command.argv
        words = list(items or ())[1 if is_none(given) else 0 :]
        existing = call.arg(1, "namespace", NONE)
        namespace = (
            existing if isinstance(existing, Dictionary) else Dictionary(vm, attributes=True)
        )
        rest = self._fill(vm, namespace, words, is_open)
        return namespace, sequence(vm, rest) if not is_open else UNKNOWN

    def _fill(
        self, vm: Interpreter, namespace: Dictionary, words: list[Obj], is_open: bool
    ) -> list[Obj]:
        unread = Unknown("the command line holds words that could not be worked out")
        for dest, value in self._defaults(vm).items():
            if dest not in namespace.entries:
                namespace.put(
                    vm, dest, unread if is_open and not isinstance(value, Object) else value
                )
        if self.is_open:
            namespace.put(
                vm, OTHER_KEYS, Unknown("some flags are declared in a way that was not followed")
            )
        waiting = [flag for flag in self.flags if flag.is_positional]
        rest: list[Obj] = []
        while words:
            word = words.pop(0)
            if _is_flag(word):
                rest += self._take_flag(vm, namespace, word, words)
            elif waiting:
                words.insert(0, word)
                flag = waiting.pop(0)
                _store(vm, namespace, flag, flag.names[0], _take_values(flag, words))
            elif (name := text.spelling(word)) in self.commands:
                return rest + self._run_command(vm, namespace, name, words, is_open)
            else:
                rest.append(word)
        if self.commands:
            # With no launch line, judge the command that does the training.
            name = next(
                (n for n in self.commands if "train" in n or n == "fit"), next(iter(self.commands))
            )
            self._run_command(vm, namespace, name, [], is_open)
        return rest

    def _run_command(
        self, vm: Interpreter, namespace: Dictionary, name: str, words: list[Obj], is_open: bool
    ) -> list[Obj]:
        if self.command_dest:
            namespace.put(vm, self.command_dest, Const(name))
        own = Dictionary(vm)
        rest = self.commands[name]._fill(vm, own, words, is_open)
        for dest, value in own.entries.items():
            namespace.put(vm, dest, value)
        return rest

    def _take_flag(
        self, vm: Interpreter, namespace: Dictionary, word: Obj, words: list[Obj]
    ) -> list[Obj]:
        spelt = string(word) or word.origin.label
        name, equals, attached = spelt.partition("=")
        flag = next(self._matching(name), None)
        if (
            flag is None
            and not name.startswith("--")
            and (flag := next(self._matching(spelt[:2]), None))
        ):
            equals, attached = "=", spelt[2:]
        if flag is None:
            return [word]
        inline = Const(attached, word.origin) if string(word) else Unknown("", word.origin)
        _store(vm, namespace, flag, name, [inline] if equals else _take_values(flag, words))
        return []

    def _matching(self, name: str) -> Iterator[Flag]:
        yield from (flag for flag in reversed(self.flags) if name in flag.names)
        yield from (f for f in self.flags if f.action == "toggle" and f"--{name[5:]}" in f.names)
        if name.startswith("--") and len(name) > 2 and not self.is_open:
            abbreviated = [f for f in self.flags if any(n.startswith(name) for n in f.names)]
            yield from abbreviated if len(abbreviated) == 1 else ()


def _is_flag(word: Obj) -> bool:
    spelt = string(word) or (
        "" if isinstance(word, Object) else word.origin.label * word.origin.label.endswith("=")
    )
    return spelt.startswith("-") and len(spelt) > 1 and number_of(Const(spelt)) is None


def _take_values(flag: Flag, words: list[Obj]) -> list[Obj]:
    nargs = flag.nargs
    if flag.action in _WITHOUT_VALUE:
        return []
    most = nargs if isinstance(nargs, int) else 1 if nargs in (None, "?") else len(words)
    taken: list[Obj] = []
    while words and len(taken) < most and (nargs == "..." or not _is_flag(words[0])):
        taken.append(words.pop(0))
    return taken


def _converted(vm: Interpreter, flag: Flag, word: Obj) -> Obj:
    convert = flag.declared.keywords.get("type")
    if convert is None or isinstance(word, Object):
        return word
    return vm.call(convert, Call(flag.declared.span, [word]))


def _store(vm: Interpreter, namespace: Dictionary, flag: Flag, name: str, words: list[Obj]) -> None:
    values = [_converted(vm, flag, _labelled(word, flag.label)) for word in words]
    value: Obj
    if flag.action in _SWITCHES or flag.action == "toggle":
        value = _SWITCHES.get(flag.action, Const(name in flag.names))
    elif flag.action == "store_const" or (flag.nargs == "?" and not values):
        value = flag.declared.arg(None, "const", NONE)
    elif flag.action == "append":
        before = exact_items(namespace.get(Const(flag.dest))) or ()
        value = sequence(vm, (*before, *values))
    elif flag.action != "store":
        value = Unknown(f"the action of {flag.label} is not modelled")
    elif flag.nargs in (None, "?"):
        value = values[0] if values else UNKNOWN
    else:
        value = Sequence(
            vm, Content(tuple(values)), origin=values[0].origin if values else Origin()
        )
    namespace.put(vm, flag.dest, value)


def _labelled(word: Obj, label: str) -> Obj:
    if isinstance(word, Object) or word.origin.label or word.origin.span is None:
        return word
    return with_origin(word, word.origin._replace(label=label))


def default_of(vm: Interpreter, flag: Flag, default: Obj) -> Obj:
    declared = flag.declared
    needed = truth(declared.keywords.get("required")) or (
        flag.is_positional and flag.nargs in (None, "+")
    )
    lacks_config = (needed or string(default) == "") and (
        flag.dest == "opt" or is_named("config_flag", flag.dest)
    )
    if lacks_config and (documented := documented_config(vm, flag.names)):
        return _converted(vm, flag, documented)
    if needed and is_none(default):
        return Unknown(f"{flag.label} is required, and no launch line was found that gives it")
    if flag.dest.upper() == "LOCAL_RANK" and (rank := _assumed_rank(vm)) is not None:
        return rank
    if flag.is_positional and flag.nargs in ("*", "...") and is_none(default):
        return sequence(vm, ())
    if flag.label in vm.state(Launch).assumed_flags:
        default = _raised(vm, flag, default, vm.state(Launch).assumed_flags[flag.label])
    elif isinstance(default, Const) and default.origin.span is not None:
        own = declared.sites.get("default") == default.origin.span or flag.action in _SWITCHES
        default = (
            Const(default.value, default.origin._replace(label=flag.label)) if own else default
        )
    if default.origin.span is not None:
        vm.state(Launch).default_flags[default.origin.span] = flag.label
    return _converted(vm, flag, default) if string(default) is not None else default


def _assumed_rank(vm: Interpreter) -> Obj | None:
    """A launcher that we assume is one that tells the script its rank in the way that it asks."""
    ranks = vm.process.ranks
    if ranks.origin.basis is not Basis.ASSUMED or (most := range_of(ranks)[1]) < 2:
        return None
    return Bounds(0, most - 1, Origin(traits=Trait.RANK))


def _raised(vm: Interpreter, flag: Flag, default: Obj, gpus: int) -> Obj:
    """The value that asks for every GPU, in the form of the flag's default."""
    ids = ",".join(map(str, range(gpus)))
    spelt = ids if string(default) is not None or isinstance(default, Sequence) else str(gpus)
    spelt = "" if flag.action in _SWITCHES else f" {spelt}"
    label = f"no launch script was found, so `{flag.label}{spelt}` is assumed, for the {gpus} GPUs"
    origin = Origin(flag.declared.span, label, Basis.ASSUMED, (), Trait.GPUS)
    if isinstance(default, Sequence):
        return Sequence(vm, Content(tuple(map(Const, range(gpus)))), origin=origin)
    if flag.action in _SWITCHES:
        vm.tracing.job.assumptions.append(label)
        return Const(not truth(default), origin)
    return Const(ids if string(default) is not None else gpus, origin)


def _fail(vm: Interpreter, call: Call) -> Obj:
    raise Unwind(Flow.FAIL)


@intrinsic("argparse.ArgumentParser")
def _parser(vm: Interpreter, call: Call) -> Obj:
    return Parser(call)


@base_constructor("argparse.ArgumentParser")
def _parser_base(vm: Interpreter, instance: Instance, call: Call) -> None:
    instance.base = Parser(call)
