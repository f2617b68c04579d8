library: anthropic
source: none needed, as these calls only wait for a server
tested: "2.25.0"
calls:
  - names: [anthropic.Anthropic]
  - {names: [anthropic.Anthropic.messages], attribute: true, compute: none}
