library: jax
source: xla/pjrt/utils.cc
tested: "0.10.2"
loads: [openblas]
calls:
  # Only a first call runs the function's Python code; the rest run the compiled program.
  - names: [jax.jit, jax.pmap]
    returns: jax.Compiled
  - names: [jax.grad, jax.value_and_grad, jax.vmap, jax.jacfwd, jax.jacrev, jax.jacobian, jax.hessian]
    returns: jax.Compiled
  - names: [jax.Compiled.__call__, jax.numpy.dot, jax.numpy.matmul, jax.numpy.einsum, jax.lax.scan, jax.lax.conv*]
    compute: {runtime: xla, prefers_gpu: true}
  - names: [jax.numpy.concatenate]
    returns: {joins: {arg: arrays}, remedy: &once "append the pieces to a list, and concatenate once after the loop"}
    params: [arrays]
  - {names: [jax.numpy.vstack, jax.numpy.hstack], params: [tup], returns: {joins: {arg: tup}, remedy: *once}}
  - names: [jax.numpy.append]
    params: [arr, values]
    returns: {joins: [{arg: arr}, {arg: values}], remedy: *once}
