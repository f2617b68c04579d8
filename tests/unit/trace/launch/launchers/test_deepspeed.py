import pytest
from launches import start

from perflint.advice.wording import describe_repair

HOSTS = "# the cluster\na slots=4\nb slots=3\n"


def run(options, **files):
    script = f"export OMP_NUM_THREADS=8 NCCL_DEBUG=WARN\ndeepspeed {options} train.py"
    return start({"run.sh": script, "hosts": HOSTS, **files})


@pytest.mark.parametrize(
    ("options", "ranks", "world"),
    [
        ("--exclude localhost:0,3", 2, "2"),
        ("--include localhost:1,2,3", 3, "3"),
        ("--include localhost", 4, "4"),
        ("-H hosts --include b", 3, "3"),
        ("-H hosts --exclude a", 3, "3"),
        ("-H hosts --exclude a:0", 3, "6"),
        ("-H hosts --num_gpus 2", 2, "4"),
        ("-H hosts --num_nodes 1", 4, "4"),
    ],
)
def test_ranks_on_the_fullest_host(options, ranks, world):
    started = run(options)
    assert (started.copies, started.env("WORLD_SIZE")) == (ranks, world)


def test_an_unread_filter_is_an_assumption():
    assert "one rank for each of the 4 GPUs" in run('--exclude "$BUSY"').job.assumptions[0]


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ("-H hosts", None),
        ("--num_nodes 2", None),
        ("-H hosts --include a", "8"),
        ("-H hosts --no_ssh --node_rank 0", "8"),
        ("-H hosts --launcher slurm", "8"),
        ("-H missing", "8"),
    ],
)
def test_only_other_hosts_lose_the_limit(options, limit):
    started = run(options)
    assert (started.env("OMP_NUM_THREADS"), started.env("NCCL_DEBUG")) == (limit, "WARN")


def test_the_advice_for_a_lost_limit_names_its_file():
    (lost,) = run("-H hosts").command.env.lost
    assert describe_repair(lost, None) == "write the line OMP_NUM_THREADS=8 in .deepspeed_env"


def test_its_file_of_variables_is_forwarded():
    assert (
        run("-H hosts", **{".deepspeed_env": "OMP_NUM_THREADS=2\n"}).env("OMP_NUM_THREADS") == "2"
    )


def test_a_file_that_the_script_writes_may_set_anything():
    script = "echo OMP_NUM_THREADS=2 > .deepspeed_env\ndeepspeed -H hosts train.py"
    assert start({"run.sh": script, "hosts": HOSTS}).command.env.get("OMP_NUM_THREADS") is not None
