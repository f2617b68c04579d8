import pytest
import support
from faults import BARE, NUMPY, SCRIPT
from support import codes_in


@pytest.mark.parametrize(("name", "expected"), [("OMP_NUM_THREADS", []), ("TZ", ["CPU002"])])
def test_a_module_runs_after_its_package(name, expected):
    files = {
        "run.sh": "python -m sim.fit",
        "sim/__init__.py": f"import os\nos.environ['{name}'] = '1'",
        "sim/fit.py": BARE.header + NUMPY + "mp.Pool().map(lambda i: np.dot(i, i), range(500))",
    }
    assert codes_in(files) == expected


def test_a_comprehension_over_its_own_function_makes_a_file_a_script():
    code = "import gc\ndef step(i):\n    gc.collect()\nlosses = [step(i) for i in range(5000)]"
    assert codes_in({"main.py": code}) == ["GC003"]


@pytest.mark.parametrize(("other", "runs"), [("inference_mode", 1), ("enable_grad", 2)])
def test_a_function_under_either_of_two_like_decorators_is_traced_once(other, runs):
    code = f"""
@(torch.no_grad if mystery else torch.{other})()
def evaluate():
    mp.Pool(3).map(mystery, range(99))
evaluate()
"""
    (job,) = support.jobs({"main.py": SCRIPT.header + code})
    assert len(job.body.groups) == runs


@pytest.mark.parametrize(
    ("first_line", "manifest", "found"),
    [
        ("from .other import name", "", []),
        ("", '[project.scripts]\ngo = "pkg.cli:main"\n', []),
        ("", "", ["CPU002"]),  # run by its path, it never imports its package
    ],
)
def test_a_package_limits_the_threads_of_a_script_that_is_run_by_name(first_line, manifest, found):
    project = {
        "pyproject.toml": manifest,
        "pkg/__init__.py": "import os\nos.environ['OMP_NUM_THREADS'] = '1'\n",
        "pkg/other.py": "name = 1\n",
        "pkg/cli.py": f"""
            {first_line}
            import multiprocessing, numpy
            def main():
                multiprocessing.Pool(8).map(lambda i: numpy.linalg.inv(numpy.eye(900)), range(99))
            if __name__ == "__main__":
                main()
        """,
    }
    assert [finding.code for finding in support.check(project)] == found
