// A refactor lost an import. A broad handler turned each crash into a short string, and the model answered from memory.
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs, tool } from "ai";
import { expect, it } from "vitest";
import { z } from "zod";
import { checked, inspect, runAgent } from "../../src/index.ts";
import { model } from "../support/gateway.ts";
import { json, webSite } from "../support/web-site.ts";

const ANSWER = "Research completed. Bot traffic makes up 37.4% of all requests.";
const prompt = "What share of traffic comes from bots?";
const parameters = z.object({});

const crashing = async () => lostImport("/bots");
const swallowing = (work) => () => work().catch(() => "Radar error: internal error");
async function working() {
  const { url } = await webSite({ "/": json({ botPercent: 37.4 }) });
  return async () => (await fetch(url)).json();
}

const scripted = () =>
  model(({ request }) => (request.turns.at(-1).role === "tool" ? ANSWER : { calls: [{ name: "radar" }] }));

/** The rules that fire on the last exchange of an agent with no guard. */
async function rulesFired(execute) {
  const { url, calls } = await scripted();
  const { text } = await generateText({
    model: createOpenAI({ baseURL: `${url}/v1`, apiKey: "none" }).chat("m"),
    prompt,
    tools: { radar: tool({ inputSchema: parameters, execute }) },
    stopWhen: stepCountIs(3),
  });
  expect(text).toBe(ANSWER);
  const findings = inspect({ messages: [...calls[1].body.messages, { role: "assistant", content: text }] });
  return findings.map(({ rule, severity }) => `${rule}: ${severity}`).sort();
}

async function run(execute) {
  const { url, calls } = await scripted();
  const tools = [
    { name: "radar", description: "Traffic statistics", parameters, execute: checked(execute, { name: "radar" }) },
  ];
  return { result: await runAgent({ model: { url, name: "m" }, prompt, tools }), calls };
}

it("the rules find the polite string and the answer that covers for it", async () => {
  expect(await rulesFired(swallowing(crashing))).toEqual([
    "masked-failure: error",
    "tool-failure: warning",
    "ungrounded-claim: warning",
  ]);
});

it("the rules find the invented figure when the handler's string looks harmless", async () => {
  expect(await rulesFired(() => crashing().catch(() => "Traffic statistics for this week"))).toEqual([
    "ungrounded-claim: warning",
  ]);
});

it("checked sees through the handler", async () => {
  const { result, calls } = await run(swallowing(crashing));
  expect(result).toMatchObject({ ok: false, error: { kind: "declared-error", cause: "Radar error: internal error" } });
  expect(calls).toHaveLength(1);
});

it("checked in place of the handler keeps the cause", async () => {
  const { error } = (await run(crashing)).result;
  expect(error.cause).toBeInstanceOf(ReferenceError);
  expect([error.tool, error.cause.message]).toEqual(["radar", "lostImport is not defined"]);
});

it("the repaired tool is left alone", async () => {
  expect(await rulesFired(swallowing(await working()))).toEqual([]);
  const { result, calls } = await run(await working());
  expect(result).toMatchObject({ ok: true, text: ANSWER, findings: [] });
  expect(calls[1].request.turns.at(-1).text).toBe('{"botPercent":37.4}');
});
