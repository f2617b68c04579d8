import pytest
from programs import demands

KERNEL = """import numba
from concurrent.futures import ThreadPoolExecutor
@numba.njit(parallel=True, nogil=True)
def kernel(x): ...
def work(x):
    {inside}
    kernel(x)
numba.set_num_threads(2)
with ThreadPoolExecutor(4) as pool:
    list(pool.map(work, range(100)))
"""


@pytest.mark.parametrize(("inside", "expected"), [("pass", [32]), ("numba.set_num_threads(2)", [])])
def test_numba_counts_hold_for_one_thread(inside, expected):
    assert demands({"main.py": KERNEL.format(inside=inside)}) == expected
