framework: ms-swift
source: swift/cli/main.py, trainers/arguments.py, trainers/mixin.py and dataset/preprocessor/core.py
tested: "4.6.0"
programs:
  - &swift
    names: [swift sft, swift pt, swift rlhf]
    config: [operand, --config]
    variables: ENV
    ranks: [{env: NPROC_PER_NODE, words: {auto: gpus, gpu: gpus}}, 1]
    loader: [{const: 1, when: {streaming: true}}, {key: dataloader_num_workers}, 1]
    pools:
      label: ms-swift's preprocessing
      count: {key: dataset_num_proc, unless: {streaming: true}}
  - <<: *swift
    names: [megatron sft, megatron pt, megatron rlhf]
    loader: [{const: 1, when: {streaming: true}}, {key: dataloader_num_workers}, 4]
