library: keras
source: keras/src/backend/common/global_state.py (clear_session) and keras/src/trainers
tested: "3.16.0"
loads: [openblas]
aliases:
  keras.models: keras
  keras.saving: keras
  keras.utils.clear_session: keras.backend.clear_session
calls:
  - names: [keras.Sequential, keras.Model, keras.load_model, keras.clone_model]
    returns:
      type: keras.Model
      costly: in_any_loop
      remedy: call keras.backend.clear_session() on each pass, or build the model once
    step_hooks: [train_step, test_step]
  - names: ["keras.applications.[A-Z]*"]
    returns: keras.Model
  - names: [keras.backend.clear_session]
    returns: {clears: true}
  - names: [keras.backend.set_session, keras.backend.tensorflow_backend.set_session]
    params: [session]
    set_threads: {runtimes: tensorflow, count: {arg: session, key: config.intra_op_parallelism_threads}}
  - names: [keras.callbacks.Callback]
    step_hooks: [on_batch_begin, on_batch_end, on_train_batch_begin, on_train_batch_end]
  # Up to Keras 2, whose data adapters start the workers. On threads they mostly wait.
  - &fit
    names: [keras.Model.fit]
    params: [x, y, batch_size, epochs, verbose, callbacks]
    compute: {runtime: tensorflow, prefers_gpu: true, fits: true}
    pool: &loader
      kind: loader
      count: [{arg: workers, own: true}, 1]
      serial_unless: use_multiprocessing
      runs: {arg: x, method: __getitem__, per: task}
    calls:
      - {arg: callbacks, method: on_batch_end, per: step}
      - {arg: callbacks, method: on_train_batch_end, per: step}
      - {arg: callbacks, method: on_epoch_end, per: trial}
      - {arg: callbacks, method: on_train_end}
  - <<: *fit
    names: [keras.Model.fit_generator]
    params: [generator, steps_per_epoch, epochs, verbose, callbacks]
    pool: {<<: *loader, runs: {arg: generator, method: __getitem__, per: task}}
  - names: [keras.Model.predict*, keras.Model.evaluate, keras.Model.*_on_batch, keras.Model.__call__]
    compute: {runtime: tensorflow, prefers_gpu: true}
