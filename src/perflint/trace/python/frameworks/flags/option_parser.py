"""optparse, read as the argparse that replaced it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.trace.python.frameworks.options.argparse_flags import Parser
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, string
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import sequence
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class _OptionParser(Parser):
    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "add_option":
            return Native(self._add_option)
        if name == "parse_args":
            return Native(lambda vm, call: sequence(vm, self.parse(vm, call), "tuple"))
        return super().attribute(vm, name, span)

    def _add_option(self, vm: Interpreter, call: Call) -> Obj:
        keywords = {"default": NONE, **call.keywords}
        if kind := string(keywords.get("type")):
            keywords["type"] = External.builtin(kind if kind in ("int", "float") else "str")
        return self.add(vm, replace(call, keywords=keywords))


@intrinsic("optparse.OptionParser")
def _parser(vm: Interpreter, call: Call) -> Obj:
    return _OptionParser(call)


@intrinsic("optparse.OptionGroup")
def _group(vm: Interpreter, call: Call) -> Obj:
    return call.arg(0, "parser")
