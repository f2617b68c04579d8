"""OmegaConf's DictConfig, whose `${...}` values are worked out each time they are read."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from perflint.core.arithmetic import calculate
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Origin, Unknown, Value, derived, labelled
from perflint.trace.config.hydra.interpolation import (
    Argument,
    Reference,
    Resolver,
    Template,
    keys_of,
    parse_template,
)
from perflint.trace.config.words import typed
from perflint.trace.python.frameworks.options.fields import as_mapping
from perflint.trace.python.frameworks.options.trees import (
    MAPPING_TYPES,
    AttributeDict,
    Mandatory,
    Method,
    get_path,
    merge_into,
)
from perflint.trace.python.machine.objects import NONE, Call, Obj, Object, scalar, string
from perflint.trace.python.semantics.containers import Dictionary, Sequence
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_MOST_STEPS = 200  # for one read: interpolations may form a cycle, or double at each step
_MOST_NESTED = 20
_LONGEST_TEXT = 10_000
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//"}


@dataclass(slots=True)
class Resolving:
    """What interpolations can read, and how far the current one has gone."""

    resolvers: dict[str, Obj] = field(default_factory=dict)  # those that the code registered
    hydra: Obj | None = None  # Hydra's own settings
    depth: int = 0
    steps: int = 0


@dataclass(slots=True, unsafe_hash=True)
class Interpolated(Unknown):
    """As stored. To code that does not read it through its node, it is merely unknown."""

    text: str = ""


def _merge_with(vm: Interpreter, node: DictConfig, call: Call) -> Obj:
    for other in [*call.args, *([UNKNOWN] if call.more_args else [])]:
        merge_into(vm, node, other)
    return NONE


class DictConfig(AttributeDict):
    types = (
        *MAPPING_TYPES,
        "omegaconf.DictConfig",
        "omegaconf.Container",
        "omegaconf.dictconfig.DictConfig",
    )
    methods: ClassVar[dict[str, Method]] = {
        "copy": lambda vm, node, call: node.deep_copy(vm),
        "merge_with": _merge_with,
    }

    def __init__(self, vm: Interpreter, parent: AttributeDict | None = None) -> None:
        super().__init__(vm, parent)
        self.vm = vm

    def scalar(self, value: Obj) -> Obj:
        text = string(value) or ""
        if text == "???":
            return Mandatory(f"`{value.origin.label}` is ??? and was not given", value.origin)
        if "${" in text:
            return Interpolated(f"{text[:60]} was not resolved", value.origin, text)
        return value

    def mapping_in(self, vm: Interpreter, value: Obj) -> Dictionary | None:
        return as_mapping(vm, value)

    def get(self, key: Obj, default: Obj | None = None) -> Obj | None:
        found = super().get(key, default)
        return None if found is None else self.worked_out(found)

    def known(self) -> dict[Any, Obj]:
        return {key: self.worked_out(value) for key, value in super().known().items()}

    def resolved(self) -> dict[Any, Obj]:
        return {key: self.worked_out(value) for key, value in self.entries.items()}

    def worked_out(self, value: Obj) -> Obj:
        if isinstance(value, Sequence):
            items = tuple(map(self.worked_out, value.content.items))
            if any(new is not old for new, old in zip(items, value.content.items, strict=True)):
                return Sequence(self.vm, value.content._replace(items=items), origin=value.origin)
        if not isinstance(value, Interpolated):
            return value
        template, state = parse_template(value.text), self.vm.state(Resolving)
        depth, steps = state.depth, state.steps
        if template is None or depth > _MOST_NESTED or steps > _MOST_STEPS:
            return Unknown(value.reason, value.origin)
        state.depth, state.steps = depth + 1, steps + 1
        try:
            return _Reading(self, value.origin).template(template)
        finally:
            state.depth, state.steps = depth, state.steps if depth else 0

    def select(self, path: str) -> Obj | None:
        """A key from the root, or after leading dots, from this node and its parents."""
        dots = len(path) - len(path.lstrip("."))
        node: AttributeDict = self
        while node.parent is not None and dots != 1:
            node, dots = node.parent, dots - 1
        return get_path(node, keys_of(path))


@dataclass(slots=True, frozen=True)
class _Reading:
    node: DictConfig
    origin: Origin

    @property
    def span(self) -> Span:
        return self.origin.span or self.node.vm.span((1, 1, 1, 1))

    def unknown(self, reason: str) -> Unknown:
        return Unknown(reason, self.origin)

    def template(self, template: Template) -> Obj:
        parts = [self.part(part) for part in template]
        if len(parts) == 1:
            return parts[0]
        words = [str(part.value) for part in parts if isinstance(part, Const)]
        if len(words) < len(parts) or sum(map(len, words)) > _LONGEST_TEXT:
            return self.unknown("it is made from text that is not known")
        return Const("".join(words), self.origin)

    def part(self, part: str | Reference | Resolver) -> Obj:
        if isinstance(part, str):
            return Const(part, self.origin)
        if isinstance(part, Resolver):
            return self.resolver(part)
        path = self.template(part.path)
        found = self.node.select(str(path.value).strip()) if isinstance(path, Const) else None
        return found or self.unknown("it refers to a key that was not seen to be set")

    def argument(self, argument: Argument) -> Obj:
        value = self.template(argument.template)
        is_bare_word = not argument.quoted and all(isinstance(p, str) for p in argument.template)
        return typed(scalar(value)) if is_bare_word else value

    def resolver(self, call: Resolver) -> Obj:
        vm = self.node.vm
        custom = vm.state(Resolving).resolvers.get(call.name)
        if isinstance(custom, External) and custom.name == "builtins.eval" and call.arguments:
            return self.arithmetic(call.arguments[0].template)
        args = [self.argument(argument) for argument in call.arguments]
        if custom is not None:
            return vm.call(custom, Call(self.span, args))
        first, default = string(args[0]) if args else None, args[1] if len(args) > 1 else None
        found: Obj | None = None
        if call.name in ("oc.env", "env") and first is not None:
            found = vm.process.env.get(first) or _as_text(default)
        elif call.name == "oc.select" and first is not None:
            found = self.node.select(first)
            found = (default or NONE) if found is None or isinstance(found, Mandatory) else found
        elif call.name in ("oc.decode", "oc.create") and args:
            found = args[0] if isinstance(args[0], Object) else typed(args[0])
        elif call.name == "hydra" and first is not None:
            found = get_path(vm.state(Resolving).hydra, keys_of(first))
        return found or self.unknown(f"what ${{{call.name}:{first or ''}}} gives is not known")

    def arithmetic(self, template: Template) -> Value:
        """The popular `eval` resolver, for sums and products."""
        operands = {f"_{n}": part for n, part in enumerate(template) if not isinstance(part, str)}
        text = "".join(p if isinstance(p, str) else f" _{n} " for n, p in enumerate(template))
        unknown = self.unknown("its `eval` is more than arithmetic")

        def compute(node: ast.AST) -> Value:
            if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
                return Const(node.value)
            if isinstance(node, ast.Name) and node.id in operands:
                return typed(scalar(self.part(operands[node.id])))
            op, sides = "", []
            if isinstance(node, ast.BinOp):
                op, sides = _OPERATORS.get(type(node.op), ""), [node.left, node.right]
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                op, sides = node.func.id if node.func.id in ("min", "max") else "", node.args
            if not op or len(sides) != 2:
                return unknown
            left, right = map(compute, sides)
            return calculate(op, left, right, derived(self.origin.span, left, right))

        try:
            value = (
                compute(ast.parse(text.strip(), mode="eval").body) if len(text) < 200 else unknown
            )
        except (SyntaxError, ValueError):
            return unknown
        return labelled(value, self.origin.label)


def _as_text(value: Obj | None) -> Obj | None:
    if isinstance(value, Const) and value.value is not None:
        return Const(str(value.value), value.origin)
    return value
