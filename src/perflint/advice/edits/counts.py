"""Rewrites a count where it is written."""

import re
from collections.abc import Iterator

from perflint.advice.edits.amount import Amount, Spelling, spellings
from perflint.advice.edits.option import Option, option, together
from perflint.advice.edits.python_module import PythonModule, python_module
from perflint.advice.edits.shell_script import commands, start_of_statement
from perflint.advice.edits.source import Language, Source, holds, source_of
from perflint.core.events import Edit
from perflint.core.spans import Span
from perflint.project.files import Files
from perflint.trace.python.parsing import queries, syntax

# What a number may replace outside Python and Julia: one word, or one expansion.
_WORD = re.compile(r"""(?s)[\w.+%-]*|\$\w+|\$[({].*[)}]|`.*`|".*"|'.*'""")


def rewritten(spans: list[Span], amount: Amount, as_text: bool, files: Files) -> Iterator[Option]:
    """Options that write an amount over all the spans. `as_text`: Python needs a string there."""
    return together([list(_options(span, amount, as_text, files)) for span in spans])


def capped(site: Span, amount: Amount, files: Files) -> Iterator[Option]:
    """Bounds a Python expression, so that the flag or file behind it can still lower the count."""
    module = python_module(site.path, files)
    if module is not None and module.expression_at(site) and site.line == site.end_line:
        unbounded = amount._replace(share=amount.share and amount.share._replace(most=None))
        for spelling in spellings(unbounded, module.source):
            edit = Edit(site, f"min({module.source.at(site)}, {spelling.text})")
            yield from option(module.preparing(spelling, site), edit, spelling.trusted)


def filled(site: Span, amount: Amount, files: Files) -> Iterator[Option]:
    """Gives a count to an argument that is None, and lets a flag behind it still choose another."""
    module = python_module(site.path, files)
    node = module.expression_at(site) if module else None
    if module is None or node is None:
        return
    given = module.source.at(site)
    if not isinstance(node, syntax.Name | syntax.Attribute | syntax.Subscript | syntax.Call):
        given = f"({given})"
    for spelling in spellings(amount, module.source):
        text = spelling.text if isinstance(node, syntax.Literal) else f"{given} or {spelling.text}"
        yield from option(module.preparing(spelling, site), Edit(site, text), spelling.trusted)


def added_argument(call: Span, name: str, amount: Amount, files: Files) -> Iterator[Option]:
    """`name` is a parameter, or "parameter.key" for a field of the options passed there."""
    module = python_module(call.path, files)
    # The arguments of a remote call are the task's own.
    if module is not None and queries.called_name(module.expression_at(call)) != "remote":
        for spelling in spellings(amount, module.source):
            needed = module.preparing(spelling, call)
            parameter, _, key = name.partition(".")
            if key:
                edit = module.with_field(call, parameter, key, spelling.text)
            else:
                edit = module.with_keyword(call, name, spelling.text)
            yield from option(needed, edit, spelling.trusted, key or name)


def quoted(expression: str) -> str:
    return f'"{expression}"' if expression.isdigit() else f"str({expression})"


def _options(span: Span, amount: Amount, as_text: bool, files: Files) -> Iterator[Option]:
    source = source_of(span.path, files)
    module = python_module(span.path, files)
    if source is None:
        return
    if module is not None and not source.at(span).startswith(("%", "!")):
        node = module.value_at(span)
        if node is not None:
            yield from _in_python(module, node, amount, as_text)
            return
    old = source.at(span)
    in_code = source.language is Language.JULIA and not _is_in_string(source.line(span.line), span)
    if not in_code and not _WORD.fullmatch(old):
        return
    plain = source.language is Language.PYTHON or (
        source.language is Language.JULIA and not in_code
    )
    is_string = old[:1] in ("'", '"')
    for spelling in spellings(amount._replace(share=None) if plain else amount, source):
        text = spelling.text
        if is_string:
            text = f"string({text})" if in_code and not text.isdigit() else f'"{text}"'
        yield from option(
            _preparing(source, span, spelling, files), Edit(span, text), spelling.trusted
        )


def _preparing(
    source: Source, span: Span, spelling: Spelling, files: Files
) -> tuple[Edit, ...] | None:
    if not spelling.above or source.language is not Language.SHELL:
        return source.comment_above(span, spelling.above)
    # In a directive, in single quotes or in a here-document, this shell would not expand it.
    around = [c.span for c in commands(source, files) if holds(c.span, span)]
    before = source.text[source.offsets(around[0])[0] : source.offsets(span)[0]] if around else "'"
    start = None if before.count("'") % 2 else start_of_statement(source, span.line, files)
    edit = source.above(start, *spelling.above) if start else None
    return (edit,) if edit else None


def _in_python(
    module: PythonModule, node: syntax.Expr, amount: Amount, as_text: bool
) -> Iterator[Option]:
    span = module.span(node)
    if isinstance(node, syntax.Literal):
        as_text = isinstance(node.value, str)
    # A notebook's magic lowers to a literal whose text is no Python.
    if as_text and module.source.at(span).isdigit():
        yield Option((Edit(span, str(amount.number)),), amount.trusted)
        return
    for spelling in spellings(amount, module.source):
        edit = Edit(span, quoted(spelling.text) if as_text else spelling.text)
        yield from option(module.preparing(spelling, span), edit, spelling.trusted)


def _is_in_string(line: str, span: Span) -> bool:
    before = line[: span.column - 1]
    return before.count('"') % 2 == 1 or before.count("`") % 2 == 1
