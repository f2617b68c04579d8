"""The values that cannot be secrets: counts, perflint's own words, and a project's own files."""

import os
import re
from functools import cache

from perflint.core.shipped import rules_folder
from perflint.project.kinds import Kind, kind_of

# Few digits, or a round figure. A PIN or an account's number is neither.
_FIGURE = r"(?:\d{1,3}(?:[_,]\d{3})+|\d{1,5}0*)(?:\.\d{0,6})?(?:e[-+]?\d{1,2})?|\.\d{1,6}"
_NUMBER = re.compile(rf"(?i)[-+]?(?:{_FIGURE})(?: ?[kmgt]i?b?|[bsxh%]|ms|st|nd|rd|th)?")
_NUMBERS = re.compile(rf"(?i){_NUMBER.pattern[4:]}(?:[-,:x*/]{_NUMBER.pattern[4:]})*")
_NAME_PART = re.compile(r"\d{0,4}(?:[A-Z]?[a-z]{1,20}|[A-Z]{1,12})?(?:\d{1,4}[a-zA-Z]{0,2})?")
_CAMEL_CASE = re.compile(r"[a-z]+(?:[A-Z][a-z]{2,}|[A-Z]{2,4}$){1,4}")
_PROGRAM_SUFFIXES = (".py", ".ipynb", ".jl", ".sh", ".sbatch", ".slurm", ".yaml", ".yml", ".toml")
_SHELL_WORDS = b"pipefail errexit nounset xtrace esac elif mkdir chmod ro rw"
_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_-"
_TO_WORDS = bytes(byte if byte in _WORD_BYTES else 32 for byte in bytes(range(256)).lower())


def is_number(word: str) -> bool:
    """A count or a size, or a short list or range of them."""
    return len(word) < 80 and bool(_NUMBERS.fullmatch(word))


def is_plain_name(word: str) -> bool:
    """Whether it is spelt as people name things, unlike a generated password or key."""
    parts = re.split(r"[-_./*{}~@+]", word)
    return all(_NAME_PART.fullmatch(part) or _CAMEL_CASE.fullmatch(part) for part in parts)


def is_own_word(word: str) -> bool:
    """Whether perflint's messages or models use it: `workers`, `torchrun`, `spawn`, `nccl`."""
    spelt, words = word.lower().encode(errors="replace"), _own_words()
    return spelt in words or spelt.removesuffix(b"s") in words or spelt.removesuffix(b"es") in words


def _is_data_file(value: str) -> bool:
    """A relative path is the project's own, though its data may lie on another machine."""
    is_relative = re.fullmatch(r"[a-z.][a-z\d_./*-]*", value)
    return bool(is_relative) and kind_of(value) is not Kind.OTHER and is_plain_name(value)


@cache
def _own_words() -> frozenset[bytes]:
    package = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    words = set(_SHELL_WORDS.split())
    for top in (package, rules_folder()):
        for folder, _, names in os.walk(top):
            for name in names:
                if name.endswith((".py", ".yaml")):
                    with open(os.path.join(folder, name), "rb") as handle:
                        words.update(handle.read().translate(_TO_WORDS).split())
    return frozenset(word.strip(b"-") for word in words)


class Public:
    """Judges the values of one file. `folder` is where its relative paths start."""

    def __init__(self, folder: str = "") -> None:
        self._folder = folder

    def holds(self, value: str) -> bool:
        if len(value) < 3 or is_number(value):
            return True
        if not re.search(r"[^\W_]", value):
            return len(value) < 5 or len(set(value)) < 3
        if "://" in value or not re.fullmatch(r"[\w./*~+:,=-]+", value):
            return False
        if value.endswith(_PROGRAM_SUFFIXES) and is_plain_name(value):
            return True
        return self._is_known(value) or _is_data_file(value) or self._exists(value)

    def _is_known(self, value: str) -> bool:
        words = re.findall(r"[\w-]+", value)
        return all(is_number(word) or is_own_word(word.strip("-")) for word in words)

    def _exists(self, value: str) -> bool:
        """As a file or a module, here or in a folder above."""
        module = value.partition(":")[0].replace(".", "/")
        names = (value, value.lstrip("/"), module, f"{module}.py", f"src/{module}.py")
        folder, below = self._folder or os.getcwd(), ""
        while folder != below:
            if any(name and os.path.lexists(os.path.join(folder, name)) for name in names):
                return True
            folder, below = os.path.dirname(folder), folder
        return False


class OnlyNumbers(Public):
    """The same on every machine and in every release, as a fingerprint must be."""

    def _is_known(self, value: str) -> bool:
        return False

    def _exists(self, value: str) -> bool:
        return False
