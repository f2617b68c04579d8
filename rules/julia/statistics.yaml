modules:
  [StatsBase, StatsFuns, LogExpFunctions, Distances, Distributions, NNlib, Optim, OrdinaryDiffEq,
   DifferentialEquations, SciMLBase, Optimization, DiffEqCallbacks, MultivariateStats, NLsolve,
   LsqFit, BlackBoxOptim, NMF, Agents]
source: >-
  the definitions in each package
tested: >-
  StatsBase 0.34, LogExpFunctions 1.0, Distances 0.10, Distributions 0.25, NNlib 0.9,
  MultivariateStats 0.10, NMF 1.0, Optim 2.2, NLsolve 5.0, LsqFit 1.0, BlackBoxOptim 0.6, SciMLBase
  3.49, ADTypes 1.23
calls:
  - names: [logsumexp, entropy, skewness, kurtosis, mad, iqr, geomean, harmmean, sem]
    returns: reduced
    reads: true
  - names:
      [euclidean, sqeuclidean, cityblock, chebyshev, cosine_dist, corr_dist, hamming, jaccard,
       kl_divergence, kldivergence, crossentropy, rmsd, msd]
    returns: number
    reads: true
    vectors: true
  - names: [Euclidean, SqEuclidean, Cityblock, Chebyshev, CosineDist, CorrDist, Hamming, Jaccard]
    returns: metric
  - names: [fit(PCA), fit(PPCA), fit(KernelPCA), fit(ICA), fit(CCA), fit(FactorAnalysis), llsq, nnmf]
    trains: true
    compute: julia-blas
  - {names: [logpdf, pdf, loglikelihood, softmax, logsoftmax, zscore, autocor, corspearman], reads: true}
  - {names: [softmax!], returns: first, writes: 0, arrays: 0, reads: true}
  - {names: [Weights, weights, ProbabilityWeights, pweights], returns: view}
  - {names: [sample, wsample], returns: drawn, reads: true, changes: true}
  - {names: [optimize, nlsolve, curve_fit, bboptimize], calls: solver, heavy: a solver's run}
  - {names: [OnceDifferentiable, only_fg!], calls: solver}
  - {names: [ODEProblem, SDEProblem], calls: integrator, returns: problem, hooks: callback}
  - names: [ODEFunction, NonlinearProblem, OptimizationFunction, OptimizationProblem]
    calls: solver
    returns: problem
  - {names: [EnsembleProblem], hooks: [prob_func, output_func], returns: problem}
  - {names: [solve], hooks: [callback, cb], heavy: a solver's run}
  - {names: [Optim.Options], hooks: [callback, cb]}
  - {names: [StandardABM], hooks: [agent_step!, model_step!]}
  - {names: [remake], hooks: callback, returns: problem}
  - {names: [EnsembleThreads], returns: threads}
  - names: [AutoForwardDiff, AutoZygote, AutoReverseDiff, AutoEnzyme, AutoTracker, AutoMooncake]
    returns: autodiff
