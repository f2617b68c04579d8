library: stable_baselines3
distribution: stable-baselines3
source: stable_baselines3/common/vec_env/subproc_vec_env.py and common/env_util.py
tested: "2.9.2"
loads: [torch, openblas]
aliases:
  stable_baselines3.common.vec_env.subproc_vec_env: stable_baselines3.common.vec_env
calls:
  # The environments step while the learner waits, so the two are never busy together.
  - names: [stable_baselines3.common.vec_env.SubprocVecEnv]
    params: [env_fns, start_method]
    pool: &environments
      kind: process
      count: {arg: env_fns, length: true}
      start_method: [{arg: start_method}, forkserver]
      daemons: true
      by_value: true
      captures: {arg: env_fns}
      runs: {arg: env_fns, then: step}
      compute: serial
  - names: [stable_baselines3.common.env_util.make_vec_env, stable_baselines3.common.env_util.make_atari_env]
    params: [env_id, n_envs]
    pool:
      <<: *environments
      count: [{arg: n_envs}, 1]
      start_method: [{arg: vec_env_kwargs, key: start_method}, forkserver]
      serial_unless: {arg: vec_env_cls, among: SubprocVecEnv}
      captures: [{arg: env_id}, {arg: env_kwargs}]
      runs: {arg: env_id, keywords: {arg: env_kwargs}, then: step}
  - names: [stable_baselines3.common.monitor.Monitor]
    params: [env]
    returns: {value: {arg: env}}
  - names: [stable_baselines3.PPO, stable_baselines3.A2C, stable_baselines3.DQN, stable_baselines3.SAC, stable_baselines3.TD3, stable_baselines3.DDPG]
    returns: &algorithm {type: stable_baselines3.Algorithm, device: [{arg: device}, auto]}
  - {names: [stable_baselines3.*.load], params: [path, env, device], returns: *algorithm}
  - names: [stable_baselines3.Algorithm.learn]
    params: [total_timesteps, callback]
    compute: {runtime: torch, fits: true}
    calls: {arg: callback, method: _on_step, per: step}
    returns: {value: {arg: self}}
  - names: [stable_baselines3.Algorithm.predict]
    compute: torch
  - names: [stable_baselines3.common.callbacks.BaseCallback]
    step_hooks: [_on_step]
