import pytest
import support
from launches import NODE, start

NO_GPU = support.machine(cores=16)
ON_CPUS = "distributed_type: MULTI_CPU\nuse_cpu: true\nnum_processes: 4\n"
ZERO = "distributed_type: DEEPSPEED\nnum_processes: 8\nnum_machines: 2\ndeepspeed_config:\n"


@pytest.mark.parametrize(
    ("options", "hardware", "ranks"),
    [
        ("--num_processes 4", NO_GPU, 1),
        ("--num_processes 4", support.machine(gpus=1), 1),
        ("--num_processes 4", support.machine(gpus_known=False), 4),
        ("--num_processes 4 --multi_gpu", NO_GPU, 4),
        ("--num_processes 4 --config_file elsewhere.yaml", NO_GPU, 4),
        ("--num_processes 3", NODE, 3),
    ],
)
def test_without_a_configuration_it_takes_two_gpus_to_start_several(options, hardware, ranks):
    assert start(f"accelerate launch {options} train.py", hardware).copies == ranks


@pytest.mark.parametrize(
    ("config", "ranks", "threads"),
    [
        (ON_CPUS, 1, "4"),
        (ON_CPUS + "mpirun_config:\n  mpirun_hostfile: hosts\n", 4, "4"),
        (ZERO + "  deepspeed_multinode_launcher: standard\n", 4, "1"),
        (ZERO + "  deepspeed_multinode_launcher: pdsh\n", 4, None),
    ],
)
def test_its_file_chooses_what_starts_the_ranks(config, ranks, threads):
    run = start({"run.sh": "accelerate launch --config_file a.yaml train.py", "a.yaml": config})
    assert (run.copies, run.env("OMP_NUM_THREADS")) == (ranks, threads)
