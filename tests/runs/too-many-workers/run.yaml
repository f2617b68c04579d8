# A pool has a worker for every shard that a data file lists.
# Run in bad/ or good/, on 2 CPUs (taskset -c 0,1). The anchors are lines of bad/.
command: python train.py
at: ["train.py:11"]
needs: []
