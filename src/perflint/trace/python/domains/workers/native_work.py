"""Calls that size a native thread pool, or keep one busy."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.command import Ineffective, Setting, Why
from perflint.core.events import (
    Compute,
    IgnoredSetting,
    LoopKind,
    NativePool,
    SetThreads,
    Threaded,
)
from perflint.core.rates import FIT, THREADED_CALL
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Const,
    number_of,
    range_of,
)
from perflint.models import library as models
from perflint.models.catalogue import fits
from perflint.trace.python.domains.allocation.rebuilds import confirm_model
from perflint.trace.python.domains.data import effort, tensors
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.domains.hotness import epochs
from perflint.trace.python.domains.workers import children, pools
from perflint.trace.python.machine.objects import Obj, integer, scalar
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.containers import exact_items
from perflint.trace.python.semantics.externals import library_part, new_object
from perflint.trace.readings import read_hardware

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def short_name(name: str) -> str:
    """A call as people say it: `Pool.map`, `os.fork`."""
    parts = name.split(".")
    first = next((i for i, part in enumerate(parts) if part[:1].isupper()), 0)
    return ".".join(parts[first:]).removesuffix(".__call__")


def set_threads(vm: Interpreter, name: str, model: models.SetThreads, arguments: Arguments) -> Obj:
    process, span = vm.process, arguments.call.span
    setting = arguments.setting(model.count)
    count = number_of(setting.value) if setting else None
    meaning = "" if count is None or count > 0 else model.negative if count else model.zero
    if setting and meaning == "serial":
        setting = setting._replace(value=Const(1, setting.value.origin))
    elif count is not None and count < 1:
        setting = None
    if setting is not None:
        setting = setting._replace(name=short_name(name))
    # A limit that covers several runtimes reaches only those that are loaded by now.
    reaches_all = len(model.runtimes) == 1 or vm.partial
    runtimes = [r for r in model.runtimes if reaches_all or ("loaded", r) in process.state]
    for runtime, condition in model.only_if.items():
        asked = arguments.value(condition.arg, condition.key) is not None
        if runtime in runtimes and asked and arguments.holds([condition]) is False:
            runtimes.remove(runtime)
    if model.optional and arguments.first(model.count) is None:
        runtimes = []
    before = {runtime: process.state.get(("chosen", runtime)) for runtime in runtimes}

    def choose(runtime: str, chosen: Setting | None) -> None:
        process.choose(runtime, chosen)
        if len(model.runtimes) == 1:
            pool = process.pool(runtime, at=span)
            vm.timeline.emit(SetThreads(span=span, label=short_name(name), pool=pool))

    for runtime in runtimes:
        choose(runtime, setting)
        if vm.importing and setting is not None:
            process.chosen_on_import[runtime] = setting

    def restore() -> None:
        for runtime, chosen in before.items():
            choose(runtime, chosen)

    limiter = new_object(vm, name, arguments)
    limiter.on_exit = restore
    return limiter


def compute(vm: Interpreter, label: str, model: models.Compute, arguments: Arguments) -> None:
    process, call = vm.process, arguments.call
    if model.fits:
        epochs.note_fit(vm, call.span)
    confirm_model(vm)
    if vm.guessing:
        return
    if model.runtime == "none":
        process.waits = True
        return
    process.last_work = label
    if model.runtime == "serial":
        effort.note_named(vm, label.rpartition(".")[2], call.span)
    if _is_off_host(vm, model, arguments):
        return
    runtime = vm.tracing.catalogue.runtimes.get(model.runtime)
    if runtime and _is_shared(vm, runtime, arguments):
        if runtime.callers_work:
            process.compute(call.span, label, None)
        if not runtime.side_job:
            with children.on_first_thread(vm):
                _keep_busy(vm, label, replace(model, fills_replicas=True), arguments)
        return
    if runtime and runtime.side_job:
        _withdraw_beside_gpu(vm, call.span)
    _keep_busy(vm, label, model, arguments)


def _seconds(vm: Interpreter, model: models.Compute) -> float:
    if model.fits:
        return FIT.seconds
    # Outside any loop, a call that takes a batch may be given the whole data set.
    on_everything = not vm.passes and (model.serial_unless or any(s.length for s in model.size))
    return THREADED_CALL.seconds if model.seconds is None or on_everything else model.seconds


def _threaded(model: models.Compute, arguments: Arguments) -> Threaded | None:
    """None where a call has too little work to give a second thread any."""
    size = arguments.first(model.size)
    value = size.value if size else UNKNOWN
    if isinstance(value, Array):
        extents = [range_of(extent) for extent in (value.shape or (UNKNOWN,))[:2]]
    else:
        extents = [range_of(scalar(each)) for each in exact_items(value) or (value,)]
    two_shares = 1.5 * model.grain
    if all(most > 0 for _, most in extents) and math.prod(m for _, m in extents) < two_shares:
        return None
    if model.grain == 1 or math.prod(max(0, least) for least, _ in extents) >= two_shares:
        return Threaded.SURELY
    is_decoded = isinstance(value, Array) and value.is_decoded
    return Threaded.PROBABLY if is_decoded else Threaded.POSSIBLY


def _is_shared(vm: Interpreter, runtime: models.Runtime, arguments: Arguments) -> bool:
    """Whether a thread hands its work to a pool that it does not multiply."""
    if not runtime.shared or not children.in_thread(vm):
        return False
    owner = library_part(arguments.receiver) if runtime.per_object else None
    if owner is None:
        return True
    # A loop that makes a session and a thread on each pass gives every thread its own.
    paired = owner.made_in and owner.made_in is vm.state(children.Threads).made_in.get(vm.timeline)
    return owner.maker is None or not (paired or owner.maker is vm.timeline)


def _keep_busy(vm: Interpreter, label: str, model: models.Compute, arguments: Arguments) -> None:
    process, call, seconds = vm.process, arguments.call, _seconds(vm, model)
    seeded = model.serial_if_given and arguments.value(model.serial_if_given) is not None
    if model.runtime == "serial" or seeded:
        process.compute(call.span, label, None, seconds)
    elif arguments.switched_off(model) or (threaded := _threaded(model, arguments)) is None:
        process.load(model.runtime, call.span)
        process.compute(call.span, label, None)
    elif not model.threads:
        receiver = [arguments.receiver] if isinstance(arguments.receiver, Array) else []
        operands = [*receiver, *call.args]
        tensors.busy(vm, model.runtime, operands, call.span, label, seconds, threaded)
    else:
        pool = _pool_asked_for(vm, model, arguments)
        process.compute(call.span, label, pool, seconds, threaded)


def _withdraw_beside_gpu(vm: Interpreter, span: Span) -> None:
    """Work that prepares a GPU program's data is soon over, unless it is done for every batch."""
    process, body = vm.process, vm.timeline.body
    if process.is_loader or any(each.loop.kind is LoopKind.BATCHES for each in vm.passes):
        return

    def withdraw() -> None:
        if process.off_host:
            body.events[:] = (e for e in body.events if e.span != span or type(e) is not Compute)

    process.at_exit.append(withdraw)


def _is_off_host(vm: Interpreter, model: models.Compute, arguments: Arguments) -> bool:
    place = arguments.first(model.device)
    # In place of a GPU's index, -1 stands for the CPU.
    if place and integer(place.value) != -1 and tensors.device_of(vm, place.value) != "cpu":
        return True
    has_gpu = number_of(vm.process.resources.gpu_count()) != 0
    return arguments.holds(model.on_gpu) is not False or (model.prefers_gpu and has_gpu)


def _pool_asked_for(vm: Interpreter, model: models.Compute, arguments: Arguments) -> NativePool:
    """The pool of a call that takes its thread count as an argument."""
    process, span = vm.process, arguments.call.span
    setting = arguments.setting(model.threads)
    runtime, count = model.runtime, number_of(setting.value) if setting else None
    if count == 0 and model.runtime_at_zero:
        runtime, setting = model.runtime_at_zero, None
    elif setting and model.serial_at_zero and _means_zero(count, model):
        setting = setting._replace(value=Const(1, setting.value.origin))
    elif setting is not None:
        setting = pools.counted_down(vm, setting, model.below_one)
    pool = process.pool(runtime, setting, span)
    limits = [read_hardware(model.clamp, process.resources)] if model.clamp else []
    limits += [scalar(tasks.value)] if (tasks := arguments.first(model.tasks)) else []
    if model.cut_in_versions and fits(vm.version(model.runtime), model.cut_in_versions):
        ceiling = process.pool(model.runtime)
        limits.append(ceiling.threads)
        _note_overruled(vm, arguments.setting(model.threads), ceiling)
    for most in limits:
        pool = pool._replace(threads=calculate("min", pool.threads, most, pool.threads.origin))
    copies = arguments.first(model.replicas) if model.fills_replicas else None
    if copies and range_of(scalar(copies.value))[0] > 1:
        origin = pool.threads.origin._replace(editable=False)
        total = calculate("*", pool.threads, scalar(copies.value), origin)
        setting = Setting(f"{copies.name} x {model.threads[0].arg}", total, copies.site)
        return pool._replace(threads=total, setting=setting, explicit=True)
    first = next((source for source in model.threads if not source.rival), model.threads[0])
    remedy = pool.remedy._replace(argument=".".join(filter(None, (first.arg, first.key))))
    made = None if first.own else library_part(arguments.receiver)
    pool = pool._replace(ignored=(*_ignored_arguments(model, arguments), *pool.ignored))
    return pool._replace(remedy=remedy, loaded_at=made.span if made and made.span else span)


def _ignored_arguments(model: models.Compute, arguments: Arguments) -> list[Ineffective]:
    given = (arguments.setting((models.Source(arg=name),)) for name in model.ignores)
    return [
        Ineffective(setting, Why.OTHER_LIBRARY, site)
        for setting in given
        if setting and (site := setting.site or setting.value.origin.span)
    ]


def _means_zero(count: float | None, model: models.Compute) -> bool:
    return count is not None and (count == 0 or (count < 0 and not model.below_one))


def _note_overruled(vm: Interpreter, asked: Setting | None, ceiling: NativePool) -> None:
    """A count that the user wrote loses to a limit that a pool put on its workers unasked."""
    limit = ceiling.setting
    if asked is None or limit is None or ceiling.explicit:
        return
    site, most = asked.value.origin.span or asked.site, range_of(ceiling.threads)[1]
    if site is not None and range_of(asked.value)[0] > most:
        overruled = Ineffective(asked, Why.CAPPED, site, cap=limit._replace(value=ceiling.threads))
        vm.timeline.emit(IgnoredSetting(span=site, ineffective=overruled))
