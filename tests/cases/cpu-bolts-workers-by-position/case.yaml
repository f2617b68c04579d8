source: https://github.com/Lightning-Universe/lightning-bolts
story: num_workers is the data module's third parameter, so this starts 128 loader workers on 32 cores.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: cpu
code: CPU003
at: ['train.py:5', 'train.py:6']
needs: [parameter-order]
