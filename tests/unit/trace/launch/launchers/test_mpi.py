import pytest
import support
from launches import start

MACHINE = support.machine(cores=32, cpus=64, sockets=2, numa_nodes=8)


@pytest.mark.parametrize(
    ("options", "pin", "cpus"),
    [
        ("-np 4", "openmpi=4.1.6", 8),
        ("-np 4", "openmpi=5.0", 32),
        ("-np 4", "numpy", 32),
        ("-np 4 --map-by core", "numpy", 2),
        ("-np 4 --map-by hwthread", "numpy", 1),
        ("-np 2 --map-by numa", "numpy", 8),
        ("-np 2 --map-by socket:OVERSUBSCRIBE", "numpy", 32),
        ("-np 4 --map-by core --bind-to none", "numpy", None),
    ],
)
def test_binding_follows_the_mapping_and_the_release(options, pin, cpus):
    files = {"run.sh": f"mpirun {options} python train.py"}
    files["environment.yml"] = f"dependencies:\n  - {pin}\n"
    assert start(files, MACHINE).limit("cpuset") == cpus
