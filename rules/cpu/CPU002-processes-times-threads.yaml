code: CPU002
name: processes-times-threads
severity: error
summary: Concurrent processes or threads, times their native pools, exceed the usable vCPUs.
explanation: |
  A native library sizes its pool as if its process had the machine to itself. Start several such
  processes and the threads multiply, although no number in the source is too large: a limit is
  missing.

  Give each process its share of the cores, through a control that the busy library obeys.
  `torch.set_num_threads` does nothing for NumPy, and `OMP_NUM_THREADS` does nothing for OpenCV. A
  pool's default counts only in a process that computes on it; a count that you set is taken as
  meant to be used.

  Threads do not multiply a pool that their whole process shares: those of TensorFlow, XLA, Arrow,
  Polars, OpenCV, numexpr, ITK and tokenizers. The pools of ONNX Runtime, OpenVINO, CTranslate2 and
  DuckDB belong to a session, model or database, and multiply only where each thread has its own.
quiet:
  - Stages that run one after another, and branches that exclude each other
  - Threads that wait for the network or the disk
  - Launchers and pools that limit their own workers, such as torchrun and joblib's default backend
  - A library that a worker uses only in passing, as for one read or one resize beside a fit
  - Calls too small to share out, such as a resize to 256 by 256 or a tokenizer given one text
  - A resize, a colour conversion or a matrix product on a sample of unknown size, which gives only a note
  - A trainer whose model is on a GPU
  - Work under a lock or a file lock, and workers that hold one of a queue's few tokens
  - Work that the first rank does for all, under `main_process_first` or between barriers, and its repeat from a cache
  - Limits that a library sets on import, or that an earlier task left in the worker
  - Products of integer arrays, which NumPy does on one thread, and numba's kernels under `NUMBA_DISABLE_JIT`
examples:
  - language: python
    hardware: {physical_cores: 2, logical_cpus: 2, memory_gib: 64}
    faulty:
      train.py: |
        import torch
        import torch.multiprocessing as mp


        def train(rank):
            model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.Linear(256, 1))
            inputs = torch.randn(128, 256)
            for step in range(2000):
                model(inputs).sum().backward()


        if __name__ == "__main__":
            mp.spawn(train, nprocs=2)
    fixed:
      train.py: |
        import torch
        import torch.multiprocessing as mp


        def train(rank):
            torch.set_num_threads(1)
            model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.Linear(256, 1))
            inputs = torch.randn(128, 256)
            for step in range(2000):
                model(inputs).sum().backward()


        if __name__ == "__main__":
            mp.spawn(train, nprocs=2)
  - language: julia
    hardware: {physical_cores: 2, logical_cpus: 2, memory_gib: 64}
    faulty:
      run.sh: |
        julia --threads=2 fit.jl
      fit.jl: |
        using LinearAlgebra

        BLAS.set_num_threads(2)

        function work!(C, A)
            for step in 1:2000
                mul!(C, A, A)
            end
        end

        results = [zeros(128, 128), zeros(128, 128)]
        Threads.@threads for lane in 1:Threads.nthreads()
            work!(results[lane], ones(128, 128))
        end
        println(sum(sum, results))
    fixed:
      fit.jl: |
        using LinearAlgebra

        BLAS.set_num_threads(1)

        function work!(C, A)
            for step in 1:2000
                mul!(C, A, A)
            end
        end

        results = [zeros(128, 128), zeros(128, 128)]
        Threads.@threads for lane in 1:Threads.nthreads()
            work!(results[lane], ones(128, 128))
        end
        println(sum(sum, results))
evidence: |
  Python 3.11.7, torch 2.13.0+cpu: the faulty example takes 11 (1.5 to 15) times the time of the
  fixed one, 15 s against 1.4 s. Times are wall time after imports, as medians of 3 interleaved
  pairs. The loop makes 500 passes in place of 2000.

  Julia 1.12.5: the faulty example takes 1.1 (0.84 to 1.2) times the time of the fixed one, 1.7 s
  against 1.6 s, with the same output. Times are wall time with compilation, as medians of 3
  interleaved pairs. That is no clear gain.

  Measured by `make evidence` on Linux, 2 cores, 25.3 GB.

  With OpenCV's pool in each of 32 loader workers on 64 cores, training was reported to be about
  four times slower: https://github.com/open-mmlab/mmdetection/pull/6867
