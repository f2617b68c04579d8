"""pydantic's models, and its settings that come from the environment and .env files."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, Value
from perflint.trace.config.read import read_dotenv
from perflint.trace.python.frameworks.config.loaders import loaded, path_in
from perflint.trace.python.frameworks.config.record_classes import RecordMethods, as_dictionary
from perflint.trace.python.frameworks.options.binding import Binder
from perflint.trace.python.frameworks.options.fields import (
    MODELS,
    SETTINGS,
    Field,
    FieldSpec,
    record_fields,
)
from perflint.trace.python.frameworks.options.trees import (
    keywords_of,
    mapping_of,
    merge_into,
    set_path,
)
from perflint.trace.python.machine.frames import Frame
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    Object,
    is_none,
    string,
    truth,
)
from perflint.trace.python.machine.registry import base_constructor, class_method, intrinsic
from perflint.trace.python.semantics.classes import Class, Instance
from perflint.trace.python.semantics.containers import OTHER_KEYS, Dictionary, exact_items, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def _class_methods(*names: str) -> list[str]:
    return [f"{base}.{name}" for base in (*MODELS, *SETTINGS) for name in names]


class _Validator(Object):
    """A method that may change one field, or with no `fields`, any."""

    def __init__(self, function: Obj, fields: list[str | None], takes_instance: bool) -> None:
        self.function, self.fields, self.takes_instance = function, fields, takes_instance

    def run(self, vm: Interpreter, instance: Instance, span: Span) -> None:
        if self.takes_instance:
            vm.call(self.function, Call(span, [instance]))
            return
        values = Dictionary(vm, shared=instance.fields)
        if not self.fields:
            merge_into(vm, values, vm.call(self.function, Call(span, [instance.cls, values])))
        for name in self.fields:
            if name in instance.fields:
                call = Call(span, [instance.cls, instance.fields[name]], more_args=True)
                values.put(vm, name, vm.call(self.function, call))


class _Model(RecordMethods):
    def __init__(self, instance: Instance) -> None:
        self.instance = instance

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("model_dump", "dict"):
            return Native(self._dump)
        return Native(self._copy) if name in ("model_copy", "copy") else UNKNOWN

    def _dump(self, vm: Interpreter, call: Call) -> Obj:
        dumped = as_dictionary(vm, self.instance)
        excluded = exact_items(call.arg(None, "exclude", sequence(vm, ())))
        if excluded is None or "include" in call.keywords or not isinstance(dumped, Dictionary):
            return UNKNOWN
        for name in excluded:
            dumped.entries.pop(string(name), None)
        return dumped

    def _copy(self, vm: Interpreter, call: Call) -> Obj:
        copy = Instance(vm, self.instance.cls)
        copy.fields.update(self.instance.fields)
        copy.base = _Model(copy)
        if not is_none(changes := call.arg(None, "update", NONE)):
            Dictionary(vm, shared=copy.fields).update(vm, changes, call.span)
        return copy


@intrinsic("pydantic.Field", "pydantic.fields.Field", "pydantic.v1.Field")
def _field(vm: Interpreter, call: Call) -> Obj:
    aliases = [
        call.keywords[key] for key in ("validation_alias", "alias", "env") if key in call.keywords
    ]
    names = (string(name) for alias in aliases for name in exact_items(alias) or (alias,))
    return FieldSpec(call, call.get(0, "default"), tuple(filter(None, names)))


@intrinsic("pydantic.AliasChoices")
def _alias_choices(vm: Interpreter, call: Call) -> Obj:
    return sequence(vm, call.args)


@intrinsic("pydantic.ConfigDict", "pydantic_settings.SettingsConfigDict")
def _config(vm: Interpreter, call: Call) -> Obj:
    return keywords_of(vm, call)


@intrinsic("pydantic.field_validator", "pydantic.validator")
def _field_validator(vm: Interpreter, call: Call) -> Obj:
    names = [string(name) for name in call.args]
    return Native(lambda vm, use: _Validator(use.arg(0), names, False))


@intrinsic("pydantic.model_validator", "pydantic.root_validator")
def _model_validator(vm: Interpreter, call: Call) -> Obj:
    after = string(call.keywords.get("mode")) == "after"
    decorator = Native(lambda vm, use: _Validator(use.arg(0), [], after))
    return decorator.call(vm, call) if call.args else decorator


@class_method(*_class_methods("model_validate", "parse_obj"))
def _validate(vm: Interpreter, call: Call) -> Obj:
    if isinstance(given := call.arg(1, "obj"), Instance) and mapping_of(given) is None:
        return given
    spread = Call(call.span)
    spread.spread_keywords(vm, given)
    return vm.call(call.arg(0), spread)


@class_method(*_class_methods("model_validate_json", "parse_raw"))
def _validate_json(vm: Interpreter, call: Call) -> Obj:
    content = loaded(vm, call.arg(1), "json")
    return _validate(vm, Call(call.span, [call.arg(0), content]))


@base_constructor(*MODELS)
def _construct(vm: Interpreter, instance: Instance, call: Call) -> None:
    _populate(vm, instance, keywords_of(vm, call), call.span)


def _spellings(vm: Interpreter, field: Field) -> tuple[str, ...]:
    spec = field.spec(vm)
    return spec.spellings if spec else ()


def _populate(vm: Interpreter, instance: Instance, given: Dictionary, span: Span) -> None:
    instance.base = _Model(instance)
    binder = Binder(vm, span, are_flags=False)
    for field in record_fields(vm, instance.cls):
        name = next((n for n in _spellings(vm, field) if n in given.entries), field.name)
        vm.store.put(instance.fields, field.name, binder.value(field, given.get(Const(name))))
    classes = [each for each in instance.cls.lineage(vm) if isinstance(each, Class)]
    members = [member for cls in reversed(classes) for member in cls.scope.names.values()]
    validators = [member for member in members if isinstance(member, _Validator)]
    for validator in sorted(validators, key=lambda validator: validator.takes_instance):
        validator.run(vm, instance, span)
    if hook := instance.method(vm, "model_post_init", span):
        vm.call(hook, Call(span, [NONE]))


@base_constructor(*SETTINGS)
def _construct_settings(vm: Interpreter, instance: Instance, call: Call) -> None:
    """Arguments win over the environment, that over .env files, and those over the defaults."""
    options = _options(vm, instance.cls, call)
    variables = _variables(vm, options.get("env_file", NONE))
    prefix = string(options.get("env_prefix", Const("")))
    delimiter = string(options.get("env_nested_delimiter"))
    given = Dictionary(vm)
    custom = any(instance.cls.find(vm, f"{p}customise_sources") for p in ("", "settings_"))
    if (
        custom
        or prefix is None
        or variables is None
        or truth(options.get("cli_parse_args")) is not False
    ):
        given.entries[OTHER_KEYS] = Unknown("its settings may come from a source that was not read")
    for field in record_fields(vm, instance.cls) if variables and not custom else ():
        for name in reversed(_spellings(vm, field) or (f"{prefix}{field.name}",)):
            for variable, value in (variables or {}).items():
                keys = variable.removeprefix(name.lower()).split(delimiter or "\0")
                if variable.startswith(name.lower()) and not keys[0]:
                    set_path(vm, given, [field.name, *keys[1:]], value)
    merge_into(vm, given, keywords_of(vm, call))
    _populate(vm, instance, given, call.span)


def _options(vm: Interpreter, cls: Class, call: Call) -> dict[str, Obj]:
    options: dict[str, Obj] = {}
    for ancestor in reversed(cls.lineage(vm)):
        if isinstance(ancestor, Class):
            if isinstance(old_style := ancestor.scope.names.get("Config"), Class):
                old_style.lineage(vm)
                options.update(old_style.scope.names)
            if mapping := mapping_of(ancestor.scope.names.get("model_config")):
                options.update(mapping.known())
            with vm.entering(Frame(ancestor.module, ancestor.outer)):
                options.update({k: vm.evaluate(v) for k, v in ancestor.node.keywords if k})
    options.update({name[1:]: v for name, v in call.keywords.items() if name.startswith("_")})
    return options


def _variables(vm: Interpreter, env_files: Obj) -> Mapping[str, Value] | None:
    """By their names in lower case. None if some could not be read."""
    env, found = vm.process.env, {}
    for env_file in () if is_none(env_files) else exact_items(env_files) or (env_files,):
        path = path_in(vm, env_file)
        if path is None:
            return None
        if vm.files.is_file(path):
            found.update(read_dotenv(path, vm.files, env))
    if env.opened_by:
        return None
    return {name.lower(): setting.value for name, setting in {**found, **env.variables}.items()}
