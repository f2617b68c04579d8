library: grain
source: grain/_src/python/data_loader.py, load.py, options.py and dataset/dataset.py
tested: "0.2.19"
loads: [openblas]
aliases:
  grain.python: grain
  grain.multiprocessing.MultiprocessingOptions: grain.MultiprocessingOptions
calls:
  - names: [grain.DataLoader, grain.load]
    params: [source]
    returns: {batches: true}
    pool: &loader
      kind: loader
      count: [{arg: worker_count}, 0]
      start_method: spawn
      by_value: true
      captures: [{arg: data_source}, {arg: source}]
      runs:
        - {arg: data_source, method: __getitem__, per: task}
        - {arg: source, method: __getitem__, per: task}
  - names: [grain.MultiprocessingOptions]
    params: [num_workers]
  - names: [grain.MapDataset.source]
    params: [source]
    returns: &dataset {type: grain.Dataset, batches: true}
  - names: [grain.Dataset.mp_prefetch]
    params: [options]
    returns: {batches: true}
    pool:
      <<: *loader
      count: [{arg: options, key: num_workers}, 0]
  - names: [grain.Dataset.*, grain.MapDataset.*, grain.IterDataset.*]
    returns: *dataset
