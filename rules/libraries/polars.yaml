library: polars
source: polars/io and the initialiser of its thread pool
tested: "2.2.0"
loads: [polars]
calls:
  - names: [polars.read_csv, polars.read_parquet, polars.read_ndjson, polars.read_json]
    params: [source]
    compute: {runtime: polars, seconds: 0.0002}
    returns: polars.DataFrame
    load: {kind: dataset, path: {arg: source}, partial_if: n_rows, some_columns_if: columns, remedy: "scan the file lazily, and collect only this process's rows"}
  # A scan is all of its file for as long as no step can drop rows or columns.
  - names: [polars.scan_csv, polars.scan_parquet, polars.scan_ndjson]
    params: [source]
    returns: polars.WholeScan
  - names: [polars.WholeScan.with_columns, polars.WholeScan.with_row_index, polars.WholeScan.rename, polars.WholeScan.fill_null, polars.WholeScan.fill_nan]
    returns: polars.WholeScan
  - names: [polars.WholeScan]
    returns: polars.DataFrame
  - names: [polars.WholeScan.join, polars.WholeScan.join_asof, polars.WholeScan.join_where, polars.WholeScan.unique]
    compute: polars
    returns: polars.DataFrame
  - names: [polars.WholeScan.collect]
    compute: polars
    returns: polars.DataFrame
    load: {kind: dataset, path: {arg: source}, partial_if: n_rows, remedy: "filter or slice the scan, to collect only this process's rows"}
  - names: [polars.DataFrame.join*, polars.DataFrame.sort, polars.DataFrame.agg, polars.DataFrame.unique, polars.DataFrame.collect, polars.DataFrame.sink_*, polars.collect_all]
    compute: polars
    returns: {value: {arg: self}}
  - names: [polars.scan_*, polars.from_*, polars.DataFrame, polars.LazyFrame, polars.concat, polars.DataFrame.lazy, polars.DataFrame.filter, polars.DataFrame.select, polars.DataFrame.with_*, polars.DataFrame.group_by*, polars.DataFrame.drop*, polars.DataFrame.fill_*, polars.DataFrame.rename, polars.DataFrame.explode]
    returns: polars.DataFrame
  - names: [polars.DataFrame.get_column, polars.DataFrame.to_series]
    returns: polars.DataFrame
  - names: [polars.DataFrame.rows, polars.DataFrame.to_dicts]
    returns: {records: containers}
  - names: [polars.DataFrame.to_list]
    returns: {records: scalars}
  - names: [polars.thread_pool_size]
    returns: {threads_of: polars}
