"""The calls that can give a finding in one file, taken from the models of what it imports."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from perflint.models.catalogue import Catalogue
from perflint.models.library import Call, Library
from perflint.models.roles import ROLES

_IMPORTED = re.compile(r"from +(\w+)[\w.]* +(?=import\b)|import +([\w., ]+|\*)")
_QUALIFIER = re.compile(r"\b(\w+)\.\w+\(")
# Mechanisms that the tracer has code for, as the models have no word for them.
_COSTLY_ANYWHERE = ("backward", "iter")
_PRELUDES_IN = {"itertools": ("cycle",)}


@dataclass(frozen=True, slots=True)
class TellingCalls:
    """Each is the last word of a call's name, which is all that shows before tracing."""

    costly: frozenset[str]  # when a loop repeats them
    costly_patterns: re.Pattern[str] | None
    preludes: frozenset[str]  # they make a later loop costly
    hooks: frozenset[str]  # methods that a framework calls on every step
    pools: frozenset[str]  # they start workers, with no argument that says so

    def costs(self, name: str) -> bool:
        if name in self.costly or name in self.preludes:
            return True
        return self.costly_patterns is not None and bool(self.costly_patterns.fullmatch(name))


def telling_calls(text: str) -> TellingCalls:
    # A library may also come by way of another module, under its own name or the customary one.
    names = set()
    for source, imported in _IMPORTED.findall(text):
        if imported == "*":
            names.update(_QUALIFIER.findall(text))
        else:
            names.update(re.findall(r"(?:^|, *)(\w+)", source or imported))
    packages = {ROLES.customary_names.get(name, name) for name in names}
    return _of_packages(frozenset(name for name in packages if _bundled().libraries(name)))


@cache
def _bundled() -> Catalogue:
    return Catalogue()


@cache
def _of_packages(packages: frozenset[str]) -> TellingCalls:
    costly, preludes, hooks, pools = set(_COSTLY_ANYWHERE), set[str](), set[str](), set[str]()
    for package in packages:
        costly.update(ROLES.compilers.get(package, ()))
        preludes.update(_PRELUDES_IN.get(package, ()))
        for library, call, word in _modelled(package):
            hooks.update(call.step_hooks)
            if call.collect == "disable":
                preludes.add(word)
            elif _is_costly(call, library):
                costly.add(word)
            elif _starts_a_default_pool(call):
                pools.add(word)
    # A pattern with no fixed start, such as that for a library's model zoo, would fit any call.
    patterns = sorted(word for word in costly if "*" in word and word[0].isalpha())
    pattern = "|".join(word.replace("*", r"\w*") for word in patterns)
    return TellingCalls(
        frozenset(costly),
        re.compile(pattern) if pattern else None,
        frozenset(preludes),
        frozenset(hooks),
        frozenset(pools),
    )


def _modelled(package: str) -> Iterator[tuple[Library, Call, str]]:
    """The models of a package and of those that its aliases lead to, with each name's last word."""
    targets = (each.aliases.values() for each in _bundled().libraries(package))
    for root in {package, *(target.partition(".")[0] for each in targets for target in each)}:
        for library in _bundled().libraries(root):
            for call in library.calls:
                for name in call.names:
                    if name.startswith(f"{root}."):
                        yield library, call, name.rpartition(".")[2]


def _is_costly(call: Call, library: Library) -> bool:
    made, returns = call.allocate, call.returns
    if call.compute and call.compute.fits:
        # The model that it trains may come from a factory in another file.
        return any(each.returns.costly == "in_any_loop" for each in library.calls)
    return bool(
        call.collect in ("full", "device-cache")
        or returns.joins
        or returns.costly in ("in_hot_loop", "in_any_loop")
        or returns.runs_graph
        or (call.load and call.load.deserialises)
        # Only a shape that the call spells out can be known without a caller.
        or (made and made.shape and not made.counts_up and not made.fresh)
    )


def _starts_a_default_pool(call: Call) -> bool:
    pool = call.pool
    return pool is not None and pool.kind == "process" and any(s.hardware for s in pool.count)
