"""Finds and runs the project's modules, and notes which native runtimes an import loads."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, text_of
from perflint.models.catalogue import fits, has_pin
from perflint.trace.python.machine.frames import Frame, Scope
from perflint.trace.python.machine.library_limits import limit_on_import
from perflint.trace.python.machine.objects import Call, Obj, Object
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.parsing.tree_cache import load_outline
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter
    from perflint.trace.python.semantics.classes import Class
    from perflint.trace.python.semantics.functions import Function

# Stands for a module's top level among the first lines of the functions that a job reached.
TOP_LEVEL = 0
DEEPEST_IMPORT = 60
# Each imported module has a budget of its own, so that a large package cannot starve the script.
MODULE_STEPS = 5000


class Module(Object):
    def __init__(self, name: str, path: str, scope: Scope) -> None:
        self.name, self.path, self.scope = name, path, scope
        self.folder = ""  # set for a package
        self.body: syntax.Block = ()
        self.stars: list[Obj] = []
        self.functions: dict[syntax.At, Function] = {}
        self.classes: dict[syntax.At, Class] = {}
        self.handlers: list[Function] = []  # handed to a library's decorator, as routes are
        self.literals: dict[syntax.Literal, Const] = {}
        self._searching = False
        self._sought: set[str] = set()

    def describe(self) -> str:
        return f"module {self.name}"

    def starred(self, vm: Interpreter, name: str) -> Obj | None:
        """A name that came in through `import *`."""
        if self._searching:
            return None
        self._searching = True
        try:
            for star in reversed(self.stars):
                source = star.resolve(vm) if isinstance(star, Pending) else star
                if isinstance(source, Module) and (found := source.own(vm, name)) is not None:
                    return found
                if isinstance(source, External) and source.provides(vm, name):
                    return External.named(vm, f"{source.name}.{name}", vm.span((1, 1, 1, 1)))
        finally:
            self._searching = False
        return None

    def own(self, vm: Interpreter, name: str) -> Obj | None:
        found: Obj | None = self.scope.names.get(name)
        if isinstance(found, Pending):
            return None if found.resolving else found.resolve(vm)
        return found or self.starred(vm, name)

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        found = self.own(vm, name) or vm.importer.submodule(self, name)
        return found or self._lazily(vm, name, span) or UNKNOWN

    def _lazily(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        """A lazy package lists its real imports for type checkers, or has a `__getattr__`."""
        if name in self._sought:
            return None
        self._sought.add(name)
        try:
            for node in _imports_for_checkers(self.body):
                for real in (real for real, alias in node.names if alias == name):
                    source = (
                        vm.importer.relative(self, node.level, node.module, span)
                        if node.level
                        else vm.importer.resolve(node.module, span)
                    )
                    return vm.attribute(source, real, span)
            fallback = self.scope.names.get("__getattr__")
            return fallback and vm.call(fallback, Call(span, [Const(name)]))
        finally:
            self._sought.remove(name)

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        vm.store.put(self.scope.names, name, value)


class Pending(Object):
    """An import that is put off until its name is used."""

    def __init__(self, load: Callable[[], Obj]) -> None:
        self._load = load
        self._found: Obj | None = None
        self.resolving = False

    def resolve(self, vm: Interpreter) -> Obj:
        if self._found is None and not self.resolving:
            self.resolving = True
            self._found = self._load()
            self.resolving = False
        return self._found or UNKNOWN


class Importer:
    def __init__(self, vm: Interpreter) -> None:
        self.vm = vm
        self.search: list[str] = []  # sys.path, as far as it lies in the project
        self.modules: dict[str, Module] = {}
        self._tops: dict[tuple[str, str], str | None] = {}
        self.running: list[str] = []  # the names of the modules whose top levels are under way
        self._found: dict[tuple[str, str], str | None] = {}

    def blank_module(self) -> Module:
        """Where the interpreter stands before any module runs."""
        return Module("", self.vm.path, Scope(self.vm.store.slots()))

    def start_at(self, folder: str) -> None:
        """Set up the path for a program in a folder, and for a project that is installed."""
        vm = self.vm
        listed = (text_of(vm.process.env.get("PYTHONPATH")) or "").split(":")
        named = [os.path.normpath(os.path.join(vm.cwd, entry)) for entry in listed if entry]
        above = [folder]
        while above[-1] != vm.files.root and os.path.dirname(above[-1]).startswith(vm.files.root):
            above.append(os.path.dirname(above[-1]))
        roots = [at for at in above[1:] if not vm.files.is_package(at)]
        sources = [os.path.join(at, "src") for at in (*roots, vm.files.root)]
        self.search = list(dict.fromkeys([folder, *named, vm.cwd, *roots, vm.files.root, *sources]))

    def add_folder(self, folder: str) -> None:
        self.search.insert(0, os.path.normpath(os.path.join(self.vm.cwd, folder)))
        self._tops.clear()

    def locate(self, name: str) -> str | None:
        """The file or folder of a dotted name, if it is the project's."""
        top, *rest = name.split(".")
        key = (top, rest[0] if rest else "")
        if key not in self._tops:
            self._tops[key] = self._locate_top(*key)
        found = self._tops[key]
        for part in rest:
            found = found and self._inside(_folder_of(found), part)
        return found

    def _locate_top(self, top: str, child: str) -> str | None:
        if top in sys.stdlib_module_names:
            return None
        modelled = bool(self.vm.tracing.catalogue.libraries(top))
        for folder in self.search:
            found = self._inside(folder, top)
            if found is None or self._is_namesake(found):
                continue
            if modelled and self.vm.files.is_package(folder):
                continue  # a package's own module of that name hides nothing
            # A plain folder, such as `datasets/`, is a package only if it holds what is asked for.
            if found.endswith(".py") or (self._inside(found, child) if child else not modelled):
                return found
        return None

    def _is_namesake(self, found: str) -> bool:
        """A file that imports its own name means a library, unless it is a script under way."""
        frame = self.vm.frame
        is_running = frame.module.name == "__main__" and frame.function is not None
        return found == frame.module.path and not found.endswith("__init__.py") and not is_running

    def _inside(self, folder: str, name: str) -> str | None:
        if (folder, name) not in self._found:
            self._found[folder, name] = self._look_inside(folder, name)
        return self._found[folder, name]

    def _look_inside(self, folder: str, name: str) -> str | None:
        files, base = self.vm.files, os.path.join(folder, name)
        if not folder:
            return None
        if files.is_file(base + ".py"):
            return base + ".py"
        if not files.is_dir(base):
            return None
        package = os.path.join(base, "__init__.py")
        return package if files.is_file(package) else base

    def submodule(self, package: Module, name: str) -> Module | None:
        found = self._inside(package.folder, name)
        return self.load(found, f"{package.name}.{name}") if found else None

    def load(self, path: str, name: str, tree: syntax.Block | None = None) -> Module:
        """Run a module, once."""
        if path in self.modules and name != "__main__":
            return self.modules[path]
        vm = self.vm
        module = self.modules[path] = Module(name, path, Scope(vm.store.slots()))
        module.folder = "" if name == "__main__" else _folder_of(path)
        module.scope.names.update(__name__=Const(name), __file__=Const(path))
        if tree is None and vm.files.is_file(path) and len(self.running) < DEEPEST_IMPORT:
            tree = load_outline(path, vm.files)
            if tree is None and not vm.partial:
                reason = f"the file cannot be read: {vm.files.skipped[path]}"
                vm.gap(Span(path, 1, 1, 1, 1), reason, "mend it, and check again")
        if not vm.partial:
            vm.tracing.reached.add((path, TOP_LEVEL))
            if name != "__main__" and tree:
                vm.rules.imported(vm, path)
        importing, vm.importing, budget = vm.importing, True, vm.budget
        steps, limit = budget.steps, budget.limit
        if name != "__main__":
            budget.limit = steps + MODULE_STEPS
        self.running.append(name)
        module.body = tree or ()
        try:
            with vm.entering(Frame(module, module.scope, module.body)), vm.only_once():
                vm.execute(tree or ())
        finally:
            self.running.pop()
            vm.importing = importing
        if name != "__main__":
            budget.imported += budget.steps - steps
            budget.steps, budget.limit = steps, limit
        return module

    def resolve(self, name: str, span: Span) -> Obj:
        """Import a dotted name, whether a module or something in one."""
        top, *rest = name.split(".")
        if self.locate(".".join([top, *rest[:1]])) is None and self.locate(top) is None:
            self.load_runtimes(name, span)
            return External.named(self.vm, name, span)
        found: Obj = self.load(
            self._tops[top, rest[0] if rest else ""] or self._tops[top, ""] or "", top
        )
        for part in rest:
            inner = self.submodule(found, part) if isinstance(found, Module) else None
            found = inner or self.vm.attribute(found, part, span)
        return found

    def load_runtimes(self, name: str, span: Span) -> None:
        catalogue = self.vm.tracing.catalogue
        spellings = dict.fromkeys(n.partition(".")[0] for n in (name, catalogue.canonical(name)))
        for library in (each for top in spellings for each in catalogue.libraries(top)):
            if library.env_on_import or library.threads_on_import:
                limit_on_import(self.vm.process, library)
            for runtime in (*library.loads, *library.runtimes):
                other = catalogue.runtimes[runtime].replaced_by
                if other and has_pin(
                    catalogue.runtimes[runtime].replaced_if or other, self.vm.version
                ):
                    self.vm.process.stand_ins[runtime] = other
                lazy = catalogue.runtimes[runtime].lazy_in_versions
                eager = not lazy or not fits(self.vm.version(runtime), lazy)
                if eager and catalogue.runtimes[runtime].read_at == "import":
                    self.vm.process.import_runtime(runtime, span, self.vm.importing)

    def relative(self, origin: Module, level: int, name: str, span: Span) -> Obj:
        folder = os.path.dirname(origin.path)
        for _ in range(level - 1):
            folder = os.path.dirname(folder)
        package = os.path.join(folder, "__init__.py")
        # With a name, go straight to that module: the package around it is loaded already.
        start = package if not name and self.vm.files.is_file(package) else folder
        found: Obj = self.load(start, os.path.basename(folder))
        for part in filter(None, name.split(".")):
            found = (self.submodule(found, part) if isinstance(found, Module) else None) or UNKNOWN
        return found

    def _bind(self, name: str, load: Callable[[], Obj]) -> None:
        # Order matters to a job. Without one, only the modules that a function uses are read.
        vm = self.vm
        vm.store.put(vm.frame.scope.names, name, Pending(load) if vm.partial else load())

    def run_import(self, node: syntax.Import) -> None:
        span, top = self.vm.span(node.at), node.module.partition(".")[0]

        def load() -> Obj:
            whole = self.resolve(node.module, span)
            if node.alias or top == node.module:
                return whole
            if isinstance(whole, External):
                return External.named(self.vm, top, span)
            return self.resolve(top, span)

        self._bind(node.alias or top, load)

    def run_import_from(self, node: syntax.ImportFrom) -> None:
        vm, origin, span = self.vm, self.vm.frame.module, self.vm.span(node.at)

        def source(name: str) -> Obj:
            if node.level:
                return self.relative(origin, node.level, node.module, span)
            if "." not in node.module and self.locate(f"{node.module}.{name}"):
                return self.load(self._tops[node.module, name] or "", node.module)
            return self.resolve(node.module, span)

        def member(name: str) -> Obj:
            return vm.attribute(source(name), name, span)

        for name, alias in node.names:
            if name == "*":
                origin.stars.append(Pending(lambda: source("")) if vm.partial else source(""))
            else:
                self._bind(alias, partial(member, name))


def _imports_for_checkers(body: syntax.Block) -> Iterator[syntax.ImportFrom]:
    for node in body:
        if isinstance(node, syntax.If) and ("TYPE_CHECKING",) in _tested_names(node.test):
            yield from (n for n in queries.walk(node.then) if isinstance(n, syntax.ImportFrom))


def _tested_names(test: syntax.Expr) -> list[tuple[str, ...]]:
    return [path[-1:] for part in queries.walk(test) if (path := queries.path_of(part))]


def _folder_of(path: str) -> str:
    """The folder of a package's submodules; empty for a plain module."""
    if os.path.basename(path) == "__init__.py":
        return os.path.dirname(path)
    return "" if path.endswith((".py", ".ipynb")) else path
