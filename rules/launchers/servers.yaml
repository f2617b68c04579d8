# Servers and task queues, whose workers each import an application.
launchers:
  - names: [gunicorn, python -m gunicorn]
    source: gunicorn/config.py
    tested: gunicorn 27.0
    mechanism: gunicorn
    switches:
      [--preload, --reload, -D, --daemon, --capture-output, -R, --enable-stdio-inheritance,
       --reuse-port, --no-sendfile, --proxy-protocol, --log-syslog, --spew]
    options: [-c, --config, -e, --env, --access-logfile, --error-logfile, --log-file]
    folder: --chdir
    anywhere: true
    runs: app
    role: workers
    count: [{flag: [-w, --workers]}, {env: WEB_CONCURRENCY}, 1]

  - names: [uvicorn, python -m uvicorn]
    source: uvicorn/config.py and _subprocess.py
    tested: uvicorn 0.58
    switches:
      [--reload, --factory, --proxy-headers, --no-proxy-headers, --access-log, --no-access-log,
       --use-colors, --no-use-colors, --no-server-header, --no-date-header]
    folder: --app-dir
    env_files: --env-file
    env_files_yield: --env-file
    anywhere: true
    runs: app
    role: workers
    count: [{flag: --workers}, {env: UVICORN_WORKERS}, {env: WEB_CONCURRENCY}, 1]
    single_if: {--reload: [""]}

  - names: [celery, python -m celery]
    source: celery/bin/worker.py and celery/worker/components.py
    tested: celery 5.7
    switches: [-E, --task-events, -B, --beat, -D, --detach, --without-gossip, --without-mingle,
               --without-heartbeat, --purge]
    anywhere: true
    needs: worker
    runs: app
    program: [-A, --app]
    role: workers
    count: [{flag: --autoscale, before: ","}, {flag: [-c, --concurrency]}, {hardware: logical_cpus}]
    single_if: {-P: &one-process [solo, threads, gevent, eventlet], --pool: *one-process}

  - names: [supervisord]
    source: supervisor/options.py
    tested: supervisor 4.3
    mechanism: supervisord
    switches: [-n, --nodaemon, -s, --silent, -k, --nocleanup]
    options: [-c, --configuration]

  - names: [hypercorn, python -m hypercorn]
    source: hypercorn/__main__.py
    tested: hypercorn 0.18
    switches: [--reload, --debug, --daemon]
    anywhere: true
    runs: app
    role: workers
    count: [{flag: [-w, --workers]}, 1]

  - names: [dramatiq, python -m dramatiq]
    source: dramatiq/cli.py
    tested: dramatiq 2.2
    switches: [--use-spawn, -v, --verbose, --skip-logging]
    anywhere: true
    runs: app
    role: workers
    count: [{flag: [-p, --processes]}, {hardware: logical_cpus}]

  - names: [granian, python -m granian]
    source: granian/cli.py and granian/_internal.py
    tested: granian 2.8.10
    switches: [--reload, --no-reload, --ws, --no-ws, --log, --no-log, --access-log, --no-access-log,
               --factory, --respawn-failed-workers, --metrics, --http1-keep-alive]
    folder: --working-dir
    env_files: --env-files
    env_files_yield: --env-files
    anywhere: true
    runs: app
    role: workers
    count: [{flag: --workers}, {env: GRANIAN_WORKERS}, 1]

  - names: [uwsgi]
    source: core/uwsgi.c, core/utils.c and plugins/python/python_plugin.c
    tested: uWSGI 2.1 (development)
    mechanism: uwsgi
    switches: [-M, --master, --lazy-apps, --lazy, -T, --enable-threads, --die-on-term, --vacuum]
    options: [--ini, --env]
    folder: --chdir
    anywhere: true
    runs: app
    program: [-w, --module, --wsgi, --wsgi-file, --file]
    role: workers
    count: [{flag: [-p, --processes, --workers]}, {env: UWSGI_PROCESSES}, {env: UWSGI_WORKERS}, 1]
