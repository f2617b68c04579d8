"""How a layout is written down: in the command, or as checked edits of the source."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from perflint.advice.edits.amount import Amount
from perflint.advice.edits.counts import added_argument, rewritten
from perflint.advice.edits.limits import variable_at_top
from perflint.advice.edits.option import Option, guarded, option, together
from perflint.advice.safety.guards import objection_to
from perflint.advice.safety.screening import screened
from perflint.api.unsaved import COMMAND_NAME
from perflint.core.events import Edit
from perflint.core.finding import Guard
from perflint.core.spans import Span
from perflint.project.discovery import project_root
from perflint.project.files import Files
from perflint.runs.record import Line, Run
from perflint.tune import calls, knobs
from perflint.tune.knobs import Knob, Value


class Written(NamedTuple):
    """One knob's new value, and where it goes."""

    knob: Knob
    value: Value
    place: Line | None  # None: in the command
    edits: tuple[Edit, ...] = ()
    withheld: str = ""  # why no edit can write it


class Writer:
    def __init__(self, run: Run, command: Sequence[str]) -> None:
        self._command = command
        self._files = Files(project_root(run.cwd))
        planned = (
            (entry.origin.path for entry in run.prediction.entries if entry.origin)
            if run.prediction
            else ()
        )
        paths = dict.fromkeys([*(source.path for source in run.sources), *planned])
        self._paths = [path for path in paths if self._files.is_file(path)]

    def routed(self, knob: Knob, template: Sequence[str]) -> Knob | None:
        """With the command's own word, where that gives the count and nothing else.

        None for a count that a placeholder gives, since the user varies that one.
        """
        origin = knob.setting.value.origin if knob.setting else None
        if knob.word or not origin or not origin.span or not _is_command(origin.span):
            return knob
        word = self._word_at(origin.span)
        if word is not None and template[word[0]] != self._command[word[0]]:
            return None
        is_plain = word and self._command[word[0]][word[1] : word[2]] == str(knob.current)
        if is_plain and not objection_to(self._guards(knob, origin.span), self._paths, self._files):
            return replace(knob, word=word)
        return replace(knob, name=knob.parameter or knob.name)

    def written(self, knob: Knob, value: Value) -> Written:
        if knob.word is not None or knob.kind == "own":
            return Written(knob, value, None)
        for path in self._paths:  # the preconditions are checked in the files that have been read
            self._files.text(path)
        options, withheld, _ = screened(self._options(knob, value), self._files)
        if options:
            span = options[0].edits[-1].span
            return Written(knob, value, Line(span.path, span.line), options[0].edits)
        place = knob.lines[0] if knob.lines else None
        return Written(
            knob, value, place, (), withheld or "no edit of its line is known to be safe"
        )

    def _options(self, knob: Knob, value: Value) -> Iterator[Option]:
        files = self._files
        if knob.kind == "collector":
            yield from _collector_options(knob, value)
            return
        if knob.kind == "policy":
            yield from _variable_options(knob.program, knob.name, str(value))
            return
        amount = Amount(int(value), trusted=True)
        origin = knob.setting.value.origin if knob.setting else None
        if origin and origin.span and origin.editable and not _is_command(origin.span):
            at_origin = rewritten([origin.span], amount, False, files)
            yield from guarded(at_origin, *self._guards(knob, origin.span))
        if knob.lines:
            yield from together([list(self._at_call(knob, line, amount)) for line in knob.lines])
        elif not (origin and origin.span):
            parts = [variable_at_top(knob.program, name, amount, files) for name in knob.variables]
            yield from together([list(part) for part in parts])

    def _at_call(self, knob: Knob, line: Line, amount: Amount) -> Iterator[Option]:
        """The same change as the trials made."""
        argument = calls.argument_at(line, knob.label, knob.parameter)
        if argument is not None and argument.value is not None:
            yield from rewritten([argument.value], amount, False, self._files)
        elif argument is not None:
            yield from added_argument(argument.call, knob.parameter, amount, self._files)

    def _guards(self, knob: Knob, origin: Span) -> list[Guard]:
        assert knob.setting is not None
        found = (calls.argument_at(line, knob.label, knob.parameter) for line in knob.lines)
        sites = [knob.setting.site, *(argument.value for argument in found if argument)]
        return [
            Guard("count", knob.setting.name, origin, tuple(dict.fromkeys(filter(None, sites))))
        ]

    def _word_at(self, span: Span) -> tuple[int, int, int] | None:
        """The plan saw the words joined into one line."""
        start, end = span.column - 1, span.end_column - 1
        for index, word in enumerate(self._command):
            if span.end_line == 1 and shlex.quote(word) == word and 0 <= start < end <= len(word):
                return index, start, end
            length = len(shlex.quote(word)) + 1
            start, end = start - length, end - length
        return None


def _is_command(span: Span) -> bool:
    return os.path.basename(span.path) == COMMAND_NAME


def _variable_options(program: str, name: str, value: str) -> Iterator[Option]:
    module = calls.module_of(program) if program else None
    first = module.first_library_import() if module else None
    if module is not None and first is not None:
        edit = module.source.above(first, f'os.environ["{name}"] = "{value}"')
        yield from option(module.needing("import os", first), edit)


def _collector_options(knob: Knob, value: Value) -> Iterator[Option]:
    module = calls.module_of(knob.lines[0].path if knob.lines else knob.program)
    if module is None or not (knob.lines or module.imports):
        return
    source, threshold = module.source, f"gc.set_threshold({knobs.RAISED_THRESHOLD:_})"
    lines = ["gc.freeze()"] * (value != knobs.RARE) + [threshold] * (value != knobs.FROZEN)
    first, last = (line.line for line in knob.lines) if knob.lines else module.imports[0].at[::2]
    end = source.line_span(last)
    statement = source.line_span(first)._replace(end_line=last, end_column=end.end_column)
    edit = source.below(statement, "\n".join(lines).replace("\n", f"\n{source.indent(statement)}"))
    imports = module.needing("import gc", statement)
    if imports is None and module.block and knob.lines:
        top = source.above(source.line_span(module.block[0].at[0]), "import gc")
        imports = (top,) if top and not getattr(module.block[0], "decorators", ()) else None
    yield from option(imports, edit)
