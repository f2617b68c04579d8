framework: vLLM
source: vllm/engine/arg_utils.py, v1/executor/multiproc_executor.py and utils/torch_utils.py
tested: "0.36.0"
note: Each GPU's worker spins on a CPU, and keeps an explicit `OMP_NUM_THREADS`. The engine's core and the API servers are not counted.
programs:
  - names: [vllm serve, python -m vllm.entrypoints.openai.api_server, "image:vllm-openai"]
    config: --config
    ranks:
      const: 1
      times:
        - {key: [tensor-parallel-size, tp]}
        - {key: [pipeline-parallel-size, pp]}
        - {key: [data-parallel-size-local, dpl, data-parallel-size, dp]}
      at_most: {hardware: gpus, when: {distributed-executor-backend: ray}}
      over: {key: nnodes}
