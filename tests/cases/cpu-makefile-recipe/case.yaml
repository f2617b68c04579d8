at:
- Makefile:2
- Makefile:6
- Makefile:7
- train.py:3
budget: 16
demand: 68
family: cpu
code: CPU003
hardware:
  gpus: 4
  logical_cpus: 16
  memory_gib: 512
  physical_cores: 16
