"""A class that the program asks for by name, of a registry or a module that the trace has lost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.models.stated import plain
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.classes import Class

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def class_named(vm: Interpreter, name: str, lookup: syntax.Expr) -> Class | None:
    """The project's only class of that name. One that is in a registry has a decorator."""
    by_getattr = queries.called_name(lookup) == "getattr"
    found = _classes(vm, name)
    if by_getattr and not found:
        for path in dict.fromkeys(
            vm.files.find(f"{name}.py") or vm.files.find(f"{plain(name)}.py")
        ):
            vm.importer.load(path, name)
        found = _classes(vm, name)
    if len(found) != 1 or not (by_getattr or found[0].node.decorators):
        return None
    assumption = f"the look-up of `{name}` is taken to give the project's class of that name"
    if assumption not in vm.tracing.job.assumptions:
        vm.tracing.job.assumptions.append(assumption)
    return found[0]


def _classes(vm: Interpreter, name: str) -> list[Class]:
    held = (module.scope.names.get(name) for module in vm.importer.modules.values())
    return list(dict.fromkeys(c for c in held if isinstance(c, Class) and c.node.name == name))
