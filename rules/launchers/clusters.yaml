# Tools that hand a job to a cluster or a cloud.
launchers:
  - names: [sky launch, sky jobs launch, sky spot launch, sky serve up]
    source: sky/client/cli/flags.py, sky/task.py and sky/backends/task_codegen.py
    tested: skypilot 0.14.3
    mechanism: sky
    anywhere: true
    switches: &sky-switches
      [-y, --yes, -d, --detach-run, --async, --down, --dryrun, --fast, --no-setup, -r,
       --retry-until-up, --use-spot, --no-use-spot]
    options: &sky-options
      [-c, --cluster, -n, --name, --env, --env-file, --gpus, --cpus, --memory, --num-nodes, -t,
       --instance-type, --infra, --cloud, --workdir, --config, --secret]
  - names: sky exec
    source: sky/client/cli/flags.py
    tested: skypilot 0.14.3
    mechanism: sky
    anywhere: true
    operands: 1
    switches: *sky-switches
    options: *sky-options

  - names: ray job submit
    source: ray/dashboard/modules/job/cli.py and job_supervisor.py; ray/_private/utils.py
    tested: ray 2.61.0
    mechanism: ray job
    switches: [--no-wait, -v, --verbose]
    options: [--address, --working-dir, --runtime-env, --runtime-env-json, --entrypoint-num-cpus]

  - names: [kubectl, oc]
    source: kubectl apply --help and kubectl options
    tested: kubectl 1.34
    mechanism: kubectl
    anywhere: true
    options: [-f, --filename, -n, --namespace]

  - names: [modal run, modal serve, modal deploy]
    source: modal/cli/run.py and modal/_resources.py; modal.com/docs/guide/resources
    tested: modal 1.7.1
    mechanism: modal
    switches: [-m, -d, --detach, -q, --quiet, -i, --interactive, --timestamps, --stream-logs]
    options: [-e, --env, -w, --write-result, --name, --tag, --timeout]
