import pytest
from programs import POOL, POOL_WORK
from support import cpu_demands


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", [4 * 8]),
        ('environment=A="b",\n  OMP_NUM_THREADS="2"', []),
        ("environment=OMP_NUM_THREADS=%(ENV_N)s", []),
        ("autostart=false", []),
        ("[program:other]\ncommand=python main.py", [5 * 8]),
    ],
)
def test_supervisord(more, expected):
    config = f"[program:w]\ncommand=python main.py %(process_num)d\nnumprocs=4 ; busy\n{more}\n"
    assert cpu_demands(POOL_WORK + "work()", others={"supervisord.conf": config}) == expected


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", [64]),
        ("Environment=OMP_NUM_THREADS=1", []),
        ("EnvironmentFile=-/etc/default/app", []),
        ('Environment="OMP_NUM_THREADS=1"\nCPUQuota=200%', [8]),
    ],
)
def test_a_systemd_unit(more, expected):
    unit = f"[Service]\nExecStart=/opt/venv/bin/python \\\n  /opt/app/main.py\n{more}\n"
    assert cpu_demands(POOL_WORK + POOL, others={"app.service": unit}) == expected
