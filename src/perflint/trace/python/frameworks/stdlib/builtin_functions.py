"""Built-in functions that make objects, define methods, and open, print, exit or import."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from perflint.core.values import (
    UNKNOWN,
    Const,
    Unknown,
)
from perflint.trace.python.domains.data.loading import OpenFile
from perflint.trace.python.domains.hotness import slow_passes
from perflint.trace.python.evaluation import conditions
from perflint.trace.python.machine.frames import Flow, Unwind
from perflint.trace.python.machine.objects import (
    FALSE,
    NONE,
    Call,
    Obj,
    scalar,
    truth,
)
from perflint.trace.python.machine.registry import (
    CALLS,
    base_constructor,
    intrinsic,
)
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.classes import Class, Instance, Super
from perflint.trace.python.semantics.container_methods import update
from perflint.trace.python.semantics.containers import Dictionary
from perflint.trace.python.semantics.functions import underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@intrinsic("builtins.str", "os.fspath")
def _str(vm: Interpreter, call: Call) -> Obj:
    value = call.arg(0, default=Const(""))
    return text.concatenate([value]) if isinstance(value, Const) else scalar(value)


@intrinsic("builtins.bool")
def _bool(vm: Interpreter, call: Call) -> Obj:
    return conditions.negate(conditions.negate(call.arg(0, default=FALSE)))


@intrinsic("builtins.dict", "collections.OrderedDict")
def _dict(vm: Interpreter, call: Call) -> Obj:
    made = Dictionary(vm)
    update(vm, made, call)
    return made


@intrinsic("collections.defaultdict")
def _defaultdict(vm: Interpreter, call: Call) -> Obj:
    made = Dictionary(vm)
    made.default = call.arg(0)
    return made


@intrinsic("argparse.Namespace", "types.SimpleNamespace")
def _namespace(vm: Interpreter, call: Call) -> Obj:
    made = Dictionary(vm, attributes=True)
    update(vm, made, call)
    return made


@base_constructor("builtins.dict", "collections.OrderedDict", "collections.UserDict")
def _dict_base(vm: Interpreter, instance: Instance, call: Call) -> None:
    instance.base = made = Dictionary(vm)
    update(vm, made, call)


@base_constructor("argparse.Namespace", "types.SimpleNamespace")
def _namespace_base(vm: Interpreter, instance: Instance, call: Call) -> None:
    instance.base = made = Dictionary(vm, attributes=True)
    update(vm, made, call)


@intrinsic("builtins.super")
def _super(vm: Interpreter, call: Call) -> Obj:
    function = vm.frame.function
    owner = call.arg(0, default=function.owner or UNKNOWN if function else UNKNOWN)
    receiver = call.arg(1, default=vm.frame.receiver or UNKNOWN)
    return Super(owner, receiver) if isinstance(owner, Class) else UNKNOWN


def _bind_as(binding: str, vm: Interpreter, call: Call) -> Obj:
    if (function := underlying(call.arg(0))) is not None:
        function.binding = binding
    return call.arg(0)


CALLS["builtins.staticmethod"] = partial(_bind_as, "static")
CALLS["builtins.classmethod"] = partial(_bind_as, "class")
CALLS["builtins.property"] = partial(_bind_as, "property")


@intrinsic(
    "builtins.open",
    "io.open",
    "gzip.open",
    "bz2.open",
    "lzma.open",
    "codecs.open",
    "pathlib.Path.open",
)
def _open(vm: Interpreter, call: Call) -> Obj:
    return OpenFile(scalar(call.arg(0, "file")))


@intrinsic("builtins.input")
def _input(vm: Interpreter, call: Call) -> Obj:
    slow_passes.note_long_pass(vm)
    return Unknown("the user types it")


@intrinsic("builtins.print")
def _print(vm: Interpreter, call: Call) -> Obj:
    return NONE


@intrinsic("builtins.exit", "builtins.quit", "sys.exit", "os._exit")
def _exit(vm: Interpreter, call: Call) -> Obj:
    raise Unwind(Flow.FAIL if truth(call.get(0)) else Flow.EXIT)
