library: xgboost
source: src/common/threading_utils.cc and xgboost/sklearn.py
tested: "3.2.0"
verified: true
loads: [openblas, xgboost]
aliases:
  xgboost.sklearn: xgboost
calls:
  - names: [xgboost.XGB*]
    returns: xgboost.Estimator
  # From 2.1.2 a count is cut to OMP_NUM_THREADS and the mask.
  - names: [xgboost.Estimator.fit]
    returns: {value: {arg: self}}
    compute: &estimator
      runtime: xgboost
      threads: [{arg: nthread, rival: true}, {arg: n_jobs}]
      ignores: [nthreads, num_threads]
      clamp: quota
      cut_in_versions: ">=2.1.2"
      on_gpu: [{arg: device, among: [cuda, gpu]}, {arg: tree_method, among: gpu}]
      fits: true
  - names: [xgboost.Estimator.predict*, xgboost.Estimator.score]
    compute: {<<: *estimator, fits: false}
    returns: numpy.ndarray
  - names: [xgboost.train, xgboost.cv]
    params: [params, dtrain]
    returns: xgboost.Booster
    compute: &booster
      runtime: xgboost
      threads: [{arg: params, key: nthread}, {arg: params, key: n_jobs}]
      clamp: quota
      cut_in_versions: ">=2.1.2"
      on_gpu: [{arg: params, key: device, among: [cuda, gpu]}, {arg: params, key: tree_method, among: gpu}]
      fits: true
  - names: [xgboost.Booster]
    params: [params]
  - names: [xgboost.Booster.predict, xgboost.Booster.inplace_predict]
    compute: {<<: *booster, fits: false}
    returns: numpy.ndarray
  - names: [xgboost.Booster.set_param]
    params: [params]
    configures: true
  - names: [xgboost.Estimator.set_params]
    configures: true
    returns: {value: {arg: self}}
  - names: [xgboost.set_config, xgboost.config_context]
    set_threads: {runtimes: xgboost, count: {arg: nthread}, optional: true}
