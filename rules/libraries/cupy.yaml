library: cupy
source: cupy/__init__.py and cupy/_manipulation
tested: "14.3.0"
loads: [openblas]
calls:
  - names: [cupy.concatenate, cupy.vstack, cupy.hstack]
    params: [tup]
    returns: {joins: {arg: tup}, remedy: &once "append the pieces to a list, and concatenate once after the loop"}
  - names: [cupy.append]
    params: [arr, values]
    returns: {joins: [{arg: arr}, {arg: values}], remedy: *once}
  - names: [cupy.get_default_memory_pool]
    returns: cupy.MemoryPool
  - names: [cupy.MemoryPool.free_all_blocks]
    collect: device-cache
