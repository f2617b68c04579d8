launchers:
  - names:
      [docker run, docker container run, podman run, nvidia-docker run, nerdctl run]
    source: docker run --help and podman-run(1)
    tested: Docker 28.2
    mechanism: docker run
    switches:
      [-d, --detach, -i, --interactive, -t, --tty, --rm, --privileged, --init, --read-only, -P,
       --publish-all, -q, --quiet, --no-healthcheck, --oom-kill-disable, --replace, --sig-proxy]
    options: [-v, --volume, -e, --env, --entrypoint, -w, --workdir, --name, -u, --user, -p]
    operands: 1
    detaches: [-d, --detach]
  - names: [docker build, docker buildx build, docker image build, podman build]
    source: docker build --help
    tested: Docker 28.2
    mechanism: docker build
    switches: [--no-cache, --pull, -q, --quiet, --rm, --force-rm, --load, --push, --compress, --squash]
    options: [-f, --file, -t, --tag, --target, --build-arg]
    anywhere: true
  - names: [docker compose, docker-compose, podman compose, podman-compose]
    source: docker-compose --help, and the output of its `config`
    tested: Compose 5.5.1
    mechanism: docker compose
    switches: [--all-resources, --compatibility, --dry-run]
    options: [-f, --file, -p, --project-name, --profile, --env-file]
  - names: [apptainer exec, apptainer run, singularity exec, singularity run]
    source: cmd/internal/cli/action_flags.go and internal/pkg/util/env
    tested: Apptainer 1.5
    mechanism: apptainer
    switches:
      [--nv, --rocm, --nvccli, -e, --cleanenv, -c, --contain, -C, --containall, --compat,
       --no-home, -w, --writable, --writable-tmpfs, -f, --fakeroot, -u, --userns, -i, --ipc, -p, --pid,
       -n, --net, --uts, --no-init, --no-umask, --no-eval, --no-privs, --unsquash, --sharens]
    options: [-B, --bind, --env, --env-file]
    operands: 1
