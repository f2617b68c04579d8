code: MEM009
name: killed-for-memory
severity: error
measured: true
summary: The kernel killed a process of a watched job for lack of memory.
explanation: |
  Such a process ends with nothing but "Killed". `perflint watch` reads the kill from the counter
  of the job's cgroup, and marks the lines that held most of the process's memory at the last
  look.

  Where growth or private copies explain the kill, their finding becomes an error instead.
quiet:
  - A SIGKILL from a user or a scheduler
  - A kill in the same cgroup while every process of the job lives on
examples:
  - language: python
    hardware: {physical_cores: 2, logical_cpus: 2, memory_gib: 16}
    faulty:
      train.py: |
        import numpy as np

        features = np.fromfile("features-40GB.bin", dtype=np.float32)
    fixed:
      train.py: |
        import numpy as np

        features = np.memmap("features-40GB.bin", dtype=np.float32, mode="r")
