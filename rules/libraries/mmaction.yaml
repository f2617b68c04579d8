library: mmaction
distribution: mmaction2
source: mmaction/apis/train.py, in the releases that build on mmcv 1.x
tested: "0.24.1"
loads: [torch, openblas]
aliases:
  mmaction.apis.train: mmaction.apis
calls:
  - names: [mmaction.apis.train_model]
    params: [model, dataset, cfg]
    compute: {runtime: torch, prefers_gpu: true, fits: true}
    pool:
      kind: loader
      count:
        - {arg: cfg, key: data.train_dataloader.workers_per_gpu}
        - {arg: cfg, key: data.workers_per_gpu}
      daemons: true
      child_threads: {torch: 1}
