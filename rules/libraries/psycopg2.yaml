library: psycopg2
source: none needed, as these calls only wait for a server
tested: "2.9.13"
calls:
  - names: [psycopg2.connect]
    compute: none
