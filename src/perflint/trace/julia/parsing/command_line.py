"""Reads the options of `julia`, as `julia --help` lists them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from perflint.core.command import Environment, Setting
from perflint.core.resources import Resources
from perflint.core.values import Basis, Const, OneOf, Origin, Unknown, Value, join, text_of
from perflint.trace.readings import read_hardware

_SHORT = {"t": "threads", "p": "procs", "e": "eval", "E": "print", "L": "load", "m": "module"}
_SHORT_WITH_VALUE = "tpeELmJHC"
_LONG_WITH_VALUE = (
    *_SHORT.values(),
    *("sysimage", "home", "cpu-target", "gcthreads", "machine-file", "heap-size-hint", "color"),
    *("startup-file", "handle-signals", "sysimage-native-code", "compiled-modules", "pkgimages"),
    *("banner", "history-file", "depwarn", "warn-overwrite", "warn-scope", "min-optlevel"),
    *("inline", "check-bounds", "math-mode", "bug-report", "compile", "bind-to", "trace-compile"),
)
_THREADS = re.compile(r"\s*(auto|\d+)(,\s*(auto|\d+))?\s*")


@dataclass(slots=True)
class Options:
    given: dict[str, Setting] = field(default_factory=dict)  # by long name
    code: list[Value] = field(default_factory=list)
    loads: list[Value] = field(default_factory=list)
    program: Value | None = None
    arguments: list[Value] = field(default_factory=list)
    hidden: bool = False  # a word that we cannot read may hold any option

    def threads(self, env: Environment, resources: Resources) -> Setting:
        """The size of the default thread pool, which `@threads` and `@spawn` use."""
        setting = self.given.get("threads")
        if setting is None and self.hidden:
            return Setting("--threads", Unknown("some of julia's options are not known"))
        if setting is None and (value := env.get("JULIA_NUM_THREADS")) is not None:
            setting = env.variables.get("JULIA_NUM_THREADS") or Setting("JULIA_NUM_THREADS", value)
        if setting is None or text_of(setting.value) == "":
            return Setting("--threads", Const(1, Origin(None, "Julia's default", Basis.DEFAULT)))
        return setting._replace(value=_count(setting.value, resources.mask_cpus()))

    def workers(self, resources: Resources) -> Setting | None:
        setting = self.given.get("procs")
        automatic = read_hardware("logical_cpus", resources)
        return setting and setting._replace(value=_count(setting.value, automatic))

    def heap_hint(self, env: Environment) -> bool | None:
        if "heap-size-hint" in self.given or "JULIA_HEAP_SIZE_HINT" in env.variables:
            return True
        return None if self.hidden or env.opened_by else False


def parse_options(words: Sequence[Value]) -> Options:
    """`words` are those after the program's name."""
    options, rest = Options(), list(words)
    while rest and "module" not in options.given:
        word, text = rest[0], text_of(rest[0])
        if text is None and (flag := word.origin.label).startswith("--") and flag.endswith("="):
            # The option is known, though its value is not.
            rest[:1] = [Const(flag[:-1]), word] if takes_value(flag[:-1]) else []
            continue
        if text is None and any(_may_be_program(later) for later in rest[1:]):
            options.hidden = True
        elif text is None or not (text.startswith(("-", "+")) or text == "") or text == "-":
            break
        del rest[0]
        if text == "--":
            break
        if text and text.startswith("-"):
            _read_option(word, text, rest, options)
    if rest and not options.code and "module" not in options.given:
        options.program = rest.pop(0)
    options.arguments = rest
    return options


def takes_value(flag: str) -> bool:
    """Whether the word after an option is its value."""
    return not flag.startswith("--") or flag[2:] in _LONG_WITH_VALUE


def _may_be_program(word: Value) -> bool:
    text = text_of(word) or ""
    return text.endswith(".jl") or text in ("-e", "--eval")


def _read_option(word: Value, text: str, rest: list[Value], options: Options) -> None:
    if text.startswith("--"):
        spelt, equals, attached = text[2:].partition("=")
        # getopt takes any unambiguous prefix. `--project` is whole, and takes no separate value.
        matches = [name for name in _LONG_WITH_VALUE if name.startswith(spelt)]
        if spelt not in matches and len(matches) != 1:
            return
        name = spelt if spelt in matches else matches[0]
        flag, separate = f"--{name}", not equals
    else:
        match = re.match(f"-[iqv]*([{_SHORT_WITH_VALUE}])(.*)", text, re.DOTALL)
        if match is None:
            return
        name, attached = _SHORT.get(match[1], match[1]), match[2]
        flag, separate = f"-{match[1]}", not attached
    if separate and not rest:
        return
    value = rest.pop(0) if separate else _tail(word, text, attached)
    if name in ("eval", "print"):
        options.code.append(value)
    elif name == "load":
        options.loads.append(value)
    else:
        options.given[name] = Setting(flag, value, value.origin.span)


def _tail(word: Value, text: str, tail: str) -> Value:
    """The value that is attached to a flag, with an origin of its own."""
    origin, span = word.origin, word.origin.span
    if span and span.line == span.end_line and span.end_column - span.column == len(text):
        narrowed = span._replace(column=span.end_column - len(tail))
        return Const(tail, origin._replace(span=narrowed, editable=not origin.parents))
    sources = [parent for parent in origin.parents if parent.label or parent.traits]
    return Const(tail, sources[0] if len(sources) == 1 else origin._replace(editable=False))


def _count(value: Value, automatic: Value) -> Value:
    """`N`, `auto` or `N,M`, where M interactive threads take no part in parallel loops."""
    if isinstance(value, OneOf):
        return join(_count(option, automatic) for option in value.options)
    if not isinstance(value, Const):
        return value
    match = _THREADS.fullmatch(str(value.value))
    if match is None:
        return Unknown(f"`{value.value}` is not a count", value.origin)
    origin = value.origin._replace(editable=value.origin.editable and not match[2])
    if match[1] != "auto":
        return Const(int(match[1]), origin)
    parents = (*origin.parents, automatic.origin)
    return replace(
        automatic, origin=origin._replace(parents=parents, traits=automatic.origin.traits)
    )
