library: duckdb
source: src/main/config.cpp, GetSystemMaxThreads
tested: "2.0.1"
covers: [thread settings, computation]
calls:
  - names: [duckdb.connect]
    params: [database, read_only, config]
    returns: duckdb.DuckDBPyConnection
  - names: [duckdb.DuckDBPyConnection.cursor]
    returns: {value: {arg: self}}
