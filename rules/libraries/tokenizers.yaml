library: tokenizers
source: tokenizers/src/utils/parallelism.rs
tested: "1.0.1"
calls:
  - names: [tokenizers.Tokenizer.from_*]
    returns: {type: tokenizers.Tokenizer, costly: in_hot_loop, remedy: "load it once, above the loop"}
  - names: [tokenizers.*Tokenizer.encode_batch*, tokenizers.*Tokenizer.decode_batch]
    compute: {runtime: tokenizers, minor: true}
  - names: [tokenizers.*Tokenizer.train*]
    compute: tokenizers
  - names: [tokenizers.*Tokenizer.encode]
    compute: serial
