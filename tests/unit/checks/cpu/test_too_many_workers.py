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


@pytest.mark.parametrize(
    ("step", "demands"), [("if step % 500 == 0: envs.step()", []), ("envs.step()", [28])]
)
def test_environments_take_no_cpus_from_a_loader(step, demands):
    source = f"""
    import multiprocessing as mp, gym, torch
    def serve(pipe):
        env = gym.make("Pusher")
        while True:
            pipe.send(env.step(pipe.recv()))
    class Envs:
        def __init__(self):
            self.pipes = []
            for _ in range(28):
                ours, theirs = mp.Pipe()
                mp.Process(target=serve, args=(theirs,)).start()
                self.pipes.append(ours)
        def step(self):
            for pipe in self.pipes:
                pipe.send(0)
    envs = Envs()
    loader = torch.utils.data.DataLoader(torch.load("demos.pt"), num_workers=4)
    for step, batch in enumerate(loader):
        {step}
    """
    found = check({"main.py": source}, machine(cores=8, cpus=8))
    assert [each.evidence.demand for each in found] == demands
    assert not any("num_workers" in each.advice for each in found)


@pytest.mark.parametrize(("helpers", "severity"), [(1, Severity.NOTE), (4, Severity.WARNING)])
def test_one_process_beside_a_default_pool_is_a_note(helpers, severity):
    source = f"""
    import multiprocessing as mp, numpy as np, camera
    def record():
        while True:
            np.sort(camera.read())
    for _ in range({helpers}):
        mp.Process(target=record).start()
    while True:
        np.linalg.svd(np.ones((4000, 4000)))
    """
    found = check({"main.py": source}, machine(cores=16, cpus=16))
    (finding,) = (each for each in found if each.code.startswith("CPU"))
    assert (finding.evidence.demand, finding.severity) == (16 + helpers, severity)
