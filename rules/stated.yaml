# The usual names of the counts that a job is given. They count only where the trace is lost before
# anything reads them. A name is cut into lower-case words at `_`, `-` and changes of case.
workers:
  # A name counts workers if it has one of these words, and no others than those listed below.
  nouns: [workers, worker, nworkers, numworkers, nworker]
  fillers: [num, n, nb, number, of, count, per, max, cpu]
  # The name, or a section above it, shows that the workers are a loader's.
  loaders: [dataloader, dataloaders, loader, loaders, loading, dl, data, dataset, datasets, datamodule, gpu]
  # Loaders that differ only in these words take turns.
  stages: [train, training, val, valid, validation, dev, eval, evaluation, test, predict, infer]
  # A bare `num_workers` is a loader's in a rank, or in a section that has a key with such a word.
  beside: [batch, batchsize, bs, pin, prefetch, epochs]
  # Under a section with such a word, workers are something else.
  other_sections: [scaling, ray, dask, spark, cluster, resources, launcher, hydra, server, serve, service,
                   rollout, rollouts, env, envs, environment, actor, actors, agent, reward, replay,
                   preprocess, preprocessing, download, upload, checkpoint, checkpointing, logger, logging,
                   sweep, tune, optuna, sampler]
  # Beside a key with such a word, a bare `num_workers` counts simulators or requests.
  other_neighbours: [env, envs, rollout, episodes, timesteps, scaling, url, api, endpoint]
# The ends of keys that give the ranks on a node, where no launcher starts the program.
ranks: [nproc_per_node, trainer.devices, trainer.gpus, fabric.devices, distributed_world_size]
# These do so only on the line of an unknown command, or if the job's modules start ranks themselves.
own_ranks: [num_gpus, ngpus, n_gpus, ngpu, n_gpu, num_gpu, gpus, devices, num_devices, gpus_per_node,
            ngpus_per_node, num_gpus_per_node, num_proc_per_node, num_processes]
# The project's code gets a stated value when it reads a key with such a word from an unknown object.
counts: [workers, worker, nworkers, numworkers, nworker, jobs, njobs, threads, nthreads, nthread, proc, procs,
         nproc, nprocs, processes, cpus, ncpus, cores, ncores, gpus, ngpus, devices]
configs:
  # Keys that name the files which a config extends.
  inherits: [base, bases, base_config, base_configs, extends, inherit, inherits, inherit_from, include, includes,
             parent, parent_config, import, imports]
  # A flag with such a word names a config.
  flags: [config, configs, cfg, conf, c, recipe, params, hparams, hps, opt, options, settings, yaml, base]
  # A flag with such a word names a file to write.
  outputs: [out, output, o, save, dump, log, export]
programs:
  # An unknown command is taken to train if its name or a leading argument has such a word.
  verbs: [train, training, fit, finetune, pretrain, sft, dpo, distill]
  # One with such a word is a launcher, if it is given a count of ranks and then a script.
  launchers: [launch, launcher, run]
  # These only handle files and text, whatever they are given.
  tools: [cp, mv, rm, ln, cat, less, head, tail, tee, sed, awk, grep, diff, ls, chmod, chown, touch, mkdir, tar, zip,
          git, scp, rsync, curl, wget, aws, gsutil, gcloud, az, kubectl, helm, yq, jq, vi, vim, nano, logger, mail,
          pkill, pgrep, yamllint, pip, dvc, nvidia-smi, hostname, echo, printenv, sleep, date, "true"]
  # Libraries that only record, show or convert the settings that they are handed.
  recorders: [wandb, mlflow, tensorboard, tensorboardX, neptune, comet_ml, clearml, aim, swanlab, loguru, structlog,
              rich, tqdm, termcolor, tabulate, prettytable, yaml, ruamel, toml, tomli_w, omegaconf, absl, pandas,
              numpy, torch]
  # A function with such a word does the same.
  recording: [log, info, debug, warn, warning, error, print, pprint, format, write, dump, dumps, save, text, scalar,
              hparams, hyperparameters, seed, append, update]
# What is looked for in the functions that the trace did not reach.
code:
  pools: [Pool, ProcessPoolExecutor, Parallel]
  rank_starters: [spawn, start_processes, launch, Trainer, Fabric]
  # A count that is divided by a name with such a word is shared among the ranks.
  rank_counts: [world, gpu, gpus, ngpu, ngpus, rank, ranks, nproc, nprocs, procs, processes, device, devices,
                replicas, tasks]
  # `get_tensor_model_parallel_rank()` is 0 on every rank, unless one of these keys is above 1.
  model_groups:
    tensor: [tensor_model_parallel_size, tensor_parallel_size, tensor_parallel_degree, model_parallel_size, tp_size, tp]
    pipeline: [pipeline_model_parallel_size, pipeline_parallel_size, pipeline_parallel_degree, pipe_parallel_size,
               pp_size, pp]
    context: [context_parallel_size, context_parallel_degree, cp_size, cp]
