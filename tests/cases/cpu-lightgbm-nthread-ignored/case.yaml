source: https://github.com/microsoft/LightGBM/blob/master/python-package/lightgbm/sklearn.py
story: LightGBM's estimators always hold n_jobs, which outranks the aliases nthread, nthreads and num_thread even when
  it is None. So nthread=4 does nothing, and each of 8 workers takes all 32 cores. In a run of 4.7.0 on 2 cores, nthread=5
  trained with 2 threads.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU005
at: ['fit_regions.py:9', 'fit_regions.py:10', 'fit_regions.py:15', 'fit_regions.py:16']
demand: 256
budget: 32
needs: [lightgbm-alias-order]
