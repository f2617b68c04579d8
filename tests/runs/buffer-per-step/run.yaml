# A 120 MB grid, whose size is in a data file, is allocated on every step.
# Run in bad/ or good/, on 2 CPUs (taskset -c 0,1). The anchors are lines of bad/.
command: python train.py
at: ["train.py:9"]
needs: ["numpy"]
