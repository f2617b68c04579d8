"""The ways in which Python programs come to GC006, each beside its cures."""

from faults import ARRAYS, BARE, LIBRARIES, OPTIMISER, SCRIPT, TRAINER, Kind, each

KINDS = {
    "numba keeps what it compiled": Kind(
        BARE.after("import numba\n"),
        """
        for i in range(5000):
            numba.njit(GAP)(lambda x: x)(i)
        """,
        [""],
        ["cache=True"],
    ),
    "a pool is made on first use": Kind(
        BARE,
        """
        class Fit:
            pools = {}
            GAP
        fit = Fit()
        for step in range(5000):
            fit.pool.map(abs, range(9))
        """,
        ["@property\ndef pool(self): return mp.Pool(2)"],
        [
            "@functools.cached_property\ndef pool(self): return mp.Pool(2)",
            "@property\ndef pool(self):\n try: return self.pools[2]\n"
            " except KeyError: self.pools[2] = mp.Pool(2); return self.pools[2]",
            "@property\ndef pool(self):\n if 2 in self.pools: return self.pools[2]\n"
            " self.pools[2] = mp.Pool(2)\n return self.pools[2]",
        ],
    ),
    "a graph's operation is built where it is run": Kind(
        BARE.after("import tensorflow.compat.v1 as tf\n"),
        """
        rate, session = tf.Variable(0.1), tf.Session()
        for step in range(5000):
            GAP
        """,
        ["session.run(tf.assign(rate, 1 / step))"],
        ["tf.assign(rate, 1 / step)", "tf.reset_default_graph(); session.run(tf.constant(step))"],
    ),
    "entering a graph does not empty it": Kind(
        ARRAYS,
        """
        import tensorflow.compat.v1 as tf
        graph = tf.Graph()
        for step in range(100_000):
            with GAP.as_default():
                tf.Session().run(tf.nn.softmax(elsewhere.logits))
        """,
        ["graph"],
        ["tf.Graph()"],
    ),
    "a loop over a comma-separated setting is short": Kind(
        SCRIPT,
        """
        for name in GAP:
            with mp.Pool(2) as pool:
                pool.map(print, mystery.lines(name))
        """,
        ["range(500)"],
        ['mystery.splits.split(",")'],
    ),
    "a pool is made on first use, in other ways": Kind(
        TRAINER,
        """
        class Scorer:
            pool, started, calls = None, False, 0
            def start(self):
                self.pool, self.started = mp.Pool(2), True
            def log(self):
                self.other = mp.Pool(2)
            def run(self, given=None):
                GAP
        scorer = Scorer()
        for _ in range(500):
            scorer.run()
        """,
        [
            "self.start()",
            "if self.calls == 0:\n    self.start()",
            "if self.pool is None:\n    self.log()",
            "if given is None:\n    given = mp.Pool(2)",
            "given = given or mp.Pool(2)",
        ],
        [
            "if self.pool is None:\n    self.start()",
            "if not self.started:\n    self.start()",
            "if getattr(self, 'made', None) is None:\n    self.made = mp.Pool(2)",
            "if 'made' not in self.__dict__:\n    self.made = mp.Pool(2)",
            "self.pool = self.pool or mp.Pool(2)",
            "if hasattr(self, 'made'):\n    pass\nelse:\n    self.made = mp.Pool(2)",
            "if self.calls == 0:\n    self.start()\nself.calls += 1",
            "if 8 > self.calls:\n    self.calls = 8\n    self.start()",
            "self.pool = self.pool if self.pool is not None else mp.Pool(2)",
            "with mp.Pool(1) as isolated:\n    isolated.apply(print)",
        ],
    ),
    "Keras models pile up in one process": Kind(
        TRAINER,
        """
        import keras
        class Reset(keras.callbacks.Callback):
            def on_train_end(self, logs=None):
                keras.backend.clear_session()
        def fit(units, callbacks=()):
            keras.Sequential().fit(callbacks=callbacks)
        GAP
        """,
        ["mp.Pool(1).map(fit, range(50))", "for units in range(50):\n    fit(units)"],
        [
            "mp.Pool(1, maxtasksperchild=1).map(fit, range(50))",
            "for units in range(50):\n    fit(units, [Reset()])",
        ],
    ),
    "a TensorFlow graph grows": Kind(
        TRAINER,
        """
        import tensorflow.compat.v1 as tf
        session, saver, best = tf.Session(), tf.train.Saver(), tf.argmax(0)
        for _ in range(500):
            GAP
        """,
        ["tf.train.Saver().save(session, 'x')", "tf.argmax(0).eval()"],
        ["saver.save(session, 'x')", "best.eval()"],
    ),
    "each call defines a jitted function": Kind(
        TRAINER,
        """
        import jax
        def update(weights):
            GAP
            def inner():
                return weights
            return inner()
        for _ in range(500):
            update(0)
        """,
        ["@jax.jit"],
        ["@jax.vmap"],
    ),
    "an operation is made for each variable": Kind(
        OPTIMISER,
        """
        import tensorflow.compat.v1 as tf
        session, once = tf.Session(), [tf.assign(a, b) for a, b in settings.pairs]
        for step in range(5000):
            session.run(GAP)
        """,
        ["[tf.assign(a, b) for a, b in settings.pairs]"],
        ["once"],
    ),
    "a function is compiled": Kind(
        LIBRARIES,
        """
        GAP
        def step(x):
            return jax.pmap(lambda y: y * x)(x)
        for i in range(500):
            step(i)
        """,
        [""],
        ["@jax.jit", "@partial(jax.jit, static_argnums=0)"],
    ),
    "workers serve one step": Kind(
        LIBRARIES,
        """
        for x in loader:
            GAP
        """,
        [
            "process_map(work, x, max_workers=2)",
            "list(DataLoader(TensorDataset(x), num_workers=2))",
        ],
        [
            "list(DataLoader(TensorDataset(x)))",
            "list(DataLoader(input(), num_workers=2))",
            "if input():\n    process_map(work, x, max_workers=2)",
        ],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["GC006"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []
