source: https://github.com/kubeflow/training-operator
story: With no nprocPerNode, the operator sets PET_NPROC_PER_NODE=auto, so a bare torchrun starts one rank for each of
  the 8 GPUs, each with 24 loader workers, under a limit of 32 CPUs.
hardware: {physical_cores: 64, logical_cpus: 64, memory_gib: 512, gpus: 8}
family: cpu
code: CPU003
at: ['train.py:6', 'train.py:8', 'job.yaml:14', 'job.yaml:17']
needs: [kubeflow-default-nproc]
