source: https://github.com/microsoft/LightGBM/blob/master/python-package/lightgbm/basic.py
story: Among the aliases in a parameter dictionary n_jobs comes first, not last. In a run of 4.7.0, n_jobs=6 with nthread=3
  trained with 6 threads.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU002
at: ['fit_regions.py:6', 'fit_regions.py:11', 'fit_regions.py:15', 'fit_regions.py:16']
demand: 256
budget: 32
needs: [lightgbm-alias-order]
