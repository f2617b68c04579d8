library: detectron2
source: detectron2/engine/launch.py, engine/defaults.py and data/build.py
tested: "0.6"
loads: [torch, openblas]
calls:
  - names: [detectron2.utils.comm.get_rank, detectron2.utils.comm.get_local_rank]
    returns: {rank: true}
  - names: [detectron2.utils.comm.synchronize]
    barrier: true
  - names: [detectron2.engine.launch]
    params: [main_func, num_gpus_per_machine, num_machines, machine_rank, dist_url, args]
    pool:
      kind: ranks
      count: {arg: num_gpus_per_machine}
      serial_below: 2
      start_method: spawn
      runs: {arg: main_func, spread: {arg: args}}
  - names: [detectron2.engine.DefaultTrainer]
    params: [cfg]
    returns: {type: detectron2.engine.DefaultTrainer, device: auto}
    step_hooks: [run_step]
  - names: [detectron2.engine.DefaultTrainer.train]
    pool: &loader
      kind: loader
      count: [{arg: num_workers}, {arg: cfg, key: DATALOADER.NUM_WORKERS}, 0]
      daemons: true
      child_threads: {torch: 1}
  # The test loader has the same count, and takes turns with this one.
  - names: [detectron2.data.build_detection_train_loader]
    params: [cfg]
    returns: {batches: true}
    pool: {<<: *loader, runs: {arg: mapper, per: task}}
  - names: [detectron2.modeling.build_model]
    returns: {type: torch.nn.Module, device: auto}
