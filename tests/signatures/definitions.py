"""Finds what a dotted name stands for in unpacked releases, reading only the files on its way.

griffe's own loader reads a whole package first, which takes minutes for the largest.
"""

import fnmatch
import re
from functools import cache
from itertools import islice
from typing import NamedTuple

import griffe

MOST_MATCHES = 40  # of one pattern
_KINDS = griffe.ParameterKind


class Signature(NamedTuple):
    positional: list  # None for one that cannot be passed by keyword
    defaults: dict  # the source text of each named parameter's default, or None
    more_positional: bool
    more_keywords: bool


class Definitions:
    def __init__(self, root_of):
        """`root_of` gives the folder that holds a top-level package, or None."""
        self._root_of = cache(root_of)
        self._following = set()

    def find(self, name):
        """Pairs of a name and its definition. A module is its own dotted name."""
        package, *parts = name.split(".")
        found = [(package, package)] if self._files(package) is not None else []
        for part in parts:
            inner = (
                (f"{path}.{key}", member)
                for path, holder in found
                for key, member in self.members(holder, part)
            )
            found = list(islice(inner, MOST_MATCHES))
        return found

    def members(self, holder, pattern):
        if isinstance(holder, str):
            members = self._in_module(holder, pattern, set())
        else:
            classes = self._lineage(holder) if holder.is_class else ()
            members = (pair for each in classes for pair in self._own(each, pattern))
        seen = set()
        for name, member in members:
            if name not in seen:
                seen.add(name)
                yield name, member
            if name == pattern:
                return

    def signature(self, definition):
        """None where the source does not give one."""
        if isinstance(definition, str):
            return None
        if definition.is_class:
            for cls in self._lineage(definition):
                if made := cls.members.get("__init__") or cls.members.get("__new__"):
                    return None if made.is_alias else self.signature(made)
                if any("dataclass" in str(each.value) for each in cls.decorators):
                    return self._fields(cls)
            return None
        if not definition.is_function:
            return None
        parameters = list(definition.parameters)
        if definition.parent.is_class and "staticmethod" not in definition.labels:
            parameters = parameters[1:]
        kinds = [each.kind for each in parameters]
        return Signature(
            [
                each.name if each.kind is _KINDS.positional_or_keyword else None
                for each in parameters
                if each.kind in (_KINDS.positional_only, _KINDS.positional_or_keyword)
            ],
            {each.name: each.default and str(each.default) for each in parameters},
            _KINDS.var_positional in kinds,
            _KINDS.var_keyword in kinds,
        )

    def _fields(self, cls):
        fields = {
            name: member.value and str(member.value)
            for each in reversed(list(self._lineage(cls)))
            for name, member in each.members.items()
            if not member.is_alias and member.is_attribute and member.annotation
        }
        defaults = {
            name: given[1] if (given := re.match(r"field\(default=([^,)]+)", text or "")) else text
            for name, text in fields.items()
        }
        return Signature(list(fields), defaults, False, False)

    def _lineage(self, cls, depth=0):
        yield cls
        for base in cls.bases if depth < 12 else ():
            for _, parent in self.find(getattr(base, "canonical_path", base))[:1]:
                if parent is not cls and not isinstance(parent, str) and parent.is_class:
                    yield from self._lineage(parent, depth + 1)

    def _in_module(self, module, pattern, visited):
        if module in visited:
            return
        is_outermost = not visited
        visited.add(module)
        wanted = re.compile(rf"import \*|\b{_expression(pattern)}\b")
        trees = [
            _tree(module, path) for path in self._files(module) or () if wanted.search(_text(path))
        ]
        for tree in trees:
            yield from self._own(tree, pattern)
        if is_outermost and self._root_of(module.partition(".")[0]):
            for name in self._submodules(module, pattern):
                yield name, f"{module}.{name}"
        for tree in trees:
            for name, member in tree.members.items():
                if name.endswith("/*"):
                    yield from self._in_module(member.target_path, pattern, visited)

    def _own(self, holder, pattern):
        # A stub may declare a function by its overloads alone.
        declared = {name: each[0] for name, each in holder.overloads.items() if each}
        for name, member in (declared | dict(holder.members)).items():
            is_private = name.startswith("_") and name != pattern
            if fnmatch.fnmatchcase(name, pattern) and not is_private and "/" not in name:
                yield from ((name, each) for each in self._followed(member))

    def _followed(self, member):
        """What an import or a plain assignment leads to. One that leads nowhere still exists."""
        value = None if member.is_alias else getattr(member, "value", None)
        is_name = isinstance(value, griffe.ExprName | griffe.ExprAttribute)
        if not (member.is_alias or is_name):
            return [member]
        key = (member.parent.path, member.name, id(member))
        if key in self._following:
            return []
        self._following.add(key)
        target = member.target_path if member.is_alias else value.canonical_path
        # A package may have a variable with the name of the submodule that is imported from.
        module, _, name = target.rpartition(".")
        is_module = member.is_alias and module and self._files(module) is not None
        found = [
            each for _, each in (self.members(module, name) if is_module else self.find(target))
        ]
        self._following.remove(key)
        return found[:1] or [griffe.Attribute(member.name)]

    def _submodules(self, module, pattern):
        folder = self._root_of(module.partition(".")[0]).joinpath(*module.split("."))
        names = sorted({path.name.partition(".")[0] for path in folder.glob("*")})
        return [n for n in fnmatch.filter(names, pattern) if n == pattern or not n.startswith("_")]

    def _files(self, module):
        """None if there is no such module. A namespace package has no files."""
        root = self._root_of(module.partition(".")[0])
        if root is None:
            return None
        stem = root.joinpath(*module.split("."))
        stem = stem / "__init__" if stem.is_dir() else stem
        paths = [path for end in (".py", ".pyi") if (path := stem.with_suffix(end)).is_file()]
        return paths if paths or stem.name == "__init__" else None


def _expression(pattern):
    return pattern.replace("*", r"\w*")


@cache
def _text(path):
    return path.read_text("utf-8-sig", errors="replace")


@cache
def _tree(module, path):
    package, _, name = module.rpartition(".")
    return griffe.visit(name, path, _text(path), parent=_package(package) if package else None)


def _package(name):
    """An empty parent, against which relative imports are resolved."""
    outer, _, own = name.rpartition(".")
    return griffe.Module(own, parent=_package(outer) if outer else None)
