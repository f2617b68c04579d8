"""Gives a variable to a program in the script, manifest or Dockerfile that starts it."""

import re
from collections.abc import Iterator

from perflint.advice.edits.amount import Amount, spellings
from perflint.advice.edits.option import Option, option
from perflint.advice.edits.shell_script import start_of_statement
from perflint.advice.edits.source import Language, Source, holds, source_of, start_of
from perflint.core.events import Edit
from perflint.core.finding import Guard
from perflint.core.spans import Span
from perflint.project.files import Files
from perflint.trace.config.nodes import Items, Node, Table
from perflint.trace.config.read import read_documents

_CONTAINER_RUN = re.compile(r"\b(?:docker|podman) +(?:container +)?run\b")


def with_variable(launch: Span, name: str, amount: Amount, files: Files) -> Iterator[Option]:
    source = source_of(launch.path, files)
    if source is None or source.language.is_code:
        return
    statement = _statement(source, launch, files)
    if statement is None:
        return
    run = _CONTAINER_RUN.search(source.line(statement.line))
    for spelling in spellings(amount, source):
        setting = f"{name}={spelling.text}"
        if source.language is Language.DOCKERFILE:
            edits = [source.above(statement, f"ENV {setting}")]
        elif source.language is Language.DATA:
            edits = [_in_manifest(source, launch, name, spelling.text, files)]
        elif run:
            after = Span(source.path, *2 * (statement.line, run.end() + 1))
            edits = [source.above(statement, *spelling.above), Edit(after, f" -e {setting}")]
        else:
            edits = [source.above(statement, *spelling.above, f"export {setting}")]
        if all(edits):
            yield Option(
                tuple(edit for edit in edits if edit and edit.text),
                spelling.trusted,
                setting=name,
                summary=f"add {setting} to its environment",
                guards=(Guard("variable", name, start_of(statement)),),
            )


def _statement(source: Source, launch: Span, files: Files) -> Span | None:
    if source.language is Language.SHELL:
        return start_of_statement(source, launch.line, files)
    first = launch.line
    while source.line(first - 1).rstrip().endswith("\\"):
        first -= 1
    return source.line_span(first)


def with_directive(beside: Span, flag: str, files: Files) -> Iterator[Option]:
    """Adds a flag to the scheduler directives, or to the launcher's command, at a span."""
    source = source_of(beside.path, files)
    if source is None or source.language is not Language.SHELL:
        return
    line = source.line(beside.line)
    if directive := re.match(r"#[A-Z]+\b", line):
        edit = source.below(source.line_span(beside.line), f"{directive[0]} {flag}")
        yield from option((), edit)
    elif program := re.match(r"[\w./-]+", line[beside.column - 1 :]):
        column = beside.column + program.end()
        yield Option(
            (Edit(Span(source.path, beside.line, column, beside.line, column), f" {flag}"),)
        )


def _in_manifest(source: Source, launch: Span, name: str, value: str, files: Files) -> Edit | None:
    if not source.path.endswith((".yaml", ".yml")):
        return None
    for document in read_documents(source.path, files):
        container = _container_around(document, launch)
        if container is None or source.at(container.span).startswith("{"):
            continue
        is_compose = isinstance(document, Table) and "services" in document.entries
        key = "environment" if is_compose else "env"
        present = container.entries.get(key)
        if is_compose:
            lines = [f"- {name}={value}" if isinstance(present, Items) else f'{name}: "{value}"']
        else:
            lines = [f"- name: {name}", f'  value: "{value}"']
        if present is None:
            lines = [f"{key}:", *(f"  {line}" for line in lines)]
            return _before(next(reversed(container.key_spans.values())), lines)
        if isinstance(present, Table | Items) and source.at(present.span)[:1] not in "[{&":
            return _before(source.line_span(present.span.line), lines)
    return None


def _before(entry: Span, lines: list[str]) -> Edit:
    indent = " " * (entry.column - 1)
    return Edit(start_of(entry), "".join(f"{line}\n{indent}" for line in lines))


def _container_around(node: Node, span: Span) -> Table | None:
    if isinstance(node, Items):
        children = node.items
    elif isinstance(node, Table):
        if holds(node.span, span) and not {"image", "build"}.isdisjoint(node.entries):
            return node
        children = list(node.entries.values())
    else:
        return None
    return next(filter(None, (_container_around(child, span) for child in children)), None)
