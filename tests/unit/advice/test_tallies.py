import pytest
from support import machine, marked, plans

LOADER = """
    from torch.utils.data import DataLoader
    for batch in DataLoader(range(9000), num_workers=COUNT):
        pass
    """


def tallies(launch, source):
    [plan] = plans({"job.sh": launch, "a.py": source}, machine(64))
    return {marked(tally.span): tally.text for tally in plan.tallies}


@pytest.mark.parametrize(
    ("launch", "text"),
    [
        ("python a.py", "6 workers on 64 CPUs"),
        ("torchrun --nproc-per-node 4 a.py", "4 ranks x 6 = 24 of 64 CPUs"),
        ("#SBATCH -c 20\ntorchrun --nproc-per-node 4 a.py", "4 ranks x 6 = 24 of 20 CPUs"),
        ("#SBATCH -c 8 --ntasks-per-node 4\nsrun python a.py", "4 ranks x 6 = 24 of 32 CPUs"),
    ],
)
def test_a_count_is_held_against_the_cpus_that_all_its_copies_share(launch, text):
    assert tallies(launch, LOADER.replace("COUNT", "6"))["6"] == text


def test_threads_have_a_tally_and_an_unknown_count_has_none():
    assert tallies("python a.py", "import torch\ntorch.set_num_threads(9)") == {
        "9": "9 threads on 64 CPUs"
    }
    assert tallies("python a.py", LOADER.replace("COUNT", "int(input())")) == {}
