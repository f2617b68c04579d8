import pytest
from launches import start

TESTS = "@pytest.mark.parametrize('n', range(99))\ndef test_it(n): pass\n"


@pytest.mark.parametrize(
    ("before", "word", "required", "workers"),
    [
        ("", "auto", "pytest-xdist", 6),
        ("", "auto", "psutil", 16),
        ("", "auto", "pytest-xdist[testing,psutil]>=3", 16),
        ("", "logical", "psutil", 32),
        ("PYTEST_XDIST_AUTO_NUM_WORKERS=3", "auto", "psutil", 3),
        ("PYTEST_XDIST_AUTO_NUM_WORKERS=3", "5", "psutil", 5),
    ],
)
def test_psutil_counts_the_host_and_not_the_mask(before, word, required, workers):
    files = {"run.sh": f"{before} taskset -c 0-5 pytest -n {word}", "test_it.py": TESTS}
    assert start(files | {"requirements.txt": required}).copies == workers
