import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { createSender } from "../src/http/client.ts";
import { pipe } from "../src/http/message.ts";
import { failloud, folderWith, ROOT } from "./support/cli.ts";
import { model } from "./support/gateway.ts";
import { PYTHON } from "./support/python.ts";
import { type RealModel, startRealModel } from "./support/real-model.ts";

const AGENT = join(ROOT, "examples/python/weather_agent.py");
const sender = createSender();
let real: RealModel;

beforeAll(async () => {
  real = await startRealModel();
});
afterAll(() => Promise.all([real.stop(), sender.close()]));

/** A proxy in front of the real model that loses `tools`, and nothing else. */
function toolDropper() {
  return model(({ path, body: { tools: _, ...rest }, signal }) => async (outgoing) => {
    const request = { method: "POST", headers: { "content-type": "application/json" }, signal };
    const body = Buffer.from(JSON.stringify(rest));
    await pipe(await sender.send({ ...request, url: new URL(path, real.url), body }), outgoing);
  });
}

async function runAgent(flags: string[], agentFlags: string[] = []) {
  const cwd = folderWith();
  const args = ["run", ...flags, "--report", "report.json", "--", PYTHON, AGENT, ...agentFlags];
  const result = await failloud(args, { cwd, env: { MODEL: real.model, OPENAI_API_KEY: "unused" } });
  return { ...result, report: JSON.parse(readFileSync(join(cwd, "report.json"), "utf8")) };
}

it("passes a healthy agent", async () => {
  const { status, stdout, stderr, report } = await runAgent(["--upstream", real.url], ["--stream"]);
  expect(stderr).toContain("get_weather(Oslo");
  expect(stdout).toMatch(/7.*rain/is);
  expect(report).toMatchObject({ verdict: "pass", items: [{ outcome: "answered" }, { outcome: "answered" }] });
  expect(status).toBe(0);
});

it.each([[[]], [["--stream"]]])("falls back from a proxy that drops tools %j", async (agentFlags) => {
  const proxy = await toolDropper();
  const { status, stdout, stderr, report } = await runAgent(
    ["--upstream", proxy.url, "--fallback", real.url],
    agentFlags,
  );
  expect(proxy.calls[0]?.request).toMatchObject({ toolChoice: "auto", stream: agentFlags.length > 0 });
  expect(report.items[0]).toMatchObject({ outcome: "fell-back", upstream: real.url });
  expect(stderr).toMatch(/get_weather\(Oslo.*tools-dropped.*never reach the model/s);
  expect(stdout).toMatch(/7.*rain/is);
  expect(status).toBe(0);
});

it("fails and says why when there is no fallback", async () => {
  const { status, stdout, stderr, report } = await runAgent(["--upstream", (await toolDropper()).url]);
  expect(stdout).toBe("");
  expect(stderr).toMatch(/The model call failed.*failloud: fail.*tools-dropped.*Fix the proxy/s);
  expect(report).toMatchObject({ verdict: "fail", items: [{ outcome: "failed" }] });
  expect(status).toBe(1);
});
