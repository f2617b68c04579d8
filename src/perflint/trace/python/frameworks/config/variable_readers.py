"""environs and python-decouple, which read one typed setting at a time from the environment."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const
from perflint.trace.python.machine.objects import Call, Native, Obj, Object
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.environ import Environ
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def _load_file(vm: Interpreter, call: Call) -> Obj:
    return vm.call(External.named(vm, "dotenv.load_dotenv", call.span), call)


def _read(cast: Obj | None, vm: Interpreter, call: Call) -> Obj:
    asked = Call(call.span, [call.arg(0), call.arg(1, "default")])
    value = vm.call_method(Environ(vm), "get", asked)
    return value if cast is None else vm.call(cast, Call(call.span, [value]))


class _Env(Object):
    prefixed = False  # once names are prefixed we no longer know which variable is read

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        self.prefixed |= name == "prefixed"
        if name in ("int", "float", "str") and not self.prefixed:
            return Native(partial(_read, External.builtin(name)))
        return Native(_load_file) if name == "read_env" else UNKNOWN


@intrinsic("environs.Env")
def _environs(vm: Interpreter, call: Call) -> Obj:
    return _Env() if call.get(None, "prefix") is None else UNKNOWN


@intrinsic("decouple.config")
def _decouple(vm: Interpreter, call: Call) -> Obj:
    """It reads `.env` for itself, and leaves the environment as it was."""
    if vm.files.find("settings.ini"):
        return UNKNOWN
    before = vm.process.env
    if vm.files.find(".env"):
        _load_file(vm, Call(call.span, keywords={"override": Const(False)}))
    value = _read(call.get(2, "cast"), vm, call)
    vm.process.put("env", before)
    return value
