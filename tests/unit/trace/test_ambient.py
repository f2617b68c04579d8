import pytest
from programs import POOL, POOL_WORK
from support import cpu_demands


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('eval "$(./limits --shell)"', []),
        ("source /shared/lab/job.sh", []),
        ('eval "$(conda shell.bash hook)"', [64]),
        ('eval "$(./limits)"; export OPENBLAS_NUM_THREADS=4', [32]),
    ],
)
def test_unread_shell_code_may_set_a_limit(line, expected):
    assert cpu_demands(POOL_WORK + POOL, f"{line}\npython main.py") == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("environment.yml", "variables:\n  OMP_NUM_THREADS: 1", []),
        (".envrc", "export OPENBLAS_NUM_THREADS=1", []),
        (".envrc", "# export OPENBLAS_NUM_THREADS=1", [64]),
        ("pixi.toml", "[activation.env]\nNUMBA_NUM_THREADS = '1'", [64]),
        ("Snakefile", "rule all:\n    shell: 'python main.py'", []),
    ],
)
def test_an_environment_manager_may_set_a_limit(name, text, expected):
    assert cpu_demands(POOL_WORK + POOL, others={name: text}) == expected


@pytest.mark.parametrize(
    ("launch", "expected"), [("", []), ("./main.py", []), ("python main.py", [64])]
)
def test_a_limit_in_the_first_line(launch, expected):
    source = f"#!/usr/bin/env -S OMP_NUM_THREADS=1 python3\n{POOL_WORK}{POOL}"
    assert cpu_demands(source, launch) == expected
