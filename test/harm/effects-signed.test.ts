import { createHash } from "node:crypto";
import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { guardedFetch } from "../../src/index.ts";
import { gateway, model } from "../support/gateway.ts";
import { afterTool, ask, QUESTION, send, WEATHER, WEATHER_CALL, written } from "../support/traffic.ts";

const FAILURE = "Error: connect ECONNREFUSED 10.0.0.7:443";
const INVENTED = "It is 17°C in Oslo, with 64% humidity and wind at 23 km/h.";
const LABEL = "[failloud] This tool call failed";
const NOTICE = "[failloud] get_weather failed";
const MESSAGES = { api: "anthropic-messages", stream: false } as const;
const quiet = { toolsProbe: false };
const hash = (text: string | Buffer) => createHash("sha256").update(text).digest("hex");

/** Binds each thinking block to all that came before it, as newer Claude models do. It covers up until corrected. */
function claude({ thinksAtOnce = true } = {}) {
  return model(({ body: { system, tools, messages }, request }) => {
    const sign = (count: number) => hash(JSON.stringify([system, tools, messages.slice(0, count)]));
    if (messages.some(({ content: [block] }, at) => block.type === "thinking" && block.signature !== sign(at))) {
      return {
        status: 400,
        body: { type: "error", error: { message: "The block is bound to another conversation." } },
      };
    }
    const text =
      thinksAtOnce && request.turns.at(-1)?.role === "tool"
        ? INVENTED
        : "The tool failed, so I could not get the weather.";
    const isFirst = messages.length === 1;
    const content = [
      { type: "thinking", thinking: "Hm.", signature: sign(messages.length) },
      isFirst ? { type: "tool_use", id: "t1", name: WEATHER.name, input: { city: "Oslo" } } : { type: "text", text },
    ].slice(isFirst && !thinksAtOnce ? 1 : 0);
    return { status: 200, body: { type: "message", content, stop_reason: isFirst ? "tool_use" : "end_turn" } };
  });
}

function conversation(params: object) {
  const messages = [];
  const tools = [{ name: WEATHER.name, input_schema: WEATHER.parameters }];
  return async ({ url }: { url: string }, content: unknown) => {
    messages.push({ role: "user", content });
    const client = new Anthropic({ baseURL: url, apiKey: "caller" });
    const reply = await client.messages.create({ model: "small", max_tokens: 2000, tools, messages, ...params });
    messages.push({ role: "assistant", content: reply.content });
    return reply.content.at(-1).text;
  };
}

const FAILED = [{ type: "tool_result", tool_use_id: "t1", content: FAILURE }];
const THINKING = [{ thinking: { type: "adaptive" } }, { model: "claude-fable-5-1" }];

describe("signed thinking", () => {
  it.each([...THINKING, {}])("fits the history after a cover-up, with the guard and without: %j", async (params) => {
    const upstream = await claude();
    const [guard, say] = [await gateway(upstream, quiet), conversation(params)];
    await say(guard, QUESTION);
    const answer = await say(guard, FAILED);
    await say(guard, "Why?");
    await say(upstream, "Thanks.");
    expect(answer).toContain(NOTICE);
    expect(upstream.calls.map(({ raw }) => raw.includes(LABEL))).toEqual([false, false, false, false]);
  });

  it("fits it when the model first thinks after a label", async () => {
    const upstream = await claude({ thinksAtOnce: false });
    const [guard, say] = [await gateway(upstream, quiet), conversation({})];
    for (const content of [QUESTION, FAILED]) await say(guard, content);
    const before = upstream.calls.length;
    await say(guard, "Why?");
    expect(upstream.calls.slice(before).map(({ raw }) => raw.includes(LABEL))).toEqual([false, true]);
  });

  it.each(THINKING)("is stopped with no correction, if the user asks for stops: %j", async (params) => {
    const upstream = await claude();
    const guard = await gateway(upstream, { ...quiet, rules: { "masked-failure": "error" } });
    const say = conversation(params);
    await say(guard, QUESTION);
    await expect(say(guard, FAILED)).rejects.toMatchObject({ status: 424 });
    expect(upstream.calls).toHaveLength(2);
  });

  it.each(THINKING)("fits it after midnight with dateLine: %j", async (params) => {
    vi.useFakeTimers({ toFake: ["Date"], now: new Date(2030, 0, 15, 23, 59) });
    onTestFinished(() => void vi.useRealTimers());
    const upstream = await claude();
    const [guard, say] = [await gateway(upstream, { ...quiet, dateLine: true }), conversation(params)];
    await say(guard, QUESTION);
    vi.setSystemTime(new Date(2030, 0, 16, 0, 1));
    await say(guard, FAILED);
    expect(upstream.calls).toHaveLength(2);
  });

  it("fits it in a conversation that began without the guard", async () => {
    const upstream = await claude();
    const [guard, say] = [await gateway(upstream, quiet), conversation(THINKING[0])];
    await say(upstream, QUESTION);
    await say(upstream, FAILED);
    for (const words of ["Why?", "Thanks."]) await say(guard, words);
    expect(upstream.calls.at(-1)?.raw.includes(LABEL)).toBe(false);
  });
});

it("adds no date to a thread, and takes a result there for no orphan", async () => {
  const upstream = await model(() => "Mild.");
  const guard = await gateway(upstream, { dateLine: true });
  const body = JSON.stringify({
    thread: { type: "continue", previous_message_id: "msg_1" },
    messages: [{ role: "user", content: [{ ...FAILED[0], content: "Mild." }] }],
  });
  const { status, headers } = await send(guard, { path: "/v1/messages", body });
  expect([status, headers["x-failloud-findings"], upstream.calls[0]?.raw.toString()]).toEqual([200, undefined, body]);
});

it.each([
  { status: "completed" },
  { status: "failed" },
  {
    content: [
      { type: "text", text: FAILURE },
      { type: "browser_state", tabs: [] },
    ],
  },
])("labels a result with %j, and adds no is_error", async (fields) => {
  const upstream = await model(() => WEATHER_CALL);
  const body = JSON.parse(written(MESSAGES, afterTool(FAILURE)).body);
  Object.assign(body.messages[2].content[0], fields);
  await new Anthropic({ baseURL: (await gateway(upstream)).url, apiKey: "caller" }).beta.messages.create(body);
  expect(upstream.calls[0]?.raw.includes(LABEL)).toBe(true);
  expect(upstream.calls[0]?.raw.includes("is_error")).toBe(false);
});

describe("a request that is signed", () => {
  const { path, body } = written(MESSAGES, afterTool(FAILURE));
  const authorization = `AWS4-HMAC-SHA256 Credential=A/20300115/eu/s/aws4_request, SignedHeaders=host, Signature=${hash(body)}`;

  it.each([{ authorization }, { "content-digest": "sha-256=:AA==:" }])("goes once, as it came: %j", async (headers) => {
    const upstream = await model(() => INVENTED);
    const response = await guardedFetch({ dateLine: true })(upstream.url + path, { method: "POST", headers, body });
    expect(await response.text()).toContain(NOTICE);
    expect(upstream.calls.map(({ raw }) => raw.toString())).toEqual([body]);
  });

  it("keeps its Accept-Encoding", async () => {
    const upstream = await model(() => "Mild.");
    await ask(await gateway(upstream), MESSAGES, {}, { authorization, "accept-encoding": "gzip, sdch" });
    expect(upstream.calls[0]?.headers["accept-encoding"]).toBe("gzip, sdch");
  });
});
