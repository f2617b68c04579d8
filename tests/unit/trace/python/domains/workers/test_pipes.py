import pytest
from support import check, machine

AGENT = """
import multiprocessing as mp, elsewhere
def serve(link):
    world = elsewhere.World()
    while True:
        link.send(world.step(link.recv()))
class Worlds:
    def __init__(self, count):
        self.links = [mp.Pipe() for _ in range(count)]
        for _ in range(count):
            mp.Process(target=serve, args=(elsewhere.link,)).start()
    def step(self):
        for near in elsewhere.links:
            near.send(0)
learning, testing = Worlds({learning}), Worlds({testing})
for update in range(9000):
    learning.step()
    if {when}:
        testing.step()
"""


def findings(learning, testing, when="update % 500 == 0"):
    return check({"main.py": AGENT.format(**locals())}, machine(16))


@pytest.mark.parametrize(("when", "demands"), [("update % 500 == 0", []), ("True", [64])])
def test_a_set_that_is_seldom_stepped_is_idle(when, demands):
    assert [finding.evidence.demand for finding in findings(8, 64, when)] == demands


@pytest.mark.parametrize(("count", "severity"), [(24, "note"), (32, "warning"), (640, "warning")])
def test_environments_are_never_cut(count, severity):
    (finding,) = findings(count, 2)
    assert (str(finding.severity), finding.fixes) == (severity, ())
    assert finding.advice.startswith(f"keep the {count} environments")


def test_nor_are_those_of_a_library():
    source = "import gymnasium\ngymnasium.make_vec('Ant-v5', 64, 'async')"
    (finding,) = check({"main.py": source}, machine(16))
    assert finding.advice.startswith("keep the 64 environments")
    assert finding.fixes == ()


@pytest.mark.parametrize(("wait", "demands"), [("queue.get()", []), ("pass", [1500])])
def test_workers_whose_results_are_read_from_a_queue_do_not_pile_up(wait, demands):
    source = f"""
    import multiprocessing as mp, elsewhere
    def work(queue):
        queue.put(elsewhere.play())
    def collect():
        queue = mp.Queue()
        workers = [mp.Process(target=work, args=(queue,)) for _ in range(3)]
        for worker in workers:
            worker.start()
        for _ in workers:
            {wait}
    for update in range(500):
        collect()
    """
    assert [f.evidence.demand for f in check({"main.py": source}, machine(16))] == demands
