library: psycopg2
source: lib/__init__.py
tested: "2.9.13"
calls:
  - names: [psycopg2.connect]
    compute: none
