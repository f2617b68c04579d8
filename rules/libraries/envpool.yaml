library: envpool
source: envpool/core/async_envpool.h
tested: "1.2.5"
calls:
  - names: [envpool.make*]
    returns: envpool.EnvPool
  - names: [envpool.EnvPool.step, envpool.EnvPool.send]
    compute:
      runtime: native
      threads: {arg: num_threads}
      tasks: [{arg: batch_size}, {arg: num_envs}, 1]
