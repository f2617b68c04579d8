# Each epoch deserialises many small objects beside a large live heap.
# Run in bad/ or good/, on 2 CPUs (taskset -c 0,1). The anchors are lines of bad/.
command: julia train.jl
at: ["train.jl:6"]
needs: ["julia"]
