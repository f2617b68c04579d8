import pytest
from launches import start

SERVICE = "services:\n  a:\n    image: python\n    command: python train.py\n"


@pytest.mark.parametrize(
    ("options", "gpus"),
    [
        ("", 0),
        ("--gpus all", None),
        ("--gpus 2", 2),
        ("--runtime nvidia", None),
        ("--device /dev/kfd", None),
        ("-e NVIDIA_VISIBLE_DEVICES=all", None),
        ("$DOCKER_ARGS", None),
    ],
)
def test_a_container_must_ask_for_gpus(options, gpus):
    started = start(f"docker run {options} python python train.py")
    assert started.limit("gpus") == gpus
    assert any("no GPU" in each for each in started.job.assumptions) == (gpus == 0)


@pytest.mark.parametrize(("key", "gpus"), [("", 0), ("gpus: all", None), ("runtime: nvidia", None)])
def test_so_must_a_service(key, gpus):
    assert start({"compose.yaml": f"{SERVICE}    {key}\n"}).limit("gpus") == gpus


@pytest.mark.parametrize("names", ["[A, B]", "{A: null, B: null}"])
def test_a_services_bare_name_takes_its_value_from_dotenv(names):
    started = start({"compose.yaml": f"{SERVICE}    environment: {names}\n", ".env": "A=2\nC=3\n"})
    assert [started.env(name) for name in "ABC"] == ["2", None, None]
