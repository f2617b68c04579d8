code: GC001
name: buffer-per-iteration
severity: warning
summary: A buffer that could be reused is allocated on each pass of a hot loop.
explanation: |
  From about 32 MB the allocator maps fresh pages for every request, and the kernel must clear
  each one again. That is allocator cost: CPython's collector does not track arrays. NumPy asks
  for huge pages, which usually hide it, so there it is a note. In Julia an array of any size
  feeds the collector, and inside `@threads` each collection stops every thread. One that is
  small, or of unknown size, is a note beside a solver, a plot or a file in the same pass.

  Allocate once above the loop, or once for each thread, and refill in place. In Julia, confirm
  with `@time`, `@allocated` or AllocCheck.jl.
quiet:
  - Small tensors, and results of arithmetic in Python
  - Buffers that are kept beyond the pass, and values that must be fresh
  - One scratch buffer for each thread or chunk
  - Static arrays, and tensors made under `with torch.device("cuda")`
  - Buffers that require a gradient, that a pool's task reads, or that the next pass reads
examples:
  - language: python
    hardware: {physical_cores: 8, logical_cpus: 8, memory_gib: 32}
    faulty:
      sample.py: |
        import torch

        signal = torch.ones(4096, 4096)
        total = 0.0
        for step in range(200):
            scratch = torch.zeros(4096, 4096)
            scratch.add_(signal)
            total += scratch.sum().item()
        print(total)
    fixed:
      sample.py: |
        import torch

        signal = torch.ones(4096, 4096)
        scratch = torch.zeros(4096, 4096)
        total = 0.0
        for step in range(200):
            scratch.zero_()
            scratch.add_(signal)
            total += scratch.sum().item()
        print(total)
  - language: julia
    hardware: {physical_cores: 8, logical_cpus: 8, memory_gib: 32}
    faulty:
      stages.jl: |
        function main()
            total = 0.0
            for stage in 1:2000
                scratch = zeros(131_072)
                scratch .+= stage
                total += sum(scratch)
            end
            return total
        end

        println(main())
    fixed:
      stages.jl: |
        function main()
            total = 0.0
            scratch = zeros(131_072)
            for stage in 1:2000
                fill!(scratch, 0.0)
                scratch .+= stage
                total += sum(scratch)
            end
            return total
        end

        println(main())
evidence: |
  Python 3.11.7, torch 2.13.0+cpu: the faulty example takes 4.1 (3.8 to 4.2) times the time of the
  fixed one, 6.7 s against 1.7 s, with the same output. Times are wall time after imports, as
  medians of 3 interleaved pairs. The loop makes 100 passes in place of 200. Both are held to 1 CPU.

  Julia 1.12.5: the faulty example takes 107 times the allocation of the fixed one, 2.1 GB against
  19.9 MB, with the same output. These are all the bytes allocated in one run of each, compilation
  included.

  Measured by `make evidence` on Linux, 2 cores, 25.3 GB.
