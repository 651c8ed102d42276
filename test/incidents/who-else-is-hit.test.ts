// The broken proxy was shared. Only one caller sent tools, and it listened on loopback only: that bounded the repair.
import { expect, it } from "vitest";
import { failloud, folderWith } from "../support/cli.ts";
import { model } from "../support/gateway.ts";
import { serve } from "../support/serve.ts";
import { ask, CHAT, WEATHER, WEATHER_CALL } from "../support/traffic.ts";

it("blast names the one caller of three that sends tools, and when it was first hit", async () => {
  let isBroken = true;
  const proxy = await model(({ request }) => (request.tools?.length && !isBroken ? WEATHER_CALL : "Mild."));
  const { port } = new URL(proxy.url);
  const cwd = folderWith({
    "research/.env": `LLM_URL=http://localhost:${port}/v1\n`,
    "research/config.py": 'import os\nCHAT_URL = os.environ["LLM_URL"] + "/chat/completions"\n',
    "research/agent.py": 'from config import CHAT_URL\nrequests.post(CHAT_URL, json={"tools": TOOLS})\n',
    "digest/digest.mjs": "await fetch(process.env.PROXY, { body: JSON.stringify({ messages }) });\n",
    "digest/digest.service": `[Service]\nEnvironment=PROXY=${proxy.url}\nExecStart=/usr/bin/node digest.mjs\n`,
    "titles/titles.sh": `curl http://[::1]:${port}/v1/chat/completions -d @request.json\n`,
    "elsewhere/agent.py": `requests.post("http://localhost:${port}1", json={"tools": TOOLS})\n`,
  });
  async function work() {
    const gateway = await serve(["--mode", "observe", "--no-tools-probe", "--upstream", proxy.url], { cwd });
    await ask(gateway, CHAT, {}, { "x-failloud-caller": "digest" });
    await ask(gateway, CHAT, { tools: [WEATHER], toolChoice: "required" }, { "x-failloud-caller": "research" });
    await gateway.stop();
  }

  await work();
  const calls = proxy.calls.length;
  const { status, stdout } = await failloud(["blast", proxy.url, "--json"], { cwd });
  const report = JSON.parse(stdout);
  expect(report.binding).toEqual({ reach: "loopback", addresses: ["127.0.0.1"] });
  expect(report.items.filter((item) => item.isCaller)).toMatchObject([
    {
      id: "research/agent.py",
      tools: "yes",
      via: [
        { file: "research/.env", line: 1, name: "LLM_URL" },
        { file: "research/config.py", line: 2, name: "CHAT_URL" },
        { file: "research/agent.py" },
      ],
    },
    { id: "titles/titles.sh", tools: "no" },
    { id: "digest/digest.mjs", tools: "no" },
  ]);
  const callers = report.items.filter((item) => item.kind === "caller");
  expect(callers).toMatchObject([
    { id: "research", verdict: "fail", withTools: 1 },
    { id: "digest", verdict: "pass", withTools: 0 },
  ]);
  expect(report.ledger.findings).toMatchObject([{ rule: "tools-dropped", first: callers[0].first }]);
  expect([status, proxy.calls.length]).toEqual([1, calls]);

  isBroken = false;
  const repaired = new Date().toISOString();
  await work();
  const after = await failloud(["blast", proxy.url, "--since", repaired], { cwd });
  expect(after.stdout).toContain("1 with tools; 2 in the ledger, 0 hit");
  expect(after.status).toBe(0);
});
