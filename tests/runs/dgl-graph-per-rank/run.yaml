# Each forked rank builds its own index of the graph when it first samples from it.
# Run in bad/ or good/, on 2 CPUs (taskset -c 0,1). The anchors are lines of bad/.
command: python train.py
at: ["train.py:14"]
needs: ["torch", "dgl"]
