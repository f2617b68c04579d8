"""Advice keeps the experiment."""

import pytest
from support import check, machine

SOLVE = "import numpy as np\na = np.ones((4000, 4000))\nfor i in range(1000): a @ a\n"
RANK = """\
import torch
torch.distributed.init_process_group("nccl")
for i in range(1000): torch.nn.Linear(4000, 4000).cuda()(x)
"""
ENVIRONMENTS = """\
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv
import torch
torch.set_num_threads(1)
PPO("MlpPolicy", make_vec_env("Ant-v4", n_envs=40, vec_env_cls=SubprocVecEnv)).learn(10**7)
"""


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        (
            {
                "run.sh": "export OMP_NUM_THREADS=1\nfor s in {1..40}; do python a.py & done; wait",
                "a.py": SOLVE,
            },
            "run at most 8 processes at a time, with `xargs -P 8` or `wait -n`, and keep them all",
        ),
        (
            {"run.sh": "torchrun --nproc-per-node 16 a.py", "a.py": RANK},
            "give the job at least 16 CPUs, since its 16 ranks are part of the experiment",
        ),
        ({"a.py": ENVIRONMENTS}, "or give the job at least 40 CPUs"),
    ],
)
def test_a_count_that_defines_the_work_is_never_lowered(files, advice):
    (finding,) = (f for f in check(files, machine(8, gpus=16)) if f.code == "CPU003")
    assert finding.advice.endswith(advice)
    assert finding.withheld
    assert not finding.fixes


def test_replicas_are_left_as_they_are():
    compose = (
        "services:\n  a:\n    image: x\n    command: python a.py\n    deploy: {replicas: 40}\n"
    )
    compose += "    environment: {OMP_NUM_THREADS: 1}\n"
    (finding,) = check({"compose.yaml": compose, "a.py": SOLVE})
    assert (finding.fixes, finding.withheld) == ((), "each replica may do a part of the work")
