"""LightningCLI: builds the trainer, model and data from configs and flags, and runs them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import Const, Unknown, text_of
from perflint.trace.python.frameworks.flags.typed_parsers import file_settings
from perflint.trace.python.frameworks.options.binding import Binder, init_arguments, locate
from perflint.trace.python.frameworks.options.command_line import (
    UNREAD,
    Scanned,
    Words,
    command_line,
    scan,
)
from perflint.trace.python.frameworks.options.trees import (
    AttributeDict,
    get_path,
    mapping_of,
    merge_into,
    set_path,
    set_spelt_path,
)
from perflint.trace.python.machine.objects import (
    NONE,
    TRUE,
    Call,
    Native,
    Obj,
    Object,
    is_none,
    string,
    truth,
)
from perflint.trace.python.machine.registry import base_constructor, intrinsic
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import Dictionary, exact_items

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_NAMES = (
    "lightning.pytorch.cli.LightningCLI",
    "lightning.cli.LightningCLI",
    "lightning.utilities.cli.LightningCLI",
    "pytorch_lightning.cli.LightningCLI",
    "pytorch_lightning.utilities.cli.LightningCLI",
)
_SUBCOMMANDS = ("fit", "validate", "test", "predict")
_FILE_SUFFIXES = (".yaml", ".yml", ".json")


class _Parser(Object):
    """What a subclass's `add_arguments_to_parser` is given."""

    def __init__(self, settings: Dictionary) -> None:
        self.settings = settings
        self.links: list[Call] = []

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return Native(lambda vm, call: self._note(vm, name, call))

    def _note(self, vm: Interpreter, method: str, call: Call) -> Obj:
        if method == "link_arguments":
            self.links.append(call)
        elif method == "add_argument" and (flag := string(call.arg(0))):
            set_path(
                vm, self.settings, flag.lstrip("-").split("."), call.arg(None, "default", NONE)
            )
        elif method == "set_defaults":
            defaults = mapping_of(call.get(0))
            for key, value in {**(defaults.known() if defaults else {}), **call.keywords}.items():
                set_spelt_path(vm, self.settings, Const(key), value)
        return NONE

    def link(self, vm: Interpreter) -> None:
        for link in self.links:
            source = string(link.arg(0, "source")) or "?"
            found = get_path(self.settings, source.split("."))
            value = Binder(vm, link.span).untyped(found or Unknown(f"it is linked to {source}"))
            if compute := link.get(2, "compute_fn"):
                value = vm.call(compute, Call(link.span, [value]))
            set_spelt_path(vm, self.settings, link.arg(1, "target"), value)


def _merge_file(vm: Interpreter, settings: Dictionary, path: Obj, subcommand: str) -> None:
    content = file_settings(vm, path)
    section = content.entries.pop(subcommand, NONE)
    merge_into(vm, settings, content)
    merge_into(vm, settings, section)


def _apply_sources(
    vm: Interpreter, settings: Dictionary, line: Scanned, call: Call, subcommand: str
) -> None:
    """Default files, and then files and flags in the order given."""
    options = call.arg(None, "parser_kwargs", NONE)
    for keys in (["default_config_files"], [subcommand, "default_config_files"]):
        for path in exact_items(get_path(options, keys)) or ():
            _merge_file(vm, settings, path, subcommand)
    if line.is_open:
        settings.invalidate(vm, UNREAD)
    for flag in line.flags:
        value = flag.values[0] if flag.values else NONE
        if flag.name in ("config", "c"):
            _merge_file(vm, settings, value, subcommand)
        elif flag.name not in ("model", "data", "trainer"):
            given = Words(flag.values, call.span).as_written(vm) if flag.values else flag.switched()
            set_path(vm, settings, flag.name.split("."), given)
        elif (text_of(value) or ".yaml").endswith(_FILE_SUFFIXES):
            set_path(vm, settings, [flag.name], file_settings(vm, value))
        else:
            set_path(vm, settings, [flag.name, "class_path"], value)


def _component(vm: Interpreter, cls: Obj, section: Obj | None, span: Span) -> Obj:
    given = Dictionary(vm)
    merge_into(vm, given, section or NONE)
    if name := given.entries.get("class_path"):
        modules = vm.importer.modules.values()
        imported = (each for module in modules for each in module.classes.values())
        cls = next((c for c in imported if c.node.name == string(name)), None) or locate(
            vm, name, span
        )
    if is_none(cls):
        return Unknown("no config names its class") if given.is_open else NONE
    return Binder(vm, span).build(cls, init_arguments(vm, given))


def _run(vm: Interpreter, cli: Obj, call: Call) -> None:
    span = call.span

    def hook(name: str, *args: Obj) -> None:
        if isinstance(cli, Instance) and (method := cli.method(vm, name, span)):
            vm.call(method, Call(span, list(args)))

    def publish(name: str, value: Obj) -> Obj:
        if isinstance(cli, Object):
            cli.set_attribute(vm, name, value, span)
        return value

    words = call.arg(None, "args", NONE)
    line = scan(command_line(vm, NONE if mapping_of(words) else words), lambda name: 1)
    named = [text_of(word) for word in line.positionals if text_of(word) in _SUBCOMMANDS]
    subcommand = next(filter(None, named), "fit")
    runs = truth(call.arg(None, "run", TRUE)) is not False
    settings = AttributeDict(vm)
    set_path(vm, settings, ["trainer"], call.arg(None, "trainer_defaults", Dictionary(vm)))
    parser = _Parser(settings)
    hook("add_arguments_to_parser", parser)
    _apply_sources(vm, settings, line, call, subcommand)
    merge_into(vm, settings, mapping_of(words) or NONE)
    parser.link(vm)
    whole = Dictionary(vm, {subcommand: settings}, attributes=True)
    whole.entries["subcommand"] = Const(subcommand)
    publish("config", whole if runs else settings)
    publish("subcommand", Const(subcommand if runs else None))
    hook("before_instantiate_classes")
    section = settings.get
    model = _component(vm, call.arg(0, "model_class", NONE), section(Const("model")), span)
    data = _component(vm, call.arg(1, "datamodule_class", NONE), section(Const("data")), span)
    trainer_class = call.get(None, "trainer_class") or vm.importer.resolve(
        "lightning.Trainer", span
    )
    trainer = _component(vm, trainer_class, section(Const("trainer")), span)
    for name, value in (("model", model), ("datamodule", data), ("trainer", trainer)):
        publish(name, value)
    if runs:
        hook(f"before_{subcommand}")
        given = {} if is_none(data) else {"datamodule": data}
        vm.call_method(trainer, subcommand, Call(span, [model], given))
        hook(f"after_{subcommand}")


@intrinsic(*_NAMES)
def _lightning_cli(vm: Interpreter, call: Call) -> Obj:
    cli = Dictionary(vm, attributes=True)
    _run(vm, cli, call)
    return cli


@base_constructor(*_NAMES)
def _extend(vm: Interpreter, instance: Instance, call: Call) -> None:
    _run(vm, instance, call)
