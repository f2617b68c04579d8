"""Thread counts, loaders and steps, in the libraries that have them."""

from __future__ import annotations

import atexit
import sys

from . import trial
from .patching import Call, Notes, after_import, safely, wrap
from .processes import note_count, starting
from .stacks import AGENT_FOLDER, called_by_job, caller
from .state import clock, remember, state, thread_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# By module: the runtime's name, the function that sets its threads, and that one's parameter.
_SETTERS = {
    "torch": ("torch", "set_num_threads", "num"),
    "cv2": ("OpenCV", "setNumThreads", "nthreads"),
    "numba": ("numba", "set_num_threads", "n"),
    "numexpr": ("numexpr", "set_num_threads", "nthreads"),
    "mkl": ("MKL", "set_num_threads", "num_threads"),
    "faiss": ("faiss", "omp_set_num_threads", "num_threads"),
}
_LOADER_WORKERS = 6  # the position of `num_workers`, counting `self`
_sites, _datasets, _passes = Notes(), Notes(), Notes()


def install() -> None:
    after_import(*_SETTERS)(_setter)
    atexit.register(safely, _note_default_threads)  # for a job that took no step that we count


def _setter(module: Any) -> None:
    runtime, function, parameter = _SETTERS[module.__name__]

    def before(call: Call) -> None:
        # A library's own calls, such as torch's in each loader worker, are nobody's choice.
        if called_by_job():
            call.note = caller()
            trial.override(call, 0, parameter, call.note)

    def after(call: Call) -> None:
        if call.note and not call.failed:
            name = f"{module.__name__}.{function}"
            note_count("threads", runtime, name, call.note, call.get(0, parameter))

    wrap(module, function, before, after)


@after_import("threadpoolctl")
def _threadpoolctl(module: Any) -> None:
    def before(call: Call) -> None:
        if called_by_job():
            stack = caller()
            trial.override(call, 1, "limits", stack)
            note_count("threads", "BLAS", "threadpool_limits", stack, call.get(1, "limits"))

    wrap(module.threadpool_limits, "__init__", before)


def _did(unit: str, samples: int = 0) -> None:
    state.work[unit] += 1
    state.work["samples"] += samples
    state.last_step = state.now()
    if state.first_step is None:
        state.first_step = state.last_step
        _note_default_threads()
    trial.at_boundary()


def _note_default_threads() -> None:
    """Only the thread that computes can ask: OpenMP keeps a count for each."""
    note_count("default", "torch", "OMP_NUM_THREADS", (), sys.modules["torch"].get_num_threads())


@after_import("torch.optim.optimizer")
def _optimizer(module: Any) -> None:
    def stepped(*_: Any) -> None:
        torch = sys.modules["torch"]
        is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", bool)
        if not is_compiling() and state.active:
            safely(_did, "steps")

    wrap(module.Optimizer, "load_state_dict", lambda _: trial.resumes())
    module.register_optimizer_step_post_hook(stepped)


@after_import("torch._dynamo.eval_frame")
def _compiler(module: Any) -> None:
    """The compiler takes over every frame. It must meet no trace, and pass over the wrappers."""

    def before(_: Call) -> None:
        state.may_trace = False
        rules = (
            sys.modules.get("torch._dynamo.trace_rules") or sys.modules["torch._dynamo.skipfiles"]
        )
        if AGENT_FOLDER not in rules.SKIP_DIRS:
            rules.SKIP_DIRS.append(AGENT_FOLDER)
            rules._recompile_re()

    wrap(module.OptimizeContext, "__init__", before)


@after_import("torch.utils.data._utils.worker")
def _loader_worker(module: Any) -> None:
    if trial.is_on():
        wrap(module, "get_worker_info", lambda _: trial.note("asked_worker_info", True))


@after_import("torch.utils.data.dataloader")
def _loader(module: Any) -> None:
    def before_init(call: Call) -> None:
        # A trainer may make the job's loader again, around the same data set.
        earlier = None if called_by_job() else _datasets.get(call.get(1, "dataset"))
        call.note = earlier or caller()
        trial.override(call, _LOADER_WORKERS, "num_workers", call.note)

    def after_init(call: Call) -> None:
        if not call.failed:
            _sites.put(call.args[0], call.note)
            _datasets.put(call.args[0].dataset, call.note)

    def before_iter(call: Call) -> None:
        call.note = _sites.get(call.args[0]) or caller()
        starting(("loader", "DataLoader", call.note))

    def after_iter(call: Call) -> None:
        starting(None)
        if not call.failed:
            _passes.put(call.result, _Pass(call.args[0], call.note, module))

    wrap(module.DataLoader, "__init__", before_init, after_init)
    wrap(module.DataLoader, "__iter__", before_iter, after_iter)
    wrap(module._BaseDataLoaderIter, "__next__", _before_batch, _after_batch)


class _Pass:
    """One pass over a loader."""

    def __init__(self, loader: Any, stack: Any, module: Any) -> None:
        workers = loader.num_workers
        sampler_size = getattr(loader.batch_sampler, "batch_size", None)
        self.size = size if isinstance(size := loader.batch_size or sampler_size, int) else 1
        self.handed: float | None = None  # when the trainer got its last batch
        self.batches = 0
        self.is_stream = isinstance(loader.dataset, module.IterableDataset)
        key = (stack[:1], workers)
        if key not in state.loaders:
            row = dict.fromkeys(("batches", "waited", "busy", "between", "longest_pass"), 0)
            self.row: dict[str, Any] = dict(row, stack=stack, loop=caller(), workers=workers)
            # Torch itself shares a data pipe among the workers.
            is_pipe = isinstance(loader.dataset, getattr(module, "IterDataPipe", ()))
            self.row["stream"] = self.is_stream and not is_pipe
            remember(state.loaders, key, self.row)
        self.row = state.loaders[key]
        options = loader.persistent_workers or loader.timeout or loader.multiprocessing_context
        least = int(bool(options) or loader.prefetch_factor not in (None, 2))
        note_count("loader", "DataLoader", "num_workers", stack, workers, least=least)


def _before_batch(call: Call) -> None:
    call.note = (clock(), thread_time())


def _after_batch(call: Call) -> None:
    current = _passes.get(call.args[0])
    if current is None:
        return
    row, now = current.row, clock()
    if call.failed:
        row["longest_pass"] = max(row["longest_pass"], current.batches)
        return
    asked, cpu = call.note
    if current.handed is not None:  # the first batch waits for the workers to start
        row["between"] += asked - current.handed
        row["waited"] += now - asked
        row["busy"] += thread_time() - cpu
    row["batches"] += 1
    current.batches += 1
    if current.is_stream:
        trial.sample_stream(call.result, current)
    _did("batches", current.size)
    current.handed = clock()
