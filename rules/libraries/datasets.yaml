library: datasets
source: datasets/arrow_dataset.py, load.py, iterable_dataset.py and table.py
tested: "5.2.0"
loads: [openblas]
aliases:
  datasets.Dataset.load_from_disk: datasets.load_from_disk
calls:
  - names: [datasets.load_dataset]
    params: [path, name, data_dir, data_files, split]
    returns: &dataset {type: datasets.Dataset, batches: true}
    load: &table
      kind: dataset
      path: [{arg: data_files}, {arg: data_dir}, {arg: path}]
      mapped_unless: keep_in_memory
      remedy: drop keep_in_memory, so that all processes share the memory-mapped table
  - names: [datasets.load_from_disk]
    params: [dataset_path, keep_in_memory]
    returns: *dataset
    load: {<<: *table, path: {arg: dataset_path}}
  - names: [datasets.DatasetDict.load_from_disk]
    params: [dataset_dict_path, keep_in_memory]
    returns: *dataset
    load: {<<: *table, path: {arg: dataset_dict_path}}
  - names: [datasets.Dataset.from_*, datasets.IterableDataset.from_*, datasets.DatasetDict, datasets.concatenate_datasets, datasets.interleave_datasets]
    returns: *dataset
  # The workers' tokenizers are switched to serial, and nothing else is limited.
  - names: [datasets.Dataset.map, datasets.Dataset.filter]
    params: [function]
    returns: &itself {value: {arg: self}}
    pool:
      kind: process
      count: [{arg: num_proc, own: true}, 0]
      child_threads: {tokenizers: 1}
      runs: {arg: function, per: task, given: {arg: example}, keywords: {arg: fn_kwargs, own: true}}
  - names: [datasets.Dataset.__getitem__]
    reads_sample: true
    calls: {arg: transform}
    returns: *itself
  - names: [datasets.Dataset.with_format, datasets.Dataset.*_column*, datasets.Dataset.train_test_split, datasets.Dataset.sort, datasets.Dataset.flatten*, datasets.Dataset.cast, datasets.Dataset.select, datasets.Dataset.shard, datasets.Dataset.take, datasets.Dataset.skip, datasets.Dataset.to_iterable_dataset]
    returns: *itself
  - names: [datasets.Dataset.with_transform]
    params: [transform]
    returns: *dataset
  - names: [datasets.Dataset.shuffle]
    returns: *dataset
  - names: [datasets.Dataset.iter]
    returns: {batches: true}
  - names: [datasets.Dataset.__iter__]
    buffer: {count: {arg: buffer_size}, path: [{arg: data_files}, {arg: data_dir}, {arg: path}]}
  - names: [datasets.distributed.split_dataset_by_node]
    params: [dataset]
    returns: {value: {arg: dataset}}
