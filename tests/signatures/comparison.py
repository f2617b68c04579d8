"""Where a model's names, parameter order and defaults differ from its library's source."""

import ast
import dataclasses
from fnmatch import fnmatchcase
from typing import NamedTuple

from perflint.models.library import Source

# Nobody passes a later parameter by position.
USUAL_POSITIONS = 4


class Mismatch(NamedTuple):
    subject: str  # `name`, or `name(parameter)`
    problem: str


class Comparison:
    def __init__(self, libraries, definitions, stand_ins):
        """`stand_ins` gives further real classes whose methods a type of the models has."""
        self._definitions = definitions
        self._calls = [call for library in libraries for call in library.calls]
        self._spellings = [pair for library in libraries for pair in library.aliases.items()]
        self._spellings += [(real, own) for own, names in stand_ins.items() for real in names]
        self.names_found = self.signatures_compared = 0

    def mismatches(self, library):
        for spelling in library.aliases:
            if not self._real(spelling):
                yield Mismatch(spelling, "is an alias, and is not in the release")
        for call in library.calls:
            for name in call.names:
                found = self._real(name) or self._on_makers(name)
                self.names_found += bool(found)
                if not found and not self._is_own_type(name):
                    yield Mismatch(name, "is not in the release")
                once = {id(definition): (path, definition) for path, definition in found[::-1]}
                for path, definition in reversed(once.values()):
                    if not call.attribute and not self._has_own_entry(path, name, call):
                        yield from self._of_callable(path, definition, call)
            yield from self._stray_arguments(call)

    def _real(self, name, depth=2):
        """The definitions of a name, and of each spelling that stands for it."""
        found = self._definitions.find(name)
        for spelling, target in self._spellings if depth else ():
            if name == target or name.startswith(target + "."):
                found += self._real(spelling + name.removeprefix(target), depth - 1)
        return found

    def _makers(self, type_name):
        return [c for c in self._calls if type_name in (c.returns.type, *c.names)]

    def _on_makers(self, name):
        """A method of a type that several classes share is looked for in those classes."""
        owner, _, method = name.rpartition(".")
        names = (each for maker in self._makers(owner) for each in maker.names if each != owner)
        return [pair for each in names for pair in self._real(f"{each}.{method}")]

    def _is_own_type(self, name):
        """Such a type itself, or any method of it."""
        return any(call.returns.type == name.removesuffix(".*") for call in self._calls)

    def _has_own_entry(self, path, name, call):
        """What a pattern matches may be modelled by an exact name, or by an earlier pattern."""
        if "*" not in name:
            return False
        earlier = self._calls[: self._calls.index(call)]
        return any(path in other.names for other in self._calls) or any(
            fnmatchcase(path, each) for other in earlier for each in other.names
        )

    def _of_callable(self, path, definition, call):
        signature = self._definitions.signature(definition)
        if signature is None:
            return
        self.signatures_compared += 1
        for index, (mine, real) in enumerate(zip(call.params, signature.positional, strict=False)):
            if real not in (None, mine):
                yield Mismatch(f"{path}({mine})", f"parameter {index + 1} is `{real}`")
        readers = [call, *self._methods_of(call)]
        read = {source.arg for source in sources_in(call) if not getattr(source, "of", "")}
        read |= {name for method in readers[1:] for name in _inherited_by(method)}
        for index, real in enumerate(signature.positional[:USUAL_POSITIONS]):
            if real in read - {"self"} and index >= len(call.params):
                yield Mismatch(f"{path}({real})", f"is parameter {index + 1}, beyond `params`")
        for choices in (each for reader in readers for each in _choices_in(reader)):
            yield from _of_default(path, choices, signature)

    def _methods_of(self, call):
        types = {call.returns.type, *call.names}
        return [c for c in self._calls if any(n.rpartition(".")[0] in types for n in c.names)]

    def _stray_arguments(self, call):
        """What an entry reads belongs to one of its callables, or to what made their receiver."""
        makers = [each for name in call.names for each in self._makers(name.rpartition(".")[0])]
        read = {each.arg for each in sources_in(call) if not getattr(each, "of", "")}
        read -= {"self", *(name for each in (call, *makers) for name in each.params)}
        owners = {name.rpartition(".")[0] for name in call.names}
        names = [*(name for each in (call, *makers) for name in each.names), *sorted(owners)]
        for name in names if read else ():
            for _, definition in self._real(name) or self._on_makers(name):
                signature = self._definitions.signature(definition)
                if not isinstance(definition, str) and (not signature or signature.more_keywords):
                    return
                read -= set(signature.defaults if signature else ())
        for name in sorted(read):
            yield Mismatch(f"{call.names[0]}({name})", "is read, and is no parameter")


def sources_in(model):
    """Every part of a model that refers to an argument."""
    if isinstance(model, tuple):
        return [source for part in model for source in sources_in(part)]
    if not dataclasses.is_dataclass(model):
        return []
    return [model] * bool(getattr(model, "arg", "")) + sources_in(tuple(vars(model).values()))


def _inherited_by(method):
    """The arguments that a method's work may take from its receiver's constructor."""
    sources = sources_in((method.pool, method.compute, method.calls, method.load, method.buffer))
    shared = (s for s in sources if not (getattr(s, "own", False) or getattr(s, "of", "")))
    return {source.arg for source in shared} - set(method.params)


def _choices_in(model):
    """Each list of sources in a model, of which the first that is present counts."""
    if isinstance(model, tuple) and model and isinstance(model[0], Source):
        return [model]
    parts = vars(model).values() if dataclasses.is_dataclass(model) else model
    is_nested = dataclasses.is_dataclass(model) or isinstance(model, tuple)
    return [each for part in parts for each in _choices_in(part)] if is_nested else []


def _of_default(path, choices, signature):
    fallback = choices[-1]
    for source in choices:
        is_plain = not (source.key or source.of or source.length or source.means)
        if not is_plain or not signature.defaults.get(source.arg):
            continue
        try:
            real = ast.literal_eval(signature.defaults[source.arg])
        except (ValueError, SyntaxError):
            continue  # a named constant
        is_count = type(real) is int and real > 0
        differs = real not in (None, fallback.const) if fallback.const is not None else is_count
        if differs:
            yield Mismatch(f"{path}({source.arg})", f"defaults to {real!r}")
