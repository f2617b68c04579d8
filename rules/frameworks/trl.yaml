framework: trl
source: trl/cli/commands/training.py, cli/accelerate_config.py and scripts/utils.py
tested: "1.21.0"
programs:
  - names: [trl sft, trl dpo, trl grpo, trl kto, trl reward, trl rloo, trl distillation]
    config: [--config, --accelerate_config, --config_file]
    own_configs: [single_gpu, multi_gpu, "fsdp?", "zero?"]
    variables: env
    ranks:
      - {key: nproc_per_node, words: {auto: gpus, gpu: gpus}}
      - {const: 1, when: {accelerate_config: single_gpu}}
      - {key: num_processes, over: {key: num_machines}}
      - {const: 8, when: {accelerate_config: [multi_gpu, fsdp1, fsdp2, zero1, zero2, zero3]}}
      - {hardware: gpus}
    loader: &loader {key: dataloader_num_workers}
    pools: &pools {label: trl's preprocessing, count: {key: dataset_num_proc}}
  - names: python -m trl.scripts.*
    config: --config
    variables: env
    loader: *loader
    pools: *pools
