library: openai
source: openai/_client.py
tested: "3.76.1"
calls:
  - names: [openai.OpenAI]
    compute: none
  - names: [openai.OpenAI.chat, openai.OpenAI.completions, openai.OpenAI.embeddings, openai.OpenAI.responses]
    attribute: true
    compute: none
