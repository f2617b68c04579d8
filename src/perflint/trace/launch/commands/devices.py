"""Lists of CPUs and GPUs, and amounts of memory, as launchers and manifests spell them."""

from __future__ import annotations

import math
import re

from perflint.core.resources import Limit
from perflint.core.values import Basis, Const, Trait, Unknown, Value, number_of
from perflint.trace.launch.commands.call import Call
from perflint.trace.launch.commands.words import Word, alternatives, count_items, spelling

_VISIBLE = "CUDA_VISIBLE_DEVICES"
_CPU_RANGE = re.compile(r"(\d{1,5})(?:-(\d{1,5})(?::([1-9]\d{0,3}))?)?")
_AMOUNT = re.compile(r"(\d+\.?\d*(?:e\d{1,2})?|\.\d+)\s*([a-z]?)(i?)b?", re.IGNORECASE)


def limit(value: Value, label: str, basis: Basis = Basis.EXPLICIT) -> Limit:
    return Limit(number_of(value), label, value.origin.span, basis)


def with_visible_gpus(call: Call) -> Call:
    given = call.variable(_VISIBLE)
    if given is None or given.text == "all":
        return call
    count = count_items(given.pieces, ",")
    if given.text is not None:
        entries = [entry.strip() for entry in given.text.split(",")]
        valid = [re.fullmatch(r"\d+|(GPU|MIG)-.+", entry) is not None for entry in entries]
        entries = entries[: [*valid, False].index(False)]
        count = Const(len(entries) if len(set(entries)) == len(entries) else 0)
    elif number_of(count) is None:
        return call  # most scripts pass the caller's list on, and with no caller that is every GPU
    return call.limited(gpus=Limit(number_of(count), _VISIBLE, given.site))


def differs_by_member(given: Word) -> bool:
    return any(Trait.RANK in piece.origin.traits for piece in given.pieces)


def cpu_list(given: Word, label: str, hexadecimal: bool = False) -> Limit:
    """The size of a list such as `0-3,8`, or of a mask. Members may each have their own."""
    read = _mask_size if hexadecimal else _list_size
    sizes = {read(spelling(text)) for text in alternatives(given.pieces)}
    if None in sizes and len(given.pieces) == 1 and differs_by_member(given) and not hexadecimal:
        sizes = {1} if not isinstance(given.value, Unknown) else sizes
    size = None if None in sizes else max(size or 0 for size in sizes)
    return Limit(size or None, label, given.site)


def memory_bytes(value: Value, bare_unit: int = 1, decimal: bool = False) -> float | None:
    """Docker and schedulers count in powers of 1,024. Kubernetes does so only with `i`."""
    match = _AMOUNT.fullmatch(str(value.value).strip()) if isinstance(value, Const) else None
    if match is None:
        return None
    number, unit = float(match[1]), match[2]
    if not math.isfinite(number):
        return None
    if decimal and unit == "m":
        return number / 1000
    if unit.lower() in ("", "b"):
        return number * (1 if unit else bare_unit)
    power = "kmgtpe".find(unit.lower()) + 1
    return number * float((1000 if decimal and not match[3] else 1024) ** power) if power else None


def _list_size(spelt: str | None) -> int | None:
    cpus: set[int] = set()
    for entry in (spelt or "").split(",")[:1024]:
        match = _CPU_RANGE.fullmatch(entry.strip().lstrip("+"))
        if match is None:
            return None
        cpus.update(range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1)))
    return len(cpus)


def _mask_size(spelt: str | None) -> int | None:
    try:
        return int((spelt or "").replace(",", ""), 16).bit_count()
    except ValueError:
        return None
