"""The shape of the source that docs/architecture.md promises, beyond import-linter's layers."""

import ast
import collections
from pathlib import Path

import perflint

SOURCE = Path(perflint.__file__).parent
MODULES = {
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}


def imported_at_run_time(node):
    """Late imports count, and those for annotations alone do not."""
    if isinstance(node, ast.ImportFrom) and node.module in MODULES:
        names = (f"{node.module}.{each.name}" for each in node.names)
        yield from (name if name in MODULES else node.module for name in names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from imported_at_run_time(child)


def test_no_import_cycle_has_more_than_six_files():
    imports = {
        name: set(imported_at_run_time(ast.parse(path.read_bytes())))
        for name, path in MODULES.items()
    }
    reach = {}
    for name, direct in imports.items():
        reach[name], pending = set(), set(direct)
        while pending:
            reach[name] |= pending
            pending = set().union(*map(imports.get, pending)) - reach[name]
    cycles = {frozenset(each for each in reach[name] if name in reach[each]) for name in imports}
    assert [sorted(cycle) for cycle in cycles if len(cycle) > 6] == []


def test_no_folder_has_more_than_25_modules():
    sizes = collections.Counter(p.parent for p in MODULES.values() if p.stem != "__init__")
    assert {folder.name: size for folder, size in sizes.items() if size > 25} == {}
