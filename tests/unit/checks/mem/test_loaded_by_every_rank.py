"""The ways in which Python programs come to MEM003, each beside its cures."""

import pytest
from faults import BARE, LIBRARIES, NUMPY, OPTIMISER, TORCH, TRAINER, Kind, each

KINDS = {
    "each rank reads its own files": Kind(
        BARE.after(NUMPY + "import glob\n"),
        """
        def work(rank):
            files = glob.glob('shards/*.npy')
            shards = [np.load(name) for name in GAP]
        for rank in range(4):
            mp.Process(target=work, args=(rank,)).start()
        """,
        ["files[1:]"],
        ["files[rank::4]", "[name for i, name in enumerate(files) if i % 4 == rank]"],
    ),
    "a memory map is never copied whole": Kind(
        BARE.after(TORCH),
        """
        def work(rank):
            mapped = np.load('big.npy', mmap_mode='r')
            rows = GAP
        for rank in range(4):
            mp.Process(target=work, args=(rank,)).start()
        """,
        ["torch.tensor(mapped)"],
        [
            "torch.from_numpy(mapped)",
            "np.array(mapped[rank::4])",
            "mapped.astype('f4', copy=False)",
        ],
    ),
    "a file is read in pieces": Kind(
        BARE,
        """
        def work():
            content = open('big.npy', 'rb').read(GAP)
        for rank in range(4):
            mp.Process(target=work).start()
        """,
        [""],
        ["4096"],
    ),
    "each rank reads its own rows": Kind(
        BARE.after("import pandas as pd\n"),
        """
        def work(rank):
            table = pd.read_csv('big.npy', skiprows=GAP)
            print(table)
        for rank in range(4):
            mp.Process(target=work, args=(rank,)).start()
        """,
        ["1"],
        ["lambda row: row % 4 != rank"],
    ),
    "a decorator keeps a function to the first rank": Kind(
        BARE.after(
            NUMPY
            + "import lightning as L\nfrom lightning.pytorch.utilities import rank_zero_only\n"
        ),
        """
        GAP
        def describe():
            return np.load('big.npy')
        rows = describe()
        L.Trainer(devices=4, accelerator='cpu').fit(L.LightningModule())
        """,
        [""],
        ["@rank_zero_only"],
    ),
    "the ranks parse a file line by line": Kind(
        TRAINER.on_four_ranks(),
        """
        rank, lines = int(os.environ['RANK']), open('big.jsonl')
        GAP
        """,
        ["rows = [json.loads(line) for line in lines]"],
        [
            "rows = [json.loads(line) for i, line in enumerate(lines) if i % 4 == rank]",
            "rows = [json.loads(line) for line in itertools.islice(lines, rank, None, 4)]",
            "lengths = [len(line) for line in lines]",
        ],
    ),
    "a model is built in shards": Kind(
        TRAINER.on_four_ranks(),
        """
        import deepspeed, transformers
        from transformers.integrations import HfDeepSpeedConfig
        GAP
            model = transformers.AutoModel.from_pretrained('big.model')
        """,
        [
            "if transformers.TrainingArguments('out'):",
            "if transformers.TrainingArguments('out', deepspeed='two.json'):",
        ],
        [
            "with deepspeed.zero.Init():",
            "if transformers.TrainingArguments('out', deepspeed='three.json'):",
            "if HfDeepSpeedConfig({'zero_optimization': {'stage': 3}}):",
            "os.environ['FSDP_CPU_RAM_EFFICIENT_LOADING'] = 'true'\nif True:",
        ],
    ),
    "every rank reads a file's lines": Kind(
        OPTIMISER.on_four_ranks(),
        "GAP",
        [
            "lines = list(open('big.txt'))",
            "lines = [line.strip() for line in open('big.txt')]",
            "import anndata\ncells = anndata.read_h5ad('big.h5ad')",
            "import argparse, deepspeed\n"
            "parser = deepspeed.add_config_arguments(argparse.ArgumentParser())\n"
            "parser.add_argument('--start', default='big.pt')\n"
            "weights = torch.load(parser.parse_args().start)",
        ],
        [
            "lengths = [len(line) for line in open('big.txt')]",
            "rows = (json.loads(line) for line in open('big.txt'))",
            "rows = []\nfor line in open('big.txt'):\n    rows.append(json.loads(line))\n"
            "    if len(rows) >= settings.most:\n        break",
            "import scanpy\ncells = scanpy.read_h5ad('big.h5ad', backed='r')",
        ],
    ),
    "a store is converted": Kind(
        LIBRARIES.on_four_ranks(),
        """
        store, rank = h5py.File('big.h5'), os.environ['RANK']
        GAP
        """,
        ["x = np.array(store['x'])", "x = store.get('x')[:]", "x = np.load('big.npz')['x']"],
        [
            "x = np.array(store['x'][:10])",
            "y = np.array(store['y'])\nstore.get('x')[0]",
            "x = np.load('big.npz')[f'part{rank}']",
        ],
    ),
    "a folder is gathered": Kind(
        LIBRARIES.on_four_ranks(),
        """
        parts, rank = [], int(os.environ['RANK'])
        for i, path in enumerate(sorted(glob.glob('shards/*.npy'))):
            GAP
        """,
        ["parts.append(np.load(path))"],
        [
            "parts.append(np.load(path).mean())",
            "parts.append(np.load(path, mmap_mode='r'))",
            "if i % 4 == rank:\n    parts.append(np.load(path))",
            "parts.append(np.load(path))\nif i > 2:\n    break",
            "parts.append(np.load(path))\nif len(parts) > 2:\n    parts.clear()",
        ],
    ),
    "a worker loads on first use": Kind(
        LIBRARIES.on_four_ranks(),
        """
        class Samples(torch.utils.data.Dataset):
            table, opened = None, {}
            def __getitem__(self, i):
                GAP
        list(DataLoader(Samples(), num_workers=2))
        """,
        ["if self.table is None:\n    self.table = np.load('big.npy')"],
        [
            "if self.table is None:\n    self.table = np.load('big.npy', mmap_mode='r')",
            "return np.load('big.npz')[input()]",
            "return open('big.txt').readlines(4096)",
            "self.opened[i] = h5py.File(f'{i}.h5')['x']",
            "self.opened[i] = torch.load(f'{i}.pt', mmap=True)",
        ],
    ),
    "a model is loaded in a block": Kind(
        LIBRARIES.on_four_ranks(),
        """
        import accelerate, transformers
        with GAP:
            model = transformers.AutoModel.from_pretrained('big.model')
        """,
        ["torch.no_grad()"],
        ["torch.device('cuda')", "torch.device('meta')", "accelerate.init_empty_weights()"],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["MEM003"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []


@pytest.mark.parametrize(
    ("kind", "fault", "each"),
    [
        ("a folder is gathered", "parts.append(np.load(path))", 40 * 10**9),
        ("a store is converted", "graph = networkx.read_edgelist('edges.txt')", 75 * 10**9),
    ],
)
def test_the_copies_are_weighed(kind, fault, each):
    [finding] = KINDS[kind].warnings(fault)
    assert (finding.evidence.copies, finding.evidence.bytes_per_copy) == (4, each)
