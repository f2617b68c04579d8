"""DuckDB, whose thread count is set in SQL."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from perflint.core.command import Setting
from perflint.core.values import UNKNOWN, Const, Origin
from perflint.models.library import Compute, Source
from perflint.trace.python.domains.workers import native_work
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.externals import library_part

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_METHODS = ("execute", "sql", "query")
_SETS_THREADS = re.compile(r"\b(?:SET|PRAGMA)\s[^;]*?threads\s*(?:=|TO)\s*'?(\d*)", re.IGNORECASE)
_SETTING = re.compile(r"\s*(SET|PRAGMA|INSTALL|LOAD)\b[^;]*;?\s*", re.IGNORECASE)
_OPTIONS = ("threads", "worker_threads")
_QUERY = Compute("duckdb", threads=tuple(Source(arg="config", key=key) for key in _OPTIONS))


def _is_named(database: Obj | None) -> bool:
    return database is not None and text.spelling(database) not in ("", ":memory:")


def _run(vm: Interpreter, call: Call, connection: Obj | None = None) -> Obj:
    sql = text.spelling(call.arg(0, "query"))
    if asked := _SETS_THREADS.search(sql):
        count = Const(int(asked[1]), Origin(call.span, "threads")) if asked[1] else UNKNOWN
        vm.process.choose("duckdb", Setting("threads", count, call.span))
    if (part := library_part(connection)) and _is_named(part.fields.get("database")):
        part.maker = None  # all connections to one file share an instance, and so its pool
    if not _SETTING.fullmatch(sql):
        native_work.compute(vm, "a DuckDB query", _QUERY, Arguments(vm, call, (), connection))
    return connection or UNKNOWN


intrinsic(*(f"duckdb.{name}" for name in _METHODS))(_run)


@intrinsic(*(f"duckdb.DuckDBPyConnection.{name}" for name in _METHODS))
def _run_on_connection(vm: Interpreter, call: Call) -> Obj:
    return _run(vm, call.without_first(), call.arg(0))
