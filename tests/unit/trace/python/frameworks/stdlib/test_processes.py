import pytest
from programs import POOL_WORK, THREADED_WORK, code, demands, program
from support import cpu_demands


def test_an_environment_steps_through_its_wrappers():
    body = """
        import gymnasium as gym
        class Plant(gym.Env):
            def step(self, action):
                work()
        gym.vector.AsyncVectorEnv([lambda: gym.wrappers.TimeLimit(Plant(), 9)] * 4)
    """
    assert demands(program(THREADED_WORK, body)) == [4 * 8]


@pytest.mark.parametrize(
    ("loop", "count", "expected"),
    [
        ("while True: pipe.send(pipe.recv())", 6, []),
        ("for each in iter(pipe.get, None): pipe.put(each)", 6, []),
        ("while True: pipe.put(os.environ.get('a'))", 6, [6 + 8]),
        ("while True: pipe.put(os.getpid())", 1, []),
    ],
)
def test_processes_that_answer_or_watch_the_parent_do_not_add_to_it(loop, count, expected):
    body = f"""
        def serve(pipe):
            {loop}
        for i in range({count}):
            mp.Process(target=serve, args=(mp.Queue(),)).start()
        for step in range(500):
            work()
    """
    assert demands(program(THREADED_WORK, body)) == expected


@pytest.mark.parametrize(
    "launch",
    ["cat urls | xargs -P 32 -n1 python main.py", "for i in {1..32}; do python main.py & done"],
)
@pytest.mark.parametrize(
    ("then", "expected"), [("", []), ("numpy.zeros(9999).sum()", [32]), ("import torch", [32])]
)
def test_launched_programs_that_only_wait(launch, then, expected):
    assert cpu_demands(f"import numpy, requests\nrequests.get('url')\n{then}", launch) == expected


@pytest.mark.parametrize(("training", "expected"), [(8, []), (12, [12])])
def test_two_sets_of_environments_take_turns(training, expected):
    source = f"""
        def serve(pipe):
            while True:
                pipe.send(pipe.recv())
        def make(count):
            for i in range(count):
                mp.Process(target=serve, args=(mp.Pipe()[1],)).start()
        make({training})
        make(4)
    """
    assert cpu_demands(code(POOL_WORK, source)) == expected
