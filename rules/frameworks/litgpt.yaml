framework: litgpt
source: litgpt/__main__.py, finetune/, pretrain.py, utils.py and data/
tested: "0.5.13"
note: A data module's default is 4 workers or 8, and is taken as 4.
programs:
  - &finetune
    names: litgpt finetune*
    config: --config
    joins: true
    ranks: [&devices {key: devices, words: {auto: gpus, "-1": gpus}}, 1]
    loader: [{key: [data.init_args.num_workers, data.num_workers]}, 4]
  - <<: *finetune
    names: litgpt pretrain
    ranks: [*devices, {hardware: gpus}]
