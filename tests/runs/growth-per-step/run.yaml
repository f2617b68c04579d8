# Every step's scores are kept.
# Run in bad/ or good/, on 2 CPUs (taskset -c 0,1). The anchors are lines of bad/.
command: python train.py
at: ["train.py:9", "train.py:10"]
needs: ["numpy"]
