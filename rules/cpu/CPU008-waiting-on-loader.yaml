code: CPU008
name: waiting-on-loader
severity: warning
measured: true
summary: A watched trainer spends a quarter or more of its loop waiting for batches.
explanation: |
  `perflint watch` times each call for the next batch of a torch `DataLoader`, and leaves out the
  first of each pass. While the trainer waits, its GPU and its threads do nothing.

  More workers hide a slow store, and use idle CPUs for decoding. The finding is a note when they
  are unlikely to help: no CPU is free, or the wait is under 2 ms for each batch, which is about
  what a worker takes to hand one over. `perflint tune` measures the best count.

  A GPU runs behind the Python code, so it may still be busy for part of the wait.
quiet:
  - The first batch of each pass
  - A short pass, such as validation, beside a long one that does not wait
examples:
  - language: python
    hardware: {physical_cores: 2, logical_cpus: 2, memory_gib: 16}
    faulty:
      train.py: |
        import time

        import torch


        class Remote(torch.utils.data.Dataset):
            def __len__(self):
                return 40

            def __getitem__(self, index):
                time.sleep(0.05)  # a slow store
                return torch.zeros(8)


        for batch in torch.utils.data.DataLoader(Remote(), num_workers=0):
            time.sleep(0.05)  # a step on a GPU
    fixed:
      train.py: |
        import time

        import torch


        class Remote(torch.utils.data.Dataset):
            def __len__(self):
                return 40

            def __getitem__(self, index):
                time.sleep(0.05)  # a slow store
                return torch.zeros(8)


        for batch in torch.utils.data.DataLoader(Remote(), num_workers=2):
            time.sleep(0.05)  # a step on a GPU
