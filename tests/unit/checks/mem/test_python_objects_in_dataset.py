"""The ways in which Python programs come to MEM005, each beside its cures."""

from faults import BARE, LIBRARIES, OPTIMISER, TORCH, TRAINER, Kind, each

KINDS = {
    "a split data set keeps its records": Kind(
        BARE.after(TORCH),
        """
        class Rows(Dataset):
            def __init__(self):
                self.rows = GAP
            def __getitem__(self, i):
                return self.rows[i]
        train, test = torch.utils.data.random_split(Rows(), [0.9, 0.1])
        for batch in DataLoader(train, num_workers=4):
            pass
        """,
        ["open('big.txt').readlines()"],
        ["np.loadtxt('big.txt')"],
    ),
    "a worker keeps handles and no data": Kind(
        BARE.after(TORCH + "import h5py\n"),
        """
        class Rows(Dataset):
            def __init__(self):
                self.kept = {}
            def __getitem__(self, i):
                self.kept[i] = GAP
        for batch in DataLoader(Rows(), num_workers=4):
            pass
        """,
        ["np.load(f'{i}.npy')"],
        [
            "np.load(f'{i}.npy', mmap_mode='r')",
            "h5py.File(f'{i}.h5')",
            "self.kept.clear() or np.load(f'{i}.npy')",
        ],
    ),
    "an array of objects holds the same objects": Kind(
        BARE.after(TORCH),
        """
        class Rows(Dataset):
            def __init__(self):
                self.rows = np.array(open('big.txt').readlines(), dtype=GAP
            def __getitem__(self, i):
                return self.rows[i]
        for batch in DataLoader(Rows(), num_workers=4):
            pass
        """,
        ["object)"],
        [
            "'S')",
            "object).astype('S')",
            "'S'); self.rows = sorted({row[:2] for row in open('big.txt')})",
        ],
    ),
    "a cache was filled before the workers started": Kind(
        TRAINER,
        """
        class Images(torch.utils.data.Dataset):
            def __init__(self):
                self.cache = {}
                GAP
            def __getitem__(self, i):
                if i not in self.cache:
                    self.cache[i] = np.load(f'{i}.npy')
                return self.cache[i]
        for batch in DataLoader(Images(), num_workers=4):
            pass
        """,
        ["pass"],
        ["for i in range(2000):\n    self.cache[i] = np.load(f'{i}.npy')"],
    ),
    "a pickle is indexed": Kind(
        OPTIMISER,
        """
        class Samples(Dataset):
            def __init__(self):
                self.rows = pickle.load(open('big.pkl', 'rb'))
            def __getitem__(self, i):
                GAP
        for batch in DataLoader(Samples(), num_workers=4):
            pass
        """,
        ["return self.rows[i]", "return self.rows[i]['image'].astype('f4')"],
        [
            "return torch.from_numpy(self.rows[i])",
            "return self.rows[i, :]",
            "return self.rows.iloc[i]",
            "return self.rows['images'][i] / 255",
            "row = self.rows[i]\nreturn row.reshape(3, -1)",
        ],
    ),
    "a column is kept": Kind(
        OPTIMISER,
        """
        table = pd.read_csv('big.csv', usecols=['title', 'price'])
        GAP
        class Samples(Dataset):
            def __getitem__(self, i):
                return titles[i].split()
        for batch in DataLoader(Samples(), num_workers=24):
            pass
        """,
        [
            "titles = table.title.tolist()[:]",
            "titles = list(table['title'])",
            "titles = table['title'].values",
            "titles = table['title'].to_numpy(dtype=object)",
            "titles = np.array(table['title'].tolist(), dtype=object)",
        ],
        [
            "titles = table['title'].to_numpy(dtype='S64')",
            "titles = table['title'].unique().tolist()",
            "titles = table.columns.tolist()",
            "titles = table.title.cat.categories.tolist()",
            "titles = pd.read_csv('big.csv', nrows=100)['title'].tolist()",
        ],
    ),
    "a worker fills a cache": Kind(
        OPTIMISER,
        """
        class Samples(Dataset):
            def __init__(self):
                self.cache = {}
            def __getitem__(self, i):
                GAP
        for batch in DataLoader(Samples(), num_workers=4):
            pass
        """,
        [
            "self.cache.setdefault(i, np.load(f'{i}.npy'))",
            "try:\n    x = self.cache[i]\nexcept KeyError:\n    self.cache[i] = np.load(i)",
        ],
        [
            "self.cache[i % 16] = np.load(f'{i}.npy')",
            "if i < 500:\n    self.cache[i] = np.load(f'{i}.npy')",
        ],
    ),
    "workers read records": Kind(
        LIBRARIES,
        """
        rows = json.load(open('rows.json'))
        GAP
        def look_up(i):
            return table[i]
        mp.Pool(4).map(look_up, rows)
        """,
        ["table = rows", "table = {row['id']: row['label'] for row in rows}"],
        [
            "table = {}",
            "table = sorted(set(row['label'] for row in rows))",
            "table = set()\nfor row in rows:\n    table.add(row['label'])\ntable = list(table)",
            "table = {}\nfor row in rows:\n    table[row['label']] = len(table)",
        ],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["MEM005"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []
