framework: Ultralytics
source: ultralytics/cfg/__init__.py, engine/trainer.py, data/build.py and data/base.py
tested: "8.4.190"
note: "`YOLO(...).train()` in the project's code is traced, with the same counts and cache."
programs:
  - &train
    names: [yolo train, yolo * train]
    config: cfg
    joins: true
    ranks: {key: device, items: true}
    loader:
      - {const: 0, when: {device: [cpu, mps]}}
      - {key: workers, at_most: &share {hardware: logical_cpus, over: {hardware: gpus}}}
      - {const: 8, at_most: *share}
    cache:
      path: data
      when: {cache: [true, ram]}
      remedy: pass cache=disk, whose files all ranks share
  - <<: *train
    names: yolo
    when: {mode: train}
