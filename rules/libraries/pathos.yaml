library: pathos
source: pathos/multiprocessing.py and pathos/pools.py
tested: "0.3.5"
aliases:
  pathos.multiprocessing.ProcessPool: pathos.pools.ProcessPool
  pathos.multiprocessing.ProcessingPool: pathos.pools.ProcessPool
  pathos.threading.ThreadPool: pathos.pools.ThreadPool
  pathos.multiprocessing.Pool: multiprocessing.Pool
  pathos.multiprocessing.cpu_count: multiprocessing.cpu_count
  pathos.helpers.cpu_count: multiprocessing.cpu_count
  pathos.helpers.mp: multiprocessing
calls:
  # Its pools are cached by size, so a second one costs nothing.
  - names: [pathos.pools.ProcessPool]
    params: [nodes]
    returns: pathos.Pool
    pool: &pool
      kind: process
      count: [{arg: nodes}, {arg: ncpus}, {arg: processes}, {hardware: logical_cpus}]
      lifetime: on_tasks
      daemons: true
      by_value: true
      reused: true
      runs: {arg: initializer, spread: {arg: initargs}}
  - names: [pathos.pools.ThreadPool]
    params: [nodes]
    returns: pathos.Pool
    pool: {<<: *pool, kind: thread}
  - names: [pathos.Pool.map]
    params: [f, first, second, third]
    calls: {arg: f, per: task, each: &each [{arg: first}, {arg: second}, {arg: third}], on_pool: true, blocks: true}
  - names: [pathos.Pool.imap, pathos.Pool.uimap, pathos.Pool.amap]
    params: [f, first, second, third]
    calls: {arg: f, per: task, each: *each, on_pool: true}
  - names: [pathos.Pool.apipe]
    params: [f]
    calls: {arg: f, per: task, forwards: true, on_pool: true}
  - {names: [pathos.Pool.join, pathos.Pool.clear, pathos.Pool.terminate], settles: true}
