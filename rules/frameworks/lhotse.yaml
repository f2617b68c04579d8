framework: lhotse
source: lhotse/bin/modes/features.py and recipes/
tested: "1.33.0"
note: Its calls in the project's code are traced, through its library model. There an `executor` is taken to have `num_jobs` workers on this machine.
programs:
  - names: [lhotse prepare, lhotse feat extract, lhotse feat extract-cuts]
    pools: {label: lhotse, count: {flag: [--num-jobs, -j]}}
  - names: lhotse feat extract-cuts-batch
    loader: [{flag: [--num-jobs, -j]}, 4]
