"""Tells which uncalled code may hold a finding: by its text, to spare a parse, then by its tree.

Such code needs to size a pool, or to make a costly call that a loop or a framework's hook repeats.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.parsing.token_patterns import COMMENT, LONG_STRING, SHORT_STRING
from perflint.trace.python.roots.prefilter_calls import TellingCalls, telling_calls

_HOOK = re.compile(r"(?:_step|_batch_start|_batch_end|_step_end|_loss)$")
_STARTS_SOMETHING = re.compile(r"(?:Pool|Executor|Loader|Process|Parallel|[Tt]hreads|spawn)$")
_COUNTS = re.compile(r"thread|jobs|workers|num_proc")

_POOL_WORDS = ("hread", "THREAD", "workers", "Pool", "Process", "jobs", "num_proc", "spawn")
_SIZES_A_POOL = re.compile(r"[Tt]hread|THREAD|workers|Pool|Process\b|n_?jobs|num_proc\b|spawn")
_LONGEST_SIFTED = 250_000  # characters
# Comments and long strings. A short string is kept, as it may name a variable or a setting.
_PROSE = re.compile(f"{COMMENT}|{LONG_STRING}|({SHORT_STRING})")
# A header, with the lines that are indented under it or that close its brackets.
_BLOCK = r"^([ \t]{{0,64}}+)(?=(?:async )?{}(.*(?:\n(?:\1[ \t)\]].*|[ \t]*+$))*+))"
_LOOP = re.compile(_BLOCK.format(r"(for|while)\b"), re.MULTILINE)
_DEFINITION = re.compile(_BLOCK.format(r"def (\w+)"), re.MULTILINE)
_CALLED = re.compile(r"\b(\w++)\(")
# A list's method of one of these names gives nothing back, so it stands as a statement.
_LIST_METHODS = ("append", "insert")
_LIST_CHANGE = re.compile(rf"^[ \t]*+[^=\s]+\.(?:{'|'.join(_LIST_METHODS)})\(", re.MULTILINE)


def may_hold_findings(text: str) -> bool:
    """It errs towards yes."""
    sizes = any(word in text for word in _POOL_WORDS)
    if not sizes and "def " not in text and "for " not in text and "while " not in text:
        return False
    if len(text) > _LONGEST_SIFTED:
        return sizes or any(map(telling_calls(text).costs, _called_in_text(text)))
    code = "".join(filter(None, _PROSE.split(text)))
    if sizes and _SIZES_A_POOL.search(code):
        return True
    telling, called = telling_calls(code), _called_in_text(code)
    if not called.isdisjoint(telling.pools):
        return True
    if not any(map(telling.costs, called)):
        return False
    functions = [(name, body) for _, name, body in _DEFINITION.findall(code)]
    repeated = [body for _, _, body in _LOOP.findall(code)]
    repeated += [body for name, body in functions if _is_hook(name, telling)]
    if not repeated:
        return False
    calls: dict[str, set[str]] = {}
    for name, body in functions:
        calls.setdefault(name, set()).update(_called_in_text(body))
    costly = _reaching_cost(calls, called, telling)
    return not called.isdisjoint(telling.preludes) or not costly.isdisjoint(
        _called_in_text("\n".join(repeated))
    )


def worth_tracing(
    tree: syntax.Block, text: str
) -> Iterator[tuple[syntax.Class | None, syntax.Function]]:
    telling = telling_calls(text)
    bodies = [(owner, node, list(queries.walk(node.body))) for owner, node in definitions(tree)]
    calls: dict[str, set[str]] = {}
    for _, node, parts in bodies:
        calls.setdefault(node.name, set()).update(_called_among(parts))
    costly = _reaching_cost(calls, set().union(*calls.values()), telling)
    for owner, node, parts in bodies:
        is_hook = owner is not None and _is_hook(node.name, telling)
        if _sizes_a_pool(parts, telling) or _repeats_a_cost(parts, is_hook, costly, telling):
            yield owner, node


def definitions(tree: syntax.Block) -> Iterator[tuple[syntax.Class | None, syntax.Function]]:
    for node in tree:
        if isinstance(node, syntax.Function):
            yield None, node
        elif isinstance(node, syntax.Class):
            yield from ((node, each) for each in node.body if isinstance(each, syntax.Function))


def _is_hook(name: str, telling: TellingCalls) -> bool:
    # The class may derive from a framework's through a base in another file.
    return name in telling.hooks or _HOOK.search(name) is not None


def _reaching_cost(
    calls: Mapping[str, set[str]], names: set[str], telling: TellingCalls
) -> set[str]:
    """The costly names, with the functions that call one, themselves or through others."""
    found = set(filter(telling.costs, names))
    while more := {name for name, called in calls.items() if not found.isdisjoint(called)} - found:
        found |= more
    return found


def _called_in_text(code: str) -> set[str]:
    return set(_CALLED.findall(_LIST_CHANGE.sub("", code)))


def _called_among(parts: list[object]) -> set[str]:
    """The names that calls end in."""
    statements = {id(node.value) for node in parts if type(node) is syntax.Evaluate}
    names = ((node, queries.called_name(node)) for node in parts if type(node) is syntax.Call)
    return {name for node, name in names if name not in _LIST_METHODS or id(node) not in statements}


def _sizes_a_pool(parts: list[object], telling: TellingCalls) -> bool:
    for node in parts:
        if type(node) is syntax.Call:
            name = queries.called_name(node)
            if name in telling.pools or _STARTS_SOMETHING.search(name):
                return True
            if any(_COUNTS.search(key or "") for key, _ in node.keywords):
                return True
        elif type(node) is syntax.Assign and any(
            type(each) is syntax.Attribute and each.name.endswith("threads")
            for each in node.targets
        ):
            return True
    return False


def _repeats_a_cost(
    parts: list[object], is_hook: bool, costly: set[str], telling: TellingCalls
) -> bool:
    loops = tuple(node for node in parts if type(node) in (syntax.For, syntax.While))
    called = _called_among(parts)
    if is_hook or (loops and not called.isdisjoint(telling.preludes)):
        return not called.isdisjoint(costly)
    return bool(loops) and not costly.isdisjoint(_called_among(list(queries.walk(loops))))
