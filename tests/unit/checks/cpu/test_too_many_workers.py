"""The ways in which Python programs come to CPU003, each beside its cures."""

import pytest
from faults import BARE, NUMPY, SCRIPT, TORCH, Kind, each
from support import check, machine

from perflint.core.finding import Severity

KINDS = {
    "a semaphore admits a few processes": Kind(
        BARE.after(NUMPY),
        """
        gate = mp.Semaphore(GAP)
        def work():
            with gate:
                np.sort(np.load('x.npy'))
        for _ in range(64):
            mp.Process(target=work).start()
        """,
        ["64"],
        ["8"],
    ),
    "either spelling of one loop resumes after a validation": Kind(
        BARE.after(TORCH),
        """
        train, test = DataLoader(data, num_workers=7), DataLoader(data, num_workers=7)
        for batch in GAP:
            for other in test:
                pass
        """,
        ["zip(train, DataLoader(more, num_workers=7))"],
        ["enumerate(train) if verbose() else iter(train)"],
    ),
    "a thread for an errand": Kind(
        SCRIPT,
        """
        def draw():
            np.sort(mystery.image)
        for batch in DataLoader(mystery.data):
            GAP
        """,
        ["[mp.Process(target=draw).start() for _ in range(12)]"],
        ["; ".join(["threading.Thread(target=draw).start()"] * 12)],
    ),
    "workers capped by the length of the data": Kind(
        SCRIPT,
        """
        class Images(torch.utils.data.Dataset):
            def __len__(self): return len(mystery.files)
            def __getitem__(self, index): return index
        data = Images()
        for batch in DataLoader(data, num_workers=min(GAP, len(data))):
            pass
        """,
        ["32"],
        ["4"],
    ),
    "a script that imports itself": Kind(
        SCRIPT,
        """
        def train():
            for batch in DataLoader(mystery.data, num_workers=GAP):
                pass
        def start():
            from main import train as again
            again()
        if __name__ == "__main__":
            start()
        """,
        ["32"],
        ["4"],
    ),
    "the first rank and the others use one loader": Kind(
        SCRIPT,
        """
        def epoch(loader):
            for batch in loader:
                pass
        def run(rank):
            loader = DataLoader(mystery.data, num_workers=GAP)
            if rank == 0:
                epoch(loader)
            else:
                epoch(loader)
        torch.multiprocessing.spawn(run, nprocs=4)
        """,
        ["6"],
        ["1"],
    ),
    "a library's data module": Kind(
        SCRIPT,
        """
        import lightning
        from pl_bolts.datamodules import CIFAR10DataModule
        lightning.Trainer().fit(mystery.model, CIFAR10DataModule(num_workers=GAP))
        """,
        ["32"],
        ["4"],
    ),
    "background threads outside a loop": Kind(
        SCRIPT,
        """
        def draw():
            np.sort(mystery.image)
        GAP
        """,
        ["[threading.Thread(target=draw, daemon=True).start() for _ in range(12)]"],
        ["; ".join(["threading.Thread(target=draw, daemon=True).start()"] * 12)],
    ),
    "validation that draws its batches with next": Kind(
        SCRIPT,
        """
        held_out = iter(DataLoader(mystery.held_out, num_workers=7))
        for batch in DataLoader(mystery.data, num_workers=7):
            for _ in range(GAP):
                next(held_out)
        """,
        ["2"],
        ["mystery.batches"],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["CPU003"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []


@pytest.mark.parametrize(
    ("workers", "header", "severity"),
    [
        (15, "", Severity.NOTE),
        (16, "", Severity.ERROR),
        (6, "#SBATCH --cpus-per-task=4", Severity.WARNING),
    ],
)
def test_a_lone_pool_on_the_whole_machine_is_a_note_below_twice_the_cpus(workers, header, severity):
    source = f"""
    import multiprocessing, sys
    def count(line):
        return len(line.split())
    multiprocessing.Pool({workers}).map(count, sys.stdin)
    """
    files = {"main.py": source, "run.sh": f"#!/bin/bash\n{header}\npython main.py\n"}
    found = check(files, machine(cores=8, cpus=8))
    assert [(each.code, each.severity) for each in found] == [("CPU003", severity)]
