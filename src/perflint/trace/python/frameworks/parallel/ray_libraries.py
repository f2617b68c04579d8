"""Ray Train's ranks and Ray Data's transforms. A node gets as many as its CPUs and GPUs allow."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const
from perflint.trace.python.domains.data import tensors
from perflint.trace.python.domains.workers import callbacks
from perflint.trace.python.frameworks.parallel.ray_tasks import TRAIN, Remote
from perflint.trace.python.machine.objects import Call, Native, Obj, Object, truth
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.classes import Class
from perflint.trace.python.semantics.containers import Dictionary, exact_items

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_ON_GPU = "Ray Train's workers have GPUs"
_SOURCES = "parquet csv json text images numpy binary_files tfrecords webdataset"
_TRANSFORMS = ("map", "map_batches", "flat_map", "filter")


@intrinsic("ray.train.torch.TorchTrainer.fit")
def _fit(vm: Interpreter, call: Call) -> Obj:
    given = Arguments(vm, call.without_first(), (), call.arg(0))
    loop = given.value("train_loop_per_worker") or UNKNOWN
    config = given.value("train_loop_config") or Dictionary(vm)
    on_gpu = truth(given.value("scaling_config", "use_gpu")) is not False
    cpus, gpus = (
        given.value("scaling_config", f"resources_per_worker.{k}") for k in ("CPU", "GPU")
    )
    options = {"num_cpus": cpus or Const(int(not on_gpu)), "num_gpus": gpus or Const(int(on_gpu))}

    def train(vm: Interpreter, inner: Call) -> Obj:
        vm.process.joins_ranks = True
        vm.process.put(_ON_GPU, Const(on_gpu))
        vm.process.off_host |= on_gpu
        return vm.call(loop, inner)

    ranks = given.value("scaling_config", "num_workers") or Const(1)
    Remote(Native(train), options).run_all(vm, TRAIN, Call(call.span, [config]), UNKNOWN, ranks)
    return UNKNOWN


@intrinsic("ray.train.torch.get_device")
def _device(vm: Interpreter, call: Call) -> Obj:
    return Const("cuda" if truth(vm.process.state.get(_ON_GPU)) else "cpu")


@intrinsic("ray.train.torch.prepare_model")
def _prepare_model(vm: Interpreter, call: Call) -> Obj:
    return tensors.move(vm, call.arg(0, "model"), tensors.device_of(vm, _device(vm, call)))


@intrinsic("ray.train.torch.prepare_data_loader")
def _prepare_loader(vm: Interpreter, call: Call) -> Obj:
    return call.arg(0, "data_loader")


class Dataset(Object):
    """Its stages overlap when it is read. Each is judged alone, which is the least they need."""

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in _TRANSFORMS:
            return Native(self._transform)
        keeps_rows = name.startswith(
            ("random_", "repartition", "limit", "select_", "drop_", "sort")
        )
        return Native(lambda vm, call: self) if keeps_rows else UNKNOWN

    def _transform(self, vm: Interpreter, call: Call) -> Obj:
        given = Arguments(vm, call, ("fn",))
        function = given.value("fn") or UNKNOWN
        sizes = (given.value("compute", key) for key in ("size", "min_size"))
        most = given.value("concurrency") or next(filter(None, sizes), None)
        if bounds := exact_items(most):
            most = bounds[0]
        if isinstance(function, Class):
            most = most or Const(1)

        def work(vm: Interpreter, inner: Call) -> Obj:
            each = function
            if isinstance(function, Class):
                each = vm.call(function, _extended(vm, given, "fn_constructor", Call(call.span)))
            with callbacks.serving(vm, call.span, LoopKind.TASKS):
                return vm.call(each, _extended(vm, given, "fn", Call(call.span, [UNKNOWN])))

        options = {name: v for name in ("num_cpus", "num_gpus") if (v := given.value(name))}
        tasks = Remote(Native(work), options)
        tasks.run_all(vm, "Ray Data", Call(call.span), UNKNOWN, most, call.everything())
        return self


def _extended(vm: Interpreter, given: Arguments, prefix: str, call: Call) -> Call:
    if args := given.value(f"{prefix}_args"):
        call.spread(vm, args)
    if keywords := given.value(f"{prefix}_kwargs"):
        call.spread_keywords(vm, keywords)
    return call


@intrinsic(
    *(f"ray.data.read_{source}" for source in _SOURCES.split()),
    *(f"ray.data.from_{source}" for source in ("items", "pandas", "numpy", "huggingface")),
    "ray.data.range",
)
def _dataset(vm: Interpreter, call: Call) -> Obj:
    return Dataset()
