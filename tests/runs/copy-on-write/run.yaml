# Forked workers read a list of a million strings, and so copy its pages.
# Run in bad/ or good/, on 2 CPUs (taskset -c 0,1). The anchors are lines of bad/.
command: python train.py
at: ["train.py:8", "train.py:18"]
needs: ["numpy"]
