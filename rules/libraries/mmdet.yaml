library: mmdet
source: mmdet/apis/train.py, in the releases that build on mmcv 1.x
tested: "2.28.2"
loads: [torch, openblas]
aliases:
  mmdet.apis.train: mmdet.apis
calls:
  - names: [mmdet.apis.train_detector]
    params: [model, dataset, cfg]
    compute: {runtime: torch, prefers_gpu: true, fits: true}
    pool:
      kind: loader
      count:
        - {arg: cfg, key: data.train_dataloader.workers_per_gpu}
        - {arg: cfg, key: data.workers_per_gpu}
      daemons: true
      child_threads: {torch: 1}
