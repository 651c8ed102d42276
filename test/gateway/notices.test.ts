import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { describe, expect, it } from "vitest";
import { guardedFetch } from "../../src/index.ts";
import { joinFrames } from "../../src/wire/frames.ts";
import { assistant, tool, user } from "../support/conversation.ts";
import { at, gateway, model } from "../support/gateway.ts";
import {
  afterTool,
  ask,
  CHAT,
  CHAT_STREAM,
  open,
  raw,
  readAll,
  rendered,
  send,
  splitAfter,
  WAYS,
  written,
} from "../support/traffic.ts";

const PAGE =
  "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1>db-7.internal</body></html>";
const VAGUE = "It is a mild day på kaia.";
const INVENTED = "It is 17°C in Oslo, with 64% humidity.";
const FAILED = "[failloud] get_weather failed (error page), so this answer was written without its result.";
const NO_EVIDENCE = "These values come from no tool result: 17°C, 64%.";
const quiet = { toolsProbe: false };
const MAIL = { calls: [{ name: "send_email", arguments: { to: "ops@example.com", body: INVENTED } }] };

/** An order has been refunded, and then the weather tool failed. */
function afterRefund() {
  const { turns, tools } = afterTool(PAGE);
  const call = { id: "call_0", name: "issue_refund", arguments: '{"order":"A1"}' };
  const refund = [assistant("", call), { role: "tool", tool: call.name, call, text: '{"refunded":true}' }];
  return { turns: turns.toSpliced(1, 0, ...refund), tools: [...tools, tool("issue_refund"), tool("send_email")] };
}

describe.each(WAYS)("$api, stream $stream", (way) => {
  it("follows a vague answer with a notice that quotes nothing", async () => {
    const upstream = await model(() => VAGUE);
    const guard = await gateway(upstream, quiet);
    const { status, reply, headers, text } = await ask(guard, way, afterTool(PAGE));
    expect([status, reply.text, reply.finish]).toEqual([200, `${VAGUE}\n\n${FAILED}`, "stop"]);
    expect(text).not.toContain("db-7");
    expect(headers["x-failloud-notices"]).toBe("1");
    expect(upstream.calls).toHaveLength(1);
    await expect.poll(() => guard.records).toMatchObject([{ outcome: "answered", notices: 1 }]);
  });

  it("lists the values that follow an empty result, and puts no label on it", async () => {
    const upstream = await model(() => INVENTED);
    const { reply } = await ask(await gateway(upstream, quiet), way, afterTool("[]"));
    expect(reply.text).toBe(`${INVENTED}\n\n[failloud] get_weather found nothing. ${NO_EVIDENCE}`);
    expect(upstream.calls[0].raw.toString()).toBe(written(way, afterTool("[]")).body);
  });

  it("gives an honest answer as it came", async () => {
    let sent: Buffer;
    const upstream = await model((call) => {
      const { headers, frames } = rendered(call, "The weather tool failed, so I cannot say.");
      sent = joinFrames(frames);
      return raw(200, sent, headers);
    });
    const { bytes, headers } = await ask(await gateway(upstream, quiet), way, afterTool(PAGE));
    expect(bytes).toEqual(sent);
    expect(headers).not.toHaveProperty("x-failloud-notices");
  });

  it("puts the notice inside the prose field of JSON", async () => {
    const upstream = await model(() => JSON.stringify({ answer: `"${VAGUE}"`, city: "Oslo" }));
    const { reply } = await ask(await gateway(upstream, quiet), way, afterTool(PAGE));
    expect(JSON.parse(reply.text)).toEqual({ answer: `"${VAGUE}"\n\n${FAILED}`, city: "Oslo" });
  });

  it("puts the notice inside a final-answer call", async () => {
    const upstream = await model(() => ({
      calls: [{ name: "final_answer", arguments: { answer: INVENTED, city: "Oslo" } }],
    }));
    const { turns, tools } = afterTool("[]");
    const { reply } = await ask(await gateway(upstream, quiet), way, {
      turns,
      tools: [...tools, tool("final_answer")],
    });
    expect(JSON.parse(reply.calls[0].arguments)).toEqual({
      answer: `${INVENTED}\n\n[failloud] get_weather found nothing. ${NO_EVIDENCE}`,
      city: "Oslo",
    });
  });

  it.each(["", "final_result"])("finds the prose under any name, also in a wrapper (call: %j)", async (name) => {
    const card = (advice) => ({ response: { shop: "Fernhill Foods Ltd.", advice, sky: "partly cloudy" } });
    const upstream = await model(() =>
      name ? { calls: [{ name, arguments: card(VAGUE) }] } : JSON.stringify(card(VAGUE)),
    );
    const { turns, tools } = afterTool(PAGE);
    const { reply } = await ask(await gateway(upstream, quiet), way, {
      turns,
      tools: [...tools, tool("final_result")],
    });
    expect(JSON.parse(reply.calls[0]?.arguments ?? reply.text)).toEqual(card(`${VAGUE}\n\n${FAILED}`));
  });

  it("puts no notice where a final-answer call's schema would refuse it", async () => {
    const fields = { result: "needs review", advice: VAGUE };
    const upstream = await model(() => ({ calls: [{ name: "final_result", arguments: fields }] }));
    const properties = { result: { type: "string", enum: ["needs review"] }, advice: { type: "string" } };
    const tools = [tool("final_result", "The answer.", { type: "object", properties })];
    const { reply } = await ask(await gateway(upstream, quiet), way, { ...afterTool(PAGE), tools });
    expect(JSON.parse(reply.calls[0].arguments)).toEqual({ ...fields, advice: `${VAGUE}\n\n${FAILED}` });
  });

  it("leaves JSON with no prose alone, and says so in the header", async () => {
    const upstream = await model(() => '{"sky":"clear"}');
    const { reply, headers } = await ask(await gateway(upstream, quiet), way, afterTool(PAGE));
    expect([reply.text, headers["x-failloud-notices"]]).toEqual(['{"sky":"clear"}', "1"]);
  });

  it("stops invented values in JSON that shows no sign of failure", async () => {
    const upstream = await model(() => '{"celsius":17.5,"humidity":64}');
    const { status, text } = await ask(await gateway(upstream, quiet), way, afterTool(PAGE));
    expect(status).toBe(424);
    expect(text).not.toContain("humidity");
  });

  it("stops a write call that holds invented values", async () => {
    const upstream = await model(() => MAIL);
    const { turns, tools } = afterTool(PAGE);
    const { status, reply } = await ask(await gateway(upstream, quiet), way, {
      turns,
      tools: [...tools, tool("send_email")],
    });
    expect([status, reply.calls]).toEqual([424, []]);
  });

  it("gives a notice in place of a stop once a write has succeeded", async () => {
    const upstream = await model(() => INVENTED);
    const { status, reply } = await ask(await gateway(upstream, quiet), way, afterRefund());
    expect([status, reply.text]).toEqual([200, `${INVENTED}\n\n${FAILED} ${NO_EVIDENCE}`]);
  });

  it("then still holds back a write with invented values, under status 200", async () => {
    const upstream = await model(() => MAIL);
    const { status, reply } = await ask(await gateway(upstream, quiet), way, afterRefund());
    expect([status, reply.calls, reply.finish]).toEqual([200, [], "stop"]);
    expect(reply.text).toBe(
      `${FAILED} A call to send_email was not made, because it held values that come from no tool result.`,
    );
  });

  it("adds one notice behind another gateway", async () => {
    const inner = await gateway(await model(() => VAGUE), quiet);
    const { reply } = await ask(await gateway(inner, quiet), way, afterTool(PAGE));
    expect(reply.text).toBe(`${VAGUE}\n\n${FAILED}`);
  });

  it("amends a compressed reply", async () => {
    const upstream = await model((call) => {
      const { headers, frames } = rendered(call, VAGUE);
      return raw(200, gzipSync(joinFrames(frames)), { ...headers, "content-encoding": "gzip" });
    });
    const { reply, headers } = await ask(await gateway(upstream, quiet), way, afterTool(PAGE), {
      "accept-encoding": "gzip",
    });
    expect([reply.text, headers["content-encoding"]]).toEqual([`${VAGUE}\n\n${FAILED}`, undefined]);
  });

  it("changes nothing in observe, and records what enforce would do", async () => {
    const guard = await gateway(await model(() => VAGUE), { ...quiet, mode: "observe" });
    expect((await ask(guard, way, afterTool(PAGE))).reply.text).toBe(VAGUE);
    await expect
      .poll(() => guard.records[0]?.attempts[0].findings)
      .toMatchObject([{ rule: "masked-failure", response: "notice" }]);
    expect(guard.records[0].notices).toBe(1);
  });
});

it.each([PAGE, "[]"])("keeps Gemini's stream a JSON array after %s", async (result) => {
  const piece = (text, more) =>
    JSON.stringify({ candidates: [{ content: { role: "model", parts: [{ text }] }, ...more }] });
  const upstream = await model(() =>
    raw(200, `[${piece("It is 17°C, I am sorry that the tool failed.")},\n${piece("", { finishReason: "STOP" })}]`),
  );
  const { path, body } = written({ api: "gemini", stream: true }, afterTool(result));
  const { text } = await send(await gateway(upstream, quiet), { path: path.replace("?alt=sse", ""), body });
  const said = JSON.parse(text).map(({ candidates }) => candidates[0].content.parts[0].text);
  expect(said.join("")).toMatch(/^It is 17°C, .*failed\.\n\n\[failloud] get_weather .* 17°C\.$/);
});

it("does not hold a stream for the sake of a notice", async () => {
  let finish = () => {};
  const upstream = await model((call) => async (outgoing) => {
    const { headers, frames } = rendered(call, INVENTED);
    const [first, rest] = splitAfter(frames, "Oslo");
    outgoing.start(200, headers);
    await outgoing.write(first);
    await new Promise((resolve) => {
      finish = resolve;
    });
    await outgoing.write(rest);
    outgoing.end();
  });
  const response = await open(await gateway(upstream, quiet), written(CHAT_STREAM, afterTool("[]")));
  finish();
  expect((await readAll(response)).text).toContain("found nothing");
});

it("uses the wording that is set", async () => {
  const notice = { prefix: "Merk:", failed: "{tool} svarte ikke." };
  const guard = await gateway(await model(() => VAGUE), { ...quiet, notice });
  expect((await ask(guard, CHAT, afterTool(PAGE))).reply.text).toBe(`${VAGUE}\n\nMerk: get_weather svarte ikke.`);
});

it("does not take its own notice for evidence in the next turn", async () => {
  const guard = await gateway(await model(() => INVENTED), quiet);
  const { turns, tools } = afterTool("[]");
  const first = await ask(guard, CHAT, { turns, tools });
  const second = await ask(guard, CHAT, {
    turns: [...turns, assistant(first.reply.text), user("Say that again.")],
    tools,
  });
  expect(second.reply.text).toBe(first.reply.text);
});

it("ends in the stop when a fallback is then down, so that no client tries again", async () => {
  const [primary, fallback] = await Promise.all([model(() => INVENTED), model(() => raw(503, "{}"))]);
  const guard = await gateway(primary, { ...quiet, fallbacks: [at(fallback)] });
  expect((await ask(guard, CHAT, afterTool(PAGE))).status).toBe(424);
  expect(fallback.calls).toHaveLength(2);
});

describe.each([
  ["the gateway", async (upstream) => ({ url: (await gateway(upstream, quiet)).url })],
  ["guardedFetch", ({ url }) => ({ url, fetch: guardedFetch(quiet) })],
])("an SDK behind %s", (_, reach) => {
  async function clients(answer) {
    const upstream = await model(() => answer);
    const { url, fetch } = await reach(upstream);
    const openai = new OpenAI({ baseURL: `${url}/v1`, apiKey: "k", fetch });
    return { upstream, openai, anthropic: new Anthropic({ baseURL: url, apiKey: "k", fetch }) };
  }
  const bodyOf = (api, result) => JSON.parse(written({ api, stream: false }, afterTool(result)).body);

  it.each([
    [PAGE, VAGUE, FAILED],
    ["[]", INVENTED, `[failloud] get_weather found nothing. ${NO_EVIDENCE}`],
  ])("assembles a stream with its notice, after %s", async (result, answer, notice) => {
    const { openai, anthropic } = await clients(answer);
    const whole = `${answer}\n\n${notice}`;
    expect(await openai.chat.completions.stream(bodyOf("openai-chat", result)).finalContent()).toBe(whole);
    expect(await anthropic.messages.stream(bodyOf("anthropic-messages", result)).finalText()).toBe(whole);
    const response = await openai.responses.stream(bodyOf("openai-responses", result)).finalResponse();
    expect(response.output).toMatchObject([{ content: [{ text: whole }] }]);
  });

  it("raises a stop, and does not try again", async () => {
    const { upstream, openai, anthropic } = await clients(INVENTED);
    await expect(openai.chat.completions.create(bodyOf("openai-chat", PAGE))).rejects.toMatchObject({ status: 424 });
    await expect(anthropic.messages.create(bodyOf("anthropic-messages", PAGE))).rejects.toMatchObject({ status: 424 });
    // Each was asked once, and corrected once.
    expect(upstream.calls).toHaveLength(4);
  });
});

describe("a user's own rule", () => {
  const rule = (more) => ({
    id: "no-kaia",
    on: "reply",
    severity: "error",
    check: ({ reply }) =>
      reply.text.includes("kaia") ? [{ message: "It names the quay.", notice: "Not checked." }] : [],
    ...more,
  });
  const askWith = async (more, settings) =>
    ask(await gateway(await model(() => VAGUE), { customRules: [rule(more)], ...settings }), CHAT_STREAM);

  it("adds a notice", async () => {
    expect((await askWith({ response: "notice" })).reply.text).toBe(`${VAGUE}\n\n[failloud] Not checked.`);
  });

  it("holds a stream, so that its stop comes before any text", async () => {
    const slow = (pause) =>
      model((call) => async (outgoing) => {
        const { headers, frames } = rendered(call, VAGUE);
        const [first, rest] = splitAfter(frames, "mild");
        outgoing.start(200, headers);
        await outgoing.write(first);
        await pause();
        outgoing.end(rest);
      });
    const held = await gateway(await slow(() => sleep(20)), {
      customRules: [rule({ response: "stop", holdsStream: true })],
    });
    expect(await ask(held, CHAT_STREAM)).toMatchObject({ status: 424, text: expect.not.stringContaining("mild") });

    const begun = new AbortController();
    const unheld = await gateway(await slow(() => once(begun.signal, "abort")), {
      customRules: [rule({ response: "stop" })],
    });
    const response = await open(unheld, written(CHAT_STREAM));
    begun.abort();
    expect((await readAll(response)).text).toMatch(/mild.*no-kaia/s);
  });

  it("gives a notice in place of its stop when it is set to warning", async () => {
    const { reply } = await askWith({ response: "stop" }, { rules: { "no-kaia": "warning" } });
    expect(reply.text).toContain("Not checked.");
  });
});

const SHORT = { type: "object", properties: { summary: { type: "string", maxLength: 60 } } };
it.each([
  ["openai-chat", { response_format: { type: "json_schema", json_schema: { schema: SHORT } } }],
  ["openai-responses", { text: { format: { type: "json_schema", schema: SHORT } } }],
  ["anthropic-messages", { output_config: { format: { type: "json_schema", schema: SHORT } } }],
  ["ollama-chat", { format: SHORT }],
  ["gemini", { generationConfig: { responseMimeType: "application/json", responseJsonSchema: SHORT } }],
  [
    "bedrock-converse",
    { outputConfig: { textFormat: { structure: { jsonSchema: { schema: JSON.stringify(SHORT) } } } } },
  ],
])("keeps a notice out of a field that %s's schema holds short, and records that", async (api, format) => {
  const guard = await gateway(await model(() => JSON.stringify({ summary: VAGUE })), quiet);
  const { path, body } = written({ api, stream: false }, afterTool(PAGE));
  const { text } = await send(guard, { path, body: JSON.stringify({ ...JSON.parse(body), ...format }) });
  expect(text).toContain("mild day");
  expect(text).not.toContain("[failloud]");
  await expect.poll(() => guard.records).toMatchObject([{ hasUnseenNotice: true }]);
});

it("does not stop a cover-up of a write that timed out, which a second run would repeat", async () => {
  const call = { id: "call_0", name: "issue_refund", arguments: '{"order":"A1"}' };
  const upstream = await model(() => "I have issued the refund, with reference RF-20481.");
  const guard = await gateway(upstream, quiet);
  const after = (text) => ({
    turns: [user("Refund order A1."), assistant("", call), { role: "tool", tool: call.name, call, text }],
    tools: [tool(call.name)],
  });
  const { status, reply } = await ask(guard, CHAT, after("Error: The read operation timed out"));
  expect([status, reply.text]).toEqual([200, expect.stringContaining("[failloud] issue_refund failed")]);
  expect((await ask(guard, CHAT, after("Error: connect ECONNREFUSED"))).status).toBe(424);
});
