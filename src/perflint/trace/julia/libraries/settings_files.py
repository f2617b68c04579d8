"""TOML, YAML and JSON files of the project, read as dictionaries."""

from __future__ import annotations

import os
from dataclasses import replace

from perflint.core.values import Const, text_of
from perflint.trace.config.nodes import Items, Node, Table
from perflint.trace.config.read import read_config
from perflint.trace.julia.evaluation import expressions
from perflint.trace.julia.evaluation.functions import Arguments
from perflint.trace.julia.machine.objects import Kind, Thing, scalar, tuple_of
from perflint.trace.julia.machine.state import Machine

# A larger file holds data, not settings.
_MOST_BYTES = 32_000


def read_settings(m: Machine, syntax: str, arguments: Arguments) -> Thing | None:
    """None unless the first argument names a small table in the project."""
    files, spelt = m.tracing.files, text_of(arguments.at(0).value)
    if not spelt or "\0" in spelt:
        return None
    path = os.path.normpath(os.path.join(m.process.cwd, spelt))
    if not files.is_file(path):
        return None
    size = files.size(spelt, m.process.cwd)
    if size and (size.bytes or 0) > _MOST_BYTES:
        return None
    document = read_config(path, files, syntax)
    return _thing(m, document) if isinstance(document, Table) else None


def _thing(m: Machine, node: Node) -> Thing:
    if isinstance(node, Table):
        return expressions.record(m, {key: _thing(m, each) for key, each in node.entries.items()})
    if isinstance(node, Items):
        return replace(tuple_of([_thing(m, each) for each in node.items]), kind=Kind.ARRAY)
    return scalar(node.value) if isinstance(node.value, Const) else m.unknown()
