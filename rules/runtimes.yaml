# Native thread pools. They stand apart from the libraries because several libraries share one.
library: runtimes
source: each runtime's comment
runtimes:
  # aten/src/ATen/ParallelOpenMP.cpp. The cut comes from MKL, which x86-64 wheels carry.
  torch:
    size: [{env: MKL_NUM_THREADS}, {env: OMP_NUM_THREADS}, {hardware: physical_cores}]
    clamp: host_cores
    unclamped_by: MKL_DYNAMIC
    busy_when_set: true
    follows_device: true
    capped_by: OMP_THREAD_LIMIT
    remedy: {variable: OMP_NUM_THREADS, call: "torch.set_num_threads({n})", imports: import torch}
  # OpenBLAS driver/others/memory.c, blas_get_cpu_number. NumPy's wheels are built for 64 threads.
  openblas:
    title: OpenBLAS
    replaced_by: mkl
    size:
      - env: OPENBLAS_NUM_THREADS
      - env: OPENBLAS_DEFAULT_NUM_THREADS
      - env: GOTO_NUM_THREADS
      - env: OMP_NUM_THREADS
      - {hardware: affinity, at_most: 64}
    clamp: affinity
    remedy:
      variable: OPENBLAS_NUM_THREADS
      call: "threadpoolctl.threadpool_limits({n})"
      imports: import threadpoolctl
  # The oneMKL Developer Guide, on MKL_DYNAMIC. Conda's NumPy may use it in place of OpenBLAS.
  mkl:
    title: MKL
    size: [{env: MKL_NUM_THREADS}, {env: OMP_NUM_THREADS}, {hardware: physical_cores}]
    clamp: host_cores
    unclamped_by: MKL_DYNAMIC
    capped_by: OMP_THREAD_LIMIT
    remedy:
      variable: MKL_NUM_THREADS
      call: "threadpoolctl.threadpool_limits({n})"
      imports: import threadpoolctl
  # The libgomp manual.
  openmp:
    title: OpenMP
    size: [{env: OMP_NUM_THREADS}, {hardware: affinity}]
    capped_by: OMP_THREAD_LIMIT
    remedy:
      variable: OMP_NUM_THREADS
      call: "threadpoolctl.threadpool_limits({n})"
      imports: import threadpoolctl
  # modules/core/src/parallel.cpp. While one caller has the pool, the others run serially.
  opencv:
    title: OpenCV
    size: [{env: OPENCV_FOR_THREADS_NUM}, {hardware: usable_cpus_floor}]
    read_at: first_use
    shared: true
    callers_work: true
    remedy: {variable: OPENCV_FOR_THREADS_NUM, call: "cv2.setNumThreads({n})", imports: import cv2}
  # numba/core/config.py.
  numba:
    size: [{env: NUMBA_NUM_THREADS}, {hardware: affinity}]
    per_thread: true
    remedy: {variable: NUMBA_NUM_THREADS, call: "numba.set_num_threads({n})", imports: import numba}
  # sklearn/utils/_openmp_helpers.pyx.
  sklearn:
    title: scikit-learn
    size: [{env: OMP_NUM_THREADS}, {hardware: usable_cores}]
    capped_by: OMP_THREAD_LIMIT
    remedy: &openmp
      variable: OMP_NUM_THREADS
      call: "threadpoolctl.threadpool_limits({n})"
      imports: import threadpoolctl
  # src/common/threading_utils.cc, OmpGetNumThreads.
  xgboost:
    title: XGBoost
    size: [{env: OMP_NUM_THREADS}, {hardware: usable_cpus_floor}]
    clamp: usable_cpus_floor
    capped_by: OMP_THREAD_LIMIT
    remedy: *openmp
  # lightgbm/sklearn.py, _process_n_jobs: the estimators always pass a count of their own.
  lightgbm:
    title: LightGBM
    size: {hardware: usable_cores}
    read_at: first_use
    capped_by: OMP_THREAD_LIMIT
    remedy: {words: "pass n_jobs={n} to the estimator"}
  # util/system/info.cpp, NumberOfCpus.
  catboost:
    title: CatBoost
    size: {hardware: quota_or_host}
    read_at: first_use
    remedy: {words: "pass thread_count={n}"}
  # The intra-op pool of process_util.cc. The inter-op pool only schedules work onto it.
  tensorflow:
    title: TensorFlow
    size: [{env: TF_NUM_INTRAOP_THREADS}, {hardware: affinity}]
    read_at: first_use
    shared: true
    remedy:
      variable: TF_NUM_INTRAOP_THREADS
      call: "tensorflow.config.threading.set_intra_op_parallelism_threads({n})"
      imports: import tensorflow
  # xla/pjrt/utils.cc, DefaultThreadPoolSize.
  xla:
    title: XLA
    size: [{env: PJRT_NPROC}, {env: NPROC}, {hardware: affinity}]
    read_at: first_use
    tuned_by: XLA_FLAGS
    shared: true
    remedy: {variable: PJRT_NPROC}
  # onnxruntime.ai/docs/performance/tune-performance/threading.html. In a run of 1.32.0, each session
  # started threads of its own.
  onnxruntime:
    title: ONNX Runtime
    size: {hardware: host_cores}
    read_at: first_use
    shared: true
    per_object: true
    callers_work: true
    remedy: {words: "set intra_op_num_threads = {n} on the session's SessionOptions"}
  # llama_cpp/llama.py, Llama.__init__.
  llama:
    title: llama.cpp
    size: {hardware: half_logical_cpus}
    read_at: first_use
    remedy: {words: "pass n_threads={n} and n_threads_batch={n}"}
  # numexpr/utils.py, _init_num_threads. In a run of 2.14.2, a count above the cap was refused with
  # an error message and left one thread, so the cap is an upper bound.
  numexpr:
    size:
      - env: NUMEXPR_NUM_THREADS
      - env: OMP_NUM_THREADS
      - env: NUMEXPR_MAX_THREADS
      - {hardware: logical_cpus, at_most: 16}
    capped_by: NUMEXPR_MAX_THREADS
    shared: true
    remedy: {variable: NUMEXPR_NUM_THREADS, call: "numexpr.set_num_threads({n})", imports: import numexpr}
  # The faiss wiki, "Threads and asynchronous calls".
  faiss:
    size: [{env: OMP_NUM_THREADS}, {hardware: affinity}]
    capped_by: OMP_THREAD_LIMIT
    remedy: {variable: OMP_NUM_THREADS, call: "faiss.omp_set_num_threads({n})", imports: import faiss}
  # Rust's available_parallelism, which both of these use, sees the mask and the quota. In runs of
  # Polars, a variable set after the import held in 1.30.0, 1.38.1 and 1.41.0, and not in 1.42.0 or 2.2.0.
  polars:
    title: Polars
    size: [{env: POLARS_MAX_THREADS}, {hardware: usable_cpus_floor}]
    lazy_in_versions: "<1.42"
    shared: true
    remedy: {variable: POLARS_MAX_THREADS}
  # tokenizers/src/utils/parallelism.rs.
  tokenizers:
    size: [{env: RAYON_NUM_THREADS}, {env: RAYON_RS_NUM_CPUS}, {hardware: usable_cpus_floor}]
    read_at: first_use
    serial_if_false: TOKENIZERS_PARALLELISM
    serial_after_fork: true
    shared: true
    side_job: true
    remedy: {variable: RAYON_NUM_THREADS}
  # The docstring of set_max_threads, from release 1.0. In runs of 1.0.1 no variable had any effect.
  compiled-tokenizers:
    title: tokenizers
    size: {hardware: usable_cpus_floor}
    read_at: first_use
    serial_after_fork: true
    shared: true
    side_job: true
    remedy: {call: "tokenizers.set_max_threads({n})", imports: import tokenizers}
  # pyarrow.cpu_count's docstring, and runs of 20.0.0, 21.0.0, 22.0.0 and 27.0.0.
  arrow: &arrow
    replaced_by: arrow-21
    replaced_if: pyarrow<22
    title: Arrow
    size: [{env: OMP_NUM_THREADS}, {hardware: affinity}]
    read_at: first_use
    capped_by: OMP_THREAD_LIMIT
    shared: true
    remedy: {variable: OMP_NUM_THREADS, call: "pyarrow.set_cpu_count({n})", imports: import pyarrow}
  arrow-21:
    <<: *arrow
    size: [{env: OMP_NUM_THREADS}, {hardware: logical_cpus}]
  # src/main/config.cpp, GetSystemMaxThreads. In a run of 2.0.1, each unnamed in-memory connection
  # started threads of its own; cursors, and further connections to one database, started none.
  duckdb:
    title: DuckDB
    size: [{env: SLURM_CPUS_ON_NODE}, {hardware: quota_or_host_ceiling}]
    read_at: first_use
    shared: true
    per_object: true
    remedy: {words: 'run "SET threads = {n}" on the connection'}
  # faster_whisper/transcribe.py, WhisperModel's docstring.
  ctranslate2:
    title: CTranslate2
    size: [{env: OMP_NUM_THREADS}, 4]
    read_at: first_use
    capped_by: OMP_THREAD_LIMIT
    shared: true
    per_object: true
    remedy: {variable: OMP_NUM_THREADS}
  # The OpenVINO manual, on the CPU's latency hint.
  openvino:
    title: OpenVINO
    size: {hardware: socket_cores}
    read_at: first_use
    shared: true
    per_object: true
    remedy: {words: 'compile the model with {{"INFERENCE_NUM_THREADS": {n}}}'}
  # Tesseract's src/lstm/fullyconnected.cpp, which asks OpenMP for four threads by number.
  tesseract:
    title: Tesseract
    size: [4]
    read_at: first_use
    capped_by: OMP_THREAD_LIMIT
    remedy: {variable: OMP_THREAD_LIMIT}
  # ITK's itkMultiThreaderBase.cxx. In runs of SimpleITK 2.6.0 the default followed the mask.
  itk:
    title: ITK
    size: [{env: ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS}, {env: NSLOTS}, {hardware: physical_cores, at_most: 128}]
    read_at: first_use
    shared: true
    remedy:
      variable: ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS
      call: "SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads({n})"
      imports: import SimpleITK
  # Threads that a library starts for one call, from C++'s hardware_concurrency(). They obey
  # nothing but the call's argument, which each model names.
  native:
    size: {hardware: logical_cpus}
    read_at: first_use
    remedy: {words: "give the call {n} threads"}
  # The initialiser of LinearAlgebra.jl.
  julia-blas:
    title: BLAS
    size:
      - env: OPENBLAS_NUM_THREADS
      - env: GOTO_NUM_THREADS
      - env: OMP_NUM_THREADS
      - hardware: half_affinity
    clamp: affinity
    remedy:
      variable: OPENBLAS_NUM_THREADS
      call: "BLAS.set_num_threads({n})"
      imports: using LinearAlgebra
  # FFTW.jl plans with one thread until it is told otherwise.
  julia-fftw:
    title: FFTW
    size: [1]
    remedy: {call: "FFTW.set_num_threads({n})", imports: using FFTW}
