"""Tells from their names which of a job's settings count loader workers, and which ranks."""

from __future__ import annotations

import re
from collections.abc import Iterable

from perflint.core.command import Setting
from perflint.core.resources import Resources
from perflint.core.values import Const, Unknown, at_least, number_of, text_of
from perflint.models.stated import has_word, stated_names
from perflint.trace.stated.given import Given, Key, Stated, key_of

_EVERY_GPU = ("-1", "auto", "gpu", "all")
_DEVICE_LIST = re.compile(r"\[?\s*\d+(\s*,\s*\d+)+\s*,?\]?")


def loader_workers(given: Given, in_rank: bool) -> Stated | None:
    """The setting that most surely gives the workers of the job's busiest loader."""
    names = stated_names().workers
    counts = [each for each in given.entries.values() if _counts_workers(each)]
    fitting = [each for each in counts if shows_loader(each.key)]
    fitting += [each for each in counts if _is_bare_loader(each.key, given, in_rank)]
    # The code is likely to put a bare flag in the place of whichever key it has.
    on_line = [each for each in counts if each.on_line and len(each.key) == 1]
    general = [each for each in on_line if not has_word(each.key[0], names.stages)]
    fitting = general if fitting and general else fitting
    return busiest(fitting)


def busiest(fitting: Iterable[Stated]) -> Stated | None:
    """Of several counts of loader workers, the one that the job surely reaches."""
    names = stated_names().workers
    alike: dict[Key, list[Stated]] = {}
    usable = list(filter(_is_in_reach, fitting))
    # A tag or a placeholder in a config most likely refers to another of these.
    usable = [each for each in usable if each.on_line or _size(each) >= 0] or usable
    for each in usable:
        words = "_".join(each.key).split("_")
        alike.setdefault(tuple(w for w in words if w not in names.stages), []).append(each)
    sections = list(alike.values())
    sections = [each for each in sections if any(map(_overrides_training, each))] or sections
    # Stages take turns. Other sections may be alternatives, of which we cannot tell the one in use.
    return min((max(stages, key=_size) for stages in sections), key=_size, default=None)


def _counts_workers(stated: Stated) -> bool:
    names, name = stated_names().workers, stated.key[-1]
    known = (*names.nouns, *names.fillers, *names.loaders, *names.stages)
    is_usual = has_word(name, names.nouns) and all(word in known for word in name.split("_"))
    return is_usual and _is_in_reach(stated)


def _is_in_reach(stated: Stated) -> bool:
    others, value = stated_names().workers.other_sections, stated.setting.value
    is_number = not isinstance(value, Const) or type(number_of(value)) is int
    return is_number and not any(has_word(section, others) for section in stated.key[:-1])


def ranks(given: Given, endings: Iterable[str], resources: Resources) -> Setting | None:
    """The ranks on this node that a key with one of these endings asks for."""
    gpus, others = resources.gpu_count(), stated_names().workers.other_sections
    for ending in map(key_of, endings):
        for key, (_, setting, _) in given.entries.items():
            if any(has_word(section, others) for section in key[:-1]):
                continue
            text, origin = text_of(setting.value) or "", setting.value.origin
            if key[-len(ending) - 1 :] == (*ending, "0"):
                count = sum(other[:-1] == key[:-1] for other in given.entries)
                origin = origin._replace(label=".".join(key[:-1]), editable=False)
            elif key[-len(ending) :] != ending:
                continue
            elif _DEVICE_LIST.fullmatch(text):
                count, origin = len(re.findall(r"\d+", text)), origin._replace(editable=False)
            else:
                count = at_least(gpus if text in _EVERY_GPU else setting.value)
            # A count above the node's GPUs is that of several nodes.
            return setting._replace(value=Const(min(count, at_least(gpus)), origin))
    return None


def _size(stated: Stated) -> int:
    return -1 if isinstance(stated.setting.value, Unknown) else at_least(stated.setting.value)


def _overrides_training(stated: Stated) -> bool:
    others = tuple(word for word in stated_names().workers.stages if "train" not in word)
    return stated.on_line and not any(has_word(part, others) for part in stated.key)


def shows_loader(key: Key) -> bool:
    return any(has_word(part, stated_names().workers.loaders) for part in key)


def _is_bare_loader(key: Key, given: Given, in_rank: bool) -> bool:
    names, neighbours = stated_names().workers, list(given.neighbours(key))
    if shows_loader(key) or any(has_word(name, names.other_neighbours) for name in neighbours):
        return False
    is_general = all(has_word(section, names.stages) for section in key[:-1])
    return (in_rank and is_general) or any(has_word(name, names.beside) for name in neighbours)
