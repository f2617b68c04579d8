"""Parses a module within limits and lowers it."""

from __future__ import annotations

import ast
import gc
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import libcst as cst

from perflint.core.errors import Unreadable
from perflint.trace.python.parsing.lowering.cursor import Cursor
from perflint.trace.python.parsing.lowering.limits import MOST_CHAINED, checked_depth
from perflint.trace.python.parsing.lowering.statements import Statements
from perflint.trace.python.parsing.syntax import Block

_DEPTH_FOR_ANY_STACK = 150
_LARGE_STACK = 256 << 20


def lower(path: str, text: str, splices: Mapping[int, Block] | None = None) -> Block:
    """Raises Unreadable for text that is not Python or is beyond the limits.

    A `pass` on a line in `splices` stands for the statements given there.
    """
    parse = _parse if checked_depth(path, text) <= _DEPTH_FOR_ANY_STACK else _parse_on_a_large_stack
    with _room_to_parse():
        return Statements(Cursor(path, text), splices or {}).statements(parse(path, text).body)


@contextmanager
def _room_to_parse() -> Iterator[None]:
    """Trees hold no cycles, and the collector would triple the time spent on them."""
    collecting, limit = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(limit + 6 * MOST_CHAINED)
    try:
        with warnings.catch_warnings(action="ignore"):  # of bad escapes in the checked code
            yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()


def _parse(path: str, text: str) -> cst.Module:
    try:
        return cst.parse_module(text)
    except cst.ParserSyntaxError as error:
        # Older releases put every tokenizer error on line 1.
        line = _first_error(text) if error.message.startswith("tokenizer") else error.raw_line
        raise Unreadable(path, _syntax_error(line)) from error
    except (SyntaxError, ValueError, cst.CSTLogicError) as error:
        raise Unreadable(path, _syntax_error(_first_error(text))) from error


def _syntax_error(line: int | None) -> str:
    return f"syntax error at line {line}" if line else "syntax error"


def _first_error(text: str) -> int | None:
    try:
        ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return getattr(error, "lineno", None)
    return None


def _parse_on_a_large_stack(path: str, text: str) -> cst.Module:
    """libcst recurses in native code, where running out of stack kills the process."""
    from concurrent.futures import ThreadPoolExecutor

    usual = threading.stack_size(_LARGE_STACK)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(_parse, path, text).result()
    finally:
        threading.stack_size(usual)
