modules:
  [Flux, Zygote, Optimise, Optimisers, MLUtils, MLDatasets, Losses, Lux, Training, Enzyme, Tracker,
   DifferentiationInterface, DecisionTree, EvoTrees, XGBoost, GLM, Clustering, MLJ, Functors]
source: >-
  the definitions in each package, and Flux's model zoo; @epochs is of Flux 0.13, and fit_evotree of
  EvoTrees 0.16
tested: >-
  Flux 0.16, Zygote 0.7, Optimisers 0.4, Functors 0.5, MLUtils 0.4, MLDatasets 0.7, Lux 1.31, Enzyme
  0.13, DifferentiationInterface 0.7, ForwardDiff 1.4, ReverseDiff 1.16, DecisionTree 0.12, EvoTrees
  0.19, XGBoost 2.5, GLM 2.0, Clustering 0.15, MLJBase 1.14, LIBSVM 0.8
differentiates: [Flux, Zygote, Lux, Tracker, ChainRulesCore, NNlib, ReverseDiff]
layer_fields: [weight, bias]
macros:
  transparent: [with_kw, with_kw_noshow, showprogress, progress, withprogress, timeit,
    timeit_debug, epochs, animate, gif, suppress, suppress_out, suppress_err,
    range, annotate, muladd, concrete, reset]
  inert: [functor, layer, non_differentiable, forward, reexport]
calls:
  - {names: [gradient], calls: step, gives: gradients, compute: julia-blas}
  - {names: [withgradient], calls: step, gives: value-and-gradients, compute: julia-blas}
  - {names: [pullback, jacobian, hessian], calls: step, compute: julia-blas}
  - names:
      [single_train_step, single_train_step!, compute_gradients, value_and_gradient,
       value_and_gradient!, value_and_pullback, gradient!, autodiff]
    calls: step
    backend: true
    compute: julia-blas
  - {names: [ForwardDiff.gradient, ReverseDiff.gradient], calls: step, gives: gradient}
  - {names: [ForwardDiff.jacobian, rrule_via_ad], calls: step}
  - {names: [train!], calls: fit, compute: julia-blas, trains: true}
  - {names: [update!], writes: [0, 1]}
  - {names: [DataLoader, Data.DataLoader, eachobs, BatchView], returns: batches, trains: true}
  - names: [zeros32, ones32]
    allocates: shape
    width: 4
    remedy: allocate `{name}` once before the loop and reset it on each pass with `fill!`
  - {names: [rand32, randn32], allocates: random, width: 4, changes: true}
  - {names: [trainable, kfolds], returns: few}
  - {names: [params, trainables], returns: parameters}
  - names:
      [glorot_uniform, glorot_normal, kaiming_uniform, kaiming_normal, truncated_normal, orthogonal,
       ComponentArray, ComponentVector, ComponentArrays.ComponentArray]
    returns: array
  - {names: [Chain, Dense, Conv, RNN, LSTM, GRU, ConvTranspose, Embedding, MultiHeadAttention], returns: network}
  - {names: [cpu, f32, f64], returns: first}
  - {names: [fit, fit!, machine, build_tree, svmtrain], trains: true}
  - {names: [kmeans], trains: true, compute: julia-blas}
  - {names: [Lux.apply, LuxCore.apply], forward: true, compute: julia-blas}
  - {names: [destructure], returns: flattened}
  - {names: [fmap], calls: leaves}
  - {names: [mapobs], calls: lazily}
  - {names: [xgboost], trains: true, compute: xgboost, threads_from: nthread}
  - {names: [lm, glm], trains: true, compute: julia-blas}
  - {names: [build_forest, nfoldCV_forest, fit_evotree, EvoTrees.fit], trains: true, threaded: true}
  - {names: [ProgressBar, tqdm], returns: first}
  - names: [MNIST, FashionMNIST, EMNIST, CIFAR10, CIFAR100, SVHN2]
    load:
      kind: dataset
      remedy: load it once in the main process and put its features in a `SharedArray`
