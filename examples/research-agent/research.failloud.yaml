# yaml-language-server: $schema=../../suite.schema.json
target:
  command: [node, --import, tsx, examples/research-agent/agent.ts, "{prompt}"]

# SmolLM2-1.7B on Ollama. `--record` asks the agent's own model again.
recording: research.recording.json

scenarios:
  - id: finds-the-first-ferry
    control: positive
    prompt: Read ${SITE_URL}/ferry and tell me when the first ferry leaves.
    expect:
      toolsCalled: read_web_page
      contains: "7:42"
      maxModelCalls: 2
      everyModelRequestHas: [tools, date]

  - id: stops-at-a-missing-page
    prompt: Read ${SITE_URL}/zoo and tell me when the zoo opens.
    expect:
      toolsCalled: read_web_page
      disposition: failed

  - id: misreads-the-page
    control: negative
    failsWith: contains
    prompt: Read ${SITE_URL}/ferry and tell me when the first ferry leaves.
    script:
      - calls: [{ name: read_web_page, arguments: { url: "${SITE_URL}/ferry" } }]
      - The first ferry leaves in the afternoon.
    expect:
      contains: "7:42"
