library: pyarrow
source: pyarrow/parquet/core.py, pyarrow/feather.py and pyarrow.cpu_count
tested: "27.0.0"
verified: true
loads: [arrow]
calls:
  - names: [pyarrow.set_cpu_count]
    params: [count]
    set_threads: {runtimes: arrow, count: {arg: count}}
  - names: [pyarrow.cpu_count]
    returns: {threads_of: arrow}
  # Mapping a Parquet file saves nothing: its pages are decoded into private memory.
  - names: [pyarrow.parquet.read_table]
    params: [source]
    compute: &threaded {runtime: arrow, serial_if_false: use_threads, seconds: 0.0002}
    returns: pyarrow.Table
    load: &table
      kind: dataset
      path: {arg: source}
      partial_if: filters
      some_columns_if: columns
      remedy: write it once as an uncompressed Arrow file, and open that with pyarrow.memory_map
  - names: [pyarrow.feather.read_table]
    params: [source, columns, memory_map]
    returns: pyarrow.Table
    load: {<<: *table, partial_if: [], mapped_if: memory_map}
  - names: [pyarrow.csv.read_csv, pyarrow.json.read_json]
    params: [input_file, read_options]
    compute: {runtime: arrow, serial_if_false: read_options.use_threads, seconds: 0.0002}
    returns: pyarrow.Table
    load: {<<: *table, path: {arg: input_file}, partial_if: [], some_columns_if: []}
  # Stands for an IPC reader whose source is a path or an ordinary file.
  - names: [pyarrow.ipc.CopyingReader]
    params: [source]
  - names: [pyarrow.ipc.CopyingReader.read_all, pyarrow.ipc.CopyingReader.read_pandas]
    returns: pyarrow.Table
    load: {kind: dataset, path: {arg: source}, remedy: open the file with pyarrow.memory_map}
  - names: [pyarrow.parquet.ParquetFile]
    params: [source]
  - names: [pyarrow.parquet.ParquetFile.read]
    params: [columns]
    compute: *threaded
    returns: pyarrow.Table
    load: {<<: *table, partial_if: []}
  - names: [pyarrow.dataset.dataset]
    returns: pyarrow.dataset.Dataset
  - names: [pyarrow.dataset.Dataset.to_table, pyarrow.parquet.ParquetFile.read*]
    compute: *threaded
    returns: pyarrow.Table
  - names: [pyarrow.dataset.Dataset.scanner, pyarrow.dataset.Dataset.filter]
    returns: pyarrow.dataset.Dataset
  - names: [pyarrow.dataset.Dataset.to_batches, pyarrow.dataset.write_dataset]
    compute: &whole {runtime: arrow, serial_if_false: use_threads}
  - names: [pyarrow.table, pyarrow.concat_tables, pyarrow.Table.from_*]
    returns: pyarrow.Table
  - names: [pyarrow.Table.select, pyarrow.Table.filter, pyarrow.Table.*_column, pyarrow.Table.*_columns]
    returns: {value: {arg: self}}
  - names: [pyarrow.Table.group_by]
    params: [keys, use_threads]
    returns: pyarrow.TableGroupBy
  - names: [pyarrow.TableGroupBy.aggregate, pyarrow.Table.join]
    compute: *whole
    returns: pyarrow.Table
  - names: [pyarrow.Table.to_pylist]
    returns: {records: containers}
