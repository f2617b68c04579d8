"""The ways in which Python programs come to CPU005, each beside its cures."""

from faults import BARE, NUMPY, Kind, each

KINDS = {
    "a limit reaches workers after the library has loaded": Kind(
        BARE.after(NUMPY + "import sys, threadpoolctl, unittest.mock\n"),
        """
        def run(context=mp):
            context.Pool(8).map(lambda i: np.linalg.inv(np.eye(900)), range(500))
        GAP
        """,
        ["os.environ['OMP_NUM_THREADS'] = '1'; run()"],
        [
            "if 'OMP_NUM_THREADS' not in os.environ:\n os.environ['OMP_NUM_THREADS'] = '1'\n"
            " os.execv(sys.executable, ['python', *sys.argv])\nrun()",
            "with unittest.mock.patch.dict(os.environ, OMP_NUM_THREADS='1'):\n"
            " run(mp.get_context('spawn'))",
            "threadpoolctl.ThreadpoolController().select(user_api='blas').limit(limits=1); run()",
        ],
    ),
}


@each("faults", KINDS)
def test_the_fault_is_reported(kind, filling):
    assert kind.codes(filling) == ["CPU005"]


@each("cures", KINDS)
def test_the_cure_is_quiet(kind, filling):
    assert kind.codes(filling) == []
