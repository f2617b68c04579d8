at:
- job.sh:3
- p.py:4
- p.py:5
budget: 4
demand: 48
family: cpu
code: CPU004
hardware:
  gpus: 0
  logical_cpus: 48
  memory_gib: 512
  physical_cores: 48
