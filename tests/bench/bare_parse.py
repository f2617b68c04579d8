"""The yardstick: libcst parses every Python file under the given folders, and no more."""

import contextlib
import gc
import sys
from pathlib import Path

import libcst

gc.disable()
for path in (path for folder in sys.argv[1:] or ["."] for path in Path(folder).rglob("*.py")):
    with contextlib.suppress(libcst.ParserSyntaxError, SyntaxError, ValueError, OSError):
        libcst.parse_module(path.read_bytes())
