"""Splits a launcher's command line into its own options and the program that it runs."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from perflint.core.values import Unknown, number_of
from perflint.models.launcher import Launcher, launchers
from perflint.trace.launch.commands.words import Word

PYTHON = re.compile(r"(?:i?python|pypy)[\d.]*t?(?:\.exe)?|py")
_PROGRAM = re.compile(
    rf"(?:.*/)?(?:{PYTHON.pattern}|julia|bash|sh|torchrun|accelerate|deepspeed)|.*\.(?:py|jl|sh)"
)


class Option(NamedTuple):
    flag: str  # as it was spelt
    value: Word  # empty for a switch
    second: Word = Word(())


@dataclass(slots=True)
class Options:
    model: Launcher
    given: list[Option] = field(default_factory=list)
    operands: list[Word] = field(default_factory=list)
    rest: list[Word] = field(default_factory=list)
    open: bool = False  # some words could not be read, and may hold any option

    def every(self, *flags: str) -> Iterator[Option]:
        wanted = [_normal(flag, self.model) for flag in flags]
        for option in self.given:
            flag = _normal(option.flag, self.model)
            shortened = self.model.abbreviations and len(flag) > 5
            if flag in wanted or (shortened and any(each.startswith(flag) for each in wanted)):
                yield option

    def last(self, *flags: str) -> Option | None:
        return next(reversed(list(self.every(*flags))), None)

    def word(self, *flags: str) -> Word | None:
        option = self.last(*flags)
        return option.value if option else None

    def text(self, *flags: str) -> str:
        option = self.last(*flags)
        return option.value.outline if option else ""

    @property
    def starts_something(self) -> bool:
        spelt = {each.text for each in self.rest} | {option.flag for option in self.given}
        return not self.model.needs or not spelt.isdisjoint(self.model.needs)

    def has(self, *flags: str) -> bool:
        return self.last(*flags) is not None


def find_launcher(words: Sequence[Word]) -> Options | None:
    """The options of the model for the longest run of leading words that has one."""
    name, words = program_name(words[0]), words[1:]
    if name == "python":
        words = list(itertools.dropwhile(lambda w: re.fullmatch("-[uOBEsI]+", w.outline), words))
    for size in (3, 2, 1, 0):
        model = launchers().get(" ".join([name, *(each.outline for each in words[:size])]))
        if model:
            return read_options(words[size:], model)
    return None


def program_name(first: Word) -> str:
    """Without its folder, and "python" for any interpreter. Empty if it is not known."""
    if len(first.pieces) == 1 and isinstance(unknown := first.pieces[0], Unknown):
        said = f"{unknown.origin.label} {unknown.reason}".lower()  # `$PYTHON train.py`
        return next((name for name in ("python", "julia") if name in said), "")
    return "python" if PYTHON.fullmatch(first.program) else first.program


def read_options(words: Sequence[Word], model: Launcher) -> Options:
    options, arity = Options(model), _arities(model)
    pending = list(reversed(words))
    while pending and (model.anywhere or len(options.rest) < max(1, model.operands)):
        word = pending.pop()
        if word.text == "--":
            break
        if word.prefix.startswith("-") and word.text != "-":
            options.given += _option(word, pending, model, arity)
        elif word.is_flags or (not model.operands and _hides_options(word, pending)):
            options.open = True
        else:
            options.rest.append(word)
    rest = [*options.rest, *reversed(pending)]
    options.operands, options.rest = rest[: model.operands], rest[model.operands :]
    return options


def _hides_options(word: Word, pending: list[Word]) -> bool:
    """Whether an unread word stands before the program, and is not the program itself."""
    if len(word.pieces) != 1 or not isinstance(word.pieces[0], Unknown):
        return False
    if program_name(word):
        return False
    following = (each for each in reversed(pending) if not each.prefix.startswith("-"))
    return any(_PROGRAM.fullmatch(each.outline) for each in following)


def _normal(flag: str, model: Launcher) -> str:
    flag = flag.replace("_", "-")
    return "-" + flag.lstrip("-") if model.single_dash else flag


def _arities(model: Launcher) -> dict[str, str]:
    sources = (*model.count, *model.nodes, *(s for each in model.exports for s in each.value))
    valued = (*model.options, *model.folder, *model.env_files, *model.program, *model.single_if)
    valued += model.assigns
    kinds = {
        "one": (*valued, *(flag for source in sources for flag in source.flag)),
        "none": (*model.switches, *model.as_module, *model.as_command, *model.no_rank_flag),
        "optional": model.optional,
        "two": model.pairs,
    }
    return {_normal(flag, model): kind for kind, flags in kinds.items() for flag in flags}


def _option(
    word: Word, pending: list[Word], model: Launcher, arity: dict[str, str]
) -> list[Option]:
    spelt = word.prefix
    if spelt.startswith("--") or model.single_dash or len(spelt) < 2 or spelt in arity:
        flag, equals, _ = spelt.partition("=")
        if equals:
            return [Option(flag, word.after(len(flag) + 1))]
        if word.text is not None or spelt not in arity:
            return [_with_value(flag, arity.get(_normal(flag, model), ""), pending)]
    cluster: list[Option] = []
    for at, letter in enumerate(spelt[1:], start=2):
        flag, attached = f"-{letter}", word.after(at)
        kind = arity.get(flag, "")
        if not attached.pieces:
            return [*cluster, _with_value(flag, kind, pending)]
        if kind != "none":
            return [*cluster, Option(flag, attached.after(attached.prefix.startswith("=")))]
        cluster.append(Option(flag, Word(())))
    return cluster


def _with_value(flag: str, kind: str, pending: list[Word]) -> Option:
    if kind == "none" or not pending:
        return Option(flag, Word(()))
    following = pending[-1]
    if kind == "two" and len(pending) > 1:
        return Option(flag, pending.pop(), pending.pop())
    if kind == "optional":
        takes = not following.prefix or number_of(following.value) is not None
    else:
        is_option = re.match(r"-\D", following.prefix) is not None
        is_program = len(pending) == 1 or _PROGRAM.fullmatch(following.outline)
        takes = kind == "one" or not (is_option or is_program)
    return Option(flag, pending.pop() if takes else Word(()))
