library: pandas
source: pandas/io and pandas/core/frame.py
tested: "3.1.2"
loads: [openblas, arrow]
aliases:
  pandas.core.frame: pandas
calls:
  - names: [pandas.read_csv, pandas.read_table, pandas.read_fwf]
    params: [filepath_or_buffer]
    load: &frame
      kind: frame
      path: {arg: filepath_or_buffer}
      partial_if: [chunksize, nrows, iterator]
      some_columns_if: usecols
      remedy: read only this process's rows or columns, or convert it once to a file that can be memory-mapped
  - &columnar
    names: [pandas.read_feather, pandas.read_orc]
    params: [path, columns]
    compute: {runtime: arrow, serial_if_false: use_threads, seconds: 0.0002}
    load: {<<: *frame, path: {arg: path}, partial_if: filters, some_columns_if: columns}
  - {<<: *columnar, names: [pandas.read_parquet], params: [path, engine, columns]}
  - names: [pandas.read_json, pandas.read_hdf]
    params: [path_or_buf, key]
    load: {<<: *frame, path: {arg: path_or_buf}, member: {arg: key}, partial_if: [chunksize, nrows, iterator, where, stop]}
  - names: [pandas.read_pickle]
    params: [filepath_or_buffer]
    load: *frame
  - names: [pandas.read_excel]
    params: [io]
    load: {<<: *frame, path: {arg: io}}

  - names: [pandas.concat]
    params: [objs]
    returns: {type: pandas.DataFrame, joins: {arg: objs}, remedy: &once "append the pieces to a list, and call pandas.concat once after the loop"}
  - names: [pandas.DataFrame.append, pandas.DataFrame._append]
    params: [other]
    returns: {type: pandas.DataFrame, joins: [{arg: self}, {arg: other}], remedy: *once}

  # Whether these copy or not, the result weighs about what the frame did.
  - names:
      - pandas.DataFrame.copy
      - pandas.DataFrame.astype
      - pandas.DataFrame.assign
      - pandas.DataFrame.rename
      - pandas.DataFrame.fillna
      - pandas.DataFrame.drop
      - pandas.DataFrame.dropna
      - pandas.DataFrame.replace
      - pandas.DataFrame.set_index
      - pandas.DataFrame.reset_index
      - pandas.DataFrame.sort_index
      - pandas.DataFrame.sort_values
    returns: {view: true}
  - names: [pandas.DataFrame.to_numpy]
    returns: {type: numpy.ndarray, view: true}
  - names: [pandas.DataFrame.values]
    attribute: true
    returns: {type: numpy.ndarray, view: true}
  - names: [pandas.DataFrame.to_dict]
    returns: {records: containers}
  - names: [pandas.DataFrame.tolist, pandas.DataFrame.to_list]
    returns: {records: scalars}
  - names: [pandas.DataFrame.iterrows, pandas.DataFrame.itertuples]
    returns: {value: {arg: self}}
  # A grouped frame and a column have these too, and tqdm adds the last two.
  - names: [pandas.DataFrame.apply, pandas.DataFrame.applymap, pandas.DataFrame.progress_apply, pandas.DataFrame.progress_map]
    params: [func]
    calls: {arg: func, per: row}
  # pandarallel adds these.
  - names: [pandas.DataFrame.parallel_apply, pandas.DataFrame.parallel_applymap, pandas.DataFrame.parallel_map]
    params: [func]
    returns: pandas.DataFrame
    pool:
      kind: process
      count: [{arg: nb_workers, of: pandarallel.pandarallel.initialize}, {hardware: host_cores}]
      runs: {arg: func, per: task}
  - names: [pandas.DataFrame.dot]
    compute: openblas
    returns: pandas.DataFrame
  - names: [pandas.DataFrame, pandas.Series, pandas.DataFrame.from_*, pandas.merge, pandas.get_dummies, pandas.pivot_table, pandas.json_normalize]
    returns: pandas.DataFrame
