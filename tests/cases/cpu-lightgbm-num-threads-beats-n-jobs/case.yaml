source: https://github.com/microsoft/LightGBM/blob/master/python-package/lightgbm/sklearn.py
story: num_threads is the main name and beats n_jobs. In runs of 4.7.0, n_jobs=1 with num_threads=6 trained with 6 threads,
  and n_jobs=-1 with num_threads=3 with 3.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU002
at: ['fit_regions.py:9', 'fit_regions.py:10', 'fit_regions.py:15', 'fit_regions.py:16']
demand: 256
budget: 32
needs: [lightgbm-alias-order]
