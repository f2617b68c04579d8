"""Changing a count where it is written: it may size pools, and nothing else.

The count is followed by name through variables, flags and keys. Names that merely look alike
count too, so a doubt moves the edit to the pool itself.
"""

import os
import re
import shlex
from collections.abc import Sequence
from typing import Any

from perflint.advice.edits.source import Language, Source, holds, language_of, source_of
from perflint.advice.safety.names import Names, Variable, callers, names_of, parameter_for
from perflint.advice.safety.objection import Objection
from perflint.advice.safety.variables import check_nproc, mentioning, occurrences, only_prints
from perflint.core.spans import Span
from perflint.models.conventions import is_named
from perflint.project.files import Files
from perflint.trace.python.parsing import queries, syntax

MOST_NAMES = 40
_GIVEN_TO = re.compile(
    r"""(?x) (?: (?P<name>[\w.-]+) ["']? (?: \ *[:?+]?= | : ) \ *
               | (?<![\w-]) (?P<flag>-[\w.-]+) ["']? ,? (?:\s|\\\n|-\ )+
               | name: \ * ["']? (?P<entry>\w+) ["']? ,? \s* value: \ *
               | ENV \ + (?P<variable>\w+) \ + )
             ["']? (?: \$\(\( [^;\n]* | \$\{ \w+ :?[-=] )? \Z"""
)
_THROTTLES = re.compile(
    r"(?!\s*for\b).*(?:-[gl][et] |>=|% ).*(?s:.*)\b(?:wait|jobs)\b|.*\$\(jobs\b"
)
_CONVERTS = ("int", "str", "float", "min", "max", "round", "abs", "ceil", "floor", "Field", "field")
_LOOKS_UP = ("get", "getenv", "getattr", "getint", "pop")
_DECLARES_FLAG = re.compile(r"add_argument|add_option|option|DEFINE_\w+")
_REPORTS = ("print", "info", "debug", "warning", "warn", "error", "log", "isinstance")


def check_count(
    edited: Span, name: str, sites: Sequence[Span], paths: list[str], files: Files
) -> None:
    """Raises Objection unless the value at a place goes only to the setting `name` at `sites`."""
    _Uses(edited, _key(name), sites, paths, files).check()


def _key(name: str) -> str:
    return name.rpartition(".")[2].lstrip("+-").replace("-", "_")


class _Uses:
    def __init__(
        self, edited: Span, setting: str, sites: Sequence[Span], paths: list[str], files: Files
    ) -> None:
        self._edited, self._setting, self._sites = edited, setting, sites
        self._paths, self._files = paths, files
        self._keys: set[str] = set()
        self._seen: set[int] = set()

    def check(self) -> None:
        edited = self._edited
        is_python = language_of(edited.path) is Language.PYTHON
        names = names_of(edited.path, self._files) if is_python else None
        node = names.innermost(edited) if names else None
        if names and node is not None:
            self._climb(names, node.value if isinstance(node, syntax.Assign) else node)
        elif source := source_of(edited.path, self._files):
            self._in_text(source, edited)

    def _follow_key(self, name: str, given_at: Span) -> None:
        """A variable of the environment, a flag, a key or an attribute, in any file."""
        is_short, key = bool(re.fullmatch(r"-\w", name)), _key(name) or "?"
        if (name if is_short else key) in self._keys:
            return
        self._keys.add(name if is_short else key)
        if len(self._keys) > MOST_NAMES:
            raise Objection("the count is passed on too often to be followed", given_at)
        check_nproc(key, self._edited, self._paths, self._files)
        reads = 0
        if is_short:  # its letter is in every file
            reads = self._follow_short_flag(name)
        for source in () if is_short else mentioning(key, self._paths, self._files):
            if source.language is not Language.PYTHON:
                reads += self._read_in_text(source, key)
            elif names := names_of(source.path, self._files):
                reads += self._read_in_python(names, key)
        if not reads and key.isupper() and (field := self._field_for(key)):
            self._follow_key(field, given_at)
        elif not (reads or self._is_a_size(key) or self._is_site(given_at)):
            raise Objection(f"the count also goes to `{name}`, whose use is not known", given_at)

    def _follow_short_flag(self, flag: str) -> int:
        declared = 0
        for source in mentioning(flag, self._paths, self._files):
            is_python = source.language is Language.PYTHON
            names = names_of(source.path, self._files) if is_python else None
            for node in names.nodes if names else ():
                if _DECLARES_FLAG.fullmatch(queries.called_name(node)) and flag[1] in _spellings(
                    node
                ):
                    declared += 1
                    self._follow_key(_spellings(node)[0], source.line_span(node.at[0]))
        return declared

    def _field_for(self, variable: str) -> str:
        """A settings class reads `APP_THREADS` into the field `threads`."""
        for site in self._sites:
            source = source_of(site.path, self._files)
            field = _key(source.at(site)) if source else ""
            if field.islower() and f"_{variable}".endswith(f"_{field.upper()}"):
                return field
        return ""

    def _is_a_size(self, name: str) -> bool:
        return name == self._setting or is_named("pool_size", name)

    def _is_site(self, span: Span) -> bool:
        return any(holds(site, span) for site in self._sites)

    def _read_in_text(self, source: Source, key: str) -> int:
        key = re.escape(key)
        if source.language is Language.JULIA:
            pattern = rf"""\b{key}\b(?!["']?\]? *=(?!=))"""
        else:
            pattern = rf"\$(?:[{{(](?:[\w.:]*[.:])?)?{key}\b|(?<=\(\()[^$\n]*?\b{key}\b"
        found = list(occurrences(re.compile(pattern), source))
        for span, _ in found:
            is_tested = re.search(r"\[ -[nz] \S*$", source.line(span.line)[: span.column - 1])
            nearby = "\n".join(source.line(span.line + below) for below in range(3))
            if not (only_prints(source, span) or is_tested or _THROTTLES.match(nearby)):
                self._in_text(source, span)
        return len(found)

    def _in_text(self, source: Source, span: Span) -> None:
        start = source.offsets(span)[0]
        given = _GIVEN_TO.search(source.text[max(0, start - 200) : start])
        name = next(filter(None, given.groups()), "") if given else ""
        if self._is_site(span) and not name.isupper():
            return
        if name:
            self._follow_key(name, span)
        elif not self._follow_argument(source.line(span.line)[: span.column - 1]):
            raise Objection("the count is also used", span)

    def _follow_argument(self, before: str) -> bool:
        """Whether a word after this text is one that its script takes from `sys.argv`."""
        given = re.search(r"""([\w.-]+\.py)((?: +[^\s"'|;&\\]+| +"[^"\\]*")*) +"?$""", before)
        scripts = [p for p in self._paths if given and os.path.basename(p) == given[1]]
        names = names_of(scripts[0], self._files) if len(scripts) == 1 else None
        if given is None or names is None:
            return False
        wanted = ("sys", "argv", str(len(shlex.split(given[2])) + 1))
        reads = [node for node in names.nodes if queries.path_of(node) == wanted]
        for read in reads:
            self._use(names, read)
        return bool(reads)

    def _read_in_python(self, names: Names, key: str) -> int:
        reads, aliases = [], 0
        for node in names.nodes:
            if _DECLARES_FLAG.fullmatch(queries.called_name(node)):
                kept, *others = _spellings(node)
                if key != kept and key in others:
                    aliases += 1
                    self._follow_key(kept, names.span(node))
            elif isinstance(node, syntax.Parameter) and node.name == key:
                reads += names.variable(key, node).reads
            elif isinstance(node, syntax.ImportFrom):
                bound = (alias for name, alias in node.names if name in (key, "*"))
                reads += [r for b in bound for r in names.variable(b.replace("*", key), node).reads]
            elif _reads_key(node, key) and not (
                names.is_target(node) or _asks_its_pool(names, node)
            ):
                reads.append(node)
        for read in reads:
            self._use(names, read)
        return len(reads) + aliases

    def _follow_variable(self, names: Names, variable: Variable, given_at: Span) -> None:
        if id(variable) in self._seen:
            return
        self._seen.add(id(variable))
        for read in variable.reads:
            self._use(names, read)
        if not isinstance(variable.scope, syntax.Function):  # other modules can reach it
            self._sites = [*self._sites, given_at]
            self._follow_key(variable.name, given_at)

    def _use(self, names: Names, read: Any) -> None:
        if not self._is_site(names.span(read)):
            self._climb(names, read)

    def _climb(self, names: Names, node: Any) -> None:
        parent, span = names.parent(node), names.span(node)
        if id(node) in self._seen or _ends_at(parent, node):
            return
        self._seen.add(id(node))
        if isinstance(parent, syntax.Assign | syntax.Declare):
            for target in getattr(parent, "targets", None) or [parent.target]:  # type: ignore[union-attr]
                self._stored(names, target, span)
        elif isinstance(parent, syntax.Parameter):
            self._follow_variable(names, names.variable(parent.name, parent), span)
        elif isinstance(parent, syntax.Call):
            self._passed(names, parent, node)
        elif isinstance(parent, syntax.DictDisplay):
            key = next(key for key, value in parent.entries if value is node or key is node)
            self._follow_key(str(getattr(key, "value", "?")), span)
        elif isinstance(parent, syntax.Return) and (calls := callers(names, names.scope_of(node))):
            for call in calls:
                self._use(names, call)
        elif _passes_on(parent):
            self._climb(names, parent)
        elif not self._is_site(span):
            raise Objection("the count is also used", span)

    def _stored(self, names: Names, target: Any, span: Span) -> None:
        path = queries.path_of(target)
        if isinstance(target, syntax.Name):
            self._follow_variable(names, names.variable(target.name, target), span)
        elif path and path[-1] != "*":
            self._follow_key(path[-1], span)
        elif not self._is_site(span):
            raise Objection("the count is also used", span)

    def _passed(self, names: Names, call: syntax.Call, argument: Any) -> None:
        called, span = queries.called_name(call), names.span(argument)
        keyword = next((name for name, value in call.keywords if value is argument), None)
        if parameter := parameter_for(names, call, argument):
            self._follow_variable(names, names.variable(parameter.name, parameter), span)
        elif _DECLARES_FLAG.fullmatch(called):
            self._follow_key(_spellings(call)[0], span)
        elif called in _CONVERTS + _LOOKS_UP or called in ("Option", "Argument"):
            self._climb(names, call)
        elif self._is_site(span) or called in _REPORTS or is_named("sized_by_a_count", called):
            return
        elif keyword and (self._is_a_size(keyword) or not names.imported_as(call.function)):
            self._follow_key(keyword, span)
        else:
            raise Objection("the count is also used", span)


def _spellings(declaration: syntax.Call) -> list[str]:
    """The keys of a flag. The first is the one under which its value is kept."""
    given = (dict(declaration.keywords).get("dest"), *declaration.args)
    words = [part.value for part in given if isinstance(part, syntax.Literal)]
    spelt = sorted((word for word in words if isinstance(word, str)), key=_is_short_flag)
    return [*map(_key, spelt), "?"]


def _is_short_flag(word: str) -> bool:
    return word.startswith("-") and not word.startswith("--")


def _reads_key(node: Any, key: str) -> bool:
    if isinstance(node, syntax.Attribute):
        return node.name == key
    if isinstance(node, syntax.Subscript):
        return getattr(node.key, "value", None) == key
    is_look_up = queries.called_name(node) in _LOOKS_UP
    return is_look_up and any(getattr(part, "value", None) == key for part in node.args[:2])


def _asks_its_pool(names: Names, node: Any) -> bool:
    """A loader's worker that splits the data among its peers follows any change of their number."""
    owners = [node.value] if isinstance(node, syntax.Attribute) else []
    if owners and isinstance(owners[0], syntax.Name):
        owners = [value for _, value in names.variable(owners[0].name, node).bindings if value]
    return any(queries.called_name(owner) == "get_worker_info" for owner in owners)


def _ends_at(parent: Any, node: Any) -> bool:
    """No fix makes a count zero, so whether there are any workers stays as it was."""
    if isinstance(parent, syntax.Compare):
        other = parent.right if parent.left is node else parent.left
        return isinstance(other, syntax.Literal) and other.value in (None, 0, -1)
    if isinstance(parent, syntax.Conditional):
        return parent.test is node
    return isinstance(parent, syntax.If | syntax.Assert | syntax.Evaluate)


def _passes_on(parent: Any) -> bool:
    if isinstance(parent, syntax.Display):
        return len(parent.items) == 1  # the one value of a search's grid
    numbers = syntax.Binary | syntax.Unary | syntax.Logical | syntax.Conditional
    return isinstance(parent, numbers | syntax.FormatString | syntax.Opaque)
