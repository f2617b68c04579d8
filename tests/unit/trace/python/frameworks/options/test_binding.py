import pytest
from programs import TORCH_WORK, code, demands, program
from support import cpu_demands

JSONARGPARSE = """
    import jsonargparse
    class Data:
        def __init__(self, workers: int = 12):
            self.workers = workers
    parser = jsonargparse.ArgumentParser()
    parser.add_argument("-c", "--config", action="config")
"""


NESTED = (
    JSONARGPARSE
    + """\
    parser.add_argument("--data.workers", type=int, default=12)
    feed(parser.parse_args().data.workers)
"""
)


SIGNATURE = (
    JSONARGPARSE
    + """\
    parser.add_class_arguments(Data, "data")
    feed(parser.instantiate_classes(parser.parse_args()).data.workers)
"""
)


OPTPARSE = """
    import optparse
    parser = optparse.OptionParser()
    parser.add_option("-w", "--workers", type="int", default=12)
    options, rest = parser.parse_args()
    feed(options.workers)
"""


GIN = """
    import gin, sys
    @gin.configurable
    class Data:
        def __init__(self, workers=12):
            self.workers = workers
    gin.parse_config_files_and_bindings(sys.argv[1:2], sys.argv[2:])
    feed(Data().workers)
"""


FEED = """import sys
from torch.utils.data import DataLoader
def feed(workers):
    for batch in DataLoader(range(9000), num_workers=workers):
        batch.cuda()
"""


PARSERS = [
    (
        '''
        import docopt
        USAGE = """Usage: main.py [options]
          -w N, --workers=N  Loader workers
                             [default: 20]
        """
        feed(int(docopt.docopt(USAGE)["--workers"]))
        ''',
        "--workers=$",
    ),
    (
        """
        import sacred
        ex = sacred.Experiment("x")
        @ex.config
        def settings():
            base = 20
            workers = base * 1
        @ex.capture
        def load(workers=1): feed(workers)
        @ex.automain
        def main(_run): load()
        """,
        "with base=$",
    ),
    (
        """
        import getopt
        workers = 20
        for flag, value in getopt.getopt(sys.argv[1:], "w:")[0]:
            if flag == "-w": workers = int(value)
        feed(workers)
        """,
        "-w $",
    ),
    (
        """
        import tap
        class Options(tap.Tap):
            workers: int = 20
        feed(Options().parse_args().workers)
        """,
        "--workers $",
    ),
    (
        "import defopt\ndef main(*, workers: int = 20): feed(workers)\ndefopt.run(main)",
        "--workers $",
    ),
]


@pytest.mark.parametrize(
    ("script", "words", "workers"),
    [
        *((each, "", 12) for each in (NESTED, SIGNATURE, OPTPARSE, GIN)),
        *((each, "-c run.yaml", 20) for each in (NESTED, SIGNATURE)),
        *((each, "--config run.yaml --data.workers 30", 30) for each in (NESTED, SIGNATURE)),
        (OPTPARSE, "-w 30", 30),
        (GIN, "run.gin", 20),
        (GIN, "run.gin Data.workers=30", 30),
        (GIN, "absent.gin", None),
    ],
)
def test_a_count_passes_through_a_parser(script, words, workers):
    files = {
        "main.py": program(TORCH_WORK, script),
        "run.yaml": "data: {workers: 20}",
        "run.gin": "include 'base.gin'\nmain.Data.workers = %MANY",
        "base.gin": "MANY = 20  # for each GPU",
        "run.sh": f"python main.py {words}",
    }
    assert demands(files, gpus=1) == ([1 + workers] if workers else [])


@pytest.mark.parametrize(("source", "flag"), PARSERS)
@pytest.mark.parametrize(("given", "expected"), [("", [21]), ("30", [31]), ("2", []), ("$N", [])])
def test_flags(source, flag, given, expected):
    words = flag.replace("$", given) if given else ""
    assert cpu_demands(code(FEED, source), f"python main.py {words}") == expected


@pytest.mark.parametrize("read", ["environs.Env().int('W', 20)", "decouple.config('W', 20, int)"])
@pytest.mark.parametrize(("given", "expected"), [("", [21]), ("W=2", []), ("W=$N", [])])
def test_typed_variables(read, given, expected):
    source = f"{FEED}import decouple, environs\nfeed({read})"
    assert cpu_demands(source, f"{given} python main.py") == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [("jq -r .a.w c.json", [21]), ("yq e '.w' c.yaml", []), ("jq '.a.w / 10' c.json", [])],
)
def test_a_count_that_the_script_reads_from_a_config(query, expected):
    configs = {"c.json": '{"a": {"w": 20}}', "c.yaml": "w: 2"}
    source = FEED + "feed(int(sys.argv[1]))"
    assert cpu_demands(source, f'python main.py "$({query})"', configs) == expected
