library: mmengine
source: mmengine/dist/utils.py
tested: "0.11.0rc3"
covers: [ranks]
calls:
  - names: [mmengine.dist.get_rank, mmengine.dist.get_local_rank]
    returns: {rank: true}
  - names: [mmengine.dist.get_dist_info]
    returns: {rank: true, first_of: 2}
  - names: [mmengine.dist.barrier]
    barrier: true
