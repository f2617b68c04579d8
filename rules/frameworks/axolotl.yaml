framework: axolotl
source: axolotl/cli/main.py, cli/utils/train.py, utils/schemas/config.py and utils/datasets.py
tested: "0.18.0"
programs:
  - names: [axolotl train, python -m axolotl.cli.main train]
    unless: {use_ray: true, cloud: "*"}
    config: [operand, --config_file]
    ranks:
      - {const: 1, when: {launcher: python}}
      - {flag: --nproc_per_node, words: {auto: gpus, gpu: gpus}}
      - {env: PET_NPROC_PER_NODE, words: {auto: gpus, gpu: gpus}, when: {launcher: torchrun}}
      - {const: 1, when: {launcher: torchrun}}
      - {flag: --num_processes, over: {key: num_machines}}
      - {key: num_processes, over: {key: num_machines}, when: {config_file: "*"}}
      - {hardware: gpus}
    loader: &loader
      - {key: dataloader_num_workers}
      - env: WORLD_SIZE
        unless: {dataloader_pin_memory: "*", dataloader_prefetch_factor: "*"}
    pools: &pools
      label: axolotl's preprocessing
      count:
        - {key: [dataset_num_proc, dataset_processes]}
        - {env: AXOLOTL_DATASET_NUM_PROC}
        - {env: AXOLOTL_DATASET_PROCESSES}
        - {env: RUNPOD_CPU_COUNT}
        - {hardware: logical_cpus}
  - names: python -m axolotl.cli.train
    unless: {use_ray: true}
    config: operand
    loader: *loader
    pools: *pools
  - names: [axolotl preprocess, python -m axolotl.cli.preprocess]
    unless: {cloud: "*"}
    config: operand
    pools: *pools
