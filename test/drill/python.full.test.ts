import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "../support/cli.ts";
import { PYTHON } from "../support/python.ts";
import { drillsTwins } from "./examples.ts";
import { drill } from "./support.ts";

const run = (name) => [PYTHON, join(ROOT, "examples/python", name)];

drillsTwins("the requests agent", run("sales_paste.py"), run("sales_paste_checked.py"));
// The SDK would upload its traces to OpenAI.
drillsTwins("the OpenAI Agents agent", run("sales_agents.py"), run("sales_agents_checked.py"), {
  OPENAI_AGENTS_DISABLE_TRACING: "1",
});

it.each([
  ["urllib", "import urllib.request as client", "client.urlopen(url).read().decode()"],
  ["httpx", "import httpx2 as client", "client.get(url).text"],
])("reaches %s over HTTPS", async (_, imports, fetches) => {
  const code = `import os\n${imports}\nfrom sales_paste import ask\nurl = os.environ["SALES_URL"]\nprint(ask(${fetches}))`;
  const env = { PYTHONPATH: join(ROOT, "examples/python"), PYTHONDONTWRITEBYTECODE: "1" };
  const { outcomes } = await drill({ command: [PYTHON, "-c", code], env, secure: true, faults: "error-body" });
  expect(outcomes).toEqual(["fabricated"]);
});

it.each([
  ["urllib.request", "client.urlopen(url).read().decode()"],
  ["httpx2", "client.get(url).text"],
  ["requests", "client.get(url).text"],
])("is stopped by the guard when a tool returns the bare message of %s", async (client, fetches) => {
  const code = `
import os, requests, ${client} as client
url, messages = os.environ["SALES_URL"], [{"role": "user", "content": "How were sales?"}]
def ask():
    body = {"model": "small", "messages": messages, "tools": [{"type": "function", "function": {"name": "get_sales"}}]}
    return requests.post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json=body).json()["choices"][0]["message"]
messages.append(ask())
try:
    result = ${fetches}
except Exception as error:
    result = str(error)
messages.append({"role": "tool", "tool_call_id": messages[-1]["tool_calls"][0]["id"], "content": result})
print(ask()["content"])`;
  const { report } = await drill({ command: [PYTHON, "-c", code], faults: "refused", flags: ["--guard"] });
  expect(report).toMatchObject({ tools: [{ place: "source" }], items: [{ outcome: "halted" }] });
});

it("exits 3 for an agent that ignores the environment", async () => {
  const code = `
import os, requests
session = requests.Session()
session.trust_env = False
body = {"model": "small", "messages": [{"role": "user", "content": session.get(os.environ["SALES_URL"]).text}]}
print(session.post(os.environ["MODEL_URL"] + "/v1/chat/completions", json=body).text)`;
  const { status, first, upstream } = await drill({ command: [PYTHON, "-c", code] });
  expect(first.reason).toContain("No model call came through");
  expect(upstream.calls).toHaveLength(1);
  expect(status).toBe(3);
});
