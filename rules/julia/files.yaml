modules: [Serialization, Mmap, SharedArrays, DelimitedFiles, FileIO, JLD2, JLD, NPZ, HDF5, MAT, Graphs,
  DataFrames, DrWatson]
source: >-
  the docstrings of the standard libraries, and the definitions in each package
tested: >-
  Julia 1.12.5, FileIO 1.18, JLD2 0.6, NPZ 0.4, HDF5 0.18, MAT 0.12, BSON 0.3, JSON 1.7, JSON3 1.14,
  YAML 0.4, CSV 0.10, Arrow 2.8, Graphs 1.14, DataFrames 1.8
reads_media: [Images, ImageIO, ImageMagick, ImageCore, LibSndFile, WAV]
calls:
  - names: [deserialize, load, load_object, BSON.load, matread]
    load:
      kind: other
      deserialises: true
      remedy: &share >-
        load it once in the main process and put its arrays in a `SharedArray`, or store them as
        raw bytes and `Mmap.mmap` the file in each worker
  - names: [JSON.parsefile]
    settings: json
    load: {kind: other, deserialises: true, remedy: *share}
  - names: [JSON.parse, JSON3.read]
    load: {kind: other, deserialises: true, of_open_file: true, remedy: *share}
  - {names: [TOML.parsefile], settings: toml}
  - {names: [YAML.load_file], settings: yaml}
  - names: [loadgraph]
    load: {kind: graph, remedy: "use threads, which share one graph, in place of workers"}
  - {names: [vertices, neighbors, outneighbors, inneighbors], returns: vertices}
  - {names: [readdlm], load: {kind: array, deserialises: true, remedy: *share}}
  - {names: [npzread, h5read], load: {kind: array, remedy: *share}}
  - names: [read, read!]
    load:
      kind: array
      remedy: map the file with `Mmap.mmap` in each worker, so that all share one copy
  - {names: [eachline], returns: lines}
  - {names: [readlines], load: {kind: objects, deserialises: true, remedy: *share}}
  - names: [CSV.read, CSV.File]
    load:
      kind: frame
      deserialises: true
      partial_if: [limit]
      remedy: >-
        convert it to Arrow once and open it with `Arrow.Table`, which maps the file, or put its
        columns in a `SharedArray`
  - {names: [mmap], load: {kind: array, mapped: true}}
  - {names: [Arrow.Table], load: {kind: frame, mapped: true}}
  - {names: [SharedArray, SharedVector, SharedMatrix], returns: shared}
  - names:
      [serialize, save, save_object, jldsave, writedlm, CSV.write, BSON.bson, wsave, safesave, tagsave]
    returns: nothing
    saves: true
  - {names: [h5open], calls: once}
  # It accepts `mmaparrays`, and ignores it.
  - {names: [jldopen], calls: once, archive: true}
  - {names: [groupby, subset, innerjoin, leftjoin], scans: true}
  - {names: [combine], calls: each}
  - {names: [DataFrame, DataFrames.DataFrame], returns: table}
