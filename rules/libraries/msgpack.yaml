library: msgpack
source: msgpack/__init__.py
tested: "1.2.4"
aliases:
  msgpack.unpackb: msgpack.loads
  msgpack.unpack: msgpack.load
calls:
  - names: [msgpack.loads]
    params: [packed]
    load: {kind: objects, path: {arg: packed}, deserialises: true}
  - names: [msgpack.load]
    params: [stream]
    load: {kind: objects, path: {arg: stream}, deserialises: true}
