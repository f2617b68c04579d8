import pytest
from training import evidence

ALLOCATION = "#SBATCH --cpus-per-task=8\n"
NUMPY = {
    "solve.py": "import numpy as np\na = np.ones((4000, 4000))\nfor _ in range(999):\n    a @ a\n"
}


@pytest.mark.parametrize(
    ("address", "cpus"), [("http://127.0.0.1:8265", 8), ("http://ray.example:8265", 96)]
)
def test_only_a_cluster_on_this_machine_has_the_scripts_limits(address, cpus):
    line = f"ray job submit --address={address} --no-wait -- python train.py --workers 200"
    assert evidence({"go.sh": ALLOCATION + line}) == [(201, cpus)]


def test_ray_gives_the_entry_point_one_thread():
    plain = "mpirun --bind-to none -np 8 python solve.py"
    assert evidence({"go.sh": ALLOCATION + plain, **NUMPY}) == [(64, 8)]
    assert evidence({"go.sh": ALLOCATION + "ray job submit -- " + plain, **NUMPY}) == []


@pytest.mark.parametrize(
    "option",
    ["--runtime-env env.yaml", """--runtime-env-json "{\\"env_vars\\": {\\"N\\": \\"$N\\"}}" """],
)
def test_the_runtime_environment_sets_variables(option):
    line = f"N=200\nray job submit {option} -- bash -c 'python train.py --workers $N'"
    assert evidence({"go.sh": line, "env.yaml": "env_vars: {N: '200'}"}) == [(201, 96)]
