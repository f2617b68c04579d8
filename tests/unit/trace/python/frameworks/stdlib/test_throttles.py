import pytest
from programs import THREADED_WORK, demands, program


@pytest.mark.parametrize(
    ("wait", "at_once"),
    [
        ("pass", 100),
        ("if len(alive) == 3:\n    [each.join() for each in alive]\n    alive = []", 3),
        ("if len(alive) >= most:\n    alive.pop(0).join()", 5),
        ("if (i + 1) % 4 == 0:\n    for each in alive: each.join()", 4),
        ("while len(mp.active_children()) >= 2:\n    time.sleep(1)", 2),
        ("while sum(each.is_alive() for each in alive) >= most:\n    time.sleep(1)", 5),
        ("while len(alive) >= free_slots():\n    time.sleep(1)", 1),
        ("wait_for_room(alive)", 1),
        ("if i % 10 == 0:\n    print(', '.join(map(str, alive)))", 100),
    ],
)
def test_a_loop_that_waits_runs_only_so_many_processes(wait, at_once):
    body = """
        alive, most = [], 5
        for i in range(100):
            started = mp.Process(target=work)
            started.start()
            alive.append(started)
            GAP
    """
    assert demands(program(THREADED_WORK, body, wait)) == ([at_once * 8] if at_once > 1 else [])


@pytest.mark.parametrize("items", ["range(40)", "['a', 'b', 'c', 'd', 'e']"])
def test_polled_commands_make_room_for_the_next(items):
    body = """
        alive = []
        for name in GAP:
            while len(alive) >= 2:
                alive = [each for each in alive if each.poll() is None]
            alive.append(subprocess.Popen(["python", "one.py"]))
    """
    files = {"main.py": program(THREADED_WORK, body, items), "one.py": THREADED_WORK + "work()"}
    assert demands(files) == [2 * 8]
