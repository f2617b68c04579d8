library: sklearn
distribution: scikit-learn
source: sklearn/model_selection, sklearn/ensemble and sklearn/utils/_openmp_helpers.pyx
tested: "1.9.1"
verified: true
loads: [openblas, sklearn]
aliases:
  sklearn.externals.joblib: joblib
  sklearn.utils.parallel: joblib
  sklearn.utils.parallel_backend: joblib.parallel_backend
calls:
  # Searches and wrappers fit copies of an estimator in joblib's processes.
  - names: [sklearn.model_selection.GridSearchCV, sklearn.model_selection.HalvingGridSearchCV]
    params: [estimator, param_grid]
    returns: sklearn.GridSearch
  - names: [sklearn.model_selection.RandomizedSearchCV, sklearn.model_selection.HalvingRandomSearchCV]
    params: [estimator, param_distributions]
    returns: sklearn.RandomSearch
  - names: [sklearn.GridSearch.fit]
    returns: &itself {value: {arg: self}}
    pool:
      <<: &processes
        kind: joblib
        count: [{arg: n_jobs}, 1]
        below_one: usable_cpus
        runs: {arg: estimator, method: fit, per: trial}
      overrides: {arg: param_grid}
      tasks: &folds [{arg: cv, key: n_splits}, {arg: cv}, 5]
      tasks_times: {arg: param_grid, combinations: true}
  - names: [sklearn.RandomSearch.fit]
    returns: *itself
    pool: {<<: *processes, overrides: {arg: param_distributions}, tasks: *folds, tasks_times: [{arg: n_iter}, {arg: n_candidates}, 10]}
  - names: [sklearn.model_selection.cross_val_score, sklearn.model_selection.cross_validate, sklearn.model_selection.cross_val_predict]
    params: [estimator, X, y]
    pool: {<<: *processes, tasks: *folds}
  - names: [sklearn.model_selection.learning_curve, sklearn.model_selection.validation_curve, sklearn.model_selection.permutation_test_score]
    params: [estimator, X, y]
    pool: *processes
  - names: [sklearn.inspection.permutation_importance]
    params: [estimator, X, y]
    pool: {<<: *processes, runs: {arg: estimator, method: predict, per: trial}}
  - names:
      - sklearn.multiclass.OneVsRestClassifier
      - sklearn.multiclass.OneVsOneClassifier
      - sklearn.multioutput.MultiOutputClassifier
      - sklearn.multioutput.MultiOutputRegressor
      - sklearn.feature_selection.RFECV
      - sklearn.feature_selection.SequentialFeatureSelector
      - sklearn.calibration.CalibratedClassifierCV
    params: [estimator]
    returns: sklearn.Wrapper
  - names: [sklearn.ensemble.BaggingClassifier, sklearn.ensemble.BaggingRegressor]
    params: [estimator, n_estimators]
    returns: sklearn.Wrapper
  - names: [sklearn.ensemble.BaggingClassifier.fit, sklearn.ensemble.BaggingRegressor.fit]
    returns: *itself
    pool: {<<: *processes, tasks: [{arg: n_estimators}, 10]}
  - names: [sklearn.calibration.CalibratedClassifierCV.fit, sklearn.feature_selection.RFECV.fit, sklearn.feature_selection.SequentialFeatureSelector.fit]
    returns: *itself
    pool: {<<: *processes, tasks: *folds}
  - names: [sklearn.Wrapper.fit]
    returns: *itself
    pool: *processes
  - names: [sklearn.ensemble.VotingClassifier, sklearn.ensemble.VotingRegressor, sklearn.ensemble.StackingClassifier, sklearn.ensemble.StackingRegressor]
    params: [estimators]
    returns: sklearn.Committee
  - names: [sklearn.Committee.fit]
    returns: *itself
    pool: {<<: *processes, runs: {arg: estimators, method: fit, per: trial}, tasks: {arg: estimators, length: true}}

  - names: [sklearn.pipeline.Pipeline]
    params: [steps]
  - names: [sklearn.pipeline.make_pipeline]
    params: [first, second, third, fourth, fifth]
    returns: sklearn.pipeline.Pipeline
  - names: [sklearn.pipeline.Pipeline.fit, sklearn.pipeline.Pipeline.fit_transform, sklearn.pipeline.Pipeline.fit_predict]
    returns: *itself
    calls:
      - {arg: steps, method: fit}
      - {arg: first, method: fit}
      - {arg: second, method: fit}
      - {arg: third, method: fit}
      - {arg: fourth, method: fit}
      - {arg: fifth, method: fit}

  # Forests build their trees on threads, so the data is not copied.
  - names: [sklearn.ensemble.RandomForestClassifier, sklearn.ensemble.RandomForestRegressor, sklearn.ensemble.ExtraTreesClassifier, sklearn.ensemble.ExtraTreesRegressor]
    params: [n_estimators]
    returns: sklearn.Forest
  - names: [sklearn.ensemble.IsolationForest]
    returns: sklearn.Forest
  - names: [sklearn.Forest.fit]
    returns: *itself
    pool: &threads
      kind: joblib_threads
      count: [{arg: n_jobs}, 1]
      below_one: usable_cpus
      tasks: [{arg: n_estimators}, 100]
      compute: {runtime: serial, fits: true}
  - names: [sklearn.Forest.predict*]
    pool: {<<: *threads, compute: serial}

  - names: [sklearn.metrics.pairwise_distances, sklearn.metrics.pairwise.pairwise_distances, sklearn.metrics.pairwise.pairwise_kernels]
    pool: {kind: joblib_threads, count: [{arg: n_jobs}, 1], below_one: usable_cpus, compute: serial}
    returns: numpy.ndarray

  - names: [sklearn.ensemble.HistGradientBoosting*, sklearn.cluster.KMeans, sklearn.cluster.MiniBatchKMeans, sklearn.cluster.BisectingKMeans, sklearn.manifold.TSNE]
    returns: sklearn.OpenMPEstimator
  - names: [sklearn.OpenMPEstimator.fit]
    compute: {runtime: sklearn, fits: true}
    returns: *itself
  - names: [sklearn.OpenMPEstimator.fit_*, sklearn.cluster.k_means]
    compute: {runtime: sklearn, fits: true}
    returns: numpy.ndarray
  - names: [sklearn.OpenMPEstimator.predict*, sklearn.OpenMPEstimator.partial_fit, sklearn.OpenMPEstimator.score]
    compute: sklearn
    returns: numpy.ndarray

  - names:
      - sklearn.decomposition.*PCA
      - sklearn.decomposition.TruncatedSVD
      - sklearn.decomposition.NMF
      - sklearn.decomposition.FastICA
      - sklearn.decomposition.FactorAnalysis
      - sklearn.cross_decomposition.*
      - sklearn.discriminant_analysis.*
      - sklearn.linear_model.LinearRegression
      - sklearn.linear_model.LogisticRegression*
      - sklearn.linear_model.Ridge*
      - sklearn.linear_model.BayesianRidge
      - sklearn.kernel_ridge.KernelRidge
      - sklearn.gaussian_process.GaussianProcess*
      - sklearn.mixture.*
      - sklearn.neural_network.MLP*
    returns: sklearn.BlasEstimator
  - names: [sklearn.BlasEstimator.fit]
    compute: {runtime: openblas, fits: true}
    returns: *itself
  - names: [sklearn.BlasEstimator.fit_*, sklearn.BlasEstimator.partial_fit, sklearn.BlasEstimator.transform, sklearn.utils.extmath.randomized_svd, sklearn.metrics.pairwise.cosine_similarity, sklearn.metrics.pairwise.euclidean_distances, sklearn.metrics.pairwise.*_kernel]
    compute: openblas
    returns: numpy.ndarray

  - names: [sklearn.svm.*, sklearn.tree.*Tree*, sklearn.ensemble.GradientBoosting*, sklearn.ensemble.AdaBoost*, sklearn.linear_model.SGD*, sklearn.naive_bayes.*]
    returns: sklearn.SerialEstimator
  - names: [sklearn.SerialEstimator.fit]
    compute: {runtime: serial, fits: true}
    returns: *itself

  - names: [sklearn.model_selection.KFold, sklearn.model_selection.StratifiedKFold, sklearn.model_selection.GroupKFold, sklearn.model_selection.StratifiedGroupKFold, sklearn.model_selection.TimeSeriesSplit, sklearn.model_selection.ShuffleSplit, sklearn.model_selection.StratifiedShuffleSplit]
    params: [n_splits]
    returns: sklearn.Folds
  - names: [sklearn.Folds.split]
    returns: {few: true}
  - names: ["sklearn.feature_extraction.text.*.fit_transform", "sklearn.feature_extraction.text.*.transform"]
    returns: scipy.sparse.Matrix
  - names: [sklearn.*.set_params]
    configures: true
    returns: {value: {arg: self}}
