library: mpire
source: mpire/pool.py
tested: "2.10.2"
aliases:
  mpire.pool: mpire
  mpire.cpu_count: multiprocessing.cpu_count
calls:
  - names: [mpire.WorkerPool]
    params: [n_jobs, daemon, cpu_ids, shared_objects]
    pool:
      kind: process
      count: [{arg: n_jobs}, {hardware: logical_cpus}]
      default_at_zero: true
      start_method: [{arg: start_method}, fork]
      lifetime: on_tasks
      captures: {arg: shared_objects}
  - names: [mpire.WorkerPool.map, mpire.WorkerPool.map_unordered]
    params: [func, iterable_of_args]
    calls:
      - &init {arg: worker_init, on_pool: true, blocks: true}
      - {arg: func, per: task, each: {arg: iterable_of_args}, on_pool: true, blocks: true}
  - names: [mpire.WorkerPool.imap, mpire.WorkerPool.imap_unordered]
    params: [func, iterable_of_args]
    calls: [*init, {arg: func, per: task, each: {arg: iterable_of_args}, on_pool: true}]
  - names: [mpire.WorkerPool.apply_async]
    params: [func, args, kwargs]
    calls: {arg: func, per: task, spread: {arg: args}, keywords: {arg: kwargs}, on_pool: true}
