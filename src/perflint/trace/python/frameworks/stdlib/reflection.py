"""Built-in functions that look at types, attributes and namespaces."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.values import (
    UNKNOWN,
    Bounds,
    Const,
    Unknown,
    number_of,
)
from perflint.trace.python.domains.data.arrays import TYPES, Array
from perflint.trace.python.domains.data.autograd import Autograd
from perflint.trace.python.machine.objects import (
    FALSE,
    NONE,
    TRUE,
    Call,
    Obj,
    Object,
    Pattern,
    boolean,
    merge,
    options_of,
    scalar,
    string,
    truth,
    unknown_from,
)
from perflint.trace.python.machine.registry import CALLS, intrinsic
from perflint.trace.python.parsing import syntax
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.classes import Class, Instance
from perflint.trace.python.semantics.containers import Dictionary, Sequence, exact_items
from perflint.trace.python.semantics.externals import External, library_part
from perflint.trace.python.semantics.functions import Bound, Function
from perflint.trace.python.semantics.imports import Module

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_MAPPINGS = (
    "builtins.dict",
    "collections.OrderedDict",
    "collections.abc.Mapping",
    "typing.Dict",
    "typing.Mapping",
    "collections.abc.MutableMapping",
)
_ABSTRACT = ("collections.abc.", "typing.", "numbers.")


def is_instance(vm: Interpreter, value: Obj, cls: Obj) -> bool | None:
    if (several := exact_items(cls)) is not None:
        outcomes = {is_instance(vm, value, each) for each in several}
        return True if True in outcomes else None if None in outcomes else False
    if len(options := options_of(value)) > 1:
        outcomes = {is_instance(vm, option, cls) for option in options}
        return outcomes.pop() if len(outcomes) == 1 else None
    if isinstance(value, Instance):
        if cls in value.cls.lineage(vm):
            return True
        is_builtin = isinstance(cls, External) and cls.name.startswith("builtins.")
        return False if isinstance(cls, Class) or is_builtin else None
    if _has_graph(value) and cls == External("torch.Tensor"):
        return True
    names = _type_names(value)
    if names is None or not isinstance(cls, External | Class):
        return None
    if isinstance(cls, Class):
        return False
    if cls.name in names:
        return True
    plain = isinstance(value, Const | Bounds | Sequence) or cls.name.startswith("builtins.")
    return (
        False
        if plain and not (cls.name.startswith(_ABSTRACT) and isinstance(value, Object))
        else None
    )


def _has_graph(value: Obj) -> bool:
    """Only a tensor has one, so code that detaches whatever is a tensor detaches this."""
    return isinstance(value, Array) and value.tape is not None


@intrinsic("torch.is_tensor")
def _is_tensor(vm: Interpreter, call: Call) -> Obj:
    return boolean(is_instance(vm, call.arg(0), External("torch.Tensor")))


def _type_names(value: Obj) -> tuple[str, ...] | None:
    if isinstance(value, Const):
        own = f"builtins.{type(value.value).__name__}"
        number = ("numbers.Number", "numbers.Real") if isinstance(value.value, int | float) else ()
        return (
            own,
            *number,
            *(("builtins.int", "numbers.Integral") if isinstance(value.value, int) else ()),
        )
    if isinstance(value, Bounds):
        return ("builtins.int", "numbers.Number", "numbers.Integral")
    if isinstance(value, Pattern):
        return ("builtins.str",)
    if isinstance(value, Class):
        return ("builtins.type", "builtins.object")
    if isinstance(value, Sequence):
        return (
            f"builtins.{value.kind}",
            "collections.abc.Sequence",
            "typing.Sequence",
            "typing.List",
        )
    if isinstance(value, Dictionary):
        return value.types or (("argparse.Namespace",) if value.attributes else _MAPPINGS)
    if isinstance(value, Array):
        return (TYPES[value.kind],) if value.kind in TYPES and value.is_certain() else None
    part = library_part(value)
    return part.types if part and part.is_certain() else None


@intrinsic("builtins.isinstance")
def _isinstance(vm: Interpreter, call: Call) -> Obj:
    return boolean(is_instance(vm, call.arg(0), call.arg(1)))


@intrinsic("builtins.type")
def _type(vm: Interpreter, call: Call) -> Obj:
    value = call.arg(0)
    if isinstance(value, Instance):
        return value.cls
    names = _type_names(value)
    return External(names[0]) if names and len(call.args) == 1 else UNKNOWN


@intrinsic("builtins.callable")
def _callable(vm: Interpreter, call: Call) -> Obj:
    value = call.arg(0)
    if isinstance(value, Const | Sequence | Dictionary):
        return FALSE
    return TRUE if isinstance(value, Function | Bound | Class) else UNKNOWN


@intrinsic("builtins.getattr")
def _getattr(vm: Interpreter, call: Call) -> Obj:
    owner, default = call.arg(0), call.get(2)

    def get(name: Obj) -> Obj:
        if string(name) is None:
            return unknown_from(name, reason="the attribute's name is not known")
        if isinstance(owner, Dictionary) and default is not None:
            return owner.get(name, default) or default
        return vm.find_attribute(owner, text.spelling(name), call.span) or default or UNKNOWN

    return merge(map(get, options_of(call.arg(1))))


@intrinsic("builtins.hasattr")
def _hasattr(vm: Interpreter, call: Call) -> Obj:
    owner, name = call.arg(0), string(call.arg(1))
    if name is None:
        return UNKNOWN
    if isinstance(owner, Dictionary) and owner.attributes:
        return boolean(owner.contains(vm, Const(name)))
    if isinstance(owner, Instance) and name in owner.fields:
        return TRUE
    if _has_graph(owner) and name in ("detach", "item", "cpu", "numpy", "tolist", "data"):
        return TRUE
    found = vm.find_attribute(owner, name, call.span)
    if isinstance(found, External):
        return TRUE if found.name in CALLS or vm.model(found.name) else UNKNOWN
    return FALSE if found is None else UNKNOWN if isinstance(found, Unknown | Array) else TRUE


@intrinsic("builtins.setattr", "builtins.object.__setattr__")
def _setattr(vm: Interpreter, call: Call) -> Obj:
    owner, name = call.arg(0), string(call.arg(1))
    vm.memory.escape(call.arg(2))
    vm.process.own(Autograd).has_frozen |= (
        name == "requires_grad" and truth(call.arg(2)) is not True
    )
    if isinstance(owner, Object) and name is not None:
        owner.set_attribute(vm, name, call.arg(2), call.span)
    elif isinstance(fields := _vars(vm, call), Dictionary):
        fields.set_item(vm, call.arg(1), call.arg(2), call.span)
    return NONE


@intrinsic("builtins.delattr")
def _delattr(vm: Interpreter, call: Call) -> Obj:
    owner, name = call.arg(0), string(call.arg(1))
    if isinstance(owner, Instance) and name is not None:
        owner.set_attribute(vm, name, UNKNOWN, call.span)
    return NONE


@intrinsic("builtins.vars")
def _vars(vm: Interpreter, call: Call) -> Obj:
    owner = call.arg(0)
    owner = (
        owner.base if isinstance(owner, Instance) and isinstance(owner.base, Dictionary) else owner
    )
    if isinstance(owner, Dictionary):
        return Dictionary(vm, shared=owner.entries)
    if isinstance(owner, Instance):
        return Dictionary(vm, shared=owner.fields)
    return Dictionary(vm, shared=owner.scope.names) if isinstance(owner, Module) else UNKNOWN


@intrinsic("builtins.globals")
def _globals(vm: Interpreter, call: Call) -> Obj:
    return Dictionary(vm, shared=vm.frame.module.scope.names)


@intrinsic("builtins.locals")
def _locals(vm: Interpreter, call: Call) -> Obj:
    return Dictionary(vm, vm.frame.scope.names)


@intrinsic("builtins.exec")
def _exec(vm: Interpreter, call: Call) -> Obj:
    """Code that we cannot read may rebind any global."""
    names = call.arg(1, default=_globals(vm, call))
    for name, value in list(names.entries.items()) if isinstance(names, Dictionary) else ():
        if (
            isinstance(names, Dictionary)
            and not isinstance(value, Object)
            and not str(name).startswith("__")
        ):
            names.put(vm, name, Unknown(f"`exec` on line {call.span.line} may change it"))
    return NONE


@intrinsic("builtins.eval", "ast.literal_eval")
def _eval(vm: Interpreter, call: Call) -> Obj:
    """Only a number or a plain name is worked out; nothing is ever evaluated."""
    source = call.arg(0)
    word = string(source) or ""
    if (number := number_of(scalar(source))) is not None:
        return Const(number, source.origin)
    if word in ("True", "False", "None"):
        return Const({"True": True, "False": False, "None": None}[word])
    if not word.isidentifier():
        return call.unknown("it is evaluated from text")
    return vm.evaluate(syntax.Name(call.span[1:], word))
