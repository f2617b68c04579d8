source: https://docs.nvidia.com/datacenter/cloud-native/container-toolkit/latest/docker-specialized.html
story: 'Under Docker''s stock runtime a container has no GPU without --gpus, so the script falls back to the CPU: 32 torch
  threads under a quota of 4.'
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: cpu
code: CPU004
at: ['run.sh:2', 'train.py:7']
demand: 32
budget: 4
needs: [docker-gpus-opt-in]
