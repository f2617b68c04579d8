# The options of schedulers. Their directives are read with the same tables.
launchers:
  - &sbatch
    names: sbatch
    source: sbatch(1) and src/sbatch/opt.c, of 26.11 for --tres-per-task
    tested: Slurm 22.05
    mechanism: sbatch
    verified: true
    switches:
      [--exclusive, --overcommit, -O, --oversubscribe, -s, -v, --verbose, -Q, --quiet, --parsable,
       --requeue, --no-requeue, --contiguous, -H, --hold, -k, --no-kill, --spread-job, --nice,
       --get-user-env, --use-min-nodes, --test-only, --reboot, --ignore-pbs, -W, --wait]
    options:
      [-N, --nodes, -n, --ntasks, --ntasks-per-node, --tasks-per-node, -c, --cpus-per-task,
       --cpus-per-gpu, --gres, -G, --gpus, --gpus-per-node, --gpus-per-task, --mem, --mem-per-cpu,
       --mem-per-gpu, -a, --array, --export, --wrap, -J, --job-name, -o, --output, -e, --error, -p,
       --partition, --cpu-bind, --ntasks-per-gpu, --tres-per-task, --mincpus]
  - <<: *sbatch
    names: srun
    source: srun(1) and src/srun/opt.c, of 23.11 for the inheritance of --cpus-per-task
    mechanism: srun
    switches:
      [--exclusive, --exact, --overlap, --overcommit, -O, --oversubscribe, -s, --pty, -l, --label,
       -u, --unbuffered, -K, --kill-on-bad-exit, -v, --verbose, -Q, --quiet, --contiguous, -H,
       --hold, -k, --no-kill, --spread-job, --whole, --nice, --use-min-nodes, --test-only, --reboot,
       -E, --preserve-env, -X, --disable-status, -Z, --no-allocate, --quit-on-interrupt, --x11,
       --multi-prog, -I, --immediate, --propagate, --resv-ports, --bcast, --compress]
    role: ranks
    usually_per_gpu: true
  - names: qsub
    source: pbs_resources(7B) and start_exec.c; Grid Engine's sge_submit(1)
    tested: OpenPBS 23.06, Grid Engine 8.1.9
    mechanism: qsub
    switches: [-V, -I, -h, -z, -X, -cwd, -notify, -terse, -hard, -soft]
    options: [-l, -v, -N, -o, -e, -q, -b, -wd, -tc, -hold_jid, -sync]
    pairs: -pe
  - names: bsub
    source: >-
      Administering Platform LSF, on parallel jobs; the Environment Variable Reference, and public
      job scripts for the two variables that hold the number of slots
    tested: LSF 7.3
    mechanism: bsub
    single_dash: true
    switches: [-x, -K, -I, -Is, -Ip, -B, -N, -r, -H]
    options: [-n, -R, -J, -o, -oo, -e, -eo, -q, -W, -M, -P, -gpu]
