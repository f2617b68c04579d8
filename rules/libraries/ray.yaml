library: ray
source: ray/_private/utils.py and ray_constants.py
tested: "2.61.0"
covers: [tasks, actors, Tune trials, Train's ranks, Data's transforms]
aliases:
  ray.tune.tuner: ray.tune
  ray.tune.tune_config: ray.tune
  ray.util.multiprocessing.pool: ray.util.multiprocessing
  ray.air.config.ScalingConfig: ray.train.ScalingConfig
  ray.air.ScalingConfig: ray.train.ScalingConfig
calls:
  - names: [ray.train.torch.TorchTrainer]
    params: [train_loop_per_worker]
  - names: [ray.tune.Tuner]
    params: [trainable]
  - names: [ray.util.multiprocessing.Pool]
    params: [processes, initializer, initargs]
    returns: multiprocessing.Pool
    pool:
      kind: process
      count: [{arg: processes}, {hardware: quota_or_host_floor}]
      start_method: spawn
      lifetime: on_tasks
      by_value: true
      child_env: {OMP_NUM_THREADS: "1"}
      runs: {arg: initializer, spread: {arg: initargs}}
