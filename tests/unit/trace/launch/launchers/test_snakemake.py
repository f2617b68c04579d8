"""`make -j`, Snakemake and servers, on 8 CPUs. An unlimited pool has 8 threads."""

import pytest
from support import cpu_demands as demands

SVD = "import sys, numpy as np\nnp.linalg.svd(np.load(sys.argv[1]))"
RULE = "out/%.npy: in/%.npy\n\tpython main.py $< $@\n"


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        ("$(N:%=out/%.npy)", [24]),
        ("$(patsubst %,out/%.npy,$(N))", [24]),
        ("$(addprefix out/,$(addsuffix .npy,$(N)))", [24]),
        ("$(foreach n,$(N),$(foreach m,1 2,out/$(n)$(m).npy))", [32]),
        ("$(subst in/,out/,$(wildcard in/*.npy))", [32]),
        ("$(filter out/a%,$(N:%=out/%.npy))", []),
        ("$(shell ./list)", []),
    ],
)
def test_make_runs_the_targets_of_a_pattern_together(targets, expected):
    makefile = f"N = a b c\nall: {targets}\n{RULE}"
    assert demands(SVD, "make -j4", {"Makefile": makefile}) == expected
    assert demands(SVD, "", {"Makefile": "MAKEFLAGS += -j4\n" + makefile}) == expected
    assert demands(SVD, "make", {"Makefile": makefile}) == []


@pytest.mark.parametrize(
    ("makefile", "expected"),
    [
        ("all: a b\na:\n\tpython main.py 1\nb:\n\tpython main.py 2", [16]),
        ("all: a b\na:\n\tpython main.py 1\nb: a\n\tpython main.py 2", []),
        ("all: a b c\na b c:\n\tpython main.py $@", [24]),
        ("all: a b c\na b c &:\n\tpython main.py 1", []),
        ("all: a.x b.x\na.x b.x: %.x: %.y\n\tpython main.py $<", [16]),
        (".NOTPARALLEL:\nall: a b c\na b c:\n\tpython main.py $@", []),
        ("export OMP_NUM_THREADS = 2\nall: a b c\na b c:\n\tpython main.py $@", []),
    ],
)
@pytest.mark.parametrize("jobs", ["-j 4", "-j"])
def test_make_waits_for_prerequisites(makefile, jobs, expected):
    assert demands(SVD, f"make {jobs}", {"Makefile": makefile}) == expected


SNAKEFILE = """
NAMES = {names}
rule all:
    input: expand("out/{{name}}", name=NAMES)
rule fit:
    output: "out/{{name}}"
    threads: 2
    shell:
        "python main.py "
        "{argument} {{output}}"
"""
BOOST = "import sys, catboost\ncatboost.CatBoostRegressor(thread_count=int(sys.argv[1])).fit(1, 2)"


@pytest.mark.parametrize(
    ("options", "names", "argument", "expected"),
    [
        ("--cores 8", "range(9)", "-1", [32]),
        ("-j all", "glob_wildcards('in/{name}').name", "-1", [32]),
        ("-c8", "['a', 'b', 'c']", "-1", [24]),
        ("-c 8 -j 2", "range(9)", "-1", [16]),
        ("-c 8", "range(9)", "{threads}", []),
        ("-c 8", "range(9)", "{params.n}", []),
        ("-c 8 --profile slurm", "range(9)", "-1", []),
        ("-c 8 out/1", "range(9)", "-1", []),
    ],
)
def test_snakemake_fills_its_cores(options, names, argument, expected):
    others = {"Snakefile": SNAKEFILE.format(names=names, argument=argument)}
    assert demands(BOOST, f"snakemake {options}", others) == expected
    assert demands(SVD, f"snakemake {options}", others) == []


APP = """
import flask, numpy as np
app = flask.Flask(__name__)
@app.post("/")
def solve():
    np.linalg.svd(np.load(flask.request.json))
"""


@pytest.mark.parametrize(
    ("launch", "lines", "expected"),
    [
        ("uwsgi --http :80 --master -p 4 -w main:app", None, [32]),
        ("uwsgi uwsgi.ini", "processes = 4 ; busy", [32]),
        ("uwsgi --ini uwsgi.ini --processes 3", "", [24]),
        ("", "workers = 4", [32]),
        ("", "workers = 4\nenv = OMP_NUM_THREADS=2", []),
        ("", "workers = 4\nenv = OMP_NUM_THREADS=$(N)", []),
        ("", "workers = $(N)", []),
    ],
)
def test_uwsgi(launch, lines, expected):
    others = {} if lines is None else {"uwsgi.ini": f"[uwsgi]\nwsgi-file = main.py\n{lines}\n"}
    assert demands(APP, launch, others) == expected


@pytest.mark.parametrize(
    ("hook", "flag", "expected"),
    [
        ("post_fork", "", []),
        ("on_starting", "", []),
        ("post_fork", "--preload", [32]),
        ("post_worker_init", "", [32]),
    ],
)
def test_a_hook_after_the_import_is_too_late(hook, flag, expected):
    hooks = f"import os\ndef {hook}(*args):\n    os.environ['OMP_NUM_THREADS'] = '1'"
    assert demands(APP, f"gunicorn -w 4 {flag} main:app", {"gunicorn.conf.py": hooks}) == expected


@pytest.mark.parametrize(
    ("keep", "find"),
    [
        ("app.state.s = s; yield", "app.state.s"),
        ("app.state.s = s; yield", "request.app.state.s"),
        ("app.state.s = s; yield", "given"),
        ("yield {'s': s}", "request.state.s"),
    ],
)
@pytest.mark.parametrize(("threads", "expected"), [(0, [32]), (2, [])])
def test_a_session_in_the_application_s_state(keep, find, threads, expected):
    source = f"""
    import contextlib, onnxruntime as rt
    from fastapi import Depends, FastAPI, Request
    @contextlib.asynccontextmanager
    async def lifespan(app):
        options = rt.SessionOptions()
        options.intra_op_num_threads = {threads}
        s = rt.InferenceSession("m.onnx", options)
        {keep}
    app = FastAPI(lifespan=lifespan)
    def session(request: Request):
        return request.app.state.s
    @app.post("/")
    async def rank(request: Request, given=Depends(session)):
        {find}.run(None, {{}})
    """
    assert demands(source, "uvicorn --workers 4 main:app") == expected


@pytest.mark.parametrize(("name", "expected"), [("OMP_NUM_THREADS", []), ("SEED", [32])])
def test_variables_stored_in_a_conda_environment(name, expected):
    others = {"setup.sh": f"conda env config vars set A=1 \\\n  {name}=1 -n ml"}
    assert demands(APP, "conda activate ml\ngunicorn -w 4 main:app", others) == expected
