library: numpy
source: numpy.org/doc/stable; the wheels link OpenBLAS
tested: "2.4.6"
verified: true
loads: [openblas]
calls:
  - names: [numpy.zeros, numpy.ones, numpy.empty]
    params: [shape, dtype]
    allocate: {kind: array, shape: {arg: shape}, dtype: {arg: dtype}}
  - names: [numpy.full]
    params: [shape, fill_value, dtype]
    allocate: {kind: array, shape: {arg: shape}, dtype: {arg: dtype}}
  - names: [numpy.zeros_like, numpy.ones_like]
    params: [a, dtype]
    allocate: {kind: array, like: {arg: a}, dtype: {arg: dtype}}
  - names: [numpy.empty_like]
    params: [prototype, dtype]
    allocate: {kind: array, like: {arg: prototype}, dtype: {arg: dtype}}
  - names: [numpy.eye]
    params: [N]
    allocate: {kind: array, shape: {arg: N}, square: true, fresh: true}
  - names: [numpy.identity]
    params: [n]
    allocate: {kind: array, shape: {arg: n}, square: true, fresh: true}
  - names: [numpy.arange]
    allocate: {kind: array, counts_up: true, dtype: {arg: dtype}}
  - names: [numpy.random.rand, numpy.random.randn]
    params: [d0]
    allocate: {kind: array, shape: {arg: d0}, variadic: true, fresh: true}
  - names: [numpy.random.permutation, numpy.random.Generator.permutation]
    params: [x]
    allocate: {kind: array, shape: {arg: x}, fresh: true}
  - names: [numpy.random.random, numpy.random.Generator.random, numpy.random.Generator.standard_normal]
    params: [size, dtype]
    allocate: {kind: array, shape: {arg: size}, dtype: {arg: dtype}, fresh: true}
  - names: [numpy.random.normal, numpy.random.Generator.normal]
    params: [loc, scale, size]
    allocate: {kind: array, shape: {arg: size}, fresh: true}
  - names: [numpy.random.uniform, numpy.random.randint, numpy.random.Generator.uniform, numpy.random.Generator.integers]
    params: [low, high, size, dtype]
    allocate: {kind: array, shape: {arg: size}, dtype: {arg: dtype}, fresh: true}
  - names: [numpy.random.default_rng, numpy.random.RandomState]
    returns: numpy.random.Generator

  - names: [numpy.load]
    params: [file, mmap_mode]
    load: {kind: array, path: {arg: file}, mapped_if: mmap_mode, remedy: 'pass mmap_mode="r", so that all processes share one copy'}
  - names: [numpy.memmap, numpy.lib.format.open_memmap]
    params: [filename]
    load: {kind: array, path: {arg: filename}, mapped: true}
  - names: [numpy.fromfile]
    params: [file, dtype, count]
    load: {kind: array, path: {arg: file}, partial_if: count, remedy: 'open it with numpy.memmap(path, dtype, mode="r"), so that all processes share one copy'}
  - names: [numpy.loadtxt, numpy.genfromtxt]
    params: [fname]
    load: {kind: array, path: {arg: fname}, partial_if: [max_rows, usecols], remedy: 'convert it once to .npy and load that with mmap_mode="r"'}

  - names: [numpy.concatenate, numpy.vstack, numpy.hstack, numpy.column_stack, numpy.row_stack, numpy.dstack, numpy.concat]
    params: [tup]
    returns: {type: numpy.ndarray, joins: {arg: tup}, remedy: "append the pieces to a list, and concatenate once after the loop"}
  - names: [numpy.r_.__getitem__, numpy.c_.__getitem__]
    params: [key]
    returns: {type: numpy.ndarray, joins: {arg: key}, remedy: "append the pieces to a list, and concatenate once after the loop"}
  - names: [numpy.insert]
    params: [arr, obj, values]
    returns: {type: numpy.ndarray, joins: [{arg: arr}, {arg: values}], remedy: "append to a list, and make the array once after the loop"}
  - names: [numpy.append]
    params: [arr, values]
    returns: {type: numpy.ndarray, joins: [{arg: arr}, {arg: values}], remedy: "append to a list, and make the array once after the loop"}

  - names:
      - numpy.dot
      - numpy.matmul
      - numpy.tensordot
      - numpy.cov
      - numpy.corrcoef
      - numpy.ndarray.dot
      - numpy.linalg.svd*
      - numpy.linalg.eig*
      - numpy.linalg.lstsq
      - numpy.linalg.pinv
      - numpy.linalg.qr
      - numpy.linalg.cholesky
      - numpy.linalg.slogdet
      - numpy.linalg.matrix_power
      - numpy.linalg.matrix_rank
      - numpy.linalg.multi_dot
    compute: openblas
    returns: numpy.ndarray
  # Threads start at 100 by 100 numbers, which is a share and a half.
  - names: [numpy.linalg.solve, numpy.linalg.inv]
    params: [a]
    compute: {runtime: openblas, size: {arg: a}, grain: 6666}
    returns: numpy.ndarray
  - names: [numpy.fft.*, numpy.sort, numpy.argsort, numpy.convolve, numpy.einsum, numpy.percentile, numpy.histogram]
    compute: serial
    returns: numpy.ndarray

  - names: [numpy.array, numpy.copy]
    returns: {type: numpy.ndarray, view: true, reads_map: true}
  - names: [numpy.ndarray.astype, numpy.ndarray.copy]
    returns: {view: true, reads_map: true}
  - names: [numpy.asarray, numpy.ascontiguousarray, numpy.float32, numpy.squeeze, numpy.reshape]
    returns: {type: numpy.ndarray, view: true}
  - names: [numpy.ndarray.reshape, numpy.ndarray.view, numpy.ndarray.squeeze, numpy.ndarray.transpose, numpy.ndarray.ravel, numpy.ndarray.flatten]
    returns: {view: true}
  - names: [numpy.ndarray.tolist]
    returns: {records: scalars}
  - names: [numpy.ndarray.T]
    attribute: true
    returns: {view: true}
  - names: [numpy.ndarray.item, numpy.ndarray.tobytes, numpy.prod, numpy.iinfo, numpy.finfo, "numpy.save*", "numpy.is*", numpy.random.seed]
    returns: number
  - names: ["numpy.*", "numpy.linalg.*"]
    returns: numpy.ndarray
