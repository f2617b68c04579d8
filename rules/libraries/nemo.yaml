library: nemo
distribution: nemo-toolkit
source: nemo/core/config/hydra_runner.py and nemo/utils/trainer_utils.py
tested: "2.6"
covers: [configs]
loads: [torch, openblas]
aliases:
  nemo.core.config.hydra_runner: hydra.main
  nemo.core.config.hydra_runner.hydra_runner: hydra.main
calls:
  - names: [nemo.utils.trainer_utils.resolve_trainer_cfg]
    params: [trainer_cfg]
    returns: {value: {arg: trainer_cfg}}
