"""The interpreter's hook for what is stated by name."""

from perflint.core.values import Unknown
from perflint.trace.python.domains.stated.completion import Completion
from perflint.trace.python.domains.stated.registries import class_named
from perflint.trace.python.domains.stated.settings import Settings, is_count
from perflint.trace.python.machine.interpreter import Interpreter
from perflint.trace.python.machine.objects import Obj
from perflint.trace.python.parsing import syntax


class StatedWatcher(Settings):
    def __init__(self, vm: Interpreter) -> None:
        super().__init__(vm)
        vm.process.at_exit.append(self._finish)

    def read(self, node: syntax.Expr, name: str, found: Obj) -> Obj:
        if is_count(name):
            return found if self.vm.partial else self.read_count(node, name, found)
        if type(node) is syntax.Attribute or type(found) is not Unknown or self.vm.partial:
            return found
        is_class = name.isidentifier() and not (name.islower() or name.isupper())
        return (class_named(self.vm, name, node) if is_class else None) or found

    def _finish(self) -> None:
        waiting = self.vm.process.at_exit
        if waiting:
            waiting.append(self._finish)  # it needs to see every group
        elif not self.vm.partial:
            Completion(self.vm, self).run()
