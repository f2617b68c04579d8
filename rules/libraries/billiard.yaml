library: billiard
source: none needed, as it is a fork of multiprocessing with the same interface
tested: "4.3.2"
aliases:
  billiard: multiprocessing
covers: [workers]
