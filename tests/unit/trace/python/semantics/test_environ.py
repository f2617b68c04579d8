import pytest
import support
from programs import POOL, POOL_WORK, demands
from support import cpu_demands


@pytest.mark.parametrize(
    ("call", "limit", "expected"),
    [
        ("lightgbm.train({'num_threads': 8}, data)", 2, []),
        ("lightgbm.train({}, data)", 3, [4 * 3]),
        ("pytesseract.image_to_string(data)", 8, [4 * 4]),
        ("pytesseract.image_to_string(data)", 1, []),
    ],
)
def test_openmp_s_limit_caps_every_other_setting(call, limit, expected):
    script = f"import lightgbm, pytesseract\n{call}"
    line = f"export OMP_THREAD_LIMIT={limit}\nfor i in 1 2 3 4; do python main.py & done"
    assert demands({"main.py": script, "run.sh": line}) == expected


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ("for each in t.ThreadpoolController().lib_controllers: each.set_num_threads(1)", []),
        ("t.threadpool_limits(1).restore_original_limits()", [64]),
        ("sys.modules['threadpoolctl'].threadpool_limits(2)", [16]),
    ],
)
def test_limits_set_and_undone(limit, expected):
    assert cpu_demands(f"{POOL_WORK}import threadpoolctl as t\n{limit}\n{POOL}") == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("OMP_NUM_THREAD", ["CPU005"]), ("OMP_NUM_THREADS", []), ("NUM_THREADS", [])],
)
def test_a_misspelt_variable_is_reported_though_no_pool_is_seen_at_work(name, expected):
    findings = support.check({"run.sh": f"export {name}=2\npython a.py", "a.py": "import torch"})
    assert [finding.code for finding in findings] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("OMP_NUM_THREADS=4", ["CPU005"]),
        ("export OMP_NUM_THREAD=4", ["CPU005"]),
        ("export OMP_NUM_THREADS=4", []),
        ("OMP_NUM_THREADS=1", []),
    ],
)
def test_a_launchers_own_limit_replaces_one_that_was_not_exported(line, expected):
    script = f"{line}\ntorchrun --nproc_per_node 2 a.py"
    assert [f.code for f in support.check({"run.sh": script, "a.py": "import torch"})] == expected
