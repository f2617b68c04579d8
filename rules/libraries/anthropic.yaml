library: anthropic
source: anthropic/_client.py
tested: "2.25.0"
calls:
  - names: [anthropic.Anthropic]
  - {names: [anthropic.Anthropic.messages], attribute: true, compute: none}
