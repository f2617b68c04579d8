source: https://github.com/ericproffitt/TopicModelsVB.jl
story: The package keeps an old copy of one model. Nothing includes or runs it, so its
  loops cost nothing.
hardware: {physical_cores: 8, logical_cpus: 16, memory_gib: 64, gpus: 1}
family: gc
needs: [include-graph]
