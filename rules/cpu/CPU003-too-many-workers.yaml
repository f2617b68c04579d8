code: CPU003
name: too-many-workers
severity: error
summary: Loader or pool workers, over all ranks, outnumber the CPUs.
explanation: |
  A worker count is per process. Every rank starts its own loaders, and loaders that are read
  together add up. PyTorch warns only when one loader alone exceeds the affinity mask.

  Divide the CPUs by the ranks, and leave one for each trainer. Loader workers idle part of the
  time, so a job that is over only through them is reported above 1.25 times the budget. Where the
  fault is a scheduler's default of one CPU for each task, or fitting the allocation would leave a
  GPU under two workers while the node has CPUs to spare, the advice is to ask for more.

  An agent's environments make up its batch, so the advice never lowers their number. They are a
  note below twice the CPUs.

  No more workers are busy than there are tasks, and one worker takes a whole `chunksize`. A
  semaphore, or a loop that waits whenever N of its processes are alive, admits that many. Tasks of
  unknown number are taken to fill them. Subprocesses that asyncio gathers run together, and a Ray
  actor serves on `max_concurrency` threads unless it has an `async def`.
quiet:
  - Loaders that take turns
  - Counts that are divided by the number of ranks, or cut to the usable CPUs
  - Idle persistent workers, and workers that only wait
  - Environments that are stepped only now and then, as for evaluation
  - Work that follows a pool's tasks, unless it is in the loop that submits them or reads their results
  - Ray's actors and the servers of a pipe or a queue, which take turns with their parent
  - One or two lone processes in which no computation is seen, such as a logger
examples:
  - language: python
    hardware: {physical_cores: 2, logical_cpus: 2, memory_gib: 64}
    faulty:
      train.py: |
        import torch
        from torch.utils.data import DataLoader, Dataset


        class Noise(Dataset):
            def __len__(self):
                return 2000

            def __getitem__(self, index):
                return torch.randn(3, 64, 64).sort().values


        if __name__ == "__main__":
            torch.set_num_threads(1)
            for batch in DataLoader(Noise(), batch_size=16, num_workers=32):
                batch.mean()
    fixed:
      train.py: |
        import torch
        from torch.utils.data import DataLoader, Dataset


        class Noise(Dataset):
            def __len__(self):
                return 2000

            def __getitem__(self, index):
                return torch.randn(3, 64, 64).sort().values


        if __name__ == "__main__":
            torch.set_num_threads(1)
            for batch in DataLoader(Noise(), batch_size=16, num_workers=1):
                batch.mean()
evidence: |
  Python 3.11.7, torch 2.13.0+cpu: the faulty example takes 1.1 (1.0 to 1.2) times the time of the
  fixed one, 1.6 s against 1.4 s. Times are wall time after imports, as medians of 3 interleaved
  pairs. That is no clear gain. Its peak PSS is 2.6 times as large, 657 MB against 248 MB.

  Measured by `make evidence` on Linux, 2 cores, 25.3 GB.

  With 32 workers for each of 8 GPUs on 32 CPUs, training was reported to make 37 epochs in a day
  where 4 GPUs should make 75, and 4 workers cured it:
  https://github.com/facebookresearch/deit/issues/81
