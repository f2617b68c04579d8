at:
- Procfile:1
- app.py:8
budget: 16
demand: 64
family: cpu
code: CPU002
hardware:
  gpus: 0
  logical_cpus: 16
  memory_gib: 512
  physical_cores: 16
