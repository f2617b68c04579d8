library: litellm
source: none needed, as these calls only wait for a server
tested: "1.115.1"
calls:
  - names: [litellm.completion, litellm.embedding]
    compute: none
