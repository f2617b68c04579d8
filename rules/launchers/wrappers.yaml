# Programs that run one other command, or many copies of it.
launchers:
  - names: env
    source: env --help
    tested: coreutils 9.1
    verified: true
    mechanism: env
    switches: [-i, --ignore-environment, "-0", -v]
    options: [-u, --unset]
    folder: [-C, --chdir]
  - names: taskset
    source: taskset --help
    tested: util-linux 2.38
    verified: true
    mechanism: taskset
    switches: [-a, --all-tasks, -p, --pid]
    options: [-c, --cpu-list]
  - names: numactl
    source: numactl's usage text
    tested: numactl 2.0.16
    mechanism: numactl
    switches: [-l, --localalloc, -a, --all, -b, --balancing]
    options: [-C, --physcpubind, -N, --cpunodebind, --cpubind, -m, --membind, -i, --interleave]

  - names: xargs
    source: xargs(1)
    tested: findutils 4.9
    mechanism: xargs
    switches: ["-0", --null, -r, --no-run-if-empty, -t, --verbose, -x, -p, -o]
    options: [-I, -J, -n, --max-args, -L, -d, -a, --arg-file, -s, -E]
    optional: [-i, -l, --replace, --max-lines]
    role: workers
    count: [{flag: [-P, --max-procs]}, 1]
  - names: [parallel, env_parallel]
    source: parallel(1)
    tested: GNU parallel 20221122
    mechanism: parallel
    switches:
      [-k, --keep-order, -u, --ungroup, --line-buffer, --lb, --bar, --eta, --progress, --tag, -v,
       -t, --verbose, --will-cite, --no-notice, --gnu, --link, --xapply, "-0", --null, -q, --resume,
       --resume-failed, --shuf, --plus, --dry-run, --dryrun, -X, -m, --pipe, -r]
    options: [-a, --arg-file, --joblog, --colsep, --halt, --delay, --results, --header]
    role: workers
    count: [{flag: [-j, --jobs, -P, --max-procs]}, {hardware: affinity}]

  - names: [nohup, nice, stdbuf, time, ionice, exec, command]
    source: the --help of each, and bash's help
    tested: coreutils 9.1, GNU time 1.9, util-linux 2.38, bash 5.2
    switches: [-v, -p, --verbose, --portability, --append, -t, --ignore, -l]
  - names: nsys profile
    source: its help as public scripts and guides quote it. Every option takes a value
    tested: not known
  - names: setsid
    source: setsid --help
    tested: util-linux 2.38
    switches: [-f, --fork, -w, --wait, -c, --ctty]
    detaches: [-f, --fork]
  - names: [sudo, doas]
    source: sudo(8), the stock sudoers with env_reset, and doas(1)
    tested: sudo 1.9.13, OpenDoas 6.8.2
    mechanism: sudo
    switches: [-E, --preserve-env, -H, --set-home, -i, --login, -s, --shell, -n, --non-interactive,
               -S, --stdin, -b, --background, -k, -A, --askpass, -P, --preserve-groups, -B, -N]
    options: [-u, --user, -g, --group]
    folder: [-D, --chdir]
    detaches: [-b, --background]
  - names: [su, runuser]
    source: su --help
    tested: util-linux 2.38
    mechanism: su
    switches: [-l, --login, -m, -p, --preserve-environment, -f, --fast, -P, --pty]
    options: [-c, --command, --session-command, -s, --shell, -u, --user, -g, -G, -w,
              --whitelist-environment]
    anywhere: true
  - names: ssh
    source: ssh(1)
    tested: OpenSSH 9.2
    mechanism: ssh
    switches: ["-4", "-6", -A, -a, -C, -f, -g, -K, -k, -M, -N, -n, -q, -T, -t, -v, -X, -x, -Y, -y]
    options: [-p, -i, -l, -o, -F, -J, -L, -R, -D]
    operands: 1
  - names: timeout
    source: timeout --help
    tested: coreutils 9.1
    verified: true
    switches: [--foreground, --preserve-status, -v, --verbose]
    options: [-k, -s]
    operands: 1
  - names: [tini, dumb-init, unbuffer]
    source: the --help of the first two, and unbuffer(1)
    tested: tini 0.19, dumb-init 1.2.5, Expect 5.45
    switches: [-g, -s, -v, -w, -c, --single-child, --verbose]
  - names: xvfb-run
    source: the script itself
    tested: Xvfb 21.1
    switches: [-a, --auto-servernum, -l, --listen-tcp]
    options: [-s, --server-args, -e, -f, -n, -p, -w]
  - names: [gosu, su-exec]
    source: the usage text in main.go and su-exec.c
    tested: gosu 1.19, su-exec 0.3
    operands: 1
  - names: [tmux new, tmux new-session]
    source: tmux(1)
    tested: tmux 3.3a
    switches: [-d, -A, -D, -E, -P, -X]
    options: [-s, -n, -x, -y, -F]
    assigns: -e
    folder: -c
    detaches: -d
    runs: line
  - names: [tmux new-window, tmux neww, tmux split-window, tmux splitw]
    source: tmux(1)
    tested: tmux 3.3a
    switches: [-d, -a, -b, -f, -h, -v, -k, -P, -I, -S, -Z]
    options: [-t, -n, -l, -p, -F]
    assigns: -e
    folder: -c
    always_detaches: true
    runs: line
  - names: screen
    source: screen(1)
    tested: screen 4.9
    switches: [-d, -m, -L, -a, -A, -D, -O, -q, -U]
    options: [-S, -t, -Logfile]
    detaches: -d
    runs: line
  - names: [python -m cProfile, python -m pdb]
    source: the --help of each
    tested: Python 3.11
    runs: python
    as_module: -m
  - names: [kernprof, python -m kernprof]
    source: kernprof.py
    tested: line-profiler 5.1.0
    switches: [-l, -b, -v, -q, -r, -z]
    options: [-o, --outfile, -s, --setup, -u, --unit, -p, --prof-mod]
    runs: python
    as_module: -m

  - names: [poetry run, pdm run, hatch run, pixi run, rye run]
    source: the `run` command of each
    tested: Poetry 2.5, PDM 2.29, Hatch 1.18, Pixi 0.69; Rye at an unknown release
    switches:
      [--frozen, --locked, --as-is, --no-install, --no-progress, -q, --quiet, -v, --verbose, -s,
       --site-packages, -x, --executable]
    env_files: --env-file
    folder: [--directory, --working-dir]
  - names: uv run
    source: uv run --help, and a run with --env-file
    tested: uv 0.12
    switches:
      [--frozen, --locked, --no-sync, --no-dev, --no-project, --isolated, --active, --offline, -q,
       --quiet, -v, --all-extras, --all-groups, -n, --no-cache, -s, --script, --only-dev,
       --no-default-groups, --no-editable, --exact, --all-packages, -U, --upgrade, --no-progress]
    options: [-p, --python, --with, --extra, --group]
    env_files: --env-file
    env_files_yield: --env-file
    folder: --directory
    as_module: [-m, --module]
  - names: [conda run, mamba run, micromamba run]
    source: conda/cli/main_run.py and micromamba run --help
    tested: micromamba 2.9
    switches: [-s, --no-capture-output, --live-stream, -v, --debug-wrapper-scripts]
    folder: --cwd

  - names: [jupyter nbconvert, jupyter-nbconvert, python -m nbconvert, python -m jupyter nbconvert]
    source: nbconvert/nbconvertapp.py
    tested: nbconvert 7.18
    switches: [--execute, --inplace, --allow-errors, --no-input, --stdout, --clear-output]
    anywhere: true
    needs: --execute
    runs: notebook
  - names: [papermill, python -m papermill, jupyter execute]
    source: papermill/cli.py and nbclient/cli.py
    tested: papermill 2.7, nbclient 0.11
    switches: [--log-output, --no-progress-bar, --progress-bar, --allow-errors, --inplace]
    pairs: [-p, --parameters, -r, --parameters_raw]
    anywhere: true
    runs: notebook

  - names: pipenv run
    source: pipenv/utils/environment.py
    tested: Pipenv 2026.14
    default_env_file: .env
  - names: dotenv
    source: dotenv/cli.py
    tested: python-dotenv 1.2.5
    verified: true
    switches: [--override, --no-override]
    env_files: [-f, --file]
    env_files_yield: --no-override
    default_env_file: .env
    verb: run

  - names: [pytest, py.test, python -m pytest]
    source: xdist/plugin.py
    tested: pytest-xdist 3.9.0
    verified: true
    mechanism: pytest
    switches: [-q, -qq, -v, -vv, -vvv, -x, -s, -l, --quiet, --verbose, --exitfirst, --lf, --ff, --no-header,
               --disable-warnings, --strict-markers]
    options: [-n, --numprocesses, -k, -m, -p, -c, -o, --dist, --ignore, --deselect]
    anywhere: true
    role: workers
    count: [{flag: [-n, --numprocesses]}]
    words: {auto: [affinity], logical: [affinity]}

  - names: [snakemake, python -m snakemake]
    source: snakemake/cli.py, shell.py and utils.py
    tested: Snakemake 9.27.2
    mechanism: snakemake
    switches: [-n, --dry-run, --dryrun, -k, --keep-going, -p, --printshellcmds, -F, --forceall,
               --use-conda, --rerun-incomplete, --ri, --nolock, --dag, --rulegraph, --unlock]
    options: [-s, --snakefile]
    anywhere: true
    role: workers
    count: [{flag: [-c, --cores]}, {flag: [-j, --jobs]}]
    words: {all: [affinity]}
