"""Vets the fixes that the tracers propose, which have seen only one path through the code."""

from collections.abc import Callable
from dataclasses import replace

from perflint.advice.edits.source import Language, language_of
from perflint.advice.safety.gradients import check_detaching
from perflint.advice.safety.names import names_of
from perflint.advice.safety.objection import NoFault, Objection, withheld
from perflint.advice.safety.receivers import Type, type_of
from perflint.advice.safety.views import check_view
from perflint.core.finding import Finding, Guard
from perflint.core.spans import Span
from perflint.project.files import Files
from perflint.trace.python.parsing import syntax


def vetted(finding: Finding, files: Files) -> Finding | None:
    """With its fix only if the preconditions hold, and without advice that would do harm."""
    try:
        guards = _PRECONDITIONS[finding.code](finding, files)
    except NoFault:
        return None
    except Objection as objection:
        if finding.fixes:
            return withheld(finding, objection)
        return replace(finding, advice=objection.advice or finding.advice)
    return replace(finding, fixes=tuple(fix._replace(guards=guards) for fix in finding.fixes))


def _detaching(finding: Finding, files: Files) -> tuple[Guard, ...]:
    place = finding.primary.span
    names = names_of(place.path, files) if language_of(place.path) is Language.PYTHON else None
    if names is None:
        raise Objection("the file cannot be read", place)
    edited = None
    if not (finding.fixes or ".detach()" in finding.advice):
        return ()
    if finding.fixes:
        first, last = finding.fixes[0].edits[0].span, finding.fixes[0].edits[-1].span
        ending = (n for n in names.nodes if isinstance(n, syntax.Expr) and n.at[2:] == last[1:3])
        edited = Span(place.path, *first[1:3], *last[1:3])
        if first == last:  # the method follows a name, a call or an item
            primary = syntax.Name | syntax.Call | syntax.Attribute | syntax.Subscript
            nodes = [n for n in ending if isinstance(n, primary)]
            edited = names.span(min(nodes, key=lambda node: node.at))
    exported = check_detaching(names, place, edited)
    return tuple(Guard("private", name, place) for name in dict.fromkeys(exported))


def _building_formats(finding: Finding, files: Files) -> tuple[Guard, ...]:
    """The graph's name must hold a graph on every path to the fork."""
    if not finding.fixes:
        return ()
    place, text = finding.fixes[0].edits[0]
    names = names_of(place.path, files)
    lines = (n for n in names.nodes if n.at[:2] == place[1:3]) if names else ()
    statement = next((node for node in lines if isinstance(node, syntax.Statement)), None)
    name = text.partition(".")[0]
    if (
        names is None
        or statement is None
        or type_of(names, names.read(name, statement)) is Type.VARIES
    ):
        raise Objection(f"`{name}` may not always be a graph", place)
    return ()


def _viewing(finding: Finding, files: Files) -> tuple[Guard, ...]:
    check_view(finding.primary.span, files)
    return ()


_PRECONDITIONS: dict[str, Callable[[Finding, Files], tuple[Guard, ...]]] = {
    "GC005": _detaching,
    "MEM001": _building_formats,
    "GC008": _viewing,
}
