library: lightgbm
source: lightgbm/sklearn.py, basic.py and include/LightGBM/config.h
tested: "4.7.0"
verified: true
loads: [openblas, openmp]
aliases:
  lightgbm.sklearn: lightgbm
calls:
  - names: [lightgbm.LGBM*]
    returns: lightgbm.Estimator
  # From 4.0 the estimators count the CPUs themselves, and so ignore OMP_NUM_THREADS.
  - names: [lightgbm.Estimator.fit]
    versions: ">=4"
    returns: &itself {value: {arg: self}}
    compute: &estimator
      runtime: lightgbm
      threads: [{arg: num_threads, rival: true}, {arg: n_jobs}]
      # An estimator always holds `n_jobs`, which outranks these even as None.
      ignores: [nthread, nthreads, num_thread]
      below_one: usable_cpus
      runtime_at_zero: openmp
      on_gpu: [{arg: device, among: [cuda, gpu]}, {arg: device_type, among: [cuda, gpu]}]
      fits: true
  - names: [lightgbm.Estimator.predict*]
    versions: ">=4"
    compute:
      <<: *estimator
      # Any alias that is given to the call beats those of the constructor.
      threads:
        - {arg: num_threads, own: true, rival: true}
        - {arg: n_jobs, own: true, rival: true}
        - {arg: nthread, own: true, rival: true}
        - {arg: nthreads, own: true, rival: true}
        - {arg: num_thread, own: true, rival: true}
        - {arg: num_threads, rival: true}
        - {arg: n_jobs}
      fits: false
    returns: numpy.ndarray
  - names: [lightgbm.Estimator.fit]
    returns: *itself
    compute:
      <<: *estimator
      runtime: openmp
      threads: [{arg: num_threads, rival: true}, {arg: n_jobs}, {arg: nthread}, {arg: nthreads}, {arg: num_thread}]
      ignores: []
      below_one: ""
  - names: [lightgbm.train, lightgbm.cv]
    params: [params, train_set]
    returns: lightgbm.Booster
    compute:
      runtime: openmp
      threads:
        - {arg: params, key: num_threads}
        - {arg: params, key: n_jobs}
        - {arg: params, key: nthread}
        - {arg: params, key: nthreads}
        - {arg: params, key: num_thread}
      on_gpu: [{arg: params, key: device, among: [cuda, gpu]}, {arg: params, key: device_type, among: [cuda, gpu]}]
      fits: true
  - names: [lightgbm.Booster.predict]
    compute:
      runtime: openmp
      threads:
        - {arg: num_threads, own: true}
        - {arg: n_jobs, own: true}
        - {arg: nthread, own: true}
        - {arg: nthreads, own: true}
        - {arg: num_thread, own: true}
    returns: numpy.ndarray
  - names: [lightgbm.Estimator.set_params]
    configures: true
    returns: {value: {arg: self}}
