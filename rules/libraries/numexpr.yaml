library: numexpr
source: numexpr/utils.py
tested: "2.14.2"
verified: true
loads: [openblas, numexpr]
aliases:
  numexpr.utils: numexpr
calls:
  - names: [numexpr.set_num_threads]
    params: [nthreads]
    set_threads: {runtimes: numexpr, count: {arg: nthreads}}
  - names: [numexpr.get_num_threads]
    returns: {threads_of: numexpr}
  - names: [numexpr.evaluate, numexpr.re_evaluate]
    compute: numexpr
    returns: numpy.ndarray
