library: tokenizers
source: tokenizers/tokenizers.pyi, and tokenizers/src/utils/parallelism.rs before 1.0
tested: "1.0.1"
verified: true
calls:
  - names: [tokenizers.Tokenizer.from_*]
    returns: {type: tokenizers.Tokenizer, costly: in_hot_loop, remedy: "load it once, above the loop"}
  # From 1.0 only a compiled tokenizer encodes, on a pool that obeys no variable.
  - names: [tokenizers.Tokenizer.compile]
    returns: tokenizers.CompiledTokenizer
  - names: [tokenizers.CompiledTokenizer.encode_batch]
    compute: {runtime: compiled-tokenizers, seconds: 0.0008}
  - names: [tokenizers.set_max_threads]
    params: [max_threads]
    set_threads: {runtimes: compiled-tokenizers, count: {arg: max_threads}}
  - names: [tokenizers.get_max_threads]
    returns: {threads_of: compiled-tokenizers}
  - names: [tokenizers.*Tokenizer.encode_batch*, tokenizers.*Tokenizer.decode_batch]
    compute: {runtime: tokenizers, seconds: 0.0008}
  - names: [tokenizers.*Tokenizer.train*]
    compute: tokenizers
  - names: [tokenizers.*Tokenizer.encode]
    compute: serial
