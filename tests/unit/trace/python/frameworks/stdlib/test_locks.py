import pytest
from programs import POOL_WORK, THREADED_WORK, code, demands, program
from support import cpu_demands


@pytest.mark.parametrize(
    ("gate", "expected"),
    [
        ("open('log')", [32 * 8]),
        ("threading.Lock()", []),
        ("threading.Semaphore(2)", [2 * 8]),
    ],
)
def test_threads_take_turns_under_a_lock(gate, expected):
    body = """
        gate = GAP
        def task(i):
            with gate:
                work()
        list(ThreadPoolExecutor(32).map(task, range(500)))
    """
    assert demands(program(THREADED_WORK, body, gate)) == expected


@pytest.mark.parametrize(
    ("lock", "expected"),
    [("mp.Lock()", []), ("mp.Manager().Semaphore(2)", [16]), ("open('log')", [64])],
)
def test_workers_take_turns_under_a_lock(lock, expected):
    source = f"""
        lock = {lock}
        def task(i):
            with lock:
                work()
        mp.Pool(8).map(task, range(100))
    """
    assert cpu_demands(code(POOL_WORK, source)) == expected


def test_coroutines_under_a_semaphore():
    source = """
        import asyncio, concurrent.futures
        pool, slots = concurrent.futures.ProcessPoolExecutor(8), asyncio.Semaphore(3)
        async def one(i):
            async with slots:
                await asyncio.get_running_loop().run_in_executor(pool, work, i)
        async def main():
            await asyncio.gather(*[one(i) for i in range(5000)])
        asyncio.run(main())
    """
    assert cpu_demands(code(POOL_WORK, source)) == [3 * 8]
