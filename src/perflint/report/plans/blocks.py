"""A request in the words of each scheduler, ready to paste."""

import math
from collections.abc import Callable, Iterator

from perflint.advice.asking.cpus import Given
from perflint.advice.asking.memory import GRANTABLE
from perflint.advice.asking.request import Request
from perflint.core.hardware import GIB
from perflint.core.resources import Scheduler
from perflint.core.units import format_count, plural
from perflint.project.disk import MIB


def summary(request: Request, complete: bool) -> str:
    """Such as "40 CPUs, 8 GPUs, 900 GiB of memory and 32 GiB of /dev/shm on each node"."""
    memory, shm = request.memory_bytes, request.shm_bytes
    parts = [
        plural(request.cpus, "CPU"),
        plural(request.gpus, "GPU") if request.gpus else "",
        f"{format_count(memory / GIB)} GiB of memory" if memory else "all the memory",
        f"{format_count(shm / GIB)} GiB of /dev/shm"
        if shm and request.scheduler != "slurm"
        else "",
    ]
    *first, last = filter(None, parts)
    return (
        f"{'' if complete else 'at least '}{', '.join(first)} and {last}"
        + {
            Given.AS_WRITTEN: "",
            Given.KEPT: ", to keep the counts as they are",
            Given.RECOMMENDED: ", with the settings above",
        }[request.given]
    )


def block(request: Request, scheduler: Scheduler) -> list[str]:
    return list(_WRITERS[scheduler](request))


def _slurm(request: Request) -> Iterator[str]:
    tasks, gpus = request.tasks, request.gpus
    is_own = request.scheduler == "slurm"
    # Some launchers take a count of tasks as a sign that srun has started their ranks.
    if tasks > 1 or (is_own and request.given is Given.RECOMMENDED):
        yield f"#SBATCH --ntasks-per-node={tasks}"
    yield f"#SBATCH --cpus-per-task={math.ceil(request.cpus / tasks)}"
    # Each option sets variables of its own, which the script may read.
    option = request.gpu_option if is_own else ""
    if gpus and option == "--gpus-per-node":
        yield f"#SBATCH --gpus-per-node={gpus}"
    elif gpus and option in ("", "--gres"):
        yield f"#SBATCH --gres=gpu:{gpus}"
    elif gpus:
        yield f"# and the script's own {option}"
    yield f"#SBATCH --mem={_size(request.memory_bytes, 'G', 'M') if request.memory_bytes else 0}"
    if request.variables:
        yield "export " + " ".join(f"{name}={count}" for name, count in request.variables)


def _kubernetes(request: Request) -> Iterator[str]:
    """A request defaults to its limit."""
    yield from ("resources:", "  limits:", f'    cpu: "{request.cpus:g}"')
    if request.memory_bytes:
        yield f"    memory: {_size(request.memory_bytes, 'Gi', 'Mi')}"
    if request.gpus:
        yield f"    nvidia.com/gpu: {request.gpus}"
    if request.fills_node:  # no pod is ever granted all of a node's CPUs
        yield from ("  requests:", f'    cpu: "{round(request.cpus * GRANTABLE, 1):g}"')
    if request.shm_bytes:
        yield from ("volumeMounts:", "  - {name: shm, mountPath: /dev/shm}")
        yield from ("# in the pod's spec, beside `containers`:", "volumes:", "  - name: shm")
        yield f"    emptyDir: {{medium: Memory, sizeLimit: {_size(request.shm_bytes, 'Gi', 'Mi')}}}"


def _docker(request: Request) -> Iterator[str]:
    flags = [
        f"--cpus={request.cpus:g}",
        f"--gpus={request.gpus}" if request.gpus else "",
        f"--memory={_size(request.memory_bytes, 'g', 'm')}" if request.memory_bytes else "",
        f"--shm-size={_size(request.shm_bytes, 'g', 'm')}" if request.shm_bytes else "",
        *(f"-e {name}={count}" for name, count in request.variables),
    ]
    yield " ".join(filter(None, ("docker run", *flags)))


def _compose(request: Request) -> Iterator[str]:
    if request.shm_bytes:
        yield f"shm_size: {_size(request.shm_bytes, 'g', 'm')}"
    yield from ("deploy:", "  resources:", "    limits:", f'      cpus: "{request.cpus:g}"')
    if request.memory_bytes:
        yield f"      memory: {_size(request.memory_bytes, 'g', 'm')}"
    if request.gpus:
        yield from ("    reservations:", "      devices:")
        yield f"        - {{driver: nvidia, count: {request.gpus}, capabilities: [gpu]}}"


def _size(size: int, gibibytes: str, mebibytes: str) -> str:
    return f"{math.ceil(size / MIB)}{mebibytes}" if size % GIB else f"{size // GIB}{gibibytes}"


_WRITERS: dict[Scheduler, Callable[[Request], Iterator[str]]] = {
    "slurm": _slurm,
    "kubernetes": _kubernetes,
    "docker": _docker,
    "compose": _compose,
}
