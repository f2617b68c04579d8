source: https://github.com/huggingface/transformers/blob/main/src/transformers/training_args.py
story: use_cpu=True keeps the Trainer on the CPU although the machine has a GPU, so four runs take 32 threads each.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: cpu
code: CPU002
at: ['finetune.py:7', 'run.sh:1', 'run.sh:2']
demand: 128
budget: 32
needs: [trainer-use-cpu]
