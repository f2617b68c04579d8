story: A Compose service takes its settings from an anchor that leaves /dev/shm at its default.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: mem
code: MEM006
at: ['docker-compose.yml:5', 'docker-compose.yml:6', 'docker-compose.yml:7', 'Dockerfile:4', 'train.py:8']
