library: sqlalchemy
source: sqlalchemy/engine/create.py and base.py
tested: "2.1.10"
calls:
  - names: [sqlalchemy.create_engine]
    compute: none
    returns: sqlalchemy.Engine
  - names: [sqlalchemy.Engine.connect, sqlalchemy.Engine.begin]
    compute: none
