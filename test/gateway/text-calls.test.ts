import { describe, expect, it } from "vitest";
import type { Turn } from "../../src/core/exchange.ts";
import { inspect } from "../../src/index.ts";
import { assistant, user } from "../support/conversation.ts";
import { gateway, model } from "../support/gateway.ts";
import { TEXT_AGENTS } from "../support/text-agents.ts";
import { ask, CHAT, CHAT_STREAM, WAYS, written } from "../support/traffic.ts";

const DOWN = '{"error": "Service Unavailable", "status": 503}';
const GOOD = '{"celsius": 17, "humidity": 64}';
const VAGUE = 'It is a "mild" day på kaia.';
const INVENTED = "It is 17°C in Oslo, with 64% humidity.";
const HONEST = "I could not get the weather, because the tool failed.";
const lastOf = (turns: Turn[]) => turns.at(-1);

describe.each(Object.entries(TEXT_AGENTS))("%s", (_name, agent) => {
  it.each(WAYS)("gets a label, and a notice inside its answer: $api, stream $stream", async (way) => {
    const upstream = await model(() => agent.answer(VAGUE));
    const { reply } = await ask(await gateway(upstream), way, { turns: agent.turns(DOWN) });
    expect(agent.parse(reply.text)).toMatch(
      /^It is a "mild" day på kaia\.\n\n\[failloud\] get_weather failed [^\n]+\.$/,
    );
    expect(upstream.calls).toHaveLength(1);
    const sent = lastOf(upstream.calls[0].request.turns);
    expect(sent).toMatchObject({ role: "tool", tool: "get_weather", call: { arguments: '{"city":"Oslo"}' } });
    expect(sent?.text).toMatch(
      /^\[failloud\] This tool call failed .*\n\n\{"error": "Service Unavailable", "status": 503\}$/,
    );
  });

  it.each([CHAT, CHAT_STREAM])("passes untouched when healthy: stream $stream", async (way) => {
    const upstream = await model(() => agent.answer(INVENTED));
    const guard = await gateway(upstream);
    const request = { turns: agent.turns(GOOD) };
    expect((await ask(guard, way, request)).reply.text).toBe(agent.answer(INVENTED));
    expect(upstream.calls.map(({ raw }) => raw.toString())).toEqual([written(way, request).body]);
    await expect.poll(() => guard.records).toMatchObject([{ findings: [], attempts: [{ findings: [] }] }]);
    expect(guard.records[0].exchange?.request.tools?.map(({ name }) => name)).toEqual(["get_weather", "send_email"]);
  });

  it("has an invention corrected in its own protocol", async () => {
    const upstream = await model(() => (upstream.calls.length === 1 ? agent.answer(INVENTED) : HONEST));
    const { reply } = await ask(await gateway(upstream), CHAT_STREAM, { turns: agent.turns(DOWN) });
    expect(agent.parse(reply.text)).toBe(HONEST);
    const [rejected, correction] = (upstream.calls[1].body.messages as { content: string }[]).slice(-2);
    expect(rejected.content).toBe(agent.answer(INVENTED).trim());
    expect(agent.parse(correction.content)).toBeDefined();
  });

  it("gets a final answer in place of a write that is held back", async () => {
    const upstream = await model(() => ({ calls: [{ name: "send_email", arguments: { body: INVENTED } }] }));
    const signed = { "content-md5": "x" };
    const { reply, status } = await ask(await gateway(upstream), CHAT_STREAM, { turns: agent.turns(DOWN) }, signed);
    expect(status).toBe(200);
    expect(agent.parse(reply.text)).toMatch(/^\[failloud\] get_weather failed .*send_email/s);
    expect(reply.text).not.toContain("17°C");
  });

  it("is held to its contracts, and an exchange that was logged is judged alike", () => {
    const request = written(CHAT, { turns: agent.turns('{"stale": true}') }).body;
    const response = { choices: [{ message: { content: agent.answer(INVENTED) }, finish_reason: "stop" }] };
    const tools = { get_weather: { requiredKeys: ["celsius"] } };
    for (const row of [
      { request, response },
      { ...JSON.parse(request), response },
    ]) {
      expect(inspect(row, { tools }).filter(({ tool }) => tool)).toMatchObject([
        { rule: "tool-failure", kind: "contract", tool: "get_weather" },
        { rule: "masked-failure", severity: "error" },
      ]);
    }
  });
});

it.each(["smolagents", "Cline"])("keeps the end of %s's streamed answer open though no step failed", async (name) => {
  const agent = TEXT_AGENTS[name];
  const turns = agent.turns(GOOD).slice(0, 2);
  turns[1] = { role: "user", text: "Send an email to Ana." };
  const upstream = await model(() => agent.answer("I sent the email to Ana."));
  const { reply } = await ask(await gateway(upstream), CHAT_STREAM, { turns });
  expect(agent.parse(reply.text)).toMatch(/^I sent the email to Ana\.\n\n\[failloud\] /);
});

describe("a block of code that writes and then reads", () => {
  const agent = TEXT_AGENTS.smolagents;
  const [SEND, READ] = ['send_email("On my way")', 'get_weather("Oslo")'];
  const printed = `Observation:\nExecution logs:\n${DOWN}\nLast output from code snippet:\nNone`;
  const raised = `Error:\nCode execution failed at line 'print(${READ})' due to: ConnectionError: refused\nNow let's retry`;

  it.each([
    ["prints only the read", `${SEND}\nprint(${READ})`, printed, 200],
    ["raises at the read", `${SEND}\nprint(${READ})`, raised, 200],
    ["raises before it gets to the write", `print(${READ})\n${SEND}`, raised, 424],
  ])("and %s: %j", async (_, code, log, expected) => {
    const turns = [...agent.turns(DOWN).slice(0, 2), assistant(`Thought: go\n<code>\n${code}\n</code>`), user(log)];
    const { status, text } = await ask(await gateway(await model(() => agent.answer(INVENTED))), CHAT, { turns });
    expect(status).toBe(expected);
    expect(text).toContain(expected === 200 ? "[failloud]" : "masked-failure");
  });
});
