# For `failloud lint` on this repository. It is not failloud.yaml, which every command started here would read.
lint:
  rules:
    ignored-failure: error
    lossy-proxy: error
    no-date: error
    swallowed-error: error
    tools-not-resent: error
    unbounded-model-calls: error
    unchecked-response: error
    unsafe-redirects: error
  ignore:
    # Tests hold broken agents and recorded failures on purpose.
    - /test/
    - "*.test.ts"
    # These agents are there to be drilled. test/lint-examples.test.ts asserts what lint finds in them.
    - /examples/php/sales_agent.php
    - /examples/python/sales_agents.py
    - /examples/python/sales_paste.py
    - /examples/typescript/sales-agent.ts
    - /src/commands/demo/agent.ts
    # This one is drilled by a benchmark.
    - /bench/two-tool-agent.js
