"""ArgParse.jl: a script's options, with their defaults and the values on its command line."""

from __future__ import annotations

from dataclasses import replace

from perflint.core.values import labelled, text_of
from perflint.trace.julia.evaluation import expressions
from perflint.trace.julia.evaluation.functions import Arguments
from perflint.trace.julia.machine.objects import ANYTHING, NOTHING, Kind, Thing, constant, tuple_of
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import Form, Node


def new_settings(m: Machine, arguments: Arguments) -> Thing:
    return expressions.record(m, {})


def add_table(m: Machine, node: Node, scope: Scope) -> Thing:
    """`@add_arg_table!`: each option's spellings, followed by its properties."""
    settings = m.evaluate(node.args[0], scope)
    rows = [
        row for part in node.args[1:] for row in (part.args if part.form is Form.BLOCK else [part])
    ]
    option = None
    for row in rows if settings.cell else ():
        if row.form is Form.ASSIGN and option and option.cell:
            option.cell.parts[row.args[0].text] = m.evaluate(row.args[1], scope)
        elif row.form in (Form.STRING, Form.TUPLE, Form.VECTOR) and settings.cell:
            names = m.evaluate(row, scope)
            spellings = [names] if row.form is Form.STRING else list(names.items or ())
            option = expressions.record(m, {"spellings": tuple_of(spellings)})
            settings.cell.parts[str(len(settings.cell.parts))] = option
    return settings


def parse_args(m: Machine, arguments: Arguments) -> Thing:
    settings = arguments.given[-1] if arguments.given else ANYTHING
    line = arguments.at(0) if len(arguments.given) > 1 else m.process.arguments
    parsed = {}
    for option in settings.cell.parts.values() if settings.cell else ():
        properties = option.cell.parts if option.cell else {}
        spellings = [
            text_of(t.value) or "" for t in properties.get("spellings", ANYTHING).items or ()
        ]
        if spellings:
            longest = next((each for each in spellings if each.startswith("--")), spellings[0])
            name = text_of(properties.get("dest_name", ANYTHING).value) or longest.lstrip("-")
            thing = _value(m, spellings, properties, line)
            parsed[name] = replace(thing, value=labelled(thing.value, longest))
    return expressions.record(m, parsed, complete=False)


def _value(m: Machine, spellings: list[str], properties: dict[str, Thing], line: Thing) -> Thing:
    action = text_of(properties.get("action", ANYTHING).value)
    switch = action in ("store_true", "store_false")
    if line.items is None or not spellings[0].startswith("-") or "nargs" in properties:
        return m.unknown()
    result = constant(action == "store_false") if switch else properties.get("default", NOTHING)
    for word, following in zip(line.items, (*line.items[1:], ANYTHING), strict=False):
        flag, equals, attached = (text_of(word.value) or "").partition("=")
        if flag in spellings and switch:
            result = constant(action == "store_true")
        elif flag in spellings:
            result = (
                constant(attached, word.value.origin._replace(editable=False))
                if equals
                else following
            )
            if properties.get("arg_type", ANYTHING).name in m.models.numbers:
                result = Thing(Kind.NUMBER, expressions.as_number(result.value))
    return result
