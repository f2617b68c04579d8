library: billiard
source: billiard/context.py and pool.py, a fork of multiprocessing
tested: "4.3.2"
aliases:
  billiard: multiprocessing
covers: [workers]
