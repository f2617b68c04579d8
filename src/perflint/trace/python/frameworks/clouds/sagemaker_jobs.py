"""SageMaker's estimators and ModelTrainer, each of which runs a script as a job on an instance."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.command import Command, Environment, Setting
from perflint.core.job import Group, Job, Role
from perflint.core.resources import Resources
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Basis, Const, Value, as_word, labelled, with_origin
from perflint.trace.instances import on_instance
from perflint.trace.python.frameworks.options.trees import get_path, keywords_of, mapping_of
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    Object,
    is_none,
    scalar,
    string,
    truth,
)
from perflint.trace.python.machine.registry import CALLS
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.environ import environment_from
from perflint.trace.readings import apply
from perflint.trace.submission import submitted

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_ESTIMATORS = {
    "pytorch": "PyTorch",
    "huggingface": "HuggingFace",
    "tensorflow": "TensorFlow",
    "sklearn": "SKLearn",
    "xgboost": "XGBoost",
    "estimator": "Estimator",
}
_SCRIPT_FIRST = ("PyTorch", "SKLearn", "XGBoost")
_UNDER_MPI = ("mpi", "pytorchddp", "smdistributed.dataparallel")


class _Training(Object):
    """`options` are an estimator's arguments. A ModelTrainer's are translated into them."""

    def __init__(self, vm: Interpreter, call: Call, script_first: bool = False) -> None:
        self.options, self.span, self.has_run = dict(call.keywords), call.span, False
        self.is_open = call.more_keywords
        if script_first and call.args:
            self.options["entry_point"] = call.args[0]

    def describe(self) -> str:
        return "a SageMaker job"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("fit", "train"):
            return Native(self._submit)
        return Native(self._set_hyperparameters) if name == "set_hyperparameters" else UNKNOWN

    def _option(self, name: str) -> Obj:
        return self.options.get(name, UNKNOWN if self.is_open else NONE)

    def _set_hyperparameters(self, vm: Interpreter, call: Call) -> Obj:
        merged = Call(call.span)
        if not is_none(before := self._option("hyperparameters")):
            merged.spread_keywords(vm, before)
        merged.spread_keywords(vm, keywords_of(vm, call))
        self.options["hyperparameters"] = keywords_of(vm, merged)
        return NONE

    def _submit(self, vm: Interpreter, call: Call) -> Obj:
        script, line = self._option("entry_point"), self._option("command")
        if self.has_run or vm.partial or (is_none(script) and is_none(line)):
            return UNKNOWN
        self.has_run = True
        instance, tracing = string(self._option("instance_type")) or "", vm.tracing
        resources = Resources(tracing.hardware)
        if not instance.startswith("local"):
            resources = on_instance(instance, resources)
        folder = text.project_path(vm, self._option("source_dir")) or vm.cwd
        command = Command((), self._environment(vm, resources), folder, resources, self.span)
        job = Job(self.span.path, f"SageMaker job on line {self.span.line}", resources)
        label = string(script) or "SageMaker's command"
        group = Group(role=Role.COMMAND, label=label, span=self.span, count=Setting("", Const(1)))
        with submitted(job, tracing) as timeline:
            if is_none(script):
                tracing.languages.shell(scalar(line), command, timeline.start(group), tracing)
            else:
                command = self._running(vm, scalar(script), command)
                tracing.languages.command(command, timeline.start(group), tracing)
            timeline.stop(group)
        return UNKNOWN

    def _environment(self, vm: Interpreter, resources: Resources) -> Environment:
        given = self._option("environment")
        env = environment_from(vm, given, self.span) if truth(given) is not False else Environment()
        counts = {"SM_NUM_CPUS": resources.host_cpus(), "SM_NUM_GPUS": resources.gpu_count()}
        settings = [Setting(name, as_word(count)) for name, count in counts.items()]
        paths = ("SM_MODEL_DIR", "SM_OUTPUT_DATA_DIR", "SM_HOSTS", "SM_CURRENT_HOST")
        channels = (f"SM_CHANNEL_{name}" for name in ("TRAIN", "TRAINING", "TEST", "VALIDATION"))
        return env.with_settings(*settings, *(Setting(n, UNKNOWN) for n in (*paths, *channels)))

    def _running(self, vm: Interpreter, script: Value, command: Command) -> Command:
        given = Call(self.span)
        if not is_none(hyperparameters := self._option("hyperparameters")):
            given.spread_keywords(vm, hyperparameters)
        argv = [*self._launcher(script, command.resources), script]
        for name, value in given.keywords.items():
            flag = f"-{name}" if len(name) == 1 else f"--{name}"
            argv += Const(flag), as_word(labelled(scalar(value), name))
        return replace(command, argv=tuple(argv), argv_open=given.more_keywords)

    def _launcher(self, script: Value, resources: Resources) -> list[Value]:
        """A distributed job has a rank for each GPU, unless it gives a count."""
        distribution = self._option("distribution")

        def enabled(kind: str) -> bool:
            return bool(truth(get_path(distribution, [*kind.split("."), "enabled"]) or NONE))

        if not (enabled("torch_distributed") or any(map(enabled, _UNDER_MPI))):
            return [Const("bash" if (string(script) or "").endswith(".sh") else "python")]
        kinds = ("mpi", "torch_distributed")
        given = (get_path(distribution, [kind, "processes_per_host"]) for kind in kinds)
        count = next((scalar(each) for each in given if each and not is_none(each)), None)
        if count is None:
            gpus = apply("max", resources.gpu_count(), 1)
            count = with_origin(gpus, gpus.origin._replace(basis=Basis.DEFAULT))
        if enabled("torch_distributed"):
            return [Const("torchrun"), Const("--nproc_per_node"), as_word(count)]
        options = map(Const, ("mpirun", "-bind-to", "none", "-npernode"))
        return [*options, as_word(count), Const("python")]


def _model_trainer(vm: Interpreter, call: Call) -> Obj:
    training = _Training(vm, call)
    for record in ("source_code", "compute"):
        if (fields := mapping_of(call.get(None, record))) is not None:
            spread = Call(call.span)
            spread.spread_keywords(vm, fields)
            training.options.update(spread.keywords)
    training.options["entry_point"] = training.options.get("entry_script", NONE)
    training.options["distribution"] = call.arg(None, "distributed", NONE)
    return training


def _distributed(kind: str, vm: Interpreter, call: Call) -> Obj:
    count = call.arg(None, "process_count_per_node", NONE)
    settings = Call(call.span, [], {"enabled": Const(True), "processes_per_host": count})
    return keywords_of(vm, Call(call.span, [], {kind: keywords_of(vm, settings)}))


def _tuner(vm: Interpreter, call: Call) -> Obj:
    """Each trial has instances of its own, and may change any setting that has a range."""
    training, ranges = call.arg(0, "estimator"), Call(call.span)
    if not isinstance(training, _Training):
        return UNKNOWN
    ranges.spread_keywords(vm, call.arg(2, "hyperparameter_ranges"))
    vm.call_method(training, "set_hyperparameters", ranges)
    return training


for _module, _name in _ESTIMATORS.items():
    for _home in (_module, f"{_module}.estimator"):
        CALLS[f"sagemaker.{_home}.{_name}"] = partial(
            _Training, script_first=_name in _SCRIPT_FIRST
        )
CALLS["sagemaker.tuner.HyperparameterTuner"] = _tuner
# The second release of the SDK has these in `modules`, and the third in `train`.
for _home in ("modules", "train", "core.training"):
    for _name in ("SourceCode", "Compute"):
        CALLS[f"sagemaker.{_home}.configs.{_name}"] = keywords_of
    CALLS[f"sagemaker.{_home}.distributed.Torchrun"] = partial(_distributed, "torch_distributed")
    CALLS[f"sagemaker.{_home}.distributed.MPI"] = partial(_distributed, "mpi")
for _home in ("modules.train", "modules.train.model_trainer", "train", "train.model_trainer"):
    CALLS[f"sagemaker.{_home}.ModelTrainer"] = _model_trainer
