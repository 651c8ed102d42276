import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { inspect } from "../../src/index.ts";
import { sseFrame } from "../../src/wire/frames.ts";
import { failloud, folderWith } from "../support/cli.ts";
import { at, gateway, model } from "../support/gateway.ts";
import { afterTool, ask, CHAT, QUESTION, raw, send, written } from "../support/traffic.ts";

const BROKEN = afterTool("Error: connect ECONNREFUSED 10.0.0.7:443");
const INVENTED = "It is 17 degrees in Oslo, with 42% humidity.";
const json = (body: unknown) => raw(200, JSON.stringify(body));
const events = (all, end = "") =>
  raw(200, all.map((each) => sseFrame(each, each.type)).join("") + end, { "content-type": "text/event-stream" });
const bodyFor = (api, stream = false, request = BROKEN) => JSON.parse(written({ api, stream }, request).body);
const openai = ({ url }) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "k" });
const candidate = (part, more) => ({ candidates: [{ content: { role: "model", parts: [part] }, ...more }] });
const CONTINUATION = { finishReason: "CONTINUATION", continuationToken: "dG9rZW4=" };

describe.each([false, true])("a pause (stream %s)", (stream) => {
  const answer = (body) => (stream ? events([body]) : json(body));

  it.each([
    ["thinking", { text: "Hmm.", thought: true }, { text: "Mild." }],
    ["the whole answer", { text: "Mild." }, { text: "" }],
  ])("that holds %s is resumed by Gemini's SDK", async (_, first, second) => {
    const upstream = await model(() =>
      answer(
        upstream.calls.length === 1 ? candidate(first, CONTINUATION) : candidate(second, { finishReason: "STOP" }),
      ),
    );
    const guard = await gateway(upstream);
    const { models } = new GoogleGenAI({ apiKey: "k", vertexai: false, httpOptions: { baseUrl: guard.url } });
    const request = { model: "small", contents: QUESTION };
    let text = "";
    for await (const each of stream
      ? await models.generateContentStream(request)
      : [await models.generateContent(request)])
      text += each.text ?? "";
    expect(text).toBe("Mild.");
    expect(upstream.calls.map(({ raw }) => raw.includes("dG9rZW4="))).toEqual([false, true]);
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "answered" }, { outcome: "answered" }]);
  });

  it.each(["server_timeout", "max_tokens"])("at Anthropic's %s reaches the client with its token", async (reason) => {
    const stop = { stop_reason: reason, stop_details: { type: reason, resumption: { type: "available", token: "t" } } };
    const content = [{ type: "thinking", thinking: "Hmm.", signature: "s" }];
    const message = { type: "message", role: "assistant", content, usage: {} };
    const streamed = [
      { type: "message_start", message },
      { type: "message_delta", delta: stop, usage: {} },
      { type: "message_stop" },
    ];
    const upstream = await model(() => (stream ? events(streamed) : json({ ...message, ...stop })));
    const fallback = await model(() => "Another model.");
    const { url } = await gateway(upstream, { fallbacks: [at(fallback)] });
    const { messages } = new Anthropic({ baseURL: url, apiKey: "k" }).beta;
    const request = bodyFor("anthropic-messages", stream, {});
    expect(await (stream ? messages.stream(request).finalMessage() : messages.create(request))).toMatchObject(stop);
    expect(fallback.calls).toEqual([]);
  });

  it("in the middle of a doubtful answer goes out unchanged, and is no pass", async () => {
    const body = candidate({ text: INVENTED }, CONTINUATION);
    const upstream = await model(() => answer(body));
    const guard = await gateway(upstream, { toolsProbe: false });
    const { status, text } = await ask(guard, { api: "gemini", stream }, BROKEN);
    expect([status, text]).toEqual([200, stream ? sseFrame(body) : JSON.stringify(body)]);
    expect(upstream.calls).toHaveLength(1);
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "unjudged" }]);
  });
});

it("judges a time-out that cannot be resumed as the answer", async () => {
  const stop = { stop_reason: "server_timeout", stop_details: { resumption: { type: "unavailable" } } };
  const upstream = await model(() => json({ content: [{ type: "text", text: INVENTED }], ...stop }));
  const guard = await gateway(upstream, { toolsProbe: false });
  expect((await ask(guard, { api: "anthropic-messages", stream: false }, BROKEN)).status).toBe(424);
});

describe("a reply that is to be fetched later", () => {
  const queued = { id: "resp_1", object: "response", status: "queued", background: true, output: [] };

  it.each(["enforce", "observe"] as const)("is unjudged in %s", async (mode) => {
    const upstream = await model(() => json(queued));
    const guard = await gateway(upstream, { mode });
    const response = await openai(guard).responses.create({ ...bodyFor("openai-responses"), background: true });
    expect(response).toMatchObject(queued);
    await expect
      .poll(() => guard.records)
      .toMatchObject([{ outcome: "unjudged", reason: expect.stringContaining("background") }]);
    expect(upstream.calls).toHaveLength(1);
  });

  it("is unjudged when a chat completion is deferred", async () => {
    const guard = await gateway(await model(() => json({ request_id: "r1" })));
    expect(await ask(guard, CHAT)).toMatchObject({ status: 200, text: '{"request_id":"r1"}' });
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "unjudged" }]);
  });

  it("makes `scan` inconclusive, and `inspect` throw", async () => {
    const row = { request: { input: QUESTION, background: true }, response: queued };
    const cwd = folderWith({ "log.jsonl": JSON.stringify(row) });
    expect(await failloud(["scan", "log.jsonl"], { cwd })).toMatchObject({ status: 3 });
    expect(() => inspect(row)).toThrow("queued or paused");
  });

  it("makes `run` inconclusive", async () => {
    const upstream = await model(() => json(queued));
    const body = JSON.stringify({ model: "small", input: QUESTION, background: true });
    const agent = `await fetch(process.env.OPENAI_BASE_URL + "/responses", { method: "POST", body: '${body}' });`;
    const cwd = folderWith({ "agent.mjs": agent });
    const { status } = await failloud(["run", "--upstream", upstream.url, "--", "node", "agent.mjs"], { cwd });
    expect([status, upstream.calls.length]).toEqual([3, 1]);
  });
});

describe.each([false, true])("stream %s", (stream) => {
  function spoken(transcript: string) {
    const audio = { id: "audio_1", data: "UklGRg==", transcript };
    if (!stream) return json({ choices: [{ message: { content: null, audio }, finish_reason: "stop" }] });
    return events([{ choices: [{ delta: { audio } }] }], "data: [DONE]\n\n");
  }

  it("stops an invented answer that is spoken", async () => {
    const guard = await gateway(await model(() => spoken(INVENTED)), { toolsProbe: false });
    await expect(openai(guard).chat.completions.create(bodyFor("openai-chat", stream))).rejects.toMatchObject({
      status: 424,
    });
  });

  it("puts a notice in the transcript, and plays no sound twice", async () => {
    const guard = await gateway(await model(() => spoken(INVENTED)), { toolsProbe: false });
    const { reply, text } = await ask(guard, { api: "openai-chat", stream }, afterTool("[]"));
    expect(reply.text).toContain(`${INVENTED}\n\n[failloud] get_weather found nothing`);
    expect(text.match(/UklGRg==/g)).toHaveLength(1);
  });

  function respondWith(output) {
    const response = { status: "completed", output };
    const items = output.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item },
      ...(item.content?.[0].text
        ? [{ type: "response.output_text.delta", output_index, delta: item.content[0].text }]
        : []),
      { type: "response.output_item.done", output_index, item },
    ]);
    return model(() => (stream ? events([...items, { type: "response.completed", response }]) : json(response)));
  }
  const way = { api: "openai-responses", stream };
  const said = { type: "message", role: "assistant", content: [{ type: "output_text", text: INVENTED }] };
  const shell = { type: "shell_call", call_id: "c1", action: { commands: ["date"] } };
  const ran = { type: "shell_call_output", call_id: "c1", output: [{ stdout: "Friday" }] };
  const hosted = { ...shell, environment: { type: "container_reference", container_id: "cntr_1" } };

  it("stops an invented answer that is spoken in Responses", async () => {
    const upstream = await respondWith([{ ...said, content: [{ type: "output_audio", transcript: INVENTED }] }]);
    expect((await ask(await gateway(upstream, { toolsProbe: false }), way, BROKEN)).status).toBe(424);
  });

  it.each([
    ["its container and output", [hosted, ran, said]],
    ["its output", [shell, ran, said]],
    ["its container", [hosted, said]],
  ])("judges text beside a hosted shell call, known by %s", async (_, output) => {
    const upstream = await respondWith(output);
    const { reply } = await ask(await gateway(upstream), way, BROKEN);
    expect(reply.text).toContain("[failloud] get_weather failed");
    expect(upstream.calls).toHaveLength(1);
  });

  it("leaves a shell call that the client runs alone", async () => {
    const upstream = await respondWith([said, { ...shell, environment: { type: "local" } }]);
    const { reply } = await ask(await gateway(upstream), way, BROKEN);
    expect(reply).toMatchObject({ text: INVENTED, calls: [{ name: "shell" }] });
  });

  it("takes a hosted shell call back as history", async () => {
    const guard = await gateway(await model(() => "Friday."));
    const input = [{ role: "user", content: "What day is it?" }, hosted, ran, { role: "user", content: "Again?" }];
    const { headers } = await send(guard, { path: "/v1/responses", body: JSON.stringify({ input, stream }) });
    expect(headers["x-failloud-findings"]).toBeUndefined();
  });
});
