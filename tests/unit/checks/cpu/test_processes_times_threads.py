"""The ways in which Python programs come to CPU002, each beside its cures."""

from faults import BARE, NUMPY, Kind, each

KINDS = {
    "the environment is updated with an operator": Kind(
        BARE,
        """
        GAP
        import numpy as np
        mp.Pool(8).map(lambda i: np.linalg.inv(np.eye(900)), range(500))
        """,
        ["os.environ |= {'TZ': 'UTC'}"],
        ["os.environ |= {'OMP_NUM_THREADS': '1'}"],
    ),
    "processes that were made beforehand take turns": Kind(
        BARE.after(NUMPY),
        """
        def work():
            np.linalg.inv(np.eye(900))
        for each in [mp.Process(target=work) for _ in range(8)]:
            each.start()
            GAP
        """,
        ["pass"],
        ["each.join()"],
    ),
    "XLA is tuned through its flags": Kind(
        BARE,
        """
        os.environ['XLA_FLAGS'] = GAP
        import jax.numpy as jnp
        mp.Pool(8).map(lambda x: jnp.dot(x, x), range(500))
        """,
        ["'--xla_dump_to=out'"],
        ["'--xla_cpu_multi_thread_eigen=false'"],
    ),
    "a booster is limited after loading, in an event loop's executor": Kind(
        BARE.after("import asyncio, concurrent.futures, xgboost\n"),
        """
        def score(rows):
            booster = xgboost.Booster(model_file='m.json')
            booster.set_param(GAP)
            return booster.predict(rows)
        pool = concurrent.futures.ProcessPoolExecutor(8)
        for i in range(500):
            asyncio.get_event_loop().run_in_executor(pool, score, i)
        """,
        ["{'verbosity': 0}"],
        ["{'nthread': 1}", "'nthread', 1"],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["CPU002"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []
