"""click and Typer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, text_of
from perflint.trace.python.frameworks.options.command_line import (
    MANY,
    UNREAD,
    CommandLine,
    Flag,
    Scanned,
    command_line,
    flag_default,
    scan,
)
from perflint.trace.python.frameworks.options.fields import FieldSpec, converted, named, parameters
from perflint.trace.python.machine.objects import (
    FALSE,
    NONE,
    Call,
    Native,
    Obj,
    Object,
    integer,
    is_none,
    scalar,
    string,
    truth,
)
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import OTHER_KEYS, Dictionary, exact_items, sequence
from perflint.trace.python.semantics.externals import External
from perflint.trace.python.semantics.functions import Function, Wrapped, underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_DEEPEST_GROUP = 6


@dataclass(slots=True)
class _Click:
    pending: list[_Parameter] = field(default_factory=list)  # for the next command that is made
    context: Obj = UNKNOWN

    def take_pending(self) -> list[_Parameter]:
        taken, self.pending = self.pending, []
        return taken


def _click(*names: str) -> list[str]:
    return [f"{package}.{name}" for package in ("click", "rich_click") for name in names]


@dataclass(frozen=True, slots=True)
class _Parameter:
    name: str
    flags: tuple[str, ...]  # without their dashes; none for a positional argument
    off: tuple[str, ...]  # flags that switch it off
    takes: int
    default: Obj | None
    types: set[str]
    options: dict[str, Obj] = field(default_factory=dict)

    def value(self, vm: Interpreter, line: Scanned, span: Span) -> Obj:
        found = self._given(vm, line)
        if found is None and line.is_open:
            return Unknown(UNREAD)
        variables = self.options.get("envvar", NONE)
        for name in filter(None, map(string, exact_items(variables) or (variables,))):
            found = found or vm.process.env.get(name)
        if found is None:
            found = self._default(vm, span)
        if not isinstance(found, Object):
            found = converted(found, self.types)
        if callback := self.options.get("callback"):
            function = underlying(callback)
            before = len(function.node.parameters) - 1 if function else 2
            found = vm.call(callback, Call(span, [*[UNKNOWN] * before, found]))
        return found

    def _given(self, vm: Interpreter, line: Scanned) -> Obj | None:
        values: list[Obj] = []
        for flag in line.flags:
            if flag.name in (*self.flags, *self.off, f"<{self.name}>"):
                switched = self.options.get("flag_value") or flag.switched(
                    flag.name not in self.off
                )
                values += flag.values or [switched]
        if values and truth(self.options.get("count")):
            return Const(len(values))
        if values and (self.takes > 1 or truth(self.options.get("multiple"))):
            items = (converted(scalar(value), self.types) for value in values)
            return sequence(vm, items, "tuple")
        return values[-1] if values else None

    def _default(self, vm: Interpreter, span: Span) -> Obj:
        default = self.default
        if isinstance(default, Function | External):
            default = vm.call(default, Call(span))
        if default is None:
            if self.takes == MANY or truth(self.options.get("multiple")):
                return sequence(vm, (), "tuple")
            required = truth(self.options.get("required", Const(not self.flags)))
            if required or "prompt" in self.options:
                return Unknown(f"`{self.name}` is required and was not given")
            return NONE if self.takes else FALSE
        if isinstance(default, Object) or not self.flags:
            return default
        spelt = f"--{max(self.flags, key=len)}"
        return flag_default(vm, spelt, named(default, spelt))


def _spellings(declarations: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The flags that switch on, and those that switch off, in "--shuffle/--no-shuffle"."""
    pairs = [text.partition("/") for text in declarations if text.lstrip(" /").startswith("-")]
    on, off = ([pair[side].strip(" -") for pair in pairs] for side in (0, 2))
    return tuple(filter(None, on)), tuple(filter(None, off))


def _type_words(kind: Obj | None, default: Obj | None) -> set[str]:
    if isinstance(kind, External):
        return {kind.name.rpartition(".")[2].lower()}
    return {type(default.value).__name__} if kind is None and isinstance(default, Const) else set()


@intrinsic(*_click("IntRange", "FloatRange"))
def _number_range(vm: Interpreter, call: Call) -> Obj:
    return External("builtins.int")


def _declare(call: Call, is_option: bool) -> _Parameter:
    given = [*call.args, *(exact_items(call.keywords.get("param_decls")) or ())]
    declared = [text for text in map(string, given) if text]
    flags, off = _spellings(declared)
    plain = [text for text in declared if text.isidentifier()] or [
        *sorted(flags, key=len)[-1:],
        *declared,
        "",
    ]
    name = plain[0].replace("-", "_")
    options, default = call.keywords, call.get(None, "default")
    is_switch = (
        off or "flag_value" in options or any(truth(options.get(k)) for k in ("is_flag", "count"))
    )
    count = integer(options.get("nargs")) or 1
    takes = 0 if is_switch else MANY if count < 0 else count
    types = _type_words(options.get("type"), default)
    name = name if is_option and name in declared else name.lower()
    return _Parameter(name, flags if is_option else (), off, takes, default, types, options)


def _decorator(is_option: bool) -> Callable[[Interpreter, Call], Obj]:
    def make(vm: Interpreter, call: Call) -> Obj:
        def attach(vm: Interpreter, use: Call) -> Obj:
            # Decorators run one after another, so these belong to the next command made,
            # whatever wrappers lie between.
            vm.state(_Click).pending.insert(0, _declare(call, is_option))
            return use.arg(0)

        return Native(attach)

    return make


intrinsic(*_click("option"))(_decorator(is_option=True))
intrinsic(*_click("argument"))(_decorator(is_option=False))


class _Command(Object):
    """A command, a group of them, or a Typer application."""

    def __init__(self, function: Obj = NONE, declared: list[_Parameter] | None = None) -> None:
        self.function = function
        self.declared = declared  # None under Typer, which reads the function's signature
        self.commands: dict[str, _Command] = {}
        self.name = ""

    def describe(self) -> str:
        return "a command"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "callback" and self.declared is not None:
            return self.function
        if name in ("command", "group", "callback"):
            return Native(lambda vm, call: _define(vm, call, self, name == "callback"))
        if name in ("add_command", "add_typer"):
            return Native(self._add)
        return self if name == "main" else UNKNOWN

    def _add(self, vm: Interpreter, call: Call) -> Obj:
        if isinstance(command := call.arg(0), _Command):
            self.commands[string(call.get(1, "name")) or command.name] = command
        return NONE

    def call(self, vm: Interpreter, call: Call) -> Obj:
        context = Dictionary(vm, {"obj": call.arg(None, "obj", NONE)}, attributes=True)
        context.entries["ensure_object"] = Native(lambda vm, c: _ensure_object(vm, context, c))
        context.entries["invoke"] = Native(_invoke)
        context.entries[OTHER_KEYS] = UNKNOWN
        vm.state(_Click).context = context
        return self.run(vm, command_line(vm, call.arg(0, "args", NONE)), call.span, 0)

    def run(self, vm: Interpreter, line: CommandLine, span: Span, depth: int) -> Obj:
        if is_none(self.function) and len(self.commands) == 1 and not depth:
            return next(iter(self.commands.values())).run(vm, line, span, depth + 1)
        declared = self.declared or _typer_parameters(vm, self.function, self.declared is None)
        takes = {flag: p.takes for p in declared for flag in (*p.flags, *p.off)}
        positional = [parameter for parameter in declared if not parameter.flags]
        stop = len(positional) + 1 if self.commands else MANY
        scanned = scan(line, lambda name: takes.get(name, 1), stop)
        words = scanned.positionals
        for parameter in positional:
            taken, words = words[: parameter.takes], words[parameter.takes :]
            scanned.flags.extend(Flag(f"<{parameter.name}>", [word], word) for word in taken)
        context = vm.state(_Click).context
        if isinstance(context, Dictionary) and not (self.commands or line.is_open):
            # What is left over, for a command that allows extra arguments and passes them on.
            is_plain = all(flag.name in takes or flag.name[:1] == "<" for flag in scanned.flags)
            context.put(vm, "args", sequence(vm, words) if is_plain else UNKNOWN)
        keywords = {parameter.name: parameter.value(vm, scanned, span) for parameter in declared}
        result = (
            NONE if is_none(self.function) else vm.call(self.function, Call(span, [], keywords))
        )
        if not self.commands or depth > _DEEPEST_GROUP:
            return result
        # With no subcommand named, any of them may run.
        chosen = self.commands.get((text_of(words[0]) or "") if words else "")
        rest = CommandLine(scanned.rest, line.is_open)

        def run(command: Obj) -> Obj:
            return command.run(vm, rest, span, depth + 1) if isinstance(command, _Command) else NONE

        return vm.branch_over([chosen] if chosen else list(self.commands.values()), run)


def _ensure_object(vm: Interpreter, context: Dictionary, call: Call) -> Obj:
    if is_none(context.entries["obj"]):
        context.put(vm, "obj", vm.call(call.arg(0), Call(call.span)))
    return context.item(vm, Const("obj"), call.span)


def _invoke(vm: Interpreter, call: Call) -> Obj:
    command, given = call.arg(0), call.without_first()
    if not isinstance(command, _Command):
        return vm.call(command, given)
    nothing = Scanned([], [], given.more_keywords, [])
    defaults = {p.name: p.value(vm, nothing, call.span) for p in command.declared or ()}
    return vm.call(command.function, replace(given, keywords={**defaults, **given.keywords}))


def _define(vm: Interpreter, call: Call, parent: _Command | None, is_callback: bool = False) -> Obj:
    under_typer = parent is not None and parent.declared is None

    def define(vm: Interpreter, use: Call) -> Obj:
        function = use.arg(0)
        if parent is not None and is_callback:
            parent.function = function
            return function
        command = _Command(function, None if under_typer else vm.state(_Click).take_pending())
        own_name = (own.name if (own := underlying(function)) else "").replace("_", "-")
        command.name = string(call.get(0, "name")) or own_name
        if parent is not None:
            parent.commands[command.name] = command
        return function if under_typer else command

    return define(vm, call) if isinstance(call.get(0), Object) else Native(define)


@intrinsic(*_click("command", "group"))
def _command(vm: Interpreter, call: Call) -> Obj:
    return _define(vm, call, None)


@intrinsic(*_click("pass_context"))
def _pass_context(vm: Interpreter, call: Call) -> Obj:
    return Wrapped(call.arg(0), lambda vm, f, use: vm.call(f, use.with_first(_context(vm, use))))


@intrinsic(*_click("pass_obj"))
def _pass_object(vm: Interpreter, call: Call) -> Obj:
    def around(vm: Interpreter, function: Obj, use: Call) -> Obj:
        return vm.call(function, use.with_first(vm.attribute(_context(vm, use), "obj", use.span)))

    return Wrapped(call.arg(0), around)


@intrinsic(*_click("get_current_context"))
def _context(vm: Interpreter, call: Call) -> Obj:
    return vm.state(_Click).context


@intrinsic("typer.Typer")
def _typer(vm: Interpreter, call: Call) -> Obj:
    application = _Command(call.arg(None, "callback", NONE))
    application.name = string(call.get(None, "name")) or ""
    return application


@intrinsic("typer.run")
def _typer_run(vm: Interpreter, call: Call) -> Obj:
    return _Command(call.arg(0)).call(vm, Call(call.span))


@intrinsic("typer.Option")
def _typer_option(vm: Interpreter, call: Call) -> Obj:
    flags = tuple(text for text in map(string, call.args) if text and text.lstrip(" /")[:1] == "-")
    default = None if flags and flags[0] == string(call.get(0)) else call.get(0, "default")
    return FieldSpec(call, default, flags)


@intrinsic("typer.Argument")
def _typer_argument(vm: Interpreter, call: Call) -> Obj:
    spec = FieldSpec(call, call.get(0, "default"))
    spec.positional = True
    return spec


def _typer_parameters(vm: Interpreter, function: Obj, under_typer: bool) -> list[_Parameter]:
    declared = []
    for each in parameters(vm, function) if under_typer else ():
        spec, default, words = each.spec(vm), each.default(vm), each.type_words()
        if "context" in words:
            context = vm.state(_Click).context
            declared.append(_Parameter(each.name, ("",), (), 0, context, set()))
            continue
        spelt = each.name.replace("_", "-")
        usual = f"--{spelt}/--no-{spelt}" if each.is_switch() else f"--{spelt}"
        is_positional = spec.positional if spec else default is None
        flags, off = _spellings(
            [] if is_positional else list(spec.spellings if spec else ()) or [usual]
        )
        takes = 0 if each.is_switch() else MANY if is_positional and each.is_collection() else 1
        options = {"multiple": Const(each.is_collection()), "required": Const(default is None)}
        given = spec.call_site.keywords if spec else {}
        types = words or _type_words(None, default)
        declared.append(
            _Parameter(each.name, flags, off, takes, default, types, {**options, **given})
        )
    return declared
