framework: fairseq
source: fairseq/distributed/utils.py, dataclass/configs.py and options.py
tested: "0.12.2"
programs:
  - names: [fairseq-train, python -m fairseq_cli.train]
    joins: true
    ranks:
      - {flag: --distributed-world-size, at_most: {hardware: gpus}}
      - {hardware: gpus}
    loader: [{flag: --num-workers}, 1]
  - names: [fairseq-hydra-train, python -m fairseq_cli.hydra_train]
    config: --config-name
    joins: true
    ranks:
      - {key: distributed_training.distributed_world_size, at_most: {hardware: gpus}}
      - {hardware: gpus}
    loader: [{key: dataset.num_workers}, 1]
  - names: [fairseq-preprocess, python -m fairseq_cli.preprocess]
    pools: {label: fairseq-preprocess, count: {flag: --workers}}
