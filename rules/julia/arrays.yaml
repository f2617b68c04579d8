# Arrays that do not live on the host's heap.
modules: [StaticArrays, CUDA]
source: >-
  the definitions in each package
tested: >-
  StaticArrays 1.9, CUDA 6.3, GPUArrays 11.5
has_static_arrays: [StaticArrays, StaticArraysCore, GeometryBasics]
static_arrays:
  [SVector, SMatrix, SArray, MVector, MMatrix, MArray, SA, SA_F32, SA_F64, StaticArray,
   StaticVector, StaticMatrix, FieldVector, CuArray, CuVector, CuMatrix, AnyCuArray, AnyCuVector,
   AnyCuMatrix, AbstractGPUArray, AbstractGPUVector, AbstractGPUMatrix, AnyGPUArray, AnyGPUVector,
   AnyGPUMatrix, CartesianIndex]
macros:
  static: [SVector, SMatrix, SArray, MVector, MMatrix, MArray]
calls:
  - names: [gpu, cu, gpu_device, get_device, CUDA.zeros, CUDA.ones, CUDA.fill, CUDA.rand, CUDA.randn]
    returns: static
    to_gpu: true
  - {names: [CuIterator], returns: batches, to_gpu: true}
  - names: [CUDA.reclaim]
    collect: device-cache
    remedy: remove it, or run it once an epoch; `CUDA.@time` shows what each step spends on memory
