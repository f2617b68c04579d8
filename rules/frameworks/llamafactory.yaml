framework: LLaMA-Factory
source: llamafactory/launcher.py, hparams/parser.py and data/loader.py
tested: "0.9.6.dev0"
programs:
  - names: [llamafactory-cli train, lmf train, python -m llamafactory.cli train]
    unless: {$USE_RAY: [1, true, y], $USE_V1: [1, true, y]}
    config: operand
    ranks:
      - {const: 1, when: {$USE_KT: [1, true, y]}, unless: {$FORCE_TORCHRUN: [1, true, y]}}
      - {env: NPROC_PER_NODE}
      - {hardware: gpus}
    loader: {key: dataloader_num_workers}
    pools:
      label: LLaMA-Factory's preprocessing
      count: {key: preprocessing_num_workers, unless: {streaming: true}}
