import pytest
import support
from faults import NUMPY
from programs import LIMIT, POOL_WORK, TORCH_WORK, code, demands, program
from support import codes_in, cpu_demands

SERVICE = """
    import flask
    def create():
        app = flask.Flask("service")
        GAP
        @app.post("/")
        def answer():
            work()
        return app
"""


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ("app = FastAPI()", [4 * 8]),
        ("app = FastAPI(on_startup=[limit])", []),
        ("app = FastAPI()\napp.add_event_handler('startup', limit)", []),
        ("app = FastAPI()\napp.on_event('startup')(limit)", []),
        ("app = FastAPI()\napp.on_event('shutdown')(limit)", [4 * 8]),
        ("app = FastAPI(lifespan=lifespan)", []),
        ("app = FastAPI()\nworker_process_init.connect(limit)", []),
    ],
)
def test_a_server_s_workers_run_their_start_up_hooks_first(setup, expected):
    body = """
        import contextlib
        from celery.signals import worker_process_init
        from fastapi import FastAPI
        def limit(**unused):
            torch.set_num_threads(2)
        @contextlib.asynccontextmanager
        async def lifespan(app):
            limit()
            yield
            torch.set_num_threads(8)
        GAP
        @app.post("/")
        def answer():
            work()
    """
    files = {"main.py": program(TORCH_WORK, body, setup), "run.sh": "uvicorn main:app --workers 4"}
    assert demands(files) == expected


def test_a_model_that_is_loaded_at_start_up_is_loaded_once():
    script = """
        import fastapi, onnxruntime
        app = fastapi.FastAPI()
        @app.on_event("startup")
        def load():
            app.state.session = onnxruntime.InferenceSession("net.onnx")
    """
    assert support.check({"main.py": script, "run.sh": "uvicorn main:app"}) == []


@pytest.mark.parametrize(
    ("line", "setup", "expected"),
    [
        ("gunicorn -w 3 'main:create()'", "pass", [3 * 8]),
        ("uvicorn --factory --workers 3 main:create", "pass", [3 * 8]),
        ("gunicorn --threads 4 'main:create()'", "pass", [4 * 8]),
        ("gunicorn -w 2 --threads 4 'main:create()'", "torch.set_num_threads(4)", [2 * 4 * 4]),
        ("gunicorn -w 2 --threads 2 'main:create()'", "torch.set_num_threads(4)", []),
        ("gunicorn -w 8 --threads 16 'main:create()'", "torch.set_num_threads(1)", []),
        ("gunicorn -k gevent --threads 4 'main:create()'", "pass", []),
        ("gunicorn --threads 4 'main:create()'", "turns = threading.Lock()", []),
    ],
)
def test_factories_and_request_threads(line, setup, expected):
    assert demands({"main.py": program(TORCH_WORK, SERVICE, setup), "run.sh": line}) == expected


@pytest.mark.parametrize(("options", "expected"), [("workers=3", [3 * 8]), ("port=80", [])])
def test_uvicorn_started_from_python(options, expected):
    end = f"app = create()\nif __name__ == '__main__':\n    uvicorn.run('main:app', {options})"
    assert demands(program(TORCH_WORK + "import uvicorn\n", SERVICE, "pass") + end) == expected


@pytest.mark.parametrize("line", ["hypercorn -w 4 main:app", "dramatiq main --processes 4"])
def test_more_servers(line):
    source = f"{POOL_WORK}import dramatiq\n@dramatiq.actor\ndef task(): work()"
    assert cpu_demands(source, line) == [4 * 8]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [("'OMP_NUM_THREADS=2'", []), ("'OMP_NUM_THREADS=4'", [16]), ("f'OMP_NUM_THREADS={n()}'", [])],
)
def test_gunicorn_s_raw_env(entry, expected):
    config = f"workers = 4\nwsgi_app = 'main:app'\nraw_env = [{entry}]"
    source = f"{POOL_WORK}import flask\napp = flask.Flask('a')\n@app.route('/')\ndef get(): work()"
    assert cpu_demands(source, others={"gunicorn.conf.py": config}) == expected


@pytest.mark.parametrize(
    ("parameter", "expected"),
    [("", [32]), ("m=Depends(limit)", []), ("m: Annotated[int, Depends(limit)]", [])],
)
def test_a_route_s_dependencies_run_first(parameter, expected):
    source = f"""
        from fastapi import Depends, FastAPI
        app = FastAPI()
        @app.get("/")
        def get({parameter}): work()
    """
    assert cpu_demands(code(POOL_WORK, LIMIT, source), "uvicorn main:app --workers 4") == expected


@pytest.mark.parametrize(("setup", "expected"), [("pass", [24]), ("torch.set_num_threads(2)", [])])
def test_litserve_workers(setup, expected):
    program = f"""import litserve, torch
class Api(litserve.LitAPI):
    def setup(self, device):
        {setup}
        self.model = torch.jit.load("net.pt", map_location="cpu")
    def predict(self, x):
        return self.model(x)
if __name__ == "__main__":
    litserve.LitServer(Api(), accelerator="cpu", workers_per_device=3).run()
"""
    assert demands({"main.py": program}) == expected


def test_a_task_with_a_bare_decorator_runs_in_the_workers():
    tasks = NUMPY + "import celery\napp = celery.Celery()\n@app.task\ndef f(x):\n    np.dot(x, x)"
    assert codes_in({"run.sh": "celery -A tasks worker -c 8", "tasks.py": tasks}) == ["CPU002"]
