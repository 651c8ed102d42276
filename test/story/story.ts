import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Script } from "../../src/harness/scripted-model.ts";
import { proxy } from "../doctor/support.ts";
import { configured, failloud, ROOT } from "../support/cli.ts";
import { user } from "../support/conversation.ts";
import { model } from "../support/gateway.ts";
import { receiver, serve } from "../support/serve.ts";
import { statusOf } from "../support/status.ts";
import { ask, CHAT, WEATHER } from "../support/traffic.ts";

/** A schedule whose next tick is months away. */
export const YEARLY = `0 0 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} *`;

/** Every word of an answer costs a real model time. */
const PROMPT = "What is the serial number in {url} ?";

/** Uses a tool when it has one, and makes something up when it has none. */
export const obliging: Script = ({ request: { turns, tools = [] } }) => {
  const last = turns.at(-1);
  if (last?.role === "tool") return last.text;
  if (!tools[0]) return "The serial number is 1234567890.";
  return { calls: [{ name: tools[0].name, arguments: { url: /http:\S+/.exec(last?.text ?? "")?.[0], city: "Oslo" } }] };
};

/**
 * A shared proxy starts to drop tools, and is found, bounded, bypassed and repaired. The probes' own schedule is far
 * off, and each start of `serve` runs them once, so that a slow model is asked no more than the story needs.
 */
export async function tellStory(server: { url: string; model: string }, patience: { timeout: number }): Promise<void> {
  let dropsTools = false;
  const shared = await proxy(server, ({ tools, tool_choice, ...rest }, forward) =>
    forward(dropsTools ? rest : { ...rest, tools, tool_choice }),
  );
  const [fallback, hook] = await Promise.all([model(obliging), receiver()]);
  const config = {
    upstream: shared.url,
    fallbacks: [fallback.url],
    alerts: { to: { webhook: hook.url }, every: 1 },
    probes: [
      {
        name: "research",
        cron: YEARLY,
        timeout: 900,
        needle: { command: [process.execPath, "callers/research.mjs", "{prompt}"], prompt: PROMPT },
      },
      { name: "tools", cron: YEARLY, timeout: 900, doctor: { model: server.model } },
    ],
  };
  const cwd = configured(config, {
    "callers/research.mjs": readFileSync(join(ROOT, "test/story/research.mjs"), "utf8").replace(
      "PROXY_URL",
      shared.url,
    ),
    "callers/summarise.py": `from openai import OpenAI\n\nclient = OpenAI(base_url="${shared.url}/v1")\nclient.chat.completions.create(model="m", messages=[])\n`,
    "callers/translate.sh": `curl ${shared.url.replace("127.0.0.1", "localhost")}/v1/chat/completions -d @request.json\n`,
  });
  const start = () => serve([], { cwd, env: { MODEL: server.model } });
  const json = async (...args: string[]) => JSON.parse((await failloud([...args, "--json"], { cwd })).stdout);
  const told = (alert: string) => hook.taken.filter((notice) => notice.alert === alert);
  const settled = async (gateway: { url: string }, since: number) => {
    const hasRun = ({ lastRun, isFallback }) => lastRun && (isFallback || Date.parse(lastRun) >= since);
    await expect
      .poll(async () => (await statusOf(gateway)).probes.every(hasRun), { ...patience, interval: 250 })
      .toBe(true);
    return (await statusOf(gateway)).probes;
  };
  const call = (gateway: { url: string }, caller: string, tools = [WEATHER]) =>
    ask(
      gateway,
      CHAT,
      { model: server.model, tools, ...(tools.length === 0 && { turns: [user("Say OK.")] }) },
      { "x-failloud-caller": caller },
    );

  expect((await call(shared, "research")).reply.calls).toMatchObject([{ name: WEATHER.name }]);

  // The proxy starts to drop tools. Every reply is still a 200, the needle fails, and an alert arrives.
  dropsTools = true;
  let gateway = await start();
  expect(await settled(gateway, 0)).toMatchObject([
    { name: "research", state: "fail", message: expect.stringContaining("never fetched") },
    { upstream: shared.url, state: "fail", isLeftOut: true },
    { upstream: fallback.url, state: "pass" },
  ]);
  await expect.poll(() => told("probe:research"), patience).toMatchObject([{ status: "firing" }]);

  // `doctor` names the proxy, and not the model behind it.
  const { items: hops } = await json(
    "doctor",
    shared.url,
    server.url,
    "--model",
    server.model,
    "--probes",
    "tools",
    "--timeout",
    "900",
  );
  expect(hops).toMatchObject([
    { id: shared.url, verdict: "fail", findings: [{ rule: "tools-dropped", severity: "error" }] },
    { id: server.url, verdict: "pass" },
  ]);

  // `blast` names the one caller of three that sends tools.
  const { items: callers } = await json("blast", shared.url, "callers");
  expect(callers.map(({ id, tools }) => [id, tools])).toEqual([
    ["callers/research.mjs", "yes"],
    ["callers/summarise.py", "no"],
    ["callers/translate.sh", "no"],
  ]);

  // The canary has moved the calls with tools to the fallback, and no others.
  const moved = await call(gateway, "research");
  expect(moved.headers).toMatchObject({ "x-failloud-upstream": fallback.url, "x-failloud-attempts": "1" });
  expect((await call(gateway, "summarise", [])).headers["x-failloud-upstream"]).toBe(shared.url);

  // The proxy is repaired. The needle passes, a recovery is sent, and the calls return.
  await gateway.stop();
  dropsTools = false;
  const repaired = Date.now();
  gateway = await start();
  expect(await settled(gateway, repaired)).toMatchObject([
    { name: "research", state: "pass" },
    { upstream: shared.url, state: "pass", isLeftOut: false },
    { upstream: fallback.url, state: "pass" },
  ]);
  await expect
    .poll(() => told("probe:research"), patience)
    .toMatchObject([{ status: "firing" }, { status: "resolved" }]);
  const returned = await call(gateway, "research");
  expect([returned.status, returned.headers["x-failloud-upstream"]]).toEqual([200, shared.url]);
  await expect.poll(() => statusOf(gateway), patience).toMatchObject({ code: 200, state: "verified" });
}
