# Torch gets the thread count of another machine, from a data file.
# Run in bad/ or good/, on 2 CPUs (taskset -c 0,1). The anchors are lines of bad/.
command: python train.py
at: ["train.py:5"]
needs: ["torch"]
