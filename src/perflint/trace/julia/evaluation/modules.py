"""Files, modules, `include` and `using`."""

from __future__ import annotations

import os
import re

from perflint.core.values import text_of
from perflint.project.files import Files
from perflint.trace.julia.machine.objects import ANYTHING, Kind, Thing
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Frame, Machine
from perflint.trace.julia.parsing.lowering import lower
from perflint.trace.julia.parsing.syntax import Form, Node, Source

_INCLUDE = re.compile(
    r"^[^#\n]*\binclude[t]?\(\s*(?:joinpath\(\s*(?:@__DIR__(?:\(\))?\s*,)?)?([^()\n$]+)\)", re.M
)
_ANY_INCLUDE = re.compile(r"^[^#\n]*\binclude[t]?\b", re.M)
_PACKAGE_NAME = re.compile(r'^name\s*=\s*"(\w+)"', re.M)
_TEST_FOLDERS = ("test", "tests")
_FOLDERS_SEARCHED = 4


def source_of(path: str, files: Files) -> Source | None:
    source = files.parse(path, lower) if files.is_file(path) else None
    if source and source.unread_line:
        reason = f"the Julia grammar cannot read line {source.unread_line}; the rest was checked"
        files.skip(path, reason)
    return source


def is_test(path: str, files: Files) -> bool:
    *folders, name = os.path.relpath(path, files.root).split(os.sep)
    return name == "runtests.jl" or any(folder in _TEST_FOLDERS for folder in folders)


def run_file(m: Machine, path: str, module: Scope) -> bool:
    """Run a file's statements at the top level of a module."""
    source = source_of(path, m.tracing.files)
    if source is None or path in m.including:
        return source is not None
    run_source(m, path, source, module)
    return True


def run_source(m: Machine, path: str, source: Source, module: Scope) -> None:
    m.sources[path] = source
    m.unstable |= source.unstable
    m.frames.append(Frame(outer_loops=len(m.loops)))
    try:
        with m.having(including=[*m.including, path]):
            m.evaluate(source.tree, module)
    finally:
        m.frames.pop()


def include(m: Machine, path: Thing, node: Node, scope: Scope) -> Thing:
    spelt = text_of(path.value)
    here = m.including[-1] if m.including else node.span.path
    folder = os.path.dirname(here) if here.endswith(".jl") else m.process.cwd
    target = os.path.normpath(os.path.join(folder, spelt or ""))
    if spelt is None or "\0" in spelt or not run_file(m, target, scope.module):
        m.gap(node.span, f"the file that `{m.text(node)}` reads was not found")
    elif not (m.declaring or m.testing):
        m.tracing.launched.add(target)
    return ANYTHING


def module(m: Machine, node: Node, scope: Scope) -> Thing:
    inner = Scope(outer=scope.module)
    inner.variables[node.text] = made = Thing(Kind.MODULE, scope=inner)
    scope.module.variables[node.text] = made
    m.evaluate(node.args[0], inner)
    if "__init__" in inner.variables:  # Julia calls it once the module is loaded
        hook = Node(Form.NAME, node.span, "__init__")
        m.evaluate(Node(Form.CALL, node.span, args=(hook,)), inner)
    return made


def import_statement(m: Machine, node: Node, scope: Scope) -> Thing:
    home, (first, *rest) = scope.module, node.text.split(".")
    m.process.imported.update((first, *rest, *(item.text for item in node.args)))
    if first == "MKL" and m.process.mkl is None:
        m.process.mkl = m.process.started._replace(env=m.process.env, at=node.span)
    found = _own_module(m, first, node, home)
    for name in rest:
        found = found.scope.find(name) if found and found.scope else None
    whole = found or Thing(Kind.LIBRARY, name=node.text)
    for item in node.args:
        member = whole.scope.find(item.text) if whole.scope else None
        library = Thing(Kind.LIBRARY, name=f"{node.text}.{item.text}")
        home.variables[str(item.value or item.text)] = member or library
    if not node.args:
        if found or node.value or rest:
            home.variables[str(node.value or (first, *rest)[-1])] = whole
        if whole.scope and whole.scope not in home.used:
            home.used.append(whole.scope)
    return ANYTHING


def _own_module(m: Machine, name: str, node: Node, home: Scope) -> Thing | None:
    around: Scope | None = home
    while around:
        if (found := around.find(name)) and found.kind is Kind.MODULE:
            return found
        around = around.outer
    if name not in m.process.packages:
        m.process.packages[name] = ANYTHING
        if path := package_file(name, node.span.path, m.tracing.files):
            top = Scope()
            with m.having(declaring=True):
                run_file(m, path, top)
            m.process.packages[name] = top.variables.get(name, ANYTHING)
    package = m.process.packages[name]
    return package if package.kind is Kind.MODULE else None


def _folders_above(path: str, files: Files) -> list[str]:
    folders = [os.path.dirname(path)]
    while len(folders) < _FOLDERS_SEARCHED and files.is_dir(os.path.dirname(folders[-1])):
        folders.append(os.path.dirname(folders[-1]))
    return folders


def project_root(near: str, files: Files) -> str:
    folders = _folders_above(near, files)
    return next((f for f in folders if files.is_file(os.path.join(f, "Project.toml"))), files.root)


def package_file(name: str, near: str, files: Files) -> str | None:
    """The entry file of a package that lives in the project."""
    for folder in _folders_above(near, files):
        for inside in ("src", os.path.join(name, "src"), os.path.join(f"{name}.jl", "src"), ""):
            path = os.path.join(folder, inside, f"{name}.jl")
            if (
                path != near
                and files.is_file(path)
                and name in (files.parse(path, _module_names) or ())
            ):
                return path
    return None


def _module_names(path: str, text: str) -> list[str]:
    return re.findall(r"\bmodule\s+(\w+)", text)


def _included(path: str, text: str) -> frozenset[str]:
    """The files that a file includes by a literal path, found without parsing it."""
    paths = (re.findall(r'"([^"]*)"', match[1]) for match in _INCLUDE.finditer(text))
    folder = os.path.dirname(path)
    return frozenset(os.path.normpath(os.path.join(folder, *parts)) for parts in paths if parts)


def is_left_out(path: str, files: Files) -> bool:
    """Whether a file lies in a package that never loads it, as an old copy of its code does."""
    root = project_root(path, files)
    manifest = os.path.join(root, "Project.toml")
    match = _PACKAGE_NAME.search(files.text(manifest)) if files.is_file(manifest) else None
    entry = os.path.join(root, "src", f"{match[1]}.jl") if match else ""
    outermost = outermost_includer(path, files)
    folder = os.path.relpath(outermost, root).split(os.sep)[0]
    if not files.is_file(entry) or outermost == entry or folder == "ext":
        return False
    # An `include` of a computed path may name any file beside the package's own.
    text = files.text(entry)
    return folder != "src" or len(_ANY_INCLUDE.findall(text)) == len(_INCLUDE.findall(text))


def outermost_includer(path: str, files: Files) -> str:
    """The file, often a package's, whose definitions surround those of an included file."""
    chain = [path]
    while True:
        nearby = (
            os.path.join(folder, name)
            for folder in _folders_above(chain[-1], files)
            for name in files.list_dir(folder)
            if name.endswith(".jl")
        )
        includers = (
            other
            for other in nearby
            if other not in chain and files.is_file(other)
            if chain[-1] in (files.parse(other, _included) or ())
        )
        if (includer := next(includers, None)) is None:
            return chain[-1]
        chain.append(includer)
