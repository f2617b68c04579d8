source: https://github.com/dmlc/xgboost/blob/master/python-package/xgboost/sklearn.py
story: With both given, the booster trains with nthread; n_jobs only sizes the building of the matrix. In a run of 3.2.0,
  n_jobs=1 with nthread=2 trained with 2 threads.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU002
at: ['fit_regions.py:9', 'fit_regions.py:10', 'fit_regions.py:15', 'fit_regions.py:16']
demand: 256
budget: 32
needs: [xgboost-alias-order]
