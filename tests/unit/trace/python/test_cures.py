"""The ways in which people cure each fault, each beside the code that still has it."""

import textwrap

import pytest
import support

HEADER = """\
import functools, gc, os, pickle, time
import multiprocessing as mp
"""
NUMPY = "import numpy as np\n"
TORCH = NUMPY + "import torch\nfrom torch.utils.data import DataLoader, Dataset\n"
SIZES = {
    "shards/*.npy": {"size": "30 GB"},
    "big.npy": {"size": "30 GB"},
    "big.txt": {"records": 40_000_000},
}

# The rule, the imports, the code with a gap, the fault, and then each cure.
KINDS = {
    "the environment is updated with an operator": (
        "CPU002",
        "",
        """
        GAP
        import numpy as np
        mp.Pool(8).map(lambda i: np.linalg.inv(np.eye(900)), range(500))
        """,
        "os.environ |= {'TZ': 'UTC'}",
        "os.environ |= {'OMP_NUM_THREADS': '1'}",
    ),
    "processes that were made beforehand take turns": (
        "CPU002",
        NUMPY,
        """
        def work():
            np.linalg.inv(np.eye(900))
        for each in [mp.Process(target=work) for _ in range(8)]:
            each.start()
            GAP
        """,
        "pass",
        "each.join()",
    ),
    "a semaphore admits a few processes": (
        "CPU003",
        NUMPY,
        """
        gate = mp.Semaphore(GAP)
        def work():
            with gate:
                np.sort(np.load('x.npy'))
        for _ in range(64):
            mp.Process(target=work).start()
        """,
        "64",
        "8",
    ),
    "XLA is tuned through its flags": (
        "CPU002",
        "",
        """
        os.environ['XLA_FLAGS'] = GAP
        import jax.numpy as jnp
        mp.Pool(8).map(lambda x: jnp.dot(x, x), range(500))
        """,
        "'--xla_dump_to=out'",
        "'--xla_cpu_multi_thread_eigen=false'",
    ),
    "a timer or a counter paces the collections": (
        "GC003",
        TORCH,
        """
        class Tidy:
            last = 0
            def step(self, loss):
                GAP
        tidy = Tidy()
        for batch in DataLoader(data):
            tidy.step(batch.sum())
        """,
        "if len(loss) < 2: return\nloss = loss.cpu()\ngc.collect()",
        "if time.time() - self.last < 60: return\nself.last = time.time()\ngc.collect()",
        "self.last += 1\nif self.last < 500: return\nself.last = 0\ngc.collect()",
        "self.last += 1\nif self.last >= 500: self.last = 0; gc.collect()",
        "if torch.isfinite(loss): loss.backward()\nelse: gc.collect()",
        "if overflowed(loss): gc.collect(); return",
        "if torch.cuda.memory_reserved() < 10**9: return\ngc.collect()",
    ),
    "a guard is spelt without a plain if": (
        "GC003",
        "from accelerate.utils import release_memory\n",
        """
        for step in range(100_000):
            GAP
        """,
        "step % 100 and release_memory(step)",
        "step % 100 or gc.collect()",
        "step % 100 == 0 and gc.collect()",
        "if step in range(0, 100_000, 500): gc.collect()",
        "if step > 5000: gc.collect(); break",
    ),
    "a limit reaches workers after the library has loaded": (
        "CPU005",
        NUMPY + "import sys, threadpoolctl, unittest.mock\n",
        """
        def run(context=mp):
            context.Pool(8).map(lambda i: np.linalg.inv(np.eye(900)), range(500))
        GAP
        """,
        "os.environ['OMP_NUM_THREADS'] = '1'; run()",
        "if 'OMP_NUM_THREADS' not in os.environ:\n os.environ['OMP_NUM_THREADS'] = '1'\n"
        " os.execv(sys.executable, ['python', *sys.argv])\nrun()",
        "with unittest.mock.patch.dict(os.environ, OMP_NUM_THREADS='1'):\n"
        " run(mp.get_context('spawn'))",
        "threadpoolctl.ThreadpoolController().select(user_api='blas').limit(limits=1); run()",
    ),
    "what is kept has no gradient, or is soon dropped": (
        "GC005",
        TORCH,
        """
        model, kept = torch.nn.Linear(9, 9), []
        for batch in DataLoader(data):
            out = model(batch)
            out.sum().backward()
            GAP
        """,
        "kept.append(out.to(torch.float16).type_as(batch))",
        "kept.append(out.to(torch.int64))",
        "kept.append(out.type(torch.LongTensor))",
        "kept.append(batch.type_as(out))",
        "kept.append(torch.isnan(out).any())",
        "kept.append(out.new_zeros(3))",
        "kept.append(out)\nif len(kept) > 20: kept.pop(0)",
    ),
    "each rank reads its own files": (
        "MEM003",
        NUMPY + "import glob\n",
        """
        def work(rank):
            files = glob.glob('shards/*.npy')
            shards = [np.load(name) for name in GAP]
        for rank in range(4):
            mp.Process(target=work, args=(rank,)).start()
        """,
        "files[1:]",
        "files[rank::4]",
        "[name for i, name in enumerate(files) if i % 4 == rank]",
    ),
    "a memory map is never copied whole": (
        "MEM003",
        TORCH,
        """
        def work(rank):
            mapped = np.load('big.npy', mmap_mode='r')
            rows = GAP
        for rank in range(4):
            mp.Process(target=work, args=(rank,)).start()
        """,
        "torch.tensor(mapped)",
        "torch.from_numpy(mapped)",
        "np.array(mapped[rank::4])",
        "mapped.astype('f4', copy=False)",
    ),
    "a file is read in pieces": (
        "MEM003",
        "",
        """
        def work():
            content = open('big.npy', 'rb').read(GAP)
        for rank in range(4):
            mp.Process(target=work).start()
        """,
        "",
        "4096",
    ),
    "a mapped function carries no data": (
        "MEM004",
        NUMPY + "from tqdm.contrib.concurrent import process_map\n",
        """
        def work(rows, i):
            return i
        process_map(functools.partial(work, GAP), range(500), max_workers=4)
        """,
        "np.load('big.npy')",
        "'big.npy'",
    ),
    "a split data set keeps its records": (
        "MEM005",
        TORCH,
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
        "open('big.txt').readlines()",
        "np.loadtxt('big.txt')",
    ),
    "a helper joins something other than the accumulator": (
        "GC004",
        "import tensorflow as tf\n",
        """
        def step(seen, new):
            return new if seen is None else tf.concat([GAP, new], 0)
        seen = other = None
        for i in range(5000):
            seen, other = step(seen, i), i
        """,
        "seen",
        "tf.nn.relu(seen)",
    ),
    "a function is applied to each group": (
        "GC003",
        "import pandas as pd\n",
        """
        def total(group):
            gc.collect(GAP)
        pd.read_csv('x.csv').groupby('user').apply(total)
        """,
        "",
        "0",
    ),
    "numba keeps what it compiled": (
        "GC006",
        "import numba\n",
        """
        for i in range(5000):
            numba.njit(GAP)(lambda x: x)(i)
        """,
        "",
        "cache=True",
    ),
    "a booster is limited after loading, in an event loop's executor": (
        "CPU002",
        "import asyncio, concurrent.futures, xgboost\n",
        """
        def score(rows):
            booster = xgboost.Booster(model_file='m.json')
            booster.set_param(GAP)
            return booster.predict(rows)
        pool = concurrent.futures.ProcessPoolExecutor(8)
        for i in range(500):
            asyncio.get_event_loop().run_in_executor(pool, score, i)
        """,
        "{'verbosity': 0}",
        "{'nthread': 1}",
        "'nthread', 1",
    ),
    "either spelling of one loop resumes after a validation": (
        "CPU003",
        TORCH,
        """
        train, test = DataLoader(data, num_workers=7), DataLoader(data, num_workers=7)
        for batch in GAP:
            for other in test:
                pass
        """,
        "zip(train, DataLoader(more, num_workers=7))",
        "enumerate(train) if verbose() else iter(train)",
    ),
    "each rank reads its own rows": (
        "MEM003",
        "import pandas as pd\n",
        """
        def work(rank):
            table = pd.read_csv('big.npy', skiprows=GAP)
            print(table)
        for rank in range(4):
            mp.Process(target=work, args=(rank,)).start()
        """,
        "1",
        "lambda row: row % 4 != rank",
    ),
    "whatever is a tensor is detached": (
        "GC005",
        TORCH,
        """
        model, total = torch.nn.Linear(9, 9), 0
        for batch in DataLoader(data):
            loss = model(batch).sum()
            loss.backward()
            GAP
            total += loss
        """,
        "loss.detach()",
        "loss.detach_()",
        "loss = loss.item() if torch.is_tensor(loss) else loss",
        "if isinstance(loss, torch.Tensor): loss = loss.detach()",
        "if hasattr(loss, 'item'): loss = loss.item()",
    ),
    "a pool is made on first use": (
        "GC006",
        "",
        """
        class Fit:
            pools = {}
            GAP
        fit = Fit()
        for step in range(5000):
            fit.pool.map(abs, range(9))
        """,
        "@property\ndef pool(self): return mp.Pool(2)",
        "@functools.cached_property\ndef pool(self): return mp.Pool(2)",
        "@property\ndef pool(self):\n try: return self.pools[2]\n"
        " except KeyError: self.pools[2] = mp.Pool(2); return self.pools[2]",
        "@property\ndef pool(self):\n if 2 in self.pools: return self.pools[2]\n"
        " self.pools[2] = mp.Pool(2)\n return self.pools[2]",
    ),
    "a graph's operation is built where it is run": (
        "GC006",
        "import tensorflow.compat.v1 as tf\n",
        """
        rate, session = tf.Variable(0.1), tf.Session()
        for step in range(5000):
            GAP
        """,
        "session.run(tf.assign(rate, 1 / step))",
        "tf.assign(rate, 1 / step)",
        "tf.reset_default_graph(); session.run(tf.constant(step))",
    ),
    "a window drops as much as it adds": (
        "GC004",
        NUMPY,
        """
        seen = np.zeros(64)
        for step in range(5000):
            seen = GAP
        """,
        "np.r_[seen, step]",
        "np.r_[seen[1:], step]",
        "np.append(np.delete(seen, 0), step)",
        "np.append(seen.mean(), step)",
        "np.concatenate([[step], seen[:-1]])",
    ),
    "a library function runs over a loader": (
        "GC004",
        TORCH,
        """
        def gather(GAP):
            seen = torch.empty(0)
            for each in GAP:
                seen = torch.cat([seen, each])
            return seen
        """,
        "val_loader",
        "loaders",
    ),
    "a loader keeps the batch that it is given": (
        "GC001",
        TORCH,
        """
        def collate(items):
            batch = torch.zeros(64, 3, 512, 512)
            return GAP
        for batch in DataLoader(data, collate_fn=collate):
            pass
        """,
        "batch.sum()",
        "batch",
    ),
    "a worker reads one large file for every sample": (
        "GC002",
        TORCH,
        """
        class Rows(Dataset):
            def __getitem__(self, i):
                return pickle.load(open(GAP, 'rb'))[i]
        for batch in DataLoader(Rows(), num_workers=2):
            pass
        """,
        "'big.npy'",
        "f'{i}.pkl'",
    ),
    "a worker keeps handles and no data": (
        "MEM005",
        TORCH + "import h5py\n",
        """
        class Rows(Dataset):
            def __init__(self):
                self.kept = {}
            def __getitem__(self, i):
                self.kept[i] = GAP
        for batch in DataLoader(Rows(), num_workers=4):
            pass
        """,
        "np.load(f'{i}.npy')",
        "np.load(f'{i}.npy', mmap_mode='r')",
        "h5py.File(f'{i}.h5')",
        "self.kept.clear() or np.load(f'{i}.npy')",
    ),
    "an array of objects holds the same objects": (
        "MEM005",
        TORCH,
        """
        class Rows(Dataset):
            def __init__(self):
                self.rows = np.array(open('big.txt').readlines(), dtype=GAP
            def __getitem__(self, i):
                return self.rows[i]
        for batch in DataLoader(Rows(), num_workers=4):
            pass
        """,
        "object)",
        "'S')",
        "object).astype('S')",
        "'S'); self.rows = sorted({row[:2] for row in open('big.txt')})",
    ),
    "a class leaves its data out of the pickle": (
        "MEM004",
        NUMPY,
        """
        class Table:
            def __init__(self):
                self.rows = np.load('big.npy')
            def __getstate__(self):
                state = self.__dict__.copy()
                GAP
                return state
            def work(self, i):
                return i
        mp.Pool(4).map(Table().work, range(500))
        """,
        "pass",
        "del state['rows']",
        "state['rows'] = None",
    ),
    "a decorator keeps a function to the first rank": (
        "MEM003",
        NUMPY + "import lightning as L\nfrom lightning.pytorch.utilities import rank_zero_only\n",
        """
        GAP
        def describe():
            return np.load('big.npy')
        rows = describe()
        L.Trainer(devices=4, accelerator='cpu').fit(L.LightningModule())
        """,
        "",
        "@rank_zero_only",
    ),
}


def warnings(files):
    """On 8 CPUs and 64 GiB."""
    findings = support.check(files, sizes=SIZES)
    return sorted({finding.code for finding in findings if str(finding.severity) != "note"})


def filled(imports, template, filler):
    lines = textwrap.dedent(template).split("\n")
    margins = ("\n" + line[: len(line) - len(line.lstrip())] for line in lines)
    code = (
        line.replace("GAP", filler.replace("\n", margin))
        for line, margin in zip(lines, margins, strict=True)
    )
    return {"main.py": HEADER + imports + "\n".join(code)}


@pytest.mark.parametrize("kind", KINDS)
def test_the_fault_is_reported(kind):
    code, imports, template, fault, *_ = KINDS[kind]
    assert warnings(filled(imports, template, fault)) == [code]


@pytest.mark.parametrize(("kind", "cure"), [(k, cure) for k in KINDS for cure in KINDS[k][4:]])
def test_the_cure_is_quiet(kind, cure):
    _, imports, template, *_ = KINDS[kind]
    assert warnings(filled(imports, template, cure)) == []


@pytest.mark.parametrize(("name", "expected"), [("OMP_NUM_THREADS", []), ("TZ", ["CPU002"])])
def test_a_module_runs_after_its_package(name, expected):
    files = {
        "run.sh": "python -m sim.fit",
        "sim/__init__.py": f"import os\nos.environ['{name}'] = '1'",
        "sim/fit.py": HEADER + NUMPY + "mp.Pool().map(lambda i: np.dot(i, i), range(500))",
    }
    assert warnings(files) == expected


def test_a_comprehension_over_its_own_function_makes_a_file_a_script():
    code = "import gc\ndef step(i):\n    gc.collect()\nlosses = [step(i) for i in range(5000)]"
    assert warnings({"main.py": code}) == ["GC003"]


def test_a_task_with_a_bare_decorator_runs_in_the_workers():
    tasks = NUMPY + "import celery\napp = celery.Celery()\n@app.task\ndef f(x):\n    np.dot(x, x)"
    assert warnings({"run.sh": "celery -A tasks worker -c 8", "tasks.py": tasks}) == ["CPU002"]
