import pytest
from programs import POOL, POOL_WORK, code
from support import cpu_demands


def test_ultralytics_limits_libraries_that_load_after_it():
    assert cpu_demands(f"import ultralytics\n{POOL_WORK}{POOL}") == []
    assert cpu_demands(f"{POOL_WORK}import ultralytics\n{POOL}") == [64]


@pytest.mark.parametrize(("after", "expected"), [("pass", [8 * 7]), ("gpu", [])])
def test_ultralytics_overrides_torch_s_count_on_the_cpu(after, expected):
    source = """
        import torch, ultralytics
        torch.set_num_threads(1)
        def work(i):
            ultralytics.YOLO("n.pt").predict(i)
    """
    assert cpu_demands(code(POOL_WORK, source, POOL), gpus=int(after == "gpu")) == expected


def test_ultralytics_cuts_its_workers_to_the_host():
    source = "import ultralytics\nultralytics.YOLO('n.pt').train(device=[0, 1], workers=64)"
    assert cpu_demands(source, "taskset -c 0-7 python main.py", cores=32, gpus=2) == [2 * (1 + 16)]


@pytest.mark.parametrize(
    "cure",
    [
        "model(i); torch.set_num_threads(1)",
        "model.add_callback('on_predict_start', lambda _: torch.set_num_threads(1))",
    ],
)
def test_a_count_that_is_set_after_ultralytics_own(cure):
    source = f"""
        import torch, ultralytics
        def work(i):
            model = ultralytics.YOLO("n.pt")
            {cure}
            for image in open(i):
                model(image)
    """
    assert cpu_demands(code(POOL_WORK, source, POOL)) == []
