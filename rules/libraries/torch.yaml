library: torch
source: torch/utils/data, torch/multiprocessing/spawn.py and docs.pytorch.org
tested: "2.13.0"
verified: true
# Importing torch imports NumPy.
loads: [torch, openblas]
aliases:
  torch.multiprocessing: multiprocessing
  torch.multiprocessing.spawn: torch.spawn
  torch.multiprocessing.start_processes: torch.start_processes
  torch.utils.data.dataloader: torch.utils.data
  torch.utils.data.dataset: torch.utils.data
  torch.nn.modules.module: torch.nn
  torch.nn.parallel.distributed: torch.nn.parallel
  torch.nn.parallel.DataParallel: torch.nn.DataParallel
  torch.cuda.memory: torch.cuda
  torch.autograd.grad_mode: torch
  torch.autograd.no_grad: torch.no_grad
  torch.autograd.inference_mode: torch.inference_mode
calls:
  - names: [torch.distributed.barrier, torch.distributed.monitored_barrier, torch.distributed.broadcast_object_list]
    barrier: true
  - names: [torch.set_num_threads]
    params: [nthreads]
    set_threads: {runtimes: torch, count: {arg: nthreads}}
  - names: [torch.get_num_threads]
    returns: {threads_of: torch}

  - names: [torch.utils.data.DataLoader]
    params: [dataset, batch_size, shuffle, sampler, batch_sampler, num_workers, collate_fn, pin_memory, drop_last, timeout, worker_init_fn, multiprocessing_context]
    returns: {batches: true}
    pool:
      kind: loader
      count: [{arg: num_workers}, 0]
      start_method: {arg: multiprocessing_context}
      persistent: persistent_workers
      daemons: true
      captures: [{arg: dataset}, {arg: collate_fn}]
      child_threads: {torch: 1}
      runs:
        - {arg: worker_init_fn, rank_first: true}
        - {arg: dataset, method: __getitem__, per: task}
        - {arg: dataset, method: __iter__, per: task}
        - {arg: collate_fn, per: task}
  - names: [torch.utils.data.Dataset, torch.utils.data.IterableDataset, torch.utils.data.TensorDataset]
    returns: {batches: true}
  - names: [torch.utils.data.Subset]
    params: [dataset]
    returns: {batches: true}
  - names: [torch.utils.data.ConcatDataset]
    params: [datasets]
    returns: {type: torch.utils.data.Subset, batches: true}
  - names: [torch.utils.data.Subset.__getitem__]
    calls: [{arg: dataset, method: __getitem__, forwards: true}, {arg: datasets, method: __getitem__, forwards: true}]
  - names: [torch.utils.data.random_split]
    params: [dataset]
    returns: {type: torch.utils.data.Subsets}
  - names: [torch.utils.data.Subsets.__getitem__]
    returns: {type: torch.utils.data.Subset}

  - names: [torch.spawn, torch.start_processes]
    params: [fn, args, nprocs, join, daemon, start_method]
    pool:
      kind: ranks
      count: [{arg: nprocs}, 1]
      start_method: [{arg: start_method}, spawn]
      captures: [{arg: fn}, {arg: args}]
      runs: {arg: fn, rank_first: true, spread: {arg: args}}
  - names: [torch.distributed.get_rank]
    returns: {rank: true}
  - names: [torch.distributed.get_world_size]
    returns: {world_size: true}
  - names: [torch.distributed.is_available]
    returns: {value: true}
  - names: [torch.cuda.current_device]
    returns: {value: cuda}

  - names: [torch.cuda.empty_cache, torch.mps.empty_cache, torch.xpu.empty_cache, torch.accelerator.empty_cache]
    collect: device-cache

  - names: [torch.load]
    params: [f, map_location]
    load: {kind: tensor, path: {arg: f}, mapped_if: mmap, device: {arg: map_location}, remedy: "pass mmap=True, so that all processes share one copy"}
  - names: [torch.hub.load]
    returns: torch.nn.Module
  - names: [torch.jit.load]
    params: [f, map_location]
    returns: {type: torch.nn.Module, device: {arg: map_location}}
  - names: [torch.compile]
    params: [model]
    returns: &compiled {value: {arg: model}, costly: in_hot_loop, remedy: "compile it once, above the loop"}
  - names: [torch.jit.script]
    params: [obj]
    returns: {<<: *compiled, value: {arg: obj}}
  - names: [torch.jit.trace]
    params: [func]
    returns: {<<: *compiled, value: {arg: func}}

  - names: [torch.zeros, torch.ones, torch.empty]
    params: [size]
    allocate: {kind: tensor, shape: {arg: size}, variadic: true, dtype: {arg: dtype}, device: {arg: device}}
  - names: [torch.full]
    params: [size, fill_value]
    allocate: {kind: tensor, shape: {arg: size}, dtype: {arg: dtype}, device: {arg: device}}
  - names: [torch.rand, torch.randn]
    params: [size]
    allocate: {kind: tensor, shape: {arg: size}, variadic: true, dtype: {arg: dtype}, device: {arg: device}, fresh: true}
  - names: [torch.randint]
    params: [low, high, size]
    allocate: {kind: tensor, shape: {arg: size}, dtype: [{arg: dtype}, int64], device: {arg: device}, fresh: true}
  - names: [torch.randperm]
    params: [n]
    allocate: {kind: tensor, shape: {arg: n}, dtype: [{arg: dtype}, int64], device: {arg: device}, fresh: true}
  - names: [torch.zeros_like, torch.ones_like, torch.empty_like, torch.full_like]
    params: [input]
    allocate: {kind: tensor, like: {arg: input}, dtype: {arg: dtype}, device: {arg: device}}
  - names: [torch.Tensor.new_zeros, torch.Tensor.new_ones, torch.Tensor.new_empty]
    params: [size]
    allocate: {kind: tensor, like: {arg: self}, shape: {arg: size}, variadic: true, dtype: {arg: dtype}, device: {arg: device}}
  - names: [torch.eye]
    params: [n, m]
    allocate: {kind: tensor, shape: {arg: n}, square: true, dtype: {arg: dtype}, device: {arg: device}}
  - names: [torch.arange]
    allocate: {kind: tensor, counts_up: true, dtype: {arg: dtype}, device: {arg: device}}

  - names: [torch.cat, torch.concat, torch.concatenate, torch.vstack, torch.hstack, torch.dstack, torch.row_stack, torch.column_stack]
    params: [tensors]
    returns: {type: torch.Tensor, joins: {arg: tensors}, remedy: "append the pieces to a list, and call torch.cat once after the loop"}

  - names:
      - torch.matmul
      - torch.mm
      - torch.bmm
      - torch.addmm
      - torch.einsum
      - torch.cdist
      - torch.svd
      - torch.inverse
      - torch.pca_lowrank
      - torch.stft
      - torch.linalg.svd*
      - torch.linalg.eig*
      - torch.linalg.solve
      - torch.linalg.lstsq
      - torch.linalg.inv
      - torch.linalg.pinv
      - torch.linalg.qr
      - torch.linalg.cholesky
      - torch.fft.*
      - torch.Tensor.matmul
      - torch.Tensor.mm
      - torch.Tensor.bmm
      - torch.nn.functional.conv*
      - torch.nn.functional.linear
      - torch.nn.functional.interpolate
      - torch.nn.functional.grid_sample
      - torch.nn.functional.scaled_dot_product_attention
    compute: torch
    returns: torch.Tensor

  # Unlike those of torch.distributed, these collectives keep their operand's graph.
  - names: [torch.distributed.nn.all_reduce, torch.distributed.nn.broadcast, torch.distributed.nn.functional.all_reduce, torch.distributed.nn.functional.broadcast]
    returns: torch.Tensor
  - names: [torch.tensor]
    returns: {type: torch.Tensor, view: true, reads_map: true, detached: true, device: {arg: device}}
  - names: [torch.from_numpy, torch.as_tensor, torch.Tensor, "torch.*Tensor"]
    returns: {type: torch.Tensor, view: true, detached: true, device: {arg: device}}
  - names: [torch.Tensor.to]
    params: [device]
    returns: {view: true, device: {arg: device}}
  - names: [torch.Tensor.cuda]
    returns: {view: true, device: cuda}
  - names: [torch.Tensor.cpu]
    returns: {view: true, device: cpu}
  - names: [torch.Tensor.numpy]
    returns: {type: numpy.ndarray, view: true, detached: true}
  - names: [torch.Tensor.detach, torch.Tensor.detach_, torch.Tensor.long, torch.Tensor.int, torch.Tensor.short, torch.Tensor.byte, torch.Tensor.bool, torch.detach]
    returns: {view: true, detached: true}
  - names: [torch.Tensor.data, torch.Tensor.grad, torch.Tensor.indices]
    attribute: true
    returns: {view: true, detached: true}
  - names: [torch.Tensor.type, torch.Tensor.float, torch.Tensor.half, torch.Tensor.double, torch.Tensor.contiguous, torch.Tensor.view, torch.Tensor.reshape, torch.Tensor.share_memory_, torch.Tensor.pin_memory, torch.Tensor.squeeze, torch.Tensor.unsqueeze, torch.Tensor.permute]
    returns: {view: true}
  - names: [torch.Tensor.item, torch.Tensor.tolist, torch.Tensor.size, torch.Tensor.dim, torch.Tensor.numel, torch.Tensor.nelement, torch.Tensor.ndimension, torch.Tensor.element_size, "torch.is_*", "torch.get_*", "torch.set_*", torch.save, torch.manual_seed, torch.numel, torch.equal, torch.allclose]
    returns: number
  # These results are integers, truth values or, with `max`, `min`, `sort` and `topk`, used for their indices.
  - names: ["torch.arg*", "torch.Tensor.arg*", torch.eq, torch.ne, torch.gt, torch.lt, torch.ge, torch.le, torch.Tensor.eq, torch.Tensor.ne, torch.Tensor.gt, torch.Tensor.lt, torch.Tensor.ge, torch.Tensor.le, torch.max, torch.Tensor.max, torch.min, torch.Tensor.min, torch.sort, torch.Tensor.sort, torch.mode, torch.topk, torch.Tensor.topk, torch.nonzero, torch.Tensor.nonzero, torch.multinomial, torch.Tensor.multinomial, "torch.rand*"]
    returns: {type: torch.Tensor, detached: true, device: {arg: device}}

  - names: [torch.isnan, torch.isinf, torch.isfinite, torch.isclose, torch.isin, torch.any, torch.all, "torch.logical_*", torch.count_nonzero, torch.bincount, torch.unique, torch.bucketize, torch.searchsorted]
    returns: &whole {type: torch.Tensor, detached: true}
  - names: [torch.Tensor.isnan, torch.Tensor.isinf, torch.Tensor.isfinite, torch.Tensor.isclose, torch.Tensor.any, torch.Tensor.all, "torch.Tensor.logical_*", torch.Tensor.count_nonzero, torch.Tensor.bincount, torch.Tensor.unique, "torch.Tensor.new_*"]
    returns: *whole

  - names: [torch.nn.Module.to_empty]
    returns: {value: {arg: self}, device: {arg: device}}
  - names: [torch.nn.Module.to]
    params: [device]
    returns: {value: {arg: self}, device: {arg: device}}
  - names: [torch.nn.Module.cuda]
    returns: {value: {arg: self}, device: cuda}
  - names: [torch.nn.Module.cpu, torch.nn.Module.eval, torch.nn.Module.train, torch.nn.Module.float, torch.nn.Module.half, torch.nn.Module.double, torch.nn.Module.bfloat16, torch.nn.Module.share_memory]
    returns: {value: {arg: self}}
  - names: [torch.nn.Module.apply]
    params: [fn]
    calls: {arg: fn}
    returns: {value: {arg: self}}
  - names: ["torch.nn.Module.*parameters", "torch.nn.Module.*modules", "torch.nn.Module.*children", "torch.nn.Module.*buffers"]
    returns: {few: true}
  - names: [torch.nn.parallel.DistributedDataParallel]
    params: [module]
    returns: torch.nn.Module
  - names: [torch.nn.DataParallel, torch.distributed.fsdp.FullyShardedDataParallel]
    params: [module]
    returns: {type: torch.nn.Module, device: auto}
  - names: [torch.distributed.isend, torch.distributed.irecv, "torch.nn.init.*normal_", "torch.nn.init.*uniform_", torch.nn.init.orthogonal_]
    keeps: true
  - names: [torch.nn.Parameter]
    keeps: true
    returns: torch.Tensor
  - names: [torch.nn.ModuleList, torch.nn.Sequential, torch.nn.ModuleDict, torch.nn.ParameterList]
    returns: {type: torch.nn.Module, few: true}
  - names: [torch.nn.Linear]
    params: [in_features, out_features]
    returns: torch.nn.Module
  # These two have weights, which the patterns below would deny.
  - names: [torch.nn.PReLU, torch.nn.AdaptiveLogSoftmaxWithLoss]
    returns: torch.nn.Module
  - names: ["torch.nn.*Loss", "torch.nn.*Pool[123]d", "torch.nn.*ReLU*", "torch.nn.*ELU", "torch.nn.*Softmax", "torch.nn.*Sigmoid", "torch.nn.Dropout*", torch.nn.SiLU, torch.nn.Tanh, torch.nn.Softplus, torch.nn.Flatten, torch.nn.Identity, torch.nn.Upsample, torch.nn.CosineSimilarity, torch.nn.PairwiseDistance]
    returns: torch.nn.Weightless
  - names: ["torch.nn.[A-Z]*"]
    returns: torch.nn.Module
  - names: [torch.autocast, "torch.use_*"]
    returns: number
  - names: ["torch.[a-z]*", "torch.nn.functional.*", "torch.linalg.*", "torch.special.*"]
    returns: {type: torch.Tensor, device: {arg: device}}
