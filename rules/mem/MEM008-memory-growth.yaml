code: MEM008
name: memory-growth
severity: error
measured: true
summary: A watched process's memory keeps growing from step to step.
explanation: |
  `perflint watch` takes the least anonymous memory in each quarter of the run, after imports and
  from the first step on. When each of those floors is at least 25 MB above the last, and the rise
  has not stopped by the end, something is kept from every step.

  The finding gives the time until the memory runs out at that rate, and the line that allocates
  what is kept. It is a note if that is over a week away, and an error if the kernel killed the
  process. A cache that is still filling looks the same, so watch until it should be full.
quiet:
  - A load that ends, and buffers that are freed again
  - Growth of the page cache, as from a mapped file
examples:
  - language: python
    hardware: {physical_cores: 2, logical_cpus: 2, memory_gib: 16}
    faulty:
      train.py: |
        import time

        history = []
        for step in range(100):
            scores = b"\1" * 3_000_000
            history.append(scores)
            time.sleep(0.04)
    fixed:
      train.py: |
        import time

        history = []
        for step in range(100):
            scores = b"\1" * 3_000_000
            history.append(scores[0])
            time.sleep(0.04)
