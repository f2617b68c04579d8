library: litellm
source: litellm/main.py
tested: "1.115.1"
calls:
  - names: [litellm.completion, litellm.embedding]
    compute: none
