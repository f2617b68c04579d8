"""Forks, tokens, markers and threaded actors, on 8 CPUs. An unlimited pool has 8 threads."""

from textwrap import indent

import pytest
from support import cpu_demands as demands

HEAD = """
import asyncio, os, queue, sys, time, multiprocessing as mp, numpy as np
from concurrent.futures import ThreadPoolExecutor
def work(path):
    np.linalg.svd(np.load(path))
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("pid = os.fork()\nif pid == 0:\n    work(i)\n    os._exit(0)", [48]),
        ("if not os.fork():\n    work(i)\n    sys.exit()", [48]),
        ("if pid := os.fork():\n    print(pid)\nelse:\n    work(i)\n    os._exit(0)", [48]),
        ("pid = os.fork()\nif pid == 0:\n    work(i)\n    os._exit(0)\nos.waitpid(pid, 0)", []),
        ("if os.fork() > 0:\n    sys.exit()\nwork(i)", []),
    ],
)
def test_forked_children(body, expected):
    assert demands(f"{HEAD}for i in range(6):\n{indent(body, '    ')}\nos.wait()") == expected


HELD = "token = q.get()\ntry:\n    work(path)\nfinally:\n    q.put(token)"
POOLS = [("queue.Queue", "ThreadPoolExecutor"), ("mp.Manager().Queue", "mp.Pool")]


@pytest.mark.parametrize(("kind", "pool"), POOLS)
@pytest.mark.parametrize(
    ("tokens", "body", "expected"),
    [
        ("1", HELD, []),
        ("3", HELD, [24]),
        ("int(input())", HELD, []),
        ("0", "q.put(1)\nwork(path)\nq.get()", [32]),
        ("3", "item = q.get()\nif item is None:\n    q.put(item)\nwork(item)", [48]),
    ],
)
def test_a_queue_of_tokens(kind, pool, tokens, body, expected):
    source = f"{HEAD}q = {kind}(4)\nfor n in range({tokens}):\n    q.put(n)\n"
    source += f"def task(path):\n{indent(body, '    ')}\n"
    assert demands(source + f"list({pool}(6).map(task, os.listdir('d')))") == expected


WAIT = "while not os.path.exists('done'): time.sleep(1)"
MARK = "open('done', 'w').close()"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (f"if rank == 0:\n    prepare()\n    {MARK}\nelse:\n    {WAIT}\nprepare()", []),
        (f"if rank != 0:\n    {WAIT}\nprepare()\nif rank == 0:\n    {MARK}", []),
        (f"if rank == 0:\n    {MARK}\n{WAIT}\nprepare()", [32]),
    ],
)
def test_ranks_that_wait_for_a_marker(lines, expected):
    source = f"{HEAD}rank = int(os.environ['RANK'])\ndef prepare():\n    with mp.Pool(8) as pool:\n"
    source += f"        pool.map(work, os.listdir('raw'))\n{lines}"
    assert demands(source, "torchrun --nproc_per_node 4 main.py") == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", "", [32]),
        ("os.environ['NUMBA_DISABLE_JIT'] = '0'", "", [32]),
        ("os.environ['NUMBA_DISABLE_JIT'] = '1'", "", []),
        ("", "numba.config.DISABLE_JIT = True", []),
        ("", "numba.config.NUMBA_NUM_THREADS = 2", [32]),
    ],
)
def test_numba_s_settings(before, after, expected):
    source = f"{HEAD}{before}\nimport numba\n{after}\n@numba.njit(parallel=True)\ndef f(x): pass\n"
    assert demands(source + "mp.Pool(4).map(f, os.listdir('d'))") == expected


@pytest.mark.parametrize(
    ("method", "calls", "expected"),
    [
        ("def", "ray.get([actor.run.remote(p) for p in os.listdir('d')])", [24]),
        ("def", "for p in os.listdir('d'): ray.get(actor.run.remote(p))", []),
        ("def", "[ray.get(actor.run.remote(p)) for p in os.listdir('d')]", []),
        ("async def", "ray.get([actor.run.remote(p) for p in os.listdir('d')])", []),
    ],
)
def test_a_threaded_actor(method, calls, expected):
    source = f"{HEAD}import ray\n@ray.remote(num_cpus=4, max_concurrency=6)\nclass A:\n"
    source += f"    {method} run(self, p): work(p)\nactor = A.remote()\n{calls}"
    assert demands(source) == expected


@pytest.mark.parametrize(("slots", "expected"), [("3", [24]), ("1", []), ("int(input())", [])])
def test_files_of_unknown_number_fill_a_semaphore(slots, expected):
    source = f"""
    import asyncio, glob
    async def one(slots, path):
        async with slots:
            await (await asyncio.create_subprocess_exec("python", "child.py", path)).wait()
    async def main():
        slots = asyncio.Semaphore({slots})
        await asyncio.gather(*(one(slots, path) for path in glob.glob("*.npy")))
    asyncio.run(main())
    """
    assert demands(source, others={"child.py": HEAD + "work(sys.argv[1])"}) == expected
