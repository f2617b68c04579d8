library: tiktoken
source: tiktoken/core.py
tested: "0.14.0"
calls:
  - names: [tiktoken.get_encoding, tiktoken.encoding_for_model]
    returns: tiktoken.Encoding
  - names: [tiktoken.Encoding.encode_batch, tiktoken.Encoding.encode_ordinary_batch]
    params: [text]
    compute: {runtime: native, threads: [{arg: num_threads}, 8], seconds: 0.0008}
