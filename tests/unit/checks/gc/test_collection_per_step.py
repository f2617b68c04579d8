"""The ways in which Python programs come to GC003, each beside its cures."""

from faults import ARRAYS, BARE, OPTIMISER, SCRIPT, TORCH, TRAINER, TRAINING, Kind, each

KINDS = {
    "a timer or a counter paces the collections": Kind(
        BARE.after(TORCH),
        """
        class Tidy:
            last = 0
            def step(self, loss):
                GAP
        tidy = Tidy()
        for batch in DataLoader(data):
            tidy.step(batch.sum())
        """,
        ["if len(loss) < 2: return\nloss = loss.cpu()\ngc.collect()"],
        [
            "if time.time() - self.last < 60: return\nself.last = time.time()\ngc.collect()",
            "self.last += 1\nif self.last < 500: return\nself.last = 0\ngc.collect()",
            "self.last += 1\nif self.last >= 500: self.last = 0; gc.collect()",
            "if torch.isfinite(loss): loss.backward()\nelse: gc.collect()",
            "if overflowed(loss): gc.collect(); return",
            "if torch.cuda.memory_reserved() < 10**9: return\ngc.collect()",
        ],
    ),
    "a guard is spelt without a plain if": Kind(
        BARE.after("from accelerate.utils import release_memory\n"),
        """
        for step in range(100_000):
            GAP
        """,
        ["step % 100 and release_memory(step)"],
        [
            "step % 100 or gc.collect()",
            "step % 100 == 0 and gc.collect()",
            "if step in range(0, 100_000, 500): gc.collect()",
            "if step > 5000: gc.collect(); break",
        ],
    ),
    "a function is applied to each group": Kind(
        BARE.after("import pandas as pd\n"),
        """
        def total(group):
            gc.collect(GAP)
        pd.read_csv('x.csv').groupby('user').apply(total)
        """,
        [""],
        ["0"],
    ),
    "an optimiser runs its closure": Kind(
        ARRAYS,
        """
        def closure():
            gc.collect()
        optimiser = torch.optim.LBFGS(elsewhere.parameters)
        for step in range(600):
            GAP
        """,
        ["optimiser.step(closure)", "optimiser.step(closure=closure)"],
        ["optimiser.step()", "optimiser.step(elsewhere.closure)"],
    ),
    "a loop ends when nothing is left": Kind(
        ARRAYS,
        """
        def fill():
            for slot in range(32):
                if not elsewhere.read():
                    return slot
            return 32
        while True:
            GAP
            gc.collect()
        """,
        ["read = fill()\nif read == 0: break", "rows = list(open('a'))\nif len(rows) == 0: break"],
        ["question = input()", "subprocess.run(['ffmpeg'])", "os.system('ffmpeg')"],
    ),
    "a library runs the epoch": Kind(
        ARRAYS,
        TRAINING + "for epoch in range(300):\n    GAP\n    gc.collect()",
        [
            "elsewhere.train_step(model)",
            "model.train()",
            "subprocess.run(['nvidia-smi'])\nmodel(torch.ones(512)).sum().backward()",
        ],
        ["elsewhere.train_one_epoch(model)", "elsewhere.go(model, loader)", "elsewhere.train()"],
    ),
    "a deadline moves on": Kind(
        ARRAYS,
        """
        due = 100
        for step in range(5000):
            if step >= due:
                gc.collect()
                GAP
        """,
        ["pass"],
        ["due += 100", "due *= 2"],
    ),
    "a chore waits in its test": Kind(
        ARRAYS,
        "stop = threading.Event()\nwhile not stop.wait(GAP):\n    gc.collect()",
        ["0.01"],
        ["60", "timeout=60"],
    ),
    "a step that has a loop of its own": Kind(
        SCRIPT,
        """
        def fit(batches):
            for step, batch in enumerate(batches):
                for row, length in enumerate(batch.lengths):
                    batch.labels[row, length:] = -100
                model(batch).backward()
                GAP gc.collect()
        """,
        ["if True:"],
        ["if step % 10 == 0:"],
    ),
    "backward in an inner loop": Kind(
        SCRIPT,
        """
        def profile(layers, x):
            for layer in layers:
                try:
                    GAP
                        layer(x).backward()
                finally:
                    gc.collect()
        """,
        ["with torch.enable_grad():"],
        ["for _ in range(10):"],
    ),
    "a collection is spaced out": Kind(
        TRAINER,
        """
        class Countdown:
            left = 500
            def due(self):
                self.left -= 1
                if self.left:
                    return False
                self.left = 500
                return True
        timer, seen, deadline = Countdown(), set(), 500
        for step, batch in enumerate(loader):
            GAP
                gc.collect()
        """,
        ["if step > 0:", "if batch.shape not in seen:"],
        [
            "if timer.due():",
            "if step // 500 != (step - 1) // 500:",
            "if batch.shape not in seen:\n    seen.add(batch.shape)",
            "if step < deadline:\n    continue\ndeadline += 500\nif True:",
        ],
    ),
    "the loop around a collection turns slowly": Kind(
        TRAINER,
        """
        data, optimizer = torch.load('x.pt'), torch.optim.SGD(net.parameters())
        for _ in range(300):
            GAP
            gc.collect()
        """,
        [
            "time.sleep(0.01)",
            "for part in range(4):\n    net(data).backward()\noptimizer.step()",
            "for i in range(0, 32, 8):\n    net(data[i]).backward()\noptimizer.step()",
        ],
        [
            "time.sleep(60)",
            "import vision\nvision.Model().train(epochs=100)",
            "threading.Event().wait(60)",
            "for step in range(500):\n    net(data).backward()",
            "for i in range(0, len(data), 8):\n    net(data[i]).backward()\n    optimizer.step()",
            "for i in range(0, 50_000, 100):\n    print(i)",
        ],
    ),
    "a stream collects between shards": Kind(
        TRAINER,
        """
        class Stream(torch.utils.data.IterableDataset):
            def __iter__(self):
                for name in os.listdir('shards'):
                    GAP torch.load(name)
                    gc.collect()
        for batch in DataLoader(Stream(), num_workers=2):
            pass
        """,
        ["yield"],
        ["yield from"],
    ),
    "an epoch slices its data": Kind(
        OPTIMISER,
        """
        data = torch.load('x.pt')
        for _ in range(500):
            GAP
            gc.collect()
        """,
        [
            "batch = data[torch.randperm(64)].cuda() * 2\nfor i in range(0, len(batch), 8):\n"
            "    net(batch[i : i + 8]).backward()\noptimiser.step()"
        ],
        [
            "for i in range(0, len(data), 8):\n    net(data[i : i + 8]).backward()\n"
            "optimiser.step()",
            "for i in range(0, 640, 64):\n    net(data[i : i + 64]).backward()\n"
            "    optimiser.step()",
        ],
    ),
    "a task collects": Kind(
        OPTIMISER,
        """
        def work(number):
            GAP
        mp.Pool(2).map(work, range(5000))
        """,
        ["gc.collect()"],
        ["if number % 500 == 0:\n    gc.collect()", "settings.make().fit(number)\ngc.collect()"],
    ),
    "few tasks collect": Kind(
        OPTIMISER,
        """
        import ray
        def work():
            gc.collect()
        pool, remote = mp.Pool(2), ray.remote(work)
        GAP
        """,
        ["[pool.apply_async(work) for _ in range(100)]", "[remote.remote() for _ in range(100)]"],
        ["[pool.apply_async(work) for _ in range(99)]", "[remote.remote() for _ in range(8)]"],
    ),
    "a hook collects": Kind(
        OPTIMISER,
        """
        import lightning
        class Model(lightning.LightningModule):
            def GAP(self, *arguments):
                gc.collect()
        lightning.Trainer(devices=1).fit(Model(), loader, loader)
        """,
        ["on_validation_batch_end", "on_before_zero_grad"],
        ["on_validation_epoch_end"],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["GC003"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []
