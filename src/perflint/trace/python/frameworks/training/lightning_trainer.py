"""Lightning's Trainer and Fabric, which start one rank for each device."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.events import LoopKind
from perflint.core.job import Group, Role, Start, Transfer
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Basis,
    Const,
    Origin,
    Value,
    number_of,
    range_of,
    with_origin,
)
from perflint.trace.python.domains.data import tensors
from perflint.trace.python.domains.data.arrays import arrays_in
from perflint.trace.python.domains.data.autograd import Autograd
from perflint.trace.python.domains.ranks import serial_sections
from perflint.trace.python.domains.workers import callbacks, children, transfers
from perflint.trace.python.machine.objects import NONE, Call, Obj, Object, scalar, string
from perflint.trace.python.machine.registry import CALLS, Relaunch, intrinsic
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import ANY_LENGTH, Dictionary, Sequence
from perflint.trace.python.semantics.passes import looping, mark_epochs, varying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

TRAINER = "lightning.Trainer"
# For each entry point: its parameter for loaders, the hook that makes them, and the step.
_STAGES = {
    "fit": [
        ("train_dataloaders", "train_dataloader", "training_step"),
        ("val_dataloaders", "val_dataloader", "validation_step"),
    ],
    "validate": [("dataloaders", "val_dataloader", "validation_step")],
    "test": [("dataloaders", "test_dataloader", "test_step")],
    "predict": [("dataloaders", "predict_dataloader", "predict_step")],
}
_TRAINING_HOOKS = (
    "on_train_batch_start",
    "on_before_backward",
    "on_after_backward",
    "on_before_optimizer_step",
    "optimizer_step",
    "on_before_zero_grad",
    "on_train_batch_end",
)


def _devices(vm: Interpreter, options: Arguments) -> tuple[Setting, bool]:
    """How many processes there are on this node, and whether they use GPUs."""
    gpus, accelerator = (
        vm.process.resources.gpu_count(),
        text.spelling(options.value("accelerator") or Const("auto")),
    )
    given = options.at("devices") or options.at("gpus")
    legacy = (vm.version("pytorch-lightning") or vm.version("lightning") or (2,)) < (2,)
    on_gpu = accelerator not in ("cpu", "auto") or options.at("gpus") is not None
    on_gpu = on_gpu or (accelerator == "auto" and number_of(gpus) != 0 and not legacy)
    value = given.value if given else Const("auto")
    count: Value
    if isinstance(value, Sequence):
        count = value.length(vm, options.call.span)
    elif "," in (string(value) or ""):
        count = Const(
            len([each for each in text.spelling(value).split(",") if each.strip()]), value.origin
        )
    elif string(value) == "auto" or number_of(scalar(value)) == -1:
        every = on_gpu and not (vm.path.endswith(".ipynb") or (legacy and given is None))
        origin = gpus.origin._replace(span=value.origin.span, label="devices")
        count = with_origin(gpus, origin) if every else Const(1)
    else:
        number = number_of(scalar(value))
        count = scalar(value) if number is None else Const(max(1, int(number)), value.origin)
    if text.spelling(options.value("strategy")) == "dp":
        count = Const(1)
    return Setting("devices", count, given.site if given else None), on_gpu


def _as_ranks(vm: Interpreter, options: Arguments, sent: Call, run: Callable[[], object]) -> None:
    """Run the training in every rank, which for `ddp` means running the whole script there."""
    count, on_gpu = _devices(vm, options)
    process, span = vm.process, options.call.span
    process.off_host |= on_gpu
    launched = range_of(process.ranks)[1] > 1 or process.parent is not None or vm.partial
    if launched or "LOCAL_RANK" in process.env.variables or range_of(count.value)[1] <= 1:
        if launched and range_of(count.value)[1] > 1:
            _limit_threads(vm, count.value)
        run()
        return
    group = Group(role=Role.RANKS, label="Lightning", span=span, count=count, per_gpu=on_gpu)
    strategy = text.spelling(options.value("strategy"))
    if method := "ddp" not in strategy and string(options.value("strategy", "start_method")):
        strategy = f"ddp_{method.replace('forkserver', 'spawn')}"
    if vm.path.endswith(".ipynb") or strategy.startswith(("ddp_fork", "ddp_notebook")):
        group.start = Start.FORK
    elif strategy.startswith("ddp_spawn"):
        group.start = Start.SPAWN
        pickled = [(value, span) for value in sent.everything()]
        transfers.copy_into(vm, group, pickled, Transfer.PER_WORKER)
    else:
        raise Relaunch(group)
    with children.as_member(vm, group, vm.timeline.start(group)) as member:
        member.ranks, member.joins_ranks = count.value, True
        _limit_threads(vm, count.value)
        run()
    vm.timeline.stop(group)


def _limit_threads(vm: Interpreter, ranks: Value) -> None:
    """From 2.1 each rank takes its share of the CPUs, unless the variable is set."""
    process = vm.process
    pinned = vm.version("lightning") or vm.version("pytorch-lightning")
    if process.env.get("OMP_NUM_THREADS") is None and (pinned or (3,)) >= (2, 1):
        origin = Origin(label="set by Lightning", basis=Basis.DEFAULT)
        share = calculate("//", process.resources.mask_cpus(), ranks, origin)
        process.choose("torch", Setting("Lightning", calculate("max", share, Const(1), origin)))


def _hook(vm: Interpreter, owner: Obj | None, name: str, span: Span, *args: Obj) -> Obj | None:
    method = owner.method(vm, name, span) if isinstance(owner, Instance) else None
    return None if method is None else vm.call(method, Call(span, list(args)))


def run_stage(entry: str, vm: Interpreter, call: Call) -> Obj:
    """`Trainer.fit` and its siblings. The trainer is the call's first argument."""
    trainer, span = call.arg(0), call.span
    names = (
        "model",
        *(stage[0] for stage in _STAGES[entry]),
        *(("datamodule",) if entry == "fit" else ()),
    )
    arguments = Arguments(vm, call.without_first(), names, trainer)
    model, data = arguments.value("model"), arguments.value("datamodule")
    first = arguments.value(_STAGES[entry][0][0])
    if data is None and isinstance(first, Instance) and first.cls.find(vm, _STAGES[entry][0][1]):
        data = first

    def run() -> None:
        for owner in (data, model):
            if isinstance(owner, Instance):
                owner.set_attribute(vm, "trainer", trainer, span)
            with vm.timeline.on_one_rank():
                _hook(vm, owner, "prepare_data", span)
            serial_sections.barrier(vm)
            _hook(vm, owner, "setup", span, Const(entry))
        listeners = arguments.value("callbacks")
        owners = [model, *(listeners.parts() if isinstance(listeners, Sequence) else [listeners])]
        for owner in owners if entry == "fit" else ():
            for name in ("on_fit_start", "on_train_start"):
                _hook(vm, owner, name, span)
        with looping(vm, span, kind=LoopKind.EPOCHS):
            for parameter, maker, step in _STAGES[entry]:
                given = arguments.value(parameter)
                loader = _hook(vm, data, maker, span) or (given if given is not data else None)
                _run_steps(vm, arguments, model, loader or _hook(vm, model, maker, span), step)

    mark_epochs(vm)
    _as_ranks(vm, arguments, arguments.call, run)
    return UNKNOWN


def _run_steps(
    vm: Interpreter, arguments: Arguments, model: Obj | None, loaders: Obj | None, step: str
) -> None:
    span, process, training = arguments.call.span, vm.process, step == "training_step"
    if loaders is None and not training:
        return
    several = (
        list(loaders.parts())
        if isinstance(loaders, Sequence | Dictionary)
        else [loaders or UNKNOWN]
    )
    listeners = arguments.value("callbacks")
    owners = [model, *(listeners.parts() if isinstance(listeners, Sequence) else [listeners])]
    # Training draws from all its loaders at once; the other stages take them in turn.
    for together in [several] if training else [[loader] for loader in several]:
        seen = [vm.iterate(loader, span) for loader in together]
        before, process.own(Autograd).is_enabled = process.own(Autograd).is_enabled, training
        with callbacks.serving(vm, span, LoopKind.BATCHES) as current:
            batch = seen[0].samples[0] if seen and seen[0].samples else UNKNOWN
            index = varying(vm, ANY_LENGTH, Origin())
            loss = _hook(vm, model, step, span, batch, index)
            if training:
                current.trains = True
                tensors.backward(vm, arrays_in([loss or UNKNOWN]), span)
            stage = step.removesuffix("_step")
            hooks = (f"on_{stage}_batch_start", f"on_{stage}_batch_end")
            for owner in owners:
                for name in _TRAINING_HOOKS if training else hooks:
                    _hook(vm, owner, name, span)
        process.own(Autograd).is_enabled = before
        for group in (group for each in seen for group in each.groups):
            vm.timeline.stop(group)
    _hook(vm, model, f"on_{'train' if training else step.removesuffix('_step')}_epoch_end", span)


for _entry in _STAGES:
    CALLS[f"{TRAINER}.{_entry}"] = partial(run_stage, _entry)


@intrinsic("lightning.Fabric.launch")
def _launch(vm: Interpreter, call: Call) -> Obj:
    fabric, function = call.arg(0), call.get(1, "function")
    inner = call.without_first(2).with_first(fabric)
    _as_ranks(
        vm,
        Arguments(vm, Call(call.span), (), fabric),
        call.without_first(),
        lambda: function and vm.call(function, inner),
    )
    return UNKNOWN


@intrinsic(
    "lightning.LightningModule.save_hyperparameters",
    "lightning.LightningDataModule.save_hyperparameters",
)
def _save_hyperparameters(vm: Interpreter, call: Call) -> Obj:
    """The constructor's arguments become `self.hparams`."""
    owner, frame = call.arg(0), vm.frame
    saved = Dictionary(vm, attributes=True)
    if len(call.args) == 2 and isinstance(call.args[1], Dictionary):
        saved.update(vm, call.args[1], call.span)
    else:
        for parameter in frame.function.node.parameters[1:] if frame.function else ():
            value = frame.scope.names.get(parameter.name, UNKNOWN)
            if parameter.kind == "**":
                saved.update(vm, value, call.span)
            else:
                saved.put(vm, parameter.name, value)
    if isinstance(owner, Object):
        owner.set_attribute(vm, "hparams", saved, call.span)
    return NONE
