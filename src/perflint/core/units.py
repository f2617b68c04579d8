"""Sizes and counts, as people write them and as reports show them."""

import math
import re
import unicodedata

_QUANTITY = re.compile(r"\+?(?P<number>[\d.][\d.,_' ]*(?:e[+-]?\d{1,3})?)\s*(?P<unit>[a-z]*)")
_GROUPED_BY_COMMAS = re.compile(r"[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d*)?")
_GROUPED_BY_DOTS = re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3}){2,}(?:,\d+)?|\.\d{3},\d+)")
_GROUPED_BY_SPACES = re.compile(r"(?<=\d)[ '](?=\d{3}(?!\d))")
_PREFIXES = (
    ("kilo", "kibi"),
    ("mega", "mebi"),
    ("giga", "gibi"),
    ("tera", "tebi"),
    ("peta", "pebi"),
)
_MULTIPLES = {
    "": 1,
    **dict.fromkeys(("k", "thousand"), 10**3),
    **dict.fromkeys(("m", "million"), 10**6),
    **dict.fromkeys(("b", "bn", "g", "billion"), 10**9),
    **dict.fromkeys(("t", "trillion"), 10**12),
}


def parse_number(value: object) -> float | None:
    """A finite, non-negative number, or its spelling: "1,024", "1_000", "5.2e9", "1,5"."""
    number, unit = _split(value)
    return None if unit else number


def parse_size(value: object, bare_unit: int = 1) -> int | None:
    """Bytes in "40 GiB", "40GB" or "1.5 terabytes". A number alone counts `bare_unit` bytes.

    A lone letter, as in "40G", is binary: that is how `du -h` and `ls -h` print sizes.
    """
    number, unit = _split(value)
    factor = _bytes_in(unit) if unit else bare_unit
    return _scaled(number, factor)


def parse_count(value: object) -> int | None:
    """The whole number in 70000000, 7e7, "70,000,000", "70M" or "5.2 billion"."""
    number, unit = _split(value)
    if number is None or (not unit and number != int(number)):
        return None
    return _scaled(number, _MULTIPLES.get(unit))


def format_bytes(size: float) -> str:
    """Decimal units, up to gigabytes so that sizes compare at a glance: "41.6 GB", "1,024 GB"."""
    for unit, factor in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= factor * 0.9995:
            amount = size / factor
            return f"{format_count(round(amount, 1 if amount < 100 else None))} {unit}"
    return plural(round(size), "byte")


def format_seconds(seconds: float) -> str:
    """To two figures, as befits an estimate: "250 ms", "1.5 s", "40 min"."""
    for unit, factor in (("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= (2 * factor if factor > 1 else 0.995 * factor):
            return f"{format_count(float(f'{seconds / factor:.2g}'))} {unit}"
    return f"{float(f'{seconds * 1e9:.2g}'):g} ns"


def format_count(count: float) -> str:
    """With thousands separators, and at most two decimals: "5,200,000", "0.5"."""
    return f"{count:,.2f}".rstrip("0").rstrip(".")


def plural(count: float, noun: str, many: str = "") -> str:
    """A count with its noun: "1 rank", "4 ranks", "8 copies" given "copies"."""
    return f"{format_count(count)} {noun if count == 1 else many or noun + 's'}"


def _scaled(number: float | None, factor: int | None) -> int | None:
    if number is None or factor is None or not math.isfinite(number * factor):
        return None
    return round(number * factor)


def _bytes_in(unit: str) -> int | None:
    unit = re.sub(r"bytes?$", "b", unit)
    if unit == "b":
        return 1
    for power, (decimal, binary) in enumerate(_PREFIXES, start=1):
        letter = decimal[0]
        if unit in (f"{letter}b", f"{decimal}b"):
            return int(1000**power)
        if unit in (letter, f"{letter}i", f"{letter}ib", f"{binary}b"):
            return int(1024**power)
    return None


def _split(value: object) -> tuple[float | None, str]:
    """The number, if there is one, and the lower-case word after it."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None, ""
    match = _QUANTITY.fullmatch(unicodedata.normalize("NFKC", str(value)).strip().lower())
    if match is None:
        return None, ""
    digits = _GROUPED_BY_SPACES.sub("", match["number"].strip())
    if _GROUPED_BY_COMMAS.fullmatch(digits):
        digits = digits.replace(",", "")
    elif _GROUPED_BY_DOTS.fullmatch(digits):
        digits = digits.replace(".", "")
    try:
        number = float(digits.replace(",", "."))
    except ValueError:
        return None, ""
    return (number, match["unit"]) if math.isfinite(number) else (None, "")
