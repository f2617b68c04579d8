import pytest
import support
from faults import SCRIPT
from programs import THREADED_WORK, demands


@pytest.mark.parametrize(
    ("wrapper", "expected"),
    [
        ("uv run", [4 * 8]),
        ("uv run --env-file limits.env", [4 * 3]),
        ("dotenv -f limits.env run --", [4 * 3]),
        ("dotenv run", []),
        ("pipenv run", []),
    ],
)
def test_a_wrapper_reads_a_file_of_variables(wrapper, expected):
    files = {
        "main.py": THREADED_WORK + "mp.Pool(4).map(work, range(500))",
        "limits.env": "OMP_NUM_THREADS=3",
        ".env": "OMP_NUM_THREADS=2",
        "run.sh": f"{wrapper} python main.py",
    }
    assert demands(files) == expected


def test_a_profiler_passes_the_allocation_on_to_its_script():
    script = SCRIPT.header + "for batch in DataLoader(mystery.data, num_workers=4): pass"
    batch = "#!/bin/bash\n#SBATCH --cpus-per-task=1\nkernprof -o out.lprof -l train.py"
    findings = support.check({"job.slurm": batch, "train.py": script})
    assert [(f.code, f.evidence.demand, f.evidence.budget) for f in findings] == [("CPU003", 5, 1)]
