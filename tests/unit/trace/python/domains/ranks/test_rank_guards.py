"""A load behind a guard on the rank is made once, however the code finds its rank."""

import pytest
import support

HEADER = """\
import os, numpy as np, torch, torch.distributed as dist, jax, deepspeed, inhouse, ray.train
import horovod.torch as hvd, torch_xla.core.xla_model as xm, lightning as L
from mpi4py import MPI
from accelerate import PartialState
from inhouse import IS_MAIN, RANK, get_rank, is_main_process
world = MPI.COMM_WORLD
def helper():
    return dist.get_rank() if dist.is_available() and dist.is_initialized() else 0
def from_environment():
    for name in ("RANK", "SLURM_PROCID", "PMI_RANK"):
        if name in os.environ:
            return int(os.environ[name])
    return 0
def careful():
    try:
        return inhouse.context().rank
    except Exception:
        return 0
class Context:
    @property
    def leads(self):
        return world.Split(0).Get_rank() == 0
"""
GUARDS = [
    "world.Split_type(MPI.COMM_TYPE_SHARED).rank == 0",
    "world.Split_type(MPI.COMM_TYPE_SHARED).Get_rank() == 0",
    "not world.Dup().Split(1, 0).rank",
    "world.Create_cart([2, 2]).rank < 1",
    "world.Get_group().Get_rank() == 0",
    "0 == world.rank",
    "1 > world.rank",
    "world.rank % 4 == 0",
    "world.rank in (-1, 0)",
    "helper() == 0",
    "from_environment() == 0",
    "careful() == 0",
    "Context().leads",
    "hvd.local_rank() == 0",
    "jax.process_index() == 0",
    "PartialState().is_local_main_process",
    "L.Fabric().is_global_zero",
    "deepspeed.comm.get_local_rank() <= 0",
    "dist.get_node_local_rank() == 0",
    "xm.is_master_ordinal()",
    "ray.train.get_context().get_local_rank() == 0",
    "os.environ['OMPI_COMM_WORLD_LOCAL_RANK'] == '0'",
    "int(os.getenv('MPI_LOCALRANKID', 0)) == 0",
    "get_rank() in [-1, 0]",
    "is_main_process()",
    "IS_MAIN",
    "not RANK",
    "RANK in {-1, 0}",
    "inhouse.whoami() in (0, -1)",
    "not getattr(inhouse.setup(), 'local_rank', 0)",
    "inhouse.setup().get('rank', 0) < 1",
    "f'cuda:{world.rank}' == 'cuda:0'",
    "inhouse.state.is_master",
    "not inhouse.setup()['local_rank']",
    "inhouse.whoami() == 0",
    "inhouse.whoami() == 0 and os.path.exists('big.npy')",
]


def codes(body):
    files = {"main.py": HEADER + body, "run.sh": "OMP_NUM_THREADS=1 mpirun -np 4 python main.py"}
    found = support.check(files, support.machine(), sizes={"big.npy": {"size": "30 GB"}})
    return [finding.code for finding in found if finding.code.startswith("MEM")]


@pytest.mark.parametrize("guard", GUARDS)
def test_one_rank_loads(guard):
    assert codes(f"if {guard}:\n    table = np.load('big.npy')") == []


@pytest.mark.parametrize(
    "body",
    [
        "rank, size = inhouse.setup()\nif not rank:\n    table = np.load('big.npy')",
        "is_chief = inhouse.elect()\ntable = np.load('big.npy') if is_chief else None",
        "def f():\n    if 0 < world.rank:\n        return\n    return np.load('big.npy')\nt = f()",
        "lead = False\nif world.rank == 0:\n    lead = True\nif lead:\n    np.load('big.npy')",
        "lead = False if world.rank else True\nif lead is True:\n    np.load('big.npy')",
        "def f():\n    if world.rank:\n        return False\n    return True\n"
        "if f():\n    np.load('big.npy')",
        "path = 'big.npy' if world.rank == 0 else None\nif path:\n    np.load(path)",
        "@inhouse.master_only\ndef f():\n    return np.load('big.npy')\nf()",
        "try:\n    inhouse.create()\n    np.load('big.npy')\nexcept FileExistsError:\n    pass",
        "if inhouse.whoami() != 0:\n    world.Barrier()\nelse:\n    table = np.load('big.npy')",
    ],
)
def test_other_shapes_of_a_guard(body):
    assert codes(body) == []


@pytest.mark.parametrize(
    "guard",
    [
        "world.Dup().rank != 0",
        "0 < world.rank",
        "not is_main_process()",
        "os.path.exists('big.npy')",
        "inhouse.settings().preload",
        "inhouse.resume_step() == 0",
        "inhouse.settings().start_epoch == 0",
    ],
)
def test_several_ranks_load(guard):
    assert codes(f"if {guard}:\n    table = np.load('big.npy')") == ["MEM003"]


BUILD = """\
import filelock
def build():
    if not os.path.exists('cache.npy'):
        np.save('cache.npy', np.load('big.npy'))
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("build()", ["MEM003"]),
        ("with filelock.FileLock('lock'):\n    table = np.load('big.npy')", ["MEM003"]),
        ("with filelock.FileLock('lock'):\n    build()", []),
        ("with PartialState().main_process_first():\n    build()", []),
        ("if world.rank == 0:\n    build()\nworld.Barrier()\nbuild()", []),
        ("if world.rank:\n    dist.barrier()\nbuild()\nif not world.rank:\n    dist.barrier()", []),
    ],
)
def test_the_first_in_turn_builds_a_cache(body, expected):
    assert codes(BUILD + body) == expected
