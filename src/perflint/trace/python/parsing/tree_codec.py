"""Syntax trees as bytes, for the cache. Only tuples, numbers and text are ever stored.

A tree is stored level by level, as the kinds of its members, the lengths of those that hold others,
and the rest as they are. Decoding then runs inside the standard library's iterators, and neither
direction recurses however deep the tree is.
"""

from __future__ import annotations

import marshal
from itertools import chain, compress, islice, repeat
from operator import not_
from typing import Any, cast

from perflint.trace.python.parsing import syntax

_NODES = [kind for kind in vars(syntax).values() if hasattr(kind, "_fields")]
_KINDS: list[Any] = [None, tuple, *_NODES]  # None: a scalar, a place or an empty tuple
_CODES = {kind: code for code, kind in enumerate(_KINDS)}


def encode(tree: syntax.Block) -> bytes:
    levels = []
    level: list[Any] = [tree]
    code_of = _CODES.get
    while level:
        codes = [
            code_of(type(member), 0)
            if type(member) is not tuple or (member and type(member[0]) is not int)
            else 0
            for member in level
        ]
        holders = list(compress(level, codes))
        plain = list(compress(level, map(not_, codes)))
        levels.append((bytes(codes), list(map(len, holders)), plain))
        level = list(chain.from_iterable(holders))
    return marshal.dumps(levels)


def decode(data: bytes) -> syntax.Block:
    level: list[Any] = []
    for codes, lengths, plain in reversed(marshal.loads(data)):
        kinds = map(_KINDS.__getitem__, filter(None, codes))
        holders = map(tuple.__new__, kinds, map(islice, repeat(iter(level)), lengths))
        sources = (iter(plain), *repeat(holders, len(_KINDS)))
        level = list(map(next, map(sources.__getitem__, codes)))
    return cast("syntax.Block", level[0])
