# The parts that libraries play in the Python tracer, which itself names none. Each name has its
# model in libraries/, and each runtime in runtimes.yaml.
types: {array: numpy.ndarray, tensor: torch.Tensor, frame: pandas.DataFrame}
sparse_matrix: scipy.sparse.Matrix
device: torch.device
loader: torch.utils.data.DataLoader
in_memory_dataset: torch.utils.data.TensorDataset
array_runtime: openblas
tensor_runtime: torch
tensor_package: torch
dtype_packages: [torch, numpy]
arithmetic_packages: [numpy, torch, scipy, math, builtins]
arrow_types: [pyarrow, "[pyarrow]", ArrowDtype]
launcher: torchrun

network:
  type: torch.nn.Module
  weightless: torch.nn.Weightless
  parameter: torch.nn.Parameter
  linear: torch.nn.Linear
  chain: torch.nn.Sequential
  containers: [torch.nn.Module, torch.nn.Sequential, torch.nn.ModuleList, torch.nn.ModuleDict]

graphs_pickled_whole: {dgl: "<0.8"}
single_precision_loads: {transformers: "<5"}

customary_names: {np: numpy, pd: pandas, tf: tensorflow}
compilers: {jax: [jit, pmap], numba: [jit, njit]}

sharing_remedies:
  array: hold it in a torch tensor, which is shared, or pass its path and map the file
  memory map: "pass the path and open the map in the worker: a map is pickled whole"
  graph: >-
    call `graph.shared_memory(name)` in the parent, and attach to it in each rank with
    `dgl.hetero_from_shared_memory(name)`
mapping_remedy: map the file with numpy.memmap, or read only this process's share
records_remedy: >-
  keep the records in NumPy arrays, an Arrow table or one serialised buffer with offsets, and
  decode one at a time
