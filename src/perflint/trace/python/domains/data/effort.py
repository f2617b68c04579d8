"""What the calls that we do not follow add to the work of a pass."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.events import LoopKind
from perflint.core.rates import NETWORK, SMALL_NETWORK, THREADED_CALL
from perflint.core.spans import Span
from perflint.core.work import SAMPLER_LOOP
from perflint.models.conventions import is_named
from perflint.trace.python.domains.data.networks import Networks

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def note_network(vm: Interpreter, span: Span, is_small: bool = False) -> None:
    """A network runs forwards or backwards. The layers inside it are part of the same call."""
    if vm.state(Networks).depth:
        return
    if vm.passes:
        vm.passes[-1].loop.infers = True
    rate = SMALL_NETWORK if is_small else NETWORK
    vm.timeline.spend(span, rate.seconds, on_device=vm.process.off_host)


def note_unknown_callee(vm: Interpreter, span: Span) -> None:
    """In a GPU program's loop, a callable that was not followed is most likely a model."""
    if vm.passes and vm.process.off_host and not vm.process.is_loader:
        note_network(vm, span)


def note_named(vm: Interpreter, name: str, span: Span) -> None:
    """What a function's name shows of work that we cannot see."""
    if is_named("heavy_work", name):
        vm.timeline.spend(span, THREADED_CALL.seconds, is_unsized=True)
    # A request's answer may be a few tokens, and whoever sent it waits for all that follows.
    elif is_named("sampler", name) and vm.process.off_host and not _serves_requests(vm):
        vm.timeline.spend(span, SAMPLER_LOOP * NETWORK.seconds, on_device=True)


def _serves_requests(vm: Interpreter) -> bool:
    return any(each.loop.kind is LoopKind.TASKS for each in vm.passes)
