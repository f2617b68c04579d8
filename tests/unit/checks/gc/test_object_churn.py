"""The ways in which Python programs come to GC002, each beside its cures."""

import pytest
from faults import ARRAYS, BARE, OPTIMISER, TORCH, TRAINER, Kind, each
from support import check

from perflint.core.finding import Severity

KINDS = {
    "a worker reads one large file for every sample": Kind(
        BARE.after(TORCH),
        """
        class Rows(Dataset):
            def __getitem__(self, i):
                return pickle.load(open(GAP, 'rb'))[i]
        for batch in DataLoader(Rows(), num_workers=2):
            pass
        """,
        ["'big.npy'"],
        ["f'{i}.pkl'"],
    ),
    "the heap is cleared": Kind(
        ARRAYS,
        """
        heap = json.load(open("big.json"))
        GAP
        for path in glob.glob("parts/*.pkl"):
            trees = pickle.load(open(path, "rb"))
        """,
        ["pass", "rows = list(heap)\nheap.clear()", "if os.environ.get('X'): heap.clear()"],
        ["heap.clear()", "del heap[:]", "heap[:] = []"],
    ),
    "every epoch parses the same files": Kind(
        TRAINER,
        """
        cache = {}
        def read(name):
            return [json.loads(line) for line in open(f'big.{name}')]
        for epoch in range(50):
            for name in os.listdir():
                GAP
        """,
        ["rows = read(name)"],
        [
            "if name in cache:\n    rows = cache[name]\nelse:\n    cache[name] = read(name)",
            "rows = cache.get(name) or cache.setdefault(name, read(name))",
        ],
    ),
    "each step reads a table": Kind(
        TRAINER,
        """
        for i, batch in enumerate(loader):
            GAP
        """,
        ["pd.read_pickle('big.pkl')", "torch.load('big.pt')"],
        ["pd.read_pickle('small.pkl')", "torch.load(f'big.{i}')"],
    ),
    "a heap is let go": Kind(
        OPTIMISER,
        """
        def read():
            rows = json.load(open('big.json'))
            return rows
        def packed():
            rows = read()
            return np.array([row['y'] for row in rows])
        GAP
        for x in loader:
            pairs = [{'a': i} for i in range(50_000)]
        """,
        [
            "rows = read()",
            "rows = read()\nkept = {'rows': rows}\ndel rows",
            "rows = [row for row in read() if row['ok']]",
            "rows = read()\nif settings.tidy:\n    del rows",
        ],
        [
            "rows = packed()",
            "rows = read()\ndel rows",
            "rows = read()\nrows = np.array(rows)",
            "rows = read()\ngc.set_threshold(700, 10, 10_000)",
        ],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["GC002"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []


@pytest.mark.parametrize(
    ("step", "severity"),
    [("net(batch).sum().backward()", Severity.NOTE), ("pass", Severity.WARNING)],
)
def test_shards_are_never_simply_kept_and_cost_little_beside_training(step, severity):
    source = f"""
    import os, pickle, torch
    class Shards:
        def __iter__(self):
            for name in os.listdir("shards"):
                with open(os.path.join("shards", name), "rb") as file:
                    batches = pickle.load(file)
                for batch in batches:
                    yield batch
    net = torch.nn.Conv1d(3, 3, 3)
    for epoch in range(50):
        for batch in Shards():
            {step}
    """
    (finding,) = check({"main.py": source})
    assert (finding.code, finding.severity) == ("GC002", severity)
    assert "only if all of it fits in memory" in finding.advice
