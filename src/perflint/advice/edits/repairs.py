"""Makes a setting that the user wrote take effect."""

import re
from collections.abc import Iterator

from perflint.advice.edits.amount import Amount
from perflint.advice.edits.counts import rewritten
from perflint.advice.edits.limits import variable_at_top
from perflint.advice.edits.option import Option, guarded, joined
from perflint.advice.edits.python_module import PythonModule, python_module
from perflint.advice.edits.shell_script import commands, start_of_statement
from perflint.advice.edits.source import Language, Source, holds, source_of, start_of
from perflint.checks.knobs import asked
from perflint.core.command import Ineffective, Why
from perflint.core.events import Edit
from perflint.core.finding import Guard
from perflint.core.spans import Span
from perflint.project.files import Files

# Statements that set a thread variable to a constant, and so can run anywhere.
_NAME = r"(?P<name>\w*THREADS\w*)"
_CONSTANT = r"""(?:["']\w+["']|str\(\d+\))"""
_MOVABLE = (
    re.compile(rf"""os\.environ\[["']{_NAME}["']\] *= *{_CONSTANT}"""),
    re.compile(rf"""os\.environ\.setdefault\(["']{_NAME}["'], *{_CONSTANT}\)"""),
    re.compile(rf"%(?:set_)?env +{_NAME}[= ]+\w+"),
    re.compile(
        rf"""(?:(?:os\.system|subprocess\.\w+)\(["']|! *)export +{_NAME}=(?P<value>\d+)"""
        r"""(?:["'](?:, *shell *= *True)?\))?"""
    ),
)
_SETS_ANOTHER = re.compile(rf"""os\.environ\[["'](?!\w*THREADS)\w+["']\] *= *{_CONSTANT}""")
# Code that a variable moves past may give it to a child, copy it, or set it from a file.
_HANDS_ON_THE_ENVIRONMENT = re.compile(
    r"""\bsubprocess\.|\bos\.(?:system|popen|exec|spawn)|dotenv|(?m:^\s*"?!)"""
    r"""|\benviron\b(?!\[\\?["']|\.(?:get|setdefault)\(\\?["'])"""
)
# Any other directive may change the work, as --array and --ntasks do, or where its results go.
_ASKS_FOR_ROOM = re.compile(
    r"#\w+(?: +(?:--(?:cpus-per-\w+|mem(?:-per-\w+)?|exclusive)|-c)(?:[= ]*[\w]+)?)+ *(?:#.*)?"
)


def repaired(entry: Ineffective, amount: Amount | None, files: Files) -> Iterator[Option]:
    """Options that keep the user's count, or else write `amount` in its place."""
    source = source_of(entry.statement.path, files)
    if source is None:
        return
    name, site = entry.setting.name, entry.setting.site
    keeps = amount is None or amount.number == asked(entry)
    recounts: list[Option] = []
    if site and amount:
        recounts += guarded(rewritten([site], amount, True, files), Guard("count", name, site))
    repair = _IN_PLACE[entry.why](entry, source, files) if entry.why in _IN_PLACE else None
    if entry.why is Why.NOT_A_NUMBER:
        yield from recounts
    elif repair and keeps:
        yield repair
    elif repair:
        yield from (joined([repair, found]) for found in recounts)
    elif entry.why in (Why.LATE, Why.CHILD_SHELL):
        module = python_module(source.path, files)
        if keeps and module and (hoisted := _hoisted(module, entry.statement)):
            yield hoisted
        if count := asked(entry):
            wanted = Amount(count, trusted=True) if keeps or amount is None else amount
            added = variable_at_top(source.path, name, wanted, files)
            yield from guarded(added, Guard("moved", name, entry.statement))


def _exported(entry: Ineffective, source: Source, files: Files) -> Option | None:
    """A leading `export` would take in other assignments, and hide a failed substitution."""
    name, at = entry.setting.name, entry.statement
    around = (c for c in commands(source, files) if holds(c.span, at) and not c.words)
    command = next(around, None) if source.language is Language.SHELL else None
    if command is None:
        return None
    edit: Edit | None = Edit(start_of(command.span), "export ")
    if len(command.assignments) > 1 or re.search(r"\$\((?!\()|`", source.at(command.span)):
        rest = source.text[source.offsets(command.span)[1] :]
        begins_line = start_of_statement(source, at.line, files) == source.line_span(at.line)
        status_is_read = re.match(r".*\n(?:[ \t]*(?:#.*)?\n)*.*\$\?", rest)
        fits = begins_line and re.match(r" *(?:#.*)?\n", rest) and not status_is_read
        edit = source.below(command.span, f"export {name}") if fits else None
    guards = (Guard("variable", name, command.span),)
    return Option((edit,), safe=True, summary="export it", guards=guards) if edit else None


def _renamed(entry: Ineffective, source: Source, files: Files) -> Option | None:
    name, number = entry.setting.name, entry.statement.line
    # In a manifest the name is on the line above the value.
    for line in (number, number - 1):
        if match := re.search(rf"\b{re.escape(name)}\b", source.line(line)):
            span = Span(source.path, line, match.start() + 1, line, match.end() + 1)
            guards = (Guard("renamed", name, span), Guard("variable", entry.meant, span))
            return Option((Edit(span, entry.meant),), summary="correct the name", guards=guards)
    return None


def _raised(entry: Ineffective, source: Source, files: Files) -> Option | None:
    cut = source.cut(source.line_span(entry.statement.line))
    if cut is None or not _ASKS_FOR_ROOM.fullmatch(cut[1]):
        return None
    header = re.match(r"(?:[ \t]*\n)*(?:#.*\n)+", source.text)
    top = source.lines.span(*(2 * [header.end() if header else 0]))
    return Option((cut[0], Edit(top, cut[1] + "\n")), summary="move it above the first command")


_IN_PLACE = {Why.NOT_EXPORTED: _exported, Why.MISNAMED: _renamed, Why.BELOW_COMMAND: _raised}


def _hoisted(module: PythonModule, culprit: Span) -> Option | None:
    """Moves a constant thread variable above the first import of a library, with its neighbours."""
    source, first = module.source, module.first_library_import()
    run = _run_around(module, culprit)
    if first is None or not run:
        return None
    removals, lines, guards = [], [], []
    for span, match, (removal, whole_line) in run:
        name, statement = match["name"], match[0]
        if "value" in match.groupdict():
            statement = f'os.environ["{name}"] = "{match["value"]}"'
        if span < first:
            removals.append(Edit(span, statement))
        else:
            removals.append(removal)
            lines.append(statement + whole_line[len(match[0]) :])
        guards.append(Guard("moved" if span > first else "variable", name, span))
    uses_os = any("os." in text for text in (*lines, *(edit.text for edit in removals)))
    needed = module.needing("import os" if uses_os else "", min(first, run[0][0]))
    insertion = source.above(first, *lines, "") if lines else None
    if needed is None or (lines and insertion is None):
        return None
    passed = source.text[source.offsets(first)[0] : source.offsets(run[0][0])[0]]
    return Option(
        (*needed, *removals, *([insertion] if insertion else [])),
        safe=not _HANDS_ON_THE_ENVIRONMENT.search(passed),
        summary="set the thread variables above the imports",
        guards=tuple(guards),
    )


def _run_around(
    module: PythonModule, culprit: Span
) -> list[tuple[Span, re.Match[str], tuple[Edit, str]]]:
    """The unbroken run of module-level statements that set distinct variables, with their cuts."""
    run: list[tuple[Span, re.Match[str], tuple[Edit, str]]] = []
    for span in dict.fromkeys(map(module.span, module.block)):
        text, cut = module.source.at(span), module.source.cut(span)
        match = next(filter(None, (pattern.fullmatch(text) for pattern in _MOVABLE)), None)
        is_new = match is not None and all(match["name"] != other["name"] for _, other, _ in run)
        if not (cut and is_new) and not _SETS_ANOTHER.fullmatch(text):
            if any(holds(member, culprit) for member, _, _ in run):
                break
            run = []
        if cut and match and (is_new or not run):
            run.append((span, match, cut))
    return run if any(holds(member, culprit) for member, _, _ in run) else []
