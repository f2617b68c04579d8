library: faiss
distribution: faiss-cpu
source: faiss/__init__.pyi and extra_wrappers.py; the wiki's "Threads and asynchronous calls"
tested: "1.16.1"
loads: [openblas, faiss]
calls:
  - names: [faiss.omp_set_num_threads]
    params: [num_threads]
    set_threads: {runtimes: faiss, count: {arg: num_threads}, zero: serial, negative: serial}
  - names: [faiss.omp_get_max_threads]
    returns: {threads_of: faiss}
  - names: [faiss.Index*, faiss.index_factory]
    returns: faiss.Index
  - names: [faiss.read_index]
    params: [fname, io_flags]
    returns: {type: faiss.Index, costly: in_hot_loop, remedy: "read it once, above the loop"}
    load: {kind: dataset, path: {arg: fname}, mapped_if: io_flags, remedy: "pass faiss.IO_FLAG_MMAP where the index allows it, or serve it from one process"}
  - names: [faiss.Index.search, faiss.Index.range_search, faiss.Index.train, faiss.knn]
    compute: faiss
  - names: [faiss.Kmeans.train]
    compute: {runtime: faiss, on_gpu: gpu, fits: true}
