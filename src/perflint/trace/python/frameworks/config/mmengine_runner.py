"""MMEngine's registries, and the loaders and thread limits that its Runner takes from a config."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown
from perflint.trace.python.evaluation import loops
from perflint.trace.python.frameworks.config.mmengine_configs import ConfigLoader
from perflint.trace.python.frameworks.options.binding import locate
from perflint.trace.python.frameworks.options.trees import get_path, keywords_of, mapping_of
from perflint.trace.python.machine.frames import Flow
from perflint.trace.python.machine.launch import Launch
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, Object, is_none, string
from perflint.trace.python.machine.registry import (
    base_constructor,
    class_method,
    intrinsic,
    intrinsic_value,
)
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import exact_items

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_ROOT_REGISTRIES = ("RUNNERS", "DATASETS", "TRANSFORMS", "MODELS", "HOOKS", "FUNCTIONS")
_RUNNERS = (
    "mmengine.runner.Runner",
    "mmengine.runner.runner.Runner",
    "mmengine.runner.FlexibleRunner",
)
_LOADER_KEYS = ("batch_size", "num_workers", "persistent_workers", "pin_memory", "prefetch_factor")


@dataclass(slots=True)
class _Registries:
    modules: dict[str | None, Obj] = field(default_factory=dict)  # of all registries, by name
    datasets: _Registry | None = None


class _Registry(Object):
    """All registries share one table, as a name seldom means two things in a project."""

    def __init__(self, locations: tuple[Obj, ...] = ()) -> None:
        self.locations = locations

    def describe(self) -> str:
        return "a registry"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("register_module", "register"):
            return Native(_register)
        if name == "get":
            return Native(lambda vm, call: self.find(vm, call.arg(0), call.span))
        return Native(self.build) if name == "build" else UNKNOWN

    def find(self, vm: Interpreter, kind: Obj, span: Span) -> Obj:
        name = string(kind)
        if name is None:
            return kind
        registered = vm.state(_Registries).modules
        short = name.rpartition(".")[2]
        for location in self.locations if short not in registered else ():
            locate(vm, location, span)
        if short == "Runner":
            return registered.get(short) or Native(_runner)
        return registered.get(short) or Unknown(f"{name} was not seen to be registered")

    def build(self, vm: Interpreter, call: Call) -> Obj:
        if (runner_type := get_path(call.arg(0), ["runner_type"])) and string(runner_type):
            return vm.call_method(self.find(vm, runner_type, call.span), "from_cfg", call)
        given = Call(call.span)
        if not is_none(defaults := call.arg(None, "default_args", NONE)):
            given.spread_keywords(vm, defaults)
        given.spread_keywords(vm, call.arg(0, "cfg"))
        return vm.call(self.find(vm, given.keywords.pop("type", UNKNOWN), call.span), given)


def _register(vm: Interpreter, call: Call) -> Obj:
    def register(vm: Interpreter, use: Call) -> Obj:
        module = use.arg(0)
        name = string(call.get(0, "name")) or string(vm.attribute(module, "__name__", call.span))
        vm.state(_Registries).modules[name] = module
        return module

    module = call.get(2, "module") or call.get(0)
    is_direct = isinstance(module, Object) and exact_items(module) is None
    return register(vm, Call(call.span, [module or NONE])) if is_direct else Native(register)


@intrinsic("mmengine.Registry", "mmengine.registry.Registry", "mmcv.utils.Registry")
@intrinsic("fvcore.common.registry.Registry")
def _registry(vm: Interpreter, call: Call) -> Obj:
    made = _Registry(exact_items(call.get(None, "locations")) or ())
    if string(call.get(0, "name")) == "dataset":
        vm.state(_Registries).datasets = made
    return made


@intrinsic_value(*(f"mmengine.{home}{n}" for n in _ROOT_REGISTRIES for home in ("", "registry.")))
def _root_registry(vm: Interpreter, span: Span) -> Obj:
    return _Registry()


@intrinsic(
    "mmengine.build_from_cfg", "mmengine.registry.build_from_cfg", "mmcv.utils.build_from_cfg"
)
def _build_from_cfg(vm: Interpreter, call: Call) -> Obj:
    defaults = {"default_args": call.arg(2, "default_args", NONE)}
    return vm.call_method(
        call.arg(1, "registry"), "build", Call(call.span, [call.arg(0)], defaults)
    )


def _loader(vm: Interpreter, described: Obj, span: Span) -> Obj:
    mapping = mapping_of(described)
    if mapping is None and not isinstance(described, Unknown):
        return described
    keywords = {key: found for key in _LOADER_KEYS if (found := get_path(described, [key]))}
    dataset = get_path(described, ["dataset"]) or UNKNOWN
    if mapping_of(dataset):
        dataset = (vm.state(_Registries).datasets or _Registry()).build(vm, Call(span, [dataset]))
    # The loader is written in the config, so that is where it is reported.
    workers = keywords.get("num_workers")
    sites = {key: value.origin.span for key, value in keywords.items() if value.origin.span}
    call = Call((workers and workers.origin.span) or span, [dataset], keywords, dict(sites.items()))
    return vm.call(vm.importer.resolve("torch.utils.data.DataLoader", span), call)


class _Runner(Object):
    def __init__(self, vm: Interpreter, config: Obj, span: Span) -> None:
        self.config = config
        opencv_threads = get_path(config, ["env_cfg", "mp_cfg", "opencv_num_threads"]) or Const(0)
        start = get_path(config, ["env_cfg", "mp_cfg", "mp_start_method"]) or Const("fork")
        for name, value in (
            ("cv2.setNumThreads", opencv_threads),
            ("multiprocessing.set_start_method", start),
        ):
            vm.call(vm.importer.resolve(name, span), Call(value.origin.span or span, [value]))

    def describe(self) -> str:
        return "a Runner"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("train", "val", "test"):
            return Native(lambda vm, call: self._run(vm, name, call.span))
        return self.config if name == "cfg" else UNKNOWN

    def _run(self, vm: Interpreter, stage: str, span: Span) -> Obj:
        vm.process.off_host = True
        vm.process.trains |= stage == "train"
        for name in (stage, "val") if stage == "train" else (stage,):
            described = get_path(self.config, [f"{name}_dataloader"])
            if described is None or is_none(described):
                continue
            if name == stage or not isinstance(described, Unknown):
                batches = vm.iterate(_loader(vm, described, span), span)
                loops.repeat(vm, batches, span, (), lambda batch: Flow.NEXT)
        return UNKNOWN


def run_config(vm: Interpreter, path: str) -> None:
    """What `Runner.from_cfg` would start for a config that no launch line names."""
    span = Span(path, 1, 1, 1, 1)
    config = ConfigLoader(vm).load(path)
    launch = vm.state(Launch)
    launch.expects_launcher = launch.needs_launcher = True
    stage = "train" if get_path(config, ["train_dataloader"]) else "test"
    vm.call_method(_Runner(vm, config, span), stage, Call(span))


@intrinsic(*_RUNNERS)
def _runner(vm: Interpreter, call: Call) -> Obj:
    return _Runner(vm, keywords_of(vm, call), call.span)


@base_constructor(*_RUNNERS)
def _extend_runner(vm: Interpreter, instance: Instance, call: Call) -> None:
    instance.base = _Runner(vm, keywords_of(vm, call), call.span)


@intrinsic(*(f"{runner}.from_cfg" for runner in _RUNNERS))
@class_method(*(f"{runner}.from_cfg" for runner in _RUNNERS))
def _from_cfg(vm: Interpreter, call: Call) -> Obj:
    return _Runner(vm, call.arg(max(len(call.args) - 1, 0), "cfg"), call.span)


@intrinsic(*(f"{runner}.build_dataloader" for runner in _RUNNERS))
def _build_dataloader(vm: Interpreter, call: Call) -> Obj:
    return _loader(vm, call.arg(0, "dataloader"), call.span)
