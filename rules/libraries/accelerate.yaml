library: accelerate
source: accelerate/accelerator.py, state.py and launchers.py
tested: "1.16.0"
covers: [ranks]
loads: [torch, openblas]
aliases:
  accelerate.state: accelerate
  accelerate.accelerator: accelerate
calls:
  - names: ["accelerate.Accelerator.*main_process_first"]
    returns: {first_rank_first: true}
  - names: [accelerate.Accelerator.wait_for_everyone, accelerate.utils.wait_for_everyone]
    barrier: true
  - names: [accelerate.init_empty_weights]
    remembered: true
  - names: [accelerate.Accelerator, accelerate.PartialState, accelerate.AcceleratorState]
    returns: accelerate.Accelerator
  - names: [accelerate.Accelerator.prepare, accelerate.Accelerator.prepare_model]
    returns: {arguments: true, device: auto}
  - {names: [accelerate.Accelerator.prepare_data_loader], params: [data_loader], returns: {value: {arg: data_loader}}}
  - {names: [accelerate.Accelerator.unwrap_model], params: [model], returns: {value: {arg: model}}}
  - {names: [accelerate.skip_first_batches], params: [dataloader], returns: {value: {arg: dataloader}}}
  - names: [accelerate.Accelerator.backward]
    params: [loss]
    calls: {arg: loss, method: backward}
  # With several ranks, a gathered tensor has left the autograd graph.
  - names: [accelerate.Accelerator.gather*, accelerate.Accelerator.reduce]
    returns: {type: torch.Tensor, detached: true}
  - names: [accelerate.Accelerator.device]
    attribute: true
    returns: {value: auto}
  - names: [accelerate.Accelerator.is_main_process, accelerate.Accelerator.is_local_main_process, accelerate.Accelerator.is_last_process]
    attribute: true
    returns: {is_first_rank: true}
  - names: [accelerate.Accelerator.process_index, accelerate.Accelerator.local_process_index]
    attribute: true
    returns: {rank: true}
  - names: [accelerate.Accelerator.num_processes]
    attribute: true
    returns: {world_size: true}
  - names: [accelerate.Accelerator.free_memory, accelerate.Accelerator.clear, accelerate.utils.release_memory, accelerate.utils.memory.release_memory]
    collect: full
  - names: [accelerate.utils.memory.clear_device_cache]
    collect: device-cache
  - names: [accelerate.DeepSpeedPlugin, accelerate.utils.DeepSpeedPlugin]
    remembered: true
  - names: [accelerate.notebook_launcher]
    params: [function, args, num_processes]
    pool:
      kind: ranks
      count: [{arg: num_processes}, 1]
      serial_below: 2
      start_method: fork
      runs: {arg: function, spread: {arg: args}}
  - names: ["accelerate.*.on_main_process", "accelerate.*.on_local_main_process", "accelerate.*.on_last_process", "accelerate.*.on_process", "accelerate.*.on_local_process"]
    returns: {first_rank_only: true}
