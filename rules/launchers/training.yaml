# Launchers of distributed training.
launchers:
  - &torchrun
    names: [torchrun, python -m torch.distributed.run]
    source: torch/distributed/run.py
    tested: torch 2.13.0
    verified: true
    switches: [--standalone, --run-path, --virtual-local-rank]
    abbreviations: true
    runs: python
    as_module: [-m, --module]
    as_command: --no-python
    role: ranks
    count: [{flag: --nproc-per-node}, {env: PET_NPROC_PER_NODE}, 1]
    words: {gpu: gpus, cpu: affinity, auto: [gpus, affinity]}
    nodes: [{flag: --nnodes, before: ":"}, {env: PET_NNODES, before: ":"}]
    usually_per_gpu: true
    exports: {name: OMP_NUM_THREADS, value: 1, if_several: true}
    rank_variables: [RANK, LOCAL_RANK, WORLD_SIZE, LOCAL_WORLD_SIZE]
  - <<: *torchrun
    names: python -m torch.distributed.launch
    source: torch/distributed/launch.py
    rank_flag: [--local-rank, --local_rank]  # from 2.0, and before
    no_rank_flag: --use-env
  - <<: *torchrun
    names: tune run
    source: torchtune/_cli/run.py, which passes its options to torchrun
    tested: torchtune 0.4.0
    verified: false

  - names:
      - accelerate launch
      - accelerate-launch
      - python -m accelerate.commands.launch
      - python -m accelerate.commands.accelerate_cli launch
    source: accelerate/commands/launch.py and accelerate/utils/launch.py
    tested: accelerate 1.16
    verified: true
    mechanism: accelerate
    switches:
      [--cpu, --multi_gpu, --tpu, --use_deepspeed, --use_fsdp, --use_megatron_lm, --debug, -q,
       --quiet, --same_network, --enable_cpu_affinity]
    options: [--config_file, --num_processes, --num_machines, --gpu_ids]
    runs: python
    as_module: [-m, --module]
    as_command: --no_python
    role: ranks
    usually_per_gpu: true
    rank_variables: [RANK, LOCAL_RANK, WORLD_SIZE, LOCAL_WORLD_SIZE]

  - names: [deepspeed, ds, python -m deepspeed.launcher.runner]
    source: deepspeed/launcher/runner.py and launch.py
    tested: deepspeed 0.20.3
    verified: true
    mechanism: deepspeed
    switches: [--bind_cores_to_rank, --force_multi, --no_ssh, --no_ssh_check, --save_pid, -q, --quiet]
    options: [-H, --hostfile, -e, --exclude, --launcher]
    runs: python
    as_module: --module
    as_command: --no_python
    role: ranks
    count:
      - flag: [--num_gpus, --num_accelerators]
      - {flag: [--include, -i], items: true}
      - hardware: gpus
    nodes: {flag: --num_nodes}
    usually_per_gpu: true
    per_gpu: true
    exports:
      name: OMP_NUM_THREADS
      value: {hardware: host_cores}
      divided: true
      if_given: --bind_cores_to_rank
    rank_variables: [RANK, LOCAL_RANK, WORLD_SIZE, LOCAL_SIZE]
    rank_flag: --local_rank
    no_rank_flag: --no_local_rank

  - names: [fabric run, fabric run model, lightning run model]
    source: lightning_fabric/cli.py
    tested: lightning 2.6.6
    anywhere: true
    runs: python
    role: ranks
    count: [{flag: --devices}, 1]
    words: {auto: gpus, "-1": gpus}
    nodes: {flag: --num-nodes}
    usually_per_gpu: true
    exports: {name: OMP_NUM_THREADS, value: {hardware: affinity}}
    rank_variables: [RANK, LOCAL_RANK, WORLD_SIZE, LOCAL_WORLD_SIZE]

  - names: composer
    source: composer/cli/launcher.py
    tested: composer 0.32
    switches: [-v, --verbose, -m, --module_mode, -c, --command_mode]
    runs: python
    as_module: [-m, --module_mode]
    as_command: [-c, --command_mode]
    role: ranks
    count: [{flag: [-n, --nproc]}, {env: LOCAL_WORLD_SIZE}, {hardware: gpus}]
    usually_per_gpu: true
    rank_variables: [RANK, LOCAL_RANK, WORLD_SIZE, LOCAL_WORLD_SIZE]

  - names: [mpirun, mpiexec, orterun]
    source: mpirun(1) and runs, which differ from it; PRRTE 3.0.14 for release 5
    tested: Open MPI 4.1
    verified: true
    mechanism: mpi
    single_dash: true
    switches:
      [-allow-run-as-root, -oversubscribe, -nooversubscribe, -tag-output, -timestamp-output,
       -report-bindings, -display-map, -display-allocation, -use-hwthread-cpus, -pernode, -q, -v,
       -l, -verbose, -quiet, -merge-stderr-to-stdout, -genvall, -envall]
    options: [-np, -n, -c, -N, -npernode, -ppn, -x, -H, -host, -hostfile, -map-by, -bind-to]
    pairs: [-mca, -gmca, -genv, -env]
    folder: [-wdir, -wd]
    role: ranks
    binds: true
    rank_variables: &open-mpi
      - OMPI_COMM_WORLD_RANK
      - OMPI_COMM_WORLD_SIZE
      - OMPI_COMM_WORLD_LOCAL_RANK
      - OMPI_COMM_WORLD_LOCAL_SIZE
      # The command's name does not say whose MPI it is.
      - PMI_RANK
      - PMIX_RANK
      - MPI_LOCALRANKID
      - MV2_COMM_WORLD_RANK
      - MV2_COMM_WORLD_LOCAL_RANK

  - names: horovodrun
    source: horovod/runner/mpi_run.py
    tested: horovod 0.28
    mechanism: mpi
    single_dash: true
    switches: [-gloo, -mpi, -jsrun, -verbose, -autotune, -disable-cache, -no-stall-check]
    options: [-np, -num-proc, -H, -hosts, -hostfile]
    role: ranks
    usually_per_gpu: true
    rank_variables: *open-mpi
