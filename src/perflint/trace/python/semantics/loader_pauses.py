"""The loaders that feed a loop, which idle while an inner loop drains its own."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.core.job import Group, Role
from perflint.core.long_loops import LONG_LOOP
from perflint.core.values import (
    range_of,
)
from perflint.trace.python.machine.frames import Pass

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def take_turn(vm: Interpreter, current: Pass, groups: tuple[Group, ...]) -> None:
    """A long loop that draws batches with `next` keeps the outer loops' loaders waiting too."""
    if range_of(current.loop.trips)[1] >= LONG_LOOP:
        paused = pause_loaders(vm, groups, but=current)
        current.at_end.append(lambda: resume(vm, paused))


def resume(vm: Interpreter, paused: list[tuple[Pass, object, tuple[Group, ...]]]) -> None:
    for outer, key, groups in paused:
        outer.feeding[key] = resumed = tuple(restart(vm, group) for group in groups)
        for before, again in zip(groups, resumed, strict=True):
            # Loaders that were alternatives to each other still are.
            again.place = again.place._replace(arms=before.place.arms)


def restart(vm: Interpreter, group: Group) -> Group:
    """The same workers, busy again from now on."""
    again = replace(group, ends=None)
    place = group.place
    vm.timeline.start(again)
    again.place = vm.timeline.place._replace(one_rank=place.one_rank)
    return again


def pause_loaders(
    vm: Interpreter, starting: tuple[Group, ...], but: Pass | None = None
) -> list[tuple[Pass, object, tuple[Group, ...]]]:
    """While an inner loop drains its own loader, the outer loops' workers fill up and idle."""
    if not any(group.role is Role.LOADER for group in starting):
        return []
    paused = []
    for outer in (each for each in vm.passes if each is not but):
        for key, groups in outer.feeding.items():
            if alive := tuple(g for g in groups if g.ends is None and g.role is Role.LOADER):
                # Getting the inner loader ready may have paused and resumed them already.
                bodies, pause = [group.body for group in alive], starting[0].begins - 1
                for group in vm.timeline.body.groups:
                    if group.body in bodies and group not in starting:
                        group.ends = pause if group.ends is None else min(group.ends, pause)
                paused.append((outer, key, alive))
    return paused
