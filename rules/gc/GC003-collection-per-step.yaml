code: GC003
name: collection-per-step
severity: warning
summary: A full collection, or the emptying of a GPU's cache, runs on every step.
explanation: |
  A full collection walks every live object, however little garbage there is, and a process that
  has imported a framework holds hundreds of thousands. Emptying the GPU's cache waits for the
  device, and hands back memory that the next step must ask for again. Where ranks keep in step,
  all wait for the slowest pause.

  Remove the call, or run it once an epoch. It is a note where each pass does ten times as much
  other work, as a whole sampler does, or where nothing shows that the loop is long.
quiet:
  - Calls once an epoch, behind a modulo guard or in an exception handler
  - A call that has a test of its own, unless that only asks for the device
  - Loops that take no training step, and that wait for `input()` or another program on each pass
  - Loops that hand a loader, or an epoch of training, to a library
  - Young-generation collections, and collections after `gc.freeze()`
  - One collection for each trial, or for each of a pool's tasks if they are few or each fits a model
  - One collection for each shard of records, which gives only a note
examples:
  - language: python
    hardware: {physical_cores: 8, logical_cpus: 8, memory_gib: 32}
    faulty:
      train.py: |
        import gc

        import torch

        model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.ReLU(), torch.nn.Linear(256, 1))
        inputs = torch.randn(128, 256)
        for step in range(200):
            model(inputs).sum().backward()
            gc.collect()
    fixed:
      train.py: |
        import torch

        model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.ReLU(), torch.nn.Linear(256, 1))
        inputs = torch.randn(128, 256)
        for step in range(200):
            model(inputs).sum().backward()
  - language: julia
    hardware: {physical_cores: 8, logical_cpus: 8, memory_gib: 32}
    faulty:
      train.jl: |
        function main()
            weights = zeros(1000)
            for step in 1:200
                weights .+= step
                GC.gc()
            end
            return sum(weights)
        end

        println(main())
    fixed:
      train.jl: |
        function main()
            weights = zeros(1000)
            for step in 1:200
                weights .+= step
            end
            return sum(weights)
        end

        println(main())
evidence: |
  Python 3.11.7, torch 2.13.0+cpu: the faulty example takes 79 (72 to 96) times the time of the
  fixed one, 8.1 s against 0.095 s. Times are wall time after imports, as medians of 3 interleaved
  pairs. The loop makes 100 passes in place of 200. Both are held to 1 CPU.

  Julia 1.12.5: the faulty example takes 58 (58 to 59) times the time of the fixed one, 11 s against
  0.18 s, with the same output. Times are wall time with compilation, as medians of 3 interleaved
  pairs. The loop makes 100 passes in place of 200.

  Measured by `make evidence` on Linux, 2 cores, 25.3 GB.

  On a GPU, 250 steps were reported to take 65 s with `empty_cache()` on each step, and 50 s with it
  on every tenth: https://github.com/huggingface/peft/pull/2894
